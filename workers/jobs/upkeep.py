"""What goes on beside the jobs: leases are renewed, timers fire and lost work is found.

RQ notices a dead worker only after minutes, which is too late for someone who waits for a card.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from time import monotonic

from core.base import refs
from core.state.options import DAY
from workers import inbox
from workers.runtime import Runtime
from workers.store.erasure import erase_deleted
from workers.store.errors import StoreError
from workers.store.formats import NewerError
from workers.store.leases import LEASE_SECONDS

BEAT_SECONDS = 2
SWEEP_SECONDS = 0.2
LOOK_AHEAD = 4
"""The longest that the sweeper sleeps. Only another process can set a timer that it sleeps past."""
ERASE_SECONDS = 30
DAMAGED_SECONDS = 60
"""How long a session that cannot be advanced is left alone."""
NEWER_SECONDS = 2

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, runtime: Runtime, name: str) -> None:
        self._runtime, self._store, self._name = runtime, runtime.store, name
        self._beat_at, self._resume_at = monotonic(), 0.0
        self._stopping = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        heart = self.repeat(self._beat, BEAT_SECONDS)
        sweeper = self.repeat(self._sweep, SWEEP_SECONDS)
        if self._runtime.platforms:
            self.repeat(self._store.upgrade_logs, DAY)
        if self._runtime.settings.redis_url:
            self.repeat(partial(erase_deleted, self._store), ERASE_SECONDS)
        try:
            yield
        finally:
            self._stopping.set()
            self._store.rescheduled.set()
            for thread in (heart, sweeper):
                thread.join(BEAT_SECONDS)
            with suppress(StoreError):
                self._store.sign_off(self._name)

    @property
    def leases_hold(self) -> bool:
        """Leases lapse in a long outage. Their holders get two beats to take them up again."""
        return self._resume_at <= monotonic() < self._beat_at + LEASE_SECONDS - BEAT_SECONDS

    def repeat(self, chore: Callable[[], None], seconds: float) -> threading.Thread:
        def again_and_again() -> None:
            self.survive(chore)
            while not self._stopping.wait(seconds):
                self.survive(chore)

        thread = threading.Thread(target=again_and_again, daemon=True)
        thread.start()
        return thread

    def survive(self, chore: Callable[[], None]) -> None:
        try:
            chore()
        except StoreError as error:
            log.warning("redis unavailable", extra={"error": type(error).__name__})
            self._stopping.wait(1)
        except Exception:
            log.exception("upkeep crashed")

    def _beat(self) -> None:
        self._store.leases.renew()
        self._store.sign_on(self._name, counted=bool(self._runtime.platforms))
        last, self._beat_at = self._beat_at, monotonic()
        if self._beat_at > last + LEASE_SECONDS - BEAT_SECONDS:
            self._resume_at = self._beat_at + 2 * BEAT_SECONDS

    def _sweep(self) -> None:
        store, now = self._store, time.time()
        store.rescheduled.clear()
        due = store.due_by(now + LOOK_AHEAD)
        for ref, at in due.items():
            if at <= now and not self._stopping.is_set():
                self._look_at(ref)
        if not self._stopping.is_set():
            store.rescheduled.wait(
                min(due.values(), default=now + LOOK_AHEAD) - now - SWEEP_SECONDS
            )

    def _look_at(self, ref: str) -> None:
        # Put off first, so that one whose lease is taken does not hold up the rest.
        self._store.put_off(ref, 1)
        try:
            inbox.advance(self._runtime, ref)
        except StoreError:
            raise
        except NewerError:
            # During an upgrade, a newer process must still find it due.
            self._store.put_off(ref, NEWER_SECONDS)
        except Exception:
            log.exception("fold failed", extra={"session": refs.id_of(ref)})
            self._store.put_off(ref, DAMAGED_SECONDS)
