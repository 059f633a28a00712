"""Where the open round stands: what is open, whether it is a vote, and who is waited for."""

from collections.abc import Iterable

from core.parsing.commands import parse_command
from core.state.questions import Asked
from core.state.session import Session


def current(session: Session) -> list[Asked]:
    return [session.asked[number] for number in session.round.numbers] if session.round else []


def answerable(session: Session) -> list[Asked]:
    return [asked for asked in current(session) if asked.answerable]


def in_play(session: Session) -> list[Asked]:
    """Answered or not, for people change their minds while the round lasts."""
    return [asked for asked in current(session) if asked.state in ("open", "ruling")]


def is_closed_to(session: Session, asked: Asked, person: str) -> bool:
    if session.round is None or asked.number not in session.round.numbers:
        return True
    counted = asked.state != "open" or asked.outcome is not None
    may_rule = person in (session.decider, asked.held_for)
    return counted and is_voted_on(session, asked) and not may_rule


def on_the_ballot(session: Session) -> list[Asked]:
    """The open questions that a count could settle."""
    return [
        asked
        for asked in answerable(session)
        if asked.state == "open"
        and not asked.held_for
        and not (asked.question.authority and is_vote(session))
    ]


def is_vote(session: Session) -> bool:
    if session.round is None or session.alone:
        return False
    audience = session.round.audience
    return audience == "team" or (audience == "usual" and session.options.vote)


def is_voted_on(session: Session, asked: Asked) -> bool:
    """Permission is the decider's to give, even in the midst of a vote."""
    return is_vote(session) and not asked.question.authority


def set_participants(session: Session, people: Iterable[str]) -> None:
    """Whoever asked the team is one of it. Not so if an agent asked for them: they may be away."""
    seated = set(people)
    if seated and not session.agent and session.starter == session.decider:
        seated.add(session.starter)
    session.participants = sorted(seated)


def is_blind(session: Session) -> bool:
    return session.options.blind and is_vote(session)


def rulings_to_confirm(session: Session) -> set[int]:
    """The questions that the decider has just ruled on in words, if they now say yes."""
    proposal = session.talk.proposals.get(session.decider)
    wished = filter(
        None, map(parse_command, proposal.commands if proposal and proposal.fresh else ())
    )
    return {n for it in wished if it.name in ("overrule", "skip") for n in it.numbers}


def waited_for(session: Session) -> dict[str, list[int]]:
    """The numbers of the questions that wait for each person."""
    waiting: dict[str, list[int]] = {session.decider: []} if session.offer else {}
    for asked in answerable(session):
        if asked.held_for:
            people = [asked.held_for]
        elif is_voted_on(session, asked) and asked.state == "open" and session.participants:
            people = [person for person in session.participants if asked.waits_for(person)]
            if not people and asked.number in rulings_to_confirm(session):
                people = [session.decider]
        else:
            people = [session.decider]
        for person in people:
            waiting.setdefault(person, []).append(asked.number)
    return waiting


def waits_for_talk(session: Session) -> bool:
    """Somebody may just have changed their mind in words. What they say from now on is too late."""
    talk = session.talk
    talk.cut_off = talk.cut_off or session.now
    unread = (talk.unread, talk.waiting, *(about.talk for about in session.being_read()))
    if any(said.at <= talk.cut_off for batch in unread for said in batch):
        talk.due = 0
        return True
    talk.cut_off = 0
    return False


def latest_form(session: Session, asked: Asked) -> Asked:
    """The rewording or run-off that has taken this question's place, or the question itself."""
    for later in session.asked.values():
        if later.follows == asked.number and later.state != "withdrawn":
            asked = later
    return asked


def first_form(session: Session, asked: Asked) -> Asked:
    return asked if asked.follows is None else first_form(session, session.asked[asked.follows])


def numbers_of(questions: Iterable[Asked]) -> str:
    return ", ".join(str(asked.number) for asked in questions)


def names_of(session: Session, people: Iterable[str], most: int = 8) -> str:
    names = sorted(session.people[person] for person in people)
    more = f" +{len(names) - most}" if len(names) > most else ""
    return ", ".join(names[:most]) + more
