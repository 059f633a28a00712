"""The decisions as CSV, one a row."""

import csv
import io
import re
from collections.abc import Callable, Iterable

from core.artifacts.labels import reason, wish_of
from core.base.plain import plain
from core.state.artifact import Artifact, Decision, Vote

# Spreadsheets skip leading space, and those that split cells at a semicolon or a tab start a new
# cell there, and at a line's end, whatever the quoting.
_SKIPPED = r"""(?:[^\S\t\n]|["\u200b-\u200f\u2060\ufeff])*"""
_FORMULA = re.compile(rf"^(?=[\t\n])|(?:^|(?<=[;\t\n]))(?={_SKIPPED}[-=+@－＝＋＠])")


def _votes(votes: Iterable[Vote]) -> str:
    return "\n".join(
        f"{vote.person}: {wish_of(vote)}" + (f" ({vote.reason})" if vote.reason else "")
        for vote in votes
    )


def _rule(decision: Decision) -> str:
    return {"user": decision.rule, "gemini": "recommendation", "default": ""}[decision.source]


_COLUMNS: dict[str, Callable[[Decision], str]] = {
    "id": lambda decision: decision.id,
    "area": lambda decision: decision.area,
    "question": lambda decision: decision.question,
    "choice": lambda decision: decision.choice,
    "reasoning": reason,
    "source": lambda decision: decision.source,
    "decided_by": lambda decision: decision.decided_by,
    "rule": _rule,
    "topic": lambda decision: decision.topic or "",
    "rejected": lambda decision: "\n".join(decision.rejected),
    "votes": lambda decision: _votes(decision.votes),
    "dissent": lambda decision: _votes(decision.dissent),
    "supersedes": lambda decision: decision.supersedes,
    "superseded_by": lambda decision: decision.superseded_by,
    "link": lambda decision: decision.link,
}


def to_csv(artifact: Artifact) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow([*_COLUMNS, "slug", "date", "quotes"])
    for decision in artifact.data.decisions:
        cells = [column(decision) for column in _COLUMNS.values()]
        quotes = "\n".join(f"{quote.person}: {quote.words}" for quote in decision.quotes)
        date = decision.date or artifact.data.date
        writer.writerow(map(_inert, [*cells, artifact.slug, date, quotes]))
    return text.getvalue()


def _inert(cell: str) -> str:
    return _FORMULA.sub("'", plain(cell))
