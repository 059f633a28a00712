"""The interview's arithmetic and rules, against numbers worked out by hand."""

import pytest

from core.flows.interview import facts, ontology, scoring, targeting
from core.state.interview import DIMENSIONS, Component, Entity, Fact, InterviewProgress, Score, Turn

NON_GOAL = Fact(number=1, text="No app", kind="non_goal", decider="Is it installed?")


def part(name, level=None, look_up="", **others):
    if level is None:
        return Component(name=name)
    scores = {d: Score(score=others.get(d, level), reason="r", look_up=look_up) for d in DIMENSIONS}
    return Component(name=name, scores=scores)


def turn(component="A", stance="clarify", dimension="intent", **fields):
    return Turn(
        n=1, component=component, dimension=dimension, stance=stance, question="q", **fields
    )


def elsewhere(count):
    return [turn("Elsewhere")] * count


def interview(*components, **fields):
    state = InterviewProgress(components=list(components), **fields)
    state.ambiguity = scoring.ambiguity(state)
    return state


def target(state, can_look_up=False):
    return targeting.next_target(state, 0.15, can_look_up=can_look_up)


def disputed(count):
    return [Fact(number=n + 1, text="x", state="disputed", component="A") for n in range(count)]


def test_each_dimension_has_its_weight():
    component = part("A", 0, intent=0.9, outcome=0.8, scope=0.7, constraints=0.6, success=0.5)
    # 1 - (0.243 + 0.176 + 0.126 + 0.084 + 0.045 + 0)
    assert scoring.ambiguity_of(component) == 0.326
    assert scoring.ambiguity_of(part("A", 0, context=0.4)) == 0.96


def test_a_second_component_cannot_hide_behind_a_well_scored_first():
    assert interview(part("A", 1), part("B", 0.6)).ambiguity == 0.4
    assert interview(part("A", 1), part("B")).ambiguity == 1
    assert interview(part("A", 0.9), part("B").but(deferred=True)).ambiguity == 0.1


def test_the_floor_adds_disputes_unscored_components_and_acceptance():
    turns = [turn(accepted=True), turn(), turn(), turn(), turn(stance="fact-ground")]
    state = interview(part("A", 1), part("B"), part("C"), facts=disputed(2), turns=turns)
    assert scoring.floor(state) == 0.3125  # 0.20 + 0.10 + 0.05 / 4
    assert scoring.floor(state, split_votes=1) == 0.4125
    assert scoring.floor(interview(part("A", 1), facts=disputed(11))) == 1
    assert interview(part("A", 1), turns=[turn(accepted=True)]).ambiguity == 0.05


def test_ambiguity_may_rise_but_not_fall_during_a_dispute():
    state = interview(part("A", 0.6))
    state.facts, state.components = disputed(1), [part("A", 1)]
    assert scoring.ambiguity(state) == 0.4
    state.components = [part("A", 0.5)]
    assert scoring.ambiguity(state) == 0.5


def test_convergence_needs_all_four_conditions():
    assert scoring.converged(interview(part("A", 0.85), facts=[NON_GOAL]), 0.15)
    assert not scoring.converged(interview(part("A", 0.84), facts=[NON_GOAL]), 0.15)
    assert not scoring.converged(interview(part("A", 1), part("B"), facts=[NON_GOAL]), 1)
    assert not scoring.converged(interview(part("A", 1), facts=[NON_GOAL, *disputed(1)]), 1)
    for unfit in (NON_GOAL.but(decider=""), NON_GOAL.but(label="from-code")):
        assert not scoring.converged(interview(part("A", 1), facts=[unfit]), 0.15)


@pytest.mark.parametrize(
    ("components", "known", "expected"),
    [
        ([part("A", 0.9, success=0.1), part("B", 0.7, context=0.6)], [], "B context weakest"),
        ([part("A", 0.6, intent=0.1, scope=0.49)], [], "A scope in_or_out"),
        ([part("A", 0.6, intent=0.1, scope=0.5)], [], "A intent weakest"),
        ([part("A", 0.5), part("B")], [], "B scope in_or_out"),
        ([part("A", 0.9, success=0.6, context=0.6)], [], "A context weakest"),
        ([part("A", 0.9, success=0.8)], [], "A scope non_goal"),
        ([part("A", 0.9, success=0.8)], [NON_GOAL], "A success weakest"),
        ([part("A", 0.9), part("B")], disputed(1), "A context dispute"),
    ],
)
def test_the_target(components, known, expected):
    found = target(interview(*components, facts=known))
    assert f"{found.component} {found.dimension} {found.reason}" == expected


def own_rounds(*ambiguities):
    return [turn(component_ambiguity=each) for each in ambiguities]


@pytest.mark.parametrize(
    ("level", "turns", "stance"),
    [
        (0.6, elsewhere(2), "clarify"),
        (0.6, elsewhere(3), "contrarian"),
        (0.6, [*elsewhere(3), turn(stance="contrarian")], "clarify"),
        (0.6, [*elsewhere(4), turn(stance="contrarian")], "simplifier"),
        (0.6, [*elsewhere(2), turn(stance="fact-ground")], "clarify"),
        (0.6, own_rounds(0.45, 0.42, 0.40), "ontologist"),
        (0.6, own_rounds(0.46, 0.42, 0.40), "contrarian"),
        (0.6, [*own_rounds(0.4, 0.4), *elsewhere(1)], "contrarian"),
        (0.69, elsewhere(7), "ontologist"),
        (0.70, elsewhere(7), "contrarian"),
        (0.69, elsewhere(6), "contrarian"),
        (0.6, [*elsewhere(7), turn(stance="ontologist")], "contrarian"),
        (0.6, [*elsewhere(7), turn("B", stance="ontologist")], "ontologist"),
    ],
)
def test_the_stance(level, turns, stance):
    assert target(interview(part("A", level), turns=turns)).stance == stance


def test_a_fact_is_looked_up_first_and_once_for_a_dimension():
    state = interview(part("A", 0.6, look_up="the schema"), turns=elsewhere(7))
    assert target(state, can_look_up=True).stance == "fact-ground"
    assert target(state).stance == "ontologist"
    state.turns.append(turn(stance="fact-ground", dimension="intent"))
    assert target(state, can_look_up=True).stance == "ontologist"


def test_the_model_is_told_where_a_stall_would_begin():
    state = interview(part("A", 0.6), turns=own_rounds(0.42, 0.40), unscored_turn=turn())
    assert targeting.stance_rule(state) == "contrarian; but ontologist for A at ambiguity 0.37-0.45"


def entity(name, fields="", kind="core"):
    return Entity(name=name, type=kind, fields=tuple(fields))


def test_entities_are_stable_changed_new_or_removed():
    before = [entity("User"), entity("Task", "abc"), entity("Tag", "xy"), entity("Bot", "pq")]
    now = [
        entity("user"),
        entity("Todo", "abz"),
        entity("Label", "xw"),
        entity("AI", "pq", "actor"),
    ]
    drift = ontology.drift(before, now)
    assert (drift.stable, drift.changed) == (("user",), (("Task", "Todo"),))
    assert (drift.new, drift.removed) == (("Label", "AI"), ("Tag", "Bot"))
    assert drift.stability == 2 / 6
    assert ontology.drift(None, now).stability is None
    assert ontology.drift(before, []).stability is None
    assert ontology.drift([], now).stability == 0


def test_a_dispute_ends_only_with_a_replacement():
    state = InterviewProgress()
    old = facts.record(state, Fact(text="Keep 30 days"))
    rival = facts.record(state, Fact(text="Keep 90 days", contradicts=1))
    facts.record(state, Fact(text="Keep 30 days"))
    assert [fact.state for fact in state.facts] == ["disputed", "rival"]
    assert state.settled() == []
    facts.supersede(state, old, rival)
    assert [fact.superseded_by for fact in state.facts] == [3, 3, 0]
    assert [fact.text for fact in state.settled()] == ["Keep 90 days"]
