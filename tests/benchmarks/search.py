"""Searching one channel's decisions, with words that most of them hold."""

import random
import time
from statistics import median

from redis import Redis

from core.base.people import Place
from core.channels.memory import Logged
from tests.benchmarks.rows import Row
from tests.standins.redis_server import RedisServer
from workers.store import decision_log

QUERY = "which database for payment notifications"


def decision_search(folder):
    with RedisServer(folder) as server, Redis.from_url(server.url) as redis:
        places = [_fill(redis, count) for count in (1_000, 10_000)]
        samples = [[_search_time(redis, place) for place in places] for _ in range(50)]
    few, many = map(median, zip(*samples, strict=True))
    yield Row.ratio("Searching 10,000 decisions, against 1,000", many, few, most=10)


def _fill(redis, count):
    chance, place = random.Random(count), Place(platform="slack", workspace="T", channel=str(count))
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(3_000)]
    entries = (
        Logged(
            name=f"{number:012x}/D-001",
            request=f"{chance.choice(['payment', 'invoice'])} notifications",
            area=chance.choice(["Database", "Rollout", "Timing"]),
            choice=" ".join(chance.choices(words, k=8)),
        )
        for number in range(count)
    )
    with redis.pipeline(transaction=False) as pipeline:
        decision_log.update(pipeline, place, {}, {entry.name: entry for entry in entries})
        pipeline.execute()
    return place


def _search_time(redis, place):
    began = time.perf_counter()
    found = decision_log.search(redis, place, QUERY, 10)
    seconds = time.perf_counter() - began
    assert [entry.area for entry in found] == ["Database"] * 10
    return seconds
