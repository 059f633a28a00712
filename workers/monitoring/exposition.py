"""The counters in Redis, as Prometheus reads them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from workers.monitoring.metrics import TURN_BUCKETS
from workers.store.documents import Store
from workers.store.queues import QUEUES

COUNTERS = {
    "model_calls": "Calls to the model, including retries and guesses.",
    "model_tokens": "Tokens sent to the model and received from it.",
    "model_characters": "The same in characters.",
    "model_failures": "Calls that failed, and replies that were given up on.",
    "reprompts": "Replies that failed a check and were asked for again.",
    "gate_verdicts": "The gate's verdicts.",
    "guesses": "Calls made ahead of need, and those whose reply was used.",
}

Samples = list[tuple[dict[str, str], float]]


class StoreCollector(Collector):
    """Reports on the whole installation, whichever process is asked."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        counted = self._counted()
        yield _turns(counted.pop("turn_seconds_bucket", []), counted.pop("turn_seconds_sum", []))
        for name in sorted(COUNTERS.keys() | counted.keys()):
            counter = Metric(f"clarify_{name}", COUNTERS.get(name, name), "counter")
            for labels, amount in counted[name]:
                counter.add_sample(f"clarify_{name}_total", labels, amount)
            yield counter
        depth = GaugeMetricFamily("clarify_queue_depth", "Jobs that wait.", labels=["queue"])
        age = GaugeMetricFamily(
            "clarify_queue_age_seconds", "How long the oldest job has waited.", labels=["queue"]
        )
        for name in sorted({*QUEUES, *self._store.queues.for_webhooks()}):
            depth.add_metric([name], self._store.queues[name].count)
            age.add_metric([name], self._store.queues.age(name))
        yield from (depth, age)
        workers = self._store.live_workers()
        yield GaugeMetricFamily("clarify_workers", "Live worker processes.", value=workers)

    def _counted(self) -> dict[str, Samples]:
        counted = defaultdict[str, Samples](list)
        for field, amount in sorted(self._store.counted().items()):
            name, labels = json.loads(field)
            counted[name].append((labels, float(amount)))
        return counted


def _turns(buckets: Samples, sums: Samples) -> Metric:
    """A turn is stored in one bucket; Prometheus wants it in every larger one too."""
    stored = {float(labels["le"]): amount for labels, amount in buckets}
    bounds = sorted({*TURN_BUCKETS, *stored})
    running = accumulate(stored.get(bound, 0) for bound in bounds)
    return HistogramMetricFamily(
        "clarify_turn_seconds",
        "From a person's action to the next card that asks or concludes something.",
        buckets=list(zip(map(floatToGoString, bounds), running, strict=True)),
        sum_value=sum(amount for _labels, amount in sums),
    )
