"""Each channel's finished decisions, with an index of their words."""

import math
import uuid
from contextlib import suppress
from typing import cast

from pydantic import ValidationError
from redis import Redis
from redis.client import Pipeline

from core.base.people import Place
from core.channels.memory import binds, index_words, query_words
from core.state.artifact import Precedent
from workers.store import keys

RECALLED = 8
MOST_MATCHES = 30_000
"""Past this many, a search leaves out its commonest words, which count for least."""


def update(
    pipeline: Pipeline, place: Place, old: dict[str, Precedent], new: dict[str, Precedent]
) -> None:
    for name, entry in old.items():
        if new.get(name) != entry:
            pipeline.hdel(keys.channel(place, "log"), name)
            for word in index_words(entry):
                pipeline.srem(_word_key(place, word), name)
    for name, entry in new.items():
        if old.get(name) != entry:
            pipeline.hset(keys.channel(place, "log"), name, entry.model_dump_json())
            for word in index_words(entry):
                pipeline.sadd(_word_key(place, word), name)


def search(redis: Redis, place: Place, text: str, limit: int) -> list[Precedent]:
    """The best matches first. A rare word counts for more than a common one."""
    log = keys.channel(place, "log")
    if not (total := redis.hlen(log)):
        return []
    word_keys = [_word_key(place, word) for word in query_words(text)]
    with redis.pipeline(transaction=False) as pipeline:
        for key in word_keys:
            pipeline.scard(key)
        counts = sorted(zip(pipeline.execute(), word_keys, strict=True))
    weights: dict[str, float] = {}
    matches = 0
    for count, key in counts:
        matches += count
        if count and (matches <= MOST_MATCHES or not weights):
            weights[key] = math.log(1 + total / count)
    if not weights:
        return []
    scratch = keys.channel(place, f"ranking:{uuid.uuid4().hex}")
    with redis.pipeline() as pipeline:
        pipeline.zunionstore(scratch, weights)
        pipeline.zrevrange(scratch, 0, limit - 1)
        pipeline.delete(scratch)
        names = pipeline.execute()[1]
    stored = cast(list[bytes | None], redis.hmget(log, names)) if names else []
    found = []
    for text_of_entry in filter(None, stored):
        with suppress(ValidationError):
            found.append(Precedent.model_validate_json(text_of_entry))
    # A decision whose successor has been forgotten stands again.
    return [
        entry.but(superseded_by="")
        if entry.superseded_by and not redis.hexists(log, entry.superseded_by)
        else entry
        for entry in found
    ]


def recall(redis: Redis, place: Place, request: str) -> tuple[Precedent, ...]:
    """The standing decisions that may bear on a new request."""
    return tuple(filter(binds, search(redis, place, request, 3 * RECALLED)))[:RECALLED]


def _word_key(place: Place, word: str) -> str:
    return keys.channel(place, f"word:{word}")
