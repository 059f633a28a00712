"""Carrying out one effect under a lease, and submitting its result."""

import logging
from functools import partial

from core.base import refs
from core.base.limits import InputError
from core.locales import _, speaking
from core.state.artifact import FullName
from core.state.effects import (
    Begin,
    CatchUp,
    Effect,
    Gather,
    HandOff,
    Learn,
    Purge,
    Read,
    Recover,
    Supersede,
    Think,
)
from core.state.events import Done, Event, Failed, Superseded
from core.state.session import Session
from workers import inbox
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import retried
from workers.jobs.audience import exposure
from workers.jobs.budget import start_session
from workers.jobs.catch_up import catch_up
from workers.jobs.gather import gather, look_up
from workers.jobs.handoff import hand_off
from workers.jobs.records import purge, recover
from workers.jobs.think import think
from workers.models.base import ModelError
from workers.monitoring.metrics import Counters
from workers.runtime import Runtime
from workers.store.errors import StoreError

SAVE_ATTEMPTS = 30

log = logging.getLogger(__name__)


def run_effect(runtime: Runtime, ref: str, effect_id: str) -> None:
    store, counters = runtime.store, Counters()
    # A fold queues the effect again, if it is pending after all.
    with store.hold(ref, effect_id, partial(inbox.advance, runtime, ref)) as held:
        session = inbox.awaiting(runtime, ref, effect_id) if held else None
        if session is None:
            return
        with speaking(session.language):
            result = _result(runtime, session, session.pending[effect_id], counters)
        counters.save(store)
        # A reply that was paid for is worth waiting out a restart of Redis.
        save = partial(inbox.save, runtime, ref, result)
        retried(save, StoreError, lambda _error, _tries: 1, attempts=SAVE_ATTEMPTS)
    inbox.advance(runtime, ref)


def _result(runtime: Runtime, session: Session, effect: Effect, counters: Counters) -> Event:
    fields = {"session": session.id, "effect": getattr(effect, "analysis", effect.kind)}
    try:
        result = _perform(runtime, session, effect, counters)
    except (ModelError, InputError, TryLaterError, UndeliverableError) as error:
        kind = getattr(error, "kind", type(error).__name__)
        log.warning("effect failed", extra=fields | {"kind": kind})
        return Failed(effect=effect.id, cause=str(error))
    except StoreError:
        raise
    except Exception:
        log.exception("effect crashed", extra=fields)
        return Failed(effect=effect.id, cause=_("A fault of mine kept me from handling that."))
    log.info("effect put off" if isinstance(result, Failed) else "effect done", extra=fields)
    return result


def _perform(runtime: Runtime, session: Session, effect: Effect, counters: Counters) -> Event:
    match effect:
        case Think():
            return exposure(runtime, session) or think(runtime, session, effect, counters)
        case Read():
            found = look_up(runtime, session, effect)
            return exposure(runtime, session) or found
        case Gather():
            return gather(runtime, session, effect)
        case HandOff():
            return hand_off(runtime, session, effect)
        case Recover():
            return recover(runtime, session, effect)
        case Purge():
            purge(runtime, session)
        case Begin():
            start_session(runtime, session.talk.requests[effect.id], effect.id)
        case CatchUp():
            catch_up(runtime, session)
        case Learn(terms=terms):
            runtime.store.change_channel(session.place, lambda channel: channel.define(*terms))
        case Supersede():
            earlier, decision = FullName.read(effect.earlier)
            news = Superseded(
                decision=decision,
                successor=effect.successor,
                choice=effect.choice,
                link=effect.link,
            )
            inbox.submit(runtime, refs.join(session.place.scope, earlier), news)
    return Done(effect=effect.id)
