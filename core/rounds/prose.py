"""Replies in prose: read by the model, shown back, and confirmed before they close a round."""

from core.analyses.base import takes
from core.analyses.followups import Explain, Explanation
from core.analyses.prose import Reading, ReadProse
from core.base.people import Person
from core.cards.parts import Button, Card, note, section, spans
from core.locales import _, line
from core.rounds.ballots import ballot_of, echo, settles, take, where_things_stand
from core.rounds.glossary import learn
from core.rounds.standing import answerable, current, is_blind, is_vote
from core.state.effects import About
from core.state.events import Said
from core.state.questions import Asked, Ballot
from core.state.session import Session


def read(session: Session, said: Said, *, expected: bool) -> None:
    if session.serve(said.person):
        numbers = tuple(asked.number for asked in answerable(session))
        message = ballot_of(said).but(text=said.text, from_prose=True)
        about = About(numbers=numbers, message=message, expected=expected)
        session.think(ReadProse, about, by=said.person.id)


@takes(ReadProse)
def _take_reading(session: Session, analysis: ReadProse, reply: Reading) -> None:
    learn(session, reply.terms)
    still_open = {asked.number: asked for asked in answerable(session)}
    writer = session.person(analysis.message.person)
    if session.heard.get(analysis.message.message, 0) > analysis.message.at:
        # It has been edited or deleted since.
        return
    for number in set(reply.explain) & still_open.keys():
        # A guest's remark is never kept where there is a project.
        spoke = any(remark.author == writer.name for remark in session.material.discussion)
        explain(session, still_open[number], writer, guest=not spoke)
    ballots = {
        answer.number: analysis.message.but(
            picks=tuple(sorted(set(answer.letters))),
            text="" if answer.letters or answer.unsure else _quoted(analysis, answer.own_words),
            unsure=answer.unsure and not answer.letters,
        )
        for answer in reply.answers
        if answer.number in still_open
    }
    if not (ballots and session.round):
        if analysis.expected and not reply.explain:
            session.tell(
                writer, line("I did not count that as an answer."), where_things_stand(session)
            )
        return
    if any(ballot.picks for ballot in ballots.values()) and _would_close(session, ballots):
        session.retire(session.round.reading_card)
        session.round.reading = tuple(ballots.items())
        question = note(
            line("I read that as:"),
            *(echo(still_open[number], ballot) for number, ballot in ballots.items()),
            line("That would close the round. Is it right? Reply `yes` or `no`."),
            controls=(
                Button(label=_("Yes"), says="yes", primary=True),
                Button(label=_("No"), says="no"),
            ),
        )
        if is_blind(session):
            question = question.but(only_for=writer, confidential=True)
        session.round.reading_card = session.show(question)
    else:
        take(session, ballots, show=True)


def awaits_yes_from(session: Session, person: str) -> bool:
    reading = session.round.reading if session.round else ()
    return any(ballot.person == person for _number, ballot in reading)


def confirm_reading(session: Session, *, right: bool) -> None:
    assert session.round is not None
    ballots = dict(session.round.reading)
    drop_reading(session)
    if right:
        take(session, ballots, show=True)
    else:
        card = note(line("Then I have taken nothing from it."), where_things_stand(session))
        session.reply(session.person(next(iter(ballots.values())).person), card)


def drop_reading(session: Session) -> None:
    if session.round:
        session.retire(session.round.reading_card)
        session.round.reading = ()


def explain(session: Session, asked: Asked, person: Person, *, guest: bool) -> None:
    if session.serve(person):
        session.think(Explain, About(numbers=(asked.number,), guest=guest), by=person.id)


@takes(Explain)
def _take_explanation(session: Session, analysis: Explain, reply: Explanation) -> None:
    title = _("About question {number}", number=analysis.number)
    session.show(Card(title=title, sections=(section(spans(reply.explanation)),), passing=True))


def _quoted(analysis: ReadProse, words: str) -> str:
    """The record holds what the person wrote, never a model's paraphrase of it."""
    message = analysis.message.text
    return words if words in message and len(analysis.questions) > 1 else message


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
    return bool(session.participants) and all(map(asked.heard_from, others))
