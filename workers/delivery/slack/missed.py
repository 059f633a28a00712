"""Votes typed, edited or deleted in an outage. Slack resends an event for only six minutes."""

import time

from core.base.people import Person
from core.cards.parts import ROOT
from core.context.documents import storable
from core.parsing.commands import parse_command
from core.parsing.flags import has_flags
from core.state.events import Said
from core.state.session import Session
from workers.delivery.posting import Sent
from workers.delivery.slack import markup
from workers.delivery.slack.api import Json, RefusedError, SlackApi
from workers.delivery.slack.directory import Directory
from workers.delivery.slack.posting import replies

_NAME_SECONDS = 10


def find(
    api: SlackApi, directory: Directory, session: Session, thread: str
) -> list[tuple[Said, str]]:
    """Each with an event id. That of a new message is the listener's, so that it counts once."""
    root = session.receipts.get(ROOT)
    # In a direct message, answers are typed outside the thread too.
    if session.direct or not (root and root.messages):
        return []
    try:
        found = {it["ts"]: it for it in replies(api, session.place.channel, thread)}
    except RefusedError:
        # Waiting would not lift it, and Slack has sent its events unless the outage was long.
        return []
    if thread not in found:
        # Without its root it is no whole listing, so what it lacks need not have been deleted.
        return []
    cast = {
        ballot.message
        for asked in session.asked.values()
        for ballot in asked.ballots.values()
        if asked.live and ballot.message in session.heard
    }
    began, nobody = float(Sent.parse(root.messages[0]).id), Person(id="", name="")
    missed = [
        Said(person=nobody, text="", at=time.time(), message=ts, deleted=True)
        for ts in sorted(cast - found.keys())
    ]
    for ts, message in found.items():
        is_spoken = "bot_id" not in message and message.get("subtype") in markup.SPOKEN
        known = session.heard.get(ts, session.heard_since)
        if is_spoken and float(ts) > began and _time_of(message) > known:
            said = _said(api, directory, message).but(edited=float(ts) <= known)
            if ts in cast or _may_be_vote(said.text):
                missed.append(said)
    return [(said, _event_id(session, said)) for said in missed]


def _said(api: SlackApi, directory: Directory, message: Json) -> Said:
    user, source = message["user"], markup.source(message)
    directory.look_up([user, *markup.mentions(source)], _NAME_SECONDS)
    return Said(
        person=directory.person(user),
        text=storable(directory.plain(source)),
        at=_time_of(message),
        message=message["ts"],
        addressed=api.me.user in markup.mentions(source),
        guest=directory.profile(user).guest,
    )


def _may_be_vote(text: str) -> bool:
    """Other commands are not obeyed late, and may have been for an earlier session here."""
    if command := parse_command(text):
        return command.name in ("accept", "stay")
    return text.strip() not in ("", "list") and not has_flags(text)


def _time_of(message: Json) -> float:
    return max(float(message["ts"]), float(message.get("edited", {}).get("ts", 0)))


def _event_id(session: Session, said: Said) -> str:
    change = f":{said.at:.6f}" if said.edited or said.deleted else ""
    return f"{session.place.workspace}:{session.place.channel}:{said.message}{change}"
