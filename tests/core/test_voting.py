"""Rounds as team votes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base.people import Person
from core.engine import fold
from core.state.events import Said
from core.state.options import DAY, HOUR
from tests.core.table import Table
from tests.standins.replies import gap, point

REQUEST = "add notifications for failed payments"
TEAM = "--with @bob @cy @dee"
ONE = point(
    "Channel",
    "Where do payment notifications go?",
    "Email",
    "Chat",
    "SMS",
    "Push",
    kind="ambiguity",
)


def vote(table, flags=TEAM, question=ONE, **ballots):
    table.model.always("decisions", {"questions": [question]})
    table.start(f"{flags} {REQUEST}")
    cast(table, **ballots)
    return table


def cast(table, **ballots):
    for person, text in ballots.items():
        table.say(text, by=person)


def test_the_majority_wins_and_the_brief_shows_dissent(table):
    vote(table, bob="1a", cy="1b because email is ignored", dee="1a")
    assert "Waiting for ann · closes" in table.text
    assert "Email ★ · bob, dee" in table.text
    cast(table, ann="accept")
    [decision] = table.decisions
    assert (decision.choice, decision.rule, decision.decided_by) == (
        "Email",
        "majority",
        "the team",
    )
    brief = next(text for path, text in table.files.items() if path.endswith(".md"))
    assert "cy" in brief
    assert "email is ignored" in brief


def test_the_latest_ballot_by_the_platforms_clock_counts(table):
    vote(table, "--with @bob")
    table.say("1b", by="bob", at=20)
    table.say("1a", by="bob", at=10)
    cast(table, ann="1b")
    assert table.choices == ["Chat"]


def test_editing_an_answer_away_retracts_it(table):
    vote(table, "--with @bob @cy")
    table.say("1b", by="bob", message="m1")
    table.say("never mind", by="bob", message="m1", edited=True)
    cast(table, cy="1b", ann="1b")
    assert "Waiting for bob ·" in table.text


def test_editing_an_old_message_does_not_undo_a_later_answer(table):
    table.start(f"--with @bob @cy {REQUEST}")
    table.say("1a 2a", by="bob", message="m1")
    table.say("1c", by="bob", message="m2")
    table.say("1a 2b", by="bob", message="m1", edited=True)
    assert [table.session.asked[n].ballots["bob"].picks for n in (1, 2)] == [("c",), ("b",)]


def test_a_blind_vote_hides_its_tally_until_the_close(table):
    vote(table, "--blind --with @bob", bob="1b because it is quick")
    assert "Chat ·" not in table.text
    assert "it is quick" not in table.text
    assert "Waiting for ann ·" in table.text
    cast(table, ann="1b")
    assert "✓ Chat (2 of 2 votes)" in table.text


def test_a_split_gets_one_run_off_from_the_reasons_given(table):
    vote(table, bob="1a because audits", cy="1b because speed", dee="1b", ann="1c")
    assert "Email: audits" in table.prompt("run_off")
    assert [option.label for option in table.session.asked[2].question.options] == [
        "Email",
        "Chat",
        "SMS",
    ]
    cast(table, bob="2a", cy="2b", dee="2b", ann="2b")
    [decision] = table.decisions
    assert (decision.choice, decision.rule, decision.question) == (
        "Chat",
        "run-off",
        ONE["question"],
    )
    assert [(v.person, v.reason) for v in decision.dissent] == [("bob", "audits")]


def test_all_of_a_rounds_run_offs_share_a_card(table):
    table.start(f"--with @bob {REQUEST}")
    cast(table, bob="1a 2a 3a", ann="1b 2a 3c")
    assert table.session.round.sheets[-1].numbers == (4, 5)
    assert len(table.model.calls_to("run_off")) == 1


def test_a_run_off_that_ties_goes_to_the_decider(table):
    vote(table, "--with @bob @cy", ann="1 not sure", bob="1a", cy="1b")
    cast(table, ann="2 not sure", bob="2a", cy="2b")
    assert "The vote on 2 is tied." in table.text
    assert table.pinged[-1] == "ann"
    cast(table, bob="2b")
    assert not table.finished
    cast(table, ann="2b because customers are there")
    [decision] = table.decisions
    assert (decision.rule, decision.decided_by, decision.reasoning) == (
        "tie-break",
        "ann",
        "customers are there",
    )


def test_a_tie_at_the_cut_goes_to_the_decider_who_need_only_break_it(table):
    vote(table, "--with @bob", ONE | {"shape": "ticks"}, ann="1ac", bob="1ab")
    assert not table.finished
    cast(table, ann="1c")
    assert table.choices == ["Email; SMS"]


def test_one_voter_cannot_add_an_option_by_ticking_everything(table):
    vote(table, "--with @bob @dee", ONE | {"shape": "ticks"}, bob="1a", ann="1a", dee="1abcd")
    assert table.choices == ["Email"]


@pytest.mark.parametrize(
    ("flags", "reply"), [(TEAM, "overrule 1c because of cost"), ("", "1c because of cost")]
)
def test_an_overrule_is_on_the_record(table, flags, reply):
    vote(table, flags, bob="1a", cy="1a", ann=reply)
    [decision] = table.decisions
    assert (decision.choice, decision.rule, decision.decided_by) == ("SMS", "overrule", "ann")
    assert "overruled by ann" in table.last


def test_the_decider_can_overrule_a_vote_that_has_ended_the_session(table):
    vote(table, "--with @bob", bob="1a", ann="1a").say("overrule 1b")
    assert [(d.choice, d.rule) for d in table.decisions] == [("Chat", "overrule")]
    assert table.session.artifact.data.version == 2


def test_the_first_votes_voters_are_waited_for_later(table):
    later = point("Sender", "Who sends the payment notifications out?", "Billing", "Support")
    table.model.script("review", {"questions": [later]})
    table.model.script("decisions", {"questions": [ONE], "later": ["sender"]})
    vote(table, "--vote", bob="1a", cy="1a", ann="close")
    assert table.pinged == ["bob", "cy"]
    cast(table, bob="2b", cy="2b")
    assert not table.finished
    cast(table, ann="2b")
    assert table.choices == ["Email", "Support"]


def test_asking_the_team_turns_the_deciders_answers_into_ballots(table):
    table.start(REQUEST)
    cast(table, ann="1a")
    table.say("with @bob @cy")
    cast(table, bob="1b 2a 3a", cy="1b 2a 3a", ann="2a 3a")
    assert table.choices[0] == "Beta"
    assert [v.person for v in table.decisions[0].dissent] == ["ann"]


def test_a_gate_question_about_the_work_is_voted_on(table):
    table.model.script(
        "gate", {"gaps": [gap("Kind", "Which payments are meant by this?", "Cards", "Wires")]}
    )
    vote(table, "--with @bob @cy", ann="1a", bob="1b", cy="1b")
    cast(table, ann="2a", bob="2a", cy="2a")
    assert table.choices == ["Wires", "Email"]


def test_alone_nobody_waits(table):
    table.start(f"--vote {REQUEST}", direct=True).say("1a 2a 3a")
    assert table.finished


def test_people_are_notified_once_and_reminded_once(table):
    vote(table, "--with @bob @cy @dee", bob="1a")
    assert table.pinged == ["bob", "cy", "dee"]
    table.wait(23 * HOUR)
    assert table.pinged == ["bob", "cy", "dee", "ann", "cy", "dee"]


def test_a_deadline_adopts_the_tally_if_half_have_voted(table):
    vote(table, f"--deadline 2h {TEAM}", bob="1b", cy="1b").wait(2 * HOUR)
    assert table.choices == ["Chat"]


def test_a_thin_turnout_goes_to_the_decider(table):
    vote(table, bob="1b").wait(DAY)
    assert "Too few people voted on 1." in table.text
    cast(table, ann="1b")
    assert [(d.choice, d.rule) for d in table.decisions] == [("Chat", "ruling")]


def test_silence_pauses_and_a_vote_restarts_the_clock(table):
    vote(table, "--with @bob @cy").wait(5 * DAY)
    assert table.session.status == "paused"
    assert table.session.progress.decisions == []
    cast(table, bob="1c")
    table.wait(23 * HOUR)
    assert table.session.status == "active"


def test_if_everybody_is_unsure_the_question_is_reworded(table):
    vote(table, "--with @bob", bob="1 not sure", ann="1 not sure")
    cast(table, bob="2b", ann="2b")
    assert table.choices == ["The rich one"]


def test_a_held_question_waits_for_that_person(table):
    table.start(REQUEST).say("ask 2 @dee")
    cast(table, ann="accept")
    assert table.pinged == ["dee"]
    assert not table.finished
    cast(table, dee="2c")
    assert (table.decisions[1].decided_by, table.decisions[1].rule) == ("dee", "delegated")


def test_a_hold_lapses_to_the_decider(table):
    vote(table, "", ann="ask 1 @dee").wait(DAY)
    assert table.pinged == ["dee", "dee", "ann"]
    assert not table.finished


def test_the_decider_hands_over_or_is_replaced_after_a_day(table):
    vote(table, f"--deadline 5d {TEAM}", ann="decider @bob", cy="decider @cy")
    assert table.session.decider == "bob"
    table.wait(DAY)
    cast(table, outsider="decider @outsider")
    assert table.session.decider == "bob"
    table.say("decider @cy", by="cy")
    cast(table, cy="overrule 1a")
    record = [(h.previous, h.next, h.taken_over) for h in table.session.artifact.data.handovers]
    assert record == [("ann", "bob", False), ("bob", "cy", True)]


def test_the_voter_after_the_thousandth_is_refused(table):
    vote(table, "--vote")
    crowd = [Said(person=Person(id=f"p{n}", name=f"p{n}"), text="1a", at=1) for n in range(1_001)]
    table.session, _effects = fold(table.session, crowd, table.now)
    assert len(table.session.asked[1].ballots) == 1_000
    assert "at most 1,000 voters" in table.last


PEOPLE = ["bob", "cy", "dee", "eli", "fay"]
BALLOTS = st.lists(
    st.tuples(
        st.sampled_from(PEOPLE),
        st.sampled_from(["1a", "1b", "1c because x", "1: Fax", "1: fax", "1 not sure"]),
    ),
    min_size=1,
    max_size=8,
)


@settings(max_examples=40)
@given(st.data(), BALLOTS)
def test_the_outcome_does_not_depend_on_the_order_of_arrival(data, ballots):
    def outcome(arrivals):
        table = vote(Table(), "--vote")
        # Letters go to write-ins as they come, so this one is there from the start.
        table.say("1: Fax", by="gus", at=0)
        for at, (person, text) in arrivals:
            table.say(text, by=person, at=at)
        table.say("close")
        session = table.session
        asked = [(a.question, a.state, a.outcome) for a in session.asked.values()]
        return asked, session.progress.decisions, session.participants

    stamped = list(enumerate(ballots))
    assert outcome(stamped) == outcome(data.draw(st.permutations(stamped)))
