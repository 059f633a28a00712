"""The store without a server: Redis in this process, over an SQLite file in a folder."""

import logging
import sqlite3
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from fakeredis import FakeRedis, FakeServer
from filelock import FileLock, Timeout
from redis import RedisError

from core.base.limits import InputError
from workers.store import keys
from workers.store.disk import Disk
from workers.store.documents import Store
from workers.store.durable import DurableKeys
from workers.store.formats import UnreadableError, read_channel, read_session

FILE = "store.sqlite"
MOVED_AT_ONCE = 100
WOKEN_SECONDS = 15 * 60
"""The longest that work under way is put off."""

log = logging.getLogger(__name__)


def open_scratch() -> Store:
    """Keeps nothing, and so locks no other process out of the data folder."""
    return Store(FakeRedis(server=FakeServer()))


def open_embedded(path: Path, lane: str = "") -> Store:
    with ExitStack() as stack:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(path / "lock", timeout=0, thread_local=False))
            durable = DurableKeys(Disk(path / FILE))
            stack.callback(durable.close)
            redis = FakeRedis(server=durable.serve(), max_connections=1_000)
            _move_files_in(path, Store(redis), durable)
        except Timeout:
            raise InputError(
                f"Another Clarify is using the store in {path}. "
                "Stop it, or set REDIS_URL so that several can run."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot use {path}: {error.strerror}. Set CLARIFY_DATA_DIR."
            ) from None
        except (sqlite3.Error, RedisError) as error:
            raise InputError(
                f"Cannot use {path / FILE}: {str(error).rstrip('.')}. Check the disk; "
                "if the file is damaged, move it away and restore a backup."
            ) from None
        store = Store(redis, lane=lane, release=stack.pop_all().close)
    # The queues went with the last process, so its work need not wait for the next check.
    with suppress(RedisError):
        soon = cast(list[bytes], redis.zrangebyscore(store.due, 0, time.time() + WOKEN_SECONDS))
        if soon:
            redis.zadd(store.due, dict.fromkeys(soon, 0))
    return store


def _move_files_in(path: Path, store: Store, durable: DurableKeys) -> None:
    """The first release kept a JSON file for each document. One goes once its copy is committed."""
    for draft in path.glob("clarify%3A*.tmp"):
        draft.unlink()
    ages = {}
    for file in path.glob("clarify%3A*.json"):
        with suppress(UnreadableError):
            ages[file] = _age(file)
    # Oldest first, so that a thread ends up with its newest session.
    files = sorted(ages, key=ages.__getitem__)
    for first in range(0, len(files), MOVED_AT_ONCE):
        server = FakeServer()
        batch = Store(FakeRedis(server=server))
        moved = [file for file in files[first : first + MOVED_AT_ONCE] if _copy(file, store, batch)]
        durable.merge(server.dbs[0])
        # fakeredis's cycles would keep the batch in memory until the collector's next full pass.
        batch.redis.flushall()
        for file in moved:
            file.unlink()
    for file in path.glob("clarify%3A*.json"):
        log.error("file left alone: damaged, or unlike its stored copy", extra={"file": str(file)})


def _age(file: Path) -> float:
    if ":session:" in unquote(file.stem):
        return read_session(file.read_bytes()).started_at
    read_channel(file.read_bytes())
    return 0


def _copy(file: Path, store: Store, batch: Store) -> bool:
    """Returns whether the file may go."""
    key, document = unquote(file.stem), file.read_bytes()
    if (present := store.redis.get(key)) is not None:
        return present == document
    if ":session:" in key:
        if store.was_deleted(keys.ref_of(key)):
            return True
        batch.put(read_session(document))
    batch.redis.set(key, document)
    return True
