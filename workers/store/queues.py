"""The RQ queues. A job is a name and ids, and one that is already waiting is not run twice."""

from typing import Literal, NamedTuple

from redis import Redis
from redis.client import Pipeline
from rq import Queue
from rq.job import Job

from workers.store.keys import digest

Task = Literal["fold", "effect", "post", "guess", "wake"]


class Errand(NamedTuple):
    queue: str
    task: Task
    ids: tuple[str, ...]

    @property
    def job_id(self) -> str:
        return f"{self.task}-{digest(self.queue, *self.ids)}"


class Queues:
    def __init__(self, redis: Redis, lane: str) -> None:
        self._redis, self._lane = redis, lane
        self._queues: dict[str, Queue] = {}

    def __getitem__(self, name: str) -> Queue:
        if name not in self._queues:
            full_name = f"{name}{self._lane}"
            self._queues[name] = Queue(full_name, connection=self._redis, serializer="json")
        return self._queues[name]

    def add(self, errand: Errand, pipeline: Pipeline | None = None) -> None:
        self[errand.queue].enqueue_call(
            errand.task,
            errand.ids,
            job_id=errand.job_id,
            description=errand.task,
            pipeline=pipeline,
        )

    def holds(self, errand: Errand) -> bool:
        listed = self._redis.lpos(self[errand.queue].key, errand.job_id) is not None
        return listed and Job.exists(errand.job_id, self._redis)

    def discard(self, *names: str) -> None:
        for name in names or tuple(self._queues):
            self[name].delete(delete_jobs=True)
