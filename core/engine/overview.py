"""The cards that describe a session as a whole."""

import math
from collections.abc import Iterator

from core.base.words import clip
from core.cards.parts import ROOT, Card, Line, Section, code, italic, section, spans
from core.flows.ending import decision_line
from core.flows.modes import main_flow
from core.locales import _, line
from core.parsing.commands import COMMANDS
from core.rounds.ballots import where_things_stand
from core.rounds.standing import names_of, waited_for
from core.state.effects import Read
from core.state.permissions import ALLOWED, Role
from core.state.session import Session

SHOWN_REQUEST_CHARS = 1_500
SHOWN_LOOKS = 6


def root_card(session: Session) -> Card:
    starter, decider = session.people[session.starter], session.people[session.decider]
    who = _(
        "Asked by {asker}. Decider: {decider}.", asker=session.agent or starter, decider=decider
    )
    request = section(spans(clip(session.request or session.title, SHOWN_REQUEST_CHARS)))
    progress = (*main_flow(session).headline(session), *_reading(session))
    footer = section(spans(italic(f"{who} {status_label(session)}")), aside=True)
    return Card(
        key=ROOT, title=_("Clarify"), sections=(request, *progress, footer), live=bool(progress)
    )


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
