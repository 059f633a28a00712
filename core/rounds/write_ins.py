"""In a vote, an answer in someone's own words becomes an option that everybody can choose."""

from core.analyses.base import takes
from core.analyses.write_ins import Wording, WordWriteIn
from core.base.words import clip, normalise
from core.cards.parts import Button, bold, note, spans
from core.locales import _, line
from core.rounds.standing import is_blind, is_vote, on_the_ballot
from core.state.effects import About
from core.state.questions import Asked, Ballot, Option
from core.state.session import Session

MOST, MOST_EACH = 5, 2
"""The options that a question can gain. All bystanders together count as one person."""
LONGEST = 1_000


def place_all(session: Session, *, at_once: bool = False) -> None:
    """Each question's write-ins take turns, so that each is compared with those before it."""
    for asked in on_the_ballot(session) if is_vote(session) else ():
        for ballot in asked.unplaced:
            if at_once or not _needs_wording(session, asked, ballot):
                place(session, asked, ballot, Wording(), recall=not at_once)
            elif _being_worded(session, asked):
                break
            elif session.serve(session.person(ballot.person)):
                about = About(numbers=(asked.number,), message=ballot)
                session.think(WordWriteIn, about, by=ballot.person)
                break
            else:
                place(session, asked, ballot, Wording())


def _without_the_model(session: Session) -> None:
    for asked in on_the_ballot(session):
        if asked.unplaced and not _being_worded(session, asked):
            place(session, asked, asked.unplaced[0], Wording())


@takes(WordWriteIn, on_failure=_without_the_model)
def _take_wording(session: Session, analysis: WordWriteIn, reply: Wording) -> None:
    for asked in on_the_ballot(session):
        if asked.number == analysis.number and analysis.ballot in asked.unplaced:
            place(session, asked, analysis.ballot, reply)


def place(
    session: Session, asked: Asked, ballot: Ballot, wording: Wording, *, recall: bool = True
) -> None:
    """Count the write-in for the option that it is, adding that if need be."""
    writer, words = session.person(ballot.person), ballot.text
    if wording.proposes_nothing and asked.question.fixed:
        asked.ballots[writer.id] = ballot.but(text="")
        needed = line(
            "Question {number} needs one of its options, like `{number}a`.", number=asked.number
        )
        session.tell(writer, needed)
        return
    label = wording.label.strip() or words
    letter = wording.same_as or _letter_of(asked, label)
    is_new = not letter
    if wording.proposes_nothing or (is_new and not has_room(session, asked, ballot)):
        asked.ballots[writer.id] = ballot.but(words=words)
        full = line("Your answer to {number} counts, but gets no letter.", number=asked.number)
        session.tell(writer, full)
        return
    letter = letter or _add_option(asked, ballot, label)
    placed = _counted_as(asked, ballot, letter).but(reason=wording.reason.strip() or ballot.reason)
    asked.ballots[writer.id], crowded = placed, not set(ballot.picks) <= set(placed.picks)
    if not recall:
        return
    if is_new:
        _recall(session, asked, letter)
    elif asked.question.option(letter).author and writer.id in asked.recalled:
        asked.recalled.remove(writer.id)
    if not is_new and normalise(words) != normalise(asked.question.option(letter).label):
        _say_counted_as(session, asked, ballot, letter)
    if crowded:
        asked.recalled = sorted({*asked.recalled, writer.id})
        again = line(
            "Question {number} takes {most} options. Choose yours again; {letter} is the new one.",
            number=asked.number,
            most=asked.question.max_picks,
            letter=letter,
        )
        session.tell(writer, again)


def letter_for_backed(
    session: Session, asked: Asked, idea: Ballot, label: str, *, backer: str
) -> str:
    """An idea from the talk becomes an option once somebody else backs it. Empty if it cannot."""
    if letter := _letter_of(asked, idea.text) or _letter_of(asked, label):
        return letter
    if not (asked in on_the_ballot(session) and has_room(session, asked, idea)):
        return ""
    letter = _add_option(asked, idea, label)
    # Its author may have given it as their answer already.
    if (own := asked.ballots.get(idea.person)) and own.text and own.message == idea.message:
        asked.ballots[idea.person] = _counted_as(asked, own, letter)
    if is_vote(session):
        _recall(session, asked, letter, but=backer)
    return letter


def _add_option(asked: Asked, idea: Ballot, label: str) -> str:
    option = Option(label=label, author=idea.person, message=idea.message, at=idea.at)
    return asked.add(option.but(words=idea.text, as_written=idea.as_written))


def _counted_as(asked: Asked, ballot: Ballot, letter: str) -> Ballot:
    return asked.with_letter(ballot, letter).but(text="", words=ballot.text, counted_as=letter)


def has_room(session: Session, asked: Asked, ballot: Ballot) -> bool:
    def share(person: str) -> str:
        return person if takes_part(session, person) else ""

    shares = [share(option.author) for option in asked.question.options if option.author]
    within = len(shares) < MOST and shares.count(share(ballot.person)) < MOST_EACH
    return within and len(ballot.text) <= LONGEST


def takes_part(session: Session, person: str) -> bool:
    return not session.participants or person in (*session.participants, session.decider)


def _needs_wording(session: Session, asked: Asked, ballot: Ballot) -> bool:
    return has_room(session, asked, ballot) and not _letter_of(asked, ballot.text)


def _being_worded(session: Session, asked: Asked) -> bool:
    return any(
        call.analysis == WordWriteIn.name and call.about.numbers == (asked.number,)
        for call in session.calls().values()
    )


def _letter_of(asked: Asked, words: str) -> str:
    for letter, option in zip(asked.question.letters, asked.question.options, strict=True):
        if words and normalise(words) in (normalise(option.label), normalise(option.words)):
            return letter
    return ""


def _say_counted_as(session: Session, asked: Asked, ballot: Ballot, letter: str) -> None:
    number = asked.number
    session.tell(
        session.person(ballot.person),
        line(
            "I counted that for {pick}: {label}",
            pick=bold(f"{number}{letter}"),
            label=clip(asked.question.option(letter).label, 300),
        ),
        line("If you meant something else: `separate {number}`.", number=number),
        controls=(Button(label=_("Not the same"), says=f"separate {number}"),),
    )


def _recall(session: Session, asked: Asked, letter: str, but: str = "") -> None:
    """Those who voted before the option was there get to switch. The deadline does not move."""
    option, pick = asked.question.option(letter), f"{asked.number}{letter}"
    earlier = [
        person
        for person in sorted(asked.ballots)
        if person not in (option.author, but)
        and asked.heard_from(person)
        and not asked.ballots[person].unsure
        and takes_part(session, person)
        and person not in asked.recalled
    ]
    asked.recalled += earlier
    if not earlier:
        return
    if is_blind(session):
        news = line("There is a new option, {pick}:", pick=bold(pick))
    else:
        news = line("{name} added {pick}:", name=session.people[option.author], pick=bold(pick))
    stay = Button(label=_("Stay"), says=f"stay {asked.number}")
    switch = Button(label=_("Switch to {pick}", pick=pick), says=pick)
    card = note(
        spans(*news, " ", clip(option.label, 300)),
        line("You voted before it was there. Vote again, or `stay`."),
        controls=(switch, stay) if asked.question.max_picks == 1 else (stay,),
    )
    # In a blind vote, the one voter who is not pinged would be the author.
    pinged = session.participants if is_blind(session) else earlier
    asked.notices.append(session.show(card.but(notify=tuple(map(session.person, pinged)))))
