"""The text of a Word document, in reading order."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from core.limits import InputError
from core.locales import _

UNPACKED_BYTES = 20 * 2**20
# Word wraps a password-protected document in the container of the old .doc format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
_BREAKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Text that a reader of the document does not see: tracked removals, and copies for old programs.
_UNSEEN = {
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:pPr"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}


def read_word(name: str, data: bytes) -> tuple[str, str]:
    """The text and its first heading."""
    if data.startswith(_OLD_CONTAINER):
        raise InputError(
            _(
                "{name} has a password, or is an old .doc file. Save it as a plain .docx.",
                name=name,
            )
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES:
                raise InputError(
                    _(
                        "{name} is too large once unpacked: the limit is {limit} MiB.",
                        name=name,
                        limit=UNPACKED_BYTES // 2**20,
                    )
                )
        document = docx.Document(io.BytesIO(data))
        styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        blocks = [block for block in _blocks(document.element.body, styles) if block.strip()]
    except InputError:
        raise
    except Exception as error:  # The zip, XML and Word layers each raise their own kinds.
        raise InputError(
            _("{name} is damaged, or is not a Word document. Save it again.", name=name)
        ) from error
    if not blocks and b"word/media/" in data:
        raise InputError(_("{name} holds only pictures, with no text to read.", name=name))
    heading = next((block[2:] for block in blocks if block.startswith("# ")), "")
    return "\n".join(blocks), heading


def _blocks(parent: Any, styles: dict[str, str]) -> Iterator[str]:
    """Walks the XML, since python-docx passes over content controls and tracked insertions."""
    for element in parent:
        if element.tag == qn("w:p"):
            text = "".join(_runs(element)).strip()
            yield text and _marker(element, styles) + text
        elif element.tag == qn("w:tr"):
            cells = element.iterchildren(qn("w:tc"), qn("w:sdt"))
            yield " | ".join(" ".join(_blocks(cell, styles)).strip() for cell in cells)
        elif element.tag not in _UNSEEN:
            yield from _blocks(element, styles)


def _marker(paragraph: Any, styles: dict[str, str]) -> str:
    style = styles.get(paragraph.style, "")
    if style.startswith(("heading", "title")):
        return "# "
    is_numbered = paragraph.pPr is not None and paragraph.pPr.numPr is not None
    return "- " if is_numbered or style.startswith("list") else ""


def _runs(parent: Any) -> Iterator[str]:
    for element in parent:
        if element.tag == qn("w:t"):
            yield element.text or ""
        elif element.tag in _BREAKS:
            yield _BREAKS[element.tag]
        elif element.tag not in _UNSEEN:
            if element.tag == qn("w:p"):  # In a text box.
                yield "\n"
            yield from _runs(element)
