"""Which topics each channel has brainstormed to the end."""

from typing import TYPE_CHECKING, cast

from redis.client import Pipeline

from core.base.people import Place
from core.base.slugs import slugify_topic
from core.cards.parts import ROOT
from core.state.brainstorm import EarlierGuidance
from core.state.session import Session
from workers.store import keys

if TYPE_CHECKING:
    from workers.store.documents import Store

MOST_FOUND = 10


def update(pipeline: Pipeline, session: Session) -> None:
    if session.options.mode != "brainstorm":
        return
    key, entry = _key(session.place), f"{slugify_topic(session.title)} {session.id}"
    if session.artifact is None:
        pipeline.zrem(key, entry)
    else:
        pipeline.zadd(key, {entry: session.active_at}, nx=True)


def find_guidance(store: "Store", place: Place, slug: str) -> tuple[EarlierGuidance, ...]:
    """On the topic, or with no slug on any, the newest first."""
    entries = cast(list[bytes], store.redis.zrevrange(_key(place), 0, -1))
    wanted = [pair for pair in (e.decode().split() for e in entries) if slug in ("", pair[0])]
    return tuple(
        EarlierGuidance(slug=topic, where=session.link_to(ROOT), artifact=session.artifact)
        for topic, session_id in wanted[:MOST_FOUND]
        if (session := store.readable(f"{place.scope}:{session_id}"))
    )


def _key(place: Place) -> str:
    return keys.channel(place, "guidance")
