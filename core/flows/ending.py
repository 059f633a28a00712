"""The end: the spec, the summary card, the artifact, and where it can go from there."""

from core.artifacts.build import build_artifact
from core.artifacts.exports import FORMATS, export
from core.artifacts.outline import Outline
from core.base.people import Person
from core.cards.parts import (
    Button,
    Card,
    Control,
    File,
    Menu,
    MenuItem,
    Section,
    TextBox,
    code,
    section,
)
from core.channels import destinations
from core.flows import result, writing
from core.flows.base import Flow
from core.flows.modes import main_flow
from core.locales import _, line
from core.parsing.commands import Command
from core.state import lifecycle
from core.state.artifact import Artifact, FullName
from core.state.effects import HandOff, Supersede
from core.state.events import Said
from core.state.options import GITHUB, Destination
from core.state.session import Session

MOST_REPOSTS = 5
"""For one version. Past that, the card and `export` alone follow people's late words."""
_HERE = "here"
_FOR_AGENTS = "spec-kit"


class Ending(Flow):
    def begin(self, session: Session) -> None:
        writing.begin(session)

    def poll(self, session: Session) -> None:
        if not writing.over(session):
            return
        flow, before = main_flow(session), session.artifact
        if before:
            session.retire(_key(before))
        artifact = session.artifact = flow.completed(session, build_artifact(session))
        session.progress.decisions, session.talk.touched = list(artifact.data.decisions), {}
        lifecycle.change(session, "finished")
        writing.cancel_calls(session)
        for key, failure in list(session.failures.items()):
            if isinstance(failure.effect, HandOff):
                session.drop(key)
        # Copies of other sessions' decisions would outlive a `forget` there.
        cited = {*session.progress.relied_on, *session.progress.challenged}
        session.material.earlier = tuple(o for o in session.material.earlier if o.name in cited)
        version = artifact.data.version
        closing = flow.closing(session)
        next_step = _next(session, artifact, recommend=not closing)
        session.show(
            Card(
                key=_key(artifact),
                title=_("Clarified") if version == 1 else _("Clarified, version {n}", n=version),
                sections=(*result.summary(artifact, before), *closing, next_step),
                files=files_of(session, artifact),
                notify=_voters(session, before),
            )
        )
        # A new decider might be a guest, whose changes must not reach GitHub unasked.
        if (ticket := _posted_on(session)) and not session.handovers:
            _send(session, ticket, GITHUB)
        for decision in artifact.data.decisions:
            if decision.supersedes:
                # The earlier session is told now, and `undo` could not take that back.
                session.checkpoint = None
                session.start(
                    Supersede(
                        id=f"supersede-{decision.id}",
                        earlier=decision.supersedes,
                        successor=str(FullName(session.id, decision.id)),
                        choice=decision.choice,
                        link=decision.link,
                    )
                )


def refresh(session: Session) -> None:
    """Bring the finished card up to date. Posted files cannot be edited, so some are replaced."""
    artifact, touched = session.artifact, session.talk.touched
    if not (artifact and touched and session.status == "finished"):
        return
    session.talk.touched, files = {}, files_of(session, artifact)
    if card := session.cards.get(_key(artifact)):
        parts = (result.with_decisions(part, artifact.data) for part in card.sections)
        session.show(card.but(sections=tuple(parts), files=files))
    moved = [made for made in artifact.data.decisions if touched.get(made.id)]
    keys = (f"{_key(artifact)}-again{number}" for number in range(MOST_REPOSTS))
    if moved and (key := next((key for key in keys if key not in session.cards), "")):
        news = line("The record of who stands where has changed. These files replace those above.")
        lines = (news, *map(result.decision_line, moved))
        session.show(Card(key=key, sections=(section(*lines),), files=files))


def files_of(session: Session, artifact: Artifact) -> tuple[File, ...]:
    name = f"clarify-{artifact.slug}"
    return (
        File(name=f"{name}.json", path=f".{name}.json", content=artifact.to_json()),
        File(name=f"{name}.md", path=f".{name}.md", content=export(artifact, "markdown")),
        *main_flow(session).documents(session, artifact),
    )


def export_as(session: Session, said: Said, command: Command) -> None:
    assert session.artifact is not None
    if command.rest == _HERE:
        title, parts = Outline(session.artifact).title, result.whole(session.artifact)
        session.reply(said.person, Card(title=title, sections=tuple(parts)))
        return
    if command.rest not in FORMATS:
        formats = code(", ".join(FORMATS))
        session.tell(said.person, line("Name a format, as in `export csv`: {all}", all=formats))
        return
    name = f"clarify-{session.artifact.slug}{FORMATS[command.rest]}"
    file = File(name=name, path=name, content=export(session.artifact, command.rest))
    caption = line("The record as {format}.", format=command.rest)
    if command.rest == _FOR_AGENTS:
        caption = line(
            "Give a coding agent this file, and say: “Build {name}. Ask before you rely on an "
            "assumption.”",
            name=name,
        )
    session.reply(said.person, Card(sections=(section(caption),), files=(file,)))


def hand_off(session: Session, said: Said, command: Command) -> None:
    """`send owner/repo` names a repository outright; `send github` means the session's own."""
    assert session.artifact is not None
    known = session.options.destinations
    named = (
        to
        for to in known
        if command.rest == to.name or (to.name, to.repository.casefold()) == (GITHUB, command.rest)
    )
    if (to := next(named, None)) is None and ("/" in command.rest or command.rest == GITHUB):
        to = Destination(
            name=GITHUB, description="", repository=command.rest if "/" in command.rest else ""
        )
    if to is None:
        session.tell(said.person, line("No destination is called {name}.", name=command.rest))
        return
    name = to.name if to in known else command.rest
    where = session.handed_off.get(_sending(name, session.artifact.data.version))
    if said.card not in ("", _key(session.artifact)):
        session.tell(said.person, line("That is an earlier version. Use the newest card."))
    elif where is not None:
        text = line("That has been sent already: {where}", where=where or command.rest)
        session.tell(said.person, text)
    else:
        _send(session, to, name)


def _sending(name: str, version: int) -> str:
    return f"handoff-{name}-v{version}"


def _send(session: Session, to: Destination, name: str) -> None:
    assert session.artifact is not None
    version = session.artifact.data.version
    if (effect_id := _sending(name, version)) not in session.pending:
        session.drop(effect_id)
        sending = HandOff(id=effect_id, destination=to.name, version=version)
        session.start(sending.but(repository=to.repository, issue=to.issue))


def _posted_on(session: Session) -> Destination | None:
    """The session's ticket, if an earlier version stands there as a comment."""
    assert session.artifact is not None
    earlier = (_sending(GITHUB, version) for version in range(session.artifact.data.version))
    tickets = (to for to in session.options.destinations if to.issue)
    return next(tickets, None) if session.handed_off.keys() & earlier else None


def is_current(session: Session, effect: HandOff) -> bool:
    return session.artifact is not None and effect.version == session.artifact.data.version


def _key(artifact: Artifact) -> str:
    return f"v{artifact.data.version}"


def _voters(session: Session, before: Artifact | None) -> tuple[Person, ...]:
    """Those who had a say in a decision that has now changed, but for the decider."""
    assert session.artifact is not None
    pairs = result.changed(before.data, session.artifact.data) if before else []
    names = {vote.person for old, _new in pairs for vote in old.votes}
    names |= {old.decided_by for old, _new in pairs}
    told = (who for who, name in session.people.items() if name in names)
    return tuple(session.person(who) for who in told if who != session.decider)


def _next(session: Session, artifact: Artifact, *, recommend: bool) -> Section:
    data, routing = artifact.data, artifact.data.routing_decision
    route = routing.route if routing and recommend else ""
    lines, controls = [], list[Control]()
    if writing.failed(session):
        lines.append(line("The decisions stand, but I could not write the spec. `retry` does."))
    if (ticket := _posted_on(session)) and session.handovers:
        lines.append(line("{issue} still shows an earlier version.", issue=ticket.issue))
    if session.place.platform == "terminal":
        lines.append(line("Next step: `{step}`", step=data.next_step))
    for to in sorted(session.options.destinations, key=lambda to: to.name != route):
        label = destinations.label(to)
        controls.append(Button(label=label, says=f"send {to.name}", primary=to.name == route))
        if to.name == route:
            lines.append(
                line("Recommended: `send {name}`. {why}", name=to.name, why=to.description)
            )
    hints = []
    if data.spec:
        controls.append(Button(label=_("Read it all"), says=f"export {_HERE}"))
        hints.append(line("`export here` shows the whole spec, with its acceptance tests."))
    controls.append(Button(label=_("For a coding agent"), says=f"export {_FOR_AGENTS}"))
    if data.decisions:
        controls.append(result.amend_menu(data.decisions))
        hints.append(line("To reopen a decision: `amend D-001`."))
    formats = tuple(MenuItem(label=name, value=name) for name in FORMATS)
    controls.append(Menu(label=_("Export"), says="export", items=formats))
    controls.append(TextBox(label=_("Correct something…"), says="correct:", lesser=True))
    # In chat the hints would only repeat the buttons beneath them.
    return section(
        *lines, notes=hints if session.place.platform == "terminal" else (), controls=controls
    )
