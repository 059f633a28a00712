"""Model calls: the ones a session waits for, and the ones it will probably want next."""

import json
from contextlib import suppress
from typing import Any

from core.analyses.base import analysis_of
from core.analyses.gate import Gate, GateReply
from core.effects import Think
from core.events import Thought
from core.foresight import calls_after, likely_outcomes
from core.locales import _, speaking
from core.options import DAY
from core.session import Session
from workers.consult import consult
from workers.metrics import Tallies
from workers.models.base import ModelError
from workers.runtime import Runtime
from workers.store import keys
from workers.store.queues import Errand

GUESSES_PER_ROUND = 2
GUESS_SECONDS = 7 * DAY


def think(runtime: Runtime, session: Session, effect: Think, tallies: Tallies) -> Thought:
    if guessed := runtime.store.redis.hget(keys.session(session.ref, "guesses"), effect.id):
        tallies.count("guesses", outcome="used")
        reply = json.loads(guessed)
    else:
        reply = _ask(runtime, session, effect, tallies)
    if effect.analysis == Gate.name:
        verdict = Gate.model_validate(effect.inputs).verdict(GateReply.model_validate(reply))
        tallies.count("gate_verdicts", decision=verdict.decision)
    return Thought(effect=effect.id, reply=reply)


def think_ahead(runtime: Runtime, ref: str) -> str | None:
    """Make one call that the open round will probably lead to. Returns its effect's id."""
    store = runtime.store
    session = store.load(ref)
    if session is None or not (calls := _unmade_calls(runtime, session)):
        return None
    effect, replies, tallies = calls[0], keys.session(ref, "guesses"), Tallies()
    # Under the real effect's lease, so that the real job leaves a call in flight to finish.
    with store.leases.hold(keys.session(ref, f"lease:{effect.id}")) as held:
        claimed = held and store.redis.hsetnx(replies, effect.id, "")
        store.redis.expire(replies, GUESS_SECONDS)
        if held and len(calls) > 1:
            store.queues.add(Errand("guess", "guess", (ref,)))
        if claimed:
            tallies.count("guesses", outcome="made")
            with suppress(ModelError), speaking(session.language):
                reply = json.dumps(_ask(runtime, session, effect, tallies))
                if store.redis.hexists(replies, effect.id):
                    store.redis.hset(replies, effect.id, reply)
    tallies.save(store.redis)
    return effect.id


def _unmade_calls(runtime: Runtime, session: Session) -> list[Think]:
    redis, made = runtime.store.redis, keys.session(session.ref, "guessed")
    wanted: dict[str, Think] = {}
    for guess in likely_outcomes(session):
        assert session.round is not None
        round_key, calls = f"{session.round.numbers[0]}:", calls_after(session, guess)
        name = round_key + keys.digest(*(call.id for call in calls))
        others = {known.decode() for known in redis.smembers(made)} - {name}  # type: ignore[union-attr]
        if calls and sum(other.startswith(round_key) for other in others) < GUESSES_PER_ROUND:
            redis.sadd(made, name)
            redis.expire(made, GUESS_SECONDS)
            wanted |= {call.id: call for call in calls}
    replies = keys.session(session.ref, "guesses")
    return [call for call in wanted.values() if not redis.hexists(replies, call.id)]


def _ask(runtime: Runtime, session: Session, effect: Think, tallies: Tallies) -> dict[str, Any]:
    limit = runtime.settings.clarify_daily_calls

    def charge() -> None:
        if not runtime.store.spend(session.place.scope, "calls", limit=limit, window=DAY):
            raise ModelError(
                "budget",
                _(
                    "This workspace has used its {limit:,} model calls for today. They are renewed "
                    "at midnight UTC; the operator can raise CLARIFY_DAILY_CALLS.",
                    limit=limit,
                ),
            )

    small = runtime.settings.small_model
    reply = consult(runtime.open_model(), analysis_of(effect), tallies, small=small, charge=charge)
    return dict(reply.model_dump(mode="json"))
