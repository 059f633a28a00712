"""The ledger of facts. Nothing is erased: a fact is disputed, and then superseded."""

from collections.abc import Iterable

from core.base.words import normalise
from core.state.interview import Boundary, Fact, InterviewProgress


def record(state: InterviewProgress, fact: Fact, *, overrides: bool = False) -> Fact:
    """A fact that contradicts another disputes it or, where it `overrides`, replaces it."""
    opposed = next((old for old in state.standing if old.number == fact.contradicts), None)
    if opposed and overrides:
        return supersede(state, opposed, fact)
    if opposed:
        _change(state, opposed, state="disputed")
        return _append(state, fact.but(state="rival"))
    same = (old for old in state.standing if _identity(old) == _identity(fact))
    if known := next(same, None):
        bound(state, [Boundary(fact=known.number, decider=fact.decider)])
        return known
    return _append(state, fact.but(contradicts=0))


def rivals(state: InterviewProgress, disputed: Fact) -> list[Fact]:
    return [f for f in state.facts if (f.state, f.contradicts) == ("rival", disputed.number)]


def supersede(state: InterviewProgress, old: Fact, replacement: Fact) -> Fact:
    new = _append(state, replacement.but(state="settled", contradicts=0))
    for loser in (old, *rivals(state, old)):
        _change(state, loser, state="superseded", superseded_by=new.number)
    return new


def withdraw(state: InterviewProgress, decision: str) -> None:
    """Take back what rested on a decision that has since been changed."""
    for fact in [fact for fact in state.facts if fact.decision == decision]:
        for loser in (fact, *rivals(state, fact)):
            _change(state, loser, state="superseded")
    for fact in state.disputes:
        if not rivals(state, fact):
            _change(state, fact, state="settled")


def bound(state: InterviewProgress, boundaries: Iterable[Boundary]) -> None:
    deciders = {boundary.fact: boundary.decider.strip() for boundary in boundaries}
    for fact in state.settled("non_goal"):
        if not fact.decider:
            _change(state, fact, decider=deciders.get(fact.number, ""))


def _identity(fact: Fact) -> tuple[str, ...]:
    return normalise(fact.text), fact.kind, fact.label


def _append(state: InterviewProgress, fact: Fact) -> Fact:
    state.facts.append(fact.but(number=len(state.facts) + 1))
    return state.facts[-1]


def _change(ledger: InterviewProgress, fact: Fact, **changes: object) -> None:
    ledger.facts[fact.number - 1] = ledger.facts[fact.number - 1].but(**changes)
