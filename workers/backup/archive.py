"""A backup as a file: JSON lines, between a header with the format and a checksum."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from core.artifacts.build import iso_time
from core.base.limits import InputError

FORMAT_VERSION = 2
"""2 adds the ids of deleted sessions."""
_MARK = "clarify_backup"

Json = dict[str, Any]


def write(path: Path, records: Iterable[Json]) -> None:
    """Only the owner can read the file, and it appears whole or not at all."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise InputError(f"There is no folder at {path.parent}.")
    if path.exists() and not _replaceable(path):
        raise InputError(f"{path} exists and is not a backup. Choose another name.")
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft, checksum, count = Path(name), hashlib.sha256(), 0
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(_line({_MARK: FORMAT_VERSION, "made": iso_time(time.time())}))
            for line in map(_line, records):
                stream.write(line)
                checksum.update(line)
                count += 1
            stream.write(_line({"sha256": checksum.hexdigest()}))
            stream.flush()
            os.fsync(descriptor)
        if not count and path.exists() and path.stat().st_size > draft.stat().st_size:
            raise InputError(
                f"The store is empty, so {path} was left as it is. "
                "Check REDIS_URL and CLARIFY_DATA_DIR."
            )
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read(path: Path) -> Iterator[tuple[int, Json]]:
    """The records with their line numbers. They are sound only if the end is reached."""
    if not path.is_file():
        raise InputError(f"There is no backup at {path}.")
    checksum, lines = hashlib.sha256(), _lines(path)
    _number, header = next(lines, (0, None))
    version = header.get(_MARK) if header else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{path} is not a Clarify backup, as `clarify backup` writes it.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} is in format {version}, from a newer Clarify. Upgrade.")
    for number, record in lines:
        if record is None:
            raise InputError(f"Line {number} of {path} is damaged or cut short.")
        if "sha256" in record:
            if record["sha256"] != checksum.hexdigest() or next(lines, None):
                raise InputError(f"{path} has been changed since it was written.")
            return
        # Of the values and not the bytes, so that line ends and spacing do not matter.
        checksum.update(_line(record))
        yield number, record
    raise InputError(f"{path} is cut short: its last line, the checksum, is missing.")


def _line(record: Json) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def _lines(path: Path) -> Iterator[tuple[int, Json | None]]:
    """None stands for a line that is not a JSON object."""
    with path.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    with path.open(encoding=encoding, errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            yield number, record if isinstance(record, dict) else None


def _replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        start = stream.read(100)
    return not start or _MARK.encode() in start
