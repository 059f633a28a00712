"""Answers that a model read in prose: shown back, and confirmed wherever a slip would matter."""

import re
from collections.abc import Iterable

from core.analyses.reading import ReadAnswer
from core.analyses.situation import is_verbatim
from core.base.people import Person, Utterance
from core.base.words import clip, normalise
from core.cards.parts import Button, Line, note
from core.locales import _, line
from core.rounds import proposals, readings
from core.rounds.afterwards import forget_overheard, update_record
from core.rounds.ballots import echoes, left_for, settles, take
from core.rounds.standing import (
    answerable,
    current,
    is_closed_to,
    is_vote,
    numbers_of,
    on_the_ballot,
)
from core.rounds.write_ins import letter_for_backed
from core.state.questions import Asked, Ballot
from core.state.session import Session
from core.state.talk import Proposal


def take_answers(
    session: Session, answers: Iterable[tuple[Utterance, ReadAnswer]], *, overheard: bool
) -> bool:
    """One person's. False if there was nothing in them to act on."""
    read: dict[int, Ballot] = {}
    shrugs: dict[int, Ballot] = {}
    acted = False
    for said, answer in answers:
        asked = session.asked[answer.number]
        if answer.number not in said.numbers or asked.state not in ("open", "ruling"):
            continue
        if not (ballot := _ballot_for(session, asked, said, answer)):
            acted |= _object(session, asked, said, answer)
            continue
        if not is_quotable(session, said):
            ballot = ballot.but(words="", reason="", passage="")
        if asked.question.authority:
            acted |= _refuse_permission(session, asked, said, overheard=overheard)
        elif ballot.unsure and (overheard or asked.outcome):
            read.pop(asked.number, None)
            if not _may_abstain(session, asked, ballot):
                continue
            if is_closed_to(session, asked, ballot.person):
                _keep_uncounted(session, asked, ballot)
                acted = True
            elif session.status == "active":
                shrugs[asked.number] = ballot
        elif _is_no_news(asked, ballot) and (
            overheard or not _would_settle(session, asked, ballot.person)
        ):
            read.pop(asked.number, None)
            _hold_to(session, asked, ballot)
        elif is_closed_to(session, asked, ballot.person):
            _keep_uncounted(session, asked, ballot)
            acted = True
        elif (
            _repeats(asked, ballot)
            and settles(session, asked, ballot.person)
            and not said.addressed
        ):
            # They are being asked about it already, and are still on the subject.
            asked.overheard[ballot.person], acted = ballot, True
            proposals.set_fresh(session, ballot.person, fresh=True)
        else:
            read[asked.number] = ballot
            shrugs.pop(asked.number, None)
    if shrugs:
        _abstain(session, shrugs)
    if read:
        _take_or_ask(session, read, overheard=overheard)
    return acted or bool(read or shrugs)


def is_quotable(session: Session, said: Utterance) -> bool:
    """The record reaches prompts that hold the code, so a guest's words stay out of it."""
    return not (said.guest and session.material.project) or said.person.id == session.decider


def settles_any(session: Session, person: str) -> bool:
    """Whether an open question waits for this person's word alone."""
    return any(_would_settle(session, asked, person) for asked in answerable(session))


def refuse_reading(session: Session, person: Person, numbers: Iterable[int]) -> None:
    for asked in (session.asked[number] for number in numbers):
        forget_overheard(session, asked, person.id)
    stand = left_for(session, person.id) if session.round else ()
    card = note(*filter(None, (line("Then I have taken nothing from it."), stand)))
    if is_vote(session) or person.id != session.decider:
        session.tell(person, *card.sections[0].lines)
    else:
        session.reply(person, card)


def _take_or_ask(session: Session, read: dict[int, Ballot], *, overheard: bool) -> None:
    writer = session.person(next(iter(read.values())).person)
    waiting = proposals.ballots_of(session, writer.id) if settles_any(session, writer.id) else {}
    closes = _would_close(session, waiting | read) and any(it.picks for it in read.values())
    if not (overheard or closes):
        # A word on one item would settle all the others, so that is shown back first.
        whole = {
            number: it
            for number, it in read.items()
            if not (proposals.infers(session, number, it) or _only_asks(it))
        }
        take(session, _unquoted(whole), show=True)
        if not (read := {n: it for n, it in read.items() if n not in whole}):
            return
    plain = {n: it for n, it in read.items() if overheard and _is_plain(session.asked[n], it)}
    certain = all(_is_certain(session.asked[number], ballot) for number, ballot in plain.items())
    if session.status != "active" or (not certain and _would_close(session, plain)):
        plain = {}
    if plain == read:
        _count_with_undo(session, writer, plain)
        return
    lead = tuple(_count(session, plain)) if plain else ()
    doubtful = {number: ballot for number, ballot in read.items() if number not in plain}
    for number, ballot in doubtful.items():
        session.asked[number].overheard[writer.id] = ballot
    new = Proposal(numbers=tuple(doubtful), lead=lead, at=max(it.at for it in read.values()))
    proposals.ask(session, writer, new, closes=closes and not overheard)


def _count(session: Session, read: dict[int, Ballot]) -> list[Line]:
    take(session, _unquoted(read), show=False)
    undo = line("If that is wrong: `{says}`.", says=_undoing(read))
    return [line("I counted that as your vote:"), *echoes(session, read), undo]


def _undoing(numbers: Iterable[int]) -> str:
    return f"take back {' '.join(map(str, numbers))}"


def _count_with_undo(session: Session, writer: Person, read: dict[int, Ballot]) -> None:
    undo = Button(label=_("Undo"), says=_undoing(read))
    session.tell(writer, *_count(session, read), controls=(undo,))


def _may_abstain(session: Session, asked: Asked, ballot: Ballot) -> bool:
    """A shrug spares the others the wait, and leaves no vote that could be called dissent."""
    person, before = ballot.person, asked.ballots.get(ballot.person)
    had_voted = before is not None and before.chooses and before.at < ballot.at
    rules = settles(session, asked, person) or (person == session.decider and not asked.answerable)
    return not rules and (had_voted or _is_awaited(session, asked, person))


def _abstain(session: Session, shrugs: dict[int, Ballot]) -> None:
    take(session, _unquoted(shrugs), show=False)
    undo, questions = _undoing(shrugs), (session.asked[number] for number in shrugs)
    session.tell(
        session.person(next(iter(shrugs.values())).person),
        line("I count you as abstaining on {numbers}.", numbers=numbers_of(questions)),
        line("If that is wrong: `{says}`.", says=undo),
        controls=(Button(label=_("Undo"), says=undo),),
    )


def _object(session: Session, asked: Asked, said: Utterance, answer: ReadAnswer) -> bool:
    """Words against an option, and for none, are kept as words."""
    withdrawn = _withdraw(session, asked, said, answer)
    if not (answer.against and is_quotable(session, said)) or session.options.blind:
        return withdrawn
    objection = readings.ballot_in(session, asked, said, answer)
    asked.objections[objection.person] = objection
    update_record(session, asked, objection.person)
    if not withdrawn and (said.addressed or said.expected):
        kept = line("The record keeps your words: “{words}”", words=clip(objection.words, 300))
        session.tell(said.person, kept)
    return True


def _withdraw(session: Session, asked: Asked, said: Utterance, answer: ReadAnswer) -> bool:
    """ "Not b then" takes back a vote for b, and gives none in its place."""
    own = asked.ballots.get(said.person.id)
    is_open = session.status == "active" and asked in on_the_ballot(session)
    if not (is_open and own and own.at < said.at and set(own.picks) & set(answer.against)):
        return False
    gone = Ballot(person=own.person, at=said.at, message=said.message, from_prose=True)
    take(session, {asked.number: gone}, show=False)
    session.tell(
        said.person,
        line("I no longer count your vote on {number}.", number=asked.number),
        line("If that is wrong: `{says}`.", says=_undoing([asked.number])),
    )
    return True


def _keep_uncounted(session: Session, asked: Asked, ballot: Ballot) -> None:
    asked.overheard[ballot.person] = ballot
    update_record(session, asked, ballot.person)
    closed = line("The vote on question {number} has closed.", number=asked.number)
    kept = line("The record keeps your words: “{words}”", words=clip(ballot.words, 300))
    told = [closed, kept] if ballot.words and not session.options.blind else [closed]
    session.acknowledge(session.person(ballot.person), *told)


def _hold_to(session: Session, asked: Asked, ballot: Ballot) -> None:
    """They repeat their vote: perhaps with its reason, or after a thought of changing it."""
    before = asked.ballots.get(ballot.person)
    if before is None or _differ(before, ballot):
        return
    if (said := asked.overheard.get(ballot.person)) and said.at <= ballot.at:
        del asked.overheard[ballot.person]
    asked.stand_by(ballot.person, ballot.at)
    if ballot.reason and ballot.reason != before.reason:
        asked.keep(ballot.but(words=""))
    update_record(session, asked, ballot.person)


def _refuse_permission(session: Session, asked: Asked, said: Utterance, *, overheard: bool) -> bool:
    if told := asked.answerable and (said.expected or not overheard):
        how = line(
            "A permission needs an explicit answer: its button, or a reply like `{number}a`.",
            number=asked.number,
        )
        session.tell(said.person, how)
    return told


def _count_its_author(session: Session, asked: Asked, idea: Ballot, letter: str) -> None:
    """It was read as their answer, and now stands under their name: they need not confirm it."""
    said = asked.overheard.get(idea.person)
    if said and said.text and said.message == idea.message:
        said = asked.overheard[idea.person] = asked.with_letter(said.but(text=""), letter)
        is_a_ballot = asked in on_the_ballot(session) and not settles(session, asked, idea.person)
        if session.status == "active" and is_a_ballot:
            _count_with_undo(session, session.person(idea.person), {asked.number: said})


def _ballot_for(
    session: Session, asked: Asked, said: Utterance, answer: ReadAnswer
) -> Ballot | None:
    """None if it chooses nothing, or backs an idea that nobody else put forward in those words."""
    ballot = readings.ballot_in(session, asked, said, answer)
    if not answer.backs or answer.unsure or (answer.letters and asked.question.max_picks == 1):
        return ballot if ballot.chooses or ballot.unsure else None
    if not (idea := readings.idea_backed(session, said, answer)):
        return None
    label = readings.label_for(asked, answer)
    if letter := letter_for_backed(session, asked, idea, label, backer=ballot.person):
        _count_its_author(session, asked, idea, letter)
        return asked.with_letter(ballot, letter)
    return ballot.but(text="; ".join(filter(None, (ballot.text, answer.backs))))


def _unquoted(read: dict[int, Ballot]) -> dict[int, Ballot]:
    return {number: ballot.but(words="") for number, ballot in read.items()}


def _differ(one: Ballot, other: Ballot) -> bool:
    return _gist(one) != _gist(other)


def _gist(ballot: Ballot) -> tuple[object, ...]:
    return ballot.picks, ballot.text, ballot.unticked, ballot.spoke_of is None


def _is_awaited(session: Session, asked: Asked, person: str) -> bool:
    awaited = asked in on_the_ballot(session) and person in session.participants
    return awaited and is_vote(session) and not asked.heard_from(person)


def _would_settle(session: Session, asked: Asked, person: str) -> bool:
    """Even if they only repeat a vote from before it was theirs to decide."""
    rules = asked.state == "ruling" and person == session.decider
    return asked.outcome is None and (rules or settles(session, asked, person))


def _is_no_news(asked: Asked, ballot: Ballot) -> bool:
    ruled = asked.outcome
    if ruled and (ruled.by, ruled.picks, ruled.text) == (ballot.person, ballot.picks, ballot.text):
        has_new_reason = ballot.reason and not is_verbatim(ballot.reason, ruled.reason)
        if not has_new_reason:
            return True
    if (before := asked.ballots.get(ballot.person)) is None:
        return False
    is_same = not _differ(before, ballot) and ballot.person not in asked.recalled
    return is_same or before.at > ballot.at


def _is_plain(asked: Asked, ballot: Ballot) -> bool:
    """They typed its letters or said it twice, or it only backs somebody else's write-in."""
    if (
        _only_asks(ballot)
        or ballot.text
        or not ballot.picks
        or asked.state != "open"
        or asked.outcome
    ):
        return False
    before = asked.ticked_by(ballot.person) if asked.question.max_picks > 1 else ()
    authors = {asked.question.option(x).author for x in set(ballot.picks) ^ set(before)}
    if _is_certain(asked, ballot) or _repeats(asked, ballot):
        return True
    return bool(authors) and not authors & {"", ballot.person}


def _only_asks(ballot: Ballot) -> bool:
    """ "Would 3b even work?" names an option, and may choose nothing."""
    return ballot.chooses and ballot.words.endswith(("?", "？"))


def _repeats(asked: Asked, ballot: Ballot) -> bool:
    said = asked.overheard.get(ballot.person)
    return bool(said and said.at < ballot.at and not _differ(said, ballot))


def _is_certain(asked: Asked, ballot: Ballot) -> bool:
    """They typed its letters, or it is the vote that they have cast already."""
    if (own := asked.ballots.get(ballot.person)) and not _differ(own, ballot):
        return True
    letters = ",? ?".join(ballot.stated.picks)
    # In "3 a day", the "a" is no letter.
    label = rf"(?<!\w){asked.number}(?:[:.)]? (?!a \w))?{letters}(?!\w)"
    return bool(letters and re.search(label, normalise(ballot.words)))


def _would_close(session: Session, ballots: dict[int, Ballot]) -> bool:
    person = next(iter(ballots.values())).person

    def decided(asked: Asked) -> bool:
        if asked.number not in ballots:
            return bool(is_vote(session) and _all_heard(session, asked, ""))
        if settles(session, asked, person) or asked.state == "ruling":
            return not ballots[asked.number].unsure
        is_awaited = is_vote(session) and person in session.participants
        return is_awaited and _all_heard(session, asked, person)

    unsettled = [asked for asked in current(session) if asked.unsettled]
    return bool(unsettled) and all(map(decided, unsettled))


def _all_heard(session: Session, asked: Asked, but: str) -> bool:
    others = (person for person in session.participants if person != but)
    return bool(session.participants) and not any(map(asked.waits_for, others))
