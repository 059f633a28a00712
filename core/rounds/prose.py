"""Answers that a model read in prose: shown back, and confirmed wherever a slip would matter."""

from collections.abc import Iterable

from core.analyses.base import takes
from core.analyses.followups import Explain, Explanation
from core.analyses.prose import ReadAnswer
from core.analyses.situation import is_verbatim
from core.base.people import Person, Utterance
from core.cards.parts import Button, Card, Line, note, section, spans
from core.locales import _, line
from core.rounds.ballots import echo, settles, take, where_things_stand
from core.rounds.standing import answerable, current, is_blind, is_vote
from core.rounds.write_ins import letter_for_backed
from core.state.effects import About
from core.state.questions import Asked, Ballot
from core.state.session import Session
from core.state.talk import Proposal


def take_answers(
    session: Session, answers: Iterable[tuple[Utterance, ReadAnswer]], *, overheard: bool
) -> bool:
    """One person's. False if there was nothing in them to act on."""
    still_open = {asked.number: asked for asked in answerable(session)}
    ballots: dict[int, Ballot] = {}
    refused = False
    for said, answer in answers:
        if not (asked := still_open.get(answer.number)) or answer.number not in said.numbers:
            continue
        if not (ballot := _ballot_for(session, asked, said, answer)):
            continue
        if asked.question.authority:
            how = line(
                "A permission needs an explicit answer: its button, or a reply like `{number}a`.",
                number=asked.number,
            )
            if refused := not overheard or said.expected:
                session.tell(said.person, how)
        elif not (overheard and (ballot.unsure or _is_no_news(asked, ballot))):
            ballots[asked.number] = ballot
    if not ballots:
        return refused
    writer, closes = (
        session.person(next(iter(ballots.values())).person),
        _would_close(session, ballots),
    )
    echoes = [echo(still_open[number], ballot) for number, ballot in ballots.items()]
    seconds = all(_seconds(still_open[number], ballot) for number, ballot in ballots.items())
    if overheard and seconds and not closes and session.status == "active":
        _count_as_seconded(session, writer, ballots, echoes)
    elif overheard:
        # This question replaces their last one, so it takes over what that one had read.
        earlier = session.talk.proposals.get(writer.id)
        kept = {n: b for n, b in (earlier.ballots if earlier else {}).items() if n in still_open}
        ballots = dict(sorted((kept | ballots).items()))
        echoes = [echo(still_open[number], ballot) for number, ballot in ballots.items()]
        labels = " ".join(f"{number}{''.join(b.picks)}" for number, b in ballots.items())
        if all(ballot.picks for ballot in ballots.values()):
            question = line("Count that as {labels}?", labels=labels)
        else:
            question = line("Count that as your answer?")
        how = line("Reply `yes` or `no`.")
        propose(session, writer, _proposal(ballots), question, *echoes, how)
    elif closes and any(ballot.picks for ballot in ballots.values()):
        question = line("That would close the round. Is it right? Reply `yes` or `no`.")
        lines = (line("I read that as:"), *echoes, question)
        propose(session, writer, _proposal(ballots), *lines, private=is_blind(session))
    else:
        take(session, ballots, show=True)
    return True


def settles_any(session: Session, person: str) -> bool:
    """Whether an open question waits for this person's word alone."""
    return any(
        settles(session, asked, person) or (asked.state == "ruling" and person == session.decider)
        for asked in answerable(session)
    )


def propose(
    session: Session, person: Person, proposal: Proposal, *lines: Line, private: bool = True
) -> None:
    """Ask for a yes. Each person has one such question at a time."""
    drop_reading(session, person.id)
    buttons = (Button(label=_("Yes"), says="yes", primary=True), Button(label=_("No"), says="no"))
    card = note(*lines, controls=buttons)
    if private:
        card = card.but(only_for=person, confidential=session.options.blind, passing=True)
    session.talk.proposals[person.id] = proposal.but(
        card=session.show(card), round=round_of(session)
    )


def round_of(session: Session) -> int:
    return session.round.numbers[0] if session.round else 0


def awaits_yes_from(session: Session, person: str) -> bool:
    return person in session.talk.proposals


def drop_reading(session: Session, person: str = "") -> None:
    """By default, that of whoever is speaking."""
    if dropped := session.talk.proposals.pop(person or session.last_actor, None):
        session.retire(dropped.card)


def refuse_reading(session: Session, person: Person) -> None:
    card = note(line("Then I have taken nothing from it."), where_things_stand(session))
    if is_vote(session) or person.id != session.decider:
        session.tell(person, *card.sections[0].lines)
    else:
        session.reply(person, card)


def explain(session: Session, asked: Asked, person: Person, *, guest: bool) -> None:
    if session.serve(person):
        session.think(Explain, About(numbers=(asked.number,), guest=guest), by=person.id)


@takes(Explain)
def _take_explanation(session: Session, analysis: Explain, reply: Explanation) -> None:
    title = _("About question {number}", number=analysis.number)
    session.show(Card(title=title, sections=(section(spans(reply.explanation)),), passing=True))


def _ballot_for(
    session: Session, asked: Asked, said: Utterance, answer: ReadAnswer
) -> Ballot | None:
    """None if it backs an idea that nobody else put forward in those words."""
    ballot = _ballot(said, answer)
    if not answer.backs or answer.letters or answer.unsure:
        return ballot
    for earlier in session.talk.recent:
        is_another = earlier.person.id != said.person.id and earlier.person.id in session.people
        if is_another and earlier.at <= said.at and is_verbatim(answer.backs, earlier.text):
            idea = _ballot(earlier, answer).but(text=answer.backs)
            if letter := letter_for_backed(session, asked, idea, backer=said.person.id):
                return ballot.but(text="", picks=_picks_with(asked, said.person.id, letter))
            return ballot.but(text=answer.backs)
    return None


def _picks_with(asked: Asked, person: str, letter: str) -> tuple[str, ...]:
    before = asked.ballots.get(person)
    picks = tuple(sorted({*(before.picks if before else ()), letter}))
    return picks if len(picks) <= asked.question.max_picks else (letter,)


def _ballot(said: Utterance, answer: ReadAnswer) -> Ballot:
    """The record holds what the person wrote, never a model's paraphrase of it."""
    is_part = is_verbatim(answer.own_words, said.text) and len(said.numbers) > 1
    words = answer.own_words if is_part else said.text
    return Ballot(
        person=said.person.id,
        at=said.at,
        message=said.message,
        from_prose=True,
        picks=tuple(sorted(set(answer.letters))),
        text="" if answer.letters or answer.unsure else words,
        reason=answer.reason if answer.letters and is_verbatim(answer.reason, said.text) else "",
        unsure=answer.unsure and not answer.letters,
    )


def _proposal(ballots: dict[int, Ballot]) -> Proposal:
    last = max(ballots.values(), key=lambda ballot: ballot.at)
    return Proposal(ballots=ballots, message=last.message, at=last.at)


def _is_no_news(asked: Asked, ballot: Ballot) -> bool:
    if (before := asked.ballots.get(ballot.person)) is None:
        return False
    same = (before.picks, before.text) == (ballot.picks, ballot.text)
    return before.at > ballot.at or (same and not asked.waits_for(ballot.person))


def _seconds(asked: Asked, ballot: Ballot) -> bool:
    """Whether it backs somebody else's write-in, and nothing else."""
    authors = {asked.question.option(letter).author for letter in ballot.picks}
    return bool(authors) and not authors & {"", ballot.person} and asked.state == "open"


def _count_as_seconded(
    session: Session, writer: Person, ballots: dict[int, Ballot], echoes: list[Line]
) -> None:
    take(session, ballots, show=False)
    says = f"take back {' '.join(map(str, ballots))}"
    card = note(
        line("I counted that as your vote:"),
        *echoes,
        line("If that is wrong: `{says}`.", says=says),
        controls=(Button(label=_("Undo"), says=says),),
    )
    session.show(card.but(only_for=writer, confidential=session.options.blind, passing=True))


def _would_close(session: Session, ballots: dict[int, Ballot]) -> bool:
    person = next(iter(ballots.values())).person

    def decided(asked: Asked) -> bool:
        if asked.number not in ballots:
            return bool(is_vote(session) and _all_heard(session, asked, ""))
        if settles(session, asked, person) or asked.state == "ruling":
            return True
        return is_vote(session) and _all_heard(session, asked, person)

    return all(decided(asked) for asked in current(session) if asked.unsettled)


def _all_heard(session: Session, asked: Asked, but: str) -> bool:
    others = (person for person in session.participants if person != but)
    return bool(session.participants) and not any(map(asked.waits_for, others))
