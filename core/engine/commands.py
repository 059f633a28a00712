"""The commands that act on a session as a whole."""

from contextlib import suppress

from core.artifacts.build import iso_time
from core.base.limits import TEXT_CHARS, InputError
from core.base.words import clip
from core.cards.parts import Button, moment, note, spans
from core.engine.overview import status_card, thread_help
from core.flows.amend import reopen
from core.flows.modes import main_flow
from core.flows.points import link_to_message
from core.flows.stages import flow_in_charge
from core.locales import _, line
from core.parsing.commands import Command, bare
from core.parsing.deadlines import deadline_flags
from core.rounds import ballots
from core.rounds.asking import add_sheet, withdraw
from core.rounds.counting import count
from core.rounds.standing import answerable, current, is_vote, on_the_ballot
from core.state import lifecycle
from core.state.artifact import Constraint, Handover, picks_in
from core.state.effects import HandOff
from core.state.events import Said
from core.state.permissions import may, permit
from core.state.progress import Candidate, GateProgress
from core.state.questions import Asked, Ballot
from core.state.session import Session

MOST_SHEETS = 20


def status(session: Session, said: Said, command: Command) -> None:
    session.reply(said.person, status_card(session))


def show_help(session: Session, said: Said, command: Command) -> None:
    session.tell(said.person, *thread_help())


def retry(session: Session, said: Said, command: Command) -> None:
    failed = [failure.effect for failure in session.failures.values()]
    for effect in failed:
        if not isinstance(effect, HandOff) or permit(session, said, "send"):
            session.drop(effect.id)
            session.start(effect)
    if not failed:
        session.tell(said.person, line("Nothing has failed, so there is nothing to retry."))


def stop(session: Session, said: Said, command: Command) -> None:
    if session.progress.stage == "amend":
        enough(session, said, command)
        return
    lifecycle.change(session, "stopped")
    button = Button(label=_("Resume"), says="resume")
    session.say(line("Stopped. Everything is saved; `resume` continues."), controls=(button,))


def resume(session: Session, said: Said, command: Command) -> None:
    """Go on, and show again what is being asked: it may be far up the thread by now."""
    if session.status == "stopped" and not permit(session, said, "steer"):
        return
    if session.status == "active" and not may(session, said, "steer"):
        status(session, said, command)
        return
    lifecycle.change(session, "resumed")
    session.retire(said.card)
    if session.failures:
        retry(session, said, command)
    questions = [asked for asked in current(session) if asked.answerable]
    if questions and session.round and len(session.round.sheets) < MOST_SHEETS:
        add_sheet(session, questions, _("Where we were"))
    elif session.offer:
        card = session.cards[session.offer.card]
        session.retire(card.key)
        session.offer = session.offer.but(card=session.show(card.but(key="")))
        if session.talk.recap_card == card.key:
            session.talk.recap_card, session.talk.recap_edited = session.offer.card, False
    else:
        session.acknowledge(said.person, line("Going on."))


def closing_moment(session: Session, words: str) -> float:
    """Raises `InputError`."""
    flags = deadline_flags(words, now=session.now, time_zone=session.options.time_zone)
    return float(session.now + flags["deadline"])


def set_deadline(session: Session, said: Said, command: Command) -> None:
    try:
        closes_at = closing_moment(session, command.rest)
    except InputError as error:
        session.tell(said.person, spans(str(error)))
        return
    # Later rounds keep their length, unless they open before this moment.
    session.options = session.options.but(closes_at=closes_at)
    if session.status == "paused":
        lifecycle.change(session, "resumed")
    when = moment(closes_at, session.options.time_zone)
    news = line("The deadline is now {when}.", when=when)
    if session.round:
        if is_vote(session) and closes_at < session.round.deadline:
            was = moment(session.round.deadline, session.options.time_zone)
            news = line("The deadline is now {when}, earlier than {was}.", when=when, was=was)
        session.round.deadline, session.round.reminded = closes_at, []
        session.round.notified = dict.fromkeys(session.round.notified, session.now)
    session.notice(news, to=said.person)


def cuts_the_vote_short(session: Session, command: Command) -> bool:
    """Whoever says "give us until Friday" wants more time, and may not know that it is less."""
    with suppress(InputError):
        if command.name == "deadline" and session.round and is_vote(session):
            return closing_moment(session, command.rest) < session.round.deadline
    return False


def take_back(session: Session, said: Said, command: Command) -> None:
    """Withdraw one's own vote. If a model had read it, the vote before it counts again."""
    restored = {}
    for asked in current(session):
        latest = asked.ballots.get(said.person.id)
        if asked.number in command.numbers and latest and (latest.chooses or latest.from_prose):
            theirs = [
                old
                for old in asked.earlier_ballots
                if old.person == latest.person and old.at <= latest.at
            ]
            before = theirs[-1].but(at=said.at) if theirs and latest.from_prose else None
            restored[asked.number] = before or ballots.ballot_of(said)
    ballots.take(session, restored, show=False)
    if not restored:
        session.tell(said.person, line("You have no vote there to take back."))
    elif any(session.asked[n].ballots[said.person.id].at == said.at for n in restored):
        session.tell(said.person, line("Taken back."))


def enough(session: Session, said: Said, command: Command) -> None:
    flow_in_charge(session).enough(session)
    if command.name == "wrap up" and on_the_ballot(session):
        count(session)
    elif session.progress.enough and answerable(session):
        last = line("This is the last round. I infer no answers: give them, `accept` or `skip`.")
        session.acknowledge(said.person, last, ballots.where_things_stand(session))


def undo(session: Session, said: Said, command: Command) -> None:
    """Clear the open round's answers or, if it has none, reopen the round before it."""
    touched = any(asked.outcome for asked in current(session))
    if not touched and not rewind(session):
        session.tell(said.person, line("There is no round left to undo."))
        return
    assert session.round is not None
    questions = [asked for asked in current(session) if asked.live]
    for asked in questions:
        asked.reopen()
    session.round.notified, session.round.reminded = {}, []
    if not touched:
        session.round.sheets = []
    add_sheet(session, questions, _("Reopened"))


def rewind(session: Session) -> bool:
    """Go back to the moment before the last round closed."""
    checkpoint = session.checkpoint
    if checkpoint is None:
        return False
    withdraw(session)
    lifecycle.change(session, "reopened")
    session.cancel()
    session.round, session.progress = checkpoint.round, checkpoint.progress
    session.checkpoint = None
    return True


def correct(session: Session, said: Said, command: Command) -> None:
    if not command.rest:
        session.tell(said.person, line("Say what is wrong, like `correct: only for admins`."))
        return
    progress = session.progress
    if sum(map(len, (*progress.corrections, command.rest))) > 2 * TEXT_CHARS:
        session.tell(said.person, line("This session has grown too long. Please start a new one."))
        return
    progress.corrections.append(command.rest)
    link = link_to_message(session, said.message)
    correction = Constraint(type="user-override", value=command.rest, source="user")
    progress.constrain(correction.but(author=said.person.name, link=link))
    lifecycle.change(session, "reopened")
    if progress.stage == "opening":
        session.notice(
            line("Added to the context: {text}", text=clip(command.rest, 300)), to=said.person
        )
        return
    being_asked = (asked.question for asked in current(session) if asked.question.recorded)
    progress.queue += [Candidate(question=question, required=True) for question in being_asked]
    progress.queue = [waiting for waiting in progress.queue if waiting.question.authority]
    withdraw(session)
    session.cancel()
    session.checkpoint = None
    progress.decisions = [made for made in progress.decisions if made.source == "user"]
    progress.challenged = [made.supersedes for made in progress.decisions if made.supersedes]
    progress.gate = GateProgress(scope_waived=progress.gate.scope_waived)
    progress.unresolved, progress.enough = [], False
    progress.enter(main_flow(session).first_stage)
    session.notice(line("Corrected: {text}", text=clip(command.rest, 300)), to=said.person)


def amend(session: Session, said: Said, command: Command) -> None:
    if reopen(session, said, command) and command.answer and not said.card:
        session.progress.begun = True
        flow_in_charge(session).begin(session)
        for asked in current(session)[:1]:
            if not asked.question.authority:
                ballot = ballot_naming(asked, said, command)
                # They have given the answer. Without one, the question goes back to the vote.
                ballots.take(session, {asked.number: ballot}, show=False, overrule=is_vote(session))


def ballot_naming(asked: Asked, said: Said, command: Command) -> Ballot:
    """For the options with those labels, or else in those words."""
    question, answer = asked.question, command.answer
    letters = {x: x for x in question.letters}
    letters |= {bare(question.option(x).label): x for x in question.letters}
    named = picks_in(answer, (option.label for option in question.options))
    picks = {letters.get(bare(label), "") for label in named}
    ballot = ballots.ballot_of(said).but(reason=command.reason)
    if "" in picks or len(picks) > question.max_picks:
        return ballot.but(text=answer)
    return ballot.but(picks=tuple(sorted(picks)))


def ask_more(session: Session, said: Said, command: Command) -> None:
    if not main_flow(session).ask_more(session):
        session.tell(said.person, line("This session has finished. `help` lists what works."))


def hand_over(session: Session, said: Said, command: Command) -> None:
    successor = said.person if command.rest in ("me", "@me") else next(iter(said.mentions), None)
    previous, willing = session.people[session.decider], may(session, said, "steer")
    if successor is None:
        session.tell(said.person, line("Mention the new decider: `decider @person`."))
        return
    if not willing and successor.id != said.person.id:
        session.tell(said.person, line("Take over yourself first: `decider me`."))
    elif successor.id != session.decider:
        at = iso_time(session.now)
        session.handovers.append(
            Handover(previous=previous, next=successor.name, at=at, taken_over=not willing)
        )
        if willing and session.keeper == session.decider:
            session.keeper = successor.id
        ousted = () if willing else (session.person(session.decider),)
        session.decider, session.decider_seen_at = successor.id, session.now
        news = line(
            "The decider is now {name}, in place of {old}.", name=successor.name, old=previous
        )
        session.show(note(news).but(notify=ousted))
