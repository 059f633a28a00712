"""The operator's repositories are read only where no outsider would hear of them."""

from functools import partial

from core.base.limits import InputError
from core.base.people import Place
from core.engine.exposure import sources_held, why_not
from core.locales import _
from core.state.events import Exposed
from core.state.session import Session
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import patiently
from workers.runtime import Runtime


def objection(runtime: Runtime, place: Place) -> str:
    """Why no repository is to be read for this channel, if there is a reason."""
    try:
        return why_not() if _is_exposed(runtime, place) else ""
    except InputError as error:
        return str(error)


def exposure(runtime: Runtime, session: Session) -> Exposed | None:
    """Asked each time that a session uses what it has read, since people join at any time."""
    if not (sources_held(session) and _is_exposed(runtime, session.place)):
        return None
    # These replies were written with the code in view.
    runtime.store.guesses(session.ref).drop()
    return Exposed()


def _is_exposed(runtime: Runtime, place: Place) -> bool:
    if place.platform != "slack" or place.channel in runtime.settings.clarify_guest_channels:
        return False
    try:
        return patiently(partial(runtime.courier(place.platform).has_outsiders, place))
    except (TryLaterError, UndeliverableError) as error:
        why = _("I could not find out who can see this channel. {why}", why=error)
        raise InputError(why) from None
