"""The embedded store: what it has replied to is on disk, and what it has deleted is not."""

import random
import shutil
import sqlite3
import time
from contextlib import closing, suppress

import pytest
from fakeredis import FakeRedis, FakeServer
from redis import RedisError, ResponseError

from bot.desk.front import Desk
from bot.desk.origin import UNSAVED, Message, Origin
from core.base.limits import InputError
from core.base.people import Person
from tests.workers.workshop import PLACE, open_workshop
from workers import inbox
from workers.store import durable
from workers.store.disk import Disk
from workers.store.embedded import FILE, open_embedded


def everything(redis):
    readers = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": redis.smembers,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
    }
    return {key: (readers[redis.type(key)](key), redis.ttl(key) > 0) for key in redis.keys("*")}


def any_command(chance):
    key, word = f"clarify:{chance.randrange(8)}", chance.choice(["", "a", "b", "1", "五"])
    return chance.choice(
        [
            ("SET", key, word),
            ("INCR", key),
            ("DEL", key),
            ("EXPIRE", key, 1000),
            ("HSET", key, word, chance.random()),
            ("HDEL", key, word),
            ("SADD", key, word),
            ("SREM", key, word),
            ("ZADD", key, chance.randrange(3), word),
            ("ZREM", key, word),
            ("LPUSH", key, word),
            ("RPUSH", key, word),
            ("LTRIM", key, 1, -1),
            ("EVAL", "redis.call('DEL', KEYS[1]) redis.call('SADD', KEYS[1], 'x')", 1, key),
        ]
    )


@pytest.mark.parametrize("cache", [0, durable.CACHE_BYTES])
def test_the_file_holds_what_a_redis_in_memory_would(tmp_path, monkeypatch, cache):
    monkeypatch.setattr(durable, "CACHE_BYTES", cache)
    chance, plain = random.Random(cache), FakeRedis(server=FakeServer())
    for _restart in range(10):
        with closing(open_embedded(tmp_path)) as store:
            assert everything(store.redis) == everything(plain)
            for _transaction in range(15):
                commands = [any_command(chance) for _ in range(chance.randint(1, 4))]
                for redis in (plain, store.redis):
                    with suppress(ResponseError), redis.pipeline() as pipeline:
                        for command in commands:
                            pipeline.execute_command(*command)
                        pipeline.execute()


def test_what_was_saved_outlives_a_kill(tmp_path):
    with open_workshop(tmp_path / "live", {}) as shop:
        shop.start()
        shop.work()
        ref = shop.ref
        assert shop.store.spend("slack:T1", "calls", limit=3, window=10**9)
        with shop.store.hold(ref, "fold"):
            assert shop.say("1b", event_id="e1")
            shutil.copytree(tmp_path / "live", tmp_path / "killed")

    with open_workshop(tmp_path / "killed", {}) as shop:
        shop.ref = ref
        assert shop.due_in() < 0
        shop.fold()
        assert shop.session.asked[1].outcome.picks == ("b",)
        assert not shop.say("1b", event_id="e1")
        assert not shop.store.spend("slack:T1", "calls", limit=1, window=10**9)


@pytest.fixture
def fill_disk(monkeypatch):
    """A transaction fails after its first write, so that there is something to roll back."""

    def write_and_fail(disk, name, *versions):
        write(disk, name, *versions)
        raise sqlite3.OperationalError("database or disk is full")

    write = Disk.write
    return lambda full=True: monkeypatch.setattr(Disk, "write", write_and_fail if full else write)


def test_a_failing_disk_gives_not_saved_and_the_same_event_works_later(tmp_path, fill_disk):
    with open_workshop(tmp_path, {}) as shop:
        shop.start()
        shop.work()
        ann = Person(id="ann", name="ann")
        origin = Origin(PLACE, ann, "e1", time.time(), thread=shop.session.id)
        fill_disk()
        assert Desk(shop.runtime).message(origin, Message("1b")).key == UNSAVED
        assert not shop.store.has_events(shop.ref)
        assert not shop.session.asked[1].outcome
        fill_disk(full=False)
        Desk(shop.runtime).message(origin, Message("1b"))
        assert shop.session.asked[1].outcome.picks == ("b",)


def test_a_fold_that_cannot_be_written_confirms_nothing_and_keeps_its_event(tmp_path, fill_disk):
    with open_workshop(tmp_path, {}) as shop:
        shop.start()
        shop.work()
        before = shop.session
        inbox.save(shop.runtime, shop.ref, shop.said("1b"))
        fill_disk()
        with pytest.raises(RedisError):
            shop.fold()
        assert shop.session == before
        fill_disk(full=False)
        shop.fold()
        assert shop.session.asked[1].outcome.picks == ("b",)


def test_forgotten_words_leave_the_files(tmp_path):
    def is_on_disk():
        files = (file for file in tmp_path.rglob("*") if file.is_file())
        return any(b"quokka" in file.read_bytes() for file in files)

    with open_workshop(tmp_path, {}) as shop:
        shop.start("add notifications for the quokka merger")
        shop.work()
        shop.say("accept")
        shop.work()
        assert is_on_disk()
        shop.say("forget")
        shop.work()
        assert not is_on_disk()


def test_no_scrap_of_a_deleted_row_stays_on_another_page(tmp_path):
    chance = random.Random(1)
    words = [f"clarify:word:{chance.random()}" for _ in range(3_000)]
    with closing(open_embedded(tmp_path)) as store:
        store.redis.set("clarify:document", 1)
        store.redis.sadd("clarify:words", *words)
        gone = chance.sample(words, 1_500)
        for first in range(0, len(gone), 100):
            store.redis.srem("clarify:words", *gone[first : first + 100])
        store.redis.delete("clarify:document")
        held = (tmp_path / FILE).read_bytes()
    assert [word for word in gone if word.encode() in held] == []


def test_a_file_that_is_damaged_or_newer_is_named_and_kept(tmp_path):
    open_embedded(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE)) as newer:
        newer.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="Upgrade"):
        open_embedded(tmp_path)
    (tmp_path / FILE).write_text(notes := "not a database\n" * 20)
    with pytest.raises(InputError, match=f"{FILE}.*restore a backup"):
        open_embedded(tmp_path)
    assert (tmp_path / FILE).read_text() == notes
