"""Posting and editing a card on any platform, so that no part of it is lost or appears twice."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from core.base.limits import InputError
from core.base.people import Attachment
from core.cards.parts import ROOT, Card, Receipt
from workers.delivery.base import Address, Courier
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
        channel, _slash, rest = entry.partition("/") if "/" in entry else ("", "", entry)
        message, digest, *pinged = rest.replace("/", " ").split()
        return cls(message, digest, channel, pinged)


class Board(Protocol[P]):
    """A platform's layout of one card, and its calls. An empty `thread` means the channel."""

    texts: Sequence[P]
    pings_before: Sequence[P] = ()
    pings_after: Sequence[P] = ()
    uploads: Sequence[P]

    def text_mark(self, index: int) -> Hashable: ...

    def as_text(self, upload: P) -> Sequence[P]: ...

    def find(self, thread: str, back_to: P) -> dict[Hashable, Sent]:
        """What the bot has posted, by mark. It need not look at messages before `back_to`."""

    def send(self, thread: str, part: P, *, in_edit: bool = False) -> Sent:
        """A platform that drops repeats may answer with the message of an earlier revision."""

    def rewrite(self, sent: Sent, part: P) -> bool:
        """False if the message was deleted, or can no longer be edited."""

    def delete(self, sent: Sent) -> None: ...

    def empty(self, thread: str) -> None:
        """Delete the bot's replies and their files."""

    def upload(self, thread: str, part: P) -> bool:
        """False if files are refused."""

    def open_thread(self, root: Sent) -> str: ...

    def link(self, thread: str, sent: Sent) -> str: ...


class ChatCourier(Courier, ABC):
    @abstractmethod
    def _board(self, address: Address, card: Card) -> Board[Any]: ...

    @abstractmethod
    def _post_privately(self, address: Address, card: Card) -> Receipt | None:
        """None if the card should go in the thread after all."""

    @abstractmethod
    def _posted_files(self, address: Address, key: str) -> Iterable[Attachment] | None:
        """None if that card is not in the thread."""

    def post(self, address: Address, card: Card, *, unsure: bool) -> Receipt:
        is_private = card.only_for and not address.direct
        if is_private and (receipt := self._post_privately(address, card)):
            return receipt
        return _Attempt(self._board(address, card), card, address.thread).post(unsure=unsure)

    def edit(self, address: Address, card: Card, posted: Receipt) -> Receipt:
        if not posted.messages:
            return posted.but(revision=card.revision)
        board = self._board(address, card.but(files=(), notify=()))
        return _Attempt(board, card, posted.thread or address.thread).edit(posted)

    def remove(self, address: Address) -> None:
        board = self._board(address, Card(key=ROOT, title=address.title))
        if address.thread:
            board.empty(address.thread)
        if root := board.find("", board.texts[0]).get(board.text_mark(0)):
            board.delete(root)

    def posted_result(self, address: Address, key: str) -> bytes | None:
        if (files := self._posted_files(address, key)) is None:
            return None
        if artifact := next((f for f in files if fnmatchcase(f.name, "clarify-*.json")), None):
            with suppress(InputError):
                return self.download(artifact)
        return b""


class _Attempt:
    """One try at one card, which takes over whatever earlier tries left."""

    def __init__(self, board: Board[Any], card: Card, thread: str) -> None:
        self._board, self._revision, self._thread = board, card.revision, thread
        self._earlier: dict[Hashable, Sent] = {}

    def post(self, *, unsure: bool) -> Receipt:
        board, shown = self._board, []
        if not self._thread:
            if unsure:
                self._search(board.texts[0])
            shown.append(self._show(board.texts[0]))
            self._thread = board.open_thread(shown[0])
        if unsure:
            self._search((board.pings_before or board.texts)[0])
        self._send_once(board.pings_before)
        shown += map(self._show, board.texts[len(shown) :])
        # An earlier revision may have needed more messages.
        for index in range(len(shown), CARD_MESSAGES + len(self._earlier)):
            if surplus := self._earlier.get(board.text_mark(index)):
                board.delete(surplus)
        self._send_once(board.pings_after)
        for upload in board.uploads:
            self._attach(upload)
        return self._receipt(shown)

    def edit(self, posted: Receipt) -> Receipt:
        board, shown = self._board, []
        before = [Sent.parse(entry) for entry in posted.messages]
        if self._revision > posted.revision + 1:
            # A revision in between may be on show, if the reply to its edit was lost.
            before = [sent._replace(digest="") for sent in before]
        for index, part in enumerate(board.texts):
            if not (sent := self._update(before[index], part) if index < len(before) else None):
                # An earlier try at this edit may have posted it, and lost the reply.
                self._search(part)
                sent = self._show(part, in_edit=True)
            shown.append(sent)
        for surplus in before[len(shown) :]:
            board.delete(surplus)
        # A card that has grown too long may refer to a file that it was posted without.
        for upload in board.uploads:
            self._search(upload)
            self._attach(upload)
        return self._receipt(shown)

    def _search(self, back_to: Part) -> None:
        self._earlier |= self._board.find(self._thread, back_to)

    def _show(self, part: Part, *, in_edit: bool = False) -> Sent:
        if (found := self._earlier.get(part.mark)) and (updated := self._update(found, part)):
            return updated
        sent = self._board.send(self._thread, part, in_edit=in_edit)
        return self._update(sent, part) or sent

    def _update(self, sent: Sent, part: Part) -> Sent | None:
        """None if the part must be posted again."""
        digest = str(part.digest)
        if sent.digest == digest or self._board.rewrite(sent, part) or not part.comes_back:
            return sent._replace(digest=digest)
        return None

    def _send_once(self, parts: Iterable[Part]) -> None:
        for part in parts:
            if part.mark not in self._earlier:
                self._board.send(self._thread, part)

    def _attach(self, upload: Part) -> None:
        if upload.mark not in self._earlier:
            texts = self._board.as_text(upload)
            if texts[0].mark in self._earlier or not self._board.upload(self._thread, upload):
                self._send_once(texts)

    def _receipt(self, shown: list[Sent]) -> Receipt:
        return Receipt(
            revision=self._revision,
            messages=tuple(map(str, shown)),
            thread=self._thread,
            link=self._board.link(self._thread, shown[0]),
        )
