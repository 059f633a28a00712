"""How the workers and their queues are doing."""

import time
from typing import NamedTuple

from redis import Redis
from rq.job import Job

from workers.store import keys
from workers.store.documents import Store
from workers.store.leases import LEASE_SECONDS

QUEUES = ("think", "guess", "fetch", "repository", "handoff", "fold", "post-slack", "post-discord")
_LOOKED_AT = 20


class Backlog(NamedTuple):
    depth: int
    age: float
    """Seconds that the oldest job has waited."""


def live_workers(redis: Redis) -> int:
    """The worker processes whose leases still hold."""
    return int(redis.zcount(keys.WORKERS, time.time() - LEASE_SECONDS, "+inf"))


def backlog(store: Store, name: str) -> Backlog:
    queue, now = store.queues[name], time.time()
    # More than the first, since an entry whose job has already run stays until it is taken.
    jobs = Job.fetch_many(queue.get_job_ids(0, _LOOKED_AT), store.redis, serializer="json")
    since = min(
        (job.enqueued_at.timestamp() for job in jobs if job and job.enqueued_at), default=now
    )
    return Backlog(queue.count, max(0, now - since))
