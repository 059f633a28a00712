"""Taking a message in: once, from someone who is noted, and then as what it means."""

from core.base.limits import VOTERS
from core.engine import editing, restoring
from core.engine.acting import act
from core.engine.interpreting import Reason, interpret
from core.flows import points
from core.locales import line
from core.parsing.commands import Command
from core.rounds import ballots, proposals
from core.state.effects import Purge
from core.state.events import Said
from core.state.session import Session

MESSAGES_REMEMBERED = 2_000
DELETED = 1e18
"""Later than any version of a message."""
MOST_PEOPLE = 3 * VOTERS


def hear(session: Session, said: Said) -> None:
    if not _is_news(session, said):
        return
    if said.message and (said.edited or said.deleted):
        editing.take_change(session, said)
    if said.deleted:
        _take_deletion(session, said)
    elif not _note_presence(session, said):
        return
    elif restoring.is_lost_card(session, said.card):
        session.tell(said.person, line("That card is newer than my backup. See `status`."))
    else:
        before, intents = set(session.cards), list(interpret(session, said))
        for intent in intents:
            if intent == Command("retry") or not session.is_doing(Purge):
                act(session, said, intent)
        if said.addressed:
            session.insist(before)
        # To answer the bot's "why?" is not to have turned to a colleague.
        if intents != [Reason()]:
            proposals.set_fresh(session, said.person.id, fresh=False)


def _is_news(session: Session, said: Said) -> bool:
    """A message may come twice: live, and from a reading of the thread."""
    if not said.message:
        return True
    if session.heard.get(said.message, -1) >= said.at and not said.deleted:
        return False
    session.heard[said.message] = DELETED if said.deleted else said.at
    if len(session.heard) > MESSAGES_REMEMBERED:
        oldest = session.heard.pop(next(iter(session.heard)))
        session.heard_since = max(session.heard_since, oldest if oldest != DELETED else 0)
    return True


def _take_deletion(session: Session, said: Said) -> None:
    points.take_deletion(session, said.message)
    ballots.take_deletion(session, said.message)


def _note_presence(session: Session, said: Said) -> bool:
    """False for one person too many."""
    decides = said.person.id == session.decider
    if said.person.id not in session.people and len(session.people) >= MOST_PEOPLE:
        return False
    # Only the decider's mentions can give anybody a part.
    for person in (*(said.mentions[:VOTERS] if decides else ()), said.person):
        if len(session.people) < MOST_PEOPLE or person.id in session.people:
            session.people[person.id] = person.name
    session.last_actor, session.active_at = said.person.id, session.now
    session.unreachable = ""
    if decides:
        session.decider_seen_at = session.now
    return True
