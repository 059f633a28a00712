"""Keeping the record true: after a restore from a backup, and when a session is forgotten."""

from contextlib import suppress

from pydantic import ValidationError

from core.cards.parts import ROOT
from core.state.artifact import Artifact
from core.state.effects import Recover
from core.state.events import Done, Forgotten, Recovered
from core.state.session import Session
from workers import inbox
from workers.base.retries import patiently
from workers.delivery.base import Address
from workers.runtime import Runtime
from workers.store.indexes import thread_of


def recover(runtime: Runtime, session: Session, effect: Recover) -> Recovered | Done:
    if ROOT not in session.receipts and not session.thread:
        return Done(effect=effect.id)
    courier = runtime.courier(session.place.platform)
    address = Address(session.id, session.place, thread_of(session), session.title, session.direct)
    version, newest = session.artifact.data.version if session.artifact else 0, None

    def next_result() -> bytes | None:
        return courier.posted_result(address, f"v{version + 1}")

    while (posted := patiently(next_result)) is not None:
        version, newest = version + 1, posted
    if newest is None:
        return Done(effect=effect.id)
    with suppress(ValidationError):
        artifact = Artifact.model_validate_json(newest)
        if (artifact.data.session_id, artifact.data.version) == (session.id, version):
            return Recovered(effect=effect.id, artifact=artifact)
    return Recovered(effect=effect.id, artifact=None)


def purge(runtime: Runtime, session: Session) -> None:
    store = runtime.store
    for which in ("open", "finished"):
        for other in store.listed(session.place, which, 0):
            if other.id != session.id and session.id in other.model_dump_json():
                inbox.submit(runtime, other.ref, Forgotten(session=session.id))
                store.guesses(other.ref).drop()
