"""What happened in a session's thread that the session has not heard. Discord never resends it."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import NamedTuple

import discord
from discord.http import Route
from discord.utils import parse_time, snowflake_time

from core.base.limits import InputError
from core.base.people import Person
from core.cards.parts import ROOT
from core.parsing.flags import has_flags
from core.state.events import Said
from core.state.session import Session
from workers.delivery.discord import limits, markup, reading, words
from workers.delivery.discord.render import Json
from workers.delivery.discord.rest import Rest
from workers.delivery.posting import Sent

NOBODY = Person(id="", name="")
"""Discord does not say whose a deleted message was."""


class Missed(NamedTuple):
    said: Said
    event_id: str
    """The same as the listener's, so that whichever comes second is dropped."""


async def find(rest: Rest, session: Session, thread: str) -> list[Missed]:
    """Deletions, whose time is unknown, and then messages and edits in order."""
    if not (ROOT in session.receipts and session.receipts[ROOT].messages):
        return []
    root = Sent.parse(session.receipts[ROOT].messages[0])
    messages = [message async for message in _typed(rest, root, thread)]
    gone = _behind_ballots(session) - {message["id"] for message in messages}
    deleted = [
        Missed(
            Said(person=NOBODY, text="", at=time.time(), message=message, deleted=True),
            words.deletion_id(message),
        )
        for message in sorted(gone)
        # The history that was read has an end, so absence from it proves nothing.
        if not any([await rest.message(place, message) for place in {thread, root.channel}])
    ]
    unheard = [message for message in messages if _at(message) > _known(session, message)]
    unheard.sort(key=lambda m: (_at(m) if _is_edit(session, m) else _created(m), int(m["id"])))
    names, own_roles = await _names(rest, session, unheard)
    said = [await _said(rest, session, message, names, own_roles) for message in unheard]
    return [*deleted, *filter(None, said)]


async def _typed(rest: Rest, root: Sent, thread: str) -> AsyncIterator[Json]:
    """The thread since the session began, and replies to its first message in the channel."""
    depths = {root.channel: limits.HISTORY_PAGE} | {thread: reading.LONGEST_THREAD}
    for channel, depth in depths.items():
        async for message in rest.history(channel, depth):
            if int(message["id"]) <= int(root.id):
                break
            is_ours = channel == thread or _replied_to(message).get("id") == root.id
            by_app = message["author"].get("bot") or message.get("webhook_id")
            if is_ours and message["type"] in words.SPOKEN and not by_app:
                yield message


async def _said(
    rest: Rest, session: Session, message: Json, names: dict[int, str], own_roles: set[int]
) -> Missed | None:
    if words.is_blanked(message):
        return None
    content = message["content"]
    addressed = (
        session.direct
        or int(rest.user_id) in markup.mentioned_ids(content)
        or not own_roles.isdisjoint(markup.mentioned_ids(content, "@&"))
        or _replied_to(message).get("author", {}).get("id") == rest.user_id
    )
    if paste := words.long_paste(message):
        with suppress(InputError):
            message = words.with_paste(message, await reading.download(rest, paste))
    person, text, mentions, forwarded, attachments = words.read(message, names)
    edited = _is_edit(session, message)
    for_the_channel = addressed and (has_flags(text) or text == "list")
    if for_the_channel or not (text or forwarded or attachments or edited):
        return None
    said = Said(
        # History has no nicknames.
        person=person.but(name=session.people.get(person.id, person.name)),
        text=text,
        at=_at(message),
        message=message["id"],
        mentions=mentions,
        attachments=attachments,
        addressed=addressed,
        edited=edited,
        forwarded=forwarded,
    )
    return Missed(said, words.event_id(message["id"], parse_time(message["edited_timestamp"])))


async def _names(
    rest: Rest, session: Session, messages: list[Json]
) -> tuple[dict[int, str], set[int]]:
    """The roles' and channels' names if any is mentioned, and the bot's own roles."""
    names, own, server = {}, set(), session.place.workspace
    text = "" if session.direct else "\n".join(map(words.raw_text, messages))
    for sigil, kind in (("@&", "roles"), ("#", "channels")):
        if markup.mentioned_ids(text, sigil):
            with suppress(discord.NotFound, discord.Forbidden):
                route = Route("GET", "/guilds/{guild_id}/" + kind, guild_id=server)
                for each in await rest.call(route):
                    names[int(each["id"])] = each["name"]
                    if (each.get("tags") or {}).get("bot_id") == rest.user_id:
                        own.add(int(each["id"]))
    return names | dict.fromkeys((int(rest.user_id), *own), ""), own


def _behind_ballots(session: Session) -> set[str]:
    live = (asked for asked in session.asked.values() if asked.live)
    ballots = (ballot for asked in live for ballot in asked.ballots.values())
    standing = (ballot for ballot in ballots if ballot.chooses or ballot.unsure)
    return {ballot.message for ballot in standing if ballot.message}


def _known(session: Session, message: Json) -> float:
    return session.heard.get(message["id"], session.heard_since)


def _is_edit(session: Session, message: Json) -> bool:
    """A message that was both written and edited unheard is simply new."""
    return _created(message) <= _known(session, message)


def _created(message: Json) -> float:
    return snowflake_time(int(message["id"])).timestamp()


def _at(message: Json) -> float:
    edited = parse_time(message["edited_timestamp"])
    return edited.timestamp() if edited else _created(message)


def _replied_to(message: Json) -> Json:
    return message.get("referenced_message") or {}
