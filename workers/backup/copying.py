"""Copying every session and channel out of a store, and into one of either kind."""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from core.base import refs
from core.base.limits import InputError
from core.base.people import Place
from core.state.channel import Channel
from core.state.events import Event, Forgotten, Restored, Started
from core.state.session import Session
from workers import inbox
from workers.backup import archive
from workers.backup.archive import Json
from workers.base.settings import Settings
from workers.delivery.handles import ReplyTo
from workers.runtime import Runtime
from workers.store import indexes, saving
from workers.store.connect import open_store
from workers.store.documents import Store
from workers.store.formats import (
    DamagedError,
    NewerError,
    UnreadableError,
    read_channel,
    read_event,
    read_session,
)

# Ids become parts of keys and of folder names.
_ID = re.compile(r"[\w.-]+")
_SESSION_ID = re.compile(r"\b[0-9a-f]{12}\b")


class SavedSession(NamedTuple):
    place: Place
    id: str
    session: Session | None
    """None if even its start is still in the inbox."""
    events: list[Event]

    @property
    def ref(self) -> str:
        return refs.join(self.place.scope, self.id)


class SavedChannel(NamedTuple):
    place: Place
    channel: Channel


class SavedDeletions(NamedTuple):
    place: Place
    """Of the workspace; its channel means nothing."""
    ids: list[str]


Saved = SavedSession | SavedChannel | SavedDeletions


@dataclass
class Outcome:
    copied: Counter[str] = field(default_factory=Counter)
    same: int = 0
    deleted: int = 0
    """Sessions that were forgotten or expired after the backup, and stay so."""
    kept: list[str] = field(default_factory=list)
    """What the store has in a newer or another form, and was left alone."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """What a backup could not copy, and why."""


def back_up(settings: Settings, path: Path) -> Outcome:
    outcome = Outcome()

    def records() -> Iterator[Json]:
        for folder in _folders(settings):
            with closing(open_store(settings, folder=folder)) as store:
                for record in _records(store, outcome.unreadable):
                    outcome.copied[record["kind"]] += 1
                    yield record
        if outcome.unreadable:
            # The file that this one replaces may hold the only good copies.
            with suppress(InputError):
                earlier = (record for _number, record in archive.read(path))
                yield from [each for each in earlier if _name(_parse(each)) in outcome.unreadable]

    archive.write(path, records())
    return outcome


def restore(settings: Settings, path: Path, *, overwrite: bool = False) -> Outcome:
    checked = []
    for number, record in archive.read(path):
        try:
            saved = _parse(record)
        except NewerError:
            raise
        except (DamagedError, ValueError, LookupError, TypeError):
            raise InputError(f"Line {number} of {path} is not a session or a channel.") from None
        # Kept as text, which takes a fraction of the memory.
        checked.append((_started_at(saved), _folder_of(settings, saved.place), json.dumps(record)))
    outcome = Outcome()
    with ExitStack() as stack:
        # All are opened first, so that one that is in use stops the restore before it begins.
        runtimes = {
            folder: Runtime(settings, stack.enter_context(closing(store)))
            for folder in {folder for _at, folder, _text in checked}
            for store in [open_store(settings, folder=folder)]
        }
        for _at, folder, text in sorted(checked):
            saved = _parse(json.loads(text))
            if isinstance(saved, SavedDeletions):
                runtimes[folder].store.note_deleted(saved.place.scope, saved.ids)
            elif isinstance(saved, SavedChannel):
                _restore_channel(runtimes[folder].store, saved, outcome, overwrite=overwrite)
            else:
                _restore_session(runtimes[folder], saved, outcome, overwrite=overwrite)
    return outcome


def _folders(settings: Settings) -> list[str]:
    if settings.redis_url:
        return [""]
    data = settings.clarify_data_dir
    return sorted(each.name for pattern in ("chat", "folder-*") for each in data.glob(pattern))


def _folder_of(settings: Settings, place: Place) -> str:
    if settings.redis_url:
        return ""
    return f"folder-{place.workspace}" if place.platform == "terminal" else "chat"


def _records(store: Store, unreadable: dict[str, str]) -> Iterator[Json]:
    for place in sorted(set(store.channels()), key=lambda place: place.key):
        try:
            document = store.stored_channel(place).model_dump(mode="json")
        except UnreadableError as error:
            unreadable[f"channel {place.key}"] = str(error)
        else:
            yield {"kind": "channel", "place": place.model_dump(), "document": document}
    for scope, ids in store.deletions():
        platform, workspace = scope.split(":")
        yield {"kind": "deleted", "platform": platform, "workspace": workspace, "ids": ids}
    # Inboxes first: a session that gets its document between the two scans is then in one of them.
    unfolded = set(store.with_events())
    for ref in sorted(unfolded.union(store.sessions())):
        try:
            session, events = _load(store, ref)
        except UnreadableError as error:
            unreadable[f"session {ref}"] = str(error)
            continue
        starting = any(isinstance(event, Started) for event in events)
        if session.status != "closed" if session else starting:
            yield {
                "kind": "session",
                "document": session and session.model_dump(mode="json"),
                "inbox": [event.model_dump(mode="json") for event in events],
            }


def _load(store: Store, ref: str) -> tuple[Session | None, list[Event]]:
    stored = saving.read(store, ref)
    if session := stored.session():
        session.reply_url = _without_token(session)
    return session, [_harmless(inbox.event_in(ref, each)) for each in stored.inbox]


def _harmless(event: Event) -> Event:
    return event.but(reply_url=_without_token(event)) if isinstance(event, Started) else event


def _without_token(start: Session | Started) -> str:
    """A `reply_url` lets its holder post as the bot. Whom it names is enough to reach them."""
    platform, user, *_secret = ReplyTo.read(start.place.platform, start.reply_url)
    return str(ReplyTo(platform, user)) if user else ""


def _parse(record: Json) -> Saved:
    saved: Saved
    ids = []
    if record["kind"] == "deleted":
        place = Place(platform=record["platform"], workspace=record["workspace"], channel="-")
        saved = SavedDeletions(place, ids := record["ids"])
    elif record["kind"] == "channel":
        channel = read_channel(json.dumps(record["document"]).encode())
        saved = SavedChannel(Place.model_validate(record["place"]), channel)
    elif record["kind"] == "session":
        saved = _parse_session(record)
        ids = [saved.id]
    else:
        raise ValueError(record["kind"])
    if not all(map(_ID.fullmatch, (saved.place.workspace, saved.place.channel, *ids))):
        raise ValueError("bad id")
    return saved


def _parse_session(record: Json) -> SavedSession:
    events = [_harmless(read_event(json.dumps(event).encode())) for event in record["inbox"]]
    if record["document"] is None:
        start, *_others = (event for event in events if isinstance(event, Started))
        return SavedSession(start.place, start.session, None, events)
    session = read_session(json.dumps(record["document"]).encode())
    return SavedSession(session.place, session.id, session, events)


def _name(saved: Saved) -> str:
    if isinstance(saved, SavedSession):
        return f"session {saved.ref}"
    return f"channel {saved.place.key}"


def _started_at(saved: Saved) -> float:
    if not isinstance(saved, SavedSession):
        return 0
    return saved.session.started_at if saved.session else float("inf")


def _restore_channel(
    store: Store, saved: SavedChannel, outcome: Outcome, *, overwrite: bool
) -> None:
    try:
        present = store.stored_channel(saved.place)
    except DamagedError:
        present, overwrite = None, True
    except NewerError:
        present, overwrite = None, False
    if present == saved.channel:
        outcome.same += 1
    elif present == Channel() or overwrite:
        store.put_channel(saved.place, saved.channel)
        outcome.copied["channel"] += 1
    else:
        outcome.kept.append(_name(saved))


def _restore_session(
    runtime: Runtime, saved: SavedSession, outcome: Outcome, *, overwrite: bool
) -> None:
    store, ref = runtime.store, saved.ref
    with _undisturbed(store, ref):
        if store.was_deleted(ref):
            outcome.deleted += 1
            return
        try:
            present, waiting = _load(store, ref)
        except DamagedError:
            present, waiting = None, []
        except NewerError:
            outcome.kept.append(_name(saved))
            return
        ours, theirs = (session.now if session else 0 for session in (present, saved.session))
        missing = [event for event in saved.events if event not in waiting]
        if ours == theirs and not missing:
            outcome.same += 1
            return
        if ours > theirs and not (overwrite and saved.session):
            outcome.kept.append(_name(saved))
            return
        missing += _forgotten_since(store, saved)
        _put(store, saved, _announced(saved, missing))
    outcome.copied["session"] += 1
    if missing and saved.place.platform == "terminal" and runtime.settings.redis_url is None:
        # No sweeper works the terminal's sessions, and one with no document cannot be resumed.
        inbox.advance(runtime, ref)


def _forgotten_since(store: Store, saved: SavedSession) -> list[Event]:
    """The copy may still quote sessions that have been deleted."""
    text = " ".join(part.model_dump_json() for part in (saved.session, *saved.events) if part)
    named = sorted(set(_SESSION_ID.findall(text)))
    scope = saved.place.scope
    return [Forgotten(session=each) for each in named if store.was_deleted(refs.join(scope, each))]


def _announced(saved: SavedSession, events: list[Event]) -> list[Event]:
    """The thread may have gone on since. The session must hear that before anything can decide."""
    if saved.place.platform == "terminal":
        return events
    if saved.session is None:
        start = [event for event in events if isinstance(event, Started)]
        return [*start, Restored(), *(event for event in events if event not in start)]
    return [Restored(), *events] if saved.session.unfinished else events


def _put(store: Store, saved: SavedSession, events: list[Event]) -> None:
    if (session := saved.session) is None:
        store.put_events(saved.ref, events)
        return
    # A thread stays with the newest of the sessions that it has held.
    held_by = store.in_thread(session.place, indexes.thread_of(session))
    holder = store.readable(held_by) if held_by else None
    store.put(session, events)
    if holder and holder.started_at > session.started_at:
        store.claim_thread(holder)


@contextmanager
def _undisturbed(store: Store, ref: str) -> Iterator[None]:
    """Keeps running workers from folding the session. Their leases are short."""
    while True:
        with store.hold(ref, "fold") as held:
            if held:
                yield
                return
        time.sleep(0.05)
