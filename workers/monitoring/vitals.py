"""How the workers and their queues are doing."""

import time

from redis import Redis

from workers.store import keys
from workers.store.leases import LEASE_SECONDS


def live_workers(redis: Redis) -> int:
    """The worker processes whose leases still hold."""
    return int(redis.zcount(keys.WORKERS, time.time() - LEASE_SECONDS, "+inf"))
