"""Write-ins, late views, reasons, and the shapes of question under a vote."""

import pytest

from core.answers import Slot, parse_answers
from core.rounds.standing import waited_for
from core.state.options import DAY, HOUR
from core.state.roles import roles_named
from tests.core.test_any_conversation import SlowTable
from tests.core.test_shapes import LIMIT, TICKS, WHO
from tests.core.test_voting import ONE, REQUEST, cast, vote
from tests.standins.replies import gap
from workers.models.base import ModelError

THREE = "--with @bob @cy"
WORDS = "email, then chat after 10 min"


def labels(table, number=1):
    return [option.label for option in table.session.asked[number].question.options]


def said(votes):
    return [(each.person, each.choice, each.reason) for each in votes]


@pytest.mark.parametrize(
    "reply",
    [
        {"label": "Email, then chat"},
        {"same_as": "a"},
        {"same_as": "z"},
        {"label": "Email, then chat", "reason": "10 minutes is enough"},
        ModelError("auth", "Down."),
    ],
)
def test_a_wording_that_loses_something_gives_way_to_the_writers_own(table, reply):
    table.model.always("write_in", reply)
    vote(table, THREE, bob=f"1: {WORDS}")
    assert labels(table)[4:] == [WORDS]
    assert not table.session.failures


def test_write_ins_that_cross_are_compared_and_hold_the_count():
    table = SlowTable(THREE, set())
    table.settle()
    table.model.script("write_in", {"label": "Fax"}, {"same_as": "d"})
    cast(table, bob="2a 3a\n1: by fax", cy="2a 3a\n1: telefax", ann="1a 2a 3a")
    assert table.session.asked[1].outcome is None
    table.settle()
    assert (labels(table)[3:], waited_for(table.session)) == (["Fax"], {"ann": [1]})


def test_bystanders_cannot_keep_a_vote_open_or_use_up_its_letters(table):
    vote(table, THREE, bob="1a")
    deadline = table.session.round.deadline
    for number in range(6):
        table.say(f"1: pigeon {number}", by=f"p{number}")
        cast(table, bob="stay")
    assert (len(labels(table)), table.pinged.count("bob")) == (6, 3)
    assert len(table.model.calls_to("write_in")) == 2
    cast(table, cy="1: Fax")
    assert (labels(table)[-1], table.session.round.deadline) == ("Fax", deadline)


def test_those_who_neither_switch_nor_stay_count_at_the_deadline(table):
    vote(table, THREE, ann="1a", bob="1a", cy="1: Fax").wait(DAY)
    assert [(d.choice, d.rule) for d in table.decisions] == [("Email", "majority")]


def test_a_compromise_in_a_deadlock_goes_back_to_the_vote(table):
    vote(table, THREE, ann="1a because audits", bob="1b", cy="1c")
    cast(table, ann="2a", bob="2b", cy="2c")
    cast(table, cy=f"2: {WORDS}", bob="2d", ann="2d")
    [made] = table.decisions
    assert (made.choice, made.rule, made.dissent) == (WORDS, "consensus", ())
    assert said(made.earlier_votes) == [("ann", "Email", "audits")]
    assert made.options[-1].proposed_by == "cy"


def test_a_blind_write_in_has_no_author(table):
    vote(table, f"--blind {THREE}", ann="1a", bob="1a", cy="1: Fax")
    assert "There is a new option, 1e: Fax" in table.last
    assert table.pinged[-3:] == ["ann", "bob", "cy"]
    cast(table, ann="1e", bob="1e")
    [made] = table.decisions
    assert [made.options[-1].proposed_by, *(v.words for v in made.votes)] == [""] * 4


def test_an_edit_elsewhere_in_the_message_leaves_a_write_in_alone(table):
    table.model.script("write_in", {"label": "Fax"})
    table.start(f"{THREE} {REQUEST}").say("2a\n1: by fax", by="bob", message="m1")
    table.say("2b\n1: by fax", by="bob", message="m1", edited=True)
    assert [table.session.asked[n].ballots["bob"].picks for n in (1, 2)] == [("d",), ("b",)]
    assert len(table.model.calls_to("write_in")) == 1


def test_a_write_in_joins_ones_ticks_past_the_tenth_letter(table):
    vote(table, THREE, TICKS, ann="accept", bob="1ab")
    cast(table, bob="1: Never on Sundays", cy="1 a, k")
    assert not table.finished
    cast(table, ann="done 1")
    assert table.choices == ["Rule 0; Rule 1; Never on Sundays"]


@pytest.mark.parametrize("text", ["1akm", "1 a k m", "1a, k and m", "1a 1k 1m"])
def test_the_parser_reads_the_letters_of_write_ins(text):
    slot = Slot(1, tuple(f"Rule {number}" for number in range(13)), max_picks=13)
    assert parse_answers(text, [slot]).picks == {1: ("a", "k", "m")}


def test_values_go_through_a_run_off_a_ruling_and_undo(table):
    vote(table, "--with @bob", LIMIT, ann="1: 500", bob="1: 900")
    cast(table, ann="stay")
    assert labels(table, 2) == ["500", "900"]
    cast(table, ann="2a", bob="2b")
    cast(table, ann="2a")
    assert [(d.choice, d.rule) for d in table.decisions] == [("500", "tie-break")]
    table.say("undo")
    cast(table, ann="2: 900", bob="2b")
    assert [(d.choice, d.rule) for d in table.decisions] == [("900", "consensus")]


def test_someone_with_no_preference_may_take_up_a_new_option(table):
    vote(table, "--with @bob", WHO, ann="accept", bob="1: Legal")
    assert not table.finished
    cast(table, ann="accept")
    assert table.choices == ["Legal"]


def test_dropping_a_tick_that_most_wanted_is_an_overrule(table):
    vote(table, THREE, TICKS, bob="1ab", cy="1ab", ann="overrule 1a")
    assert table.decisions[0].rule == "overrule"
    assert "2 of 2 chose “Rule 1”" in table.text


def test_a_reason_stays_with_its_option(table):
    vote(table, THREE, bob="1a because audits", cy="1b because speed")
    cast(table, bob="1b", cy="1b", ann="1b")
    [made] = table.decisions
    assert said(made.votes) == [("ann", "Chat", ""), ("bob", "Chat", ""), ("cy", "Chat", "speed")]
    assert (made.reasoning, said(made.earlier_votes)) == ("speed", [("bob", "Email", "audits")])


def test_a_reason_that_was_edited_away_is_gone(table):
    vote(table, "--with @bob").say("1a because cy is wrong", by="bob", message="m1")
    table.say("1a", by="bob", message="m1", edited=True)
    cast(table, ann="1a")
    assert "cy is wrong" not in table.session.artifact.to_json()


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        (["the contract says so"], "the contract says so"),
        (["thanks all, good work", "lunch is at noon"], None),
        (["status", "Because: the contract"], "the contract"),
        (["1c because the contract"], "the contract"),
    ],
)
def test_only_what_is_meant_as_the_reason_for_an_overrule_is_taken(table, messages, reason):
    vote(table, THREE, bob="1a", cy="1a", ann="overrule 1c")
    for text in messages:
        table.say(text)
    [made] = table.decisions
    assert (made.reasoning if made.reasoning_by == "people" else None) == reason


def test_a_second_click_and_an_answer_days_later_are_no_late_views(table):
    vote(table, "--with @bob", ann="1a", bob="1a")
    cast(table, bob="1a")
    table.wait(DAY + HOUR)
    cast(table, cy="1b")
    assert table.decisions[0].late_views == ()


def test_whoever_an_agent_asks_for_is_not_waited_for(table):
    table.model.always("decisions", {"questions": [ONE]})
    table.start(f"--with @bob {REQUEST}", agent="Builder").say("1b", by="bob")
    assert table.choices == ["Chat"]


def test_permission_is_the_deciders_even_within_a_round_of_votes(table):
    text = "May we send notifications to real customers now?"
    table.model.script(
        "gate", {"gaps": [gap("Sending", text, "Yes", "No", unresolved="authority")]}
    )
    vote(table, THREE, ann="1b")
    cast(table, ann="2a", bob="2a", cy="2a")
    table.say("amend D-001")
    cast(table, bob="3a", cy="3a", ann="close")
    assert waited_for(table.session) == {"ann": [3]}


def test_roles_are_named_as_people_write_them():
    named = roles_named("ux expert, security engineer; Health, safety officer; intent; UX expert")
    assert named == ["ux-expert", "Security engineer", "Health, safety officer", "Intent"]
