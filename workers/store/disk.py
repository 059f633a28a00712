"""Redis keys in an SQLite file. Every kind of value is a set of rows, so a change writes little."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from core.base.limits import InputError

FORMAT_VERSION = 1

# A write-ahead log would keep deleted text; this journal is emptied at every commit.
_SETTINGS = "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
_SCHEMA = f"""
BEGIN;
CREATE TABLE keys (id INTEGER PRIMARY KEY, name BLOB UNIQUE, kind TEXT, expires REAL);
CREATE INDEX expiring ON keys (expires) WHERE expires IS NOT NULL;
CREATE TABLE members (key INTEGER, member, value, PRIMARY KEY (key, member));
CREATE TRIGGER with_members AFTER DELETE ON keys BEGIN DELETE FROM members WHERE key = old.id; END;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT
"""
_PUT_KEY = """
INSERT INTO keys (name, kind, expires) VALUES (?, ?, ?)
ON CONFLICT (name) DO UPDATE SET kind = excluded.kind, expires = excluded.expires
"""


class Stored(NamedTuple):
    kind: str
    members: Mapping[Any, Any]
    expires: float | None


class Disk:
    """For one thread at a time."""

    def __init__(self, file: Path) -> None:
        self._file = file
        file.touch(mode=0o600)
        self._sql = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        try:
            (version,) = self._sql.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(f"{file} is in format {version}, from a newer Clarify. Upgrade.")
            self._sql.executescript(_SETTINGS if version else f"{_SETTINGS}; {_SCHEMA}")
        except BaseException:
            self.close()
            raise

    @property
    def size(self) -> int:
        return self._file.stat().st_size

    def names(self) -> list[bytes]:
        query = "SELECT name FROM keys WHERE expires IS NULL OR expires >= ?"
        return [name for (name,) in self._sql.execute(query, (time.time(),))]

    def read(self, name: bytes) -> Stored | None:
        query = "SELECT id, kind, expires FROM keys WHERE name = ?"
        for key, kind, expires in self._sql.execute(query, (name,)).fetchall():
            rows = self._sql.execute("SELECT member, value FROM members WHERE key = ?", (key,))
            return Stored(kind, dict(rows), expires)
        return None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._sql:
            self._sql.execute("BEGIN")
            yield
            self._sql.execute("DELETE FROM keys WHERE expires < ?", (time.time(),))

    def write(self, name: bytes, new: Stored | None, old: Stored | None = None) -> None:
        """Write what differs from `old`. Members that neither has are left as they are."""
        if new is None:
            self._sql.execute("DELETE FROM keys WHERE name = ?", (name,))
            return
        self._sql.execute(_PUT_KEY, (name, new.kind, new.expires))
        (key,) = self._sql.execute("SELECT id FROM keys WHERE name = ?", (name,)).fetchone()
        before = old.members if old else {}
        self._sql.executemany(
            "DELETE FROM members WHERE key = ? AND member = ?",
            ((key, member) for member in before.keys() - new.members.keys()),
        )
        self._sql.executemany(
            "INSERT OR REPLACE INTO members VALUES (?, ?, ?)",
            ((key, *row) for row in new.members.items() if before.get(row[0]) != row[1]),
        )

    def rewrite(self) -> None:
        """`secure_delete` misses the scraps that a row leaves when it moves to another page."""
        self._sql.execute("VACUUM")

    def close(self) -> None:
        self._sql.close()
