"""A requirements file as text, however it was saved."""

import re
from itertools import pairwise
from pathlib import PurePath

from core import limits
from core.context.material import Document
from core.limits import InputError
from core.locales import _
from core.words import clip

DOCUMENT_SUFFIXES = (".md", ".txt", ".rst", ".docx", ".pdf")

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_HASH_HEADING = re.compile(r" {0,3}#{1,6}(?:\s+|(?=[^\x00-\x7f]))(\S.*)")
_UNDERLINE = re.compile(r"""([-=~^*#+"])\1{2,}\s*""")
_TITLE_CHARS = 200


def storable(text: str) -> str:
    """Without NULs and halves of surrogate pairs, which encoders and stores refuse."""
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text.replace("\0", ""))


def read_text(name: str, data: bytes) -> str:
    """The text of a plain file, with every line ending as `\\n`."""
    import chardet

    check_size(name, data)
    encoding = chardet.detect(data, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise InputError(
            _("{name} is binary, or in an unknown encoding. Save it as UTF-8 text.", name=name)
        )
    text = storable(data.decode(encoding, "replace"))
    return _not_blank(name, text.replace("\r\n", "\n").replace("\r", "\n"))


def read_document(name: str, data: bytes) -> Document:
    path = PurePath(name)
    suffix = path.suffix.lower()
    if suffix not in DOCUMENT_SUFFIXES:
        raise InputError(
            _(
                "{name} is not a kind of file I can read. Use one of: {kinds}.",
                name=name,
                kinds=", ".join(DOCUMENT_SUFFIXES),
            )
        )
    check_size(name, data)
    if suffix == ".docx":
        from core.context.word import read_word

        text, heading = read_word(name, data)
    elif suffix == ".pdf":
        from core.context.pdf import read_pdf

        text, heading = read_pdf(name, data)
    else:
        text = read_text(name, data)
        heading = _first_heading(text)
    if len(text) > limits.DOCUMENT_CHARS:
        raise InputError(
            _(
                "{name} is too long: the limit is {limit:,} characters of text.",
                name=name,
                limit=limits.DOCUMENT_CHARS,
            )
        )
    title = clip(" ".join(heading.split()), _TITLE_CHARS) or path.stem
    return Document(name=name, title=title, text=_not_blank(name, text).strip())


def check_size(name: str, data: bytes) -> None:
    if not data:
        raise InputError(_("{name} is empty.", name=name))
    if len(data) > limits.ATTACHMENT_BYTES:
        raise limits.too_large(name)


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
