"""Taking people's answers, however they were given."""

from collections.abc import Mapping
from dataclasses import replace

from core.answers import Parsed, Slot, parse_answers
from core.base.limits import VOTERS
from core.base.people import Person
from core.base.words import clip
from core.cards.parts import Card, Line, bold, section, spans
from core.locales import _, line
from core.parsing.commands import Command
from core.rounds.afterwards import keep_late
from core.rounds.escalation import escalate
from core.rounds.overrules import ask_why
from core.rounds.standing import (
    answerable,
    current,
    is_blind,
    is_closed_to,
    is_vote,
    is_voted_on,
    latest_form,
    numbers_of,
    on_the_ballot,
)
from core.rounds.write_ins import has_room
from core.state.events import Said
from core.state.questions import Asked, Ballot, Outcome, plus_and_without
from core.state.session import Session
from core.state.voting import leaders


def parse(session: Session, text: str, about: set[int] | None = None) -> Parsed:
    """Read against every question so far, so that a late answer is recognised as one."""
    open_now = {asked.number for asked in answerable(session)} if about is None else about
    slots = [
        Slot(
            number,
            tuple(option.label for option in asked.question.options),
            max_picks=asked.question.max_picks,
            open=number in open_now,
        )
        for number, asked in session.asked.items()
    ]
    return parse_answers(text, slots)


def parse_ruling(session: Session, command: Command) -> Parsed:
    """Words in a ruling are words, though they look like answers: `3c because 3c is cheap`."""
    parsed = parse(session, command.rest)
    swallows_reason = command.reason and len(parsed.free_text) == 1 and not parsed.picks
    if not (parsed.is_talk or swallows_reason):
        return parsed
    number, _colon, words = command.answer.partition(": ")
    if (parsed := parse(session, command.answer)).is_talk and number.isdecimal() and words:
        parsed = Parsed(free_text={n: words for n in command.numbers if n in session.asked})
    answered = (*parsed.picks, *parsed.free_text) if command.reason else ()
    return replace(parsed, reasons=dict.fromkeys(answered, command.reason))


def ballot_of(said: Said) -> Ballot:
    return Ballot(person=said.person.id, at=said.at, message=said.message)


def ballots_in(parsed: Parsed, said: Said) -> dict[int, Ballot]:
    return {
        number: ballot_of(said).but(
            picks=parsed.picks.get(number, ()),
            text=parsed.free_text.get(number, ""),
            reason=parsed.reasons.get(number, ""),
            unsure=number in parsed.unsure,
        )
        for number in sorted({*parsed.picks, *parsed.free_text, *parsed.unsure})
    }


def take(
    session: Session,
    ballots: Mapping[int, Ballot],
    *,
    show: bool,
    overrule: bool = False,
    seen: bool = False,
) -> None:
    """Cast one person's ballots. `show` says what was understood, unless they have `seen` that."""
    understood, doubts, refusals, decided = [], [], [], []
    for number, ballot in ballots.items():
        asked = session.asked[number]
        if ballot.text and is_voted_on(session, asked) and not overrule:
            ballot = _as_write_in(session, asked, ballot)
        if refusal := _refusal(session, asked, ballot):
            refusals.append(refusal)
            continue
        answers = ballot.chooses or ballot.indifferent
        if answers and (overrule or _rules_on(session, asked, ballot.person)):
            asked.outcome, asked.state = ruling(asked, ballot), "open"
            if asked.is_aside(ballot):
                asked.keep(ballot)
        elif asked.cast(ballot) and settles(session, asked, ballot.person):
            asked.outcome = _own_answer(asked, ballot) if answers else None
            if answers:
                asked.state = "open"
            elif ballot.unsure and asked.state == "open":
                asked.held_for = ""
                doubts.append(asked)
        elif ballot.unsure and asked.state == "ruling" and ballot.person == session.decider:
            hint = line("Somebody else can rule: `ask {number} @person`.", number=number)
            session.tell(session.person(ballot.person), hint)
        if asked.outcome and asked.outcome.by == ballot.person == session.decider:
            decided.append(asked)
        understood.append(echo(asked, ballot))
    if refusals:
        session.tell(session.person(next(iter(ballots.values())).person), *refusals)
    if show and understood:
        first = next(iter(ballots.values()))
        told = [line("Counted.")] if seen else [line("Understood:"), *understood]
        confirm(session, session.person(first.person), *told, always=first.from_prose)
    for asked in decided:
        ask_why(session, asked)
    escalate(session, doubts)


def confirm(session: Session, person: Person, *lines: Line, always: bool = False) -> None:
    """In chat the round's card shows what was done, so this is private, and only if more is due."""
    parts = [section(*lines)]
    if sum(asked.live for asked in current(session)) > 1:
        parts.append(section(left_for(session, person.id), aside=True))
    card, blind = Card(sections=tuple(parts)), session.options.blind
    if session.place.platform == "terminal" and not is_blind(session):
        session.reply(person, card)
    elif always or any(asked.unsettled for asked in current(session)):
        session.reply(person, card.but(only_for=person, confidential=blind, echo=not always))


def take_edit(session: Session, said: Said) -> None:
    """An edited message changes the ballots that it cast, for as long as they can change."""
    # A bare letter still means the question that it first answered, not the one open now.
    about = {number for number, asked in session.asked.items() if _cast_by(asked, said)}
    ballots = ballots_in(parse(session, said.text, about), said)
    changes = {}
    for asked in current(session):
        if not asked.live or (asked.outcome and is_voted_on(session, asked)):
            continue
        before = [old for old in _cast_by(asked, said) if not (old.accepted or old.from_prose)]
        ballot = ballots.get(asked.number)
        if ballot and not (before and _as_typed(before[-1]).but(at=said.at, stood_at=0) == ballot):
            changes[asked.number] = ballot
        elif not ballot and asked.ballots.get(said.person.id) in before:
            changes[asked.number] = ballot_of(said)
    take(session, changes, show=False)


def take_deletion(session: Session, message: str) -> None:
    for asked in current(session):
        theirs = [ballot for ballot in asked.ballots.values() if ballot.message == message]
        if theirs and asked.state == "open" and not (asked.outcome and is_voted_on(session, asked)):
            gone = Ballot(person=theirs[0].person, at=theirs[0].at, message=message)
            take(session, {asked.number: gone}, show=False)


def settles(session: Session, asked: Asked, person: str) -> bool:
    """Whether this person's ballot alone answers the question."""
    if asked.held_for:
        return person == asked.held_for
    return person == session.decider and not is_voted_on(session, asked) and asked.state != "ruling"


def ruling(asked: Asked, ballot: Ballot) -> Outcome:
    safe, tied = leaders(asked)
    picks = set(ballot.picks)
    breaks_tie = (
        bool(picks) and picks <= {choice.letter for choice in (*safe, *tied)} and bool(tied)
    )
    seats = len(asked.question.options) if asked.question.shape == "ticks" else asked.seats
    if breaks_tie and len(picks | (certain := {c.letter for c in safe if c.letter})) <= seats:
        picks |= certain
    return Outcome(
        rule="tie-break" if breaks_tie else "ruling",
        by=ballot.person,
        at=ballot.at,
        picks=tuple(sorted(picks)),
        text=ballot.text,
        reason=asked.reason_of(ballot),
        accepted=ballot.accepted,
    )


def echo(asked: Asked, ballot: Ballot) -> Line:
    answer = _("not sure") if ballot.unsure else clip(asked.wording_of(ballot), 300)
    label = f"{asked.number}{''.join(ballot.picks)}"
    if ballot.from_prose and (changes := _in_brief(asked, ballot)):
        label, answer = str(asked.number), clip(changes, 600)
    return spans(bold(label), f" {asked.question.area}: {answer}")


def echoes(session: Session, ballots: Mapping[int, Ballot]) -> list[Line]:
    return [echo(session.asked[number], ballot) for number, ballot in ballots.items()]


def _in_brief(asked: Asked, ballot: Ballot) -> str:
    """They spoke of one item, which a list of all the ticks would bury."""
    question, picks = asked.question, set(ballot.picks)
    if ballot.spoke_of is not None:
        wish = asked.wish_of(ballot)
        return _("{wish}; the rest stays as suggested", wish=wish) if question.recommended else wish
    if question.shape != "ticks" or 2 * len(picks & {*question.recommended}) <= len(
        question.recommended
    ):
        return ""
    more = asked.wording_of(ballot.but(picks=tuple(sorted(picks - {*question.recommended}))))
    less = question.labels(tuple(x for x in question.recommended if x not in picks))
    return ", ".join(filter(None, (_("as suggested"), plus_and_without(more, less))))


def where_things_stand(session: Session) -> Line:
    questions = [asked for asked in current(session) if asked.live]
    still_open = numbers_of(asked for asked in questions if asked.unsettled)
    resolved = numbers_of(asked for asked in questions if not asked.unsettled)
    if not still_open:
        return line("Resolved: {resolved}. That completes the round.", resolved=resolved)
    if not resolved:
        return line("Still open: {open}.", open=still_open)
    return line("Resolved: {resolved}. Still open: {open}.", resolved=resolved, open=still_open)


def left_for(session: Session, person: str) -> Line:
    """In a vote every question stays open until the count, which reads as if theirs had failed."""
    if not (is_vote(session) and (questions := on_the_ballot(session))):
        return where_things_stand(session)
    if theirs := numbers_of(asked for asked in questions if asked.waits_for(person)):
        return line("Left for you: {numbers}.", numbers=theirs)
    return line("You have answered everything.")


def _cast_by(asked: Asked, said: Said) -> list[Ballot]:
    versions = (*asked.earlier_ballots, *asked.ballots.values())
    return [ballot for ballot in versions if ballot.message == said.message]


def _as_typed(ballot: Ballot) -> Ballot:
    if not (words := ballot.words or ballot.text):
        return ballot
    return ballot.but(picks=(), text=words, reason="", words="", counted_as="", spoke_of=None)


def _as_write_in(session: Session, asked: Asked, ballot: Ballot) -> Ballot:
    """It joins what they have ticked. A deadlock is when compromises come, so it reopens one."""
    person = ballot.person
    if not (session.round and asked.question.takes_text) or asked.held_for:
        return ballot
    # Read from prose, it may be the whole message.
    ballot = ballot.but(text=ballot.text.removeprefix(f"{asked.number}: ") or ballot.text)
    stuck = asked.state == "ruling" and not asked.revived and person != session.decider
    if stuck and person in session.participants and has_room(session, asked, ballot):
        asked.state, asked.revived = "open", True
        session.round.deadline = session.options.deadline_from(session.now)
    if asked.question.max_picks == 1 or asked.state != "open" or asked.outcome:
        return ballot
    before = asked.ballots.get(person, ballot)
    edited = before.counted_as if ballot.message and before.message == ballot.message else ""
    ticked = ballot.picks or asked.drafts.get(person, asked.ticked_by(person))
    if not (ballot.picks or person in asked.drafts) and asked.question.shape == "ticks":
        spoke_of = before.spoke_of if before.picks else ()
        ballot = ballot.but(spoke_of=spoke_of and tuple(x for x in spoke_of if x != edited))
    return ballot.but(picks=tuple(letter for letter in ticked if letter != edited))


def _rules_on(session: Session, asked: Asked, person: str) -> bool:
    counted = asked.state in ("ruling", "splitting") or (
        asked.outcome and is_voted_on(session, asked)
    )
    return person == session.decider and bool(counted) and not asked.held_for


def _own_answer(asked: Asked, ballot: Ballot) -> Outcome:
    return Outcome(
        rule="delegated" if asked.held_for else "accepted" if ballot.accepted else "decider",
        by=ballot.person,
        picks=ballot.picks,
        text=ballot.text,
        reason=asked.reason_of(ballot),
        accepted=ballot.accepted,
    )


def _refusal(session: Session, asked: Asked, ballot: Ballot) -> Line:
    number = asked.number
    if asked.state == "replaced":
        new = latest_form(session, asked).number
        return line("Question {number} is now question {new}.", number=number, new=new)
    if ballot.text and not asked.question.takes_text:
        return line("Question {number} needs one of its options, like `{number}a`.", number=number)
    if is_closed_to(session, asked, ballot.person):
        closed = line("The vote on question {number} has closed.", number=number)
        return keep_late(session, asked, ballot) or closed
    if len(session.people) > VOTERS and _one_voter_too_many(session, ballot.person):
        return line("A session takes at most {limit:,} voters.", limit=VOTERS)
    return ()


def _one_voter_too_many(session: Session, person: str) -> bool:
    voters = set[str]().union(*(asked.ballots for asked in session.asked.values()))
    return person not in voters and len(voters) >= VOTERS
