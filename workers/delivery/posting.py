"""Posting and editing a card on any platform, so that no part of it is lost or appears twice."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

from core.base.people import Attachment
from core.cards.parts import Card, Receipt
from workers.delivery.paging import CARD_MESSAGES


class Part(Protocol):
    """One message of a card, as a platform lays it out."""

    @property
    def mark(self) -> Hashable:
        """The same at every revision. The platform keeps it with the message."""

    @property
    def digest(self) -> object: ...

    @property
    def comes_back(self) -> bool:
        """Whether it is posted again if somebody has deleted it."""


P = TypeVar("P", bound=Part)


class Sent(NamedTuple):
    """A message, and the digest of what it shows. Receipts store these as text."""

    id: str
    digest: str = ""
    channel: str = ""
    """Only Discord needs it, since a thread there is a channel of its own."""
    pinged: Sequence[str] = ()
    """An edit keeps their mentions, lest it take the badge from those who have yet to look."""

    def __str__(self) -> str:
        if self.channel:
            return f"{self.channel}/{self.id}/{self.digest}"
        return " ".join((self.id, self.digest, *self.pinged))

    @classmethod
    def parse(cls, entry: str) -> Self:
        if "/" in entry:
            channel, message, digest = entry.split("/")
            return cls(message, digest, channel, [])
        message, digest, *pinged = entry.split()
        return cls(message, digest, pinged=pinged)


class Board(Protocol[P]):
    """One try at one card, which takes over whatever earlier tries left.

    A platform gives the card's layout and the calls. The order of those is the same for all.
    """

    card: Card
    thread: str
    """Empty for the channel."""
    texts: Sequence[P]
    pings_before: Sequence[P] = ()
    pings_after: Sequence[P] = ()
    uploads: Sequence[P]
    _earlier: Mapping[Hashable, Sent] = {}

    def text_mark(self, index: int) -> Hashable: ...

    def as_text(self, upload: P) -> Sequence[P]: ...

    def find(self, back_to: P) -> dict[Hashable, Sent]:
        """What the bot has posted, by mark. It need not look at messages before `back_to`."""

    def send(self, part: P, *, in_edit: bool = False) -> Sent:
        """A platform that drops repeats may answer with the message of an earlier revision."""

    def rewrite(self, sent: Sent, part: P) -> bool:
        """False if the message was deleted, or can no longer be edited."""

    def delete(self, sent: Sent) -> None: ...

    def empty(self) -> None:
        """Delete the bot's replies and their files."""

    def upload(self, part: P) -> bool:
        """False if files are refused."""

    def open_thread(self, root: Sent) -> str: ...

    def link(self, sent: Sent) -> str: ...

    def post_privately(self) -> Receipt | None:
        """None if the card should go in the thread after all."""

    def posted_files(self) -> Iterable[Attachment] | None:
        """None if the card is not in the thread."""

    def post(self, *, unsure: bool) -> Receipt:
        shown = []
        if not self.thread:
            if unsure:
                self._search(self.texts[0])
            shown.append(self._show(self.texts[0]))
            self.thread = self.open_thread(shown[0])
        if unsure:
            self._search((self.pings_before or self.texts)[0])
        self._send_once(self.pings_before)
        shown += map(self._show, self.texts[len(shown) :])
        # An earlier revision may have needed more messages.
        for index in range(len(shown), CARD_MESSAGES + len(self._earlier)):
            if surplus := self._earlier.get(self.text_mark(index)):
                self.delete(surplus)
        self._send_once(self.pings_after)
        for upload in self.uploads:
            self._attach(upload)
        return self._receipt(shown)

    def edit(self, posted: Receipt) -> Receipt:
        self.thread, shown = posted.thread or self.thread, []
        before = [Sent.parse(entry) for entry in posted.messages]
        if self.card.revision > posted.revision + 1:
            # A revision in between may be on show, if the reply to its edit was lost.
            before = [sent._replace(digest="") for sent in before]
        for index, part in enumerate(self.texts):
            if not (sent := self._update(before[index], part) if index < len(before) else None):
                # An earlier try at this edit may have posted it, and lost the reply.
                self._search(part)
                sent = self._show(part, in_edit=True)
            shown.append(sent)
        for surplus in before[len(shown) :]:
            self.delete(surplus)
        # A card that has grown too long may refer to a file that it was posted without.
        for upload in self.uploads:
            self._search(upload)
            self._attach(upload)
        return self._receipt(shown)

    def remove(self) -> None:
        if self.thread:
            self.empty()
        self.thread = ""
        if root := self.find(self.texts[0]).get(self.text_mark(0)):
            self.delete(root)

    def _search(self, back_to: P) -> None:
        self._earlier = {**self._earlier, **self.find(back_to)}

    def _show(self, part: P, *, in_edit: bool = False) -> Sent:
        if (found := self._earlier.get(part.mark)) and (updated := self._update(found, part)):
            return updated
        sent = self.send(part, in_edit=in_edit)
        return self._update(sent, part) or sent

    def _update(self, sent: Sent, part: P) -> Sent | None:
        """None if the part must be posted again."""
        digest = str(part.digest)
        if sent.digest == digest or self.rewrite(sent, part) or not part.comes_back:
            return sent._replace(digest=digest)
        return None

    def _send_once(self, parts: Iterable[P]) -> None:
        for part in parts:
            if part.mark not in self._earlier:
                self.send(part)

    def _attach(self, upload: P) -> None:
        if upload.mark not in self._earlier:
            texts = self.as_text(upload)
            if texts[0].mark in self._earlier or not self.upload(upload):
                self._send_once(texts)

    def _receipt(self, shown: list[Sent]) -> Receipt:
        messages, link = tuple(map(str, shown)), self.link(shown[0])
        return Receipt(
            revision=self.card.revision, messages=messages, thread=self.thread, link=link
        )
