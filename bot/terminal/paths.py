"""Paths as people type, paste or drag them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

PATH_CHARS = 4096
_WORD = re.compile(r"""(?:"[^"]*+"|'(?:[^']|'\\'')*+')(?!\S)|(?:\\.|\S)++""")
_QUOTES = "\"'“”‘’"
# Windows puts these around a path that is copied from a file's properties.
_AROUND = " \t\n\u202a\u202c\u200e"


def path_of(text: str) -> Path:
    """The first reading that exists; else the text as it stands, with its `~` expanded."""
    readings = [Path(os.path.expanduser(each)) for each in _readings(text)]  # noqa: PTH111
    # Unlike Path's, these two take any text without raising.
    return next((path for path in readings if os.path.exists(path)), readings[0])  # noqa: PTH110


def file_at(text: str) -> Path | None:
    return path if os.path.isfile(path := path_of(text)) else None  # noqa: PTH113


def is_spelled_out(text: str) -> bool:
    """Whether this can only be a path. A bare `README.md` may well be an answer."""
    return bool(re.match(r"[/~]|\.\.?[/\\]|\\\\|[A-Za-z]:[/\\]|file://", _bare(text)))


def words_of(line: str) -> list[str]:
    """As a shell would part them, with their quotes and escapes still on."""
    return _WORD.findall(line) if len(line) <= PATH_CHARS and "\n" not in line else []


def _readings(text: str) -> Iterator[str]:
    yield text.replace("\0", "")
    if len(text) > PATH_CHARS or "\0" in text:
        return
    yield (bare := _bare(text))
    yield bare.replace("'\\''", "'")
    yield re.sub(r"\\(.)", r"\1", bare)
    if bare.startswith("file:///"):
        from urllib.request import url2pathname

        yield url2pathname(bare.removeprefix("file://"))


def _bare(text: str) -> str:
    """PowerShell puts `& ` before a dragged path."""
    return text.strip(_AROUND).removeprefix("& ").strip(_QUOTES) or text
