"""How an event reaches its session: saved first, then folded in by whoever gets the lease."""

import logging
import time
from collections import Counter
from contextlib import suppress
from functools import partial

from redis import WatchError
from redis.client import Pipeline

from core import engine
from core.engine.foresight import likely_outcomes
from core.rounds.clock import next_alarm
from core.state.effects import Bind, Effect, Gather, HandOff, Think
from core.state.events import Event, Mishap, Started, Tick
from core.state.session import Session
from workers.runtime import Runtime
from workers.store import indexes, keys
from workers.store.documents import Store, opened, read_into
from workers.store.formats import DamagedError, read_event
from workers.store.indexes import Entries
from workers.store.queues import Job, handoff_queues

CHECK_SECONDS = 5
"""How often the sweeper looks at a session that has work under way."""
AT_ONCE = 2
"""How many of a queue's threads one session may hold. Of the many thinkers, it may hold half."""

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
        try:
            advance(runtime, ref)
        except Exception:
            # It is saved, so nobody may be told otherwise. The sweeper folds it.
            log.exception("fold failed", extra={"session": keys.id_of(ref)})
    return fresh


def save(runtime: Runtime, ref: str, event: Event, event_id: str = "") -> bool:
    store = runtime.store
    where = (keys.session(ref, "inbox"), store.due, keys.seen(ref, event_id))
    what = (event.model_dump_json(), ref, time.time() + 2, keys.SEEN_SECONDS if event_id else "")
    return bool(store.redis.eval(_APPEND, 3, *where, *what))


def advance(runtime: Runtime, ref: str) -> None:
    """Apply the inbox and any timer, and queue whatever work is neither waiting nor running.

    If somebody else is at it, they leave a job to do it again.
    """
    store = runtime.store
    again = partial(store.queues.add, Job("fold", "fold", (ref,)))
    with store.leases.hold(keys.lease(ref, "fold"), again) as held:
        if not held:
            return
        with suppress(WatchError), store.redis.pipeline() as transaction:
            _fold(runtime, ref, transaction)
    store.changed.set()


def awaiting(runtime: Runtime, ref: str, effect_id: str) -> Session | None:
    """The session, if this effect is pending and its result is not already in the inbox."""
    document, receipts, inbox = _read(runtime.store, ref)
    session = opened(document, receipts)
    if session is None or effect_id not in session.pending:
        return None
    answered = (getattr(event_in(ref, stored), "effect", "") for stored in inbox)
    return None if effect_id in answered else session


def job_for(runtime: Runtime, session: Session, effect: Effect) -> Job:
    return Job(_queue_for(runtime, session, effect), "effect", (session.ref, effect.id))


def _queue_for(runtime: Runtime, session: Session, effect: Effect) -> str:
    """Each outside service has its own, so that a slow one holds up only those who need it."""
    match effect:
        case Think():
            return "think"
        case _ if session.place.platform == "terminal":
            return "fetch"
        case HandOff(destination=name):
            own = f"handoff-{name}"
            return own if own in handoff_queues(runtime.settings) else "handoff"
        case Bind(binding=binding) if binding.repository:
            return "repository"
        case Gather(bound_project=True) if runtime.store.channel(session.place).binding.repository:
            return "repository"
    return "fetch"


def has_unfolded(runtime: Runtime, ref: str) -> bool:
    return bool(runtime.store.redis.exists(keys.session(ref, "inbox")))


def _read(store: Store, ref: str) -> tuple[bytes | None, list[bytes], list[bytes]]:
    with store.redis.pipeline() as reading:
        read_into(reading, ref).lrange(keys.session(ref, "inbox"), 0, -1)
        document, receipts, inbox = reading.execute()
    return document, receipts, inbox


def event_in(ref: str, stored: bytes) -> Event:
    """Raises for a newer release's event, which stays in the inbox for a process that knows it."""
    try:
        return read_event(stored)
    except DamagedError:
        log.exception("event unreadable", extra={"session": keys.id_of(ref)})
        return Mishap()


def _fold(runtime: Runtime, ref: str, transaction: Pipeline) -> None:
    store, now = runtime.store, time.time()
    document_key, inbox_key = keys.session(ref, "document"), keys.session(ref, "inbox")
    # The lease keeps others away; this guards against one that has lapsed.
    transaction.watch(document_key)  # type: ignore[no-untyped-call]
    document, receipts, inbox = _read(store, ref)
    session = opened(document, receipts)
    before = Entries.of(session) if session else Entries()
    events = [event_in(ref, stored) for stored in inbox]
    if session and (alarm := next_alarm(session)) and alarm <= now:
        events.append(Tick())
    try:
        session, effects = engine.fold(session, events, now) if events else (session, [])
    except Exception:
        session, effects = _fold_one_by_one(ref, opened(document, receipts), events, now)
    jobs = _jobs(runtime, session, effects, stirred=bool(events)) if session else []
    held = 0.0
    if session and not events and _has_post(session):
        held = store.redis.pttl(keys.session(ref, "blocked")) / 1000
    next_look = _next_look(session, now, held)

    transaction.multi()
    for key, taken in ((inbox_key, inbox), (keys.session(ref, "receipts"), receipts)):
        if taken:
            transaction.ltrim(key, len(taken), -1)
    if session:
        _write(transaction, session, before, is_new=any(isinstance(e, Started) for e in events))
    for job in jobs:
        store.queues.add(job, transaction)
    transaction.eval(_SCHEDULE, 2, inbox_key, store.due, ref, next_look or "")
    transaction.execute()
    if session and events:
        fields = {"session": session.id, "events": len(events), "status": session.status}
        log.debug("folded", extra=fields)


def _fold_one_by_one(
    ref: str, session: Session | None, events: list[Event], now: float
) -> tuple[Session | None, list[Effect]]:
    """One event that cannot be applied must not take the others, or the session, with it."""
    for event in events:
        for attempt in (event, Mishap.of(event)):
            try:
                session, _effects = engine.step(session, attempt, now)
            except Exception:
                log.exception(
                    "step failed", extra={"session": keys.id_of(ref), "kind": attempt.kind}
                )
            else:
                break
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


def _jobs(runtime: Runtime, session: Session, started: list[Effect], *, stirred: bool) -> list[Job]:
    """All that is outstanding, every time: a busy session may never be due for a sweep."""
    ref, platform = session.ref, session.place.platform
    jobs = []
    if _has_post(session) and platform != "terminal":
        jobs.append(Job(f"post-{platform}", "post", (ref, platform)))
    taken = Counter[str]()
    thinkers = max(AT_ONCE, runtime.settings.clarify_threads // 2)
    for effect in session.pending.values() if session.status != "closed" else ():
        job = job_for(runtime, session, effect)
        taken[job.queue] += 1
        if taken[job.queue] > (thinkers if job.queue == "think" else AT_ONCE):
            # The fold that takes an earlier effect's result queues this one.
            continue
        # A new effect's lease may be held by a guess, which must learn that it has come true.
        running = "" if effect in started else keys.lease(ref, effect.id)
        jobs.append(job._replace(unless=running))
    if stirred and runtime.thinks_ahead and likely_outcomes(session):
        jobs.append(Job("guess", "guess", (ref,)))
    return jobs


def _has_post(session: Session) -> bool:
    return not session.unreachable and bool(session.undelivered())


def _next_look(session: Session | None, now: float, held: float) -> float | None:
    """`held` is how long the session's posts are put off."""
    if session is None:
        return None
    working = session.pending and session.status != "closed"
    check = now + (CHECK_SECONDS if working else max(CHECK_SECONDS, held))
    alarm = next_alarm(session)
    if alarm and alarm <= now:
        # Another timer may be due too, but one that cannot be cleared must not spin.
        alarm = now + 1
    return min(
        filter(None, (alarm, check if working or _has_post(session) else None)), default=None
    )
