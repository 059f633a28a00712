"""What happened in a session's thread that the session has not heard. Discord never resends it."""

import time
from collections.abc import AsyncIterator

import discord

from core.base.people import Person
from core.cards.parts import ROOT
from core.parsing.flags import has_flags
from core.state.events import Said
from core.state.session import Session
from workers.delivery.discord import limits, reading, words
from workers.delivery.discord.rest import Rest
from workers.delivery.posting import Sent

NOBODY = Person(id="", name="")
"""Discord does not say whose a deleted message was."""

Missed = tuple[Said, str]


async def find(rest: Rest, session: Session, thread: str) -> list[Missed]:
    """Deletions, whose time is unknown, and then messages and edits in order."""
    if not (ROOT in session.receipts and session.receipts[ROOT].messages):
        return []
    root = Sent.parse(session.receipts[ROOT].messages[0])
    messages = [message async for message in _typed(rest, root, thread)]
    gone = _behind_ballots(session) - {str(message.id) for message in messages}
    deletion = Said(person=NOBODY, text="", at=time.time(), deleted=True)
    deleted = [
        (deletion.but(message=message), words.deletion_id(message))
        for message in sorted(gone)
        # The history that was read has an end, so absence from it proves nothing.
        if not any([await rest.message(place, message) for place in {thread, root.channel}])
    ]
    unheard = [message for message in messages if words.time_of(message) > _known(session, message)]
    unheard.sort(key=lambda m: (m.edited_at if _is_edit(session, m) else m.created_at, m.id))
    names = await reading.forwarded_names(rest, unheard)
    if unheard and not session.direct:
        # A message from history does not say which server it is in.
        server = await rest.server(int(session.place.workspace))
        for message in unheard:
            message.guild = server
    said = [await _said(session, message, rest.user_id, names) for message in unheard]
    return [*deleted, *filter(None, said)]


async def _typed(rest: Rest, root: Sent, thread: str) -> AsyncIterator[discord.Message]:
    """The thread since the session began, and replies to its first message in the channel."""
    depths = {root.channel: limits.HISTORY_PAGE} | {thread: reading.LONGEST_THREAD}
    for channel, depth in depths.items():
        async for message in rest.channel(channel).history(limit=depth):
            if message.id <= int(root.id):
                break
            to_root = (target := words.replied_to(message, rest.user_id)) and target.id
            if (channel == thread or to_root == int(root.id)) and words.is_by_a_person(message):
                yield message


async def _said(
    session: Session, message: discord.Message, bot: int, names: dict[int, str]
) -> Missed | None:
    addressed, edited = words.is_addressed(message, bot), _is_edit(session, message)
    said, person = (
        words.read(await words.as_typed(message), bot, names),
        words.person(message.author),
    )
    for_the_channel = addressed and (has_flags(said.text) or said.text == "list")
    if for_the_channel or words.is_blanked(message) or not (any(said) or edited):
        return None
    event = Said(
        # History has no nicknames.
        person=person.but(name=session.people.get(person.id, person.name)),
        at=words.time_of(message),
        message=str(message.id),
        addressed=addressed,
        edited=edited,
        **said._asdict(),
    )
    return event, words.event_id(message)


def _behind_ballots(session: Session) -> set[str]:
    live = (asked for asked in session.asked.values() if asked.live)
    ballots = (ballot for asked in live for ballot in asked.ballots.values())
    standing = (ballot for ballot in ballots if ballot.chooses or ballot.unsure)
    return {ballot.message for ballot in standing if ballot.message}


def _known(session: Session, message: discord.Message) -> float:
    return session.heard.get(str(message.id), session.heard_since)


def _is_edit(session: Session, message: discord.Message) -> bool:
    """A message that was both written and edited unheard is simply new."""
    return message.created_at.timestamp() <= _known(session, message)
