"""What becomes of a message's talk when it is edited or deleted."""

from difflib import SequenceMatcher

from core.base.people import Person, Utterance
from core.base.words import clip
from core.engine.acting import REMARK_CHARS
from core.engine.listening import RECENT_CHARS, is_worth_reading, overhear, remember
from core.rounds import ballots, proposals
from core.rounds.afterwards import requote, unquote
from core.state.events import Said
from core.state.session import Session

TYPO = 0.8
"""An edit that leaves a message so alike has only mended it."""


def forget_message(session: Session, change: Said) -> None:
    """It was edited or deleted, so nothing more is made of what it said."""
    talk, message = session.talk, change.message
    was, was_unread = _as_it_was(session, message), any(it.message == message for it in talk.unread)
    _revise_discussion(session, change)
    talk.recent = [said for said in talk.recent if said.message != message]
    talk.unread = [said for said in talk.unread if said.message != message]
    talk.waiting = [
        said.but(text=change.text, at=change.at) if said.message == message else said
        for said in talk.waiting
        if not (change.deleted and said.message == message)
    ]
    for person, proposal in list(talk.proposals.items()):
        if proposal.message == message:
            proposals.drop(session, person)
    was_read = _forget_readings(session, message)
    if was is None:
        return
    before, now = list(session.progress.decisions), was.but(text=change.text, at=change.at)
    if change.deleted or SequenceMatcher(None, was.text, now.text[:RECENT_CHARS]).ratio() < TYPO:
        unquote(session, was.person.name, was.text)
    else:
        requote(session, was.person.name, was.text, now.text)
    if not change.deleted:
        remember(session, now)
        was_heeded = was_read or before != session.progress.decisions
        if was_unread or was_heeded or _is_news(session, was, now):
            # One "not" makes it say the opposite.
            overhear(session, now)


def _is_news(session: Session, was: Utterance, now: Utterance) -> bool:
    """Whether an edit is read. To mend a first thought is not to return to it from a second."""
    parsed, talk = ballots.parse(session, now.text), session.talk
    waiting = {said.message for said in talk.waiting}
    is_talk = parsed.is_talk and not parsed.doubtful and was.message not in waiting
    cast = (asked.ballots.get(now.person.id) for asked in session.asked.values())
    moved_on = any(it and it.at > was.at and it.message != was.message for it in cast)
    matters = not moved_on or any(was.message in point.messages for point in talk.points)
    has_changed = now.text[:RECENT_CHARS] != was.text
    return is_talk and matters and has_changed and is_worth_reading(session, now)


def _forget_readings(session: Session, message: str) -> bool:
    """False if no unconfirmed vote or objection had been read in it."""
    found = False
    for asked in session.asked.values():
        kept = (it for it in asked.earlier_ballots if not (it.from_prose and it.message == message))
        asked.earlier_ballots = list(kept)
        for read in (asked.overheard, asked.objections):
            for said in [said for said in read.values() if said.message == message]:
                del read[said.person]
                unquote(session, session.people[said.person], said.words, only=asked.decision)
                found = True
    return found


def _as_it_was(session: Session, message: str) -> Utterance | None:
    older = (
        Utterance(person=Person(id=it.person, name=it.author), text=it.text, at=0, message=message)
        for it in session.material.discussion
        if it.message == message and it.person
    )
    return next((said for said in (*session.talk.recent, *older) if said.message == message), None)


def _revise_discussion(session: Session, change: Said) -> None:
    """A forwarded text has no `person`, and an edit leaves it alone."""
    text, material = clip(change.text, REMARK_CHARS), session.material
    material.discussion = [
        kept.but(text=text) if kept.message == change.message and kept.person else kept
        for kept in material.discussion
        if not (change.deleted and kept.message == change.message)
    ]
