"""Short forms of what a round asks about its own questions."""

from collections.abc import Iterable
from typing import Any

from core.analyses.briefing import fit
from core.analyses.followups import (
    Explain,
    Explanation,
    Reword,
    Reworded,
    RunOff,
    Separator,
    Separators,
)
from core.analyses.proposals import ProposedQuestion
from core.base.values import Value
from core.base.words import clip
from core.state.questions import Question
from workers.models.local.forms.form import SECTION_CHARS, ShortForm, about, labelled
from workers.models.local.forms.parts import (
    Label,
    OneQuestion,
    Paragraph,
    ShortQuestion,
    example_question,
)

_REMINDER = (
    "Request: Remind customers of their bookings.\n"
    "Question: Which channel should reminders use?\nOptions: Email; Text message"
)
_GALLERY = (
    "Request: Make the photo gallery faster.\n"
    "Question: What is the caching policy?\nOptions: Aggressive; Conservative"
)


def shown(question: Question) -> str:
    return labelled(
        ("Question", clip(question.text, SECTION_CHARS)),
        ("Options", "; ".join(clip(option.label, 80) for option in question.options)),
    )


def _exactly(count: int) -> dict[str, int]:
    return {"minItems": count, "maxItems": count}


def _lines(first: str, rest: Iterable[str]) -> str:
    return "\n".join((first, *rest))


class Simpler(Value):
    simpler: tuple[ShortQuestion, ...]


class ShortReword(ShortForm[Reword, Simpler, Reworded]):
    instructions = (
        "Nobody understood the question. Ask it in different, simpler words, about one concrete "
        "situation. Give options, the best first."
    )
    short_type = Simpler
    examples = (
        (
            _GALLERY,
            {
                "simpler": [
                    example_question(
                        "Suppose someone edits a photo: how soon must the gallery show it?",
                        "Fresh photos",
                        "Within an hour",
                        "At once",
                        why="A short delay keeps the gallery fast.",
                    )
                ]
            },
        ),
        (
            _REMINDER,
            {
                "simpler": [
                    example_question(
                        "Suppose a customer has a booking tomorrow: where do they see it?",
                        "Reminder",
                        "In their inbox",
                        "On their phone",
                        why="Everyone has an inbox.",
                    )
                ]
            },
        ),
    )

    def prompt(self) -> str:
        return _lines(about(self.analysis.briefing), map(shown, self.analysis.questions.values()))

    def narrow(self, fields: dict[str, Any]) -> None:
        fields["simpler"] |= _exactly(len(self.analysis.questions))

    def full(self, short: Simpler) -> Reworded:
        return Reworded(
            questions=tuple(ProposedQuestion(**asked.proposed()) for asked in short.simpler)
        )


class TieBreaker(Value):
    question: OneQuestion
    answers: tuple[Label, ...]


class TieBreakers(Value):
    tie_breakers: tuple[TieBreaker, ...]


class ShortRunOff(ShortForm[RunOff, TieBreakers, Separators]):
    instructions = (
        "A vote on the question was split. Ask a new question that would break the tie, and give "
        "the answer to it that leads to each option, in order."
    )
    short_type = TieBreakers
    examples = (
        (
            f"{_REMINDER}\nReasons: Email: it is free; Text message: people read it",
            {
                "tie_breakers": [
                    {
                        "question": "What matters more for booking reminders, cost or attention?",
                        "answers": ["Cost matters more", "Attention matters more"],
                    }
                ]
            },
        ),
    )

    def prompt(self) -> str:
        splits = (
            f"{shown(split.question)}\n{_reasons(split.reasons)}".strip()
            for split in self.analysis.splits.values()
        )
        return _lines(about(self.analysis.briefing), splits)

    def narrow(self, fields: dict[str, Any]) -> None:
        each = fields["tie_breakers"].pop("items")
        # One schema a place, as the questions differ in their number of options.
        places = []
        for split in self.analysis.splits.values():
            answers = each["properties"]["answers"] | _exactly(len(split.question.options))
            places.append(each | {"properties": each["properties"] | {"answers": answers}})
        fields["tie_breakers"] |= {"prefixItems": places} | _exactly(len(places))

    def full(self, short: TieBreakers) -> Separators:
        return Separators(
            questions=tuple(
                Separator(question=new.question, conditions=new.answers)
                for new in short.tie_breakers
            )
        )


def _reasons(reasons: tuple[str, ...]) -> str:
    return labelled(("Reasons", "; ".join(fit(reasons[:4], SECTION_CHARS).splitlines())))


class Explained(Value):
    explanation: Paragraph


class ShortExplain(ShortForm[Explain, Explained, Explanation]):
    instructions = "Explain in plain words what the question decides and what each option means."
    short_type = Explained
    examples = (
        (
            _REMINDER,
            {
                "explanation": "This decides how a reminder reaches a customer. Email is free but "
                "easy to miss. A text message is read quickly but costs money."
            },
        ),
    )

    def prompt(self) -> str:
        return f"{about(self.analysis.briefing)}\n{shown(self.analysis.question)}"

    def full(self, short: Explained) -> Explanation:
        return Explanation(explanation=short.explanation)
