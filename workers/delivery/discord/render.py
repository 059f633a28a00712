"""A card as Discord messages.

They are laid out with Components V2, the only form in which buttons can stand between texts.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from discord import ButtonStyle, ComponentType
from slugify import slugify

from core.cards.parts import (
    MORE,
    Button,
    Card,
    Control,
    ControlId,
    File,
    Line,
    Menu,
    Section,
    TextBox,
    bold,
    section,
    spans,
)
from core.locales import _, line
from workers.delivery.discord import limits, markup
from workers.delivery.paging import CARD_MESSAGES, batches, capped, packed

Json = dict[str, Any]

_HEADING_CHARS = 100
_LONGEST_SECTION = 8_000
_SHORTEST_SECTION = 200
_SHORTEST_LINE = 20
_WHOLE_TEXT = "whole-text.txt"
_FURTHER_MENU = "menu+"
_SMALL = "-# "


@dataclass(frozen=True)
class Part:
    """One message of a card.

    Discord keeps no metadata, and forgets a nonce within minutes. But it keeps the number given
    to a component, so two numbers say which part a message is and what it shows.
    """

    name: str
    """The same at every revision, and shared with no other part of any card."""
    children: Sequence[Json]
    pings: Sequence[str] = ()
    files: Sequence[File] = ()

    @property
    def mark(self) -> int:
        return _number(self.name)

    @property
    def digest(self) -> int:
        return _number(json.dumps([self.name, self.children]))

    @property
    def nonce(self) -> str:
        return hashlib.sha256(self.name.encode()).hexdigest()[: limits.NONCE]

    @property
    def comes_back(self) -> bool:
        """What a moderator deleted stays deleted, unless people need its controls."""
        return any(child["type"] == ComponentType.action_row.value for child in self.children)

    @property
    def components(self) -> list[Json]:
        first, *rest = self.children
        children = [first | {"id": self.digest}, *rest]
        return [{"type": ComponentType.container.value, "id": self.mark, "components": children}]


def mark_and_digest(message: Json) -> tuple[int, int]:
    """Those of the part that a posted message shows."""
    match message:
        case {"components": [{"id": int(mark), "components": [{"id": int(digest)}, *_]}]}:
            return mark, digest
    return 0, 0


def text_parts(session: str, card: Card) -> list[Part]:
    """The card's words and controls, in one message or more. No section is split needlessly."""
    pages = _pages(session, card)
    room = _LONGEST_SECTION
    while len(pages) > CARD_MESSAGES and room >= _SHORTEST_SECTION:
        pages = _pages(session, _shortened(card, room))
        room //= 2
    return [text_part(session, card, index, page) for index, page in enumerate(capped(pages))]


def text_part(session: str, card: Card, index: int, children: Sequence[Json] = ()) -> Part:
    return Part(f"{session}/{card.key}/text/{index}", children)


def ping_parts(session: str, card: Card) -> list[Part]:
    """Pings have messages of their own, which no edit touches."""
    groups = batches(list(dict.fromkeys(person.id for person in card.notify)), limits.MESSAGE_PINGS)
    return [
        Part(
            f"{session}/{card.key}/ping/{index}",
            [_text(" ".join(f"<@{person}>" for person in group))],
            pings=group,
        )
        for index, group in enumerate(groups)
    ]


def file_parts(session: str, card: Card) -> list[Part]:
    too_long = len(_pages(session, card)) > CARD_MESSAGES
    whole = [File(name=_WHOLE_TEXT, path="", content=card.text)] if too_long else []
    # A component can refer only to a file whose name is plain ASCII.
    files = [
        file.but(name=slugify(file.name, regex_pattern=r"[^\w.-]+", lowercase=False))
        for file in (*card.files, *whole)
    ]
    groups = batches(files, limits.MESSAGE_FILES)
    return [file_part(session, card, index, group) for index, group in enumerate(groups)]


def file_part(session: str, card: Card, index: int, files: Sequence[File] = ()) -> Part:
    return Part(f"{session}/{card.key}/files/{index}", [_file(file) for file in files], files=files)


def as_text(upload: Part) -> list[Part]:
    """What is posted in place of files that Discord refuses."""
    blocks = [
        [*_texts([spans(bold(file.name))]), *map(_text, markup.fenced(file.content))]
        for file in upload.files
        if file.name != _WHOLE_TEXT
    ]
    pages = packed(blocks, _fits)
    if not 0 < len(pages) <= CARD_MESSAGES:
        cut = line("The rest is too long to post. With Attach Files here, I can attach it.")
        pages = [*pages[: CARD_MESSAGES - 1], _texts([cut])]
    return [Part(f"{upload.name}/{index}", page) for index, page in enumerate(pages)]


def control_id(custom_id: str) -> str:
    """The id that the desk knows a clicked component by."""
    control = ControlId.parse(custom_id)
    if control and control.kind.startswith(_FURTHER_MENU):
        return str(control._replace(kind="menu"))
    return custom_id


def _pages(session: str, card: Card) -> list[list[Json]]:
    blocks = [[*_section(part), *_control_rows(session, card, part.main)] for part in card.sections]
    if heading := list(_heading(card)):
        blocks[:1] = [_joined(heading + (blocks[0] if blocks else []))]
    if blocks:
        blocks[-1] += _lesser_menus(session, card)
    # Discord refuses an empty message.
    return packed(blocks, _fits) or [[_text("…")]]


def _section(part: Section) -> list[Json]:
    if part.aside:
        return _texts(part.rows, _SMALL)
    texts = _texts(part.lines)
    for option in part.options:
        texts += _texts([option.line]) + _texts(filter(None, [spans(option.tradeoff)]), _SMALL)
    return _joined(texts + _texts(part.notes, _SMALL))


def _joined(children: Iterable[Json]) -> list[Json]:
    """Texts that touch become one, since a message holds few components."""
    joined: list[Json] = []
    for child in children:
        if joined and "content" in child and "content" in joined[-1]:
            both = joined[-1]["content"] + "\n" + child["content"]
            if limits.size(both) <= limits.MESSAGE_TEXT:
                joined[-1] = _text(both)
                continue
        joined.append(child)
    return joined


def _lesser_menus(session: str, card: Card) -> Iterator[Json]:
    """A menu takes a whole row, so one at the foot serves all of the card's questions."""
    several = sum(bool(part.question) for part in card.sections) > 1
    items = {
        str(ControlId.of(session, card, it)): f"{part.question}. {it.label}"
        if several and part.question
        else it.label
        for part in sorted(card.sections, key=lambda part: part.question)
        for it in part.lesser
    }
    for index, some in enumerate(batches(list(items), limits.MENU_ITEMS)):
        menu = {
            "type": ComponentType.string_select.value,
            "custom_id": str(ControlId(session, card.key, MORE, str(index))),
            "placeholder": _("More…"),
            # Discord keeps a pick on show; to make it again, one must be able to clear it.
            "min_values": 0,
            "options": [_item(items[value], value) for value in some],
        }
        yield {"type": ComponentType.action_row.value, "components": [menu]}


def _shortened(card: Card, room: int) -> Card:
    """Long lines are cut before any is dropped, so that each option keeps its letter."""
    sections = []
    for part in map(Section.flattened, card.sections):
        lines = part.lines[: room // _SHORTEST_LINE]
        kept = [_clipped(each, room // len(lines)) for each in lines]
        kept += [spans("…")] * (len(lines) < len(part.lines))
        sections.append(part.but(lines=tuple(kept)))
    notice = section(line("Shortened. The whole text is in {name}.", name=_WHOLE_TEXT), aside=True)
    return card.but(
        title=limits.label(card.title, room) if card.title else "", sections=(*sections, notice)
    )


def _clipped(whole: Line, room: int) -> Line:
    for index, span in enumerate(whole):
        if len(span.text) > room:
            return (*whole[:index], span.but(text=span.text[:room] + "…"))
        room -= len(span.text)
    return whole


def _heading(card: Card) -> Iterator[Json]:
    if card.only_for:
        yield from _texts([spans(bold(f"→ {card.only_for.name}"))])
    if len(card.title) <= _HEADING_CHARS:
        yield from _texts([spans(card.title)], "### ")
    else:
        yield from _texts([spans(bold(card.title))])


def _texts(lines: Iterable[Line], prefix: str = "") -> list[Json]:
    rows = (_text(row) for each in lines for row in markup.rows(each, prefix))
    return [text for text in _joined(rows) if text["content"].strip()]


def _control_rows(session: str, card: Card, controls: Iterable[Control]) -> Iterator[Json]:
    components = (
        component
        for control in controls
        for component in _components(control, ControlId.of(session, card, control))
    )
    for kind, run in groupby(components, lambda component: component["type"]):
        width = limits.ROW_BUTTONS if kind == ComponentType.button.value else 1
        for row in batches(list(run), width):
            yield {"type": ComponentType.action_row.value, "components": row}


def _components(control: Control, identity: ControlId) -> Iterator[Json]:
    if isinstance(control, Button | TextBox):
        primary = isinstance(control, Button) and control.primary
        yield {
            "type": ComponentType.button.value,
            "custom_id": str(identity),
            "label": limits.label(control.label, limits.BUTTON_LABEL),
            "style": (ButtonStyle.primary if primary else ButtonStyle.secondary).value,
        }
        return
    placeholder = limits.label(control.label, limits.MENU_PLACEHOLDER)
    if not isinstance(control, Menu):
        yield {
            "type": ComponentType.user_select.value,
            "custom_id": str(identity),
            "placeholder": placeholder,
        }
        return
    for index, items in enumerate(batches(control.items, limits.MENU_ITEMS)):
        kind = f"{_FURTHER_MENU}{index}" if index else identity.kind
        yield {
            "type": ComponentType.string_select.value,
            "custom_id": str(identity._replace(kind=kind)),
            "placeholder": placeholder,
            "max_values": min(control.max_picks, len(items)),
            "options": [
                _item(item.label, item.value) | ({"default": True} if item.picked else {})
                for item in items
            ],
        }


def _item(label: str, value: str) -> Json:
    return {"label": limits.label(label, limits.MENU_ITEM_LABEL), "value": value}


def _fits(children: Sequence[Json]) -> bool:
    count = 1 + sum(1 + len(child.get("components", ())) for child in children)
    text = sum(limits.size(child.get("content", "")) for child in children)
    return count <= limits.MESSAGE_COMPONENTS and text <= limits.MESSAGE_TEXT


def _text(content: str) -> Json:
    return {"type": ComponentType.text_display.value, "content": content}


def _file(file: File) -> Json:
    return {"type": ComponentType.file.value, "file": {"url": f"attachment://{file.name}"}}


def _number(text: str) -> int:
    """Within a signed 32-bit integer, and clear of the small numbers that Discord hands out."""
    return 1_000 + int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) % 2_000_000_000
