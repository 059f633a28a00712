"""Checks what a reply says against the questions, and words what is wrong."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from core.answers.shapes import Parsed, Problem, Slot, Statement
from core.locales import _


def judge(statements: Iterable[Statement], slots: Mapping[int, Slot]) -> Parsed:
    picks: dict[int, tuple[str, ...]] = {}
    reasons: dict[int, str] = {}
    free_text: dict[int, str] = {}
    unsure: set[int] = set()
    problems: list[Problem] = []
    by_question: dict[int | None, list[Statement]] = defaultdict(list)
    for statement in statements:
        by_question[statement.number].append(statement)
    for number, said in by_question.items():
        letters = tuple(sorted({letter for statement in said for letter in statement.letters}))
        words = "\n".join(each.words for each in said if each.words and not each.unsure)
        if number is None or number not in slots:
            problems.append(Problem(number, _no_such_question(number, slots)))
        elif fault := _fault(letters, slots[number]):
            problems.append(Problem(number, fault))
        elif letters:
            picks[number] = letters
            if words:
                reasons[number] = words
        elif words:
            free_text[number] = words
        else:
            unsure.add(number)
    return Parsed(picks, reasons, free_text, frozenset(unsure), tuple(problems))


def _no_such_question(number: int | None, slots: Mapping[int, Slot]) -> str:
    offered = [slot for slot in slots.values() if slot.open] or list(slots.values())
    example = _example(next((slot for slot in offered if slot.options), offered[0]))
    if number is None:
        return _("Put the question's number first, like {example}.", example=example)
    return _(
        "There is no question {number} here. You can answer {numbers}, like {example}.",
        number=number,
        numbers=", ".join(str(slot.number) for slot in offered),
        example=example,
    )


def _fault(letters: tuple[str, ...], slot: Slot) -> str:
    number = slot.number
    if letters and not slot.options:
        return _(
            "Question {number} has no options. Answer in your own words, like {example}.",
            number=number,
            example=_example(slot),
        )
    if strays := [letter for letter in letters if letter not in slot.letters]:
        return _(
            "Question {number} has no option {strays}. Choose from {letters}, like {example}.",
            number=number,
            strays=", ".join(strays),
            letters=", ".join(slot.letters),
            example=_example(slot),
        )
    if len(letters) <= slot.max_picks:
        return ""
    example = f"{number}{''.join(letters[: slot.max_picks])}"
    if slot.max_picks == 1:
        return _(
            "Question {number} takes one option, and you gave {count}. Choose one, like {example}.",
            number=number,
            count=len(letters),
            example=example,
        )
    return _(
        "Question {number} takes at most {limit} options, and you gave {count}. Try {example}.",
        number=number,
        limit=slot.max_picks,
        count=len(letters),
        example=example,
    )


def _example(slot: Slot) -> str:
    return f"{slot.number}a" if slot.options else _("{number}: your answer", number=slot.number)
