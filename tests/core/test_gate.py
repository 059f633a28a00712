"""The one-question gate."""

import pytest

from core.base.people import Person, Place
from core.engine import step
from core.state.events import Started
from core.state.options import Destination, Options
from tests.standins.replies import gap

REQUEST = "clean up the old customer exports"
WHICH = gap("Exports", "Which customer exports count as old?", "Over a year", "Over a month")
DELETE = gap(
    "Deleting", "May we delete the customer exports for good?", "Yes", "No", unresolved="authority"
)
AREAS = ["format", "owner", "region", "schedule", "budget"]
GAPS = [
    gap(area, f"Which {area} applies to the exports?", "This one", "That one") for area in AREAS
]


def asked(table):
    return [entry.question.area for entry in table.session.asked.values()]


def test_no_plan_is_paid_for_before_the_gate_has_passed():
    started = Started(
        session="s",
        place=Place(platform="slack", workspace="T", channel="C"),
        person=Person(id="a", name="a"),
        text=REQUEST,
    )
    assert [e.analysis for e in step(None, started, 0)[1]] == ["gate"]


@pytest.mark.parametrize("doubt", [{"confidence": 0.59}, {"other_readings": ["Tidy their code"]}])
def test_doubt_fires_the_gate_and_needs_a_question(table, doubt):
    table.model.script("gate", doubt, doubt | {"gaps": [WHICH]})
    table.start(REQUEST)
    assert "no new gap" in table.prompt("gate")
    assert asked(table) == ["Exports"]


def test_confidence_at_the_line_passes(table):
    table.model.script("gate", {"confidence": 0.60})
    assert table.start(f"--gate {REQUEST}").finished


def test_an_answer_earns_no_bonus_and_three_questions_bring_an_offer(table):
    table.model.script("gate", *({"gaps": [each], "confidence": 0.5} for each in GAPS))
    table.start(REQUEST)
    for _question in range(3):
        table.say("a")
    assert asked(table) == AREAS[:3]
    assert "schedule: This one" in table.last
    table.say("accept")
    table.say("accept")
    assert "schedule: This one" in table.session.artifact.data.assumptions


def test_the_worst_gap_is_asked_and_the_rest_head_the_round(table):
    table.model.script("gate", {"gaps": GAPS}, {"gaps": GAPS[1:4]})
    table.start(REQUEST)
    assert asked(table) == ["format"]
    table.say("b")
    assert "[budget] Which budget applies to the exports? This one / That one" in table.prompt(
        "gate"
    )
    assert asked(table) == ["format", "budget", "owner", "region", "schedule", "Rollout"]


def test_a_lone_option_is_the_best_guess(table):
    table.model.script(
        "gate", {"gaps": [gap("Bucket", "Which bucket holds the exports?", "The main one")]}
    )
    table.start(f"--gate {REQUEST}").say("1: s3://archive")
    assert table.choices == ["s3://archive"]


@pytest.mark.parametrize("dodge", ["accept", "enough", "close", "1 not sure", "accept 1"])
def test_authority_is_never_defaulted(table, dodge):
    table.model.script("gate", {"gaps": [DELETE]})
    table.start(f"--gate {REQUEST}").say(dodge)
    assert not table.finished
    assert table.session.asked[1].answerable
    table.say("1b")
    assert table.choices == ["No"]


@pytest.mark.parametrize("flags", ["", "--gate"])
def test_authority_is_held_even_if_the_model_forgets_it(table, flags):
    table.model.script("gate", {"gaps": [WHICH, DELETE]})
    table.start(f"{flags} {REQUEST}")
    for _reply in range(4):
        table.say("accept")
    assert not table.finished
    table.say("2a")
    assert "Yes" in table.choices


def test_quick_records_authority_as_unresolved(table):
    table.model.script(
        "estimate", {"permissions": ["May we delete them?"], "files": 1, "stories": 1}
    )
    artifact = table.start(f"--quick {REQUEST}").session.artifact
    assert (artifact.data.unresolved, artifact.route_hint) == (("May we delete them?",), "standard")
    assert [call.analysis for call in table.model.calls] == ["estimate"]


def test_frustration_leaves_one_question_with_the_safest_default(table):
    table.model.script("gate", {"frustrated": True})
    table.start(REQUEST)
    assert asked(table) == ["Rollout"]
    assert "The safest default." in table.last
    table.say("a")
    assert sorted(decision.source for decision in table.decisions) == ["gemini", "gemini", "user"]


def test_frustration_removes_no_question_that_the_gate_requires(table):
    table.model.script("gate", {"frustrated": True, "gaps": [WHICH, DELETE]})
    table.start(REQUEST).say("a")
    assert asked(table) == ["Exports", "Deleting"]


def test_out_of_scope_says_what_is_missing_and_can_be_waived(table):
    table.model.always("gate", {"missing_capability": "Nobody here can reach the storage."})
    table.start(REQUEST, capabilities="We edit the website")
    assert "Nobody here can reach the storage." in table.last
    assert table.session.asked == {}
    table.say("Clarify anyway")
    assert asked(table) == ["Rollout", "Storage", "Timing"]


def test_without_stated_capabilities_everything_is_in_scope(table):
    table.model.always("gate", {"missing_capability": "Nobody here can reach the storage."})
    assert table.start(f"--gate {REQUEST}").finished


def test_the_result_states_its_reading(table):
    table.model.script("gate", {"intent": "Archive old exports.", "destination": "ops"})
    options = Options(destinations=(Destination(name="ops", description="Chores."),))
    routing = table.start(
        f"--gate {REQUEST}", options=options
    ).session.artifact.data.routing_decision
    assert routing.model_dump(exclude_none=True) == {
        "intent": "Archive old exports.",
        "route": "ops",
        "why": "Chores.",
        "assumptions": ("A small first version will do.",),
    }


def test_people_are_told_when_a_small_model_cannot_read_it_all(table):
    table.start(f"{REQUEST} " * 40, options=Options(small_model=True))
    assert "reads only about 1,200 characters" in table.text
