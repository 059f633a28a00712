"""Saving an event, and then the session that has taken it in."""

import time
from contextlib import suppress
from typing import NamedTuple

from redis import WatchError
from redis.client import Pipeline

from core.state.events import Event
from core.state.session import Session
from workers.store import indexes, keys
from workers.store.documents import Store, opened, read_into
from workers.store.indexes import Entries
from workers.store.queues import Job

_APPEND = """
if ARGV[4] ~= '' and not redis.call('SET', KEYS[3], 1, 'NX', 'EX', ARGV[4]) then return 0 end
redis.call('RPUSH', KEYS[1], ARGV[1])
redis.call('ZADD', KEYS[2], 'LT', ARGV[3], ARGV[2])
return 1
"""
# Events that arrived meanwhile keep the session due, in case this process dies now.
_SCHEDULE = """
if redis.call('LLEN', KEYS[1]) > 0 then return end
if ARGV[2] == '' then redis.call('ZREM', KEYS[2], ARGV[1])
else redis.call('ZADD', KEYS[2], ARGV[2], ARGV[1]) end
"""
_SCRATCH = ("guesses", "guessed")
_PARTS = ("document", "head", "receipts", "attempts", *_SCRATCH)


class Stored(NamedTuple):
    ref: str
    document: bytes | None
    receipts: list[bytes]
    inbox: list[bytes]

    def session(self) -> Session | None:
        return opened(self.document, self.receipts)


def append(store: Store, ref: str, event: Event, event_id: str) -> bool:
    where = (keys.session(ref, "inbox"), store.due, keys.seen(ref, event_id))
    what = (event.model_dump_json(), ref, time.time() + 2, keys.SEEN_SECONDS if event_id else "")
    return bool(store.redis.eval(_APPEND, 3, *where, *what))


def read(store: Store, ref: str) -> Stored:
    """In one transaction, so that no event is missed or taken twice."""
    with store.redis.pipeline() as reading:
        read_into(reading, ref).lrange(keys.session(ref, "inbox"), 0, -1)
        return Stored(ref, *reading.execute())


def commit(
    store: Store,
    stored: Stored,
    session: Session | None,
    before: Entries | None,
    jobs: list[Job],
    next_look: float | None,
) -> None:
    """Replace what was read, and queue the jobs with it. A new session has no `before`."""
    ref, missing = stored.ref, store.queues.missing(jobs)
    document, inbox = keys.session(ref, "document"), keys.session(ref, "inbox")
    with suppress(WatchError), store.redis.pipeline() as transaction:
        # The lease keeps others away; this guards against one that has lapsed.
        transaction.watch(document)  # type: ignore[no-untyped-call]
        if transaction.get(document) != stored.document:
            return
        transaction.multi()
        for key, taken in ((inbox, stored.inbox), (keys.session(ref, "receipts"), stored.receipts)):
            if taken:
                transaction.ltrim(key, len(taken), -1)
        if session:
            _write(transaction, session, before)
        for job in missing:
            store.queues.enqueue(job, transaction)
        transaction.eval(_SCHEDULE, 2, inbox, store.due, ref, next_look or "")
        transaction.execute()
    # One that was in hand may have read the session just before this save.
    store.queues.add(*(job for job in jobs if job not in missing))
    store.rescheduled.set()


def _write(transaction: Pipeline, session: Session, before: Entries | None) -> None:
    ref = session.ref
    transaction.set(keys.session(ref, "document"), session.model_dump_json())
    indexes.update(transaction, session, before or Entries())
    if before is None:
        indexes.claim_thread(transaction, session)
    if session.status == "closed" and (session.unreachable or not session.undelivered()):
        indexes.remove(transaction, session)
        transaction.delete(*(keys.session(ref, part) for part in _PARTS))
    elif not session.unfinished:
        transaction.delete(*(keys.session(ref, part) for part in _SCRATCH))
