"""Typed lines and paths, translated for the desk."""

import re
import time
import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile
from pathlib import Path
from zoneinfo import ZoneInfo

from tzlocal import get_localzone_name

from bot.desk.origin import Origin
from bot.terminal.paths import file_at, is_spelled_out, path_of, words_of
from core.base.limits import InputError
from core.base.people import Attachment, Person, Place
from core.base.refs import digest
from core.context.documents import DOCUMENT_SUFFIXES, PICTURE_SUFFIXES

FIRST_SPEAKER = "you"


def place_of(folder: Path) -> Place:
    return Place(platform="terminal", workspace=digest(str(folder.resolve())), channel="folder")


def person(name: str) -> Person:
    name = name.strip().removeprefix("@")
    return Person(id=name.casefold(), name=name)


def mentions_in(text: str) -> tuple[Person, ...]:
    return tuple(map(person, re.findall(r"(?<![\w.])@(\w(?:[\w.-]*\w)?)", text)))


def origin_of(place: Place, speaker: Person) -> Origin:
    event, now = uuid.uuid4().hex, time.time()
    return Origin(place, speaker, event_id=event, at=now, direct=True, time_zone=local_zone())


def local_zone() -> str:
    """A machine that has no name for its zone, as in a container, still has an offset."""
    offset = time.localtime().tm_gmtoff
    with suppress(LookupError, ValueError, OSError):
        name = get_localzone_name()
        if name and datetime.now(ZoneInfo(name)).utcoffset() == timedelta(seconds=offset):
            return name
    return f"Etc/GMT{-offset // 3600:+}" if offset % 3600 == 0 else "UTC"


def with_files(text: str, *, opening: bool) -> tuple[str, tuple[Attachment, ...]]:
    """What a message says, and the files that it names: alone, or before or after its words.

    Only the opening request can be a bare file name. A path inside a sentence is just text.
    """
    text = text.strip()
    if (opening or is_spelled_out(text)) and (path := file_at(text)):
        return "", (attachment(path),)
    words = words_of(text)
    if opening and words and all(map(file_at, words)) and all(map(_is_document, words)):
        return "", _attachments(words)
    only_a_path = is_spelled_out(text) or re.fullmatch(r"[\w./\\-]+", text, re.ASCII)
    if opening and len(words) == 1 and only_a_path and _is_document(text):
        raise InputError(f"There is no file at {path_of(text)}.")
    first = list(takewhile(_is_shown, words))
    last = list(takewhile(_is_shown, reversed(words[len(first) :])))
    return "" if words and first == words else text, _attachments([*first, *reversed(last)])


def attachment(path: Path) -> Attachment:
    size = path.stat().st_size if path.is_file() else 0
    name = path.name.encode(errors="replace").decode()
    return Attachment(name=name, size=size, handle=str(path.absolute()))


def _attachments(words: list[str]) -> tuple[Attachment, ...]:
    return tuple(dict.fromkeys(attachment(path_of(word)) for word in words))


def _is_document(word: str) -> bool:
    return path_of(word).suffix.lower().rstrip("\"'") in DOCUMENT_SUFFIXES


def _is_shown(word: str) -> bool:
    """Words about `README.md` do not hand it over. Dragging it in does, and so does a picture."""
    if not (path := file_at(word)):
        return False
    picture = path.suffix.lower() in PICTURE_SUFFIXES
    return _is_document(word) and (is_spelled_out(word) or picture)
