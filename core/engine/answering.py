"""Replies that answer questions, whether those are open or closed."""

import re
from collections.abc import Iterable

from core.answers import Parsed
from core.base.limits import ROUND_SIZE
from core.base.words import clip, word_count
from core.cards.parts import Line, spans
from core.engine import commands
from core.flows import points
from core.flows.modes import main_flow
from core.locales import _, line
from core.parsing.commands import Command
from core.rounds import afterwards, ballots, overrules
from core.rounds.record import answer_to, revised
from core.rounds.standing import answerable, current, numbers_of
from core.rounds.steering import shows_reply
from core.state.artifact import Decision
from core.state.events import Said
from core.state.permissions import may
from core.state.questions import Asked, Ballot
from core.state.session import Session

_BECAUSE = re.compile(r"\A\s*(?:because\b|因为)[\s:,：，]*", re.IGNORECASE)
_NO_REASON = re.compile(
    r"[?？]|\A\W*(?:(?:thanks?|thx|cheers|ok|okay|great)\b|谢谢|好的)", re.IGNORECASE
)


def answer(session: Session, said: Said, parsed: Parsed, *, overrule: bool = False) -> None:
    problems = [spans(problem.message) for problem in parsed.problems[:ROUND_SIZE]]
    take(session, said, ballots.ballots_in(parsed, said), problems, overrule=overrule)


def take(
    session: Session,
    said: Said,
    cast: dict[int, Ballot],
    problems: Iterable[Line] = (),
    *,
    overrule: bool = False,
) -> None:
    for number, ballot in list(cast.items()):
        if session.asked[number].has_later_word(ballot):
            del cast[number]
            session.asked[number].keep(ballot)
    in_round = session.round.numbers if session.round else []
    now = {number: ballot for number, ballot in cast.items() if number in in_round}
    confirmed = any(ballot.from_prose for ballot in now.values())
    show = overrule or confirmed or shows_reply(session, said)
    ballots.take(session, now, show=show, overrule=overrule, seen=confirmed)
    problems = list(problems)
    for number in sorted(cast.keys() - now.keys()):
        late = _answer_late(session, said, session.asked[number], cast[number], overrule=overrule)
        problems += late
    if problems:
        session.tell(said.person, *problems[: 2 * ROUND_SIZE])


def overrule(session: Session, said: Said, command: Command) -> None:
    parsed = ballots.parse_ruling(session, command)
    if parsed.is_talk:
        session.tell(said.person, line("Write it like `overrule 1b because …`."))
    else:
        answer(session, said, parsed, overrule=True)


def amend(session: Session, said: Said, command: Command) -> None:
    """A finished session is reopened. In a running one, the decision changes where it stands."""
    progress = session.progress
    made = progress.decision(f"D-{command.numbers[0]:03}") if command.numbers else None
    live = (it for it in session.asked.values() if it.live)
    asked = next((it for it in live if made and it.decision == made.id), None)
    # A second change may come while the record is being written for the first.
    is_late = progress.stage == "ending" or (session.artifact and progress.stage != "main")
    is_writing = is_late and main_flow(session).revises_in_place
    is_reopened = made and any(it.question.tag == made.id for it in current(session))
    if session.status == "finished":
        commands.amend(session, said, command)
    elif (
        not made or made.permission or is_reopened or (progress.stage == "amend" and not is_writing)
    ):
        session.tell(said.person, line("That works once the session has finished."))
    elif asked and not is_writing:
        ballot = commands.ballot_naming(asked, said, command)
        take(session, said, {asked.number: ballot}, overrule=True)
    else:
        choice = asked and asked.wording_of(commands.ballot_naming(asked, said, command))
        new = Decision(
            area=made.area,
            choice=choice or command.answer,
            reasoning=command.reason or _("No reason was given."),
            reasoning_by="people" if command.reason else "nobody",
            reason_from=said.person.name * bool(command.reason),
            source="user",
            question=made.question,
            options=made.options,
            topic=made.topic,
            decided_by=said.person.name,
            link=points.link_to_message(session, said.message),
        )
        rejected = tuple(it.label for it in new.options if it.label not in new.picked)
        _revise(session, made.id, new.but(rejected=rejected))
        now = f" {made.id} {made.area}: {clip(new.choice, 300)}"
        session.notice(spans(*line("Changed:"), now), to=session.actor)


def gives_reason(session: Session, said: Said) -> bool:
    """After an overrule: `because …`, or the decider's next sentence if it can be nothing else."""
    if not (overruled := overrules.unexplained(session, said.person.id)):
        return False
    if _BECAUSE.match(said.text):
        return True
    is_statement = word_count(said.text) >= 3 and not _NO_REASON.search(said.text)
    expected = overruled[0].why_is_next and not (answerable(session) or session.offer)
    is_talk = expected and ballots.parse(session, said.text).is_talk
    return is_talk and is_statement and not (said.addressed or said.mentions)


def moves_on(session: Session, said: Said) -> None:
    for asked in overrules.unexplained(session, said.person.id):
        asked.why_is_next &= asked.why_asked_at == session.now


def give_reason(session: Session, said: Said) -> None:
    if reason := _BECAUSE.sub("", said.text).strip():
        overruled = overrules.unexplained(session, said.person.id)
        for asked in overruled:
            overrules.add_reason(session, asked, reason)
        noted = line(
            "That is on record as your reason for {numbers}.", numbers=numbers_of(overruled)
        )
        session.tell(said.person, noted)


def _answer_late(
    session: Session, said: Said, asked: Asked, ballot: Ballot, *, overrule: bool
) -> list[Line]:
    """The decider may change a closed answer. A late click is more likely a slip than that."""
    meant = may(session, said, "steer") and not said.card and ballot.chooses
    valid = asked.live and (asked.question.takes_text or not ballot.text)
    finished = session.status == "finished"
    if meant and valid and (overrule or not finished) and _change(session, asked, ballot):
        overrules.ask_why(session, asked)
        return []
    was = asked.outcome
    repeats = was and was.by == ballot.person and was.picks == ballot.picks
    # A reason makes a new version, so somebody who was only consulted gives just one.
    if was and repeats and ballot.reason and (may(session, said, "steer") or not was.reason):
        overrules.add_reason(session, asked, ballot.reason)
        return [line("That is on record as your reason for {numbers}.", numbers=asked.number)]
    closed = line("Question {number} is closed.", number=asked.number)
    if not (was and was.by == ballot.person):
        closed = afterwards.keep_late(session, asked, ballot) or closed
    if asked.decision and session.progress.decision(asked.decision):
        hint = line("Once finished, the decider can reopen it: `amend {id}`.", id=asked.decision)
        return [closed, hint]
    return [closed]


def _change(session: Session, asked: Asked, ballot: Ballot) -> bool:
    was, progress = asked.outcome, session.progress
    if was and (was.picks, was.text) == (ballot.picks, ballot.text):
        return False
    old = progress.decision(asked.decision)
    just_rewound = session.round is not None and asked.number in session.round.numbers
    in_last_round = session.checkpoint and asked.number in session.checkpoint.round.numbers
    in_place = bool(old) and progress.stage == "main" and main_flow(session).revises_in_place
    loses_answers = any(later.ballots or later.outcome for later in current(session))
    if not (
        just_rewound
        or in_place
        or (in_last_round and not loses_answers and commands.rewind(session))
    ):
        return False
    asked.outcome = ballots.ruling(asked, ballot)
    if was and was.by == ballot.person and was.rule in ("decider", "accepted"):
        asked.cast(ballot)
        asked.outcome = asked.outcome.but(rule="decider")
    if old and in_place and not just_rewound:
        _revise(session, asked.decision, answer_to(session, asked).decision)
    changed = spans(*line("Changed:"), " ", *ballots.echo(asked, ballot))
    session.notice(changed, to=session.person(ballot.person))
    return True


def _revise(session: Session, decision_id: str, new: Decision) -> None:
    """Change the decision where it stands, and in the copy that `undo` would bring back."""
    for progress in session.all_progress:
        if old := progress.decision(decision_id):
            progress.replace(revised(old, new))
            if progress.motivation == old.choice:
                progress.motivation = new.choice
    if session.progress.stage not in ("amend", "ending"):
        main_flow(session).revised(session)
