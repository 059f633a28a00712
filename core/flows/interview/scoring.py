"""The interview's arithmetic."""

from core.state.interview import Component, Dimension, InterviewProgress

WEIGHTS: dict[Dimension, float] = {
    "intent": 0.27,
    "outcome": 0.22,
    "scope": 0.18,
    "constraints": 0.14,
    "success": 0.09,
    "context": 0.10,
}
CLEAR = 0.9
UNBOUNDED_SCOPE = 0.85
"""The most that scope can score while an exclusion has no boundary test."""
PER_DISPUTE = 0.10
PER_UNSCORED = 0.05
FOR_ACCEPTING = 0.05
DIGITS = 6
"""Rounding keeps 1 - 0.85 from counting as above 0.15."""


def ambiguity_of(component: Component) -> float:
    clarity = sum(WEIGHTS[name] * scored.score for name, scored in component.scores.items())
    return round(1 - clarity, DIGITS)


def floor(state: InterviewProgress, split_votes: int = 0) -> float:
    answered = state.answered
    accepted = sum(turn.accepted for turn in answered) / len(answered) if answered else 0
    total = (
        PER_DISPUTE * (len(state.disputes) + split_votes)
        + PER_UNSCORED * sum(not component.scores for component in state.active)
        + FOR_ACCEPTING * accepted
    )
    return round(min(1, total), DIGITS)


def ambiguity(state: InterviewProgress, split_votes: int = 0) -> float:
    """The worst component's, held up by the floor and, during a dispute, by the last figure."""
    worst = max(map(ambiguity_of, state.active), default=1)
    held = state.ambiguity if state.disputes or split_votes else 0
    return max(worst, floor(state, split_votes), held)


def clear_enough(state: InterviewProgress, threshold: float) -> bool:
    """Nothing blocks the end, unless it is a missing non-goal."""
    scored = all(component.scores for component in state.active)
    return state.ambiguity <= threshold and scored and not state.disputes


def has_boundary(state: InterviewProgress) -> bool:
    return any(fact.decider for fact in state.settled("non_goal"))


def converged(state: InterviewProgress, threshold: float) -> bool:
    return clear_enough(state, threshold) and has_boundary(state)
