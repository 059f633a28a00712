"""Discord's Markdown: literal text into it, and what people typed out of it."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import groupby
from urllib.parse import quote

from core.cards import Line, Span
from workers.delivery.discord import limits

_INVISIBLE = "\u200b"
_URL_CHARS = 1_000
# Short enough to fit a message after escaping, with a link. It ends at a space where it can.
_PIECE = re.compile(r".{1,900}\Z|.{1,900}\s|.{900}")
# A colon could start an emoji or a link; the other marks matter only at the start of a line.
_ACTIVE = re.compile(r"(^\s*\d*)([-+#>.])|[\\*_~|`<@\[\]]|:(?!\s)")

_TOKEN = re.compile(
    r"<(?P<sigil>@&|@|#)!?(?P<id>\d+)>"
    r"|<a?(?P<emoji>:\w+:)\d+>"
    r"|<(?P<command>/[\w -]+):\d+>"
    r"|<t:(?P<time>\d{1,10})(?::\w)?>"
    r"|<(?P<url>https?://[^\s<>]+)>"
)
# Double underscores are left alone: people who type them mean `__init__`, not an underline.
_STYLE = re.compile(
    r"\\(?P<escaped>[\\*_~|`<>@#:.\[\]-])"
    r"|```(?:[\w+-]*\n)?(?P<block>(?s:.+?))\n?```"
    r"|(?P<ticks>``?)(?P<code>[^`]+)(?P=ticks)"
    r"|(?P<url>https?://[^\s<>]+)"
    r"|(?<![\w*/])(?P<mark>\*{1,3}|_|\|\|)(?P<styled>[^\s*_](?:.*?\S)??)(?P=mark)(?![\w*/])"
)


def rows(line: Line, prefix: str = "") -> Iterator[str]:
    """A card's line as lines of Markdown that show it literally. Each fits in a message."""
    row = ""
    for (style, url), run in groupby(line, lambda span: (span.style, span.url)):
        text = "".join(span.text for span in run)
        if len(_address(url)) > _URL_CHARS:
            text, url = f"{text} ({url})", ""
        for index, stretch in enumerate(re.split(r"\r\n|[\n\r\f\u2028\u2029]", text)):
            if index:
                yield _prefixed(row, prefix)
                row = ""
            for piece in _PIECE.findall(stretch):
                marked = _mark_up(Span(text=piece, style=style, url=url))
                if limits.size(prefix + row + marked) >= limits.MESSAGE_TEXT:
                    yield _prefixed(row, prefix)
                    row = ""
                # Two marks that touch would be read as a third.
                touching = row.endswith(("*", "`")) and marked.startswith(row[-1])
                row += _INVISIBLE + marked if touching else marked
    yield _prefixed(row, prefix)


def fenced(text: str) -> Iterator[str]:
    """`text` as code blocks that each fit in a message."""
    text = re.sub(r"`(?=`)", "`" + _INVISIBLE, text)
    room = limits.MESSAGE_TEXT // 2 - 10
    for piece in re.findall(rf"(?s).{{1,{room}}}\Z|.{{1,{room}}}\n|.{{{room}}}", text):
        yield "```\n" + piece.removesuffix("\n") + "\n```"


def unstyled(text: str) -> str:
    """A message as Discord shows it, without its emphasis. Code is kept exactly."""

    def shown(match: re.Match[str]) -> str:
        if match["styled"]:
            return unstyled(match["styled"])
        return match["escaped"] or match["block"] or match["code"] or match["url"]

    return _STYLE.sub(shown, text)


def mentioned_ids(text: str, sigil: str = "@") -> list[int]:
    """The people (`@`), roles (`@&`) or channels (`#`) that `text` mentions, each once."""
    found = (int(match["id"]) for match in _TOKEN.finditer(text) if match["sigil"] == sigil)
    return list(dict.fromkeys(found))


def spelled_out(text: str, names: Mapping[int, str]) -> str:
    """`text` with Discord's `<...>` tokens in words. A mention whose name is empty is removed."""

    def words(match: re.Match[str]) -> str:
        if match["id"]:
            name = names.get(int(match["id"]), "unknown")
            return name and match["sigil"][0] + name
        if match["time"]:
            return f"{datetime.fromtimestamp(int(match['time']), UTC):%Y-%m-%d %H:%M} UTC"
        return match["emoji"] or match["command"] or match["url"]

    return _TOKEN.sub(words, text).strip()


def _prefixed(row: str, prefix: str) -> str:
    return prefix + row.lstrip() if prefix and row.strip() else row


def _mark_up(span: Span) -> str:
    text = span.text.strip()
    if not text or (span.style == "plain" and not span.url):
        return _escape(span.text)
    if span.url == text:
        marked = f"<{_address(span.url)}>"
    else:
        marked = _styled(text, span.style)
        if span.url:
            marked = f"[{marked}](<{_address(span.url)}>)"
    # Emphasis must touch its text, so the spaces stay outside.
    before, _text, after = span.text.partition(text)
    return before + marked + after


def _styled(text: str, style: str) -> str:
    if style != "code":
        mark = {"bold": "**", "italic": "*"}.get(style, "")
        return mark + _escape(text) + mark
    if "`" not in text:
        return f"`{text}`"
    # A backslash escapes nothing in code, so backticks are kept from touching each other.
    return f"``{_INVISIBLE}" + text.replace("`", "`" + _INVISIBLE) + "``"


def _escape(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"{match[1] or ''}\\{match[2] or match[0]}", text)


def _address(url: str) -> str:
    return quote(url, safe="%/:?#&=+,;!$'~@", errors="replace")
