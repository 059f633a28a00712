"""The bot's own wording, in the language of the session in hand."""

import gettext
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from string import Formatter

from core.cards.parts import Line, Span

CATALOGUES = ("zh",)

_language: ContextVar[str] = ContextVar("language", default="en")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def language_of(text: str) -> str:
    """The catalogue that suits a request. Japanese shares Han characters, but has kana too."""
    han = len(re.findall(r"[\u4e00-\u9fff]", text))
    latin_words = len(re.findall(r"[A-Za-z]+", text))
    return "zh" if han > latin_words and not re.search(r"[\u3040-\u30ff]", text) else "en"


def _(message: str, /, **fields: object) -> str:
    """Translate `message` and fill in its `{fields}`."""
    return _catalogue(_language.get()).gettext(message).format(**fields)


def line(message: str, /, **fields: object) -> Line:
    """Translate `message` into a card's line.

    Backticks in the message mark code. Fields stay literal text, unless they are spans.
    """
    result: list[Span] = []
    for index, piece in enumerate(_catalogue(_language.get()).gettext(message).split("`")):
        if index % 2:
            result.append(Span(text=piece.format(**fields), style="code"))
            continue
        for literal, name, spec, _conversion in Formatter().parse(piece):
            result.append(Span(text=literal))
            if name is not None:
                field = fields[name]
                result.append(
                    field if isinstance(field, Span) else Span(text=format(field, spec or ""))
                )
    return tuple(span for span in result if span.text)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language not in CATALOGUES:
        return gettext.NullTranslations()
    # Compiled on first use, so that no binary catalogue can fall behind its source.
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with (files(__name__) / f"{language}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)
