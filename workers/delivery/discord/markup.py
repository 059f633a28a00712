"""Discord's Markdown: literal text into it, and what people typed out of it."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import groupby
from urllib.parse import quote

from core.cards.parts import Line, Span
from workers.delivery.discord import limits

_INVISIBLE = "\u200b"
_URL_CHARS = 1_000
# Short enough to fit a message after escaping, with a link. It ends at a space where it can.
_PIECE = re.compile(r".{1,900}\Z|.{1,900}\s|.{900}")
# A colon could start an emoji or a link; the other marks matter only at the start of a line.
_ACTIVE = re.compile(r"(^\s*\d*)([-+#>.])|[\\*_~|`<@\[\]]|:(?!\s)|\.(?=gg/)")

_TOKEN = re.compile(
    r"<(?P<sigil>@&|@|#)!?(?P<id>\d{1,20})>"
    r"|<a?(?P<emoji>:\w+:)\d+>"
    r"|<(?P<command>/[\w -]+):\d+>"
    r"|<t:(?P<time>\d{1,10})(?::\w)?>"
    r"|<(?P<url>https?://[^\s<>]+)>"
)
# Marks are found singly and paired afterwards: a pattern for a pair takes quadratic time.
_STYLE = re.compile(
    r"\\(?P<escaped>[\\*_~|`<>@#:.\[\]-])"
    r"|```(?:[\w+-]*+\n)?(?P<block>(?s:.+?))\n?```"
    r"|(?P<ticks>``?)(?P<code>[^`]++)(?P=ticks)"
    r"|(?P<url>https?://(?:[^\s<>*|~]|~(?!~))++)"
    r"|(?P<mark>~~|\|\||\*++|_++|\n)"
)
# Double underscores are left alone: people who type them mean `__init__`, not an underline.
_EMPHASIS = {"*", "**", "***", "_", "||"}
_STRIKE = "~~"


def rows(line: Line, prefix: str = "") -> Iterator[str]:
    """A card's line as lines of Markdown that show it literally. Each fits in a message."""
    row = ""
    for (style, url, at), run in groupby(line, lambda span: (span.style, span.url, span.at)):
        text = "time" if at else "".join(span.text for span in run)
        if len(_address(url)) > _URL_CHARS:
            text, url = f"{text} ({url})", ""
        for index, stretch in enumerate(re.split(r"\r\n|[\n\r\f\u2028\u2029]", text)):
            if index:
                yield _prefixed(row, prefix)
                row = ""
            for piece in _PIECE.findall(stretch):
                marked = _mark_up(Span(text=piece, style=style, url=url, at=at))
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
    """A message as it is meant: without emphasis or struck-out words. Code is kept exactly."""
    shown: list[str] = []
    opened: dict[str, int] = {}
    end = 0
    for match in _STYLE.finditer(text):
        shown.append(text[end : match.start()])
        mark, end = match["mark"], match.end()
        before, after = text[match.start() - 1 : match.start()], text[end : end + 1]
        if mark == _STRIKE and mark in opened:
            del shown[opened[mark] :]
            opened = {other: at for other, at in opened.items() if at < len(shown)}
        elif mark in opened and before.strip() and not _is_wordy(after):
            shown[opened.pop(mark)] = ""
        else:
            if mark == _STRIKE or (mark in _EMPHASIS and after.strip() and not _is_wordy(before)):
                opened[mark] = len(shown)
            elif mark == "\n":
                # A lone star or underscore on another line is a bullet or part of a name.
                opened = {other: at for other, at in opened.items() if len(other) > 1}
            shown.append(match[match.lastgroup or 0])
    return "".join(shown) + text[end:]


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


def _is_wordy(character: str) -> bool:
    return character.isalnum() or character == "/"


def _prefixed(row: str, prefix: str) -> str:
    return prefix + row.lstrip() if prefix and row.strip() else row


def _mark_up(span: Span) -> str:
    if span.at:
        return f"<t:{int(span.at)}:f>"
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
