"""The ways to name options: `bc`, `b, c`, `a-c`, `all`, or the options' own words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase
from typing import Literal, NamedTuple

from core.answers import lexicon
from core.answers.shapes import Slot
from core.base.words import skip

_OPTION_LETTERS = frozenset(ascii_lowercase[:10])


class Choice(NamedTuple):
    letters: str
    end: int
    form: Literal["letters", "words", "unsure"]


def choices_at(line: str, start: int, slot: Slot | None) -> Iterator[Choice]:
    """Each way to read a choice here, the likeliest first. What follows it settles which."""
    if puzzled := lexicon.PUZZLED.match(line, start):
        yield Choice("", puzzled.end(), "unsure")
    for at in dict.fromkeys(
        (skip(lexicon.SPACES, line, start), skip(lexicon.CHOOSING, line, start))
    ):
        if slot:
            yield from _by_words(line, at, slot)
        if unsure := lexicon.UNSURE.match(line, at):
            yield Choice("", unsure.end(), "unsure")
        yield from _by_letters(line, at, slot)


def names_an_option(line: str, slot: Slot) -> bool:
    """Yes and no are said in any talk."""
    return any(
        found[0] not in ("yes", "no") and not re.search("[a-z]$", line[: found.start()])
        for _letter, pattern in _option_patterns(tuple(slot.options))
        for found in pattern.finditer(line)
    )


def _by_words(line: str, start: int, slot: Slot) -> Iterator[Choice]:
    letters, end = "", start
    while len(letters) < len(slot.options) and (option := _option_at(line, start, slot)):
        letters, end = letters + option.letters, option.end
        start = skip(lexicon.JOINER, line, end)
    if letters:
        yield Choice(letters, end, "words")
    elif slot.max_picks > 1 and (every := lexicon.EVERY_OPTION.match(line, start)):
        yield Choice(slot.letters, every.end(), "words")


def _option_at(line: str, start: int, slot: Slot) -> Choice | None:
    found = (
        Choice(letter, match.end(), "words")
        for letter, pattern in _option_patterns(tuple(slot.options))
        if (match := pattern.match(line, start))
    )
    return max(found, key=lambda choice: choice.end, default=None)


@lru_cache(maxsize=256)
def _option_patterns(options: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    spelled = (lexicon.plain(option).rstrip(" .。").split() for option in options)
    return [
        (letter, re.compile(" ++".join(map(re.escape, words)) + "(?![a-z0-9])"))
        for letter, words in zip(ascii_lowercase, spelled, strict=False)
        # Where an option is called "C", the letter c still means the third.
        if words and not re.fullmatch("[a-z]", " ".join(words))
    ]


def _by_letters(line: str, start: int, slot: Slot | None) -> Iterator[Choice]:
    runs: list[str] = []
    ends: list[int] = []
    # Write-ins can take a question past j.
    usual = _OPTION_LETTERS.union(slot.letters if slot else "")
    while not lexicon.LABEL.match(line, start) and (found := lexicon.LETTERS.match(line, start)):
        attached = line[start - 1 : start].isdigit()
        run = _spell_out(found["run"])
        is_letters = _is_letters(run, attached, usual)
        if not is_letters or (runs and lexicon.BECAUSE.match(line, ends[-1])):
            break
        if runs and not set(run) <= usual:  # `1a /s`
            break
        runs.append(run)
        ends.append(found.end())
        start = skip(lexicon.JOINER, line, found.end())
    if not runs:
        return
    letters = "".join(runs)
    echo = _option_at(line, skip(lexicon.BEFORE_ECHO, line, ends[-1]), slot) if slot else None
    if echo and echo.letters == letters:  # `1b PDF`, as copied from the card.
        yield Choice(letters, echo.end, "letters")
    yield Choice(letters, ends[-1], "letters")
    if len(runs) > 1:
        # The last letter may begin what follows: `1b, a for 2`.
        yield Choice("".join(runs[:-1]), ends[-2], "letters")


def _spell_out(run: str) -> str:
    first, dash, last = run.partition("-")
    if dash and first < last:
        return ascii_lowercase[ascii_lowercase.index(first) : ascii_lowercase.index(last) + 1]
    return first + last


def _is_letters(run: str, attached: bool, usual: frozenset[str]) -> bool:
    """Tell `2bc` and the slip `2bz` from `2nd`, `2day` and `2 bad`."""
    if run in lexicon.UNITS or len(run) > len(usual):
        return False
    in_order = list(run) in (sorted(set(run)), sorted(set(run), reverse=True))
    in_range = set(run) <= usual
    if attached:
        return in_order or in_range
    return len(run) == 1 or (in_order and in_range)
