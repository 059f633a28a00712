"""Model calls that the first release left pending, failed or shelved are built again."""

import json
from pathlib import Path

import pytest

from core.analyses.base import HANDLERS, analysis_of
from core.state.events import Thought
from core.state.questions import Challenge
from tests.core.table import Table
from workers.store.formats import read_session

RELEASED = Path(__file__).parent / "format-1"


def calls_in(document):
    return [effect for effect in document["pending"].values() if effect["kind"] == "think"]


PATHS = sorted((*RELEASED.glob("thinking/*.json"), *RELEASED.glob("pending/*.json")))
STORED = {path.stem: old for path in PATHS if calls_in(old := json.loads(path.read_bytes()))}


def opened(document):
    table = Table()
    table.session, table.now = read_session(json.dumps(document).encode()), document["now"]
    return table


def reply_to_all(table):
    for reply in [table._result(effect) for effect in table.session.pending.values()]:
        table.happen(reply)


def test_every_stored_analysis_is_still_taken():
    assert {call["analysis"] for old in STORED.values() for call in calls_in(old)} <= set(HANDLERS)


@pytest.mark.parametrize("state", ["pending", "failed", "shelved"])
@pytest.mark.parametrize("name", STORED)
def test_the_call_is_made_and_its_session_finishes(name, state):
    old, calls = STORED[name], calls_in(STORED[name])
    failures = {call["id"]: {"effect": call, "cause": "It is down."} for call in calls}
    changes = {
        "pending": {},
        "failed": {"pending": {}, "failures": failures},
        "shelved": {"pending": {}, "shelved": calls, "status": "stopped"},
    }
    table = opened(old | changes[state])
    decider = table.session.decider
    if state == "pending":
        reply_to_all(table)
    else:
        table.say("retry" if state == "failed" else "resume", by=decider)
    assert table.model.calls[0].analysis == calls[0]["analysis"]
    for _turn in range(40):
        for person in dict.fromkeys((*table.session.participants, decider)):
            table.say("accept", by=person)
        if table.finished:
            break
        if table.session.options.vote:
            table.say("close", by=decider)
    assert (table.finished, table.session.failures) == (True, {})


@pytest.mark.parametrize("name", ["digest", "digest-long", "explain", "reword", "run_off"])
def test_a_call_keeps_its_subject(name):
    session = opened(STORED[name]).session
    for old in calls_in(STORED[name]):
        built = analysis_of(session, session.pending[old["id"]])
        known = {field: value for field, value in old["inputs"].items() if field != "briefing"}
        assert built.but(briefing=None) == type(built)(**known, briefing={}).but(briefing=None)


def test_a_reading_keeps_its_message():
    session, (old,) = opened(STORED["prose"]).session, calls_in(STORED["prose"])
    (said,) = analysis_of(session, session.pending[old["id"]]).talk
    message = old["inputs"]["message"]
    assert (said.person.id, said.text) == (message["person"], message["text"])


def test_a_reading_that_waited_for_a_yes_still_does():
    old = STORED["prose"]
    (call,) = calls_in(old)
    ballot = call["inputs"]["message"] | {"picks": ["b"], "text": ""}
    waiting = old["round"] | {"reading": [[1, ballot]], "reading_card": "c9"}
    table = opened(old | {"pending": {}, "round": waiting})
    table.say("yes", by=ballot["person"], card="c9")
    assert table.session.asked[1].ballots[ballot["person"]].picks == ("b",)


def test_a_challenge_to_an_earlier_decision_is_unpacked():
    session = opened(STORED["challenge"]).session
    challenge = Challenge(earlier=session.material.earlier[0].name)
    assert session.progress.queue[0].question.challenge == challenge


def test_a_reply_in_another_shape_is_asked_for_again():
    table = opened(STORED["estimate"])
    (call,) = table.session.pending
    table.happen(Thought(effect=call, reply={"size": "small"}))
    assert [call.analysis for call in table.model.calls] == ["estimate"]
    assert table.finished
    assert "⚠" not in table.text
