"""The RQ queues. A job is a name and ids, and one that is already waiting is not added again."""

from datetime import UTC, datetime
from itertools import chain
from typing import Literal, NamedTuple

from redis import Redis
from redis.client import Pipeline
from rq import Queue

from workers.base.settings import Settings
from workers.store.keys import digest

Task = Literal["fold", "effect", "post", "guess", "wake"]

# RQ's own `unique` cannot be part of a transaction, and trusts a record that a crash leaves behind.
_ADD = """
if KEYS[4] and redis.call('EXISTS', KEYS[4]) == 1 then return end
local listed = redis.call('LPOS', KEYS[1], ARGV[1])
if listed and redis.call('EXISTS', KEYS[2]) == 1 then return end
redis.call('HSET', KEYS[2], unpack(ARGV, 2))
redis.call('SADD', KEYS[3], KEYS[1])
if not listed then redis.call('RPUSH', KEYS[1], ARGV[1]) end
"""


def handoff_queues(settings: Settings) -> tuple[str, ...]:
    """GitHub's, and one for each webhook."""
    return ("handoff", *(f"handoff-{hook.name}" for hook in settings.clarify_webhooks))


class Job(NamedTuple):
    queue: str
    task: Task
    ids: tuple[str, ...]
    unless: str = ""
    """A lease which, while it is held, shows that the job is running already."""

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

    def add(self, job: Job, pipeline: Pipeline | None = None) -> None:
        queue = self[job.queue]
        # The lane is in the id, so that no lane's worker takes another's record away.
        job_id = f"{job.job_id}{self._lane}"
        record_ = queue.create_job(job.task, job.ids, job_id=job_id, description=job.task)
        record_.enqueued_at = datetime.now(UTC)
        record = {field: value for field, value in record_.to_dict().items() if value}
        where = [queue.key, record_.key, queue.redis_queues_keys, *filter(None, [job.unless])]
        target = self._redis if pipeline is None else pipeline
        target.eval(_ADD, len(where), *where, job_id, *chain(*record.items()))

    def for_webhooks(self) -> list[str]:
        names = (queue.name for queue in Queue.all(self._redis, serializer="json"))
        return [name for name in names if name.startswith("handoff-")]

    def discard(self, *names: str) -> None:
        for name in names or tuple(self._queues):
            self[name].delete(delete_jobs=True)
