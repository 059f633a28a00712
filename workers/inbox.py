"""How an event reaches its session: saved first, then folded in by whoever gets the lease."""

import logging
import time
from collections import Counter
from functools import partial

from core import engine
from core.base import refs
from core.engine.foresight import likely_outcomes
from core.rounds.clock import next_alarm
from core.state.channel import Channel
from core.state.effects import Effect, Gather, HandOff, Think
from core.state.events import Event, Mishap, Tick
from core.state.session import Session
from workers.runtime import Runtime
from workers.store import changes, inquiries, saving
from workers.store.formats import DamagedError, read_event
from workers.store.indexes import Entries
from workers.store.queues import Job, handoff_queues

CHECK_SECONDS = 5
"""How often the sweeper looks at a session that has work under way."""
AT_ONCE = 2
"""How many of a queue's threads one session may hold. Of the many thinkers, it may hold half."""

log = logging.getLogger(__name__)


def submit(runtime: Runtime, ref: str, event: Event, event_id: str = "") -> bool:
    """False for an `event_id` seen before. Raises `StoreError` only if nothing was saved."""
    fresh = save(runtime, ref, event, event_id)
    if fresh:
        try:
            advance(runtime, ref)
        except Exception:
            # It is saved, so nobody may be told otherwise. The sweeper folds it.
            log.exception("fold failed", extra={"session": refs.id_of(ref)})
    return fresh


def save(runtime: Runtime, ref: str, event: Event, event_id: str = "") -> bool:
    return saving.append(runtime.store, ref, event, event_id)


def advance(runtime: Runtime, ref: str) -> None:
    """Apply the inbox and any timer, and queue whatever work is neither waiting nor running.

    If somebody else is at it, they leave a job to do it again.
    """
    store = runtime.store
    if place := Channel.place_in(ref):
        changes.queue(store, place)
        return
    if inquiries.is_ref(ref):
        inquiries.queue(store, ref)
        return
    with store.hold(ref, "fold", partial(store.queues.add, Job("fold", "advance", (ref,)))) as held:
        if held:
            _advance(runtime, ref)
    store.changed.set()


def awaiting(runtime: Runtime, ref: str, effect_id: str) -> Session | None:
    """The session, if this effect is pending and its result is not already in the inbox."""
    stored = saving.read(runtime.store, ref)
    session = stored.session()
    if session is None or effect_id not in session.pending:
        return None
    answered = (getattr(event_in(ref, each), "effect", "") for each in stored.inbox)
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
        case Gather(issues=[_, *_]):
            return "repository"
        case Gather(bound_project=True) if runtime.store.channel(session.place).binding.repository:
            return "repository"
    return "fetch"


def event_in(ref: str, stored: bytes) -> Event:
    """Raises for a newer release's event, which stays in the inbox for a process that knows it."""
    try:
        return read_event(stored)
    except DamagedError:
        log.exception("event unreadable", extra={"session": refs.id_of(ref)})
        return Mishap()


def _advance(runtime: Runtime, ref: str) -> None:
    store, now = runtime.store, time.time()
    stored = saving.read(store, ref)
    session = stored.session()
    before = Entries.of(session) if session else None
    events = [event_in(ref, each) for each in stored.inbox]
    if session and (alarm := next_alarm(session)) and alarm <= now:
        events.append(Tick())
    try:
        session, effects = engine.fold(session, events, now) if events else (session, [])
    except Exception:
        session, effects = _one_by_one(ref, stored.session(), events, now)
    if session and session.options.mode == "bind":
        changes.take_over(store, session)
    jobs = _jobs(runtime, session, effects, stirred=bool(events)) if session else []
    held = store.blocked_for(ref) if session and not events and _has_post(session) else 0
    saving.commit(store, stored, session, before, jobs, _next_look(session, now, held))
    if session and events:
        fields = {"session": session.id, "events": len(events), "status": session.status}
        log.debug("folded", extra=fields)


def _one_by_one(
    ref: str, session: Session | None, events: list[Event], now: float
) -> tuple[Session | None, list[Effect]]:
    """One event that cannot be applied must not take the others, or the session, with it."""
    for event in events:
        for attempt in (event, Mishap.of(event)):
            try:
                session, _effects = engine.step(session, attempt, now)
            except Exception:
                log.exception(
                    "step failed", extra={"session": refs.id_of(ref), "kind": attempt.kind}
                )
            else:
                break
    return session, list(session.pending.values()) if session else []


def _jobs(runtime: Runtime, session: Session, started: list[Effect], *, stirred: bool) -> list[Job]:
    """All that is outstanding, every time: a busy session may never be due for a sweep."""
    ref, platform = session.ref, session.place.platform
    jobs = []
    # While the model works, the post job keeps the typing sign up.
    if (_has_post(session) or session.calls()) and platform != "terminal":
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
        running = "" if effect in started else effect.id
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
