"""Slack's payloads as Origins and Messages."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.origin import Message, Origin
from core.people import Attachment, Person, Place
from workers.delivery.slack import markup
from workers.delivery.slack.api import Identity, Json, is_direct
from workers.delivery.slack.directory import SLACKBOT, Directory
from workers.delivery.slack.private import Recipient


@dataclass(frozen=True)
class Said:
    """A person's message, before any name has been looked up."""

    place: Place
    message: Json
    text: str
    addressed: bool
    thread: str
    edited_at: str = ""

    @property
    def recipient(self) -> Recipient:
        # Not `self.thread`: a private reply in a thread with no replies would go unseen.
        thread = self.message.get("thread_ts", "")
        return Recipient(self.message["user"], channel=self.place.channel, thread=thread)


class Inbound:
    """Only `message` and `shortcut` may wait for Slack to give a name."""

    def __init__(self, me: Identity, directory: Directory) -> None:
        self._me = me
        self._directory = directory

    def said(self, event: Json) -> Said | None:
        """The same for a mention's two events, `message` and `app_mention`."""
        message, edited_at = event, ""
        if event.get("subtype") == "message_changed":
            message, edited_at = event["message"], event["ts"]
            if not _is_rewritten_reply(message, event.get("previous_message", {})):
                return None
        elif "edited" in event:
            # An edit that mentions the bot comes as `message_changed` too.
            return None
        is_bot = "bot_id" in message or message.get("user") in {None, SLACKBOT, self._me.user}
        if is_bot or message.get("subtype") not in markup.SPOKEN:
            return None
        text, direct = markup.source(message), is_direct(event["channel"])
        return Said(
            place=self._place(event["channel"]),
            message=message,
            text=text,
            addressed=direct or self._me.user in markup.mentions(text),
            thread=message.get("thread_ts") or ("" if direct else message["ts"]),
            edited_at=edited_at,
        )

    def message(self, said: Said) -> tuple[Origin, Message]:
        user, ts = said.message["user"], said.message["ts"]
        self._directory.learn(user, said.message.get("user_profile", {}).get("name"))
        self._look_up(said.text, user)
        event_id = ":".join(filter(None, (self._me.team, said.place.channel, ts, said.edited_at)))
        origin = self._origin(said.recipient, event_id, said.edited_at or ts)
        is_reply = said.thread not in {"", ts}
        return replace(origin, thread=said.thread), replace(
            self._written(said.text, said.message.get("files", ())),
            id=ts,
            addressed=said.addressed,
            edited=bool(said.edited_at),
            conversation=f"{said.thread}:{ts}" if said.addressed and is_reply else "",
        )

    def command(self, body: Json) -> tuple[Origin, Message, Recipient]:
        self._directory.learn(body["user_id"], body.get("user_name"))
        sender = Recipient(body["user_id"], body.get("response_url", ""), body["channel_id"])
        origin = self._origin(sender, body.get("trigger_id") or f"command:{time.time_ns()}")
        return origin, self._written(body.get("text", "")), sender

    def shortcut(self, body: Json) -> tuple[Origin, Message, Recipient]:
        message = body["message"]
        text, sender = markup.source(message), self._actor(body)
        self._look_up(text)
        thread = sender.thread or message["ts"]
        origin = self._origin(sender, body["trigger_id"], body.get("action_ts"))
        written = self._written(text, message.get("files", ()))
        return (
            replace(origin, thread=thread),
            replace(written, id=message["ts"], conversation=thread),
            sender,
        )

    def click(self, body: Json) -> tuple[Origin, Recipient]:
        sender = self._actor(body)
        at = body["actions"][0].get("action_ts")
        origin = self._origin(sender, f"{sender.user}:{body['trigger_id']}", at)
        if not sender.thread and not body.get("container", {}).get("is_ephemeral"):
            # A root card is not marked as a thread until it has a reply.
            origin = replace(origin, thread=body.get("message", {}).get("ts", ""))
        return origin, sender

    def submission(
        self, body: Json, opened_by: Recipient, text: str, files: Iterable[Json]
    ) -> tuple[Origin, Message]:
        self._actor(body)
        origin = self._origin(opened_by, f"view:{body['view']['id']}")
        return origin, Message(text.strip(), attachments=_attachments(files), addressed=True)

    def people(self, users: Iterable[str]) -> tuple[Person, ...]:
        directory = self._directory
        return tuple(
            directory.person(user)
            for user in users
            if user != self._me.user and not directory.is_bot(user)
        )

    def _actor(self, body: Json) -> Recipient:
        user = body["user"]
        self._directory.learn(user["id"], user.get("username") or user.get("name"))
        thread = body.get("message", {}).get("thread_ts")
        return Recipient(
            user["id"],
            body.get("response_url", ""),
            (body.get("channel") or {}).get("id", ""),
            thread or body.get("container", {}).get("thread_ts", ""),
        )

    def _origin(self, sender: Recipient, event_id: str, at: str | None = None) -> Origin:
        """Commands and submissions carry no time of their own."""
        return Origin(
            place=self._place(sender.channel),
            person=self._directory.person(sender.user),
            event_id=event_id,
            at=float(at) if at else time.time(),
            thread=sender.thread,
            direct=is_direct(sender.channel),
            reply_url=sender.reply_url,
        )

    def _place(self, channel: str) -> Place:
        # In a shared channel, a payload's own team may be the guest's.
        return Place(platform="slack", workspace=self._me.team, channel=channel)

    def _look_up(self, text: str, *others: str) -> None:
        self._directory.look_up({*markup.mentions(text), *others} - {self._me.user})

    def _written(self, text: str, files: Iterable[Json] = ()) -> Message:
        text = re.sub(rf"<@{self._me.user}(\|[^<>]*)?>[:,]?[ \xa0]?", "", text)
        mentioned = markup.mentions(text)
        for user, name in mentioned.items():
            if not self._directory.knows(user):
                self._directory.learn(user, name)
        return Message(
            text=markup.plain(text, lambda user: self._directory.person(user).name),
            mentions=self.people(mentioned),
            attachments=_attachments(files),
            addressed=True,
        )


def picked(action: Json) -> tuple[list[str], list[str]]:
    """A menu's values, and the ids chosen in a menu of people."""
    options = action.get("selected_options") or [action.get("selected_option")]
    user = action.get("selected_user")
    return [option["value"] for option in options if option], [user] if user else []


def _is_rewritten_reply(message: Json, before: Json) -> bool:
    """Link previews and reply counts change a message too. A request is not started twice."""
    is_reply = message.get("thread_ts", message["ts"]) != message["ts"]
    return is_reply and "edited" in message and message.get("text") != before.get("text")


def _attachments(files: Iterable[Json]) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(name=file.get("name") or file["id"], size=file.get("size", 0), handle=file["id"])
        for file in files
    )
