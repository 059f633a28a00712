"""What time does to a session: notices, reminders, deadlines and expiry."""

from core.cards.parts import note
from core.locales import line
from core.rounds.asking import withdraw
from core.rounds.cards import show_round
from core.rounds.counting import count
from core.rounds.standing import answerable, is_vote, on_the_ballot, waited_for
from core.state import lifecycle
from core.state.effects import CatchUp, Recover
from core.state.options import DAY
from core.state.session import Session

REREAD_SECONDS = 300


def notify(session: Session) -> None:
    """Ping whoever is newly waited for, once a round, on its own card if that is new."""
    round_ = session.round
    if round_ is None:
        return
    is_new = bool(round_.sheets) and round_.sheets[-1].fresh
    round_.sheets = [sheet.but(fresh=False) for sheet in round_.sheets]
    if session.status != "active" or session.alone:
        return
    waiting = {p: ns for p, ns in waited_for(session).items() if p not in round_.notified}
    round_.notified |= dict.fromkeys(waiting, session.now)
    team_votes = is_vote(session) and session.participants and on_the_ballot(session)
    if not team_votes or session.last_actor == session.decider:
        # Somebody who has just spoken is still here.
        waiting.pop(session.last_actor, None)
    if is_new:
        people = tuple(map(session.person, sorted(waiting)))
        round_.sheets[-1] = round_.sheets[-1].but(notify=people)
        show_round(session)
    else:
        # An edit pings nobody. Those whom a new option called back have had their ping.
        recalled = {person for asked in answerable(session) for person in asked.recalled}
        _ping(session, {p: ns for p, ns in waiting.items() if p not in recalled}, reminder=False)


def next_alarm(session: Session) -> float | None:
    """When the session next needs a `Tick`."""
    if not session.unfinished:
        return None
    alarms = [session.idle_until, session.retry_at or session.idle_until]
    if session.talk.unread and session.talk.due:
        alarms.append(session.talk.due)
    if _clock_runs(session) and session.round:
        alarms += _reminders(session).values()
        if _has_deadline(session):
            alarms.append(session.round.deadline)
    return min(alarms)


def tick(session: Session) -> None:
    for key, failure in list(session.failures.items()):
        if 0 < failure.retry_at <= session.now:
            session.drop(key)
            session.start(failure.effect)
    if session.is_doing(Recover) and session.now >= session.idle_until:
        session.active_at = session.now
    elif session.unfinished and session.now >= session.idle_until:
        _expire(session)
    elif _clock_runs(session) and session.round:
        if _has_deadline(session) and session.now >= session.round.deadline:
            # What was typed while the bot was away may never have been sent to it.
            if session.place.platform != "terminal":
                session.start(CatchUp())
            else:
                pass_deadline(session)
            return
        due = [person for person, at in _reminders(session).items() if at <= session.now]
        session.round.reminded += due
        waiting = waited_for(session)
        _ping(session, {person: waiting[person] for person in due}, reminder=True)


def put_off(session: Session, cause: str) -> None:
    """The thread could not be read, so the vote cannot be counted yet."""
    if session.round:
        session.round.deadline = max(session.round.deadline, session.now + REREAD_SECONDS)
        notice = line("I count the vote once I can read the thread. {why}", why=cause)
        session.show(note(notice).but(key=f"unread{session.round.numbers[0]}"))


def _clock_runs(session: Session) -> bool:
    return session.status == "active" and not session.is_doing(CatchUp, Recover)


def _has_deadline(session: Session) -> bool:
    held = any(asked.held_for for asked in answerable(session))
    return held or (is_vote(session) and bool(on_the_ballot(session)))


def _reminders(session: Session) -> dict[str, float]:
    assert session.round is not None
    waiting = waited_for(session).keys() - set(session.round.reminded)
    return {
        person: (at + session.options.deadline_from(at)) / 2
        for person, at in session.round.notified.items()
        if person in waiting
    }


def _ping(session: Session, waiting: dict[str, list[int]], *, reminder: bool) -> None:
    if not waiting:
        return
    numbers = ", ".join(map(str, sorted(set[int]().union(*waiting.values()))))
    if reminder:
        text = line("A reminder: your answer to {numbers} is still wanted.", numbers=numbers)
    else:
        text = line("Your answer is wanted on {numbers}.", numbers=numbers)
    session.show(note(text).but(notify=tuple(map(session.person, sorted(waiting)))))


def pass_deadline(session: Session) -> None:
    if session.status != "active" or not session.round or session.now < session.round.deadline:
        return
    for asked in answerable(session):
        if asked.held_for:
            name, asked.held_for = session.people[asked.held_for], ""
            session.round.notified.pop(session.decider, None)
            session.say(
                line(
                    "{name} has not answered {number}, so it is no longer held.",
                    name=name,
                    number=asked.number,
                )
            )
    questions = on_the_ballot(session)
    if not (questions and is_vote(session)):
        return
    if any(asked.choices or asked.is_run_off for asked in questions):
        count(session, at_deadline=True)
    else:
        lifecycle.change(session, "no votes")
        session.say(
            line("Nobody voted by the deadline, so nothing is decided and I have paused."),
            line("A vote, or `resume`, starts the clock again."),
        )


def _expire(session: Session) -> None:
    withdraw(session)
    session.drop_all()
    days = session.options.idle_limit / DAY
    if session.artifact:
        lifecycle.change(session, "left as it was")
        session.checkpoint = None
        session.progress.decisions = list(session.artifact.data.decisions)
        session.progress.constraints = list(session.artifact.data.constraints)
        session.say(line("Nothing happened for {days:g} days; the last record stands.", days=days))
    else:
        lifecycle.change(session, "expired")
        session.say(line("This session has expired after {days:g} idle days.", days=days))
