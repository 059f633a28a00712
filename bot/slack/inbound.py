"""Slack's payloads as Origins and Messages."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.desk.origin import Message, Origin
from core.base.people import Person, Place
from workers.delivery.handles import ReplyTo, Stretch
from workers.delivery.slack import enclosures, markup
from workers.delivery.slack.api import Identity, Json, SlackApi, is_direct
from workers.delivery.slack.directory import SLACKBOT, Directory
from workers.delivery.slack.private import Recipient


@dataclass(frozen=True)
class Incoming:
    """A person's message, before any name has been looked up."""

    place: Place
    message: Json
    text: str
    addressed: bool
    thread: str
    changed_at: str = ""
    deleted: bool = False

    @property
    def recipient(self) -> Recipient:
        # Not `self.thread`: a private reply in a thread with no replies would go unseen.
        thread = self.message.get("thread_ts", "")
        return Recipient(self.message["user"], channel=self.place.channel, thread=thread)


class Inbound:
    """All but `incoming` may wait a moment for Slack to say who somebody is."""

    def __init__(self, me: Identity, directory: Directory, api: SlackApi) -> None:
        self._me = me
        self._directory = directory
        self._api = api

    def incoming(self, event: Json) -> Incoming | None:
        """The same for a mention's two events, `message` and `app_mention`."""
        message, changed_at = event, ""
        deleted = event.get("subtype") == "message_deleted"
        if deleted:
            message, changed_at = event.get("previous_message", {}), event["ts"]
            if not _is_reply(message):
                return None
        elif event.get("subtype") == "message_changed":
            message, changed_at = event["message"], event["ts"]
            if not _is_rewritten_reply(message, event.get("previous_message", {})):
                return None
        elif "edited" in event:
            # An edit that mentions the bot comes as `message_changed` too.
            return None
        is_bot = "bot_id" in message or message.get("user") in {None, SLACKBOT, self._me.user}
        if is_bot or message.get("subtype") not in markup.SPOKEN:
            return None
        text, direct = "" if deleted else markup.source(message), is_direct(event["channel"])
        return Incoming(
            place=self._place(event["channel"]),
            message=message,
            text=text,
            addressed=(direct and not deleted) or self._me.user in markup.mentions(text),
            thread=message.get("thread_ts") or ("" if direct else message["ts"]),
            changed_at=changed_at,
            deleted=deleted,
        )

    def message(self, incoming: Incoming) -> tuple[Origin, Message]:
        user, ts = incoming.message["user"], incoming.message["ts"]
        content = {} if incoming.deleted else incoming.message
        enclosed = enclosures.enclosed(content)
        self._directory.learn(user, incoming.message.get("user_profile", {}).get("name"))
        if incoming.addressed:
            self._directory.vet(user, self._named(incoming.text, enclosed))
        else:
            self._directory.glance([user, *self._named(incoming.text, enclosed)])
        event_id = ":".join(
            filter(None, (self._me.team, incoming.place.channel, ts, incoming.changed_at))
        )
        team = incoming.message.get("user_team")
        origin = self._origin(incoming.recipient, event_id, incoming.changed_at or ts, team)
        is_reply, before = incoming.thread not in {"", ts}, Stretch("slack", incoming.thread, ts)
        return replace(origin, thread=incoming.thread), replace(
            self._written(incoming.text, enclosed, enclosures.files(content)),
            id=ts,
            addressed=incoming.addressed,
            edited=bool(incoming.changed_at) and not incoming.deleted,
            deleted=incoming.deleted,
            conversation=str(before) if incoming.addressed and is_reply else "",
        )

    def command(self, body: Json) -> tuple[Origin, Message, Recipient]:
        text = markup.unstruck(body.get("text", ""))
        self._directory.learn(body["user_id"], body.get("user_name"))
        self._directory.vet(body["user_id"], self._named(text))
        sender = Recipient(body["user_id"], body.get("response_url", ""), body["channel_id"])
        origin = self._origin(sender, body.get("trigger_id") or f"command:{time.time_ns()}")
        return origin, self._written(text), sender

    def shortcut(self, body: Json) -> tuple[Origin, Message, Recipient]:
        message, sender = body["message"], self._actor(body)
        if message.get("user") == sender.user:
            text, enclosed = markup.source(message), enclosures.enclosed(message)
        else:
            # A flag in somebody else's words must not run with this person's rights.
            text, enclosed = "", enclosures.whole(message)
        self._directory.vet(sender.user, self._named(text, enclosed))
        thread = sender.thread or message["ts"]
        origin = self._origin(sender, body["trigger_id"], body.get("action_ts"), _team(body))
        written = self._written(text, enclosed, enclosures.files(message))
        return (
            replace(origin, thread=thread),
            replace(written, id=message["ts"], conversation=str(Stretch("slack", thread))),
            sender,
        )

    def click(self, body: Json, chosen: Sequence[str]) -> tuple[Origin, Recipient]:
        sender = self._actor(body)
        if chosen:
            self._directory.vet(sender.user, chosen)
        else:
            self._directory.glance([sender.user])
        at = body["actions"][0].get("action_ts")
        origin = self._origin(sender, f"{sender.user}:{body['trigger_id']}", at, _team(body))
        if not sender.thread and not body.get("container", {}).get("is_ephemeral"):
            # A root card is not marked as a thread until it has a reply.
            origin = replace(origin, thread=body.get("message", {}).get("ts", ""))
        return origin, sender

    def submission(
        self, body: Json, opened_by: Recipient, message: Message, files: Iterable[Json]
    ) -> tuple[Origin, Message]:
        self._directory.vet(self._actor(body).user)
        origin = self._origin(opened_by, f"view:{body['view']['id']}", team=_team(body))
        return origin, replace(message, attachments=enclosures.attachments(self._api, files))

    def people(self, users: Iterable[str]) -> tuple[Person, ...]:
        directory = self._directory
        return tuple(
            directory.person(user)
            for user in users
            if user != self._me.user and not directory.profile(user).bot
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

    def _origin(
        self, sender: Recipient, event_id: str, at: str | None = None, team: str | None = None
    ) -> Origin:
        """Commands and submissions carry no time of their own. `team` is the sender's."""
        profile = self._directory.profile(sender.user)
        # On Enterprise Grid, another workspace may be part of the same organisation.
        outsider = bool(team) and team != self._me.team and not self._me.enterprise
        return Origin(
            place=self._place(sender.channel),
            person=self._directory.person(sender.user),
            event_id=event_id,
            at=float(at) if at else time.time(),
            thread=sender.thread,
            direct=is_direct(sender.channel),
            reply_url=str(ReplyTo("slack", sender.user, sender.response_url)),
            guest=profile.guest or outsider,
            time_zone=profile.time_zone,
        )

    def _place(self, channel: str) -> Place:
        # In a shared channel, a payload's own team may be the guest's.
        return Place(platform="slack", workspace=self._me.team, channel=channel)

    def _named(self, *texts: str) -> list[str]:
        """Those mentioned. A handle that came with a mention serves until Slack says more."""
        mentioned = markup.mentions("\n".join(texts))
        for user, handle in mentioned.items():
            self._directory.learn(user, handle)
        return [user for user in mentioned if user != self._me.user]

    def _written(self, text: str, enclosed: str = "", files: Iterable[Json] = ()) -> Message:
        return Message(
            text=self._directory.plain(text),
            mentions=self.people(markup.mentions(text)),
            attachments=enclosures.attachments(self._api, files),
            addressed=True,
            forwarded=self._directory.plain(enclosed),
        )


def picked(action: Json) -> tuple[list[str], list[str]]:
    """A menu's values, and the ids chosen in a menu of people."""
    options = action.get("selected_options") or [action.get("selected_option")]
    user = action.get("selected_user")
    return [option["value"] for option in options if option], [user] if user else []


def _team(body: Json) -> str | None:
    team: str | None = body["user"].get("team_id")
    return team


def _is_reply(message: Json) -> bool:
    return bool(message.get("thread_ts", message.get("ts")) != message.get("ts"))


def _is_rewritten_reply(message: Json, before: Json) -> bool:
    """Link previews and reply counts change a message too. A request is not started twice."""
    return _is_reply(message) and "edited" in message and message.get("text") != before.get("text")
