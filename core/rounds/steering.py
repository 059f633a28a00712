"""The commands that act on the open round."""

from core.analyses.write_ins import Wording
from core.base.limits import VOTERS
from core.locales import line
from core.parsing.commands import Command
from core.rounds import explaining
from core.rounds.afterwards import keep_late
from core.rounds.ballots import ballot_of, confirm, echo, settles, take, where_things_stand
from core.rounds.cards import example_reply
from core.rounds.counting import count
from core.rounds.standing import (
    answerable,
    current,
    is_vote,
    is_voted_on,
    latest_form,
    numbers_of,
    on_the_ballot,
    set_participants,
)
from core.rounds.write_ins import place
from core.state.events import Said
from core.state.permissions import may
from core.state.questions import Asked, Outcome
from core.state.session import Session


def shows_reply(session: Session, said: Said) -> bool:
    """A click is confirmed privately, and a vote's card is its own echo."""
    return not said.card and not is_vote(session)


def accept(session: Session, said: Said, command: Command) -> None:
    person, decides = said.person.id, said.person.id == session.decider
    questions = _named(session, said, command) if command.numbers else answerable(session)
    # What they have argued for in words is not to be overwritten by a suggestion.
    argued = [] if command.numbers or not is_vote(session) else _argued(questions, person)
    takeable = [
        asked
        for asked in questions
        if asked.question.acceptable
        and asked not in argued
        and asked.held_for in ("", person)
        and (decides or asked.state != "ruling")
        # In a vote, what someone has already chosen is no longer open to them.
        and (command.numbers or asked.state == "ruling" or not _has_chosen(asked, person))
    ]
    ballot = ballot_of(said).but(accepted=True)
    ballots = {asked.number: ballot.but(picks=asked.question.recommended) for asked in takeable}
    for asked in questions:
        # A choice made before it was theirs to make, as before a handover, now settles it.
        own = _has_chosen(asked, person) and settles(session, asked, person)
        if own and asked.number not in ballots:
            ballots[asked.number] = asked.ballots[person].but(at=said.at)
    if any(person in asked.recalled for asked in questions if asked.number not in ballots):
        stay(session, said, command)
    take(session, ballots, show=shows_reply(session, said))
    if argued:
        waiting = line(
            "On {numbers} you wrote something else. Say `yes` or `no` to that first.",
            numbers=numbers_of(argued),
        )
        session.tell(said.person, waiting)
    left = [asked for asked in questions if asked.unsettled and not asked.question.acceptable]
    if left:
        hint = line(
            "`accept` does not answer {numbers}: please reply like `{example}`.",
            numbers=numbers_of(left),
            example=example_reply(left),
        )
        session.tell(said.person, hint)
    elif decides and is_vote(session) and on_the_ballot(session):
        nobody_else = not (session.options.vote or session.participants) and all(
            set(asked.ballots) == {person} for asked in questions
        )
        if nobody_else:
            count(session)
        elif not session.participants:
            session.tell(said.person, line("That is your vote. `close` ends the vote."))


def stay(session: Session, said: Said, command: Command) -> None:
    """Keep one's ballots, now that there is a new option."""
    person, kept = said.person.id, []
    for asked in on_the_ballot(session):
        named = asked.number in (command.numbers or (asked.number,))
        if named and asked.heard_from(person) and asked.waits_for(person):
            asked.stand_by(person, said.at)
            asked.overheard.pop(person, None)
            kept.append(echo(asked, asked.ballots[person]))
    if kept:
        session.tell(said.person, line("You stay with:"), *kept)
    else:
        session.tell(said.person, line("No new option is waiting for you."))


def separate(session: Session, said: Said, command: Command) -> None:
    """A write-in was counted for an option that its writer did not mean."""
    asked = session.asked.get(command.numbers[0])
    ballot = asked.ballots.get(said.person.id) if asked else None
    if not (asked and ballot and ballot.counted_as):
        session.tell(said.person, line("I have counted no words of yours for an option there."))
        return
    others = tuple(letter for letter in ballot.picks if letter != ballot.counted_as)
    own = ballot.but(picks=others, text=ballot.words, words="", counted_as="", reason="")
    if own.spoke_of:
        own = own.but(spoke_of=tuple(x for x in own.spoke_of if x != ballot.counted_as))
    if asked in on_the_ballot(session):
        place(session, asked, own, Wording())
    else:
        closed = line("Question {number} is closed.", number=asked.number)
        session.tell(said.person, keep_late(session, asked, own) or closed)


def close(session: Session, said: Said, command: Command) -> None:
    if on_the_ballot(session):
        count(session)
    else:
        session.tell(said.person, line("There is no vote to close."), where_things_stand(session))


def skip(session: Session, said: Said, command: Command) -> None:
    skipped = []
    for asked in _named(session, said, command):
        if asked.question.fixed or asked.question.authority:
            session.tell(
                said.person, line("Question {number} cannot be skipped.", number=asked.number)
            )
        else:
            asked.outcome = Outcome(rule="decider", by=said.person.id, excluded=True)
            asked.state = "open"
            skipped.append(asked)
    if skipped:
        left_out = line("Recorded as excluded: {numbers}.", numbers=numbers_of(skipped))
        confirm(session, said.person, left_out)


def explain(session: Session, said: Said, command: Command) -> None:
    for asked in _named(session, said, command):
        guest = not may(session, said, "use the project")
        explaining.explain(session, asked, said.person, guest=guest)


def hold(session: Session, said: Said, command: Command) -> None:
    if len(said.mentions) != 1:
        number = command.numbers[0]
        session.tell(
            said.person, line("Mention one person: `ask {number} @person`.", number=number)
        )
        return
    expert = said.mentions[0]
    for asked in _named(session, said, command):
        if session.round:
            asked.held_for, asked.outcome, asked.state = expert.id, None, "open"
            session.round.deadline = session.options.deadline_from(session.now)
            session.tell(
                said.person,
                line(
                    "Question {number} is held for {name}. "
                    "The decider can still settle it with `overrule {number}a`.",
                    number=asked.number,
                    name=expert.name,
                ),
            )


def pick(session: Session, said: Said, command: Command) -> None:
    for asked in _named(session, said, command):
        letters = set(command.rest.split()) & set(asked.question.letters)
        asked.drafts[said.person.id] = tuple(sorted(letters))


def done(session: Session, said: Said, command: Command) -> None:
    for asked in _named(session, said, command):
        picks = asked.drafts.get(said.person.id, asked.ticked_by(said.person.id))
        most = asked.question.max_picks
        if 1 <= len(picks) <= most:
            take(session, {asked.number: ballot_of(said).but(picks=picks)}, show=False)
        else:
            session.tell(
                said.person, line("Choose 1 to {most} options, then press Done.", most=most)
            )


def call_vote(session: Session, said: Said, command: Command) -> None:
    """`with @people`, or "Ask the team"."""
    if command.name == "with" and not said.mentions:
        session.tell(said.person, line("Mention the people who should vote: `with @ann @bob`."))
        return
    if len({*session.participants, *(person.id for person in said.mentions)}) > VOTERS:
        session.tell(said.person, line("A session takes at most {limit:,} voters.", limit=VOTERS))
        return
    was_vote = is_vote(session)
    session.options = session.options.but(vote=True)
    set_participants(session, (*session.participants, *(p.id for p in said.mentions)))
    if session.round and is_vote(session) and not was_vote:
        session.round.deadline = session.options.deadline_from(session.now)
        for asked in current(session):
            # The decider's answers so far become ballots like anybody's.
            stands = asked.held_for or not is_voted_on(session, asked)
            if asked.outcome and not (asked.outcome.excluded or stands):
                asked.outcome = None
    if is_vote(session):
        session.tell(said.person, line("From this round on, the team votes."))
    else:
        session.tell(said.person, line("From the next round on, the team votes."))


def _argued(questions: list[Asked], person: str) -> list[Asked]:
    return [
        asked
        for asked in questions
        if (said := asked.overheard.get(person)) and said.from_prose
        if (said.picks, said.text) != (asked.question.recommended, "")
    ]


def _has_chosen(asked: Asked, person: str) -> bool:
    ballot = asked.ballots.get(person)
    return ballot is not None and ballot.chooses


def _named(session: Session, said: Said, command: Command) -> list[Asked]:
    found, unknown = [], []
    for number in dict.fromkeys(command.numbers):
        asked = latest_form(session, session.asked[number]) if number in session.asked else None
        if asked and asked.live and session.round and asked.number in session.round.numbers:
            found.append(asked)
        else:
            unknown.append(line("Question {number} is not in this round.", number=number))
    if unknown:
        session.tell(said.person, *unknown[:3], where_things_stand(session))
    return found
