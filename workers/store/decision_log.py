"""Each channel's finished decisions, with an index of their words."""

import math
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Any, cast

from pydantic import ValidationError
from redis import Redis
from redis.client import Pipeline

from core.base import refs
from core.base.people import Place
from core.channels.memory import Logged, binds, index_words, precedents_in, query_words
from core.state.artifact import FullName, Precedent
from workers.store import keys
from workers.store.formats import UnreadableError, read_session

RECALLED = 8
MOST_MATCHES = 30_000
"""Past this many, a search leaves out its commonest words, which count for least."""
RELEASED = "log"
"""Where the first release logged decisions, with no date or dissent. `upgrade` empties it."""
UPGRADE_SECONDS = 1.0
"""How long a search spends on that. A listener may be waiting."""


def update(
    pipeline: Pipeline, place: Place, old: Mapping[str, Logged], new: Mapping[str, Logged]
) -> None:
    for name, entry in old.items():
        if new.get(name) != entry:
            pipeline.hdel(_log_key(place), name)
            for word in index_words(entry):
                pipeline.zrem(_word_key(place, word), name)
            _drop_released(pipeline, place, entry)
    for name, entry in new.items():
        if old.get(name) != entry:
            pipeline.hset(_log_key(place), name, entry.model_dump_json())
            for word, weight in index_words(entry).items():
                pipeline.zadd(_word_key(place, word), {name: weight})


def search(redis: Redis, place: Place, text: str, limit: int) -> list[Logged]:
    return search_all(redis, [place], text, limit)


def search_all(redis: Redis, places: Sequence[Place], text: str, limit: int) -> list[Logged]:
    """The best matches first. A rare word counts for more than a common one."""
    sizes = _sizes(redis, places)
    weights = _weights(redis, sizes, query_words(text)) if sizes else {}
    if not weights:
        return []
    scratch = keys.channel(places[0], f"ranking:{uuid.uuid4().hex}")
    with redis.pipeline() as pipeline:
        pipeline.zunionstore(scratch, weights)
        pipeline.zrevrange(scratch, 0, limit - 1)
        pipeline.delete(scratch)
        names = pipeline.execute()[1]
    return named(redis, sizes, [name.decode() for name in names])


def named(redis: Redis, places: Iterable[Place], names: Sequence[str]) -> list[Logged]:
    """Those of the decisions that are in one of these channels now."""
    found = {}
    for log in map(_log_key, places if names else ()):
        for entry in _entries(redis.hmget(log, list(names))):
            # A decision whose successor has been forgotten stands again.
            stands = entry.superseded_by and not redis.hexists(log, entry.superseded_by)
            found[entry.name] = entry.but(superseded_by="") if stands else entry
    return [found[name] for name in names if name in found]


def recall(redis: Redis, place: Place, request: str) -> tuple[Precedent, ...]:
    """The standing decisions that may bear on a new request."""
    found = search(redis, place, request, 3 * RECALLED)
    return tuple(entry.precedent for entry in found if binds(entry))[:RECALLED]


def upgrade(redis: Redis, place: Place, until: float = math.inf) -> None:
    """Log the first release's decisions anew from their sessions, the monotonic clock allowing."""
    released = keys.channel(place, RELEASED)
    names = sorted(name.decode() for name in cast(list[bytes], redis.hkeys(released)))
    for session, own in groupby(names, lambda name: FullName.read(name).session):
        if time.monotonic() > until:
            return
        document = keys.session(refs.join(place.scope, session), "document")
        # Watched, so that a decision that is forgotten meanwhile does not come back.
        redis.transaction(partial(_log_anew, place, document, list(own)), document)


def _log_anew(place: Place, document: str, names: list[str], pipeline: Pipeline) -> None:
    released = keys.channel(place, RELEASED)
    old = new = {entry.name: entry for entry in _entries(pipeline.hmget(released, names))}
    with suppress(UnreadableError):
        if stored := cast(bytes | None, pipeline.get(document)):
            new = precedents_in(read_session(stored).artifact)
    pipeline.multi()
    pipeline.hdel(released, *names)
    for entry in old.values():
        _drop_released(pipeline, place, entry)
    update(pipeline, place, {}, new)


def _drop_released(pipeline: Pipeline, place: Place, entry: Logged) -> None:
    pipeline.hdel(keys.channel(place, RELEASED), entry.name)
    for word in index_words(entry):
        pipeline.srem(keys.channel(place, f"word:{word}"), entry.name)


def _sizes(redis: Redis, places: Sequence[Place]) -> dict[Place, int]:
    """How many decisions each channel has, for those that have any."""
    with redis.pipeline(transaction=False) as pipeline:
        for place in places:
            pipeline.hlen(_log_key(place))
            pipeline.exists(keys.channel(place, RELEASED))
        replies = pipeline.execute()
    sizes, until = {}, time.monotonic() + UPGRADE_SECONDS
    for place, size, outdated in zip(places, replies[::2], replies[1::2], strict=True):
        if outdated:
            upgrade(redis, place, until)
        sizes[place] = redis.hlen(_log_key(place)) if outdated else size
    return {place: size for place, size in sizes.items() if size}


def _weights(redis: Redis, sizes: Mapping[Place, int], words: list[str]) -> dict[str, float]:
    """By key of the index. Rarity is taken over all the channels, so that their scores compare."""
    wanted = {_word_key(place, word): word for place in sizes for word in words}
    with redis.pipeline(transaction=False) as pipeline:
        for key in wanted:
            pipeline.zcard(key)
        held = {key: count for key, count in zip(wanted, pipeline.execute(), strict=True) if count}
    counts = Counter[str]()
    for key, count in held.items():
        counts[wanted[key]] += count
    rarity: dict[str, float] = {}
    total, matches = sum(sizes.values()), 0
    for word, count in reversed(counts.most_common()):
        matches += count
        if matches <= MOST_MATCHES or not rarity:
            rarity[word] = math.log(1 + total / count)
    return {key: rarity[wanted[key]] for key in held if wanted[key] in rarity}


def _entries(stored: Any) -> list[Logged]:
    entries = []
    for text in filter(None, stored):
        with suppress(ValidationError):
            entries.append(Logged.model_validate_json(text))
    return entries


def _log_key(place: Place) -> str:
    return keys.channel(place, "decisions")


def _word_key(place: Place, word: str) -> str:
    return keys.channel(place, f"term:{word}")
