"""The threads: they find lost work, survive bad jobs, rest when idle and stop when told."""

import time
from itertools import permutations

import pytest
from redis import Redis
from rq import Callback

from core.state.channel import Binding, Term
from core.state.effects import Gather, HandOff, Learn
from tests.rig import settings_from, wait_until
from tests.standins.webhook import SECRET
from tests.workers.workshop import PLACE
from workers import inbox, pool
from workers.jobs import upkeep
from workers.pool import Pool, full_crew
from workers.store import keys
from workers.store.queues import Job

CALLED_BACK = []


def is_asked(shop):
    session = shop.session
    return session.asked and not session.undelivered()


def test_the_sweeper_finds_work_that_a_dead_worker_held(shop):
    shop.start()
    while shop.take("think", "post-slack"):
        pass
    shop.redis.set(keys.lease(shop.ref, "fold"), "dead", px=300)
    shop.store.wake(shop.ref, 0)
    with Pool(shop.runtime):
        wait_until(lambda: is_asked(shop))
    assert len(shop.model.calls_to("gate")) == 1


def test_a_damaged_session_and_a_bad_job_hold_up_nothing(shop, caplog):
    shop.redis.set(keys.session("slack:T1:bad", "document"), "{")
    shop.redis.zadd(shop.store.due, {"slack:T1:bad": 0})
    shop.store.queues.add(Job("think", "effect", ("slack:T1:bad", "effect")))
    shop.start()
    with Pool(shop.runtime, [("think", "post-slack", "fold")]):
        wait_until(lambda: is_asked(shop))
        wait_until(lambda: shop.redis.zscore(shop.store.due, "slack:T1:bad") > time.time() + 2)
    assert {"fold failed", "job crashed"} <= set(caplog.messages)


def test_a_job_can_name_only_our_own_tasks(shop, tmp_path):
    queue, marker = shop.store.queues["fold"], tmp_path / "made"
    queue.enqueue_call("os.mkdir", (str(marker),), on_failure=Callback(f"{__name__}.called_back"))
    with Pool(shop.runtime, [("fold",)]):
        wait_until(queue.failed_job_registry.get_job_ids)
    assert (marker.exists(), CALLED_BACK) == (False, [])


def called_back(*arguments):
    CALLED_BACK.append(arguments)


def test_idle_workers_wait_on_one_read_and_the_sweeper_sleeps(shop, monkeypatch):
    commands, execute = [], Redis.execute_command

    def counted(self, name, *arguments, **options):
        commands.append(name)
        return execute(self, name, *arguments, **options)

    monkeypatch.setattr(Redis, "execute_command", counted)
    monkeypatch.setattr(upkeep, "BEAT_SECONDS", upkeep.SWEEP_SECONDS)
    with Pool(shop.runtime):
        wait_until(lambda: commands.count("ZADD") > 3)
        assert (commands.count("BLPOP"), commands.count("ZRANGEBYSCORE")) == (1, 1)


def test_a_job_that_is_taken_just_before_a_save_is_queued_again(shop, monkeypatch):
    shop.start()
    missing = shop.store.queues.missing

    def then_taken(jobs):
        monkeypatch.undo()
        found = missing(jobs)
        assert shop.take("post-slack")
        return found

    monkeypatch.setattr(shop.store.queues, "missing", then_taken)
    shop.fold()
    assert shop.waiting("post-slack") == 1


def test_stopping_lets_a_call_end_and_leaves_no_trace(shop):
    running = Pool(shop.runtime, [("think",), ("fold",)])

    def reply_once_stopping(_call):
        wait_until(running._stopping.is_set)
        return {}

    shop.model.script("*", reply_once_stopping)
    shop.start()
    with running:
        wait_until(lambda: shop.model.calls and shop.redis.zcard(keys.WORKERS))
    assert (len(shop.session.pending), shop.waiting("think")) == (1, 1)
    assert not running._taker.is_alive()
    assert shop.redis.keys("rq:workers*") == shop.redis.keys(keys.WORKERS) == []


def test_a_finished_job_is_counted_and_leaves_no_record(shop):
    shop.start()
    with Pool(shop.runtime) as running:
        wait_until(lambda: is_asked(shop))
        wait_until(lambda: not shop.redis.keys("rq:job:*"))
        assert int(shop.redis.hget(running.key, "successful_job_count")) >= 3
    assert shop.redis.keys("rq:execution*") == shop.redis.keys("rq:wip:*") == []


def test_after_a_long_outage_no_job_starts_until_leases_are_renewed(shop, monkeypatch):
    now, idle = [0.0], upkeep.Upkeep(shop.runtime, "idle")
    monkeypatch.setattr(upkeep, "monotonic", lambda: now[0])
    idle._beat()
    holding = []
    for now[0], beats in ((7, False), (60, False), (61, True), (63, True), (65, True)):
        if beats:
            idle._beat()
        holding.append(idle.leases_hold)
    assert holding == [True, False, False, False, True]


@pytest.mark.parametrize("threads", [1, 2, 32])
def test_some_thinkers_never_guess(shop, threads):
    shop.runtime.settings = shop.runtime.settings.model_copy(update={"clarify_threads": threads})
    thinkers = [queues for queues in full_crew(shop.runtime) if "think" in queues]
    assert len(thinkers) == threads
    assert {queues[0] for queues in thinkers} == {"think"}
    assert thinkers.count(("think",)) >= threads / 2
    assert (("think", "guess") in thinkers) == shop.runtime.thinks_ahead


def test_no_outside_service_can_hold_every_thread_that_another_needs(shop):
    hook = {"description": "A team", "url": "http://127.0.0.1:9/", "secret": SECRET}
    hooks = [hook | {"name": name} for name in "ab"]
    shop.runtime.settings = settings_from({"CLARIFY_WEBHOOKS": hooks})
    shop.start()
    shop.store.change_channel(PLACE, lambda it: setattr(it, "binding", Binding(repository="a/b")))
    sending = (HandOff(id=name, destination=name) for name in ("a", "b", "github"))
    effects = (*sending, Gather(), Gather(bound_project=True))
    queues = [inbox.job_for(shop.runtime, shop.session, effect).queue for effect in effects]
    crew = full_crew(shop.runtime)
    for slow, other in permutations(queues, 2):
        if slow != "fetch":
            assert any(other in works and slow not in works for works in crew)


def test_one_session_takes_only_its_share_of_a_queue(shop):
    shop.start()
    shop.work()
    session = shop.session
    for number in range(5):
        session.start(Learn(id=f"learn-{number}", terms=(Term(phrase=str(number), means="n"),)))
    shop.store.put(session)
    shop.fold()
    assert shop.waiting("fetch") == inbox.AT_ONCE < pool.FETCHERS
    shop.work()
    assert len(shop.store.channel(PLACE).glossary) == 5
