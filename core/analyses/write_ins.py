"""Wording a voter's own answer as an option that the others can vote for."""

import re
from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, Problem, tagged
from core.analyses.followups import described
from core.analyses.situation import one_line
from core.base.values import Value
from core.base.words import clip, normalise
from core.state.effects import About
from core.state.questions import Ballot, Question
from core.state.session import Session

LABEL_CHARS = 300
CONTEXT = 6
"""How many messages of the thread show what an "it" in the answer refers to."""


class Wording(Value):
    proposes_nothing: bool = Field(False, description="As in 'whatever you think'.")
    same_as: str = Field("", description="The letter of the option that is this very idea, if any.")
    label: str = Field("", description="Otherwise, the new option.")
    reason: str = Field("", description="The part that only argues for it, quoted exactly, if any.")


class WordWriteIn(Analysis[Wording]):
    name = "write_in"
    reply_type = Wording
    instructions = f"""
    A voter answered this question in their own words. If an option already says the same, with the
    same figures and conditions, give its letter. One that is only close is not the same: a blend of
    two options, or an option with a condition added, is new. Word a new option in the voter's
    language and the style of the others, in at most {LABEL_CHARS} characters. It must stand alone:
    spell out what "b", "that" or "both" refer to. Keep every figure, unit, name, condition and
    doubt as written, and add nothing.
    """

    request_title: str
    number: int
    question: Question
    ballot: Ballot
    thread: tuple[str, ...] = ()

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        (number,) = about.numbers
        assert about.message is not None
        question, ballot = session.asked[number].question, about.message
        before = (
            said for said in session.talk.recent if ballot.from_prose and said.at <= ballot.at
        )
        # The label reaches prompts that hold the code.
        before = (said for said in before if not (said.guest and session.material.project))
        thread = [f"{it.person.name}: {clip(one_line(it.text), 300)}" for it in before][-CONTEXT:]
        return cls(
            request_title=session.title,
            number=number,
            question=question,
            ballot=ballot,
            thread=tuple(thread),
        )

    def prompt(self) -> str:
        return tagged(
            request=self.request_title,
            question=clip(described(self.number, self.question), 4_000),
            thread="\n".join(self.thread),
            answer=self.ballot.text,
        )

    def problems(self, reply: Wording) -> list[Problem]:
        if reply.proposes_nothing:
            return []
        if reply.same_as in tuple(self.question.letters):
            option = self.question.option(reply.same_as)
            kept = f"{option.label} {option.tradeoff}"
        elif reply.same_as:
            return [Problem("letter", f"There is no option {reply.same_as}.")]
        elif 0 < len(reply.label.strip()) <= LABEL_CHARS:
            kept = reply.label
        else:
            return [Problem("length", f"Give a label of 1 to {LABEL_CHARS} characters.")]
        if reply.reason not in self.ballot.text or reply.reason.strip() == self.ballot.text.strip():
            return [Problem("quote", "The reason must be an exact part of the answer, or empty.")]
        proposal = self.ballot.text.replace(reply.reason, "", 1)
        lost = ", ".join(lost_figures(self.number, self.question, proposal, kept))
        return [Problem("figures", f"The option must keep {lost} as written.")] if lost else []


def lost_figures(number: int, question: Question, words: str, label: str) -> list[str]:
    """In "for 1, 1a but after 10 min", only the 10 is a figure."""
    letters = question.letters or "a"
    naming = rf"\b{number}[{letters}]+\b|\b(?:for |on |question |q){number}(?=[,:] | I\b|$)"
    return sorted(_figures(re.sub(naming, "", words, flags=re.IGNORECASE)) - _figures(label))


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)*", re.sub(r"(?<=\d),(?=\d{3})", "", normalise(text))))
