"""Leases, queues and quotas on both stores, and the embedded store's files."""

import re
import tempfile
from contextlib import suppress
from functools import partial

import pytest

from core.base.limits import InputError
from core.state.channel import Term
from tests.conftest import need
from tests.faults.cluster import CHECKOUT
from tests.rig import wait_until
from tests.standins.redis_server import RedisServer
from tests.workers.workshop import PLACE, open_workshop
from workers.pool import Pool
from workers.store import decision_log, keys
from workers.store.documents import Store
from workers.store.embedded import open_embedded
from workers.store.leases import LEASE_SECONDS
from workers.store.queues import Job

REF = "slack:T1:abc"
JOB = Job("fold", "advance", (REF,))


def test_a_lease_has_one_holder_who_hears_of_the_others(shop):
    hold, key, heard = partial(shop.store.hold, REF, "work"), keys.lease(REF, "work"), []
    with hold(lambda: heard.append(shop.redis.exists(key))) as first:
        for _ in range(2):
            with hold() as second:
                assert (first, second) == (True, False)
        assert 0 < shop.redis.ttl(key) <= LEASE_SECONDS
    with hold(lambda: heard.append("again")) as third:
        assert third
    assert heard == [0]


def test_renewal_extends_or_restores_only_what_is_still_held(shop):
    leases = shop.store.leases
    short, lapsed, taken = (keys.lease(REF, work) for work in "abc")
    with leases.hold(REF, "a"), leases.hold(REF, "b"), leases.hold(REF, "c"):
        shop.redis.expire(short, 2)
        shop.redis.delete(lapsed)
        shop.redis.set(taken, "another's")
        leases.renew()
        assert min(map(shop.redis.ttl, (short, lapsed))) > 2
    leases.renew()
    assert shop.redis.keys() == [taken.encode()]
    assert shop.redis.get(taken) == b"another's"


def test_a_waiting_job_is_not_added_again_and_keeps_its_age(shop):
    queues = shop.store.queues
    queues.add(JOB)
    (before,) = queues["fold"].jobs
    queues.add(JOB)
    (after,) = queues["fold"].jobs
    assert (after.func_name, tuple(after.args)) == ("workers.jobs.tasks.advance", JOB.ids)
    assert after.enqueued_at == before.enqueued_at is not None


def test_half_a_job_left_by_a_crash_is_made_whole(shop):
    shop.store.queues.add(JOB)
    assert shop.redis.delete("rq:queue:fold")
    shop.store.queues.add(JOB)
    assert shop.waiting("fold") == 1
    assert shop.take("fold")


def test_only_the_store_reaches_for_its_redis():
    """import-linter sees imports, but not attributes."""
    files = (file for top in ("bot", "workers") for file in (CHECKOUT / top).rglob("*.py"))
    reaching = {file.parent for file in files if re.search(r"\w\.redis\b", file.read_text())}
    assert reaching == {CHECKOUT / "workers/store"}


def test_a_lane_keeps_to_itself_and_leaves_nothing(shop):
    lane = Store(shop.redis, lane="-mine")
    lane.queues.add(JOB)
    shop.store.queues.add(JOB)
    lane.close()
    assert shop.redis.keys("*-mine*") == []
    assert shop.take("fold")


def test_a_refusal_spends_nothing_of_a_quota(shop):
    def spend(limit, scope="slack:T1"):
        return shop.store.spend(scope, "calls", limit=limit, window=10**9)

    assert [spend(2), spend(2), spend(2), spend(2)] == [True, True, False, False]
    assert [spend(3), spend(3), spend(2, "slack:T2")] == [True, False, True]


def test_the_embedded_store_has_one_owner_at_a_time(tmp_path):
    first = open_embedded(tmp_path)
    with pytest.raises(InputError, match="REDIS_URL"):
        open_embedded(tmp_path)
    first.close()
    open_embedded(tmp_path).close()


def test_the_embedded_store_goes_on_after_a_restart(tmp_path):
    term = Term(phrase="dunning", means="chasing a failed payment")
    with open_workshop(tmp_path, {}) as shop:
        shop.store.change_channel(PLACE, lambda channel: channel.define(term))
        shop.start()
        shop.work()
        shop.say("1b 2b 3b")
        ref, before, sent = shop.ref, shop.session, len(shop.courier.posts)

    with open_workshop(tmp_path, {}) as shop:
        shop.ref = ref
        assert shop.session == before
        assert shop.store.channel(PLACE).glossary == [term]
        assert shop.store.in_thread(PLACE, before.id) == ref
        assert shop.due_in() < 0
        shop.fold()
        shop.work()
        assert shop.session.status == "finished"
        assert [key for key, _unsure in shop.courier.tries] == list(shop.session.cards)[sent:]

        shop.say("forget")
        shop.work()
        assert shop.session is None


def test_every_key_of_a_session_is_scoped(shop):
    shop.start()
    shop.work()
    shop.say("accept")
    shop.work()
    ours = {key.decode() for key in shop.redis.keys("clarify:*")} - {keys.METRICS, shop.store.due}
    assert {key[: len("clarify:slack:T1:")] for key in ours} == {"clarify:slack:T1:"}


def test_redis_is_reached_through_a_unix_socket(tmp_path):
    need("redis-server")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as short:
        socket = f"{short}/redis.sock"
        with (
            RedisServer(tmp_path / "redis", "--unixsocket", socket),
            open_workshop(tmp_path, {"REDIS_URL": f"unix://{socket}"}) as shop,
        ):
            shop.start()
            shop.work()
            assert shop.session.asked


def test_a_forgotten_session_leaves_the_append_only_file(tmp_path):
    def is_on_disk():
        with suppress(FileNotFoundError):
            return any(b"quokka" in file.read_bytes() for file in tmp_path.rglob("*.aof"))
        return True

    need("redis-server")
    durable = ("--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no")
    with (
        RedisServer(tmp_path / "redis", *durable) as server,
        open_workshop(tmp_path, {"REDIS_URL": server.url}) as shop,
    ):
        shop.start("add notifications for the quokka merger")
        shop.work()
        shop.say("forget")
        shop.work()
        assert is_on_disk()
        with Pool(shop.runtime, [("fold",)]):
            wait_until(lambda: not is_on_disk(), "the rewrite")


def test_a_head_of_the_first_release_gains_its_channel(shop):
    shop.start()
    shop.redis.set(keys.session(shop.ref, "head"), '{"status":"active","language":"en"}')
    assert shop.store.head(shop.ref).channel == PLACE.channel


def test_a_search_with_too_many_matches_keeps_its_rarest_words(shop, monkeypatch):
    shop.start()
    shop.work()
    shop.say("accept")
    shop.work()
    monkeypatch.setattr(decision_log, "MOST_MATCHES", 2)
    found = decision_log.search(shop.redis, PLACE, "payments postgres unheard", 10)
    assert [entry.choice for entry in found] == ["Postgres"]
    assert len(decision_log.search(shop.redis, PLACE, "payments", 10)) == 3
