"""Cards as Block Kit.

Lines become rich text, where style is structure. Slack's mrkdwn has no way to escape `*` or `_`.
"""

import hashlib
import json
import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from xml.sax.saxutils import escape

from core.cards.parts import (
    Button,
    Card,
    Control,
    ControlId,
    File,
    Line,
    Menu,
    PersonMenu,
    Section,
    Span,
    bold,
)
from core.locales import _
from workers.delivery.paging import batches, capped, packed
from workers.delivery.slack import limits
from workers.delivery.slack.api import Json

_READ_AS_MRKDWN = re.compile(r"[*_~`]|:[\w+-]+:")
_STEERING = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""Control codes, and the marks that would turn round the words after them."""


@dataclass(frozen=True)
class Block:
    json: Json
    text: str = ""
    """What a notification or a screen reader gives for it."""

    @property
    def size(self) -> int:
        return len(self.text) or len(json.dumps(self.json, ensure_ascii=False)) // 2


def messages(session: str, card: Card) -> list[Json]:
    """At least one message."""
    return _pack(_groups(session, _clipped(card)))


def files_as_text(files: Iterable[File]) -> list[Json]:
    groups = []
    for file in files:
        pieces = (piece for piece in _cut(_inert(file.content)) if piece)
        code = (Block(_rich([_span(Span(text=text))], "preformatted"), text) for text in pieces)
        groups.append([*_paragraphs([(bold(_inert(file.name)),)]), *code])
    return _pack(groups) if groups else []


def mentioning(users: Sequence[str], message: Json | None = None) -> Json:
    """`message` with a first line that pings `users`."""
    message = message or {"text": _("You are asked for in this thread."), "blocks": []}
    if not users:
        return message
    space = {"type": "text", "text": " "}
    elements = [part for user in users for part in (space, {"type": "user", "user_id": user})]
    return {**message, "blocks": [_rich(elements[1:]), *message["blocks"]]}


def home(card: Card) -> Json:
    blocks = [block.json for group in _groups("", _clipped(card)) for block in group]
    if len(blocks) > limits.VIEW_BLOCKS:
        more = _small_print([(Span(text=_("There is more than Slack can show here.")),)])
        blocks[limits.VIEW_BLOCKS - 1 :] = [block.json for block in more]
    return {"type": "home", "blocks": blocks}


def label(text: str, at_most: int = limits.LABEL_CHARS) -> Json:
    text = " ".join(_inert(text).split()) or "…"
    clipped = text if len(text) <= at_most else text[: at_most - 1] + "…"
    return {"type": "plain_text", "text": clipped, "emoji": False}


def digest(content: Json) -> str:
    return hashlib.blake2s(json.dumps(content).encode(), digest_size=6).hexdigest()


def _inert(text: str) -> str:
    return _STEERING.sub("", text)


def _clipped(card: Card) -> Card:
    """The longest texts give way, so that every line and control keeps its place."""
    spans = [span for part in card.sections for line in part.lines for span in line]
    sizes = [len(card.title), *(len(span.text) for span in spans)]
    most = bisect(
        range(1, limits.CARD_CHARS + 1),
        limits.CARD_CHARS,
        key=lambda cap: sum(min(size, cap) for size in sizes),
    )

    def clip(text: str) -> str:
        return _inert(text if len(text) <= most else text[:most] + "…")

    def clip_all(line: Line) -> Line:
        return tuple(span.but(text=clip(span.text)) for span in line)

    sections = (part.but(lines=tuple(map(clip_all, part.lines))) for part in card.sections)
    return card.but(title=clip(card.title), sections=tuple(sections))


def _groups(session: str, card: Card) -> Iterator[list[Block]]:
    if len(card.title) > limits.HEADER_CHARS or "\n" in card.title:
        yield list(_paragraphs([(bold(card.title),)]))
    elif card.title.strip():
        yield [
            Block({"type": "header", "text": label(card.title, limits.HEADER_CHARS)}, card.title)
        ]
    for part in card.sections:
        text = _small_print(part.lines) if part.aside else _paragraphs(part.lines)
        yield [*text, *_controls(session, card, part)]


def _pack(groups: Iterable[list[Block]]) -> list[Json]:
    gap = Span(text=_("Part of this is too long for Slack, and is left out here."))
    return [
        {"text": _notification(blocks), "blocks": [block.json for block in blocks]}
        for blocks in capped(packed(groups, _fits), list(_paragraphs([(gap,)]))) or [[]]
    ]


def _fits(blocks: Sequence[Block]) -> bool:
    # One block is kept free for mentions.
    size = sum(block.size for block in blocks)
    return len(blocks) < limits.MESSAGE_BLOCKS and size <= limits.MESSAGE_CHARS


def _notification(blocks: Sequence[Block]) -> str:
    text = escape("\n".join(block.text for block in blocks if block.text)).strip() or "Clarify"
    start = text.encode(errors="replace")[: limits.NOTIFICATION_BYTES].decode(errors="ignore")
    return re.sub(r"&\w*$", "", start)


def _paragraphs(lines: Sequence[Line]) -> Iterator[Block]:
    def block(spans: Sequence[Span]) -> Block:
        return Block(_rich([_span(span) for span in spans]), "".join(s.text for s in spans))

    held: list[Span] = []
    for line in lines:
        pieces = [span.but(text=text) for span in line for text in _cut(span.text) if text]
        gap = [Span(text="\n")]
        for unit in [pieces] if _holds(pieces) else [[piece] for piece in pieces]:
            if held and not _holds(held + gap + unit):
                yield block(held)
                held = []
            held += gap + unit if held else unit
            gap = []
    if held:
        yield block(held)


def _holds(spans: Sequence[Span]) -> bool:
    size = sum(len(span.text) for span in spans)
    return len(spans) <= limits.TEXT_SPANS and size <= limits.TEXT_CHARS


def _cut(text: str) -> Iterator[str]:
    """Pieces that fit a block, ending with a line or a word where there is one."""
    most = limits.TEXT_CHARS
    while len(text) > most:
        end = text.rfind("\n", most // 2, most) + 1 or text.rfind(" ", most // 2, most) + 1 or most
        yield text[:end]
        text = text[end:]
    yield text


def _small_print(lines: Sequence[Line]) -> Iterable[Block]:
    """Only mrkdwn comes in small print, so text that it would misread is shown at full size."""
    text = "\n".join("".join(span.text for span in line) for line in lines)
    marked = "\n".join("".join(map(_mrkdwn, line)) for line in lines)
    is_rich = any(span.url or span.at for span in chain(*lines))
    if is_rich or _READ_AS_MRKDWN.search(text) or not 0 < len(marked) <= limits.TEXT_CHARS:
        return _paragraphs(lines)
    element = {"type": "mrkdwn", "text": marked, "verbatim": True}
    return [Block({"type": "context", "elements": [element]}, text)]


def _mrkdwn(span: Span) -> str:
    is_code = span.style == "code" and span.text.strip() and "\n" not in span.text
    return f"`{escape(span.text)}`" if is_code else escape(span.text)


def _span(span: Span) -> Json:
    element: Json = {"type": "text", "text": span.text}
    if span.at:
        moment = {"timestamp": int(span.at), "format": "{date_short_pretty} {time}"}
        element = {"type": "date", **moment, "fallback": span.text}
    elif 0 < len(span.url) <= limits.URL_CHARS:
        element |= {"type": "link", "url": span.url}
    if span.style != "plain":
        element["style"] = {span.style: True}
    return element


def _rich(elements: list[Json], kind: str = "section") -> Json:
    return {"type": "rich_text", "elements": [{"type": f"rich_text_{kind}", "elements": elements}]}


def _controls(session: str, card: Card, part: Section) -> Iterator[Block]:
    rows: list[Json] = []
    for control in part.controls:
        for element in _elements(control):
            element["action_id"] = str(ControlId.of(session, card, control))
            if "options" in element:
                # An actions block may not hold a multi-select.
                rows.append({"type": "section", "text": label(control.label), "accessory": element})
            elif rows and 0 < len(rows[-1].get("elements", ())) < limits.BUTTONS:
                rows[-1]["elements"].append(element)
            else:
                rows.append({"type": "actions", "elements": [element]})
    # Slack keeps half-made picks while the id stays, so a new tally does not clear them.
    return (Block({**row, "block_id": digest(row)}) for row in rows)


def _elements(control: Control) -> Iterator[Json]:
    if isinstance(control, Menu):
        options = [{"text": label(item.label), "value": item.value} for item in control.items]
        for some in batches(options, limits.MENU_ITEMS):
            menu = {"type": "static_select", "placeholder": label(control.label), "options": some}
            several = {"type": "multi_static_select", "max_selected_items": control.max_picks}
            yield {**menu, **several} if control.max_picks > 1 else menu
    elif isinstance(control, PersonMenu):
        yield {"type": "users_select", "placeholder": label(control.label)}
    else:
        style = {"style": "primary"} if isinstance(control, Button) and control.primary else {}
        yield {"type": "button", "text": label(control.label), **style}
