"""The simulated stakeholder and the judge. Neither is told whose questions it reads."""

from collections.abc import Iterable

from pydantic import Field

from core.analyses.base import Analysis, Problem, ReplyT, tagged
from core.base.values import Value


class _Referee(Analysis[ReplyT]):
    text: str
    details: tuple[str, ...]
    questions: tuple[str, ...]

    def prompt(self) -> str:
        details, questions = _numbered(self.details), _numbered(self.questions)
        return tagged(request=self.text, details=details, questions=questions)


class Reply(Value):
    number: int
    answer: str = Field(description="Empty if none of your details answers the question.")


class Replies(Value):
    answers: tuple[Reply, ...]


class Stakeholder(_Referee[Replies]):
    name = "stakeholder"
    reply_type = Replies
    instructions = """
    You made the request, and <details> is all that you have in mind beyond it. A detail is written
    as `what = your answer`; where it has no answer, make up a plain and likely one.

    Answer each question by its number, in one short statement and in words, not by the position of
    an option. Reveal a detail only where the question or its options ask for it. Volunteer nothing
    and ask nothing back. If neither a detail nor the request answers a question, leave its answer
    empty.
    """

    def problems(self, reply: Replies) -> list[Problem]:
        return _strays("question", (said.number for said in reply.answers), len(self.questions))


class Match(Value):
    detail: int
    questions: tuple[int, ...] = Field(description="Every question that asks for it, if any.")


class Judgement(Value):
    matches: tuple[Match, ...] = Field(description="One for each detail.")
    repeated: tuple[int, ...] = Field(description="Questions that ask what an earlier one asked.")


class Judge(_Referee[Judgement]):
    name = "judge"
    reply_type = Judgement
    instructions = """
    The request leaves out the listed details, and someone asked the listed questions about it.

    For each detail, give the numbers of the questions that ask for it: a direct answer to the
    question, or a choice among its options, would tell the asker that detail. The wording need not
    be the same, and one question may ask for several details. A question that is only on a
    related subject does not count, nor does a catch-all such as "anything else?".

    Then list the questions that ask again what an earlier one asked. A follow-up that goes further
    is not a repeat.
    """

    def problems(self, reply: Judgement) -> list[Problem]:
        cited = [*reply.repeated, *(n for match in reply.matches for n in match.questions)]
        return [
            *_strays("detail", (match.detail for match in reply.matches), len(self.details)),
            *_strays("question", cited, len(self.questions)),
        ]


class Finding(Value):
    detail: int
    revealed: bool = Field(description="An answer in <questions> gave its true value.")
    stated: bool = Field(description="The document states its true value.")


class Audit(Value):
    findings: tuple[Finding, ...] = Field(description="One for each detail.")
    contradictions: tuple[str, ...] = Field(description="A short quotation of each.")
    inventions: tuple[str, ...] = Field(description="A short quotation of each.")


class Auditor(_Referee[Audit]):
    name = "auditor"
    reply_type = Audit
    instructions = """
    A stakeholder made the request, with <details> in mind, each written as `what = true value`.
    They were asked <questions> and answered as shown. Then somebody wrote <document>.

    For each detail, say whether an answer revealed its true value, and whether the document states
    that value, in any words, with its figures and conditions. A right guess counts as stated; a
    value that appears only as a question or a rejected option does not. Where a detail has no true
    value written, it is whatever the stakeholder answered.

    contradictions: statements of the document that go against the request or an answer. A guess at
    a detail that was never revealed is not one.
    inventions: specific rules, figures or features that the document requires, that neither the
    request nor an answer gives or plainly implies, and that it does not mark as assumed, suggested
    or open. Where an answer is "no preference", a choice recorded as an accepted recommendation is
    no invention. Neither are sample values in an example, or statements about existing code.
    """

    document: str

    def prompt(self) -> str:
        return f"{super().prompt()}\n{tagged(document=self.document)}"

    def problems(self, reply: Audit) -> list[Problem]:
        numbers = sorted(finding.detail for finding in reply.findings)
        if numbers == list(range(1, len(self.details) + 1)):
            return []
        return [Problem("numbering", f"Give one finding for each of 1 to {len(self.details)}.")]


def _numbered(entries: Iterable[str]) -> str:
    return "\n".join(f"{n}. {' '.join(entry.split())}" for n, entry in enumerate(entries, 1))


def _strays(noun: str, numbers: Iterable[int], count: int) -> list[Problem]:
    return [
        Problem("numbering", f"There is no {noun} {number}: they run from 1 to {count}.")
        for number in numbers
        if not 1 <= number <= count
    ]
