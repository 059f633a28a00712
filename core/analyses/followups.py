"""What a round asks of the model about its own questions."""

from pydantic import Field

from core.analyses.base import Analysis, Miss
from core.analyses.briefing import Briefing, fit
from core.analyses.proposals import HOW_TO_ASK, ProposedQuestion, misses_of, wording_misses
from core.base.values import Value
from core.base.words import clip, normalise
from core.state.questions import Question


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

    def prompt(self) -> str:
        listed = (described(number, question) for number, question in self.questions.items())
        return self.briefing.text(questions="\n".join(listed))

    def misses(self, reply: Reworded) -> list[Miss]:
        if len(reply.questions) != len(self.questions):
            return [Miss("count", f"Give exactly {len(self.questions)} questions.")]
        return misses_of(reply.questions, self.briefing) + [
            Miss("unchanged", f'"{new.question}" is the same question again.')
            for old, new in zip(self.questions.values(), reply.questions, strict=True)
            if normalise(old.text) == normalise(new.question)
        ]


class Split(Value):
    """A question cut down to the options that got votes, with the reasons given for them."""

    question: Question
    reasons: tuple[str, ...]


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

    def prompt(self) -> str:
        listed = (
            f"{described(number, split.question)}\n{fit(split.reasons[:40], 1_500)}"
            for number, split in self.splits.items()
        )
        return self.briefing.text(split_votes="\n".join(listed))

    def misses(self, reply: Separators) -> list[Miss]:
        if len(reply.questions) != len(self.splits):
            return [Miss("count", f"Give exactly {len(self.splits)} questions.")]
        found = []
        for split, new in zip(self.splits.values(), reply.questions, strict=True):
            labels = [option.label for option in split.question.options]
            found += wording_misses(new.question, labels, self.briefing, " ".join(new.conditions))
            if len(new.conditions) != len(labels):
                found.append(Miss("count", f'"{new.question}" needs {len(labels)} conditions.'))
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

    def prompt(self) -> str:
        return self.briefing.text(question=described(self.number, self.question))
