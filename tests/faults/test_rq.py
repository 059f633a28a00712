"""The real `rq` command, and a Redis that allows few connections."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from rq.results import Result

from tests.benchmarks.stage import QUESTIONS, RESULT, Stage, WatchedSlack
from tests.conftest import need
from tests.faults.cluster import CHECKOUT, Cluster, bare_environment
from tests.rig import wait_until
from tests.standins.model import ModelStandIn
from tests.workers.workshop import open_workshop
from workers import inbox
from workers.pool import Pool
from workers.store import keys
from workers.store.connect import SHARED_CONNECTIONS
from workers.store.queues import Job

RQ = (sys.executable, "-m", "rq.cli")


@pytest.fixture
def shop(tmp_path, redis_server):
    with open_workshop(tmp_path, {"REDIS_URL": redis_server.url}) as opened:
        yield opened


@pytest.fixture
def rq(redis_server):
    def run(*words):
        return subprocess.check_output(
            [*RQ, *words, "-u", redis_server.url, "-S", "json"], text=True
        )

    return run


@contextmanager
def stage_with(folder, *redis_options):
    need("redis-server")
    with (
        WatchedSlack() as slack,
        ModelStandIn() as model,
        Cluster(
            folder, slack.env() | model.env | {"CLARIFY_THINK_AHEAD": 0}, redis_options
        ) as cluster,
    ):
        yield Stage(slack, model, cluster)


@contextmanager
def rq_worker(settings, *words):
    env = bare_environment() | {name: str(value) for name, value in settings.items()}
    with subprocess.Popen([*RQ, *words], env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_pool_is_listed_and_a_suspension_holds_even_the_next_job(shop, rq):
    with Pool(shop.runtime) as pool:
        assert pool.name in rq("info")
        rq("suspend")
        shop.start()
        wait_until(lambda: "suspended" in rq("info"))
        assert (shop.model.calls, shop.courier.posts) == ([], [])
        assert shop.waiting("think")
        rq("resume")
        wait_until(lambda: shop.session.asked)
    assert "0 workers" in rq("info")


def test_a_crashed_job_is_kept_without_its_message_and_can_be_requeued(shop, rq):
    shop.start()
    key = keys.session(shop.ref, "document")
    document = shop.redis.getset(key, "{")
    # Otherwise the sweeper would queue the work again by itself.
    shop.store.put_off(shop.ref, 600)
    failed = shop.store.queues["post-slack"].failed_job_registry
    with Pool(shop.runtime, [("post-slack",)]):
        (job_id,) = wait_until(failed.get_job_ids)
        reason = Result.fetch_latest(shop.store.queues["post-slack"].fetch_job(job_id)).exc_string
        assert reason.endswith("\nDamagedError")
        shop.redis.set(key, document)
        rq("requeue", "--queue", "post-slack", "--all")
        wait_until(lambda: shop.courier.posts)
    assert not failed.get_job_ids()


def test_the_documented_worker_serves_a_session_and_takes_up_a_killed_one_s_work(tmp_path):
    manual = (CHECKOUT / "docs/operations.md").read_text()
    words = re.search(r"^rq (worker [^#\n]*)", manual, re.MULTILINE)[1].split()
    with stage_with(tmp_path) as stage, rq_worker(stage.cluster.env, *words) as first:
        store, killed = stage.cluster.store, threading.Event()
        stage.model.script("*", lambda _call: killed.wait(60) and {})
        stage.launch("slack")
        sent = stage.command()
        wait_until(lambda: stage.model.calls)
        first.kill()
        first.wait()
        killed.set()
        # As if its leases had run out. Only the sweeper can find the call that it had taken.
        store.redis.delete(*store.redis.keys("*:lease:*"))
        (ref,) = store.sessions()
        store.wake(ref, 0)
        with rq_worker(stage.cluster.env, *words):
            stage.wait_for(sent, QUESTIONS)
            store.queues["fold"].enqueue_call("os.mkdir", (str(tmp_path / "made"),))
            stage.wait_for(stage.answer(sent, "1b 2b 3b"), RESULT)
            wait_until(store.queues["fold"].failed_job_registry.get_job_ids)
        assert not (tmp_path / "made").exists()


def test_rq_s_forking_worker_can_run_a_job(shop, redis_server):
    shop.start()
    inbox.save(shop.runtime, shop.ref, shop.said("pause"))
    shop.store.put_off(shop.ref, 600)
    shop.store.queues.add(Job("fold", "advance", (shop.ref,)))
    with rq_worker({"REDIS_URL": redis_server.url}, "worker", "-S", "json", "fold"):
        wait_until(lambda: not shop.store.has_events(shop.ref))


@pytest.mark.parametrize("roles", [("slack", "worker"), ("run",)], ids="+".join)
def test_32_calls_at_once_fit_twenty_connections(tmp_path, roles):
    # Two listeners and a worker, which waits for jobs on one more.
    assert 3 * SHARED_CONNECTIONS + 1 < 20
    with stage_with(tmp_path, "--maxclients", "20") as stage:
        all_in_flight, redis = threading.Barrier(32, timeout=60), stage.cluster.store.redis

        def together(_call):
            all_in_flight.wait()
            return {}

        stage.model.script("*", *[together] * 32)
        stage.launch(*roles)
        with ThreadPoolExecutor(16) as people:
            sent = list(people.map(lambda _: stage.command(), range(32)))
        for each in sent:
            stage.wait_for(each, QUESTIONS)
        most = sum(SHARED_CONNECTIONS + (role in ("run", "worker")) for role in roles)
        assert redis.info()["rejected_connections"] == 0
        assert redis.info()["connected_clients"] <= most + 1
        assert not all_in_flight.broken
