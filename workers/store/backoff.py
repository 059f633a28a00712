"""How long delivery waits after a failure. To lose this costs only an early try."""

import logging
import time
from functools import cached_property
from typing import Literal, cast

from core.state.options import DAY
from core.state.session import Session
from workers.base.errors import BlockedError, TryLaterError
from workers.store import keys
from workers.store.documents import Store

Lane = Literal["posts", "edits"]
"""Platforms limit the two apart, so neither waits for the other."""

SHORTEST = 0.25
DOUBLING_ENDS = 8
"""Waits double up to this. Later they are a tenth of the time that the trouble has lasted."""
LONGEST = 15 * 60
BLOCKED_GAP = 2
"""Seconds between the tries of a blocked session, however much happens in it."""
PASSING = 5 * 60
"""An outage that lasts longer than this counts as a block."""

log = logging.getLogger(__name__)


def pause(lasted: float, least: float) -> float:
    """Seconds until the next try at a post, an announcement or an answer."""
    return max(least, SHORTEST, min(lasted, DOUBLING_ENDS), min(lasted / 10, LONGEST))


class Backoff:
    def __init__(self, store: Store, session: Session) -> None:
        self._store, self._session, self._redis = store, session, store.redis
        self._key = keys.session(session.ref, "trouble")
        self._blocked = keys.session(session.ref, "blocked")

    @cached_property
    def _trouble(self) -> dict[str, float]:
        """When each lane's trouble began, the step at which it was last blocked, and `told`."""
        stored = cast(dict[bytes, bytes], self._redis.hgetall(self._key))
        return {name.decode(): float(value) for name, value in stored.items()}

    @property
    def told(self) -> bool:
        return "told" in self._trouble

    def note_told(self) -> None:
        self._note({"told": 1})

    def lasted(self, lane: Lane) -> float:
        return time.time() - self._trouble[lane]

    def holds(self, lane: Lane) -> bool:
        if lane not in self._trouble:
            return False
        left = self._redis.pttl(self._pause(lane))
        # Whatever happens in the session may mean that the block has been lifted.
        if self._trouble.get(f"{lane}:step") == self._session.now:
            left = max(left, self._redis.pttl(self._blocked))
        if left > 0:
            self._store.wake(self._session.ref, left / 1000)
        return left > 0

    def extend(self, lane: Lane, error: TryLaterError | BlockedError) -> bool:
        """Wait again after a failure. Returns whether it is one that people should hear of."""
        self._note({lane: self._trouble.get(lane, time.time())})
        lasted = self.lasted(lane)
        least = error.delay if isinstance(error, TryLaterError) else BLOCKED_GAP
        wait = pause(lasted, least)
        fields = {"session": self._session.id, "seconds": wait}
        if blocked := isinstance(error, BlockedError) or lasted > PASSING:
            log.warning("delivery blocked", extra=fields | {"reason": str(error)})
            self._note({f"{lane}:step": self._session.now})
            self._redis.set(self._blocked, str(error), px=int(wait * 1000) + 1)
        else:
            log.info("platform busy", extra=fields)
        self._redis.set(self._pause(lane), 1, px=int((least if blocked else wait) * 1000) + 1)
        self._store.wake(self._session.ref, wait)
        return blocked

    def end(self, lane: Lane) -> None:
        if self._trouble.pop(lane, None) is None:
            return
        if self._trouble.keys() & {"posts", "edits"}:
            self._redis.hdel(self._key, lane, f"{lane}:step")
        else:
            self._redis.delete(self._key, self._blocked)
            self._trouble.clear()

    def _pause(self, lane: Lane) -> str:
        return keys.session(self._session.ref, f"pause:{lane}")

    def _note(self, facts: dict[str, float]) -> None:
        self._trouble.update(facts)
        with self._redis.pipeline() as pipeline:
            for name, value in facts.items():
                pipeline.hset(self._key, name, repr(value))
            pipeline.expire(self._key, int(DAY))
            pipeline.execute()
