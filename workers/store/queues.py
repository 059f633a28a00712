"""The RQ queues. A job is a function and ids, and one that is waiting is not added again."""

import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from redis import Redis
from redis.client import Pipeline
from rq import Queue
from rq.job import Job as Record

from core.base.refs import digest
from core.state.options import DAY
from workers.base.platforms import PLATFORMS
from workers.base.settings import Settings
from workers.store import keys

Task = Literal["advance", "effect", "post", "guess", "channel", "answer"]
TASKS = "workers.jobs.tasks"
"""The module that has a function for each."""
QUEUES = (
    "fold",
    *(f"post-{name}" for name in PLATFORMS),
    "fetch",
    "repository",
    "handoff",
    "think",
    "guess",
)
"""The most urgent first."""
IDLE_SECONDS = 20
"""How long a worker blocks on its queues before it asks again."""

# RQ's own `unique` cannot be part of a transaction, and trusts a record that a crash leaves behind.
_IS_IN_HAND = """
if KEYS[3] and redis.call('EXISTS', KEYS[3]) == 1 then return 1 end
local latest = redis.call('GET', KEYS[1])
return latest and redis.call('LPOS', KEYS[2], latest) and redis.call('EXPIRE', KEYS[1], 60)
"""


def handoff_queues(settings: Settings) -> tuple[str, ...]:
    """GitHub's, and one for each webhook."""
    return ("handoff", *(f"handoff-{hook.name}" for hook in settings.clarify_webhooks))


class Job(NamedTuple):
    queue: str
    task: Task
    ids: tuple[str, ...]
    unless: str = ""
    """Work of the session `ids[0]` whose lease, while held, shows that the job is running."""


class Queues:
    def __init__(self, redis: Redis, lane: str, patient: Redis | None = None) -> None:
        """`patient` is a client whose time-out allows for a blocked read."""
        self.connection, self.lane, self._patient = redis, lane, patient or redis
        self._queues: dict[str, Queue] = {}

    def __getitem__(self, name: str) -> Queue:
        if name not in self._queues:
            # No time-out: each call that a job makes has its own.
            self._queues[name] = Queue(f"{name}{self.lane}", self.connection, -1, serializer="json")
        return self._queues[name]

    def add(self, *jobs: Job) -> None:
        with self.connection.pipeline() as pipeline:
            for job in self.missing(jobs):
                self.enqueue(job, pipeline)
            pipeline.execute()

    def missing(self, jobs: Sequence[Job]) -> list[Job]:
        """Those that are neither waiting nor running. Now and then two callers both add one."""
        with self.connection.pipeline(transaction=False) as pipeline:
            for job in jobs:
                # RQ remembers it, and would otherwise ask in the middle of a transaction.
                self[job.queue].get_redis_server_version()
                where = [self._latest(job), self[job.queue].key]
                where += [keys.lease(job.ids[0], job.unless)] if job.unless else []
                pipeline.eval(_IS_IN_HAND, len(where), *where)
            return [
                job for job, in_hand in zip(jobs, pipeline.execute(), strict=True) if not in_hand
            ]

    def enqueue(self, job: Job, pipeline: Pipeline) -> None:
        record = self[job.queue].enqueue_call(
            f"{TASKS}.{job.task}",
            job.ids,
            result_ttl=0,
            ttl=DAY,
            failure_ttl=DAY,
            pipeline=pipeline,
        )
        pipeline.set(self._latest(job), record.id, ex=60)

    def take(self, worker: str, names: Sequence[str]) -> tuple[str, str] | None:
        """Wait for a job on the first queue that has one, or for `interrupt`: its queue and id."""
        by_key = {self[name].key.encode(): name for name in names}
        taken: Any = self._patient.blpop([_bell(worker), *by_key], IDLE_SECONDS)
        return (by_key[taken[0]], taken[1].decode()) if taken and taken[0] in by_key else None

    def interrupt(self, worker: str) -> None:
        with self.connection.pipeline() as pipeline:
            pipeline.rpush(_bell(worker), "")
            pipeline.expire(_bell(worker), IDLE_SECONDS)
            pipeline.execute()

    def age(self, name: str) -> float:
        """Seconds that the oldest job has waited."""
        records = Record.fetch_many(self[name].get_job_ids(0, 5), self.connection, "json")
        times = (each.enqueued_at.timestamp() for each in records if each and each.enqueued_at)
        return max(0, time.time() - min(times, default=float("inf")))

    def for_webhooks(self) -> list[str]:
        names = (queue.name for queue in Queue.all(self.connection, serializer="json"))
        return [name for name in names if name.startswith("handoff-")]

    def close(self) -> None:
        for queue in self._queues.values() if self.lane else ():
            queue.delete(delete_jobs=True)
        self._patient.close()

    def _latest(self, job: Job) -> str:
        return f"rq:latest:{digest(self[job.queue].name, job.task, *job.ids)}"


def _bell(worker: str) -> str:
    return f"rq:wake:{worker}"
