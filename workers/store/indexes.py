"""What is kept beside a session so that it can be found. All of it follows from the document."""

from dataclasses import dataclass, field

from redis.client import Pipeline, Redis

from core.base.slugs import slugify_topic
from core.base.values import Value
from core.cards.parts import ROOT
from core.channels.memory import Logged, precedents_in
from core.rounds.standing import waited_for
from core.state.options import DAY
from core.state.session import Session, Status
from workers.store import decision_log, keys

_FREE_THREAD = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class Head(Value):
    """The little that a listener needs to know, without opening the document."""

    status: Status
    language: str
    channel: str = ""
    """Empty only if the session cannot be read."""
    follows: str = ""

    @classmethod
    def of(cls, session: Session) -> "Head":
        return cls(
            status=session.status,
            language=session.language,
            channel=session.place.channel,
            follows=session.follows,
        )


@dataclass(frozen=True)
class Entries:
    waiting: frozenset[str] = frozenset()
    decisions: dict[str, Logged] = field(default_factory=dict)

    @classmethod
    def of(cls, session: Session) -> "Entries":
        waiting = waited_for(session) if session.status in ("active", "paused") else {}
        return cls(frozenset(waiting), precedents_in(session.artifact))


def thread_of(session: Session) -> str:
    return session.thread or (session.receipts[ROOT].thread if ROOT in session.receipts else "")


def waiting_key(scope: str, person: str) -> str:
    return keys.workspace(scope, f"waiting:{person}")


def claim_thread(redis: Redis, session: Session) -> None:
    if thread := thread_of(session):
        redis.set(keys.thread(session.place, thread), session.id)


def update(pipeline: Pipeline, session: Session, before: Entries) -> None:
    place, after = session.place, Entries.of(session)
    pipeline.set(keys.session(session.ref, "head"), Head.of(session).model_dump_json())
    pipeline.zrem(keys.channel(place, "finished" if session.unfinished else "open"), session.id)
    if session.status != "closed":
        listing = keys.channel(place, "open" if session.unfinished else "finished")
        pipeline.zadd(listing, {session.id: session.active_at})
    else:
        pipeline.sadd(keys.deleted(place.scope), session.id)
    for person in before.waiting - after.waiting:
        pipeline.srem(waiting_key(place.scope, person), session.id)
    for person in after.waiting - before.waiting:
        pipeline.sadd(waiting_key(place.scope, person), session.id)
    decision_log.update(pipeline, place, before.decisions, after.decisions)
    if session.options.mode == "brainstorm":
        # Which topics the channel has brainstormed to the end.
        topics, entry = (
            keys.channel(place, "guidance"),
            f"{slugify_topic(session.title)} {session.id}",
        )
        if session.artifact is None:
            pipeline.zrem(topics, entry)
        else:
            pipeline.zadd(topics, {entry: session.active_at}, nx=True)


def remove(pipeline: Pipeline, session: Session) -> None:
    """Finish what `update` leaves of a closed session."""
    pipeline.zrem(keys.channel(session.place, "finished"), session.id)
    pipeline.set(keys.UNREWRITTEN, 1, ex=30 * DAY)
    pipeline.eval(_FREE_THREAD, 1, keys.thread(session.place, thread_of(session)), session.id)
