"""What the parser is given, and what it gives back."""

from dataclasses import dataclass, field
from string import ascii_lowercase


@dataclass(frozen=True)
class Slot:
    """A question that can be answered. Without options it takes free text only."""

    number: int
    options: tuple[str, ...]
    max_picks: int = 1
    open: bool = True
    """A number still reaches an answered question; a bare `b` does not."""

    @property
    def letters(self) -> str:
        return ascii_lowercase[: len(self.options)]

    def offers(self, letters: str) -> bool:
        return set(letters) <= set(self.letters)


@dataclass(frozen=True)
class Problem:
    number: int | None
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Parsed:
    """A question is in at most one of `picks`, `free_text`, `unsure` and `problems`."""

    picks: dict[int, tuple[str, ...]] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)
    free_text: dict[int, str] = field(default_factory=dict)
    unsure: frozenset[int] = frozenset()
    problems: tuple[Problem, ...] = ()
    doubtful: bool = False
    """It looks like an answer, but could not all be accounted for. Nothing was taken from it."""

    @property
    def is_talk(self) -> bool:
        return not (self.picks or self.free_text or self.unsure or self.problems)


@dataclass
class Statement:
    """One thing that a reply says, not yet checked."""

    number: int | None
    letters: str = ""
    words: str = ""
    """The reason for the letters, or the answer itself where there are none."""
    unsure: bool = False
