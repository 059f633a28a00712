"""Between Slack's markup and what a person meant to write."""

import re
from collections.abc import Callable, Iterator
from xml.sax.saxutils import escape, unescape

from core.context.documents import storable
from workers.delivery.slack.api import Json

SPOKEN = (None, "file_share", "thread_broadcast", "me_message")
"""The subtypes of message in which somebody says something."""

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<@(\w+)(?:\|([^<>]*))?>")
_STYLED = re.compile(
    r"<[^<>]*>|```(?P<fenced>[^`]+)```|`(?P<code>[^`\n]+)`"
    r"|(?<![\w*~])(?P<mark>[*_~])(?!\s|(?P=mark))(?P<styled>(?:(?!(?P=mark)).)+)(?<!\s)(?P=mark)(?!\w)"
)
_STRUCK = "<>"
"""Stands for struck-out words until the space after them has gone too."""
_GAPS = re.compile(r"(?<!\S)(?:<> ?)+|<>")


def source(message: Json) -> str:
    """What was typed, less styling and struck-out words. Mentions and links are still `<tokens>`.

    The composer's blocks are preferred, since `text` cannot tell a typed `*` from bold.
    """
    written = [block for block in message.get("blocks") or () if block["type"] == "rich_text"]
    if written:
        return "\n".join(line for block in written for line in _lines(block))
    return unstyled(message.get("text") or "")


def unstyled(mrkdwn: str) -> str:
    return _GAPS.sub("", _STYLED.sub(_unstyled, mrkdwn.replace(_STRUCK, "&lt;&gt;")))


def unstruck(mrkdwn: str) -> str:
    """For a slash command, whose other marks may be meant, as in `*.py`."""

    def kept(match: re.Match[str]) -> str:
        return _STRUCK if match["mark"] == "~" else match[0]

    return _GAPS.sub("", _STYLED.sub(kept, mrkdwn.replace(_STRUCK, "&lt;&gt;")))


def mentions(text: str) -> dict[str, str]:
    """The ids of those mentioned, each with a name where Slack gave one."""
    return dict(_MENTION.findall(text))


def plain(text: str, name_of: Callable[[str], str]) -> str:
    def spelled_out(token: re.Match[str]) -> str:
        target, label = token.groups()
        match target[0]:
            case "@":
                return "@" + escape(name_of(target[1:]))
            case "#":
                return f"#{label or target[1:]}"
            case "!":
                return label or f"@{target[1:]}"
        # Slack links what looks like an address, such as `setup.py`, and keeps it as the label.
        if label and re.sub(r"^\w+:(//)?", "", target) == label:
            return label
        return f"{label} ({target})" if label and label != target else target

    return storable(unescape(_TOKEN.sub(spelled_out, text))).replace("\xa0", " ").strip()


def _unstyled(match: re.Match[str]) -> str:
    if match["mark"] == "~":
        return _STRUCK
    if match["styled"]:
        return _STYLED.sub(_unstyled, match["styled"])
    return match["fenced"] or match["code"] or match[0]


def _lines(block: Json) -> Iterator[str]:
    for part in block["elements"]:
        if part["type"] == "rich_text_list":
            for number, item in enumerate(part["elements"], part.get("offset", 0) + 1):
                if text := _inline(item):
                    yield f"{_marker(part, number)} {text}"
        elif part["type"] == "rich_text_quote":
            yield from (f"&gt; {line}" for line in _inline(part).split("\n"))
        else:
            yield _inline(part)


def _marker(listing: Json, number: int) -> str:
    """As the composer shows it. A nested list has letters, so its `a.` is not question 1."""
    depth: int = listing.get("indent", 0)
    if listing["style"] != "ordered":
        return "  " * depth + "•"
    return "  " * depth + f"{chr(ord('a') + (number - 1) % 26) if depth else number}."


def _inline(part: Json) -> str:
    return _GAPS.sub("", "".join(map(_element, part.get("elements", ())))).removesuffix("\n")


def _element(element: Json) -> str:
    match element:
        case {"style": {"strike": True}}:
            # The breaks around and within it stay, lest its neighbours run together.
            text: str = element.get("text", "")
            before, after = " " * text.startswith(" "), " " * text.endswith(" ")
            return before + _STRUCK + after + "\n" * text.count("\n")
        case {"type": "user", "user_id": user}:
            return f"<@{user}>"
        case {"type": "channel", "channel_id": channel}:
            return f"<#{channel}>"
        case {"type": "broadcast", "range": group} | {"type": "usergroup", "usergroup_id": group}:
            return f"<!{group}>"
        case {"type": "link", "url": url}:
            return f"<{escape(url).replace('|', '%7C')}|{escape(element.get('text', ''))}>"
        case {"type": "emoji", "unicode": points}:
            return "".join(chr(int(point, 16)) for point in points.split("-"))
        case {"type": "emoji", "name": name}:
            return f":{name}:"
    return escape(element.get("text") or element.get("fallback", ""))
