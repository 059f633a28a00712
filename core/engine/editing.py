"""What becomes of a message's talk when it is edited or deleted."""

from core.base.people import Person, Utterance
from core.base.words import clip, is_mended
from core.engine.acting import REMARK_CHARS
from core.engine.listening import RECENT_CHARS, is_worth_reading, overhear, remember
from core.rounds import ballots, proposals
from core.rounds.afterwards import requote, unquote
from core.state.events import Said
from core.state.session import Session


def take_change(session: Session, change: Said) -> None:
    """Nothing more is made of the old words, and the new ones are read if they may matter."""
    talk, message = session.talk, change.message
    was, was_unread = _as_it_was(session, message), any(it.message == message for it in talk.unread)
    _revise_discussion(session, change)
    talk.recent = [said for said in talk.recent if said.message != message]
    talk.unread = [said for said in talk.unread if said.message != message]
    talk.waiting = [
        _as_edited(session, said, change) if said.message == message else said
        for said in talk.waiting
        if not (change.deleted and said.message == message)
    ]
    for person, proposal in list(talk.proposals.items()):
        if proposal.message == message:
            proposals.drop(session, person)
    read_for = _forget_readings(session, message)
    if was is None:
        return
    before = list(session.progress.decisions)
    now = _as_edited(session, was, change)
    now = now.but(numbers=now.numbers or read_for)
    if change.deleted or not is_mended(was.text, now.text[:RECENT_CHARS]):
        unquote(session, was.person.name, was.text)
    else:
        requote(session, was.person.name, was.text, now.text)
    if not change.deleted:
        remember(session, now)
        was_heeded = read_for or before != session.progress.decisions
        if was_unread or was_heeded or _is_news(session, was, now):
            # One "not" makes it say the opposite.
            overhear(session, now)


def _as_edited(session: Session, was: Utterance, change: Said) -> Utterance:
    """To mend a first thought is not to return to it, on a question that has had a second."""
    cast = {number: session.asked[number].ballots.get(was.person.id) for number in was.numbers}
    moved_on = {n for n, it in cast.items() if it and it.at > was.at and it.message != was.message}
    numbers = tuple(number for number in was.numbers if number not in moved_on)
    return was.but(text=change.text, at=change.at, numbers=numbers, edited=True)


def _is_news(session: Session, was: Utterance, now: Utterance) -> bool:
    """What looks like an answer, or waits to be read, is attended to anyway."""
    parsed = ballots.parse(session, now.text)
    is_waiting = any(said.message == was.message for said in session.talk.waiting)
    is_talk = parsed.is_talk and not (parsed.doubtful or is_waiting)
    return is_talk and now.text[:RECENT_CHARS] != was.text and is_worth_reading(session, now)


def _forget_readings(session: Session, message: str) -> tuple[int, ...]:
    """Returns the questions on which an unconfirmed vote or an objection had been read in it."""
    found = set()
    for asked in session.asked.values():
        kept = (it for it in asked.earlier_ballots if not (it.from_prose and it.message == message))
        asked.earlier_ballots = list(kept)
        for read in (asked.overheard, asked.objections):
            for said in [said for said in read.values() if said.message == message]:
                del read[said.person]
                unquote(session, session.people[said.person], said.words, only=asked.decision)
                found.add(asked.number)
    return tuple(sorted(found))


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
