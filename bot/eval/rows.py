"""Labelled requests: reading them from JSON Lines, and drawing a sample."""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AliasChoices,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from core.base.limits import TEXT_CHARS, InputError
from core.base.values import Value

FILE_MIB = 20

Text = Annotated[str, StringConstraints(min_length=1, max_length=TEXT_CHARS)]
Label = Annotated[bool, BeforeValidator(lambda raw: raw.strip() if isinstance(raw, str) else raw)]


class _Typed(Value):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, raw: Any) -> Any:
        """A table's empty cells are exported as null or "", and mean that the field is absent."""
        if not isinstance(raw, dict):
            return raw
        return {key: value for key, value in raw.items() if value not in (None, "", [])}


class Row(_Typed):
    id: str = ""
    request: Text


class GateRow(Row):
    needs_question: Label


class Detail(_Typed):
    """Something that the request leaves out and the stakeholder knows."""

    description: Text
    importance: int | None = None
    value: str = ""
    options: tuple[str, ...] = ()

    def truth(self, seed: int) -> str:
        """Empty where the row gives neither a value nor options."""
        picked = min(self.options, key=lambda o: _lot(seed, self.description, o), default="")
        return self.value or picked


class InterviewRow(Row):
    project: str = ""
    """A folder of code, relative to the file of rows."""
    details: tuple[
        Annotated[
            Detail,
            BeforeValidator(lambda raw: {"description": raw} if isinstance(raw, str) else raw),
        ],
        ...,
    ] = Field((), validation_alias=AliasChoices("details", "asked_about"))


RowT = TypeVar("RowT", bound=Row)


def read_rows(file: Path, kind: type[RowT]) -> list[RowT]:
    rows = []
    for number, line in enumerate(io.StringIO(_text_of(file), newline=None), 1):
        # Files that were joined together have a byte-order mark at each seam.
        if not (text := line.lstrip("\ufeff").strip()):
            continue
        try:
            row = kind.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"{file.name}, line {number}: {_fault(error)}.") from None
        rows.append(row.but(id=row.id or f"line {number}"))
    if not rows:
        raise InputError(f"{file.name} is empty.")
    return rows


def _text_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(FILE_MIB * 2**20 + 1)
        if len(data) > FILE_MIB * 2**20:
            raise InputError(f"{file.name} is too large: the limit is {FILE_MIB} MiB.")
        # As `json.loads` decodes bytes. UTF-16 cannot be cut into lines before that.
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None


@dataclass(frozen=True)
class Sampling:
    seed: int = 0
    offset: int = 0
    limit: int | None = None

    def draw(self, *groups: Sequence[RowT]) -> list[RowT]:
        """Shuffle each group, take from them in turn while they last, and cut out the sample."""
        shuffled = (sorted(rows, key=lambda row: _lot(self.seed, row.request)) for rows in groups)
        order = [row for row in chain.from_iterable(zip_longest(*shuffled)) if row]
        if self.offset >= len(order):
            raise InputError(f"--offset {self.offset} skips all {len(order)} usable rows.")
        return order[self.offset :][: self.limit]


def _lot(seed: int, *texts: str) -> bytes:
    """Unlike `random`'s, this order survives a new Python and a rearranged file."""
    return hashlib.sha256("\n".join((str(seed), *texts)).encode()).digest()


def _fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    if not fault["loc"]:
        cause = fault["msg"].replace("line 1 column", "column")
        return f"each line must be one whole JSON object ({cause})"
    field = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return f"`{field}` is missing or empty"
    return f"`{field}`: {fault['msg']}"
