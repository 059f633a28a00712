"""How much of what the stakeholder had in mind does the final document say?"""

from collections.abc import Sequence
from typing import Self

from pydantic import Field

from bot.eval.metrics import Recovery
from bot.eval.models import Usage
from bot.eval.referees import Audit
from core.base.values import Value


class Result(Value):
    """One arm's final document, and what the judge found in it."""

    text: str = Field("", exclude=True)
    stated: tuple[bool, ...] = ()
    revealed: tuple[bool, ...] = ()
    """Both for each detail."""
    contradictions: tuple[str, ...] = ()
    inventions: tuple[str, ...] = ()
    usage: Usage = Usage()

    @classmethod
    def of(cls, text: str, audit: Audit) -> Self:
        findings = sorted(audit.findings, key=lambda finding: finding.detail)
        return cls(
            text=text,
            stated=tuple(bool(text) and finding.stated for finding in findings),
            revealed=tuple(finding.revealed for finding in findings),
            contradictions=audit.contradictions,
            inventions=audit.inventions,
        )


class DocumentScore(Usage):
    """Its costs are those of writing the documents, and not of the question rounds."""

    stated: Recovery
    stated_of_revealed: Recovery
    contradictions: int
    unmarked_inventions: int
    words: int


def score_documents(results: Sequence[Result]) -> DocumentScore:
    details = [pair for it in results for pair in zip(it.stated, it.revealed, strict=True)]
    return DocumentScore(
        **dict(Usage.total(result.usage for result in results)),
        stated=Recovery.of([stated for stated, _revealed in details]),
        stated_of_revealed=Recovery.of([stated for stated, revealed in details if revealed]),
        contradictions=sum(len(result.contradictions) for result in results),
        unmarked_inventions=sum(len(result.inventions) for result in results),
        words=sum(len(result.text.split()) for result in results),
    )
