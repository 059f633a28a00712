"""Questions to the record, each kept only until it is answered."""

import time

from core.base import refs
from core.channels.questions import Inquiry
from workers.store import keys
from workers.store.documents import Store
from workers.store.queues import Job

KEPT_SECONDS = 3600
CHECK_SECONDS = 5
_MARK = "?"
_SUBMIT = """
if not redis.call('SET', KEYS[1], 1, 'NX', 'EX', ARGV[1]) then return 0 end
redis.call('SET', KEYS[2], ARGV[2], 'EX', ARGV[3])
return redis.call('ZADD', KEYS[3], ARGV[4], ARGV[5])
"""


def ref_of(scope: str, name: str) -> str:
    """Stands beside sessions' refs, in the timers and the leases."""
    return refs.join(scope, _MARK + name)


def is_ref(ref: str) -> bool:
    return refs.id_of(ref).startswith(_MARK)


def submit(store: Store, ref: str, inquiry: Inquiry, event_id: str) -> None:
    where = (keys.seen(ref, event_id), _key(ref), store.due)
    what = (keys.SEEN_SECONDS, inquiry.model_dump_json(), KEPT_SECONDS, time.time() + 2, ref)
    if store.redis.eval(_SUBMIT, 3, *where, *what):
        queue(store, ref)


def queue(store: Store, ref: str) -> None:
    store.put_off(ref, CHECK_SECONDS)
    store.queues.add(Job("think", "answer", (ref,), unless="answer"))
    store.rescheduled.set()


def load(store: Store, ref: str) -> Inquiry | None:
    stored = store.redis.get(_key(ref))
    return Inquiry.model_validate_json(stored) if stored else None


def save(store: Store, ref: str, inquiry: Inquiry) -> None:
    store.redis.set(_key(ref), inquiry.model_dump_json(), xx=True, keepttl=True)


def finish(store: Store, ref: str) -> None:
    with store.redis.pipeline() as pipeline:
        pipeline.delete(_key(ref), keys.session(ref, "attempts"))
        pipeline.zrem(store.due, ref)
        pipeline.execute()


def _key(ref: str) -> str:
    return keys.session(ref, "inquiry")
