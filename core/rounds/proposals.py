"""Asking somebody whether a model has understood them. Each has one such question at a time."""

from core.base.people import Person
from core.cards.parts import Button, Line, note
from core.locales import _, line
from core.parsing.commands import parse_command
from core.rounds.ballots import echoes, settles
from core.rounds.standing import is_blind, is_closed_to
from core.state.questions import Ballot
from core.state.session import Session
from core.state.talk import Proposal

_WORTH_KEEPING = ("skip", "overrule")
"""Commands that are asked about again with a later question. A stray yes to them can be undone."""


def ask(session: Session, person: Person, new: Proposal, *, closes: bool = False) -> None:
    """A new question replaces their last one, so it takes over what that one had read."""
    old = session.talk.proposals.get(person.id, Proposal())
    ballots = {
        number: _as_counted(session, number, session.asked[number].overheard[person.id])
        for number in sorted({*ballots_of(session, person.id), *new.numbers})
        if not is_closed_to(session, session.asked[number], person.id)
        if number in new.numbers or session.asked[number].unsettled
    }
    kept = () if old.passed_on else zip(old.commands, old.described, strict=True)
    anew = {_subject(text)[1] for text in new.commands}
    commands = {
        text: described
        for text, described in kept
        for name, number in [_subject(text)]
        if is_current(session, old) and name in _WORTH_KEEPING and number not in anew
    } | dict(zip(new.commands, new.described, strict=True))
    is_unsent = old.at == new.at and old.card not in session.receipts
    lead = (*old.lead * is_unsent, *new.lead)
    opening, closing = _wording(ballots, has_commands=bool(commands), closes=closes)
    whole = new.but(
        numbers=tuple(ballots),
        commands=tuple(commands),
        described=tuple(commands.values()),
        lead=lead,
        card=old.card * is_unsent,
    )
    lines = (*lead, opening, *echoes(session, ballots), *commands.values(), closing)
    propose(
        session, person, whole, *lines, private=is_blind(session) or bool(commands) or not closes
    )


def _subject(text: str) -> tuple[str, tuple[int, ...]]:
    """The command's name, and the first number that it is about."""
    command = parse_command(text)
    return (command.name, command.numbers[:1]) if command else ("", ())


def takes_a_read_yes(proposal: Proposal) -> bool:
    """What deletes or sends cannot be undone, so no model's reading of a yes will do for it."""
    return not any(_subject(text)[0] in ("forget", "send") for text in proposal.commands)


def _wording(ballots: dict[int, Ballot], *, has_commands: bool, closes: bool) -> tuple[Line, Line]:
    if has_commands:
        return line("I read that as:"), line("Shall I? Reply `yes` or `no`.")
    if closes:
        right = line("That would close the round. Is it right? Reply `yes` or `no`.")
        return line("I read that as:"), right
    if any(len(ballot.picks) != 1 or ballot.text for ballot in ballots.values()):
        return line("Count that as your answer?"), line("Reply `yes` or `no`.")
    labels = " ".join(f"{number}{''.join(it.picks)}" for number, it in ballots.items())
    return line("Count that as {labels}?", labels=labels), line("Reply `yes` or `no`.")


def propose(
    session: Session, person: Person, proposal: Proposal, *lines: Line, private: bool
) -> None:
    drop(session, person.id)
    buttons = (Button(label=_("Yes"), says="yes", primary=True), Button(label=_("No"), says="no"))
    card = note(*lines, controls=buttons).but(key=proposal.card)
    if private:
        card = card.but(only_for=person, confidential=session.options.blind, passing=True)
    session.talk.proposals[person.id] = proposal.but(
        card=session.show(card), round=_round_of(session)
    )


def drop(session: Session, person: str) -> None:
    if dropped := session.talk.proposals.pop(person, None):
        session.retire(dropped.card)


def unsay_answered(session: Session, before: set[str]) -> None:
    """A later message of the same batch may have answered what an earlier one gave cause to ask."""
    new = session.cards.keys() - before
    for person, proposal in list(session.talk.proposals.items()):
        if proposal.card in new and not proposal.lead and has_lapsed(session, person):
            del session.talk.proposals[person]
            session.discard(proposal.card)


def set_fresh(session: Session, person: str, *, fresh: bool) -> None:
    if (proposal := session.talk.proposals.get(person)) and not proposal.passed_on:
        session.talk.proposals[person] = proposal.but(fresh=fresh)


def ballots_of(session: Session, person: str) -> dict[int, Ballot]:
    """What a yes would cast: not what they have answered in another way since."""
    proposal = session.talk.proposals.get(person)
    return {
        number: _as_counted(session, number, said).but(words="")
        for number in (proposal.numbers if proposal else ())
        if (said := session.asked[number].overheard.get(person))
    }


def infers(session: Session, number: int, ballot: Ballot) -> bool:
    """Whether it would settle items of a tick-list that its writer has not spoken of."""
    return ballot.spoke_of is not None and settles(session, session.asked[number], ballot.person)


def _as_counted(session: Session, number: int, ballot: Ballot) -> Ballot:
    return ballot.but(spoke_of=None) if infers(session, number, ballot) else ballot


def has_lapsed(session: Session, person: str) -> bool:
    proposal = session.talk.proposals[person]
    if proposal.commands:
        return not is_current(session, proposal)
    return not ballots_of(session, person)


def is_current(session: Session, proposal: Proposal) -> bool:
    """A wish to be done holds all the more once another round has opened."""
    names = {_subject(text)[0] for text in proposal.commands}
    return proposal.round == _round_of(session) or (names == {"wrap up"} and session.unfinished)


def _round_of(session: Session) -> int:
    return session.round.numbers[0] if session.round else 0
