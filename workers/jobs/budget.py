"""Who may spend how many of the day's model calls."""

from core.locales import _
from core.options import DAY
from core.session import Session
from workers.models.base import ModelError
from workers.runtime import Runtime


def charge_call(runtime: Runtime, session: Session, *, share: float = 1) -> None:
    limit = runtime.settings.clarify_daily_calls
    if not runtime.store.spend(session.place.scope, "calls", limit=int(limit * share), window=DAY):
        raise ModelError(
            "budget",
            _(
                "This workspace has used its {limit:,} model calls for today. They are renewed "
                "at midnight UTC; the operator can raise CLARIFY_DAILY_CALLS.",
                limit=limit,
            ),
        )
