"""Changes to a channel that wait for a worker. They are kept in the channel's document."""

from collections.abc import Callable

from core.base.people import Place
from core.state import lifecycle
from core.state.channel import Change, Channel
from core.state.effects import Bind
from core.state.session import Session
from workers.store.documents import Store
from workers.store.queues import Job


def submit(
    store: Store, place: Place, change: Change, edit: Callable[[Channel], None] = lambda _: None
) -> Channel:
    """An `edit` is saved with its announcement, so that nothing changes unseen."""

    def save(channel: Channel) -> None:
        edit(channel)
        channel.changes.setdefault(change.id, change)

    channel = store.change_channel(place, save)
    queue(store, place)
    return channel


def queue(store: Store, place: Place) -> None:
    channel = store.channel(place)
    bindings = (channel.binding, *(change.binding for change in channel.changes.values()))
    slow = any(binding and binding.repository for binding in bindings)
    store.queues.add(Job("repository" if slow else "fetch", "channel", (Channel.ref_of(place),)))


def take_over(store: Store, session: Session) -> None:
    """The first release bound a project in a session. This closes one, and keeps its work."""
    for effect in session.pending.values():
        if isinstance(effect, Bind):
            change = Change(
                id=session.id,
                by=session.people[session.starter],
                at=session.now,
                language=session.language,
                thread=session.thread,
                reply_url=session.reply_url,
                binding=effect.binding,
                attachments=effect.attachments,
            )
            submit(store, session.place, change)
    session.cards.clear()
    lifecycle.change(session, "never posted")
