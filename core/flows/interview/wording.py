"""What people read for the interview's fixed values."""

from collections.abc import Iterator

from core.flows.interview.scoring import has_boundary
from core.locales import _
from core.state.interview import Dimension, Drift, InterviewProgress, Stance, Target


def percent(share: float) -> str:
    return f"{round(share * 100, 1):g}%"


def dimension_label(dimension: Dimension) -> str:
    return {
        "intent": _("intent"),
        "outcome": _("outcome"),
        "scope": _("scope"),
        "constraints": _("constraints"),
        "success": _("success"),
        "context": _("context"),
    }[dimension]


def stance_label(stance: Stance) -> str:
    return {
        "fact-ground": _("fact-ground"),
        "ontologist": _("ontologist"),
        "contrarian": _("contrarian"),
        "simplifier": _("simplifier"),
        "clarify": _("clarify"),
    }[stance]


def angle(stance: Stance) -> str:
    """Why a question comes from an unusual side."""
    return {
        "ontologist": _("Stepping back, to ask what this really is."),
        "contrarian": _("Testing an assumption."),
        "simplifier": _("Looking for the simplest version."),
    }.get(stance, "")


def target_label(target: Target) -> str:
    return f"{target.component} / {dimension_label(target.dimension)}"


def why_now(state: InterviewProgress, target: Target) -> str:
    if target.reason == "dispute":
        return _("Two statements conflict, and ambiguity cannot fall until one replaces the other.")
    if target.reason == "non_goal":
        return _("All that is missing is something to leave out, and how to tell it apart.")
    component = state.component(target.component)
    if not (component and component.scores):
        return _("Nothing says yet what is in and what is out.")
    if gap := component.scores[target.dimension].gap:
        return _("Still open: {gap}", gap=gap)
    return _("This is the least clear point.")


def soft_spots(state: InterviewProgress) -> Iterator[str]:
    """Every gap, the widest first."""
    scored = [(c.name, name, each) for c in state.active for name, each in c.scores.items()]
    for component, name, each in sorted(scored, key=lambda entry: entry[2].score):
        if each.gap:
            yield f"{component} / {dimension_label(name)} ({each.score:.2f}): {each.gap}"


def blockers(state: InterviewProgress) -> Iterator[str]:
    """What keeps the interview from converging, apart from its scores."""
    for fact in state.disputes:
        yield _("Disputed: {fact}", fact=fact.text)
    for component in state.active:
        if not component.scores:
            yield _("{component} has not been discussed.", component=component.name)
    if not has_boundary(state):
        yield _("No non-goal has a boundary test.")


def matches(drift: Drift) -> str:
    groups = (
        (_("stable"), drift.stable),
        (_("changed"), [f"{old} → {new}" for old, new in drift.changed]),
        (_("new"), drift.new),
        (_("removed"), drift.removed),
    )
    return "; ".join(f"{label}: {', '.join(names)}" for label, names in groups if names)
