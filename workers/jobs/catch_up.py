"""Giving a session what was typed, edited or deleted while no listener was connected."""

from typing import TYPE_CHECKING, cast

from core.state.session import Session
from workers import inbox
from workers.runtime import Runtime
from workers.store.indexes import thread_of

if TYPE_CHECKING:
    from workers.delivery.discord.courier import DiscordCourier


def catch_up(runtime: Runtime, session: Session) -> None:
    """Safe to run twice, and beside a listener. Raises the courier's errors."""
    thread = thread_of(session)
    # Slack sends its events again. In a direct message, a newer session may have taken over.
    if session.place.platform != "discord" or not thread:
        return
    if runtime.store.in_thread(session.place, thread) != session.ref:
        return
    courier = cast("DiscordCourier", runtime.courier("discord"))
    for said, event_id in courier.missed(session, thread):
        inbox.submit(runtime, session.ref, said, event_id)
