"""Short leases that lapse when their process dies, and are renewed for as long as it lives."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import Redis, RedisError

LEASE_SECONDS = 10

_RENEW = """
local holder = redis.call('GET', KEYS[1])
if not holder or holder == ARGV[1] then redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2]) end
"""
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class Leases:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._held: dict[str, str] = {}
        self._lock = threading.Lock()

    @contextmanager
    def hold(self, key: str) -> Iterator[bool]:
        """Yields whether the lease was free. Never waits."""
        token = uuid.uuid4().hex
        if key in self._held or not self._redis.set(key, token, nx=True, ex=LEASE_SECONDS):
            yield False
            return
        self._held[key] = token
        try:
            yield True
        finally:
            with self._lock:
                del self._held[key]
            with suppress(RedisError):
                self._redis.eval(_RELEASE, 1, key, token)

    def renew(self) -> None:
        with self._lock, self._redis.pipeline(transaction=False) as pipeline:
            for key, token in list(self._held.items()):
                pipeline.eval(_RENEW, 1, key, token, LEASE_SECONDS)
            pipeline.execute()
