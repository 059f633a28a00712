"""Guidance is made of statements: nothing in it asks, and nothing is left to be decided."""

import re

from core.state.artifact import Decision

_MARKS = "?？؟¿⁇⁈⁉"
_MARK = f"[{_MARKS}]"
_PLACEHOLDER = r"(?<![a-z])t\.?b\.?d(?![a-z])|(?<![等期对看招接])待定"
_EITHER = re.compile(f"{_MARK}|{_PLACEHOLDER}", re.IGNORECASE)
# A mark inside a word, as in /search?q=1, asks nothing.
_DOUBT = re.compile(rf"{_MARK}(?![a-z0-9_])|{_PLACEHOLDER}", re.IGNORECASE)


def is_statement(text: str) -> bool:
    return not _EITHER.search(text)


def is_tentative(answer: str) -> bool:
    """Whether somebody's own words leave the point open."""
    return bool(_DOUBT.search(answer))


def is_open(decision: Decision) -> bool:
    """It was answered in somebody's own words, and those settle nothing."""
    offered = {option.label for option in decision.options}
    return any(is_tentative(part) for part in decision.picked if part not in offered)


def as_label(text: str) -> str:
    """A title or a name, fit to stand among statements. What is left out is marked."""
    return _EITHER.sub("…", text.removeprefix("¿").rstrip(f"{_MARKS} \t\r\n\u3000")).strip()
