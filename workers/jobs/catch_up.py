"""Giving a session what was typed, edited or deleted while no listener was connected."""

from core.state.session import Session
from workers.jobs.threads import addressee, hand_to
from workers.runtime import Runtime
from workers.store.indexes import thread_of


def catch_up(runtime: Runtime, session: Session) -> None:
    """Safe to run twice, and beside a listener. Raises the courier's errors."""
    thread = thread_of(session)
    # In a direct message, a newer session may have taken over.
    if thread and runtime.store.in_thread(session.place, thread) == session.ref:
        for said, event_id in runtime.courier(session.place.platform).missed(session, thread):
            ref = addressee(runtime.store, session.ref, said) if session.follows else session.ref
            hand_to(runtime, ref, session.ref, said, event_id)
