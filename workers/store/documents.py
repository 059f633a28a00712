"""Sessions and channels in Redis."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, cast

from pydantic import TypeAdapter, ValidationError
from redis import Redis, RedisError
from redis.client import Pipeline

from core.base import refs
from core.base.people import Place
from core.cards.parts import ROOT, Receipt
from core.state.brainstorm import EarlierGuidance
from core.state.channel import Channel
from core.state.events import Event
from core.state.session import Session
from workers.store import decision_log, indexes, keys
from workers.store.formats import DamagedError, UnreadableError, read_channel, read_session
from workers.store.guesses import Guesses
from workers.store.indexes import Entries, Head
from workers.store.leases import LEASE_SECONDS, Leases
from workers.store.queues import Queues
from workers.store.reply_tokens import ReplyTokens

ATTEMPT_SECONDS = 90 * 24 * 3600
MOST_GUIDANCE = 10

log = logging.getLogger(__name__)

_RECEIPT = TypeAdapter(tuple[str, Receipt])
_SPEND = """
if tonumber(redis.call('GET', KEYS[1]) or 0) >= tonumber(ARGV[1]) then return 0 end
redis.call('INCR', KEYS[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return 1
"""


class Store:
    def __init__(
        self,
        redis: Redis,
        *,
        lane: str = "",
        patient: Redis | None = None,
        release: Callable[[], object] = lambda: None,
    ) -> None:
        """A `lane` has queues and timers of its own, which no other process works."""
        self.redis = redis
        self.queues = Queues(redis, lane, patient)
        self.leases = Leases(redis)
        self.hold = self.leases.hold
        self.reply_tokens = ReplyTokens(redis)
        self.search = partial(decision_log.search, redis)
        self.search_all = partial(decision_log.search_all, redis)
        self.logged = partial(decision_log.named, redis)
        self.recall = partial(decision_log.recall, redis)
        self.due = keys.due(lane)
        self.changed = threading.Event()
        """Set whenever this process saves a session."""
        self.rescheduled = threading.Event()
        """Set whenever this process may have brought a timer forward."""
        self._release = release

    def close(self) -> None:
        try:
            self.queues.close()
            if self.queues.lane:
                self.redis.delete(self.due)
            self.redis.close()
        finally:
            self._release()

    # Sessions

    def load(self, ref: str) -> Session | None:
        with self.redis.pipeline() as pipeline:
            return opened(*read_into(pipeline, ref).execute())

    def readable(self, ref: str) -> Session | None:
        """For whoever looks through many sessions, and must not be stopped by one."""
        try:
            return self.load(ref)
        except UnreadableError as error:
            fields = {"session": refs.id_of(ref), "error": type(error).__name__}
            log.warning("session unreadable", extra=fields)
            return None

    def head(self, ref: str) -> Head | None:
        stored = self.redis.get(keys.session(ref, "head"))
        if not stored:
            return None
        try:
            head = Head.model_validate_json(stored)
        except ValidationError:
            # What people do is then still saved, for a process that can read the session.
            head = Head(status="active", language="en")
        if not head.channel and (session := self.readable(ref)):
            return Head.of(session)
        return head

    def was_deleted(self, ref: str) -> bool:
        return bool(self.redis.sismember(keys.deleted(refs.scope_of(ref)), refs.id_of(ref)))

    def in_thread(self, place: Place, thread: str) -> str | None:
        found = cast(bytes | None, self.redis.get(keys.thread(place, thread)))
        return refs.join(place.scope, found.decode()) if found else None

    def listed(self, place: Place, which: Literal["open", "finished"], limit: int) -> list[Session]:
        """The channel's sessions, the most recently active first. A `limit` of 0 is none."""
        ids = self.redis.zrevrange(keys.channel(place, which), 0, limit - 1)
        return self._load_all(place.scope, ids)

    def waiting_for(self, scope: str, person: str) -> list[Session]:
        return self._load_all(scope, self.redis.smembers(indexes.waiting_key(scope, person)))

    def add_receipt(self, session: Session, card: str, receipt: Receipt) -> None:
        """Receipts join the document at its next save, so that a post needs no turn at it."""
        session.receipts[card] = receipt
        with self.redis.pipeline() as pipeline:
            pipeline.rpush(
                keys.session(session.ref, "receipts"), _RECEIPT.dump_json((card, receipt))
            )
            if card == ROOT and not receipt.edited_at:
                indexes.claim_thread(pipeline, session)
            pipeline.execute()
        self.changed.set()

    def claim_thread(self, session: Session) -> None:
        indexes.claim_thread(self.redis, session)

    def blockage(self, ref: str) -> str:
        """Why the session's cards are held up, if they are."""
        return cast(bytes, self.redis.get(keys.session(ref, "blocked")) or b"").decode()

    def blocked_for(self, ref: str) -> float:
        return self.redis.pttl(keys.session(ref, "blocked")) / 1000

    def has_events(self, ref: str) -> bool:
        return bool(self.redis.exists(keys.session(ref, "inbox")))

    def mark(self, ref: str) -> object:
        """Differs when the session has changed, and costs less than reading it."""
        return self.head(ref), self.redis.strlen(keys.session(ref, "document")), self.blockage(ref)

    def guesses(self, ref: str) -> Guesses:
        return Guesses(self.redis, ref)

    def has_seen(self, ref: str, event_id: str) -> bool:
        return bool(self.redis.exists(keys.seen(ref, event_id)))

    def first_sight(self, ref: str, event_id: str) -> bool:
        return bool(self.redis.set(keys.seen(ref, event_id), 1, nx=True, ex=keys.SEEN_SECONDS))

    def attempt(self, ref: str, what: str) -> int:
        """Count a try at something that must not happen twice. Returns the tries before it.

        The count outlives a success: a worker whose lease has lapsed may not know of that.
        """
        key = keys.session(ref, "attempts")
        with self.redis.pipeline() as pipeline:
            pipeline.hincrby(key, what)
            pipeline.expire(key, ATTEMPT_SECONDS)
            return int(pipeline.execute()[0]) - 1

    def wake(self, ref: str, delay: float) -> None:
        self.redis.zadd(self.due, {ref: time.time() + delay}, lt=True)
        self.rescheduled.set()

    def put_off(self, ref: str, delay: float) -> None:
        self.redis.zadd(self.due, {ref: time.time() + delay}, xx=True)

    def due_by(self, moment: float) -> dict[str, float]:
        """The first sessions to need looking at, and when."""
        due: Any = self.redis.zrangebyscore(self.due, 0, moment, 0, 200, withscores=True)
        return {ref.decode(): at for ref, at in due}

    # Channels

    def channel(self, place: Place) -> Channel:
        """One that cannot be read counts as new, so that sessions can still start there."""
        try:
            return self.stored_channel(place)
        except UnreadableError as error:
            log.error("channel unreadable", extra={"error": type(error).__name__})
            return Channel()

    def stored_channel(self, place: Place) -> Channel:
        stored = cast(bytes | None, self.redis.get(keys.channel(place, "document")))
        return read_channel(stored) if stored else Channel()

    def change_channel(self, place: Place, change: Callable[[Channel], object]) -> Channel:
        key = keys.channel(place, "document")

        def apply(pipeline: Pipeline) -> None:
            stored = cast(bytes | None, pipeline.get(key))
            channel = read_channel(stored) if stored else Channel()
            change(channel)
            pipeline.multi()
            self._write_channel(pipeline, place, channel)

        self.redis.transaction(apply, key)
        self.rescheduled.set()
        return self.channel(place)

    def _write_channel(self, pipeline: Pipeline, place: Place, channel: Channel) -> None:
        pipeline.set(keys.channel(place, "document"), channel.model_dump_json())
        if channel.changes:
            due = min(change.due for change in channel.changes.values())
            pipeline.zadd(self.due, {Channel.ref_of(place): due})
        else:
            pipeline.zrem(self.due, Channel.ref_of(place))

    def upgrade_logs(self) -> None:
        for key in set(self.find(keys.CHANNELS.replace("document", decision_log.RELEASED))):
            decision_log.upgrade(self.redis, keys.place_of(key))

    def guidance(self, place: Place, slug: str) -> tuple[EarlierGuidance, ...]:
        """On the topic, or with no slug on any, the newest first."""
        entries = cast(list[bytes], self.redis.zrevrange(keys.channel(place, "guidance"), 0, -1))
        pairs = (entry.decode().split() for entry in entries)
        return tuple(
            EarlierGuidance(slug=topic, where=session.link_to(ROOT), artifact=session.artifact)
            for topic, session_id in [each for each in pairs if slug in ("", each[0])][
                :MOST_GUIDANCE
            ]
            if (session := self.readable(refs.join(place.scope, session_id)))
        )

    # Quotas, counters and workers

    def count(self, amounts: Mapping[str, float]) -> None:
        with suppress(RedisError), self.redis.pipeline(transaction=False) as pipeline:
            for name, amount in amounts.items():
                pipeline.hincrbyfloat(keys.METRICS, name, amount)
            pipeline.execute()

    def counted(self) -> dict[bytes, bytes]:
        return cast(dict[bytes, bytes], self.redis.hgetall(keys.METRICS))

    def sign_on(self, worker: str, *, counted: bool) -> None:
        self.redis.zadd(keys.WORKERS, {worker: time.time()}, xx=not counted)

    def sign_off(self, worker: str) -> None:
        self.redis.zrem(keys.WORKERS, worker)
        self.redis.zremrangebyscore(keys.WORKERS, 0, time.time() - 60)

    def live_workers(self) -> int:
        """The worker processes whose leases still hold."""
        return int(self.redis.zcount(keys.WORKERS, time.time() - LEASE_SECONDS, "+inf"))

    def spend(self, scope: str, quota: str, *, limit: int, window: int) -> bool:
        """Take one from a quota that is renewed every `window` seconds, if there is one left."""
        key = keys.workspace(scope, f"quota:{quota}:{int(time.time()) // window}")
        return bool(self.redis.eval(_SPEND, 1, key, limit, window))

    # Everything

    def find(self, pattern: str) -> Iterator[str]:
        """A `*` stands for one part of a key, or an indexed word could pass for a document."""
        found = (key.decode() for key in self.redis.scan_iter(pattern, count=1_000))
        return (key for key in found if key.count(":") == pattern.count(":"))

    def deletions(self) -> Iterator[tuple[str, list[str]]]:
        """Each workspace's scope, and the ids of its deleted sessions."""
        for key in sorted(set(self.find(keys.DELETED))):
            ids = cast(set[bytes], self.redis.smembers(key))
            yield ":".join(key.split(":")[1:3]), sorted(each.decode() for each in ids)

    def note_deleted(self, scope: str, ids: Sequence[str]) -> None:
        self.redis.sadd(keys.deleted(scope), *ids)

    def with_events(self) -> Iterator[str]:
        return map(keys.ref_of, self.find(keys.session("*:*:*", "inbox")))

    def put_channel(self, place: Place, channel: Channel) -> None:
        with self.redis.pipeline() as pipeline:
            self._write_channel(pipeline, place, channel)
            pipeline.execute()

    def sessions(self) -> Iterator[str]:
        return map(keys.ref_of, self.find(keys.SESSIONS))

    def channels(self) -> Iterator[Place]:
        return map(keys.place_of, self.find(keys.CHANNELS))

    def put(self, session: Session, first: Sequence[Event] = ()) -> None:
        """Add a session from elsewhere, and rebuild what follows from it. Oldest first.

        The events in `first` go ahead of its timers, and of any that wait in its inbox.
        """
        ref, old, pipeline = session.ref, self.readable(session.ref), self.redis.pipeline()
        pipeline.set(keys.session(ref, "document"), session.model_dump_json())
        pipeline.delete(keys.session(ref, "receipts"))
        indexes.update(pipeline, session, Entries.of(old) if old else Entries())
        indexes.claim_thread(pipeline, session)
        # Whatever was under way may have taken effect since this copy was made.
        under_way = [*(card.key for card in session.undelivered()), *session.pending]
        for what in under_way:
            pipeline.hset(keys.session(ref, "attempts"), what, "1")
        busy = bool(first or under_way) or session.status != "finished"
        self.put_events(ref, first, pipeline, due=busy)

    def put_events(
        self,
        ref: str,
        events: Sequence[Event],
        pipeline: Pipeline | None = None,
        *,
        due: bool = True,
    ) -> None:
        """Alone, for a session whose start is still among them. No sweeper works a terminal's."""
        pipeline = pipeline or self.redis.pipeline()
        for event in reversed(events):
            pipeline.lpush(keys.session(ref, "inbox"), event.model_dump_json())
        if due and not ref.startswith("terminal:"):
            pipeline.zadd(self.due, {ref: 0})
        pipeline.execute()
        self.rescheduled.set()

    def _load_all(self, scope: str, ids: Any) -> list[Session]:
        found = (self.readable(refs.join(scope, session_id.decode())) for session_id in ids)
        return [session for session in found if session]


def read_into(pipeline: Pipeline, ref: str) -> Pipeline:
    pipeline.get(keys.session(ref, "document"))
    pipeline.lrange(keys.session(ref, "receipts"), 0, -1)
    return pipeline


def opened(document: bytes | None, receipts: Sequence[bytes]) -> Session | None:
    if document is None:
        return None
    session = read_session(document)
    try:
        session.receipts.update(map(_RECEIPT.validate_json, receipts))
    except ValidationError:
        raise DamagedError from None
    return session
