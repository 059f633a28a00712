"""Model calls: the ones a session waits for, and the ones it will probably want next."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from core.analyses.base import Analysis, ReplyT, analysis_of
from core.analyses.gate import Gate
from core.analyses.request import ModelRequest
from core.engine.foresight import calls_after, likely_outcomes
from core.locales import speaking
from core.state.effects import Think
from core.state.events import Failed, Thought
from core.state.session import Session
from workers import inbox
from workers.jobs.budget import charge_call
from workers.models.base import Completion, Model, ModelError
from workers.models.consult import consult
from workers.monitoring.metrics import Counters
from workers.runtime import Runtime
from workers.store.guesses import Guesses
from workers.store.queues import Job

GUESSES_PER_ROUND = 2
GUESSING_SHARE = 0.9
"""Guessing stops when this much of the day's budget is spent, to leave the rest for real work."""
QUIET_WAIT = 3
"""Seconds that a thread may sleep between attempts. A longer wait is the session's timer."""


def think(
    runtime: Runtime, session: Session, effect: Think, counters: Counters
) -> Thought | Failed:
    analysis = analysis_of(session, effect)
    if reply := analysis.stored_reply(runtime.store.guesses(session.ref).take(effect.id)):
        counters.count("guesses", outcome="used")
    else:
        charge = partial(charge_call, runtime, session, effect=effect)
        try:
            reply = _ask(runtime, session, analysis, counters, charge)
        except ModelError as error:
            if (wait := error.retry_after or 0) <= QUIET_WAIT:
                raise
            return Failed(effect=effect.id, cause=str(error), retry_in=wait)
    if isinstance(analysis, Gate) and not analysis.looks_in(reply):
        counters.count("gate_verdicts", decision=analysis.verdict(reply).decision)
    return Thought(effect=effect.id, reply=reply.model_dump(mode="json"))


def think_ahead(runtime: Runtime, ref: str) -> None:
    """Make one call that the open round will probably lead to."""
    store = runtime.store
    session = store.load(ref)
    if (
        session is None
        or store.guesses(ref).halted
        or not (calls := _unmade_calls(runtime, session))
    ):
        return
    (call, analysis), guesses, counters = calls[0], store.guesses(ref), Counters()
    # Under the real effect's lease: its job then leaves a call in flight to finish, and is
    # queued again by the fold.
    with store.hold(ref, call, partial(inbox.advance, runtime, ref)) as held:
        if not (held and guesses.begin(call)):
            return
        if len(calls) > 1:
            store.queues.add(Job("guess", "guess", (ref,)))
        counters.count("guesses", outcome="made")
        charge = partial(charge_call, runtime, session, share=GUESSING_SHARE)
        with suppress(ModelError), speaking(session.language):
            reply = _ask(runtime, session, analysis, counters, charge)
            guesses.keep(call, reply.model_dump(mode="json"))
        counters.save(store)


def ask_aside(runtime: Runtime, analysis: Analysis[ReplyT], charge: Callable[[], None]) -> ReplyT:
    """A call that is no effect of a session."""
    counters = Counters()
    try:
        return consult(runtime.open_model(), analysis, counters, charge=charge)
    finally:
        counters.save(runtime.store)


def _unmade_calls(runtime: Runtime, session: Session) -> list[tuple[str, Analysis[Any]]]:
    guesses = runtime.store.guesses(session.ref)
    wanted: dict[str, Analysis[Any]] = {}
    for guess in likely_outcomes(session):
        assert session.round is not None
        calls = calls_after(session, guess)
        if calls and guesses.admit(session.round.numbers[0], calls, GUESSES_PER_ROUND):
            wanted |= calls
    return [(call, analysis) for call, analysis in wanted.items() if call not in guesses]


def _ask(
    runtime: Runtime,
    session: Session,
    analysis: Analysis[ReplyT],
    counters: Counters,
    charge: Callable[[], None],
) -> ReplyT:
    small = runtime.settings.small_model
    model = _Thrifty(runtime.open_model(), runtime.store.guesses(session.ref))
    return consult(model, analysis, counters, small=small, charge=charge, longest_wait=QUIET_WAIT)


class _Thrifty:
    """Halts guessing at the first limit, even one that the next attempt gets past."""

    def __init__(self, model: Model, guesses: Guesses) -> None:
        self._model, self._guesses = model, guesses

    def complete(self, request: ModelRequest) -> Completion:
        try:
            return self._model.complete(request)
        except ModelError as error:
            if error.kind in ("rate_limit", "quota"):
                self._guesses.halt()
            raise
