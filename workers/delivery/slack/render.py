"""Cards as Block Kit.

Lines become rich text, where style is structure. Slack's mrkdwn has no way to escape `*` or `_`.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from xml.sax.saxutils import escape

from core.base.plain import plain
from core.base.words import fair_share
from core.cards.parts import Card, File, Line, Section, Span, bold, spans
from core.locales import _
from workers.delivery.paging import capped, packed
from workers.delivery.slack import controls, limits
from workers.delivery.slack.api import Json
from workers.delivery.slack.controls import digest, label

__all__ = ["digest", "files_as_text", "home", "label", "mentioning", "messages"]

_READ_AS_MRKDWN = re.compile(r"[*_~`]|:[\w+-]+:")
_DATE = "{date_short_pretty} {time}"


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
        pieces = (piece for piece in _cut(plain(file.content)) if piece)
        code = (Block(_rich([_span(Span(text=text))], "preformatted"), text) for text in pieces)
        groups.append([*_paragraphs([(bold(plain(file.name)),)]), *code])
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


def _clipped(card: Card) -> Card:
    """The longest texts give way, so that every line and control keeps its place."""
    lines = (line for part in card.sections for line in part.rows)
    sizes = [len(card.title), *(len(span.text) for span in chain(*lines))]
    most = fair_share(sizes, limits.CARD_CHARS)

    def clip(text: str) -> str:
        return plain(text if len(text) <= most else text[:most] + "…")

    def clip_all(line: Line) -> Line:
        return tuple(span.but(text=clip(span.text)) for span in line)

    sections = (
        part.but(
            lines=tuple(map(clip_all, part.lines)),
            options=tuple(
                it.but(
                    label=clip(it.label),
                    tradeoff=clip(it.tradeoff),
                    voters=tuple(map(clip, it.voters)),
                )
                for it in part.options
            ),
            notes=tuple(map(clip_all, part.notes)),
        )
        for part in card.sections
    )
    return card.but(title=clip(card.title), sections=tuple(sections))


def _groups(session: str, card: Card) -> Iterator[list[Block]]:
    if len(card.title) > limits.HEADER_CHARS or "\n" in card.title:
        yield list(_paragraphs([(bold(card.title),)]))
    elif card.title.strip():
        yield [
            Block({"type": "header", "text": label(card.title, limits.HEADER_CHARS)}, card.title)
        ]
    yield from (list(_section(session, card, part)) for part in card.sections)


def _section(session: str, card: Card, part: Section) -> Iterator[Block]:
    if boxes := controls.tick_boxes(session, card, part):
        # The tally stands apart, since a change to the boxes would clear half-made ticks.
        tally = " · ".join(f"{it.letter}) {it.tally}" for it in part.options if it.tally)
        yield from _paragraphs(part.lines)
        yield Block(boxes, "\n".join(it.name for it in part.options))
        yield from _small_print([*filter(None, [spans(tally)]), *part.notes])
        part = part.but(controls=part.controls[1:])
    elif part.aside:
        yield from _small_print(part.rows)
    else:
        held = list(part.lines)
        for option in part.options:
            held.append(option.line)
            if option.tradeoff:
                yield from chain(_paragraphs(held), _small_print([spans(option.tradeoff)]))
                held = []
        yield from chain(_paragraphs(held), _small_print(part.notes))
    yield from map(Block, controls.rows(session, card, part))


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
    """Rich text has no small print, so what mrkdwn would misread goes without its styles."""
    text = "\n".join("".join(span.text for span in line) for line in lines)
    marked = "\n".join("".join(map(_mrkdwn, line)) for line in lines)
    misread = _READ_AS_MRKDWN.search(text)
    is_rich = any(span.url or (span.at and misread) for span in chain(*lines))
    if is_rich or not 0 < len(marked) <= limits.TEXT_CHARS:
        return _paragraphs(lines)
    element: Json = {"type": "mrkdwn", "text": marked, "verbatim": True}
    if misread:
        element = {"type": "plain_text", "text": text, "emoji": False}
    return [Block({"type": "context", "elements": [element]}, text)]


def _mrkdwn(span: Span) -> str:
    if span.at:
        return f"<!date^{int(span.at)}^{_DATE}|{escape(span.text)}>"
    is_code = span.style == "code" and span.text.strip() and "\n" not in span.text
    return f"`{escape(span.text)}`" if is_code else escape(span.text)


def _span(span: Span) -> Json:
    element: Json = {"type": "text", "text": span.text}
    if span.at:
        moment = {"timestamp": int(span.at), "format": _DATE}
        element = {"type": "date", **moment, "fallback": span.text}
    elif 0 < len(span.url) <= limits.URL_CHARS:
        element |= {"type": "link", "url": span.url}
    if span.style != "plain":
        element["style"] = {span.style: True}
    return element


def _rich(elements: list[Json], kind: str = "section") -> Json:
    return {"type": "rich_text", "elements": [{"type": f"rich_text_{kind}", "elements": elements}]}
