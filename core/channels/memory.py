"""A channel's log of finished decisions, and the words that each is found by."""

import re
from collections import defaultdict
from collections.abc import Iterable

from core.artifacts.labels import reason, wish_of
from core.base.words import clip, content_words, normalise
from core.locales import speaking
from core.state.artifact import Alternative, Artifact, Data, Decision, FullName, Precedent, Vote

INDEXED_CHARS = 1_000
QUERY_WORDS = 60
LISTED = 10
REMARK_CHARS = 300
USUAL_WORDS = 50
"""A decision with more words than this matches more by chance, so each counts for less."""

# How people ask about any decision. These say nothing about which one.
_ASKING = """
    again agree aren choice choose chose chosen decide decision didn doesn don end ever go instead
    isn pick rather reason remind settle use ve wasn went weren won
    为什 决定 选择 当时 当初 为何 没有
"""
_ABBREVIATION = re.compile(r"\b([A-Z]{3,4}|[b-df-hj-np-tv-xz]{3,4}?)s?\b", re.ASCII)


class Logged(Precedent):
    """A decision with all that is needed to find it and to account for it."""

    date: str = ""
    question: str = ""
    reasoning_by: str | None = None
    meaning: str = ""
    rejected: tuple[Alternative, ...] = ()
    offered: tuple[str, ...] = ()
    """The options, where it was answered in other words and so rejects none."""
    supporters: tuple[str, ...] = ()
    """The first few who voted for it."""
    dissent: tuple[Vote, ...] = ()
    dissenters: int = 0
    """How many there were; `dissent` lists the first few."""
    search_words: tuple[str, ...] = ()

    @property
    def precedent(self) -> Precedent:
        return Precedent(**{name: getattr(self, name) for name in Precedent.model_fields})


def precedents_in(artifact: Artifact | None) -> dict[str, Logged]:
    """The log's entries for one session, by full name."""
    if artifact is None:
        return {}
    entries = (_logged(artifact.data, decision) for decision in artifact.data.decisions)
    return {entry.name: entry for entry in entries}


def _logged(data: Data, decision: Decision) -> Logged:
    tradeoffs = {option.label: option.tradeoff for option in decision.options}
    dissent = sorted(decision.dissent, key=lambda vote: not vote.reason)
    with speaking(data.language):
        reasoning_by = decision.reasoning_by if reason(decision) else "nobody"
    return Logged(
        name=str(FullName(data.session_id, decision.id)),
        request=data.title,
        area=decision.area,
        choice=clip(decision.choice, INDEXED_CHARS),
        reasoning=clip(decision.reasoning, INDEXED_CHARS),
        reasoning_by=reasoning_by,
        decided_by=decision.decided_by,
        link=decision.link,
        superseded_by=decision.superseded_by,
        permission=decision.permission,
        date=(decision.date or data.date)[:10],
        question=clip(decision.question, INDEXED_CHARS),
        meaning=clip(decision.meaning, INDEXED_CHARS),
        offered=tuple(map(_short, tradeoffs))[:LISTED] if decision.in_own_words else (),
        rejected=tuple(
            Alternative(label=_short(label), tradeoff=_short(tradeoffs.get(label, "")))
            for label in decision.rejected[:LISTED]
        ),
        supporters=tuple(it.person for it in decision.support if not it.partial)[:LISTED],
        dissent=tuple(
            Vote(
                person=it.person,
                choice=_short(wish_of(it)),
                reason=_short(it.reason),
                against=it.against,
            )
            for it in dissent[:LISTED]
        ),
        dissenters=len(dissent),
        search_words=decision.search_words,
    )


def index_words(entry: Logged) -> dict[str, float]:
    """How strongly each word points at this decision, as in BM25F.

    The request counts least, because a session's other decisions share it.
    """
    others = [*(option.label for option in entry.rejected), *entry.offered]
    fields = (
        (2.0, _words([entry.area])),
        (2.0, _words([entry.choice, entry.meaning])),
        (1.5, _words(entry.search_words)),
        (1.0, _words(others)),
        (1.0, _words([entry.question])),
        (1.0, _initials([entry.area, entry.choice, entry.question, *others])),
        (0.7, _words([entry.reasoning, *(vote.reason for vote in entry.dissent)])),
        (0.4, _words([entry.request])),
    )
    counts = defaultdict[str, float](float)
    for weight, words in fields:
        for word in words:
            counts[word] += weight
    damping = 0.75 + 0.25 * len(counts) / USUAL_WORDS
    return {word: round(count / (count + damping), 3) for word, count in counts.items()}


def query_words(text: str) -> list[str]:
    text = text[: 4 * INDEXED_CHARS]
    words, asking = dict.fromkeys(content_words(text)), set(content_words(_ASKING))
    telling = [word for word in words if word not in asking] or list(words)
    short = dict.fromkeys(f"^{letters.lower()}" for letters in _ABBREVIATION.findall(text))
    return [*telling, *short][:QUERY_WORDS]


def binds(entry: Precedent) -> bool:
    """Only what a person decided, and nobody has superseded, binds a later session.

    A permission never does: it was given for one request.
    """
    return bool(entry.decided_by) and not (entry.superseded_by or entry.permission)


def _short(text: str) -> str:
    return clip(text, REMARK_CHARS)


def _words(texts: Iterable[str]) -> set[str]:
    words = set(content_words("\n".join(texts)))
    # Single characters too, so that a one-character Chinese word is found.
    return words | {char for word in words for char in word if "\u3400" <= char <= "\u9fff"}


def _initials(texts: Iterable[str]) -> set[str]:
    """`^dlq` for "dead letter queue", which serves even a decision without search words."""
    found = set()
    for text in texts:
        words = re.findall(r"[a-z]+", normalise(text))
        letters = "".join(word[0] if content_words(word) else " " for word in words)
        found |= {f"^{run}" for run in re.findall(r"(?=(\w{3}))", letters)}
    return found
