"""Opening what is stored. A change to a format gets a new version, and a migration here."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from string import ascii_lowercase
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from core.base.limits import InputError
from core.state import channel, session
from core.state.channel import Channel
from core.state.effects import About
from core.state.events import Event
from core.state.options import GITHUB
from core.state.session import Session

Document = TypeVar("Document", Session, Channel)
Migrations = Mapping[int, Callable[[dict[str, Any]], None]]
"""By version, what changes a document in place into the next. A new field's default needs none."""


def _session_1_to_2(document: dict[str, Any]) -> None:
    repositories = {}
    for destination in document["options"]["destinations"]:
        named = re.search(r"(?<![\w.-])[\w.-]+/[\w.-]*[\w-]", destination["description"], re.ASCII)
        if destination["name"] == GITHUB and named:
            repositories[GITHUB] = destination["repository"] = named[0]
    # The main flow's first call was made beside the gate's. It is now made once the gate passes.
    early = document["progress"]["gate"]["head_start"]
    document["pending"].pop(early, None)
    document["failures"].pop(early, None)
    document["shelved"] = [effect for effect in document["shelved"] if effect["id"] != early]
    failed = (failure["effect"] for failure in document["failures"].values())
    for effect in (*document["pending"].values(), *failed, *document["shelved"]):
        if effect["kind"] == "handoff":
            effect["version"] = int(effect["id"].rpartition("-v")[2])
            effect["repository"] = repositories.get(effect["destination"], "")
        elif effect["kind"] == "think":
            effect["about"] = _about(document, effect["analysis"], effect.pop("inputs"))
    earlier = document["checkpoint"]["progress"]["queue"] if document["checkpoint"] else ()
    for holder in (*document["asked"].values(), *document["progress"]["queue"], *earlier):
        match holder["question"]["tag"].split():
            case ["precedent", name, *own]:
                holder["question"]["challenge"] = {"earlier": name, "own": "".join(own)}
    # A Yes button that is already posted must keep working.
    if (round_ := document["round"]) and round_["reading"]:
        for number, ballot in round_["reading"]:
            document["asked"][str(number)]["overheard"] = {ballot["person"]: ballot}
        numbers = list(dict(round_["reading"]))
        waiting = {"card": round_["reading_card"], "numbers": numbers, "at": ballot["at"]}
        document["talk"] = {"proposals": {ballot["person"]: waiting}}
    taken_over = any(handover["taken_over"] for handover in document["handovers"])
    document["keeper"] = document["starter" if taken_over else "decider"]
    document["heard_since"] = document["active_at"]


def _about(document: dict[str, Any], analysis: str, inputs: dict[str, Any]) -> dict[str, Any]:
    """Format 1 stored all of an analysis's fields. Those with a name in `About` mean the same."""
    about = {name: inputs[name] for name in About.model_fields if name in inputs}
    about["numbers"] = list(inputs.get("questions", ()))
    if analysis == "explain":
        guest = "project" not in inputs["briefing"]["sections"]
        about |= {"numbers": [inputs["number"]], "guest": guest}
    elif analysis == "digest" and not inputs["replaces_input"]:
        texts = [file["text"] for file in document["material"]["documents"]]
        about["document"] = texts.index(inputs["text"])
    for number, split in inputs.get("splits", {}).items():
        offered = document["asked"][number]["question"]["options"]
        about.setdefault("camps", {})[number] = [
            {"letter": ascii_lowercase[offered.index(o)]} if o in offered else {"text": o["label"]}
            for o in split["question"]["options"]
        ]
    return about


class UnreadableError(InputError):
    pass


class DamagedError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("The stored copy is damaged. The operator can restore it from a backup.")


class NewerError(UnreadableError):
    """Saving it again would drop whatever the newer release added."""

    def __init__(self) -> None:
        super().__init__("This was stored by a newer Clarify. Upgrade.")


def read_session(stored: bytes) -> Session:
    return _read(stored, Session, session.FORMAT_VERSION, {1: _session_1_to_2})


def read_channel(stored: bytes) -> Channel:
    return _read(stored, Channel, channel.FORMAT_VERSION, {})


def read_event(stored: bytes) -> Event:
    """Events carry no version: a kind or a field that is not known here marks a newer one."""
    try:
        return _events().validate_json(stored, extra="forbid")
    except ValidationError as error:
        raise _refusal(error) from None


def _read(stored: bytes, kind: type[Document], known: int, migrations: Migrations) -> Document:
    try:
        # What this release wrote is parsed only once.
        if not stored.startswith(b'{"format_version":%d,' % known):
            document = json.loads(stored)
            found = document["format_version"]
            if found > known:
                raise NewerError
            if found < known:
                for version in range(max(found, 1), known):
                    if version in migrations:
                        migrations[version](document)
                return kind.model_validate(document | {"format_version": known})
        return kind.model_validate_json(stored, extra="forbid")
    except UnreadableError:
        raise
    except ValidationError as error:
        raise _refusal(error) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise DamagedError from None


def _refusal(error: ValidationError) -> UnreadableError:
    unknown = {"extra_forbidden", "union_tag_invalid"}
    newer = all(problem["type"] in unknown for problem in error.errors())
    return NewerError() if newer else DamagedError()


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
