"""The text of a PDF."""

import io
import logging
import math
import re
from collections import Counter
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

from core import limits
from core.limits import InputError
from core.locales import _

PAGES = 500
DRAWING_BYTES = 10 * 2**20
_HEADING_SCALE = 1.15

# Without a handler, every repair that pypdf makes is printed in the person's terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pdf(name: str, data: bytes) -> tuple[str, str]:
    """The text and its first heading. Reading stops once the text is past the limit."""
    try:
        reader = PdfReader(io.BytesIO(data))
        pages = _page_texts(reader)
        heading = _first_heading(reader.pages[0]) if pages else ""
    except (FileNotDecryptedError, DependencyError) as error:
        raise InputError(
            _("{name} is encrypted. Save a copy with no password.", name=name)
        ) from error
    except LimitReachedError as error:
        raise InputError(
            _(
                "{name} is too large: the limit is {pages} pages and {size} MiB once unpacked.",
                name=name,
                pages=PAGES,
                size=DRAWING_BYTES // 2**20,
            )
        ) from error
    except Exception as error:  # A damaged file surfaces as almost any built-in error.
        raise InputError(
            _("{name} is damaged, or is not a PDF. Export it again.", name=name)
        ) from error
    if not any(pages):
        raise InputError(
            _("{name} has no text: it may be a scan. Run OCR on it, or paste the text.", name=name)
        )
    marked = (
        text or _("[Page {number} has no text.]", number=number)
        for number, text in enumerate(pages, 1)
    )
    return _storable("\n\n".join(marked)), _storable(heading)


def _page_texts(reader: PdfReader) -> list[str]:
    if len(reader.pages) > PAGES:
        raise LimitReachedError
    texts: list[str] = []
    unpacked = 0
    for page in reader.pages:
        contents = page.get_contents()
        unpacked += 0 if contents is None else len(contents.get_data())
        if unpacked > DRAWING_BYTES:
            raise LimitReachedError
        texts.append(page.extract_text().strip())
        if sum(map(len, texts)) > limits.DOCUMENT_CHARS:
            break
    return texts


def _first_heading(page: PageObject) -> str:
    """A PDF marks no headings, so take the first text set larger than the page's body."""
    runs: list[tuple[int, str]] = []

    def note(text: str, page_matrix: Any, text_matrix: Any, _font: Any, size: float) -> None:
        scale = math.hypot(*page_matrix[2:4]) * math.hypot(*text_matrix[2:4])
        if text.strip():
            runs.append((round(size * scale), text))

    page.extract_text(visitor_text=note)
    characters: Counter[int] = Counter()
    for size, text in runs:
        characters[size] += len(text)
    body = max(characters, key=characters.__getitem__, default=0)
    return next((text for size, text in runs if size > body * _HEADING_SCALE), "")


def _storable(text: str) -> str:
    """Fonts with a faulty character map give NULs and lone surrogates, which JSON stores refuse."""
    return re.sub(r"[\x00\ud800-\udfff]", "\ufffd", text)
