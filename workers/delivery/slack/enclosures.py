"""What a message holds besides typed words: forwards, tables, other apps' blocks, and files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from xml.sax.saxutils import escape, unescape

from core.base.people import Attachment
from core.context.documents import storable
from workers.delivery.slack import markup
from workers.delivery.slack.api import Json, RefusedError, SlackApi

_WORDS = (
    *("pretext", "title", "rich_text_title", "subtitle", "caption", "text", "body", "description"),
    *("details", "fields", "elements", "items", "child_blocks", "tasks", "output", "blocks"),
    *("subtext", "alt_text", "footer"),
)
"""The keys under which any block or attachment keeps words, in the order that they are shown."""
_STRUCK = re.compile(r"~~[^~\n]+~~ ?")
_FILES_NAMED = 20


def enclosed(message: Json) -> str:
    """All that `markup.source` leaves out, in the same form."""
    blocks = [block for block in message.get("blocks") or () if block["type"] != "rich_text"]
    return _joined([_words(blocks), *map(_attached, message.get("attachments") or ())])


def whole(message: Json) -> str:
    blocks = message.get("blocks") or []
    body = _joined([_words(blocks), *map(_attached, message.get("attachments") or ())])
    if any(block["type"] == "rich_text" for block in blocks):
        return body
    # Beside blocks, `text` is for notifications, and often says nothing more.
    text = markup.source(message)
    return body if text in body else _joined([text, body])


def files(message: Json) -> Iterator[Json]:
    """Its own, then those of whatever it forwards."""
    yield from (file for file in message.get("files") or () if file.get("mode") != "tombstone")
    for part in message.get("attachments") or ():
        for holder in (part, *_originals(part)):
            yield from files(holder)


def attachments(api: SlackApi, found: Iterable[Json]) -> tuple[Attachment, ...]:
    """In a channel shared with another organisation, a file comes as a bare id."""
    described = []
    unique = {file["id"]: file for file in found if "id" in file}
    for index, (handle, file) in enumerate(unique.items()):
        if not file.get("name") and index < _FILES_NAMED:
            # If Slack refuses, it refuses the download too, and people are told then.
            with suppress(RefusedError):
                file = api.files_info(file=handle)["file"]
        name = storable(file.get("name") or file.get("title") or handle)
        described.append(Attachment(name=name, size=file.get("size") or 0, handle=handle))
    return tuple(described)


def _originals(part: Json) -> list[Json]:
    return [entry["message"] for entry in part.get("message_blocks") or () if "message" in entry]


def _attached(part: Json) -> str:
    if not (part.get("is_share") or part.get("is_msg_unfurl")):
        return _words(part) or markup.unstyled(part.get("fallback") or "")
    # The original's blocks come first, since `text` may be cut short.
    said = _joined(map(whole, _originals(part))) or whole(part)
    author = part.get("author_name") or part.get("author_subname")
    return f"{said}\n({escape(author)})" if said and author else said


def _words(node: Any) -> str:
    match node:
        case str():
            return markup.unstyled(node)
        case list():
            return _joined(map(_words, node))
        case {"type": "rich_text"}:
            return markup.source({"blocks": [node]})
        case {"type": "plain_text" | "raw_text" | "raw_number"}:
            return escape(unescape(str(node.get("text", node.get("value", "")))))
        case {"type": "markdown", "text": str(text)}:
            return escape(unescape(_STRUCK.sub("", text)))
        case {"type": "actions" | "context_actions" | "input" | "button"}:
            return ""
        case {"rows": list(rows)}:
            return _joined([_words(node.get("caption")), *map(_row, rows)])
        case {"value": value}:
            return ": ".join(filter(None, (_words(node.get("title")), _words(str(value)))))
        case dict():
            return _joined(_words(node.get(key)) for key in _WORDS)
    return ""


def _row(cells: list[Json | None]) -> str:
    # An empty cell keeps its place, or those after it would fall under the wrong heading.
    return "| " + " | ".join(" ".join(_words(cell).split()) for cell in cells) + " |"


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(text for text in texts if text.strip())
