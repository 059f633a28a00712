"""A requirements file as text, however it was saved."""

import re
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from core.base import limits
from core.base.limits import InputError
from core.base.words import clip
from core.context.formats import Converted, damaged, too_complex, too_large, unread_pictures
from core.locales import _
from core.state.material import Document

CONVERTED_SUFFIXES = (".docx", ".pdf", ".csv", ".tsv", ".xlsx", ".html", ".htm")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".heic", ".heif", ".gif")
DOCUMENT_SUFFIXES = (".md", ".txt", ".rst", *CONVERTED_SUFFIXES, *PICTURE_SUFFIXES)

# Some editors wrap the data into lines; a short line is prose again.
_EMBEDDED = re.compile(r"data:[\w/+.;=-]{1,99};base64,[A-Za-z0-9+/=]*+(?:\n[A-Za-z0-9+/=]{60,}+)*+")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_HASH_HEADING = re.compile(r" {0,3}#{1,6}(?:\s+|(?=[^\x00-\x7f]))(\S.*)")
_UNDERLINE = re.compile(r"""([-=~^*#+"])\1{2,}\s*""")
_TITLE_CHARS = 200


def storable(text: str) -> str:
    """Without NULs and halves of surrogate pairs, which encoders and stores refuse."""
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text.replace("\0", ""))


def cleaned(value: Any, longest: int | None = None, most: int | None = None) -> Any:
    """Parsed JSON with every text storable, and with texts and lists cut to any given length."""
    match value:
        case str():
            return clip(storable(value), longest or len(value))
        case list():
            return [cleaned(entry, longest, most) for entry in value[:most]]
        case dict():
            return {storable(key): cleaned(entry, longest, most) for key, entry in value.items()}
    return value


def read_text(name: str, data: bytes) -> str:
    """The text of a plain file, with every line ending as `\\n`."""
    from chardet import EncodingEra, detect

    check_size(name, data)
    # Offered DOS code pages too, it takes a small Windows spreadsheet's € for a Hebrew letter.
    eras = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    encoding = detect(data, max_bytes=len(data), encoding_era=eras)["encoding"]
    if encoding is None:
        raise InputError(
            _("{name} is binary, or in an unknown encoding. Save it as UTF-8 text.", name=name)
        )
    text = storable(data.decode(encoding, "replace"))
    return _not_blank(name, text.replace("\r\n", "\n").replace("\r", "\n"))


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def check_kind(name: str) -> None:
    if suffix_of(name) not in DOCUMENT_SUFFIXES:
        raise InputError(
            _(
                "{name} is not a kind of file I can read. Use one of: {kinds}.",
                name=name,
                kinds=", ".join(DOCUMENT_SUFFIXES),
            )
        )


def read_document(name: str, data: bytes) -> Document:
    """With no cap on time or memory: for people's files, call `workers.sources.parsing`."""
    check_kind(name)
    check_size(name, data)
    try:
        text, heading, warnings = _converted(name, data)
    except InputError:
        raise
    except MemoryError:
        raise too_complex(name) from None
    except Exception as error:  # A damaged file surfaces as almost any built-in error.
        raise damaged(name) from error
    text, embedded = _EMBEDDED.subn("picture", storable(text))
    if embedded:
        warnings = tuple(dict.fromkeys((*warnings, unread_pictures(name))))
    if not text.strip() and unread_pictures(name) in warnings:
        raise InputError(_("{name} holds only pictures, with no text to read.", name=name))
    if len(text) > limits.DOCUMENT_CHARS:
        raise too_long(name)
    heading = _first_heading(text) if heading is None else storable(heading)
    title = clip(" ".join(heading.split()), _TITLE_CHARS) or PurePath(name).stem
    return Document(name=name, title=title, text=_not_blank(name, text).strip(), warnings=warnings)


def _converted(name: str, data: bytes) -> Converted:
    match suffix_of(name):
        case ".docx" | ".xlsx" | ".csv" | ".tsv" as suffix:
            from core.context.formats import office

            if suffix in (".csv", ".tsv"):
                return office.read_csv(name, read_text(name, data))
            return (office.read_word if suffix == ".docx" else office.read_workbook)(name, data)
        case ".pdf":
            from core.context.formats.pdf import read_pdf

            return read_pdf(name, data)
        case ".html" | ".htm":
            from core.context.formats.html import read_html

            return read_html(name, read_text(name, data))
    return Converted(read_text(name, data))


def too_long(name: str) -> InputError:
    return InputError(
        _(
            "{name} is too long: the limit is {limit:,} characters of text.",
            name=name,
            limit=limits.DOCUMENT_CHARS,
        )
    )


def check_size(name: str, data: bytes) -> None:
    if not data:
        raise InputError(_("{name} is empty.", name=name))
    if len(data) > limits.ATTACHMENT_BYTES:
        raise too_large(name)


def _not_blank(name: str, text: str) -> str:
    if not text.strip():
        raise InputError(_("{name} is empty.", name=name))
    return text


def _first_heading(text: str) -> str:
    """A Markdown `# Heading`, or an underlined one as in Markdown and reStructuredText."""
    in_code = False
    for line, following in pairwise([*_FRONT_MATTER.sub("", text).split("\n"), ""]):
        if line.lstrip().startswith("```"):
            in_code = not in_code
        elif in_code:
            continue
        elif heading := _HASH_HEADING.match(line):
            return re.sub(r" #+$", "", heading[1].rstrip()).strip("*_")
        elif _UNDERLINE.fullmatch(following) and re.search(r"\w", line):
            return line
    return ""
