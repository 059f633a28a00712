"""A card's messages in Slack. Each carries its session, card and part as metadata."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from string import digits
from typing import NamedTuple

from core.base.people import Attachment
from core.cards.parts import ROOT, Card, Receipt
from workers.base.errors import TryLaterError
from workers.delivery.base import Address
from workers.delivery.paging import batches
from workers.delivery.posting import Board, Sent
from workers.delivery.slack import limits, render
from workers.delivery.slack.api import (
    BarredError,
    Json,
    RefusedError,
    SlackApi,
    pages,
    sorted_failures,
)
from workers.delivery.slack.private import LITERAL, Recipient, private_messages, whisper

METADATA_TYPE = "clarify_card"
_HISTORY_SEARCHED = 1_000
_UPLOAD_APPEARS_SECONDS = 3
_BEYOND_EDITING = {"message_not_found", "cant_update_message", "edit_window_closed"}


class Part(NamedTuple):
    mark: str
    content: Json
    comes_back: bool = True

    @property
    def digest(self) -> str:
        return render.digest(self.content)


def replies(api: SlackApi, channel: str, thread: str) -> list[Json]:
    found = pages(
        api.conversations_replies, "messages", channel=channel, ts=thread, include_all_metadata=True
    )
    # Every page begins with the root again.
    return list({message["ts"]: message for message in found}.values())


class SlackBoard(Board[Part]):
    def __init__(self, api: SlackApi, address: Address, card: Card) -> None:
        self._api, self._address, self.card = api, address, card
        self._channel, self.thread = address.place.channel, address.thread
        self._read: list[Json] = []
        users = list(dict.fromkeys(person.id for person in card.notify))
        self._pinged = {"0": users[: limits.MENTIONS]}
        crowd = batches(users[limits.MENTIONS :], limits.CROWD_MENTIONS)
        self.texts = _numbered("", render.messages(address.session, card))
        self.pings_after = _numbered("ping-", map(render.mentioning, crowd))
        self.uploads = [Part("upload", {})] if card.files else []

    def text_mark(self, index: int) -> str:
        return str(index)

    def as_text(self, upload: Part) -> Sequence[Part]:
        return _numbered("file-", render.files_as_text(self.card.files))

    def find(self, back_to: Part) -> dict[Hashable, Sent]:
        if not self.thread:
            return {"0": self._sent(root)} if (root := self._in_channel(self.card.key)) else {}
        ours = self._replies()
        found: dict[Hashable, Sent] = {self._mark(m): self._sent(m) for m in ours if self._mark(m)}
        if first := found.get("0"):
            # An upload carries no metadata, so it is known by its names and its place.
            names = {f.get("title") for m in ours if m["ts"] > first.id for f in m.get("files", ())}
            if all(file.name in names for file in self.card.files):
                found["upload"] = first
        return found

    def posted_files(self) -> list[Attachment] | None:
        """The uploads between this card and the next of its kind."""
        try:
            self.thread = self.thread or self._in_channel(ROOT).get("ts", "")
            messages = self._replies() if self.thread else []
        except RefusedError as refusal:
            if refusal.code == "thread_not_found":
                return None
            raise
        files: list[Attachment] | None = None
        kind = self.card.key.rstrip(digits)
        for message in messages:
            key = message.get("metadata", {}).get("event_payload", {}).get("card", "")
            if self._mark(message):
                files = files or []
            elif files is not None:
                if key and key.rstrip(digits) == kind:
                    break
                for file in message.get("files", ()):
                    files.append(Attachment(name=file.get("name", ""), size=0, handle=file["id"]))
        return files

    def post_privately(self) -> Receipt:
        """An ephemeral message cannot be looked for, and is better shown twice than never."""
        assert self.card.only_for
        to = Recipient(self.card.only_for.id, "", self._channel, self.thread)
        try:
            for message in private_messages(self._address.session, self.card):
                whisper(self._api, to, message)
        except RefusedError as refusal:
            # One person who cannot be reached is no reason to hold up everyone's session.
            if isinstance(refusal, BarredError):
                raise
        link = self.link(Sent(self.thread))
        return Receipt(revision=self.card.revision, thread=self.thread, link=link)

    def send(self, part: Part, *, in_edit: bool = False) -> Sent:
        payload = {"session": self._address.session, "card": self.card.key, "part": part.mark}
        pinged = self._pinged.get(part.mark, ())
        reply = self._api.chat_postMessage(
            channel=self._channel,
            thread_ts=self.thread or None,
            metadata={"event_type": METADATA_TYPE, "event_payload": payload},
            **render.mentioning(pinged, part.content),
            **LITERAL,
        )
        sent = Sent(reply["ts"], part.digest, pinged=pinged)
        if self.thread and reply["message"] and "thread_ts" not in reply["message"]:
            # Slack may put a reply to a deleted thread in the channel, rather than refuse it.
            try:
                self._api.conversations_replies(channel=self._channel, ts=self.thread, limit=1)
            except RefusedError:
                self.delete(sent)
                raise
        return sent

    def rewrite(self, sent: Sent, part: Part) -> bool:
        content = render.mentioning(sent.pinged, part.content)
        try:
            self._api.chat_update(channel=self._channel, ts=sent.id, **content)
        except RefusedError as refusal:
            if refusal.code in _BEYOND_EDITING:
                return False
            raise
        return True

    def delete(self, sent: Sent) -> None:
        try:
            self._api.chat_delete(channel=self._channel, ts=sent.id)
        except RefusedError as refusal:
            if refusal.code != "message_not_found":
                raise

    def empty(self) -> None:
        for message in self._replies():
            for file in message.get("files", ()):
                self._api.files_delete(file=file["id"])
            if message["ts"] != self.thread:
                self.delete(self._sent(message))

    def upload(self, part: Part) -> bool:
        files = [
            {"filename": f.name, "title": f.name, "content": f.content} for f in self.card.files
        ]
        try:
            with sorted_failures():
                self._api.files_upload_v2(
                    file_uploads=files, channel=self._channel, thread_ts=self.thread
                )
        except RefusedError:
            return False
        except TryLaterError as error:
            # An upload's message appears late, and a retry must be able to find it.
            error.delay = max(error.delay, _UPLOAD_APPEARS_SECONDS)
            raise
        return True

    def open_thread(self, root: Sent) -> str:
        return root.id

    def link(self, sent: Sent) -> str:
        return permalink(self._api, self._channel, self.thread, sent.id)

    def _in_channel(self, key: str) -> Json:
        """The first message of that card. Empty if there is none."""
        read = self._api.conversations_history
        history = pages(read, "messages", channel=self._channel, include_all_metadata=True)
        ours = self._ours(islice(history, _HISTORY_SEARCHED))
        return next((message for message in ours if self._mark(message, key) == "0"), {})

    def _replies(self) -> list[Json]:
        """Read once, since Slack limits this call tightly."""
        self._read = self._read or replies(self._api, self._channel, self.thread)
        return list(self._ours(self._read))

    def _ours(self, messages: Iterable[Json]) -> Iterable[Json]:
        me = self._api.me
        return (m for m in messages if m.get("user") == me.user or m.get("bot_id") == me.bot)

    def _sent(self, message: Json) -> Sent:
        return Sent(message["ts"], pinged=self._pinged.get(self._mark(message), ()))

    def _mark(self, message: Json, key: str = "") -> str:
        match message.get("metadata", {}).get("event_payload"):
            case {"session": self._address.session, "card": card, "part": str(part)}:
                return part if card == (key or self.card.key) else ""
        return ""


def permalink(api: SlackApi, channel: str, thread: str, ts: str) -> str:
    link = f"{api.me.url}archives/{channel}/p{ts.replace('.', '')}"
    return link if ts == thread else f"{link}?thread_ts={thread}&cid={channel}"


def _numbered(prefix: str, messages: Iterable[Json]) -> list[Part]:
    return [Part(f"{prefix}{index}", message) for index, message in enumerate(messages)]
