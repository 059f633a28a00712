"""Words in any script: which carry meaning, how many there are, and how alike two texts are."""

import re
import unicodedata
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import lru_cache

# Scripts written without spaces: Han, kana and Thai.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+)")
_FUNCTION_WORDS = """
    a about all also an and any are as at be been but by can could did do does each for from get
    had has have how i if in into is it its just like make may me mean more most much must my need
    no not of on one only or other our please s shall should so some such t than that the their
    them then there these they thing this those to too up us very want was we were what when where
    which who whom why will with would you your
    一个 一下 什么 哪个 哪些 如何 怎么 应该 可以 需要 我们 你们 这个 那个 是否 还是 请问 希望
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


def normalise(text: str) -> str:
    """One spelling for texts that differ only in case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_invisible(char: str) -> bool:
    """Direction marks, joiners, soft hyphens, variation selectors and fillers."""
    return unicodedata.category(char) == "Cf" or char in "\u034f\u3164\ufe0e\ufe0f"


def visible(text: str) -> str:
    return text.translate({ord(char): None for char in set(text) if is_invisible(char)})


def narrow(text: str) -> str:
    """Lower case and half width, with every character in its place."""
    folded = {char: unicodedata.normalize("NFKC", char).lower() for char in set(text)}
    return text.translate({ord(char): to for char, to in folded.items() if len(to) == 1})


def content_words(text: str) -> list[str]:
    """The stems that carry meaning. Unspaced scripts give every pair of neighbours."""
    found: list[str] = []
    for run, word in _TOKEN.findall(normalise(text)):
        if run:
            pairs = (run[start : start + 2] for start in range(max(1, len(run) - 1)))
            found.extend(pair for pair in pairs if pair not in STOP_WORDS)
        elif word not in STOP_WORDS:
            found.append(_stem(word))
    return found


def word_count(text: str) -> float:
    """A word of an unspaced script averages about one and a half characters."""
    return sum(len(run) / 1.5 if run else 1 for run, _word in _TOKEN.findall(text))


def likeness(first: str, second: str) -> float:
    """The share of content words that two texts have in common, from 0 to 1."""
    ours, theirs = set(content_words(first)), set(content_words(second))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 0


def is_mended(before: str, after: str) -> bool:
    """Whether an edit has left a text so alike that it only put a slip right."""
    return SequenceMatcher(None, before, after).ratio() >= 0.8


def skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, with any cut marked."""
    return text if len(text) <= limit else text[: max(0, limit - 1)].rstrip() + "…"


def fair_share(sizes: Collection[int], room: int) -> int:
    """The most that any one may keep, so that all fit. The longest give way first."""
    left = room
    for done, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - done)):
            return share
        left -= size
    return room


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer keeps state between calls, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word))


def is_quoted(quote: str, source: str) -> bool:
    """Whether the source has these very words, whatever its case, spacing and punctuation."""
    whole = _letters(source)
    parts = [_letters(part) for part in re.split(r"…|\.\.\.", quote)]
    return any(parts) and all(part in whole for part in parts)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", normalise(text))
