"""fakeredis over a `Disk`. A command, script or MULTI is committed whole before its reply.

Keys are read when they are first used, and only the recent ones stay in memory. This is the one
module that knows fakeredis's insides, and the reason why its version is held to one series.
"""

import logging
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from fakeredis import FakeServer
from fakeredis._core import Database, Item
from fakeredis._helpers import SimpleError
from fakeredis.model import ExpiringMembersSet, Hash, ZSet

from workers.store import keys
from workers.store.disk import Disk, Stored

CACHE_BYTES = 24 * 2**20
MEMBER_BYTES = 250
"""What Python spends on a member, besides its text."""
QUICK_REWRITE_BYTES = 50 * 2**20
"""Rewriting a larger file would hold up acknowledgements, so that waits for the store to close."""

log = logging.getLogger(__name__)


class _Cached(NamedTuple):
    on_disk: Stored
    weight: int


class DurableKeys(Database):
    def __init__(self, disk: Disk) -> None:
        self._lock = threading.Lock()
        super().__init__(self._lock)
        self._disk = disk
        self._cached: OrderedDict[bytes, _Cached] = OrderedDict()
        self._weight = 0
        self._changed: set[bytes] = set()
        self._failure: sqlite3.Error | None = None
        self._has_deleted = self._closed = False

    def serve(self) -> FakeServer:
        server = FakeServer()
        # The server runs each command inside `with server.lock`.
        server.lock, server.dbs[0] = cast(threading.Lock, self), self
        return server

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_exception: object) -> None:
        try:
            self._commit()
        finally:
            self._lock.release()

    def __getitem__(self, key: bytes) -> Any:
        if key in self._cached:
            self._cached.move_to_end(key)
        elif key not in self._changed and keys.is_durable(key):
            self._load(key)
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[bytes]:
        names = set(super().__iter__())
        with self._noting_failure():
            names.update(set(self._disk.names()) - self._changed)
        return iter(names)

    def __len__(self) -> int:
        return sum(1 for _key in self)

    def notify_watch(self, key: bytes) -> None:
        """Called before every change to a key."""
        if keys.is_durable(key):
            self.get(key)
            self._changed.add(key)
        super().notify_watch(key)

    def merge(self, other: Database) -> None:
        """Add another's keys in one transaction, joining collections without reading them."""
        with self._lock, self._disk.transaction():
            for key in list(filter(keys.is_durable, other)):
                self._disk.write(key, _stored(other[key]))
                self._drop(key)

    def close(self) -> None:
        with self._lock:
            if self._has_deleted and not self._closed:
                self._rewrite()
            self._closed = True
            self._disk.close()

    def _load(self, key: bytes) -> None:
        with self._noting_failure():
            if stored := self._disk.read(key):
                self._dict[key] = _item(stored)
                self._remember(key, stored)

    def _commit(self) -> None:
        changed, self._changed = self._changed, set()
        if changed and not self._failure:
            with self._noting_failure():
                self._write(changed)
        failure, self._failure = self._failure, None
        if failure:
            # The disk has rolled back, so these are read from it again.
            for key in changed:
                self._drop(key)
            if not self._closed:
                log.error("disk failed", extra={"error": getattr(failure, "sqlite_errorname", "")})
            raise SimpleError(f"ERR The embedded store cannot use its disk: {failure}.")
        while self._weight > CACHE_BYTES:
            self._drop(next(iter(self._cached)))

    def _write(self, changed: set[bytes]) -> None:
        documents = {key for key in changed & self._cached.keys() if key.endswith(b":document")}
        with self._disk.transaction():
            for key in changed:
                before = self._cached[key].on_disk if key in self._cached else None
                after = _stored(self._dict[key]) if key in self._dict else None
                self._disk.write(key, after, before)
                if after:
                    self._remember(key, after)
                else:
                    self._drop(key)
        if documents - self._cached.keys():
            self._has_deleted = True
            if self._disk.size <= QUICK_REWRITE_BYTES:
                self._rewrite()

    def _rewrite(self) -> None:
        try:
            self._disk.rewrite()
        except sqlite3.Error:
            log.exception("store not rewritten")

    def _remember(self, key: bytes, stored: Stored) -> None:
        text = sum(map(len, stored.members.values())) if stored.kind != "zset" else 0
        weight = text + MEMBER_BYTES * (len(stored.members) + 3)
        self._weight += weight - (self._cached.pop(key).weight if key in self._cached else 0)
        self._cached[key] = _Cached(stored, weight)

    def _drop(self, key: bytes) -> None:
        self._dict.pop(key, None)
        if key in self._cached:
            self._weight -= self._cached.pop(key).weight

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """The command runs on, and then fails as a whole."""
        try:
            yield
        except sqlite3.Error as error:
            self._failure = error


def _stored(item: Item) -> Stored:
    match value := item.value:
        case bytes():
            return Stored("string", {0: value}, item.expireat)
        case list():
            return Stored("list", dict(enumerate(value)), item.expireat)
        case Hash():
            return Stored("hash", value.getall(), item.expireat)
        case ExpiringMembersSet():
            return Stored("set", dict.fromkeys(value, b""), item.expireat)
        case ZSet():
            return Stored("zset", dict(value.items()), item.expireat)
    raise TypeError(f"The embedded store cannot keep a {type(value).__name__}.")


def _item(stored: Stored) -> Any:
    members = stored.members
    value: Any
    if stored.kind == "string":
        value = members[0]
    elif stored.kind == "list":
        value = [members[index] for index in range(len(members))]
    elif stored.kind == "set":
        value = ExpiringMembersSet(dict.fromkeys(members))
    else:
        value = Hash() if stored.kind == "hash" else ZSet()
        for member, held in members.items():
            value[member] = held
    item: Any = Item(value)
    item.expireat = stored.expires
    return item
