"""Which topics each channel has brainstormed to the end."""

from typing import cast

from redis import Redis
from redis.client import Pipeline

from core.base.people import Place
from core.base.slugs import slugify_topic
from core.state.session import Session
from workers.store import keys

MOST_FOUND = 10


def update(pipeline: Pipeline, session: Session) -> None:
    if session.options.mode != "brainstorm":
        return
    key, entry = _key(session.place), f"{slugify_topic(session.title)} {session.id}"
    if session.artifact is None:
        pipeline.zrem(key, entry)
    else:
        pipeline.zadd(key, {entry: session.active_at}, nx=True)


def newest(redis: Redis, place: Place, slug: str) -> list[list[str]]:
    """Topics, each with its session's id."""
    entries = cast(list[bytes], redis.zrevrange(_key(place), 0, -1))
    pairs = (entry.decode().split() for entry in entries)
    return [pair for pair in pairs if slug in ("", pair[0])][:MOST_FOUND]


def _key(place: Place) -> str:
    return keys.channel(place, "guidance")
