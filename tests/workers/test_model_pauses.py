"""A service that asks for a pause gets it, and the session then goes on by itself."""

import time

import pytest

from core.engine.results import MOST_WAITS
from tests.conversations.conftest import open_chat
from tests.standins.model import Fault
from tests.workers.workshop import REQUEST
from workers.jobs import think


@pytest.fixture
def later(monkeypatch):
    now, passed = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: now() + passed[0])

    def by(seconds):
        passed[0] += seconds

    return by


def posted(shop, text):
    return [card for card in shop.courier.posts if text in card.text]


def test_the_wait_is_shown_once_and_is_a_stored_timer(shop, later):
    shop.model.script("gate", Fault.rate_limit(7))
    shop.start()
    shop.work()
    assert len(shop.model.calls_to("gate")) == 1
    assert len(posted(shop, "I go on by myself in")) == 1
    assert not posted(shop, "retry")
    assert 0 < shop.due_in() <= 8
    shop.say("status")
    shop.work()
    assert len(posted(shop, "I go on by myself in")) == 2
    assert len(shop.model.calls_to("gate")) == 1
    later(10)
    shop.fold()
    shop.work()
    assert len(shop.model.calls_to("gate")) == 2
    assert shop.session.round


def test_a_limit_that_never_lifts_is_put_to_people(shop, later):
    shop.model.always("*", Fault.rate_limit(20))
    shop.start()
    for _ in range(MOST_WAITS + 2):
        shop.fold()
        shop.work()
        later(30)
    assert len(posted(shop, "I go on by myself")) == MOST_WAITS
    assert len(posted(shop, "raise the key's rate limit")) == 1
    assert len(shop.model.calls_to("gate")) == MOST_WAITS + 1


def test_a_stopped_session_makes_no_call_when_the_wait_ends(shop, later):
    shop.model.script("gate", Fault.rate_limit(20))
    shop.start()
    shop.work()
    shop.say("stop")
    later(30)
    shop.fold()
    shop.work()
    assert len(shop.model.calls_to("gate")) == 1
    shop.say("resume")
    shop.work()
    assert shop.session.round


@pytest.mark.parametrize("limit", [Fault.rate_limit(40), Fault.daily_quota()])
def test_one_limit_ends_guessing_for_every_session(shop, limit):
    shop.start()
    shop.work()
    shop.model.script("*", limit)
    shop.work("guess")
    assert shop.counted("guesses", outcome="made") == 1
    assert not shop.session.failures
    shop.start("let admins export the audit log")
    shop.work()
    shop.work("guess")
    assert shop.counted("guesses", outcome="made") == 1


def test_the_terminal_says_so_and_goes_on_with_nothing_typed(tmp_path, monkeypatch):
    monkeypatch.setattr(think, "QUIET_WAIT", 0)
    with open_chat("terminal", tmp_path) as chat:
        chat.model.script("gate", Fault.rate_limit(0))
        chat.start(REQUEST)
        assert "I go on by myself" in chat.text
        chat.say("1b 2b 3b")
        assert chat.choices[0] == "Beta"
