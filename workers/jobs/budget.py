"""Who may spend how many of the day's model calls."""

from core.base import refs
from core.base.limits import InputError
from core.base.people import Person, Place
from core.locales import _
from core.state.effects import Think
from core.state.events import Started
from core.state.options import DAY, HOUR
from core.state.session import Session
from workers import inbox
from workers.models.base import ModelError
from workers.runtime import Runtime

ONE_SESSION = 40
"""Calls enough for a long interview, which nobody is denied however small the budget."""


def charge_start(runtime: Runtime, place: Place, person: Person) -> None:
    """Sessions and changes to a channel share one allowance, as both post for all to see."""
    limit = runtime.settings.clarify_sessions_per_hour
    if not runtime.store.spend(place.scope, f"sessions:{person.id}", limit=limit, window=HOUR):
        raise InputError(
            _("You can start {limit} sessions an hour. Please try again later.", limit=limit)
        )


def start_session(runtime: Runtime, started: Started, event_id: str) -> str:
    """Returns its ref. A second delivery of the event is neither a start nor a charge."""
    ref = refs.join(started.place.scope, started.session)
    if not runtime.store.has_seen(ref, event_id):
        charge_start(runtime, started.place, started.person)
        inbox.submit(runtime, ref, started, event_id)
    return ref


def charge_call(
    runtime: Runtime, session: Session, *, effect: Think | None = None, share: float = 1
) -> None:
    charge(runtime, session.place, session.person((effect and effect.by) or session.decider), share)


def charge(runtime: Runtime, place: Place, payer: Person, share: float = 1) -> None:
    limit, scope = runtime.settings.clarify_daily_calls, place.scope
    own, shared = max(limit // 4, ONE_SESSION), place.platform != "terminal"
    if shared and not runtime.store.spend(
        scope, f"calls:{payer.id}", limit=int(own * share), window=DAY
    ):
        raise ModelError(
            "budget",
            _(
                "{name} has used their {limit:,} model calls for today. They are renewed at "
                "midnight UTC; the operator can raise CLARIFY_DAILY_CALLS.",
                name=payer.name,
                limit=own,
            ),
        )
    if not runtime.store.spend(scope, "calls", limit=int(limit * share), window=DAY):
        raise ModelError(
            "budget",
            _(
                "This workspace has used its {limit:,} model calls for today. They are renewed "
                "at midnight UTC; the operator can raise CLARIFY_DAILY_CALLS.",
                limit=limit,
            ),
        )
