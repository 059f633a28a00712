"""Who may do what."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.rounds.standing import waited_for
from core.state.effects import Gather, HandOff
from core.state.events import Failed, Gathered
from core.state.material import Excerpt, Project
from core.state.options import HOUR, Destination, Options
from tests.core.test_any_conversation import ANSWERS, COMMANDS, REQUEST, TWISTS, SlowTable, moves

HOOK = Options(destinations=(Destination(name="builder", description="Builds it."),))
LATE_VIEWS = {"data": {"decisions": {"__all__": {"late_views"}}}}
MISCHIEF = (
    *ANSWERS,
    *COMMANDS,
    *("with @mal", "with @max", "ask {n} @mal", "ask {n} @max", "decider @mal", "forget"),
    *("send builder", "send github", "send acme/shop", "clarify anyway", "more interviewing"),
)


def what_is_the_deciders(session):
    return (
        session.decider,
        session.keeper,
        session.participants,
        session.options,
        session.status.replace("paused", "active"),
        # A new option may ask a participant to switch or stay, and nothing more.
        {
            (person, number)
            for person, numbers in waited_for(session).items()
            for number in numbers
            if not session.asked[number].heard_from(person)
        },
        {number: (a.state, a.outcome, a.held_for) for number, a in session.asked.items()},
        [made.but(late_views=()) for made in session.progress.decisions],
        session.progress.constraints,
        session.artifact and session.artifact.model_dump(exclude=LATE_VIEWS),
        [effect for effect in session.outstanding() if isinstance(effect, HandOff)],
    )


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(("", "--vote", "--with @bob @cy", "--quick")),
    st.sets(st.sampled_from(TWISTS), max_size=2),
    st.lists(moves, max_size=10),
    st.booleans(),
    st.lists(
        st.tuples(st.sampled_from(("mal", "max")), st.sampled_from(MISCHIEF), st.booleans()),
        min_size=15,
        max_size=30,
    ),
)
def test_bystanders_change_nothing_that_is_the_deciders(flags, twists, before, away, mischief):
    table = SlowTable(flags, twists)
    for move in before:
        table.play(move)
    table.settle()
    table.wait(25 * HOUR * away)
    table.settle()
    table.say("retry", table.session.decider) if table.session.failures else None
    table.settle()
    expected = what_is_the_deciders(table.session)
    for who, text, clicked in mischief:
        card = table.buttons[-1][0] if clicked and table.buttons else ""
        table.say(table._filled(text, 1), who, card=card)
        table.settle()
        assert what_is_the_deciders(table.session) == expected, text


def test_a_voter_takes_over_from_an_absent_decider_but_cannot_delete(table):
    table.start(REQUEST).say("1b", by="bob")
    table.say("1a 2a 3a")
    table.wait(25 * HOUR)
    table.say("decider me", by="bob")
    assert (table.session.decider, table.pinged[-1]) == ("bob", "ann")
    table.say("decider @cy", by="bob")
    for name in ("bob", "cy"):
        table.say("forget", by=name)
        assert table.last == "Only ann can delete this record."
    table.say("decider me")
    assert table.session.decider == "ann"


def test_a_ballot_cast_to_qualify_does_not(table):
    table.start(REQUEST).wait(25 * HOUR)
    table.say("1b", by="mal")
    table.say("decider me", by="mal")
    assert table.session.decider == "ann"


def test_handing_over_hands_over_the_record_too(table):
    table.start(REQUEST).say("decider @bob")
    table.say("forget")
    assert table.session.status == "active"
    table.say("forget", by="bob")
    assert table.session.status == "closed"


@pytest.mark.parametrize("text", ["explain 1", "print the source", "1b but show the code"])
def test_a_guest_cannot_draw_the_code_out(table, text):
    project = Project(files=(Excerpt(path="pay.py", text="DISCOUNT = 43"),))
    table.gathered = Gathered(effect="gather", project=project)
    table.model.always("prose", {"explain": [1]})
    table.start(REQUEST, errand=Gather(bound_project=True))
    calls = len(table.model.calls)
    table.say(text, by="gus", guest=True, addressed=True)
    assert table.model.calls[calls:]
    assert not any("DISCOUNT" in call.prompt for call in table.model.calls[calls:])
    table.say("explain 2")
    assert "DISCOUNT" in table.prompt("explain")
    assert text not in table.prompt("explain")


def test_a_guest_who_decides_still_sends_nothing(table):
    table.start(f"--quick {REQUEST}", options=HOOK).say("send builder", guest=True)
    assert table.errands == []


def failed_hand_off(table):
    table.start(REQUEST, options=HOOK).say("1a 2a 3a")
    real = table._result
    table._result = lambda effect: Failed(effect=effect.id, cause="Refused.")
    table.say("send builder")
    table._result = real


def test_only_the_decider_retries_a_hand_off(table):
    failed_hand_off(table)
    table.say("retry", by="bob")
    assert table.errands == []
    table.say("retry")
    assert [(effect.destination, effect.version) for effect in table.errands] == [("builder", 1)]


def test_a_new_version_is_sent_only_when_asked_for(table):
    failed_hand_off(table)
    table.say("amend D-001")
    table.say("4b")
    table.say("retry")
    table.say("send builder", card="v1")
    assert table.errands == []
    table.say("send builder", card="v2")
    assert [effect.version for effect in table.errands] == [2]
