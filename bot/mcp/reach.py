"""The channels that agents may reach, and the people they may name there."""

import re
from collections.abc import Iterable

from core.base.limits import InputError
from core.base.people import Person, Place
from core.base.refs import join
from core.state.session import Session
from workers.store.documents import Store

_CHANNEL = re.compile(r"slack:T[A-Z0-9]{1,20}:[CGD][A-Z0-9]{1,20}|discord:[0-9]{1,20}:[0-9]{1,20}")
_SESSION = re.compile(r"[0-9a-f]{1,64}")
# An id goes into mentions and keys as it stands, so only the platform's own form will do.
_PERSON = {
    "slack": (re.compile(r"[UW][A-Z0-9]{1,20}"), "a Slack member id, like U024BE7LH"),
    "discord": (re.compile(r"[1-9][0-9]{0,19}"), "a Discord user id, which is all digits"),
}


class Reach:
    def __init__(self, entries: Iterable[str]) -> None:
        self.places = {entry: _place(entry) for entry in entries}

    def place(self, channel: str) -> Place:
        if not self.places:
            raise InputError(
                "No channel is open to agents. The operator sets CLARIFY_MCP_CHANNELS."
            )
        if (found := self.places.get(channel.strip())) is None:
            raise InputError(f"That channel is not open to agents. Use {', '.join(self.places)}.")
        return found

    def refs(self, session_id: str) -> list[str]:
        """Where a session of that id could be."""
        scopes = sorted({place.scope for place in self.places.values()})
        return [join(scope, session_id) for scope in scopes if _SESSION.fullmatch(session_id)]

    def session(self, store: Store, session_id: str) -> Session:
        """A session of any other channel is, to an agent, one that does not exist."""
        for session in map(store.load, self.refs(session_id)):
            if session and session.place.key in self.places and session.status != "closed":
                return session
        raise InputError(
            "Session not found. The id may be wrong, the session expired or forgotten, "
            "or the bot unable to post in its channel."
        )


def person_in(place: Place, person_id: str, name: str) -> Person:
    form, description = _PERSON[place.platform]
    if not form.fullmatch(person_id):
        raise InputError(f"The id of {name} must be {description}.")
    return Person(id=person_id, name=name)


def _place(entry: str) -> Place:
    if entry.startswith("slack:E"):
        # The listener files everything under the workspace, and would find no such session.
        raise InputError(
            f"CLARIFY_MCP_CHANNELS holds “{entry}”, with an Enterprise Grid organisation's id. "
            "Use the workspace's, which starts with T: the team_id that Slack's auth.test gives "
            "for the bot's token."
        )
    if not _CHANNEL.fullmatch(entry):
        raise InputError(
            f"CLARIFY_MCP_CHANNELS holds “{entry}”. Write each channel with ids, "
            "as slack:TEAM_ID:CHANNEL_ID or discord:SERVER_ID:CHANNEL_ID."
        )
    return Place.read(entry)
