"""Spreading a card over messages."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

CARD_MESSAGES = 8
"""Our own limit: the most that a card's text, or its files as text, may take."""


def packed(groups: Iterable[list[T]], fits: Callable[[list[T]], bool]) -> list[list[T]]:
    """A group stays in one piece if any message could hold it."""
    pages: list[list[T]] = [[]]
    for group in groups:
        for piece in [group] if fits(group) else ([each] for each in group):
            if not fits(pages[-1] + piece):
                pages.append([])
            pages[-1] += piece
    return [page for page in pages if page]


def capped(pages: list[T], *gap: T) -> list[T]:
    """`gap` stands for what is left out. The last page stays, since a card's controls end it."""
    if len(pages) <= CARD_MESSAGES:
        return pages
    return [*pages[: CARD_MESSAGES - 1 - len(gap)], *gap, pages[-1]]


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
