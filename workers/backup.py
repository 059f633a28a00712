"""Copying every session and channel out of a store, and into one of either kind."""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from core.channel import Channel
from core.events import Event, Started
from core.limits import InputError
from core.people import Place
from core.session import Session
from workers import backup_file, inbox
from workers.backup_file import Json
from workers.runtime import Runtime
from workers.settings import Settings
from workers.store import indexes, keys
from workers.store.connect import open_store
from workers.store.documents import Store, opened, read_into
from workers.store.formats import read_channel, read_session

_EVENTS = TypeAdapter(list[Event])
_INBOXES = keys.session("*:*:*", "inbox")
# Ids become parts of keys and of folder names.
_ID = re.compile(r"[\w.-]+")


class SavedSession(NamedTuple):
    place: Place
    id: str
    session: Session | None
    """None if even its start is still in the inbox."""
    events: list[Event]


class SavedChannel(NamedTuple):
    place: Place
    channel: Channel


@dataclass
class Outcome:
    copied: Counter[str] = field(default_factory=Counter)
    same: int = 0
    kept: list[str] = field(default_factory=list)
    """What the store has in a newer or another form, and was left alone."""


def back_up(settings: Settings, path: Path) -> Outcome:
    outcome = Outcome()

    def records() -> Iterator[Json]:
        for folder in _folders(settings):
            with closing(open_store(settings, folder=folder)) as store:
                for record in _records(store):
                    outcome.copied[record["kind"]] += 1
                    yield record

    backup_file.write(path, records())
    return outcome


def restore(settings: Settings, path: Path, *, overwrite: bool = False) -> Outcome:
    checked = []
    for number, record in backup_file.read(path):
        try:
            saved = _parse(record)
        except (ValueError, LookupError, TypeError):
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
            if isinstance(saved, SavedChannel):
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


def _records(store: Store) -> Iterator[Json]:
    for place in sorted(set(store.channels()), key=lambda place: place.key):
        document = store.channel(place).model_dump(mode="json")
        yield {"kind": "channel", "place": place.model_dump(), "document": document}
    # Inboxes first: a session that gets its document between the two scans is then in one of them.
    unfolded = {keys.ref_of(key.decode()) for key in store.redis.scan_iter(_INBOXES, count=1_000)}
    for ref in sorted(unfolded.union(store.sessions())):
        try:
            session, events = _load(store, ref)
        except ValueError:
            raise InputError(f"The stored session {ref} is damaged. Nothing was written.") from None
        if session or any(isinstance(event, Started) for event in events):
            yield {
                "kind": "session",
                "document": session and session.model_dump(mode="json"),
                "inbox": _EVENTS.dump_python(events, mode="json"),
            }


def _load(store: Store, ref: str) -> tuple[Session | None, list[Event]]:
    """In one transaction, so that no event is missed or copied twice."""
    with store.redis.pipeline() as pipeline:
        read_into(pipeline, ref).lrange(keys.session(ref, "inbox"), 0, -1)
        document, receipts, events = pipeline.execute()
    return opened(document, receipts), _EVENTS.validate_json(b"[%b]" % b",".join(events))


def _parse(record: Json) -> SavedSession | SavedChannel:
    document = json.dumps(record["document"]).encode()
    saved: SavedSession | SavedChannel
    if record["kind"] == "channel":
        saved = SavedChannel(Place.model_validate(record["place"]), read_channel(document))
    elif record["kind"] != "session":
        raise ValueError(record["kind"])
    elif record["document"] is None:
        events = _EVENTS.validate_python(record["inbox"])
        start, *_others = (event for event in events if isinstance(event, Started))
        saved = SavedSession(start.place, start.session, None, events)
    else:
        session, events = read_session(document), _EVENTS.validate_python(record["inbox"])
        saved = SavedSession(session.place, session.id, session, events)
    own_id = [saved.id] if isinstance(saved, SavedSession) else []
    if not all(map(_ID.fullmatch, (saved.place.workspace, saved.place.channel, *own_id))):
        raise ValueError("bad id")
    return saved


def _started_at(saved: SavedSession | SavedChannel) -> float:
    if isinstance(saved, SavedChannel):
        return 0
    return saved.session.started_at if saved.session else float("inf")


def _restore_channel(
    store: Store, saved: SavedChannel, outcome: Outcome, *, overwrite: bool
) -> None:
    def replace(channel: Channel) -> None:
        for name, value in saved.channel:
            setattr(channel, name, value)

    present = store.channel(saved.place)
    if present == saved.channel:
        outcome.same += 1
    elif present == Channel() or overwrite:
        store.change_channel(saved.place, replace)
        outcome.copied["channel"] += 1
    else:
        outcome.kept.append(f"channel {saved.place.key}")


def _restore_session(
    runtime: Runtime, saved: SavedSession, outcome: Outcome, *, overwrite: bool
) -> None:
    store, ref = runtime.store, f"{saved.place.scope}:{saved.id}"
    with _undisturbed(store, ref):
        present, waiting = _load(store, ref)
        ours, theirs = (session.now if session else 0 for session in (present, saved.session))
        missing = [event for event in saved.events if event not in waiting]
        if ours == theirs and not missing:
            outcome.same += 1
            return
        if ours > theirs and not (overwrite and saved.session):
            outcome.kept.append(f"session {ref}")
            return
        if saved.session and ours != theirs:
            _put(store, saved.session)
        # Ahead of any that are waiting, which came later.
        for event in reversed(missing):
            store.redis.lpush(keys.session(ref, "inbox"), event.model_dump_json())
    outcome.copied["session"] += 1
    store.saved(ref)
    if missing and runtime.settings.redis_url is None:
        # The embedded store keeps documents only.
        inbox.fold(runtime, ref)
    elif missing and saved.place.platform != "terminal":
        store.wake(ref, 0)


def _put(store: Store, session: Session) -> None:
    """A thread stays with the newest of the sessions that it has held."""
    ref = store.in_thread(session.place, indexes.thread_of(session))
    holder = store.load(ref) if ref else None
    store.put(session)
    if holder and holder.started_at > session.started_at:
        with store.redis.pipeline() as pipeline:
            indexes.claim_thread(pipeline, holder)
            pipeline.execute()


@contextmanager
def _undisturbed(store: Store, ref: str) -> Iterator[None]:
    """Keeps running workers from folding the session. Their leases are short."""
    while True:
        with store.leases.hold(keys.lease(ref, "fold")) as held:
            if held:
                yield
                return
        time.sleep(0.05)
