"""Word documents and spreadsheets."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any
from xml.etree import ElementTree

import anydoc

from core.base.limits import InputError
from core.base.words import clip
from core.context.formats import Converted, too_complex, unread_pictures
from core.locales import _

# Office wraps a file with a password in the container of its old formats.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


def read_word(name: str, data: bytes) -> Converted:
    warnings = _unread_parts(name, data)
    parts = (_markdown(name, data, "docx"), *dict.fromkeys(_margins(data)))
    return Converted("\n\n".join(parts), warnings=warnings)


def _margins(data: bytes) -> Iterator[str]:
    """Page headers and footers, which anydoc leaves out. Only the model reads the labels."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in archive.namelist():
            if kind := re.fullmatch(r"word/(header|footer)\d*\.xml", part):
                for paragraph in ElementTree.fromstring(archive.read(part)).iterfind(".//{*}p"):
                    runs = paragraph.iterfind(".//{*}r/*")
                    pieces = (run for run in runs if run.tag.endswith(("}t", "}tab", "}br")))
                    text = " ".join("".join(piece.text or " " for piece in pieces).split())
                    if text and not text.isdigit():
                        yield f"Page {kind[1]}: {text}"


def read_csv(name: str, text: str) -> Converted:
    # Excel may name the separator in a first line.
    return Converted(_markdown(name, re.sub(r"\Asep=.\n", "", text).encode(), "csv"), "")


def read_workbook(name: str, data: bytes) -> Converted:
    """Not by anydoc, which drops filtered rows and reads a struck cell as a live one."""
    from openpyxl import load_workbook

    warnings, lines, hidden = list(_unread_parts(name, data)), [], []
    book = load_workbook(io.BytesIO(data), data_only=True, rich_text=True)
    typed = load_workbook(io.BytesIO(data))
    for sheet, formulas in zip(book.worksheets, typed.worksheets, strict=True):
        if sheet.sheet_state != "visible":
            hidden.append(sheet.title)
        elif rows := list(_rows(sheet, formulas)):
            lines += [f"## {sheet.title}", *rows, ""]
    if sheets := clip(", ".join(hidden), 200):
        warnings.append(
            _("I did not read these hidden sheets of {name}: {sheets}.", name=name, sheets=sheets)
        )
    return Converted("\n".join(lines), "", tuple(warnings))


def _markdown(name: str, data: bytes, kind: anydoc.Format) -> str:
    try:
        return anydoc.to_markdown_bytes(data, kind)
    except anydoc.ResourceLimitError:
        raise too_complex(name) from None


def _unread_parts(name: str, data: bytes) -> tuple[str, ...]:
    if data.startswith(_OLD_CONTAINER):
        raise InputError(
            _("{name} has a password, or is in an old format. Save a plain copy.", name=name)
        )
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        pictured = any(re.search(r"/(media|charts|diagrams)/.", part.filename) for part in parts)
        warnings = [unread_pictures(name)] if pictured else []
        notes = (archive.read(part) for part in parts if "/comments" in part.filename)
        # Some programs write the part even when there is no comment.
        if any(re.search(rb"[<:]comment ", part) for part in notes):
            warnings.append(_("I did not read the comments in {name}.", name=name))
    return tuple(warnings)


def _rows(sheet: Any, formulas: Any) -> Iterator[str]:
    # `iter_rows` would make every cell up to the last one that has a style.
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), cell in sorted(sheet._cells.items()):
        if text := _cell(cell, formulas.cell(row, column).value):
            rows[row][column] = text
    for cells in rows.values():
        yield f"| {' | '.join(cells.get(column, '') for column in range(1, max(cells) + 1))} |"


def _cell(cell: Any, formula: Any) -> str:
    match cell.value:
        case None:
            # A workbook that a script wrote has formulas but no results.
            text = formula if isinstance(formula, str) and cell.data_type == "n" else ""
        case [*runs]:
            text = "".join(_struck(str(run), getattr(run, "font", None)) for run in runs)
            return _one_line(text)
        case datetime() as moment if moment.time() == time():
            text = str(moment.date())
        case int() | float() as number if "%" in cell.number_format:
            text = f"{number * 100:.13g}%"
        case int() | float() as number if not isinstance(number, bool):
            # In `[$€-407]` and `[$-409]`, the dollar sign is only syntax.
            currency = re.search(r"[€£¥₹₩]|(?<!\[)\$", cell.number_format)
            text = f"{currency[0] if currency else ''}{number:.15g}"
        case other:
            text = str(other)
    return text and _one_line(_struck(text, cell.font))


def _struck(text: str, font: Any) -> str:
    return f"~~{text}~~" if font and font.strike else text


def _one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
