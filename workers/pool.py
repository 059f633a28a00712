"""RQ's workers: `Worker` for the `rq worker` command, and `Pool` for our own processes."""

import logging
import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Any, Self, get_args

from rq import Queue, SimpleWorker
from rq.exceptions import NoSuchJobError
from rq.job import Job
from rq.suspension import is_suspended
from rq.timeouts import TimerDeathPenalty

from workers.jobs import tasks
from workers.jobs.upkeep import SWEEP_SECONDS, Upkeep
from workers.monitoring.logs import configure_logs
from workers.runtime import Runtime
from workers.store.errors import StoreError
from workers.store.queues import QUEUES, TASKS, Task, handoff_queues

GRACE_SECONDS = 20
REGISTER_SECONDS = 30
POSTERS = 4
FETCHERS = 4
SHARED_SENDERS = 3
"""Threads for hand-offs, besides the one that each destination has to itself."""

Crew = list[tuple[str, ...]]
"""One entry for each thread: the queues that it works."""

_OURS = {f"{TASKS}.{task}": getattr(tasks, task) for task in get_args(Task)}

log = logging.getLogger(__name__)


class OwnJob(Job):
    """Whoever can write to Redis must not thereby run code of their choice."""

    @property
    def func(self) -> Callable[..., None]:
        return _OURS[self.func_name or ""]  # type: ignore[no-any-return]

    def restore(self, raw_data: dict[bytes, Any]) -> None:
        hooks = (b"callback", b"webhook")
        super().restore({k: v for k, v in raw_data.items() if not any(h in k for h in hooks)})


class Worker(SimpleWorker):
    """One job at a time. With no queues named, it works all that its settings call for."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.update(job_class=OwnJob, serializer="json")
        super().__init__(*arguments, **options)

    def work(self, *arguments: Any, **options: Any) -> bool:
        with closing(tasks.open_runtime()) as runtime:
            configure_logs(runtime.settings.clarify_log_level, runtime.settings)
            tasks.RUNTIME.set(runtime)
            if self.queue_names() == ["default"]:
                self.queues = [runtime.store.queues[name] for name in _named(full_crew(runtime))]
                self._ordered_queues = self.queues[:]
            self._upkeep = Upkeep(runtime, self.name)
            with self._upkeep.running():
                log.info("started", extra={"role": "rq", "platforms": runtime.platforms})
                return super().work(*arguments, **options)

    def execute_job(self, job: Job, queue: Queue) -> None:
        # RQ looks only before it waits for a job, so it would run one more.
        self.check_for_suspension(burst=False)
        while not self._upkeep.leases_hold:
            time.sleep(SWEEP_SECONDS)
        super().execute_job(job, queue)

    def handle_exception(self, job: Job, *exc_info: Any) -> None:
        log.error("job crashed", exc_info=exc_info, extra={"queue": job.origin, "job": job.id})

    def handle_job_failure(self, *arguments: Any, **options: Any) -> None:
        """An exception's message often quotes its input, so only its type and place are kept."""
        if error := sys.exception():
            stack = traceback.format_tb(error.__traceback__)
            options["exc_string"] = "".join([*stack, type(error).__name__])
        super().handle_job_failure(*arguments, **options)


class Pool(Worker):
    """Many jobs at a time. One thread waits on the queues for all, to spare connections."""

    death_penalty_class = TimerDeathPenalty

    def __init__(self, runtime: Runtime, crew: Crew | None = None) -> None:
        # RQ turns its own log up, to three lines a job.
        logging.getLogger("rq.worker").setLevel(logging.WARNING)
        self._runtime, self._queues = runtime, runtime.store.queues
        self._crew = crew or full_crew(runtime)
        queues = [self._queues[name] for name in _named(self._crew)]
        super().__init__(queues, connection=self._queues.connection, prepare_for_work=False)
        self.hostname, self.pid = socket.gethostname(), os.getpid()
        self._upkeep, self._stack = Upkeep(runtime, self.name), ExitStack()
        self._free, self._awaited = list(self._crew), _named(self._crew)
        self._changed, self._stopping = threading.Condition(), threading.Event()
        # RQ fails a job with two connections in hand. If all threads did, all would wait for ever.
        self._failing = threading.Semaphore(2)
        self._tidy_at = time.monotonic() + REGISTER_SECONDS
        self.grace: float = GRACE_SECONDS

    def __enter__(self) -> Self:
        self._upkeep.survive(self._register)
        self._stack.enter_context(self._upkeep.running())
        self._upkeep.repeat(self._register, REGISTER_SECONDS)
        self._taker = threading.Thread(target=self._take_jobs, daemon=True)
        self._taker.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        """Let running jobs end. Any that outlast the grace are taken up by another process."""
        self._stopping.set()
        with suppress(StoreError):
            self._queues.interrupt(self.name)
            self._taker.join(self.grace)
        with self._changed:
            self._changed.wait_for(lambda: len(self._free) == len(self._crew), self.grace)
        self._stack.close()
        with suppress(StoreError):
            self.register_death()  # type: ignore[no-untyped-call]

    def handle_job_success(self, job: Job, *_arguments: Any, **options: Any) -> None:
        """RQ would spend eight round trips on dependents and results, which our jobs never have."""
        with self.connection.pipeline() as pipeline:
            self.increment_successful_job_count(pipeline)
            if job.started_at and job.ended_at:
                self.increment_total_working_time(job.ended_at - job.started_at, pipeline)
            self.cleanup_execution(job, pipeline, options["execution"])
            pipeline.delete(job.key)
            pipeline.execute()

    def handle_job_failure(self, *arguments: Any, **options: Any) -> None:
        with self._failing:
            super().handle_job_failure(*arguments, **options)

    def _set_connection(self, connection: Any) -> Any:
        """RQ would lengthen its time-out to minutes, and listeners share it."""
        return connection

    def _register(self) -> None:
        """For `rq info`. The record is made again if an outage has taken it."""
        if self._stopping.is_set():
            return
        if not self.connection.hexists(self.key, "birth"):
            self.connection.delete(self.key)
            self.register_birth()  # type: ignore[no-untyped-call]
            self.set_state("idle")
        self.heartbeat(3 * REGISTER_SECONDS)
        if time.monotonic() > self._tidy_at:
            self._tidy_at += self.maintenance_interval
            self.run_maintenance_tasks()  # type: ignore[no-untyped-call]

    def _take_jobs(self) -> None:
        while not self._stopping.is_set():
            self._upkeep.survive(self._take_one)

    def _take_one(self) -> None:
        with self._changed:
            awaited = self._awaited = _named(self._free)
        if not (taken := self._queues.take(self.name, awaited)):
            return
        name, job_id = taken
        if self._must_wait():
            self._queues[name].push_job_id(job_id, at_front=True)
            self.set_state("suspended")
            while self._must_wait() and not self._stopping.wait(1):
                pass
            self.set_state("idle")
            return
        with self._changed:
            thread = min((queues for queues in self._free if name in queues), key=len)
            self._free.remove(thread)
        run = partial(self._run, thread, self._queues[name], job_id)
        threading.Thread(target=self._upkeep.survive, args=(run,), daemon=True).start()

    def _must_wait(self) -> bool:
        if self._stopping.is_set() or not self._upkeep.leases_hold:
            return True
        # A lane is somebody's terminal, which would hang without a word.
        return not self._queues.lane and bool(is_suspended(self.connection))

    def _run(self, thread: tuple[str, ...], queue: Queue, job_id: str) -> None:
        tasks.RUNTIME.set(self._runtime)
        try:
            with suppress(NoSuchJobError):
                job = OwnJob.fetch(job_id, self.connection, self.serializer)
                self.perform_job(job, queue, self.prepare_execution(job))
        finally:
            with self._changed:
                self._free.append(thread)
                self._changed.notify()
                unheard = not set(thread) <= set(self._awaited)
                idle = len(self._free) == len(self._crew)
            if unheard and not self._stopping.is_set():
                self._queues.interrupt(self.name)
        if idle:
            self.set_state("idle")


def full_crew(runtime: Runtime) -> Crew:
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


def _named(crew: Crew) -> list[str]:
    """Their queues, the most urgent first."""
    names = {name for queues in crew for name in queues}
    return sorted(names, key=lambda name: QUEUES.index(name if name in QUEUES else "handoff"))
