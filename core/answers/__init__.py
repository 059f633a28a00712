"""Typed answers such as `1a 2bc`, told apart from talk."""

import re
from collections.abc import Iterable

from core.answers.doubt import looks_like_an_answer
from core.answers.grammar import read_reply
from core.answers.judging import judge
from core.answers.shapes import Parsed, Problem, Slot

__all__ = ["Parsed", "Problem", "Slot", "parse_answers"]
_NOT_APPLICABLE = re.compile(r"(?<![\w/])n/a(?![\w/])", re.IGNORECASE)
"""The grammar would take it for two options."""


def parse_answers(text: str, slots: Iterable[Slot]) -> Parsed:
    """What a reply says about each question, if all of it is understood; otherwise nothing."""
    by_number = {slot.number: slot for slot in slots}
    if not by_number:
        return Parsed()
    if statements := read_reply(text, by_number):
        parsed = judge(statements, by_number)
        if parsed.picks or parsed.free_text or parsed.unsure or not _NOT_APPLICABLE.search(text):
            return parsed
    return Parsed(doubtful=looks_like_an_answer(text, by_number))
