"""Events are saved once, folded once, and never leave work behind."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import ConnectionError as RedisDown

from core import engine
from core.engine import hearing
from core.state.events import Tick
from tests.workers.workshop import REQUEST
from workers import inbox
from workers.store import keys


@pytest.fixture
def asked(shop):
    shop.start()
    shop.work()
    return shop


def ballots(shop):
    return {n: "".join(a.outcome.picks) for n, a in shop.session.asked.items() if a.outcome}


def test_an_event_delivered_twice_counts_once(asked):
    assert asked.say("status", event_id="e1")
    cards = len(asked.session.cards)
    assert not asked.say("status", event_id="e1")
    assert len(asked.session.cards) == cards
    assert asked.say("status", event_id="e2")
    assert len(asked.session.cards) == cards + 1


def test_events_from_many_threads_are_all_folded(shop):
    shop.start(f"--vote {REQUEST}")
    shop.work()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: shop.say("1b", by=f"p{n}"), range(60)))
    shop.work("fold")
    assert len(shop.session.asked[1].ballots) == 60


def test_an_event_that_arrives_during_a_fold_gets_a_job(asked, monkeypatch):
    def interrupted(*arguments):
        monkeypatch.undo()
        asked.say("2b")
        return engine.fold(*arguments)

    monkeypatch.setattr(engine, "fold", interrupted)
    asked.say("1b")
    assert ballots(asked) == {1: "b"}
    assert asked.due_in() <= 2
    asked.work("fold")
    assert ballots(asked) == {1: "b", 2: "b"}


def test_a_fold_whose_lease_lapsed_overwrites_nothing(asked, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.undo()
        asked.redis.delete(keys.lease(asked.ref, "fold"))
        asked.say("2b")
        inbox.save(asked.runtime, asked.ref, asked.said("3b"))
        return engine.fold(*arguments)

    monkeypatch.setattr(engine, "fold", overtaken)
    asked.say("1b")
    asked.fold()
    assert ballots(asked) == {1: "b", 2: "b", 3: "b"}


@pytest.mark.parametrize("error", [RedisDown, RuntimeError])
def test_a_saved_event_is_acknowledged_even_if_its_fold_fails(asked, monkeypatch, error):
    def fail(*_arguments):
        raise error

    monkeypatch.setattr(inbox, "_advance", fail)
    assert asked.say("1b")
    monkeypatch.undo()
    assert asked.due_in() <= 2
    asked.fold()
    assert ballots(asked) == {1: "b"}


def test_a_poison_event_costs_only_itself(asked, monkeypatch):
    hear = hearing.hear
    monkeypatch.setattr(hearing, "hear", lambda s, e: 1 / 0 if e.text == "2b" else hear(s, e))
    for text in ("1b", "2b", "3c"):
        inbox.save(asked.runtime, asked.ref, asked.said(text))
    asked.fold()
    assert ballots(asked) == {1: "b", 3: "c"}
    assert sum("A fault of mine" in card.text for card in asked.session.cards.values()) == 1
    assert not asked.store.has_events(asked.ref)


def test_an_unreadable_event_does_not_block_the_inbox(asked):
    asked.redis.rpush(keys.session(asked.ref, "inbox"), '{"kind": "sa')
    asked.say("1b")
    assert ballots(asked) == {1: "b"}
    assert any("A fault of mine" in card.text for card in asked.session.cards.values())


def test_an_event_that_cannot_even_be_owned_up_to_is_dropped(asked, monkeypatch):
    monkeypatch.setattr(engine, "fold", lambda *_arguments: 1 / 0)
    asked.say("1b")
    monkeypatch.undo()
    asked.say("2b")
    assert ballots(asked) == {2: "b"}


def test_an_event_for_no_session_leaves_nothing(shop):
    inbox.submit(shop.runtime, "slack:T1:gone", Tick())
    assert shop.redis.keys() == []


def test_any_fold_finds_lost_jobs(shop):
    shop.start()
    while shop.take("think", "post-slack"):
        pass
    assert shop.due_in() <= inbox.CHECK_SECONDS
    # Talk puts the sweep off, so it must do the sweep's work.
    shop.say("any news", by="bob")
    shop.work()
    assert len(shop.session.asked) == 3
    assert not shop.session.undelivered()


def test_folds_add_no_job_that_is_waiting_or_running(shop):
    shop.start()
    shop.fold()
    assert (shop.waiting("think"), shop.waiting("post-slack")) == (1, 1)

    def fold_meanwhile(_call):
        shop.fold()
        waiting.append(shop.waiting("think"))
        return {}

    waiting = []
    shop.model.script("*", fold_meanwhile)
    shop.take("think")()
    assert waiting == [0]


def test_a_call_is_not_repeated_while_its_reply_is_in_the_inbox(shop):
    shop.start()
    effects = list(shop.session.pending.values())
    with shop.store.hold(shop.ref, "fold"):
        shop.work("think")
        for effect in effects:
            shop.store.queues.add(inbox.job_for(shop.runtime, shop.session, effect))
        shop.work("think")
    shop.fold()
    shop.work("think")
    assert len(shop.model.calls) == 2
    assert len(shop.session.asked) == 3


def test_a_session_at_rest_is_due_only_for_its_timer(asked):
    asked.fold()
    assert asked.due_in() > 3600
    asked.say("accept")
    asked.work()
    asked.fold()
    assert asked.session.status == "finished"
    assert asked.due_in() is None


def test_a_forgotten_session_leaves_nothing(asked):
    asked.work("guess")
    asked.say("forget")
    asked.work()
    assert "Forgotten" in asked.courier.posts[-1].text
    assert asked.redis.keys(keys.session(asked.ref, "*")) == []
    assert asked.redis.keys("*:channel:*") == []
    assert asked.due_in() is None
