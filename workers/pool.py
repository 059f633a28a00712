"""Threads that work the RQ queues, and the sweeper that fires timers and finds lost work.

RQ's own workers keep a record of running jobs that notices a dead worker only after minutes, and
that costs more than most of these jobs do. Leases and the sweeper stand in its place.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any, Self, cast

from redis import RedisError
from rq import Queue
from rq.exceptions import DequeueTimeout

from workers import inbox
from workers.jobs.effects import run_effect
from workers.jobs.post import post
from workers.jobs.think import think_ahead
from workers.runtime import Runtime
from workers.store import keys
from workers.store.connect import connect
from workers.store.erasure import erase_deleted
from workers.store.formats import NewerError
from workers.store.leases import LEASE_SECONDS
from workers.store.queues import Job, handoff_queues

SWEEP_SECONDS = 0.2
BEAT_SECONDS = 2
ERASE_SECONDS = 30
IDLE_SECONDS = 20
"""How long a worker blocks on its queues before it asks again."""
GRACE_SECONDS = 20
DAMAGED_SECONDS = 60
"""How long a session that cannot be folded is left alone."""
NEWER_SECONDS = 2
POSTERS = 4
FETCHERS = 4
SHARED_SENDERS = 3
"""Threads for hand-offs, besides the one that each destination has to itself."""

TASKS: dict[str, Callable[..., None]] = {
    "fold": inbox.advance,
    "effect": run_effect,
    "post": post,
    "guess": think_ahead,
}

log = logging.getLogger(__name__)


class Pool:
    def __init__(self, runtime: Runtime, crew: list[tuple[str, ...]] | None = None) -> None:
        """`crew` has one entry for each thread: the queues that it works, the most urgent first."""
        self._runtime, self._store = runtime, runtime.store
        self._crew = crew or full_crew(runtime)
        self._name = uuid.uuid4().hex[:8]
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._workers: list[threading.Thread] = []
        self._beat_at, self._resume_at = monotonic(), 0.0
        self.grace: float = GRACE_SECONDS

    def __enter__(self) -> Self:
        settings = self._runtime.settings
        # Blocked reads need a longer time-out than listeners can afford.
        self._redis = (
            connect(settings, IDLE_SECONDS + 10) if settings.redis_url else self._store.redis
        )
        self._workers = [_spawn(self._work, queues) for queues in self._crew]
        self._sweeper = _spawn(self._repeat, self._sweep, SWEEP_SECONDS, self._stopping)
        if settings.redis_url:
            erase = partial(erase_deleted, self._store.redis)
            _spawn(self._repeat, erase, ERASE_SECONDS, self._stopping)
        self._heart = _spawn(self._repeat, self._beat, BEAT_SECONDS, self._stopped)
        return self

    def __exit__(self, *_exception: object) -> None:
        """Let running jobs end. Any that outlast the grace are taken up by another process."""
        self._stopping.set()
        wake = f"wake-{self._name}"
        with suppress(RedisError):
            for number in range(len(self._workers)):
                self._store.queues.add(Job(wake, "wake", (str(number),)))
            deadline = monotonic() + self.grace
            for thread in (*self._workers, self._sweeper):
                thread.join(max(0, deadline - monotonic()))
            self._store.queues.discard(wake)
        self._stopped.set()
        self._heart.join()
        with suppress(RedisError):
            self._store.redis.zrem(keys.WORKERS, self._name)
        if self._redis is not self._store.redis:
            self._redis.connection_pool.disconnect(inuse_connections=False)

    def _work(self, names: tuple[str, ...]) -> None:
        queues = [self._store.queues[name] for name in (f"wake-{self._name}", *names)]
        while not self._stopping.is_set():
            if self._leases_hold:
                self._survive(lambda: self._run_next(queues))
            else:
                self._stopping.wait(SWEEP_SECONDS)

    @property
    def _leases_hold(self) -> bool:
        """Leases lapse in a long outage. Their holders get two beats to take them up again."""
        now = monotonic()
        return self._resume_at <= now < self._beat_at + LEASE_SECONDS - BEAT_SECONDS

    def _run_next(self, queues: list[Queue]) -> None:
        taken = Queue.dequeue_any(queues, IDLE_SECONDS, connection=self._redis, serializer="json")
        if taken:
            job, _queue = taken
            self._redis.delete(job.key)
            if task := TASKS.get(str(job.func_name)):
                task(self._runtime, *job.args)

    def _sweep(self) -> None:
        store, now = self._store, time.time()
        due = cast(list[bytes], store.redis.zrangebyscore(store.due, 0, now, start=0, num=200))
        for ref in due:
            if self._stopping.is_set():
                return
            # Put off first, so that one whose lease is taken does not hold up the rest.
            store.redis.zadd(store.due, {ref: time.time() + 1}, xx=True)
            try:
                inbox.advance(self._runtime, ref.decode())
            except RedisError:
                raise
            except NewerError:
                # During an upgrade, a newer process must still find it due.
                store.redis.zadd(store.due, {ref: now + NEWER_SECONDS}, xx=True)
            except Exception:
                log.exception("fold failed", extra={"session": keys.id_of(ref.decode())})
                store.redis.zadd(store.due, {ref: now + DAMAGED_SECONDS})

    def _beat(self) -> None:
        self._store.leases.renew()
        if self._runtime.platforms:
            now = time.time()
            pipeline = self._store.redis.pipeline()
            pipeline.zadd(keys.WORKERS, {self._name: now})
            pipeline.zremrangebyscore(keys.WORKERS, 0, now - 60)
            pipeline.execute()
        else:
            self._store.redis.ping()
        last, self._beat_at = self._beat_at, monotonic()
        if self._beat_at > last + LEASE_SECONDS - BEAT_SECONDS:
            self._resume_at = self._beat_at + 2 * BEAT_SECONDS

    def _repeat(self, chore: Callable[[], None], seconds: float, until: threading.Event) -> None:
        self._survive(chore)
        while not until.wait(seconds):
            self._survive(chore)

    def _survive(self, chore: Callable[[], None]) -> None:
        try:
            chore()
        except DequeueTimeout:
            return
        except RedisError as error:
            log.warning("redis unavailable", extra={"error": type(error).__name__})
            self._stopping.wait(1)
        except Exception:
            log.exception("job crashed")


def full_crew(runtime: Runtime) -> list[tuple[str, ...]]:
    thinkers = 1 if runtime.settings.small_model else runtime.settings.clarify_threads
    # Only some threads guess, and only when idle, so guesses never crowd out real work.
    guessers = min(thinkers - 1, max(1, thinkers // 4))
    handoffs = handoff_queues(runtime.settings)
    return [
        *[("think",)] * (thinkers - guessers),
        *[("think", "guess")] * guessers,
        ("fetch",),
        *[("fetch", "repository")] * (FETCHERS - 1),
        *[(queue,) for queue in handoffs],
        *[handoffs] * SHARED_SENDERS,
        ("fold",),
        *[(f"post-{platform}",) for platform in runtime.platforms] * POSTERS,
    ]


def _spawn(target: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread
