"""The arithmetic, against cases worked out by hand."""

import pytest

from bot.eval import gate, interview
from bot.eval.gate import Attempt
from bot.eval.interviewers import Interview, PutQuestion
from bot.eval.metrics import mean_interval, wilson
from bot.eval.models import Usage
from bot.eval.rows import Detail


def gate_score(vague, clear):
    attempts = [Attempt(asked=asked) for asked in vague + clear]
    return gate.score([True] * len(vague) + [False] * len(clear), attempts)


@pytest.mark.parametrize(("asks", "accuracy"), [(True, 0.9), (False, 0.1)])
def test_a_model_that_always_does_the_same_scores_a_half(asks, accuracy):
    score = gate_score([asks] * 9, [asks])
    assert (score.balanced_accuracy, score.accuracy) == (0.5, accuracy)


def test_failures_are_wrong_under_either_label():
    score = gate_score([True, True, True, None], [False, False, False, True, True, None])
    assert score.accuracy == 6 / 10
    assert score.balanced_accuracy == (3 / 4 + 3 / 6) / 2
    assert (score.ask_rate, score.ask_rate_on_clear, score.failures) == (5 / 10, 2 / 6, 2)
    assert score.confusion.model_dump() == {
        "needs_question": {"asked": 3, "passed": 0, "failed": 1},
        "clear": {"asked": 2, "passed": 3, "failed": 1},
    }


def test_with_one_label_balanced_accuracy_is_its_recall():
    score = gate_score([True] * 8 + [False] * 2, [])
    assert (score.balanced_accuracy, score.ask_rate_on_clear) == (0.8, None)
    assert score.balanced_accuracy_interval == pytest.approx((0.4902, 0.9433), abs=1e-4)


@pytest.mark.parametrize(
    ("hits", "bounds"), [(0, (0, 0.2775)), (5, (0.2366, 0.7634)), (10, (0.7225, 1))]
)
def test_wilson_intervals_of_ten_trials(hits, bounds):
    assert wilson(hits, 10) == pytest.approx(bounds, abs=1e-4)


def test_the_interval_of_two_recalls():
    # 0.65 - hypot(0.8 - 0.4902, 0.5 - 0.2366) / 2, 0.65 + hypot(0.9433 - 0.8, 0.7634 - 0.5) / 2
    assert mean_interval([(8, 10), (5, 10)]) == pytest.approx((0.4467, 0.7999), abs=1e-4)
    # A perfect score on few rows is still uncertain: 1 - hypot(0.2775, 0.2775) / 2.
    assert mean_interval([(10, 10), (10, 10)]) == pytest.approx((0.8038, 1), abs=1e-4)


def held(rounds, found_in, **more):
    questions = [PutQuestion(round=round_, text="?") for round_ in rounds]
    return Interview(questions=questions, found_in=found_in, **more)


def test_recovery_is_pooled_over_details():
    details = [Detail(description="d", importance=level) for level in (3, 3, 1, 3, None)]
    costly = Usage(calls=4, input_tokens=10, reprompts={"generic": 2, "blame": 1})
    interviews = [
        held([1, 1, 2, 3], [1, 3, None], repeated=1, usage=costly),
        held([1, 1], [None, 1], failure="down", usage=Usage(calls=1, reprompts={"blame": 1})),
    ]
    score = interview.score(details, interviews, rounds=4)
    assert score.recovered.share == 3 / 5
    shares = {level: part.share for level, part in score.by_importance.items()}
    assert shares == {"3": 2 / 3, "1": 0, "unrated": 1}
    assert score.by_round == (2 / 5, 2 / 5, 3 / 5, 3 / 5)
    assert (score.mean_rounds, score.questions, score.questions_per_detail_found) == (2, 6, 2)
    assert (score.repeated_questions, score.failures) == (1, 1)
    assert (score.calls, score.input_tokens) == (5, 10)
    assert score.reprompts == {"generic": 2, "blame": 2}


def test_nothing_found_has_no_cost_per_detail():
    score = interview.score([Detail(description="d")], [held([], [None])], rounds=1)
    assert (score.recovered.share, score.questions_per_detail_found) == (0, None)
