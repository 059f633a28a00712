"""Model calls: the ones a session waits for, and the ones it will probably want next."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

from core.analyses.base import analysis_of
from core.analyses.gate import Gate, GateReply
from core.engine.foresight import calls_after, likely_outcomes
from core.locales import speaking
from core.state.effects import Think
from core.state.events import Thought
from core.state.options import DAY
from core.state.session import Session
from workers import inbox
from workers.jobs.budget import charge_call
from workers.models.base import ModelError
from workers.models.consult import consult
from workers.monitoring.metrics import Counters
from workers.runtime import Runtime
from workers.store import keys
from workers.store.queues import Job

GUESSES_PER_ROUND = 2
GUESS_SECONDS = 7 * DAY
GUESSING_SHARE = 0.9
"""Guessing stops when this much of the day's budget is spent, to leave the rest for real work."""

_ADMIT = """
if redis.call('HEXISTS', KEYS[1], ARGV[2]) == 1 then return 1 end
if redis.call('HINCRBY', KEYS[1], ARGV[1], 1) > tonumber(ARGV[3]) then return 0 end
redis.call('HSET', KEYS[1], ARGV[2], 1)
redis.call('EXPIRE', KEYS[1], ARGV[4])
return 1
"""


def think(runtime: Runtime, session: Session, effect: Think, counters: Counters) -> Thought:
    redis, replies = runtime.store.redis, keys.session(session.ref, "guesses")
    if guessed := redis.hget(replies, effect.id):
        # Used once, so that Retry gets a fresh reply.
        redis.hset(replies, effect.id, "")
        counters.count("guesses", outcome="used")
        reply = json.loads(guessed)
    else:
        reply = _ask(runtime, session, effect, counters)
    if effect.analysis == Gate.name:
        verdict = Gate.model_validate(effect.inputs).verdict(GateReply.model_validate(reply))
        counters.count("gate_verdicts", decision=verdict.decision)
    return Thought(effect=effect.id, reply=reply)


def think_ahead(runtime: Runtime, ref: str) -> None:
    """Make one call that the open round will probably lead to."""
    store = runtime.store
    session = store.load(ref)
    if session is None or not (calls := _unmade_calls(runtime, session)):
        return
    effect, replies, counters = calls[0], keys.session(ref, "guesses"), Counters()
    # Under the real effect's lease: its job then leaves a call in flight to finish, and is
    # queued again by the fold.
    with store.leases.hold(
        keys.lease(ref, effect.id), partial(inbox.advance, runtime, ref)
    ) as held:
        if not (held and store.redis.hsetnx(replies, effect.id, "")):
            return
        store.redis.expire(replies, GUESS_SECONDS)
        if len(calls) > 1:
            store.queues.add(Job("guess", "guess", (ref,)))
        counters.count("guesses", outcome="made")
        with suppress(ModelError), speaking(session.language):
            reply = json.dumps(_ask(runtime, session, effect, counters, share=GUESSING_SHARE))
            # The session may have been forgotten meanwhile.
            if store.redis.hexists(replies, effect.id):
                store.redis.hset(replies, effect.id, reply)
        counters.save(store.redis)


def _unmade_calls(runtime: Runtime, session: Session) -> list[Think]:
    redis, admitted = runtime.store.redis, keys.session(session.ref, "guessed")
    wanted: dict[str, Think] = {}
    for guess in likely_outcomes(session):
        assert session.round is not None
        round_key, calls = session.round.numbers[0], calls_after(session, guess)
        name = f"{round_key}:{keys.digest(*(call.id for call in calls))}"
        terms = (round_key, name, GUESSES_PER_ROUND, GUESS_SECONDS)
        if calls and redis.eval(_ADMIT, 1, admitted, *terms):
            wanted |= {call.id: call for call in calls}
    replies = keys.session(session.ref, "guesses")
    return [call for call in wanted.values() if not redis.hexists(replies, call.id)]


def _ask(
    runtime: Runtime, session: Session, effect: Think, counters: Counters, *, share: float = 1
) -> dict[str, Any]:
    charge = partial(charge_call, runtime, session, effect=effect, share=share)
    small = runtime.settings.small_model
    reply = consult(runtime.open_model(), analysis_of(effect), counters, small=small, charge=charge)
    return dict(reply.model_dump(mode="json"))
