"""Markdown templates, in which every value stays literal text.

A value is put on one line and escaped as it is written out, and so is the wording from `_()`.
Markup comes only from a template's own text and from the filters `code`, `link` and `yaml`.
A macro's result is a value too, so share template text with `include`.
"""

import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from core.artifacts import labels
from core.artifacts.stances import stances, stances_before
from core.base.plain import plain
from core.base.words import clip
from core.locales import _

if TYPE_CHECKING:
    from jinja2 import Environment

# Only what could be read as markup, so that snake_case, 2 * 3 and C:\Users stay as they are.
_MARKUP = re.compile(
    r"""
      (?P<harmless> (?<=[^\W_])_+(?=[^\W_]) | (?<=\ )[*_](?=\ ) | (?<=\ )~ | ^~(?=[^\W_]) )
    | [`|*_~]
    | \\(?=[!-/:-@\[-`{-~]|$)             # an escape
    | <(?=[A-Za-z/!?]|[^\ <>]*@|$)        # a tag or an autolink
    | &(?=\#?\w+;)                        # an entity
    | \](?=[(\[:]) | \[(?=[\[^]) | ^\[    # a link, a footnote or a check box
    | (?<=[^\ ])\$(?!\w)                  # the end of a formula
    | ^> | ^[-+](?=\ |$) | ^\#(?=\#*(?:\ |$))  # a quote, a list or a heading
    | ^[-=+:](?=[-=+:\ ]*$)               # a rule, an underline or front matter
    | (?<=\ )\#(?=\#*$)                   # a heading's closing marks
    """,
    re.VERBOSE,
)
_NUMBERED = re.compile(r"^(\d{1,9})([.)])(?= |$)")
_ADDRESS = re.compile(r"://|www\.", re.IGNORECASE)


class _Markup(str):
    """Text that is written out as it is."""


def render(template_name: str, /, **values: Any) -> str:
    """Fill in a file of `core/artifacts/templates`, in the language being spoken."""
    text = _environment().get_template(template_name).render(values)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def escape(text: str) -> str:
    """One line of Markdown that shows `text` literally, wherever it is put."""
    line = _one_line(text)
    # GitHub takes a backslash for a part of a bare address, which would leave the `<` live.
    angle = "&lt;" if _ADDRESS.search(line) else r"\<"
    escaped = _MARKUP.sub(
        lambda found: found["harmless"] or (angle if found[0] == "<" else "\\" + found[0]), line
    )
    return _NUMBERED.sub(r"\1\\\2", escaped)


def _one_line(text: str) -> str:
    return " ".join(plain(text).split())


def _code(text: str) -> _Markup:
    """Not for table cells, where a `|` ends even a code span."""
    line = _one_line(text)
    ticks = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if "`" in line else ""
    return _Markup(f"{ticks}{padding}{line}{padding}{ticks}" if line else "")


def _link(text: str, url: str) -> str:
    """Only a web address makes a link; with any other, the text stands alone."""
    if not url.startswith(("https://", "http://")):
        return text
    label = re.sub(r"\\.|([\[\]])", lambda found: "\\" * bool(found[1]) + found[0], escape(text))
    return _Markup(f"[{label}]({quote(plain(url), safe=':/?#@&=+,;%')})")


def _yaml(value: str | list[str]) -> _Markup:
    """A value for front matter. JSON is valid YAML."""
    lines = _one_line(value) if isinstance(value, str) else [_one_line(item) for item in value]
    return _Markup(json.dumps(lines, ensure_ascii=False))


def _written(value: object) -> str:
    if isinstance(value, _Markup):
        return value
    return "" if value is None else escape(str(value))


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("core.artifacts"),
        finalize=_written,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals.update(_=_, labels=labels, stances=stances, stances_before=stances_before)
    environment.filters.update(
        code=_code, link=_link, yaml=_yaml, clip=clip, source=labels.source_label
    )
    return environment
