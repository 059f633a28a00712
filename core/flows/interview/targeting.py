"""What to ask about next, and in which stance."""

from core.base.words import normalise
from core.flows.interview.scoring import DIGITS, WEIGHTS, ambiguity_of, clear_enough, has_boundary
from core.state.interview import Component, Dimension, InterviewProgress, Proposal, Stance, Target

LEAST_SCOPE = 0.5
STALL_ROUNDS = 3
STALL_BAND = 0.05
LATE_ROUND = 8
LATE_AMBIGUITY = 0.30
FIRST_ROUNDS: dict[Stance, int] = {"contrarian": 4, "simplifier": 6}


def next_target(state: InterviewProgress, threshold: float, *, can_look_up: bool) -> Target:
    """Ties go to the component listed first, and to the dimension that weighs most."""
    ranked = sorted(state.active, key=ambiguity_of, reverse=True)
    for fact in state.disputes:
        name = (state.component(fact.component) or ranked[0]).name
        return Target(component=name, dimension=fact.dimension, reason="dispute")
    unbounded = [c for c in ranked if not c.scores or c.scores["scope"].score < LEAST_SCOPE]
    component = (unbounded or ranked)[0]
    target = Target(component=component.name, dimension="scope", reason="in_or_out")
    if clear_enough(state, threshold) and not has_boundary(state):
        target = target.but(reason="non_goal")
    elif not unbounded:
        target = target.but(dimension=weakest_dimension(component), reason="weakest")
    return target.but(stance=_stance(state, component, target.dimension, can_look_up))


def weakest_dimension(component: Component) -> Dimension:
    return min(WEIGHTS, key=lambda name: (component.scores[name].score, -WEIGHTS[name]))


def hits(proposal: Proposal, target: Target) -> bool:
    if target.reason == "non_goal":
        aimed = proposal.aim == "non_goal"
    else:
        same_component = normalise(proposal.component) == normalise(target.component)
        aimed = same_component and proposal.aim == target.dimension
    return aimed and proposal.stance == target.stance


def stance_rule(state: InterviewProgress) -> str:
    """The stance of the round after the one being scored, as far as it is known before that."""
    turn = state.unscored_turn
    answering = turn if turn and turn.stance != "fact-ground" else None
    ahead = state.model_copy(update={"turns": [*state.turns, *filter(None, [answering])]})
    cases = []
    for name in (c.name for c in state.active if not _had_ontologist(ahead, c.name)):
        trail = _trail(state, name)
        if answering and answering.component == name:
            if _stalled(last := trail[1 - STALL_ROUNDS :], STALL_ROUNDS - 1):
                band = f"{max(last) - STALL_BAND:.2f}-{min(last) + STALL_BAND:.2f}"
                cases.append(f"{name} at ambiguity {band}")
        elif _stalled(trail):
            cases.append(name)
        if ahead.round >= LATE_ROUND:
            cases.append(f"{name} above {LATE_AMBIGUITY:.2f}")
    usual = _scheduled(ahead)
    return f"{usual}; but ontologist for {', '.join(cases)}" if cases else usual


def _stance(
    state: InterviewProgress, component: Component, dimension: Dimension, can_look_up: bool
) -> Stance:
    looked_up = {turn.dimension for turn in state.turns if turn.stance == "fact-ground"}
    wanted = component.scores and component.scores[dimension].look_up.strip()
    if can_look_up and wanted and dimension not in looked_up:
        return "fact-ground"
    late = state.round >= LATE_ROUND and ambiguity_of(component) > LATE_AMBIGUITY
    stuck = late or _stalled(_trail(state, component.name))
    if stuck and not _had_ontologist(state, component.name):
        return "ontologist"
    return _scheduled(state)


def _scheduled(state: InterviewProgress) -> Stance:
    used = {turn.stance for turn in state.turns}
    due = (s for s, first in FIRST_ROUNDS.items() if state.round >= first and s not in used)
    return next(due, "clarify")


def _trail(state: InterviewProgress, name: str) -> list[float]:
    return [turn.component_ambiguity for turn in state.answered if turn.component == name]


def _stalled(trail: list[float], rounds: int = STALL_ROUNDS) -> bool:
    last = trail[-rounds:]
    return len(last) == rounds and round(max(last) - min(last), DIGITS) <= STALL_BAND


def _had_ontologist(state: InterviewProgress, name: str) -> bool:
    return any((turn.component, turn.stance) == (name, "ontologist") for turn in state.turns)
