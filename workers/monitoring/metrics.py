"""Counters, kept in Redis so that any process can report on all of them."""

import json

from workers.store.documents import Store

TURN_BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, float("inf"))
"""Seconds from a person's action to the next card that asks or concludes something."""


class Counters:
    """Counts gathered during one job, and saved together."""

    def __init__(self) -> None:
        self._counts: dict[str, float] = {}

    def count(self, name: str, amount: float = 1, **labels: str) -> None:
        field = json.dumps([name, labels], sort_keys=True)
        self._counts[field] = self._counts.get(field, 0) + amount

    def time_turn(self, seconds: float) -> None:
        self.count("turn_seconds_sum", seconds)
        self.count("turn_seconds_bucket", le=str(min(b for b in TURN_BUCKETS if seconds <= b)))

    def save(self, store: Store) -> None:
        store.count(self._counts)
