"""PDFs, page by page."""

import io
import re
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import dropwhile, takewhile

import pdf_inspector
from pdf_inspector import PageMarkdown, TextItem

from core.base.limits import InputError
from core.base.words import clip
from core.context.formats import Converted, unread_pictures
from core.locales import _

PAGES = 500
_HEADING_SCALE = 1.15
_MARKS = {"<s>": "~~", "</s>": "~~", "<sup>": "^", "<sub>": "_"}


def read_pdf(name: str, data: bytes) -> Converted:
    try:
        if pdf_inspector.classify_pdf_bytes(data).page_count > PAGES:
            raise InputError(
                _("{name} is too long: the limit is {pages} pages.", name=name, pages=PAGES)
            )
    except ValueError as error:
        if "encrypted" not in str(error):
            raise
        raise InputError(
            _("{name} is encrypted. Save a copy with no password.", name=name)
        ) from None
    items = pdf_inspector.extract_text_with_positions_bytes(data)
    on_page: dict[int, list[TextItem]] = defaultdict(list)
    for item in items:
        if item.item_type == "text" and item.text.strip():
            on_page[item.page].append(item)
    pages = pdf_inspector.extract_pages_markdown_bytes(data).pages
    texts = [_text(page, number, on_page[number]) for number, page in enumerate(pages, 1)]
    if scans := [index for index, text in enumerate(texts) if not text]:
        # The converter passes over the invisible text that OCR lays on a scan.
        from pypdf import PdfReader

        with suppress(Exception):  # The pages are then named as having no text.
            layers = PdfReader(io.BytesIO(data)).pages
            for index in scans:
                if "garbled" not in (pages[index].ocr_reason or ""):
                    texts[index] = layers[index].extract_text().strip()
    if not any(texts):
        raise InputError(
            _("{name} has no text: it may be a scan. Run OCR on it, or paste the text.", name=name)
        )
    warnings = []
    if blank := clip(", ".join(str(n) for n, text in enumerate(texts, 1) if not text), 100):
        warnings.append(
            _("I found no text on these pages of {name}: {pages}.", name=name, pages=blank)
        )
    if any(item.item_type == "image" for item in items):
        warnings.append(unread_pictures(name))
    return Converted("\n\n".join(filter(None, texts)), _title(on_page[1]), tuple(warnings))


def _text(page: PageMarkdown, number: int, items: list[TextItem]) -> str:
    """The converter drops what it takes for a page number or a drawing, so that is added back."""
    if "garbled" in (page.ocr_reason or ""):
        return ""
    text = re.sub(r"</?(?:s|u|sup|sub)>", lambda tag: _MARKS.get(tag[0], ""), page.markdown).strip()
    kept = _letters(text)
    dropped = (
        f"~~{item.text}~~" if item.is_strikeout else item.text
        for item in items
        if _letters(item.text) not in kept and item.text.strip() != str(number)
    )
    return f"{text}\n{' '.join(dropped)}".strip()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _title(items: list[TextItem]) -> str:
    """A PDF marks no headings, so take the first text set larger than the page's body."""
    sizes: Counter[int] = Counter()
    for item in items:
        sizes[round(item.font_size)] += len(item.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    rest = list(dropwhile(lambda item: item.font_size <= body * _HEADING_SCALE, items))
    same_size = takewhile(lambda item: item.font_size == rest[0].font_size, rest)
    return " ".join(item.text for item in same_size)
