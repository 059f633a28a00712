"""The interface between the workers and a chat platform."""

from dataclasses import dataclass
from typing import Protocol

from core.base.people import Attachment, Place, Remark
from core.cards.parts import Card, Receipt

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


class Courier(Protocol):
    """Safe to call from many threads. Raises only `workers.base.errors` or `InputError`."""

    def post(self, address: Address, card: Card, *, unsure: bool) -> Receipt:
        """Post a new card with its files, opening the thread if there is none yet.

        With `unsure`, an earlier attempt, perhaps at an earlier revision, may have posted some or
        all of it; no part may appear twice.
        """

    def edit(self, address: Address, card: Card, posted: Receipt) -> Receipt:
        """Make the posted messages show this revision. Files and pings are not sent again."""

    def show_working(self, address: Address, *, working: bool) -> None:
        """Set or clear the platform's own sign that the bot is at work. Any post clears it too."""

    def remove(self, address: Address) -> None:
        """Delete the root card, and all that the bot has posted in the thread opened from it."""

    def apologise(self, address: Address, text: str) -> None:
        """Tell the starter why the session's cards do not arrive, if they can be reached."""

    def posted_result(self, address: Address, key: str) -> bytes | None:
        """None if that card is not in the thread; else its artifact, or b"" if that is gone."""

    def download(self, attachment: Attachment) -> bytes: ...

    def read_conversation(self, place: Place, handle: str) -> list[Remark]:
        """What people said in the conversation that a listener named by `handle`, oldest first."""
