"""How an event reaches its session: saved first, then folded in by whoever gets the lease."""

import logging
import time
from contextlib import suppress
from functools import cache

from pydantic import TypeAdapter
from redis import RedisError, WatchError
from redis.client import Pipeline

from core import engine
from core.effects import Effect, Think
from core.events import Event, Mishap, Started, Tick
from core.foresight import likely_outcomes
from core.rounds.clock import next_alarm
from core.session import Session
from workers.runtime import Runtime
from workers.store import indexes, keys
from workers.store.documents import opened, read_into
from workers.store.indexes import Entries
from workers.store.queues import Errand

CHECK_SECONDS = 10
"""How often the sweeper looks at a session that has work under way."""

log = logging.getLogger(__name__)

_APPEND = """
if ARGV[4] ~= '' and not redis.call('SET', KEYS[3], 1, 'NX', 'EX', ARGV[4]) then return 0 end
redis.call('RPUSH', KEYS[1], ARGV[1])
redis.call('ZADD', KEYS[2], 'LT', ARGV[3], ARGV[2])
return 1
"""
# Events that arrived during the fold keep the session due, in case this process dies now.
_SCHEDULE = """
if redis.call('LLEN', KEYS[1]) > 0 then return end
if ARGV[2] == '' then redis.call('ZREM', KEYS[2], ARGV[1])
else redis.call('ZADD', KEYS[2], ARGV[2], ARGV[1]) end
"""
_SCRATCH = ("guesses", "guessed")
_PARTS = ("document", "head", "receipts", "attempts", *_SCRATCH)


def submit(runtime: Runtime, ref: str, event: Event, event_id: str = "") -> bool:
    """False for an `event_id` seen before. Raises `RedisError` only if nothing was saved."""
    fresh = save(runtime, ref, event, event_id)
    if fresh:
        with suppress(RedisError):
            fold(runtime, ref)
    return fresh


def save(runtime: Runtime, ref: str, event: Event, event_id: str = "") -> bool:
    store = runtime.store
    where = (keys.session(ref, "inbox"), store.due, keys.seen(ref, event_id))
    what = (event.model_dump_json(), ref, time.time() + 2, keys.SEEN_SECONDS if event_id else "")
    return bool(store.redis.eval(_APPEND, 3, *where, *what))


def fold(runtime: Runtime, ref: str, *, sweep: bool = False) -> None:
    """Apply the inbox and any timer, unless somebody else is at it. A sweep finds lost jobs."""
    store = runtime.store
    with store.leases.hold(keys.session(ref, "lease:fold")) as held:
        if not held:
            return
        with suppress(WatchError), store.redis.pipeline() as transaction:
            _fold(runtime, ref, transaction, sweep=sweep)
    store.saved(ref)
    if has_unfolded(runtime, ref):
        store.queues.add(Errand("fold", "fold", (ref,)))


def has_unfolded(runtime: Runtime, ref: str) -> bool:
    return bool(runtime.store.redis.exists(keys.session(ref, "inbox")))


def _fold(runtime: Runtime, ref: str, transaction: Pipeline, *, sweep: bool) -> None:
    store, now = runtime.store, time.time()
    document_key, inbox_key = keys.session(ref, "document"), keys.session(ref, "inbox")
    # The lease keeps others away; this guards against one that has lapsed.
    transaction.watch(document_key)  # type: ignore[no-untyped-call]
    with store.redis.pipeline() as reading:
        read_into(reading, ref).lrange(inbox_key, 0, -1)
        document, receipts, inbox = reading.execute()
    session = opened(document, receipts)
    before = Entries.of(session) if session else Entries()
    events = [_events().validate_json(stored) for stored in inbox]
    if session and (alarm := next_alarm(session)) and alarm <= now:
        events.append(Tick())
    try:
        session, effects = engine.fold(session, events, now) if events else (session, [])
    except Exception:
        session, effects = _fold_one_by_one(ref, opened(document, receipts), events, now)
    errands = _errands(runtime, session, effects, sweep=sweep, stirred=bool(events))

    transaction.multi()
    transaction.ltrim(inbox_key, len(inbox), -1)
    transaction.ltrim(keys.session(ref, "receipts"), len(receipts), -1)
    if session:
        _write(transaction, session, before, is_new=any(isinstance(e, Started) for e in events))
    for errand in errands:
        store.queues.add(errand, transaction)
    transaction.eval(_SCHEDULE, 2, inbox_key, store.due, ref, _next_look(session, now) or "")
    transaction.execute()
    if session and events:
        fields = {"session": session.id, "events": len(events), "status": session.status}
        log.debug("folded", extra=fields)


def _fold_one_by_one(
    ref: str, session: Session | None, events: list[Event], now: float
) -> tuple[Session | None, list[Effect]]:
    """One event that cannot be applied must not take the others, or the session, with it."""
    for event in events:
        try:
            session, _effects = engine.step(session, event, now)
        except Exception:
            log.exception("step failed", extra={"session": ref, "kind": event.kind})
            session, _effects = engine.step(session, Mishap.of(event), now)
    return session, list(session.pending.values()) if session else []


def _write(transaction: Pipeline, session: Session, before: Entries, *, is_new: bool) -> None:
    ref = session.ref
    transaction.set(keys.session(ref, "document"), session.model_dump_json())
    indexes.update(transaction, session, before)
    if is_new:
        indexes.claim_thread(transaction, session)
    if session.status == "closed" and not _has_post(session):
        indexes.remove(transaction, session)
        transaction.delete(*(keys.session(ref, part) for part in _PARTS))
    elif not session.unfinished:
        transaction.delete(*(keys.session(ref, part) for part in _SCRATCH))


def _errands(
    runtime: Runtime, session: Session | None, effects: list[Effect], *, sweep: bool, stirred: bool
) -> list[Errand]:
    if session is None:
        return []
    store, ref, platform = runtime.store, session.ref, session.place.platform
    errands = []
    if _has_post(session) and platform != "terminal":
        post = Errand(f"post-{platform}", "post", (ref,))
        if stirred or not store.queues.holds(post):
            errands.append(post)
    for effect in session.pending.values() if session.status != "closed" else ():
        queue = "think" if isinstance(effect, Think) else "fetch"
        errand = Errand(queue, "effect", (ref, effect.id))
        lease = keys.session(ref, f"lease:{effect.id}")
        if effect in effects or (
            sweep and not (store.queues.holds(errand) or store.redis.exists(lease))
        ):
            errands.append(errand)
    if stirred and runtime.thinks_ahead and likely_outcomes(session):
        errands.append(Errand("guess", "guess", (ref,)))
    return errands


def _has_post(session: Session) -> bool:
    return not session.unreachable and bool(session.undelivered())


def _next_look(session: Session | None, now: float) -> float | None:
    if session is None:
        return None
    busy = _has_post(session) or (session.pending and session.status != "closed")
    return min(
        filter(None, (next_alarm(session), now + CHECK_SECONDS if busy else None)), default=None
    )


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
