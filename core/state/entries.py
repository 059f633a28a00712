"""Answers given in a form, which need no parsing."""

from core.base.values import Value


class Entry(Value):
    """With no picks, words or doubt, it takes the person's answer back."""

    number: int
    picks: tuple[str, ...] = ()
    words: str = ""
    """The reason for the picks or the doubt; without those, the answer itself."""
    unsure: bool = False
