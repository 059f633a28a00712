"""Typed lines and paths, translated for the desk."""

import re
import time
import uuid
from pathlib import Path

from bot.origin import Origin
from core.people import Attachment, Person, Place
from workers.store.keys import digest

FIRST_SPEAKER = "you"


def place_of(folder: Path) -> Place:
    return Place(platform="terminal", workspace=digest(str(folder.resolve())), channel="folder")


def person(name: str) -> Person:
    name = name.strip().removeprefix("@")
    return Person(id=name.casefold(), name=name)


def mentions_in(text: str) -> tuple[Person, ...]:
    return tuple(map(person, re.findall(r"(?<![\w.])@(\w(?:[\w.-]*\w)?)", text)))


def origin_of(place: Place, speaker: Person) -> Origin:
    return Origin(place, speaker, event_id=uuid.uuid4().hex, at=time.time(), direct=True)


def file_named(text: str) -> Attachment | None:
    """A path that does not exist is just text."""
    try:
        path = Path(text.strip()).expanduser()
        if path.is_file():
            return Attachment(name=path.name, size=path.stat().st_size, handle=str(path.resolve()))
    except (OSError, ValueError, RuntimeError):
        pass
    return None
