"""The model calls that a round's likeliest outcomes would lead to."""

from collections.abc import Callable
from typing import Any

from core.analyses.base import Analysis, analysis_of
from core.engine import advance
from core.locales import speaking
from core.rounds.standing import current
from core.state.effects import Think
from core.state.questions import Asked, Outcome
from core.state.session import Session
from core.state.voting import leaders

Guess = dict[int, Outcome]


def likely_outcomes(session: Session) -> list[Guess]:
    """The leading answers, then the recommended ones. Empty unless only people are waited for."""
    still_open = [asked for asked in current(session) if asked.unsettled]
    if session.status != "active" or session.outstanding() or not still_open:
        return []
    guesses: list[Guess] = []
    for predict in (_leading, _recommended):
        guess = _guess(session, still_open, predict)
        if guess and guess not in guesses:
            guesses.append(guess)
    return guesses


def calls_after(session: Session, guess: Guess) -> dict[str, Analysis[Any]]:
    """By the ids that their effects would have."""
    imagined = session.model_copy(deep=True)
    for number, outcome in guess.items():
        imagined.asked[number].outcome = outcome
    with speaking(session.language):
        advance(imagined)
        calls = (effect for effect in imagined.pending.values() if isinstance(effect, Think))
        return {call.id: analysis_of(imagined, call) for call in calls}


def _guess(
    session: Session, questions: list[Asked], predict: Callable[[Asked], tuple[str, ...]]
) -> Guess:
    guess = {}
    for asked in questions:
        if not ((picks := predict(asked)) or asked.question.acceptable):
            return {}
        accepted = picks == asked.question.recommended
        guess[asked.number] = Outcome(
            rule="decider", by=session.decider, picks=picks, accepted=accepted
        )
    return guess


def _recommended(asked: Asked) -> tuple[str, ...]:
    return asked.question.recommended


def _leading(asked: Asked) -> tuple[str, ...]:
    ahead, _tied = leaders(asked)
    return tuple(sorted(c.letter for c in ahead if c.letter)) or _recommended(asked)
