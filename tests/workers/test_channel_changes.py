"""A change to a channel is saved first, done by a worker, and announced once."""

import time
import uuid

import pytest

from bot.desk.front import Desk
from bot.desk.origin import Message, Origin
from core.base.people import Attachment, Person
from core.state.channel import Channel
from tests.workers.workshop import PLACE, open_workshop
from workers import inbox
from workers.base.errors import BlockedError, TryLaterError
from workers.store import keys


@pytest.fixture
def shop(tmp_path, store_env):
    with open_workshop(tmp_path, store_env | {"CLARIFY_SESSIONS_PER_HOUR": 2}) as shop:
        yield shop


def command(shop, text, by="ann", event="", **fields):
    origin = Origin(PLACE, Person(id=by, name=by), event or uuid.uuid4().hex, time.time())
    return Desk(shop.runtime).command(origin, Message(text, **fields))


def sweep_later(shop, monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 60)
    assert shop.redis.zscore(shop.store.due, Channel.ref_of(PLACE)) <= time.time()
    inbox.advance(shop.runtime, Channel.ref_of(PLACE))
    shop.work()


def test_a_binding_outlives_its_job_and_a_second_delivery_adds_nothing(shop, monkeypatch):
    for _delivery in range(2):
        assert command(shop, "--project a shop for socks", event="one") is None
    assert shop.take("fetch")
    sweep_later(shop, monkeypatch)
    channel = shop.store.channel(PLACE)
    assert (channel.binding.description, channel.changes) == ("a shop for socks", {})
    (card,) = shop.courier.posts
    assert "Asked by ann." in str(card)
    assert [*shop.store.sessions(), *shop.redis.zrange(shop.store.due, 0, -1)] == []


@pytest.mark.parametrize(
    "fault", [TryLaterError("busy"), BlockedError("no access"), OSError("crash")]
)
def test_a_late_announcement_does_not_bind_again(shop, monkeypatch, fault):
    shop.courier.faults["post"].append(fault)
    command(shop, "--project a shop for socks")
    if isinstance(fault, OSError):
        with pytest.raises(OSError, match="crash"):
            shop.work()
    shop.work()
    assert shop.store.channel(PLACE).binding.description == "a shop for socks"
    command(shop, "--project clear")
    sweep_later(shop, monkeypatch)
    assert shop.store.channel(PLACE) == Channel()
    assert [unsure for _key, unsure in shop.courier.tries] == [False, True, False]
    assert len(shop.courier.apologies) == isinstance(fault, BlockedError)


def test_a_file_that_is_refused_changes_nothing(shop):
    command(shop, "--project a shop", attachments=(Attachment(name=".env", size=1, handle="h"),))
    shop.work()
    assert shop.store.channel(PLACE) == Channel()
    assert "holds secrets" in str(shop.courier.posts)


def test_each_person_has_an_allowance_of_changes(shop):
    for size in (1, 2, 2):
        command(shop, f"--settings round-size={size}")
    assert "2 sessions an hour" in str(command(shop, "--settings round-size=3"))
    assert shop.store.channel(PLACE).defaults.round_size == 2
    command(shop, "--settings round-size=4", by="bob")
    shop.work()
    assert len(shop.courier.posts) == 3


def test_list_says_why_delivery_is_held_up(shop):
    shop.start()
    shop.redis.set(keys.session(shop.ref, "blocked"), "This thread is locked.")
    assert "⚠ This thread is locked." in str(command(shop, "list"))
