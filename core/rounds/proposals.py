"""Asking somebody whether a model has understood them. Each has one such question at a time."""

from core.base.people import Person
from core.cards.parts import Button, Line, note
from core.locales import _
from core.state.questions import Ballot
from core.state.session import Session
from core.state.talk import Proposal


def propose(
    session: Session, person: Person, proposal: Proposal, *lines: Line, private: bool = True
) -> None:
    drop(session, person.id)
    buttons = (Button(label=_("Yes"), says="yes", primary=True), Button(label=_("No"), says="no"))
    card = note(*lines, controls=buttons)
    if private:
        card = card.but(only_for=person, confidential=session.options.blind, passing=True)
    session.talk.proposals[person.id] = proposal.but(
        card=session.show(card), round=_round_of(session)
    )


def drop(session: Session, person: str) -> None:
    if dropped := session.talk.proposals.pop(person, None):
        session.retire(dropped.card)


def ballots_of(session: Session, person: str) -> dict[int, Ballot]:
    """What a yes would cast: not what they have answered in another way since."""
    proposal = session.talk.proposals.get(person)
    return {
        number: said.but(words="")
        for number in (proposal.numbers if proposal else ())
        if (said := session.asked[number].overheard.get(person))
    }


def has_lapsed(session: Session, person: str) -> bool:
    proposal = session.talk.proposals[person]
    if proposal.commands:
        return not is_current(session, proposal)
    return not ballots_of(session, person)


def is_current(session: Session, proposal: Proposal) -> bool:
    return proposal.round == _round_of(session)


def _round_of(session: Session) -> int:
    return session.round.numbers[0] if session.round else 0
