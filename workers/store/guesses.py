"""One session's replies to model calls that were made ahead of need, by the call's id."""

import json
from collections.abc import Iterable
from typing import Any, cast

from redis import Redis

from core.base import refs
from core.state.options import DAY
from workers.store import keys

GUESS_SECONDS = int(7 * DAY)

_ADMIT = """
if redis.call('HEXISTS', KEYS[1], ARGV[2]) == 1 then return 1 end
if redis.call('HINCRBY', KEYS[1], ARGV[1], 1) > tonumber(ARGV[3]) then return 0 end
redis.call('HSET', KEYS[1], ARGV[2], 1)
redis.call('EXPIRE', KEYS[1], ARGV[4])
return 1
"""


class Guesses:
    def __init__(self, redis: Redis, ref: str) -> None:
        self._redis = redis
        self._replies, self._admitted = keys.session(ref, "guesses"), keys.session(ref, "guessed")

    def __contains__(self, call: str) -> bool:
        return bool(self._redis.hexists(self._replies, call))

    @property
    def halted(self) -> bool:
        return bool(self._redis.exists(keys.NO_GUESSING))

    def halt(self) -> None:
        """For every session, since they share the key. A free one has a daily allowance too."""
        self._redis.set(keys.NO_GUESSING, 1, ex=DAY)

    def admit(self, round_name: object, calls: Iterable[str], most: int) -> bool:
        """Whether these calls are among the first `most` sets that the round has asked for."""
        terms = (str(round_name), f"{round_name}:{refs.digest(*calls)}", most, GUESS_SECONDS)
        return bool(self._redis.eval(_ADMIT, 1, self._admitted, *terms))

    def begin(self, call: str) -> bool:
        """False if it was begun before."""
        with self._redis.pipeline() as pipeline:
            pipeline.hsetnx(self._replies, call, "")
            pipeline.expire(self._replies, GUESS_SECONDS)
            return bool(pipeline.execute()[0])

    def keep(self, call: str, reply: dict[str, Any]) -> None:
        # The session may have been forgotten meanwhile.
        if call in self:
            self._redis.hset(self._replies, call, json.dumps(reply))

    def take(self, call: str) -> dict[str, Any] | None:
        """A reply is given out once, so that Retry gets a fresh one."""
        if not (reply := cast(bytes | None, self._redis.hget(self._replies, call))):
            return None
        self._redis.hset(self._replies, call, "")
        return dict(json.loads(reply))

    def drop(self) -> None:
        self._redis.delete(self._replies)
