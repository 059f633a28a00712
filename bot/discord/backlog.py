"""After each connection, reads what the open threads missed, ahead of their live events."""

import asyncio
import logging
from collections.abc import Callable
from contextvars import Context
from typing import TypeVar

from core.base import refs
from workers import inbox
from workers.base.errors import UndeliverableError
from workers.base.retries import persistently
from workers.jobs.catch_up import catch_up
from workers.runtime import Runtime
from workers.store.errors import StoreError
from workers.store.open_threads import open_threads

T = TypeVar("T")

_TURN_SECONDS = 2

log = logging.getLogger(__name__)


class Backlog:
    """One connection's. Threads are read one by one, but one that is spoken in goes first."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._readings: dict[str, asyncio.Task[None]] = {}
        self._behind = asyncio.create_task(_persist(lambda: open_threads(runtime.store, "discord")))
        self._walk = asyncio.create_task(self._read_all())

    async def wait(self, thread: str) -> None:
        """Until the thread has caught up, or this backlog is closed."""
        await asyncio.wait([self._behind])
        if not self._behind.cancelled() and thread in self._behind.result():
            await asyncio.wait([self._reading(thread)])

    def close(self) -> None:
        for task in (self._behind, self._walk, *self._readings.values()):
            task.cancel()

    async def _read_all(self) -> None:
        for thread in await self._behind:
            await asyncio.wait([self._reading(thread)], timeout=_TURN_SECONDS)

    def _reading(self, thread: str) -> asyncio.Task[None]:
        if thread not in self._readings:
            self._readings[thread] = asyncio.create_task(self._read(self._behind.result()[thread]))
        return self._readings[thread]

    async def _read(self, ref: str) -> None:
        def read() -> None:
            # What is still in the inbox has been heard too.
            if self._runtime.store.has_events(ref):
                inbox.advance(self._runtime, ref)
            if session := self._runtime.store.load(ref):
                catch_up(self._runtime, session)

        try:
            await _persist(read)
        except UndeliverableError as error:
            log.warning("thread not read", extra={"session": refs.id_of(ref), "reason": str(error)})
        except Exception:
            log.exception("thread not read", extra={"session": refs.id_of(ref)})


async def _persist(work: Callable[[], T]) -> T:
    # The courier has its own loop, and must not inherit the context of this one.
    return await persistently(
        lambda: asyncio.to_thread(Context().run, work), StoreError, longest=15
    )
