"""Short leases that lapse when their process dies, and are renewed for as long as it lives."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from redis import Redis, RedisError

from workers.store import keys

LEASE_SECONDS = 10

_TAKE = """
if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', ARGV[2]) then
  redis.call('DEL', KEYS[2])
  return 1
end
redis.call('SET', KEYS[2], 1, 'EX', 3600)
return 0
"""
# EXPIRE, unlike SET, works when Redis is full.
_RENEW = """
local holder = redis.call('GET', KEYS[1])
if holder == ARGV[1] then redis.call('EXPIRE', KEYS[1], ARGV[2])
elseif not holder then redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2]) end
"""
_RELEASE = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('DEL', KEYS[1])
return redis.call('DEL', KEYS[2])
"""


def _wanted(ref: str, work: str) -> str:
    return keys.lease(ref, f"{work}:wanted")


class Leases:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._held: dict[str, str] = {}
        self._lock = threading.Lock()

    @contextmanager
    def hold(
        self, ref: str, work: str, if_wanted: Callable[[], object] = lambda: None
    ) -> Iterator[bool]:
        """Yields whether the lease was free. Never waits.

        Whoever is turned away may have come with news that the holder has not seen, so the holder
        calls its `if_wanted` once it has let go.
        """
        token, both = uuid.uuid4().hex, (keys.lease(ref, work), _wanted(ref, work))
        if not self._redis.eval(_TAKE, 2, *both, token, LEASE_SECONDS):
            yield False
            return
        self._held[token] = both[0]
        try:
            yield True
        finally:
            with self._lock:
                del self._held[token]
            with suppress(RedisError):
                if self._redis.eval(_RELEASE, 2, *both, token):
                    if_wanted()

    def is_wanted(self, ref: str, work: str) -> bool:
        return bool(self._redis.exists(_wanted(ref, work)))

    def renew(self) -> None:
        # Under the lock, or a lease that was let go meanwhile would come back.
        with self._lock, self._redis.pipeline(transaction=False) as pipeline:
            for token, key in list(self._held.items()):
                pipeline.eval(_RENEW, 1, key, token, LEASE_SECONDS)
            pipeline.execute()
