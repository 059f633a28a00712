"""The cards that describe a session as a whole."""

import math
from collections.abc import Iterator

from core.base.words import clip
from core.cards.parts import ROOT, Card, Line, Section, TextBox, bold, code, dotted, section, spans
from core.flows.modes import main_flow
from core.flows.result import decision_line
from core.locales import _, line
from core.parsing.commands import COMMANDS
from core.rounds.ballots import where_things_stand
from core.rounds.cards import closing_time
from core.rounds.question_card import FEW_VOTERS
from core.rounds.standing import is_vote, names_of, on_the_ballot, waited_for
from core.state.artifact import Artifact
from core.state.effects import Read
from core.state.permissions import ALLOWED, Role
from core.state.session import Session

SHOWN_REQUEST_CHARS = 1_500
HEADLINE_CHARS = 150
SHOWN_LOOKS = 6
SHOWN_DECISIONS = 8


def root_card(session: Session) -> Card:
    """Where things stand, and at the end the outcome: the channel sees no other card."""
    # "Can you sort this out?" in the midst of a thread says nothing of the work.
    named = session.progress.title if session.material.conversation else ""
    request = clip(named or session.request or session.title, SHOWN_REQUEST_CHARS)
    brief = len(request) <= HEADLINE_CHARS
    asker, decider = session.agent or session.people[session.starter], session.decider
    who = dotted(
        line("Asked by {name}", name=asker),
        line("{name} decides", name=session.people[decider])
        if session.agent or decider != session.starter
        else (),
    )
    parts = (
        section(spans(bold(request) if brief else request), notes=[who]),
        _now(session).but(recap=True),
        *main_flow(session).headline(session),
        *_groundwork(session),
        *_news(session),
        *_reading(session),
    )
    return Card(key=ROOT, sections=parts, live=True)


def _now(session: Session) -> Section:
    if session.status == "finished" and session.artifact:
        return _outcome(session, session.artifact)
    if session.status != "active":
        return section(spans(status_label(session)))
    if any(not failure.retry_at for failure in session.failures.values()):
        return section(line("⚠ Something failed. See the thread."))
    waiting = waited_for(session)
    if is_vote(session) and on_the_ballot(session):
        # Naming a crowd would cost an edit for every vote.
        if not session.participants or len(waiting) > FEW_VOTERS:
            return section(dotted(line("Vote in the thread"), closing_time(session)))
    elif not waiting:
        return section(line("Working on it…"))
    names = line("Waiting for {names}", names=names_of(session, waiting)) if waiting else ()
    return section(dotted(names or line("Working on it…"), closing_time(session)))


def _outcome(session: Session, artifact: Artifact) -> Section:
    made = [it for it in artifact.data.decisions if it.source == "user" and not it.superseded_by]
    lines = [spans(f"✓ {it.area}: ", bold(clip(it.choice, 150))) for it in made[:SHOWN_DECISIONS]]
    if len(made) > SHOWN_DECISIONS:
        lines.append(line("and {count} more", count=len(made) - SHOWN_DECISIONS))
    left = len(artifact.data.unresolved)
    rest = dotted(line("Finished"), line("{count} still open", count=left) if left else ())
    return section(
        *lines or [spans(clip(artifact.data.input_summary, 300))],
        notes=[rest],
        controls=[] if _shows_groundwork(session) else [_correct()],
    )


def _shows_groundwork(session: Session) -> bool:
    """After a round the outcome takes its place. With none, it is most of the outcome."""
    progress = session.progress
    if session.status == "closed" or session.because == "forgetting":
        return False
    begun = progress.stage not in ("opening", "gate") and bool(progress.assumptions)
    asked = progress.rounds or progress.interview or progress.brainstorm
    return begun and (session.unfinished or not asked)


def _groundwork(session: Session) -> Iterator[Section]:
    progress = session.progress
    if _shows_groundwork(session):
        assumed = [spans(entry) for entry in progress.assumptions]
        yield section(*_listed(line("I am assuming:"), assumed), controls=[_correct()])
    if progress.code_facts and session.unfinished and session.because != "forgetting":
        facts = [spans(f"{it.text} ", code(it.place)) for it in progress.code_facts]
        yield section(*_listed(line("The code settles this:"), facts), aside=True)


def _listed(heading: Line, entries: list[Line]) -> list[Line]:
    if len(entries) == 1:
        return [spans(*heading, " ", *entries[0])]
    return [heading, *(spans("• ", *entry) for entry in entries)]


def _correct() -> TextBox:
    return TextBox(label=_("Correct…"), says="correct:")


def _news(session: Session) -> Iterator[Section]:
    """A section each, since a terminal prints those that are new."""
    if session.status != "closed":
        yield from (section(notice, aside=True) for notice in session.notices)


def _reading(session: Session) -> Iterator[Section]:
    project = session.material.project
    looks = [each.look for each in project.looked] if project else []
    looks += [look for it in session.pending.values() if isinstance(it, Read) for look in it.looks]
    names = dict.fromkeys(
        clip(f"“{look.search}”" if look.search else look.path, 60) for look in looks
    )
    if names and session.unfinished:
        yield section(
            line("Reading: {names}", names=", ".join([*names][-SHOWN_LOOKS:])), aside=True
        )


def status_label(session: Session) -> str:
    return {
        "active": _("In progress."),
        "paused": _("Paused."),
        "stopped": _("Stopped; it can be resumed."),
        "finished": _("Finished."),
        "closed": _("Closed."),
    }[session.status]


def status_card(session: Session) -> Card:
    decided = [section(*map(decision_line, made)) for made in [session.progress.decisions] if made]
    sections = (section(*_standing(session)), *decided, *main_flow(session).details(session))
    return Card(title=_("Status"), sections=sections)


def pause_line(session: Session) -> Line:
    until = max(failure.retry_at for failure in session.failures.values())
    return line(
        "⏳ The model's service asks for a pause. I go on by myself in {seconds} s.",
        seconds=max(1, math.ceil(round(until - session.now, 3))),
    )


def thread_help() -> tuple[Line, ...]:
    anyone, decider, afterwards = list[str](), list[str](), list[str]()
    for spec in filter(lambda spec: spec.usage, COMMANDS.values()):
        if spec.needs == "finished" or spec.action == "forget":
            afterwards.append(spec.usage)
        else:
            (anyone if Role.ANYONE in ALLOWED[spec.action] else decider).append(spec.usage)
    groups = {_("Anyone: "): anyone, _("The decider: "): decider, _("Once finished: "): afterwards}
    return (
        line("Answer: `1a 2bc`, `1a because …`, `2: your own words`, `3 not sure`."),
        *(
            spans(who, *[p for u in usages for p in (", ", code(u))][1:])
            for who, usages in groups.items()
        ),
    )


def _standing(session: Session) -> Iterator[Line]:
    decider = session.people[session.decider]
    yield spans(status_label(session), " ", *line("Decider: {name}.", name=decider))
    if session.round:
        yield where_things_stand(session)
    if session.unfinished and (waiting := waited_for(session)):
        yield line("Waiting for {names}.", names=names_of(session, waiting))
    if session.pending:
        yield line("I am working on it.")
    if session.retry_at:
        yield pause_line(session)
    for cause in dict.fromkeys(f.cause for f in session.failures.values() if not f.retry_at):
        yield spans(f"⚠ {cause} ", *line("Type `retry` to try again."))
