"""The interface between the workers and a chat platform."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from core.base.limits import InputError
from core.base.people import Attachment, Place, Remark
from core.cards.parts import ROOT, Card, Receipt
from core.state.events import Said
from core.state.session import Session
from workers.delivery.posting import Board

SIGN_PATIENCE = 1
"""Seconds. The next card may be waiting behind the sign."""


@dataclass(frozen=True)
class Address:
    """Where a session's cards go."""

    session: str
    place: Place
    thread: str
    """Empty until the root card has been posted and a thread opened from it."""
    title: str
    direct: bool = False
    reply_url: str = ""
    """Reaches the starter for a while, even where the bot may not post."""


class Courier(ABC):
    """Safe to call from many threads. Raises only `workers.base.errors` or `InputError`."""

    def post(self, address: Address, card: Card, *, unsure: bool) -> Receipt:
        """Post a new card with its files, opening the thread if there is none yet.

        With `unsure`, an earlier attempt, perhaps at an earlier revision, may have posted some or
        all of it; no part may appear twice.
        """
        with self._board(address, card) as board:
            is_private = card.only_for and not address.direct
            return (is_private and board.post_privately()) or board.post(unsure=unsure)

    def edit(self, address: Address, card: Card, posted: Receipt) -> Receipt:
        """Make the posted messages show this revision. Files and pings are not sent again."""
        if not posted.messages:
            return posted.but(revision=card.revision)
        with self._board(address, card.but(files=(), notify=())) as board:
            return board.edit(posted)

    def remove(self, address: Address) -> None:
        """Delete the root card, and all that the bot has posted in the thread opened from it."""
        with self._board(address, Card(key=ROOT, title=address.title)) as board:
            board.remove()

    def posted_result(self, address: Address, key: str) -> bytes | None:
        """None if that card is not in the thread; else its artifact, or b"" if that is gone."""
        with self._board(address, Card(key=key)) as board:
            if (files := board.posted_files()) is None:
                return None
        if artifact := next((f for f in files if fnmatchcase(f.name, "clarify-*.json")), None):
            with suppress(InputError):
                return self.download(artifact)
        return b""

    def missed(self, session: Session, thread: str) -> list[tuple[Said, str]]:
        """What the platform will not send again. With the listener's event ids, so none repeats."""
        return []

    def has_outsiders(self, place: Place) -> bool:
        """Whether guests or another organisation can see the channel. Only Slack says."""
        return False

    @abstractmethod
    def channels_of(self, place: Place, person: str) -> list[Place]:
        """Those whose history the person can read."""

    @abstractmethod
    def show_working(self, address: Address, *, working: bool) -> None:
        """Set or clear the platform's own sign that the bot is at work. Any post clears it too."""

    @abstractmethod
    def apologise(self, address: Address, text: str) -> None:
        """Tell the starter why the session's cards do not arrive, if they can be reached."""

    @abstractmethod
    def download(self, attachment: Attachment) -> bytes: ...

    @abstractmethod
    def read_conversation(self, place: Place, handle: str) -> list[Remark]:
        """What people said in the conversation that a listener named by `handle`, oldest first."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _board(self, address: Address, card: Card) -> AbstractContextManager[Board[Any]]: ...
