"""Reading a reply that is written as prose."""

from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import INPUT_BUDGET, Briefing
from core.analyses.followups import described
from core.analyses.terms import CorrectedTerms
from core.base.values import Value
from core.base.words import clip
from core.state.effects import About
from core.state.questions import Ballot, Question
from core.state.session import Session


class ReadAnswer(Value):
    number: int
    letters: tuple[str, ...] = Field((), description="The options that the message chooses.")
    own_words: str = Field(
        "", description="If it answers with something that is not an option: that part, quoted."
    )
    unsure: bool = Field(False, description="It says that the writer cannot answer this one.")


class Reading(Value):
    answers: tuple[ReadAnswer, ...] = ()
    explain: tuple[int, ...] = Field((), description="Questions that it wants explained.")
    terms: CorrectedTerms = ()


class ReadProse(Analysis[Reading]):
    name = "prose"
    reply_type = Reading
    instructions = """
    Somebody wrote a <message> in a thread where these <questions> are open. Report what it plainly
    answers and what it asks to have explained. Thinking aloud, talking to a colleague and weighing
    options answer nothing: then leave the lists empty. An option that the writer rejects, quotes
    from somebody else or goes on to correct is not chosen. Never guess an answer.
    """

    briefing: Briefing
    questions: dict[int, Question]
    message: Ballot
    """Who wrote what, and when."""
    expected: bool = False
    """The writer seems to have meant an answer, so they hear of it if none is found."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        assert about.message is not None
        return cls(
            briefing=Briefing.of(session).only("request", "glossary", "decided"),
            questions={number: session.asked[number].question for number in about.numbers},
            message=about.message,
            expected=about.expected,
        )

    def prompt(self) -> str:
        listed = (described(number, question) for number, question in self.questions.items())
        return self.briefing.text(
            questions="\n".join(listed), message=clip(self.message.text, INPUT_BUDGET)
        )

    def problems(self, reply: Reading) -> list[Problem]:
        return [
            Problem("no_such_option", f"Question {answer.number} cannot be answered like that.")
            for answer in reply.answers
            if not self._fits(answer)
        ]

    def salvage(self, reply: Reading) -> Reading:
        return reply.but(answers=tuple(filter(self._fits, reply.answers)))

    def _fits(self, answer: ReadAnswer) -> bool:
        question = self.questions.get(answer.number)
        return (
            question is not None
            and len(set(answer.letters)) <= question.max_picks
            and set(answer.letters) <= set(question.letters)
            and bool(answer.letters or answer.unsure or (answer.own_words and not question.fixed))
        )
