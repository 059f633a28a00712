"""The short name that a session's files go by."""

import hashlib
import re
from collections.abc import Iterator

from slugify import slugify

MAX_LENGTH = 40
_ENOUGH_WORDS = 3
_FILLER_WORDS = """
    a an the please pls kindly just really very maybe basically actually somehow some hey hi hello
    i we you me us my our your id ill im lets is are be that this it thanks
"""
_PREPOSITION_WORDS = """
    about across after against among around as at before behind between by during for from in
    inside into of on onto over per since through to toward towards under until upon via with
    within without
"""
_FILLER = frozenset(_FILLER_WORDS.split())
_PREPOSITIONS = frozenset(_PREPOSITION_WORDS.split())
_POLITE_OPENING = re.compile(
    r"\b(?:(?:can|could|would|should|shall) (?:you|we|i)|help (?:me|us)(?: to)?"
    r"|(?:i|we)(?:d| would)? (?:want|need|like|have|should|must)(?: you)?(?: to)?)\b"
)
_CHINESE_FILLER = re.compile(r"^\s*(?:请(?!求|假)|麻烦)|帮我们?|我们?(?:想要?|需要)|一个|一下")
_LINK = re.compile(r"https?://\S+|<[@#!][^<>\s]*>")


def slugify_topic(text: str) -> str:
    """`Add presence cursors to the canvas` gives `add-presence-cursors`."""
    kept: list[str] = []
    for word in _significant(text):
        if (word in _PREPOSITIONS or not word) and len(kept) >= _ENOUGH_WORDS:
            break
        if word:
            kept.append(word)
    slug = slugify(
        " ".join(kept) or _words(text), max_length=MAX_LENGTH, word_boundary=True, save_order=True
    )
    # Emoji and some scripts have no Latin spelling.
    return slug or "topic-" + hashlib.sha256(ascii(text).encode()).hexdigest()[:8]


def same_topic(one: str, other: str) -> bool:
    """Whether two titles agree in all their significant words, and not only in their slugs."""
    first, second = ([word for word in _significant(text) if word] for text in (one, other))
    return first == second


def _significant(text: str) -> Iterator[str]:
    """The words that are not filler, with an empty one where a sentence ends."""
    for sentence in re.split(r"[.!?;]\s|[。！？]", _CHINESE_FILLER.sub(" ", _LINK.sub(" ", text))):
        words = _POLITE_OPENING.sub(" ", _words(sentence)).split()
        yield from (word for word in words if word not in _FILLER)
        yield ""


def _words(text: str) -> str:
    return slugify(re.sub(r"['’]", "", text), separator=" ")
