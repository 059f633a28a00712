"""Questions in the shape of what is missing, and a first card that counts."""

import pytest

from tests.standins.replies import gap, point

REQUEST = "export invoices nightly as CSV; the export must never run at night"
ITEMS = [f"Rule {number}" for number in range(10)]
TICKS = point("Rules", "Which rules apply?", *ITEMS, several=True, suggested="abj", why="")
LIMIT = point("Limit", "How many rows at most?", shape="value")
WHO = point("Reader", "Who reads it?", "Finance", "Auditors", kind="", suggested="", why="")
CLASH = "You ask for “export invoices nightly” and “must never run at night”. Which holds?"


def asking(table, *questions, flags=""):
    table.model.always("decisions", {"questions": questions})
    return table.start(f"{flags} {REQUEST}")


def areas(table):
    return [asked.question.area for asked in table.session.asked.values()]


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("accept", "Rule 0; Rule 1; Rule 9"),
        ("done 1", "Rule 0; Rule 1; Rule 9"),
        ("1cj", "Rule 2; Rule 9"),
    ],
)
def test_a_tick_list_has_its_basics_ticked(table, reply, choice):
    asking(table, TICKS).say(reply)
    assert table.choices == [choice]


def test_each_item_of_a_tick_list_needs_its_own_majority(table):
    asking(table, TICKS, flags="--with @ann @bob @cy")
    for name, picks in (("ann", "1abcd"), ("bob", "1abce"), ("cy", "1a")):
        table.say(picks, by=name)
    assert table.choices == ["Rule 0; Rule 1; Rule 2"]


def test_a_value_is_typed(table):
    asking(table, LIMIT).say("1: 50,000")
    assert table.choices == ["50,000"]


@pytest.mark.parametrize("flags", ["", "--with @ann @bob"])
def test_accepting_where_nothing_is_recommended_is_no_choice(table, flags):
    asking(table, LIMIT, WHO, flags=flags)
    for name in ("ann", "bob"):
        table.say("accept", by=name)
    assert table.decisions == ()
    assert table.session.artifact.data.no_preference == (LIMIT["question"], WHO["question"])
    assert "No preference" in table.text


def test_no_preference_leaves_the_vote_to_those_who_have_one(table):
    asking(table, WHO, flags="--with @ann @bob").say("accept")
    table.say("1b", by="bob")
    assert [(d.choice, d.dissent) for d in table.decisions] == [("Auditors", ())]


def test_a_suggestion_with_no_reason_is_not_shown(table):
    asking(table, WHO | {"suggested": "a"})
    assert table.session.asked[1].question.recommended == ()


def test_a_contradiction_comes_first_and_its_quotations_are_real(table):
    real = point("Time", CLASH, "Nightly", "By day", shape="contradiction")
    invented = real | {"area": "Format", "question": "Is it “as CSV” or “always as PDF”?"}
    asking(table, WHO, invented, real)
    assert areas(table) == ["Time", "Reader"]


def test_a_detail_leads_the_first_round_and_costs_no_turn(table):
    table.model.script(
        "gate", {"gaps": [gap("Place", "Where to?", "S3", "Email", unresolved="detail")]}
    )
    table.start(REQUEST)
    assert areas(table) == ["Place", "Rollout", "Storage", "Timing"]
    assert [call.analysis for call in table.model.calls] == ["gate", "decisions"]
    assert "[Place] Where to? S3 / Email" in table.prompt("decisions")
    assert "at most 4 questions" in table.prompt("decisions")


def test_with_the_gate_alone_a_detail_is_its_one_question(table):
    table.model.script(
        "gate", {"gaps": [gap("Place", "Where to?", "S3", "Email", unresolved="detail")]}
    )
    assert "One question first" in table.start(f"--gate {REQUEST}").last


def test_the_model_writes_no_field_that_will_not_be_used(table):
    table.start(REQUEST)
    gate, plan = (set(call.schema["properties"]) for call in table.model.calls)
    assert gate.isdisjoint({"look_up", "basis", "missing_capability", "destination", "terms"})
    assert plan == {"questions", "later", "motivation"}


def test_what_was_planned_and_never_asked_is_unresolved(table):
    table.model.script("decisions", {"later": ["retention"]})
    table.start(REQUEST).say("enough")
    table.say("accept")
    assert table.session.artifact.data.unresolved == ("retention",)
