"""Typed answers such as `1a 2bc`, told apart from talk."""

from collections.abc import Iterable

from core.answers.grammar import read_reply
from core.answers.judging import judge
from core.answers.shapes import Parsed, Problem, Slot

__all__ = ["Parsed", "Problem", "Slot", "parse_answers"]


def parse_answers(text: str, slots: Iterable[Slot]) -> Parsed:
    """What a reply says about each question. Its valid parts count, whatever the rest is."""
    by_number = {slot.number: slot for slot in slots}
    return judge(read_reply(text, by_number), by_number) if by_number else Parsed()
