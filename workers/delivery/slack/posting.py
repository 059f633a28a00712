"""One attempt to put a card into Slack, which takes over whatever earlier attempts left there."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from string import digits
from typing import NamedTuple, Self

from core.cards.parts import Card
from workers.base.errors import TryLaterError
from workers.delivery.base import Address
from workers.delivery.slack import render
from workers.delivery.slack.api import Json, RefusedError, SlackApi, pages, sorted_failures
from workers.delivery.slack.private import LITERAL

METADATA_TYPE = "clarify_card"
_HISTORY_SEARCHED = 1_000
_UPLOAD_APPEARS_SECONDS = 3
_BEYOND_EDITING = {"message_not_found", "cant_update_message", "edit_window_closed"}


class Sent(NamedTuple):
    """One entry of a receipt."""

    ts: str
    digest: str
    pinged: Sequence[str] = ()
    """An edit keeps their mentions, lest it take the badge from those who have yet to look."""

    def __str__(self) -> str:
        return " ".join((self.ts, self.digest, *self.pinged))

    @classmethod
    def parse(cls, entry: str) -> Self:
        ts, digest, *pinged = entry.split()
        return cls(ts, digest, pinged)


def replies(api: SlackApi, channel: str, thread: str) -> list[Json]:
    found = pages(
        api.conversations_replies, "messages", channel=channel, ts=thread, include_all_metadata=True
    )
    # Every page begins with the root again.
    return list({message["ts"]: message for message in found}.values())


class Posting:
    """Each message carries its session, card and part as metadata, by which it is found again."""

    def __init__(self, api: SlackApi, address: Address, card: Card, thread: str) -> None:
        self.address = address
        self.card = card
        self.thread = thread
        self._api = api
        self._channel = address.place.channel
        self._searched = False
        self._earlier: dict[str, str] = {}
        """The `ts` of each part that was found, until it is used."""
        self._uploads: list[Json] = []

    def find_earlier(self) -> None:
        if self._searched:
            return
        self._searched = True
        if not self.thread:
            history = pages(
                self._api.conversations_history,
                "messages",
                channel=self._channel,
                include_all_metadata=True,
            )
            roots = self._ours(islice(history, _HISTORY_SEARCHED))
            self.thread = next((root["ts"] for root in roots if self._part(root) == "0"), "")
        if self.thread:
            for message in self._ours(replies(self._api, self._channel, self.thread)):
                if part := self._part(message):
                    self._earlier[part] = message["ts"]
                elif "files" in message:
                    self._uploads.append(message)

    def posted_files(self) -> list[Json] | None:
        """The uploads between this card and the next of its kind. None if it was never posted."""
        files: list[Json] | None = None
        thread = replies(self._api, self._channel, self.thread) if self.thread else []
        kind = self.card.key.rstrip(digits)
        for message in self._ours(thread):
            key = message.get("metadata", {}).get("event_payload", {}).get("card", "")
            if self._part(message):
                files = files or []
            elif files is not None:
                if key and key.rstrip(digits) == kind:
                    break
                files += message.get("files", ())
        return files

    def show(self, part: str, message: Json, pinged: Sequence[str] = ()) -> Sent:
        """Post a part, or bring it up to date if it is there already."""
        if part in self._earlier:
            found = Sent(self._earlier.pop(part), "", pinged)
            if revised := self.revise(found, message):
                return revised
        ts = self._post(part, render.mentioning(pinged, message))
        return Sent(ts, render.digest(message), pinged)

    def add(self, part: str, message: Json) -> None:
        """Post a part that never changes."""
        if part not in self._earlier:
            self._post(part, message)

    def revise(self, sent: Sent, message: Json) -> Sent | None:
        """None if the message was deleted, or can no longer be edited."""
        digest = render.digest(message)
        if digest != sent.digest:
            content = render.mentioning(sent.pinged, message)
            try:
                self._api.chat_update(channel=self._channel, ts=sent.ts, **content)
            except RefusedError as refusal:
                if refusal.code in _BEYOND_EDITING:
                    return None
                raise
        return sent._replace(digest=digest)

    def delete(self, ts: str) -> None:
        try:
            self._api.chat_delete(channel=self._channel, ts=ts)
        except RefusedError as refusal:
            if refusal.code != "message_not_found":
                raise

    def delete_left_over(self) -> None:
        """An earlier revision may have needed more messages."""
        for part, ts in self._earlier.items():
            if part.isdigit():
                self.delete(ts)

    def attach_files(self, after: str) -> None:
        """An upload carries no metadata, so it is known by its names and its place."""
        files = self.card.files
        shared = {
            file.get("title") for m in self._uploads if m["ts"] > after for file in m["files"]
        }
        if all(file.name in shared for file in files):
            return
        if "file-0" in self._earlier or not self._upload():
            for index, message in enumerate(render.files_as_text(files)):
                self.add(f"file-{index}", message)

    def _upload(self) -> bool:
        uploads = [
            {"filename": file.name, "title": file.name, "content": file.content}
            for file in self.card.files
        ]
        try:
            with sorted_failures():
                self._api.files_upload_v2(
                    file_uploads=uploads, channel=self._channel, thread_ts=self.thread
                )
        except RefusedError:
            return False
        except TryLaterError as error:
            # An upload's message appears late, and a retry must be able to find it.
            error.delay = max(error.delay, _UPLOAD_APPEARS_SECONDS)
            raise
        return True

    def _post(self, part: str, message: Json) -> str:
        payload = {"session": self.address.session, "card": self.card.key, "part": part}
        reply = self._api.chat_postMessage(
            channel=self._channel,
            thread_ts=self.thread or None,
            metadata={"event_type": METADATA_TYPE, "event_payload": payload},
            **message,
            **LITERAL,
        )
        ts: str = reply["ts"]
        if self.thread and reply["message"] and "thread_ts" not in reply["message"]:
            self._withdraw_if_stray(ts)
        self.thread = self.thread or ts
        return ts

    def _withdraw_if_stray(self, ts: str) -> None:
        """Slack may put a reply to a deleted thread in the channel, rather than refuse it."""
        try:
            self._api.conversations_replies(channel=self._channel, ts=self.thread, limit=1)
        except RefusedError:
            self.delete(ts)
            raise

    def _ours(self, messages: Iterable[Json]) -> Iterator[Json]:
        me = self._api.me
        return (m for m in messages if m.get("user") == me.user or m.get("bot_id") == me.bot)

    def _part(self, message: Json) -> str:
        match message.get("metadata", {}).get("event_payload"):
            case {"session": self.address.session, "card": self.card.key, "part": str(part)}:
                return part
        return ""
