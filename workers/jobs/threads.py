"""Which session a typed message is for, where one thread has held several."""

from collections.abc import Iterator

from core.base import refs
from core.parsing.commands import COMMANDS, parse_command
from core.rounds.standing import waited_for
from core.state.events import Said
from core.state.session import Session
from workers import inbox
from workers.runtime import Runtime
from workers.store.documents import Store

MOST_SESSIONS = 10


def hand_to(runtime: Runtime, ref: str, newest: str, said: Said, event_id: str) -> None:
    inbox.submit(runtime, ref, said, event_id)
    if ref != newest and said.message:
        # To the newest it is as good as deleted, or a reading of the thread would bring it there.
        gone = Said(person=said.person, text="", at=said.at, message=said.message, deleted=True)
        inbox.submit(runtime, newest, gone, event_id)


def addressee(store: Store, newest: str, said: Said) -> str:
    """The newest, unless it is about an earlier record that is this person's."""
    person, sessions = said.person.id, list(_newest_first(store, newest))
    for session in reversed(sessions):
        if said.message in session.heard:
            return session.ref
    for session in sessions[1:]:
        # It is being amended, or has asked this person for a yes.
        amending = session.status == "active" and person in (session.decider, *waited_for(session))
        proposal = session.talk.proposals.get(person)
        if amending or (proposal and proposal.fresh):
            return session.ref
    command = parse_command(said.text)
    if command and command.name == "forget":
        return next((each.ref for each in sessions if each.keeper == person), newest)
    if command and COMMANDS[command.name].needs == "finished":
        finished = [each for each in sessions if each.status == "finished"]
        theirs = (each for each in finished if each.decider == person)
        return next((each.ref for each in (*theirs, *finished)), newest)
    return newest


def _newest_first(store: Store, ref: str) -> Iterator[Session]:
    for _step in range(MOST_SESSIONS):
        if (session := store.readable(ref)) is None:
            return
        yield session
        if not session.follows:
            return
        ref = refs.join(session.place.scope, session.follows)
