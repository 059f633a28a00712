"""A damaged or newer document stops nothing else, and is never written over."""

import json

import pytest

from core.state.channel import Term
from tests.workers.workshop import PLACE, REQUEST
from workers.store import keys
from workers.store.decision_log import search
from workers.store.formats import UnreadableError


def edited(**changes):
    return lambda stored: json.dumps(json.loads(stored) | changes).encode()


SPOILS = {
    "cut short": lambda stored: stored[:50],
    "not an object": lambda stored: b"[]",
    "newer version": edited(format_version=99, status="archived"),
    "newer field": edited(colour="red"),
    "newer inner field": lambda stored: stored.replace(b':{"', b':{"colour":"red","', 1),
}


def spoil(shop, key, how):
    shop.redis.set(key, spoilt := SPOILS[how](shop.redis.get(key)))
    return spoilt


@pytest.mark.parametrize("how", SPOILS)
def test_one_session_stops_nothing_else_and_keeps_its_events(shop, how):
    for _twice in range(2):
        shop.start()
        shop.work()
    key = keys.session(shop.ref, "document")
    spoilt = spoil(shop, key, how)
    shop.say("1b")
    assert shop.redis.get(key) == spoilt
    assert shop.store.has_events(shop.ref)
    (other,) = shop.store.listed(PLACE, "open", 10)
    assert shop.store.waiting_for(PLACE.scope, "ann") == [other]


def test_an_event_of_a_newer_release_waits_with_those_behind_it(shop):
    shop.start()
    shop.work()
    before, key = shop.session, keys.session(shop.ref, "inbox")
    for newer in (b'{"kind": "unheard-of"}', edited(tone=1)(shop.said("2a").model_dump_json())):
        shop.redis.delete(key)
        shop.redis.rpush(key, newer)
        shop.say("1b")
        assert (shop.session, shop.redis.llen(key)) == (before, 2)


@pytest.mark.parametrize("how", ["cut short", "newer version"])
def test_a_channel_is_not_rewritten_and_sessions_still_start(shop, how):
    term, key = Term(phrase="bounce", means="a failed payment"), keys.channel(PLACE, "document")
    shop.store.change_channel(PLACE, lambda channel: channel.define(term))
    spoilt = spoil(shop, key, how)
    with pytest.raises(UnreadableError):
        shop.store.change_channel(PLACE, lambda channel: channel.undefine("bounce"))
    shop.start()
    shop.work()
    assert shop.session.asked
    assert shop.redis.get(key) == spoilt


def test_a_damaged_decision_leaves_the_others_to_be_found(shop):
    shop.start(f"{REQUEST} in a document")
    shop.work()
    shop.say("accept")
    shop.work()
    first, *others = search(shop.redis, PLACE, "payments", 10)
    shop.redis.hset(keys.channel(PLACE, "decisions"), first.name, "{")
    assert search(shop.redis, PLACE, "payments", 10) == others != []
    assert list(shop.store.channels()) == [], "an indexed word is no document"
