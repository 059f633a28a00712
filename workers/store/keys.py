"""Every Redis key."""

import re

from core.base import refs
from core.base.people import Place

SEEN_SECONDS = 26 * 3600
"""Slack may deliver an event again for a day."""

METRICS = "clarify:metrics"
NO_GUESSING = "clarify:no-guessing"
"""Set for a while after the model's key has met a limit."""
WORKERS = "clarify:workers"
UNREWRITTEN = "clarify:unrewritten"
"""Set while Redis's append-only file may hold a deleted session."""
REWRITTEN = "clarify:rewritten"
SESSIONS = "clarify:*:*:session:*:document"
CHANNELS = "clarify:*:*:channel:*:document"
DELETED = "clarify:*:*:deleted"
_PASSING = re.compile(
    rb"clarify:(metrics$|workers$|no-guessing$|unrewritten$|due-"
    rb"|[^:]*:[^:]*:(session|channel):[^:]*:(lease:|ranking:|reply:|blocked$))"
)


def is_durable(key: bytes) -> bool:
    """Whether the embedded store keeps it on disk. Queues, leases and tokens are not kept."""
    return key.startswith(b"clarify:") and not _PASSING.match(key)


def session(ref: str, part: str) -> str:
    return f"clarify:{refs.scope_of(ref)}:session:{refs.id_of(ref)}:{part}"


def lease(ref: str, work: str) -> str:
    return session(ref, f"lease:{work}")


def channel(place: Place, part: str) -> str:
    return f"clarify:{place.scope}:channel:{place.channel}:{part}"


def thread(place: Place, thread_id: str) -> str:
    return channel(place, f"thread:{thread_id}")


def workspace(scope: str, part: str) -> str:
    return f"clarify:{scope}:{part}"


def seen(ref: str, event_id: str) -> str:
    return workspace(refs.scope_of(ref), f"seen:{refs.digest(ref, event_id)}")


def deleted(scope: str) -> str:
    """The ids of the sessions that were forgotten or expired, which no restore brings back."""
    return workspace(scope, "deleted")


def due(lane: str) -> str:
    """When each session next needs looking at."""
    return f"clarify:due{lane}"


def ref_of(session_key: str) -> str:
    _, platform, space, _, session_id, _ = session_key.split(":")
    return refs.join(f"{platform}:{space}", session_id)


def place_of(channel_key: str) -> Place:
    _, platform, space, _, name, _ = channel_key.split(":")
    return Place.model_validate({"platform": platform, "workspace": space, "channel": name})
