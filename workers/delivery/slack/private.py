"""Messages for one person's eyes."""

from contextlib import suppress
from typing import NamedTuple

from core.cards.parts import Card
from workers.delivery.slack import render
from workers.delivery.slack.api import Json, RefusedError, SlackApi, is_direct

LITERAL: Json = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
"""Arguments that keep Slack from making anything more of a post's text."""


class Recipient(NamedTuple):
    user: str
    response_url: str = ""
    channel: str = ""
    thread: str = ""


def private_messages(session: str, card: Card) -> list[Json]:
    """Files cannot be uploaded for one person, so they come as text."""
    return render.messages(session, card) + render.files_as_text(card.files)


def whisper(api: SlackApi, to: Recipient, message: Json) -> None:
    """Where the person acted or, if that was in no channel, by direct message."""
    where: Json = {"thread_ts": to.thread} if to.thread else {}
    if to.response_url:
        # First, because it needs no membership and is not rate-limited across voters.
        with suppress(RefusedError):
            api.respond(to.response_url, {**message, **where, "response_type": "ephemeral"})
            return
    if is_direct(to.channel):
        api.chat_postMessage(channel=to.channel, **where, **message, **LITERAL)
    elif to.channel:
        api.chat_postEphemeral(channel=to.channel, user=to.user, **where, **message)
    elif to.user:
        api.chat_postMessage(channel=to.user, **message, **LITERAL)
