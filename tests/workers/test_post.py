"""Cards go out in order and once, whatever the platform does."""

import time
from types import SimpleNamespace

import pytest
from redis import ConnectionError as RedisDown

from core.cards.parts import ROOT
from core.state.options import DAY
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.jobs import post
from workers.store import backoff, keys
from workers.store.errors import StoreError

GONE = UndeliverableError("The thread was deleted.")
LOCKED = BlockedError("The thread is locked.")


@pytest.fixture
def asked(shop):
    shop.start()
    shop.work()
    return shop


def posted(shop):
    return [card.key for card in shop.courier.posts]


def try_again(shop, times=1):
    for _ in range(times):
        shop.end_pauses()
        shop.redis.delete(keys.session(shop.ref, "blocked"))
        shop.fold()
        shop.work()


def test_cards_are_posted_once_in_their_order(asked):
    for text in ("1b", "status", "2a 3a"):
        asked.say(text)
    asked.work()
    assert asked.session.status == "finished"
    assert posted(asked) == list(asked.session.cards)
    assert not any(unsure for _key, unsure in asked.courier.tries)


def test_a_card_that_must_wait_holds_up_those_behind_it(shop):
    shop.courier.faults["post"].append(TryLaterError("busy", 600))
    shop.start()
    shop.work()
    assert shop.courier.tries == [(ROOT, False)]
    assert shop.redis.ttl(keys.session(shop.ref, "pause:posts")) > 500
    assert shop.due_in() < 600

    try_again(shop)
    assert shop.courier.tries[1] == (ROOT, True)
    assert posted(shop) == list(shop.session.cards)


def test_a_post_whose_receipt_was_lost_is_looked_for(shop, monkeypatch):
    def fail(*_arguments):
        raise RedisDown

    shop.start()
    with monkeypatch.context() as patched:
        patched.setattr(shop.store, "add_receipt", fail)
        with pytest.raises(RedisDown):
            shop.work("post-slack")
    shop.work()
    assert shop.courier.tries[:2] == [(ROOT, False), (ROOT, True)]


def test_a_worker_whose_lease_lapsed_looks_before_it_posts(shop):
    def be_overtaken():
        shop.redis.delete(keys.lease(shop.ref, "post"))
        try_again(shop)

    shop.start()
    shop.work("think")
    shop.courier.faults["post"].append(be_overtaken)
    shop.work()
    sure = [key for key, unsure in shop.courier.tries if not unsure]
    assert sure == list(shop.session.cards)


def test_a_card_made_during_a_post_is_not_left_behind(asked):
    def speak():
        asked.say("status")
        asked.work("post-slack")

    asked.courier.faults["post"].append(speak)
    asked.say("status")
    asked.work()
    assert posted(asked) == list(asked.session.cards)


def test_a_new_card_goes_before_an_edit(asked):
    def speak():
        asked.say("status")
        asked.work("post-slack")

    edits_before_it, edits = [], len(asked.courier.edits)
    asked.courier.faults["post"] += [speak, lambda: edits_before_it.append(asked.courier.edits[:])]
    asked.say("1b")
    asked.work()
    assert [len(seen) for seen in edits_before_it] == [edits]
    assert len(asked.courier.edits) > edits


def test_edits_are_merged_and_kept_apart(asked, monkeypatch):
    monkeypatch.setattr(post, "EDIT_GAP", 600)
    key = asked.session.asked[1].card
    for text in ("1a", "1b", "1c"):
        asked.say(text)
        asked.work()
    assert [card.key for card in asked.courier.edits].count(key) == 1

    monkeypatch.setattr(post, "EDIT_GAP", 0)
    try_again(asked)
    edits = [card for card in asked.courier.edits if card.key == key]
    assert edits[1:] == [asked.session.cards[key]]


def test_a_limit_on_edits_holds_up_no_post(asked):
    asked.courier.faults["edit"].append(TryLaterError("busy", 600))
    for text in ("1a", "2a 3a"):
        asked.say(text)
        asked.work()
    assert posted(asked) == list(asked.session.cards)
    assert asked.session.undelivered()
    try_again(asked)
    assert not asked.session.undelivered()


def test_a_refused_card_gives_way_to_a_note(asked):
    asked.courier.faults["post"].append(UndeliverableError("A filter blocked it."))
    asked.say("status")
    asked.work()
    assert "A filter blocked it." in asked.courier.posts[-1].text
    assert not asked.session.unreachable


def test_a_card_that_crashes_the_courier_gives_way_to_a_note(asked):
    asked.courier.faults["post"] += [KeyError()] * post.CRASHES_BORNE
    asked.say("status")
    asked.say("accept")
    try_again(asked, post.CRASHES_BORNE)
    assert sum("A fault of mine" in card.text for card in asked.courier.posts) == 1
    assert posted(asked) == list(asked.session.cards)


def test_a_lost_thread_is_reported_once_and_revived_by_a_message(asked):
    asked.courier.faults["post"] += [GONE, GONE]
    asked.say("status")
    try_again(asked, 2)
    assert asked.courier.apologies == [asked.session.unreachable] == [str(GONE)]
    assert asked.due_in() > 3600

    asked.say("1b 2b 3b")
    asked.work()
    assert posted(asked) == list(asked.session.cards)


def test_the_report_of_a_lost_thread_waits_out_a_rate_limit(asked):
    asked.courier.faults["post"] += [GONE] * 4
    asked.courier.faults["apologise"].append(TryLaterError("busy", 600))
    asked.say("status")
    try_again(asked, 2)
    assert asked.courier.apologies == [str(GONE)]


def test_a_session_that_never_reached_its_channel_is_deleted(shop):
    shop.courier.faults["post"].append(GONE)
    shop.start()
    shop.work()
    assert shop.courier.apologies == [str(GONE)]
    assert shop.session is None


def test_a_last_card_that_must_wait_does_not_spin(asked):
    asked.courier.faults["post"].append(TryLaterError("busy", 600))
    asked.say("forget")
    asked.work()
    assert asked.session.status == "closed"
    try_again(asked)
    assert asked.session is None


def days_later(monkeypatch, days):
    monkeypatch.setattr(backoff, "time", SimpleNamespace(time=lambda: time.time() + days * DAY))


def test_a_blocked_start_is_kept_and_its_starter_told_once(shop):
    shop.courier.faults["post"] += [LOCKED] * 4
    shop.courier.faults["apologise"].append(TryLaterError("busy"))
    shop.start()
    try_again(shop, 5)
    (notice,) = shop.courier.apologies
    assert str(LOCKED) in notice
    assert shop.courier.posts == list(shop.session.cards.values())


def test_a_blocked_result_is_posted_itself_and_unprompted(asked):
    asked.say("accept")
    asked.work("think")
    asked.courier.faults["post"] += [LOCKED] * 3
    asked.work()
    assert asked.due_in() < 10
    try_again(asked, 3)
    assert posted(asked) == list(asked.session.cards)
    assert asked.courier.posts[-1].files
    assert not any("could not post" in card.text for card in asked.courier.posts)


def test_an_outage_of_the_store_is_no_crash_of_the_courier(shop):
    shop.courier.faults["post"] += [StoreError()] * post.CRASHES_BORNE
    shop.start()
    for _ in range(post.CRASHES_BORNE):
        with pytest.raises(StoreError):
            shop.work("post-slack")
        shop.fold()
    shop.work()
    assert posted(shop) == list(shop.session.cards)


def test_a_blocked_edit_stays_due_and_holds_up_no_post(asked):
    asked.courier.faults["edit"] += [LOCKED] * 2
    for text in ("1a", "status"):
        asked.say(text)
        asked.work()
    assert posted(asked) == list(asked.session.cards)
    assert asked.session.undelivered()
    try_again(asked, 2)
    assert not asked.session.undelivered()
    assert len(asked.courier.apologies) == 1


@pytest.mark.parametrize("trouble", [LOCKED, TryLaterError("An outage.")])
def test_days_of_trouble_cost_little_and_an_action_ends_the_wait(asked, monkeypatch, trouble):
    asked.courier.faults["post"] += [trouble] * 2
    asked.say("1b")
    asked.work()
    days_later(monkeypatch, 3)
    try_again(asked)
    assert asked.redis.ttl(keys.session(asked.ref, "blocked")) > backoff.LONGEST - 60
    asked.end_pauses()
    tries = len(asked.courier.tries)
    asked.fold()
    asked.work()
    assert len(asked.courier.tries) == tries

    asked.say("2b")
    asked.work()
    assert posted(asked) == list(asked.session.cards)
    assert asked.store.blockage(asked.ref) == ""
    assert len(asked.courier.apologies) == 1


def test_a_forgotten_session_is_not_kept_for_a_thread_that_stays_locked(asked, monkeypatch):
    asked.courier.faults["post"] += [LOCKED] * 9
    asked.say("forget")
    asked.work()
    days_later(monkeypatch, 2)
    try_again(asked)
    assert asked.session is None


def test_sessions_take_turns_at_posting(asked, monkeypatch):
    monkeypatch.setattr(post, "TURN_SECONDS", 0)
    for text in ("1a", "2a", "3a"):
        asked.say(text)
    before, talkative = len(asked.courier.posts), asked.ref
    asked.start()
    asked.work()
    assert posted(asked)[before:].index(ROOT) == 1
    assert not asked.store.load(talkative).undelivered()


def test_the_sign_of_work_may_fail_without_holding_up_a_card(shop):
    shop.courier.faults["show_working"].append(TryLaterError("busy"))
    shop.start()
    shop.work("advance", "post-slack")
    assert shop.session.receipts["root"].signed_at
    shop.work()
    assert shop.session.round.sheets[0].key in shop.session.receipts
    assert not shop.session.receipts["root"].signed_at
    assert shop.courier.apologies == []
