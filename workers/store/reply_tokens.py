"""Each person's latest interaction in a Discord thread, which can carry a private reply."""

from typing import cast

from redis import Redis

from core.base.people import Place
from workers.store import keys

TOKEN_SECONDS = 14 * 60
ANSWERING_SECONDS = 10


class ReplyTokens:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def expect(self, place: Place, thread: str, person: str) -> None:
        """An interaction takes no follow-up until the listener has responded to it."""
        self._redis.set(_key(place, thread, person) + ":soon", 1, ex=ANSWERING_SECONDS)

    def keep(self, place: Place, thread: str, person: str, handle: str) -> None:
        """The listener has responded. With no `handle`, the earlier one stays."""
        key = _key(place, thread, person)
        with self._redis.pipeline() as pipeline:
            if handle:
                pipeline.set(key, handle, ex=TOKEN_SECONDS)
            pipeline.delete(key + ":soon")
            pipeline.execute()

    def latest(self, place: Place, thread: str, person: str) -> str | None:
        """Empty if there is none, and None while one is expected."""
        key = _key(place, thread, person)
        soon, handle = cast(list[bytes | None], self._redis.mget(key + ":soon", key))
        return None if soon else (handle or b"").decode()


def _key(place: Place, thread: str, person: str) -> str:
    return keys.channel(place, f"reply:{thread}:{person}:token")
