"""Who may do what. Every click, typed word and retry is checked against this one table."""

from enum import Flag, auto
from typing import Literal

from core.cards.parts import Line
from core.locales import line
from core.state.events import Said
from core.state.options import DAY
from core.state.session import Session

ABSENCE = DAY
"""How long the decider must have been away before a session can be taken over."""


class Role(Flag):
    ANYONE = auto()
    MEMBER = auto()
    """Neither a guest nor from another organisation."""
    HEIR = auto()
    """Took part, and the decider has been away."""
    DECIDER = auto()
    KEEPER = auto()
    """The starter, or whoever they handed over to. Taking over does not make one the keeper."""
    SENDER = auto()
    """The decider, if a member."""


Action = Literal[
    "answer",
    "look",
    "retry",
    "wake",
    "inform",
    "use the project",
    "steer",
    "hand over",
    "send",
    "forget",
]

ALLOWED: dict[Action, Role] = {
    "answer": Role.ANYONE,
    "look": Role.ANYONE,
    "retry": Role.ANYONE,
    "wake": Role.ANYONE,
    # A guest's words stay out of prompts that hold the team's code, which they could draw out.
    "inform": Role.MEMBER | Role.DECIDER,
    "use the project": Role.MEMBER,
    "steer": Role.DECIDER,
    "hand over": Role.DECIDER | Role.HEIR | Role.KEEPER,
    "send": Role.SENDER,
    "forget": Role.KEEPER,
}


def outside_a_session(*, guest: bool) -> Role:
    return Role.ANYONE if guest else Role.ANYONE | Role.MEMBER


def may(session: Session, said: Said, action: Action) -> bool:
    return bool(_roles(session, said) & ALLOWED[action])


def permit(session: Session, said: Said, action: Action) -> bool:
    """As `may`, and whoever may not is told why."""
    if not (allowed := may(session, said, action)):
        session.tell(said.person, _refusal(session, said, action))
    return allowed


def _roles(session: Session, said: Said) -> Role:
    person, roles = said.person.id, outside_a_session(guest=said.guest)
    if person == session.decider:
        roles |= Role.DECIDER if said.guest else Role.DECIDER | Role.SENDER
    if person == session.keeper:
        roles |= Role.KEEPER
    absent = session.now - session.decider_seen_at >= ABSENCE
    if absent and not said.guest and _took_part(session, person):
        roles |= Role.HEIR
    return roles


def _took_part(session: Session, person: str) -> bool:
    """A ballot cast into a session that is already up for the taking does not count."""
    in_time = session.decider_seen_at + ABSENCE
    return person in (session.starter, *session.participants) or any(
        ballot.person == person and ballot.at < in_time
        for asked in session.asked.values()
        for ballot in (*asked.earlier_ballots, *asked.ballots.values())
    )


def _refusal(session: Session, said: Said, action: Action) -> Line:
    decider = session.people[session.decider]
    if action == "forget":
        return line("Only {name} can delete this record.", name=session.people[session.keeper])
    if action == "hand over":
        return line(
            "Only {name} can hand over. A participant may take over after 24 hours without them.",
            name=decider,
        )
    if said.guest and action != "steer":
        return line("Guests and people from other organisations cannot do that.")
    return line("Only the decider, {name}, can do that.", name=decider)
