"""`/healthz` and `/metrics`."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.applications import Starlette
from starlette.testclient import TestClient

from bot.hosting import health
from tests.conversations.conftest import open_chat
from tests.rig import settings_from, wait_until
from tests.standins.model import Fault
from workers.monitoring.metrics import Counters
from workers.pool import full_crew
from workers.runtime import Runtime
from workers.store import queues
from workers.store.connect import open_store
from workers.store.queues import Job

REQUEST = "add notifications for failed payments"


def get(runtime, path):
    return TestClient(Starlette(routes=health.routes(runtime))).get(path)


def scrape(runtime):
    families = text_string_to_metric_families(get(runtime, "/metrics").text)
    return {
        " ".join((sample.name.removeprefix("clarify_"), *sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }


@pytest.fixture
def idle(tmp_path, store_env):
    settings = settings_from(store_env | {"CLARIFY_DATA_DIR": tmp_path})
    with closing(Runtime(settings, open_store(settings))) as runtime:
        yield runtime


def test_a_session_shows_in_the_metrics(tmp_path, store_env):
    with open_chat("slack", tmp_path, store_env) as chat:
        chat.model.script("gate", Fault.rate_limit(), "not JSON")
        chat.start(REQUEST)
        chat.say("accept")
        runtime = chat.rig.runtime

        def counted(prefix):
            return sum(value for name, value in scrape(runtime).items() if name.startswith(prefix))

        wait_until(lambda: counted("model_calls_total") == len(chat.model.calls))
        wait_until(lambda: counted("turn_seconds_count") == 2)
        assert scrape(runtime)["model_calls_total gate"] == 3
        assert scrape(runtime)["gate_verdicts_total proceed"] == 1
        assert counted("model_failures_total") == counted("reprompts_total") == 1
        assert counted("model_tokens_total input") > 0
        assert get(runtime, "/healthz").json() == {"status": "ok", "workers": 1}


def test_turn_buckets_are_cumulative(idle):
    counters = Counters()
    for seconds in (0.05, 0.75, 1, 100):
        counters.time_turn(seconds)
    counters.save(idle.store)
    found = scrape(idle)
    bounds = ("0.1", "0.5", "1.0", "60.0", "+Inf")
    assert [found[f"turn_seconds_bucket {bound}"] for bound in bounds] == [1, 1, 3, 3, 4]
    assert (found["turn_seconds_count"], found["turn_seconds_sum"]) == (4, pytest.approx(101.8))


def test_waiting_jobs_have_a_depth_and_an_age(idle, monkeypatch):
    for effect in ("one", "two"):
        idle.store.queues.add(Job("think", "effect", ("slack:T1:a", effect)))
    queued = idle.store.queues["think"].jobs[0].enqueued_at.timestamp()
    monkeypatch.setattr(queues, "time", SimpleNamespace(time=lambda: queued + 90))
    found = scrape(idle)
    assert (found["queue_depth think"], found["queue_age_seconds think"]) == (2, 90)
    assert (found["queue_depth fetch"], found["queue_age_seconds fetch"]) == (0, 0)
    assert found["workers"] == 0


def test_every_queue_that_is_worked_is_watched(idle):
    idle.settings = settings_from({"SLACK_BOT_TOKEN": "a", "DISCORD_TOKEN": "b"})
    assert set().union(*full_crew(idle)) == set(queues.QUEUES)


def test_both_fail_without_redis(redis_server):
    settings = settings_from({"REDIS_URL": redis_server.url})
    with closing(Runtime(settings, open_store(settings))) as runtime:
        assert get(runtime, "/healthz").status_code == 200
        redis_server.kill()
        assert get(runtime, "/healthz").status_code == get(runtime, "/metrics").status_code == 503


def test_health_fails_while_a_listener_is_cut_off(idle):
    listener = SimpleNamespace(cut_off=True)
    client = TestClient(Starlette(routes=health.routes(idle, lambda: listener.cut_off)))
    assert client.get("/healthz").status_code == 503
    listener.cut_off = False
    assert client.get("/healthz").status_code == 200
