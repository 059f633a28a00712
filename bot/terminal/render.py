"""Cards as terminal text."""

import re

from rich.console import Console
from rich.text import Text

from core.cards import Card, Line, Section, TextBox
from core.locales import _

_STYLES = {"plain": "", "bold": "bold", "italic": "italic", "code": "cyan"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_card(console: Console, card: Card, before: Card | None = None) -> None:
    """Print a card or, given how it stood `before`, the sections that have changed."""
    seen = [part.lines for part in before.sections] if before else []
    sections = [part for part in card.sections if part.lines and part.lines not in seen]
    if not sections:
        return
    console.print()
    if card.title and not before:
        console.print(Text(literal(card.title), style="bold underline"))
    if card.notify and not before:
        console.print(Text(literal(" ".join(f"@{p.name}" for p in card.notify)), style="bold"))
    for index, part in enumerate(sections):
        if index:
            console.print()
        _print_section(console, part)


def _print_section(console: Console, part: Section) -> None:
    for line in part.lines:
        console.print(_text(line), style="dim" if part.aside else "")
    if any(
        isinstance(control, TextBox) and control.says == "correct:" for control in part.controls
    ):
        console.print(Text(_("If that is wrong, type correct: and what you mean."), style="dim"))


def _text(line: Line) -> Text:
    text = Text()
    for span in line:
        text.append(literal(span.text), style=_STYLES[span.style])
        if span.url and span.url != span.text:
            text.append(f" <{literal(span.url)}>", style="dim")
    return text


def literal(text: str) -> str:
    """Nothing that people or a model wrote can steer the terminal."""
    return _CONTROL_CHARACTERS.sub("", text)
