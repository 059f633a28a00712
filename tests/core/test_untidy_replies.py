import pytest

from core.answers import Parsed, Slot, parse_answers
from tests.core.untidy_replies import MEANT, NO_VOTE, PLAIN

ROUND = [
    Slot(1, ("CSV", "PDF", "Excel")),
    Slot(2, ("Email", "Slack", "SMS", "Webhook"), max_picks=3),
    Slot(3, ("Daily", "Weekly", "Monthly")),
    Slot(10, ("Yes", "No")),
]


def votes(parsed):
    picks = [f"{number}{''.join(letters)}" for number, letters in parsed.picks.items()]
    return " ".join(picks + [f"{number}:{words}" for number, words in parsed.free_text.items()])


@pytest.mark.parametrize("text", NO_VOTE)
def test_what_is_no_vote_is_not_counted(text):
    assert parse_answers(text, ROUND) in (Parsed(), Parsed(doubtful=True))


@pytest.mark.parametrize(("text", "meant"), MEANT.items())
def test_a_vote_is_taken_as_meant_or_left_to_the_model(text, meant):
    parsed = parse_answers(text, ROUND)
    assert votes(parsed) == meant or parsed == Parsed(doubtful=True)


@pytest.mark.parametrize(("text", "meant"), PLAIN.items())
def test_a_plain_vote_needs_no_model(text, meant):
    assert votes(parse_answers(text, ROUND)) == meant


@pytest.mark.parametrize(
    "text",
    [
        *["Thanks for this! 1b, 2a", "One B two A", "b\nac\nb", "pdf for 1", "the second one"],
        *["1はB、2はAとC", "2 all except c", "1. Parquet\n2. fax", "PDF and weekly", "1: fax 2b"],
        "1: fax\n2. pigeon",
        "1: fax\nI'm against these:\n2a",
    ],
)
def test_an_attempt_to_answer_is_never_passed_over(text):
    assert parse_answers(text, ROUND) == Parsed(doubtful=True)


@pytest.mark.parametrize(
    "text",
    ["2 things worry me", "lunch?", "back in 10 min", "> 1a\nwhy", "https://x.test/1a", "thanks!"],
)
def test_plain_talk_costs_no_model_call(text):
    assert parse_answers(text, ROUND) == Parsed()


def test_an_option_named_like_a_pick_is_not_guessed_at():
    assert parse_answers("3D", [Slot(3, ("2D", "3D", "Both", "Neither"))]).doubtful


@pytest.mark.parametrize("text", ["thanks everyone", "hi everyone", "nobody knows", "not b"])
def test_an_options_word_in_talk_is_no_vote(text):
    assert parse_answers(text, [Slot(4, ("Admins", "Everyone", "Nobody"))]).is_talk
