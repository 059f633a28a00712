"""The call that a round will probably lead to is made while people read."""

import threading

import pytest

from tests.rig import wait_until
from tests.standins.model import Fault
from tests.workers.workshop import REQUEST, open_workshop

FIRST_CALLS = 2
"""The gate, and the decisions."""


@pytest.fixture
def asked(shop):
    shop.start()
    shop.work()
    return shop


def later_calls(shop):
    return len(shop.model.calls) - FIRST_CALLS


def finish(shop, answer):
    shop.say(answer)
    shop.work()
    return shop.session.artifact.data


@pytest.mark.parametrize("answer", ["accept", "1a 2a 3a"])
def test_a_hit_makes_no_new_call(asked, answer):
    asked.model.script("*", {"summary": "Guessed."})
    before = asked.session
    asked.work("guess")
    assert asked.session == before
    assert finish(asked, answer).input_summary == "Guessed."
    assert later_calls(asked) == 1
    assert [asked.counted("guesses", outcome=o) for o in ("made", "used")] == [1, 1]
    assert asked.counted("model_calls") == FIRST_CALLS + 1


def test_a_hit_waits_for_the_guess_that_is_in_flight(asked):
    answered = threading.Event()
    asked.model.script("*", lambda _call: answered.wait(30) and {"summary": "Guessed."})
    guessing = threading.Thread(target=asked.take("guess"))
    guessing.start()
    wait_until(lambda: later_calls(asked))
    asked.say("accept")
    asked.work()
    answered.set()
    guessing.join()
    asked.work()
    assert asked.session.artifact.data.input_summary == "Guessed."
    assert later_calls(asked) == 1


def test_a_miss_records_nothing(asked):
    asked.model.script("*", {"summary": "Guessed."})
    asked.work("guess")
    assert [made.choice for made in finish(asked, "1b 2b 3b").decisions] == [
        "Beta",
        "Redis",
        "Hourly",
    ]
    assert later_calls(asked) == 2
    assert "Guessed." not in asked.session.model_dump_json()
    assert asked.redis.keys("*:guess[e]*") == []
    assert asked.counted("guesses", outcome="used") == 0


def test_a_guess_that_fails_is_not_shown_or_made_again(asked):
    asked.model.script("*", Fault.retired())
    asked.work("guess")
    asked.say("status")
    asked.work("guess")
    assert later_calls(asked) == 1
    assert finish(asked, "accept")
    assert not any("⚠" in card.text for card in asked.courier.posts)


def test_the_leading_answers_are_guessed_but_only_twice_a_round(shop):
    shop.start(f"--vote {REQUEST}")
    shop.work()
    for ballot in ("1b 2b 3b", "1c 2c 3c", "1b 2c 3a", "1b 2b 3b"):
        shop.say(ballot, by="bob")
        shop.work("guess")
    assert later_calls(shop) == 2
    assert finish(shop, "close").decisions[0].choice == "Beta"
    assert later_calls(shop) == 2


@pytest.mark.parametrize(("budget", "guesses"), [(4, 1), (3, 0)])
def test_guesses_spend_the_budget_but_not_its_last_calls(tmp_path, store_env, budget, guesses):
    with open_workshop(tmp_path, store_env | {"CLARIFY_DAILY_CALLS": budget}) as shop:
        shop.start()
        shop.work()
        shop.work("guess")
        assert later_calls(shop) == guesses
        assert finish(shop, "1b 2b 3b")
        shop.start()
        shop.work()
        assert len(shop.model.calls) == budget
        assert "CLARIFY_DAILY_CALLS" in shop.courier.posts[-1].text


def test_a_setting_turns_it_off(tmp_path):
    with open_workshop(tmp_path, {"CLARIFY_THINK_AHEAD": "0"}) as shop:
        shop.start()
        shop.work()
        assert shop.session.asked
        assert shop.waiting("guess") == 0


def test_it_is_off_for_a_local_model(tmp_path):
    with open_workshop(tmp_path, {"CLARIFY_MODEL": "local:some/model"}) as shop:
        assert not shop.runtime.thinks_ahead
