"""What each released format stored must open whole, and its sessions must finish."""

import json
from pathlib import Path

import pytest

from core.base.limits import InputError
from core.base.people import Person, Place
from core.state.effects import Gather
from core.state.events import Started
from core.state.session import FORMAT_VERSION
from tests.core.table import Table
from workers.store.formats import read_channel, read_event, read_session

HERE = Path(__file__).parent
SESSIONS = sorted(HERE.glob("format-*/session-*.json"))


def holds(whole, part):
    """Later releases may add fields, but lose none except what is derived again."""
    if isinstance(part, dict):
        kept = part.keys() - {"inputs", "head_start", "head_start_reply"}
        if "reading_card" in part:
            # These move to the questions, which test_calls_in_flight.py checks.
            kept -= {"reading", "reading_card"}
        return all(key in whole and holds(whole[key], part[key]) for key in kept)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_every_flow_has_a_stored_session():
    modes = {read_session(path.read_bytes()).options.mode for path in SESSIONS}
    assert modes >= {"default", "gate", "quick", "brainstorm", "deep", "poll"}


@pytest.mark.parametrize("path", SESSIONS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_session_opens_whole_and_finishes(path):
    table = Table()
    table.session = read_session(path.read_bytes())
    stored = json.loads(path.read_bytes()) | {"format_version": FORMAT_VERSION}
    assert holds(table.session.model_dump(mode="json"), stored)
    table.now, decided = table.session.now, list(table.session.progress.decisions)

    table.say("retry")
    for _turn in range(40):
        if table.finished:
            break
        for person in dict.fromkeys((*table.session.participants, table.session.decider)):
            table.say("accept", by=person)
    assert table.finished
    assert list(table.decisions[: len(decided)]) == decided


@pytest.mark.parametrize("path", sorted(HERE.glob("format-*/channel.json")))
def test_a_stored_channel_opens_whole(path):
    channel = read_channel(path.read_bytes())
    assert holds(channel.model_dump(mode="json"), json.loads(path.read_bytes()))


def test_a_newer_format_is_refused_rather_than_damaged():
    newer = json.loads(SESSIONS[0].read_bytes()) | {"format_version": 99}
    with pytest.raises(InputError, match="newer Clarify"):
        read_session(json.dumps(newer).encode())


def test_a_start_keeps_the_stored_name_of_what_it_reads_first():
    place, person = Place(platform="slack", workspace="T", channel="C"), Person(id="a", name="a")
    started = Started(session="s", place=place, person=person, text="x", gather=Gather(folder="f"))
    stored = started.model_dump_json()
    assert json.loads(stored)["errand"]["folder"] == "f"
    assert read_event(stored.encode()) == started
