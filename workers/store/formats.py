"""Opening stored documents. A change to a format gets a new version, and a migration here."""

from core import channel, session
from core.channel import Channel
from core.limits import InputError
from core.session import Session


def read_session(stored: bytes) -> Session:
    opened = Session.model_validate_json(stored)
    _check(opened.format_version, session.FORMAT_VERSION)
    return opened


def read_channel(stored: bytes) -> Channel:
    opened = Channel.model_validate_json(stored)
    _check(opened.format_version, channel.FORMAT_VERSION)
    return opened


def _check(found: int, known: int) -> None:
    # Saving it again would drop whatever the newer format added.
    if found > known:
        raise InputError(f"This was stored in format {found} by a newer Clarify. Upgrade.")
