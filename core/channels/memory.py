"""A channel's log of finished decisions."""

from core.base.words import clip, content_words
from core.state.artifact import Artifact, FullName, Precedent

INDEXED_CHARS = 1_000
QUERY_WORDS = 60


def precedents_in(artifact: Artifact | None) -> dict[str, Precedent]:
    """The log's entries for one session, by full name."""
    if artifact is None:
        return {}
    data = artifact.data
    entries = (
        Precedent(
            name=str(FullName(data.session_id, decision.id)),
            request=data.title,
            area=decision.area,
            choice=clip(decision.choice, INDEXED_CHARS),
            reasoning=clip(decision.reasoning, INDEXED_CHARS),
            decided_by=decision.decided_by,
            link=decision.link,
            superseded_by=decision.superseded_by,
            permission=decision.permission,
        )
        for decision in data.decisions
    )
    return {entry.name: entry for entry in entries}


def index_words(entry: Precedent) -> set[str]:
    text = " ".join((entry.request, entry.area, entry.choice, entry.reasoning))
    words = set(content_words(text))
    # Single characters too, so that a one-character Chinese word is found.
    return words | {char for word in words for char in word if "\u3400" <= char <= "\u9fff"}


def query_words(text: str) -> list[str]:
    return list(dict.fromkeys(content_words(text[: 4 * INDEXED_CHARS])))[:QUERY_WORDS]


def binds(entry: Precedent) -> bool:
    """Only what a person decided, and nobody has superseded, binds a later session.

    A permission never does: it was given for one request.
    """
    return bool(entry.decided_by) and not (entry.superseded_by or entry.permission)
