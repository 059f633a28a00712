"""The store without a server: Redis in this process, with every document written to a folder."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, unquote

from fakeredis import FakeRedis, FakeServer
from filelock import FileLock, Timeout
from pydantic import ValidationError

from core.limits import InputError
from workers.store.documents import Store
from workers.store.formats import read_session


class Folder:
    def __init__(self, path: Path) -> None:
        self._path, self._writing = path, threading.Lock()
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._owner = FileLock(path / "lock", thread_local=False)
            self._owner.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another Clarify is using the store in {path}. "
                "Stop it, or set REDIS_URL so that several can run."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot use {path}: {error.strerror}. Set CLARIFY_DATA_DIR."
            ) from None

    def documents(self) -> dict[str, Path]:
        return {unquote(file.stem): file for file in self._path.glob("*.json")}

    def write(self, key: str, read: Callable[[], str | None]) -> None:
        file = self._path / f"{quote(key, safe='')}.json"
        with self._writing:
            if (document := read()) is None:
                file.unlink(missing_ok=True)
                return
            draft = file.with_suffix(".tmp")
            with draft.open("w", encoding="utf-8") as stream:
                stream.write(document)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(file)

    def close(self) -> None:
        self._owner.release()


def open_embedded(path: Path) -> Store:
    folder = Folder(path)
    store = Store(FakeRedis(server=FakeServer(), max_connections=1_000), mirror=folder)
    sessions = []
    for key, file in folder.documents().items():
        try:
            if ":session:" in key:
                sessions.append(read_session(file.read_bytes()))
            else:
                store.redis.set(key, file.read_bytes())
        except (ValidationError, InputError) as error:
            folder.close()
            why = error if isinstance(error, InputError) else "It is damaged: move it away."
            raise InputError(f"Cannot open {file}. {why}") from None
    for session in sorted(sessions, key=lambda session: session.started_at):
        store.put(session)
    return store
