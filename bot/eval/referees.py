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


def _numbered(entries: Iterable[str]) -> str:
    return "\n".join(f"{n}. {' '.join(entry.split())}" for n, entry in enumerate(entries, 1))


def _strays(noun: str, numbers: Iterable[int], count: int) -> list[Problem]:
    return [
        Problem("numbering", f"There is no {noun} {number}: they run from 1 to {count}.")
        for number in numbers
        if not 1 <= number <= count
    ]
