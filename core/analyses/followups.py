"""What a round asks of the model about its own questions."""

from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing, fit
from core.analyses.proposals import HOW_TO_ASK, ProposedQuestion, problems_of, wording_problems
from core.base.values import Value
from core.base.words import clip, normalise
from core.state.effects import About
from core.state.material import Project
from core.state.questions import Asked, Question
from core.state.session import Session
from core.state.voting import Choice


def described(number: int, question: Question) -> str:
    options = (
        f"  {letter}) {clip(option.label, 300)}: {option.tradeoff}".rstrip(": ")
        for letter, option in zip(question.letters, question.options, strict=True)
    )
    picks = f" (up to {question.max_picks} options)" if question.max_picks > 1 else ""
    return "\n".join((f"{number}. [{question.area}] {question.text}{picks}", *options))


class Reworded(Value):
    questions: tuple[ProposedQuestion, ...] = Field(description="One for each, in the same order.")


class Reword(Analysis[Reworded]):
    name = "reword"
    reply_type = Reworded
    instructions = f"""
    People could not answer these questions, so they were poor ones. Ask each point again, smaller:
    one concrete situation that they would recognise, in everyday words, with concrete alternatives.
    {HOW_TO_ASK}"""

    briefing: Briefing
    questions: dict[int, Question]

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        questions = {number: session.asked[number].question for number in about.numbers}
        return cls(briefing=Briefing.of(session), questions=questions)

    def prompt(self) -> str:
        listed = (described(number, question) for number, question in self.questions.items())
        return self.briefing.text(questions="\n".join(listed))

    def problems(self, reply: Reworded) -> list[Problem]:
        if len(reply.questions) != len(self.questions):
            return [Problem("count", f"Give exactly {len(self.questions)} questions.")]
        return problems_of(reply.questions, self.briefing) + [
            Problem("unchanged", f'"{new.question}" is the same question again.')
            for old, new in zip(self.questions.values(), reply.questions, strict=True)
            if normalise(old.text) == normalise(new.question)
        ]


class Split(Value):
    """A question cut down to the options that got votes, with the reasons given for them."""

    question: Question
    reasons: tuple[str, ...]


def _split(asked: Asked, camps: tuple[Choice, ...]) -> Split:
    question = asked.question
    # A question that has been forgotten since has no letters left.
    options = tuple(camp.as_option(question) for camp in camps if camp.letter in question.letters)
    recommended = [question.option(letter) for letter in question.recommended]
    narrowed = question.but(options=options)
    letters = tuple(pick for pick in narrowed.letters if narrowed.option(pick) in recommended)
    reasons = sorted(f"{asked.wording_of(b)}: {b.reason}" for b in asked.arguments)
    return Split(question=narrowed.but(recommended=letters), reasons=tuple(reasons))


class Separator(Value):
    question: str
    conditions: tuple[str, ...] = Field(
        description="For each option in order, the answer to your question that leads to it."
    )


class Separators(Value):
    questions: tuple[Separator, ...] = Field(description="One for each, in the same order.")


class RunOff(Analysis[Separators]):
    name = "run_off"
    reply_type = Separators
    instructions = """
    A team's vote on these questions was split, which means that they assume different things. For
    each, work out from the reasons given what the camps really disagree on, and ask the one
    question that separates them. It has one question mark, names something from the request, and
    takes no side.
    """

    briefing: Briefing
    splits: dict[int, Split]

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        splits = {n: _split(session.asked[n], camps) for n, camps in about.camps.items()}
        return cls(briefing=Briefing.of(session), splits=splits)

    def prompt(self) -> str:
        listed = (
            f"{described(number, split.question)}\n{fit(split.reasons[:40], 1_500)}"
            for number, split in self.splits.items()
        )
        return self.briefing.text(split_votes="\n".join(listed))

    def problems(self, reply: Separators) -> list[Problem]:
        if len(reply.questions) != len(self.splits):
            return [Problem("count", f"Give exactly {len(self.splits)} questions.")]
        found = []
        for split, new in zip(self.splits.values(), reply.questions, strict=True):
            labels = [option.label for option in split.question.options]
            found += wording_problems(new.question, labels)
            if len(new.conditions) != len(labels):
                found.append(Problem("count", f'"{new.question}" needs {len(labels)} conditions.'))
        return found


class Explanation(Value):
    explanation: str = Field(min_length=1)


class Explain(Analysis[Explanation]):
    name = "explain"
    reply_type = Explanation
    instructions = """
    Somebody wants this question explained. In at most five short sentences of everyday words, say
    why it matters for their request and what each option would mean in practice. Ask nothing.
    """

    briefing: Briefing
    number: int
    question: Question

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        briefing, (number,) = Briefing.of(session), about.numbers
        if about.guest:
            briefing = briefing.but(project=Project())
        return cls(briefing=briefing, number=number, question=session.asked[number].question)

    def prompt(self) -> str:
        return self.briefing.text(question=described(self.number, self.question))
