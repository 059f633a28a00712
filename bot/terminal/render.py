"""Cards as terminal text."""

import re

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from core.base.plain import plain
from core.cards.parts import Button, Card, Line, Section, TextBox, spans
from core.locales import _

_STYLES = {"plain": "", "bold": "bold", "italic": "italic", "code": "cyan"}


def say(console: Console, text: str, style: str = "", *, wrap: bool = True) -> None:
    """Everything but a card is printed with this."""
    console.print(Text(plain(text), style=style), soft_wrap=None if wrap else True)


def print_card(console: Console, card: Card, before: Card | None = None) -> None:
    """Print a card or, given how it stood `before`, the sections that have changed."""
    seen = [part.rows for part in before.sections] if before else []
    sections = [it for it in card.sections if it.rows and it.rows not in seen and not it.recap]
    if not sections:
        return
    console.print()
    if card.title and not before:
        say(console, card.title, "bold underline")
    if card.notify and not before:
        say(console, " ".join(f"@{p.name}" for p in card.notify), "bold")
    for index, part in enumerate(sections):
        if index:
            console.print()
        _print_section(console, part)
    if not before and (words := _other_replies(card)):
        say(console, _("Also: {replies}", replies=" · ".join(words)), "dim")


def _other_replies(card: Card) -> list[str]:
    """What chat has buttons for, beside the options. The first question stands for all."""
    first = next((part for part in card.sections if part.question), None)
    if first is None:
        return []
    words = (
        f"{it.says} {_('your own words')}" if isinstance(it, TextBox) else it.says
        for it in (*first.controls, *card.sections[-1].controls)
        if isinstance(it, Button | TextBox) and it.says not in ("", "answer all")
        if not (isinstance(it, Button) and re.fullmatch(r"\d+[a-z]|done \d+", it.says))
    )
    return [*dict.fromkeys(words), "help"]


def _print_section(console: Console, part: Section) -> None:
    for line in part.lines:
        console.print(_text(line), style="dim" if part.aside else "")
    for option in part.options:
        console.print(Padding.indent(_text(option.line), 2))
        if option.tradeoff:
            console.print(Padding.indent(_text(spans(option.tradeoff)), 5), style="dim")
    for line in part.notes:
        console.print(_text(line), style="dim")
    if any(
        isinstance(control, TextBox) and control.says == "correct:" for control in part.controls
    ):
        say(console, _("If that is wrong, type correct: and what you mean."), "dim")


def _text(line: Line) -> Text:
    text = Text()
    for span in line:
        text.append(plain(span.text), style=_STYLES[span.style])
        if span.url and span.url != span.text:
            text.append(f" <{plain(span.url)}>", style="dim")
    # Two spans may each hold half of a marker.
    text.plain = plain(text.plain)
    return text
