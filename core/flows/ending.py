"""The end: the summary card, the artifact, and where it can go from there."""

from collections.abc import Iterator

from core.artifacts.build import build_artifact
from core.artifacts.exports import FORMATS, export
from core.artifacts.labels import topic_label
from core.base.words import clip
from core.cards.parts import (
    Button,
    Card,
    Control,
    File,
    Line,
    Menu,
    MenuItem,
    Section,
    TextBox,
    bold,
    code,
    italic,
    section,
    spans,
)
from core.flows.base import Flow
from core.flows.modes import main_flow
from core.locales import _, line
from core.parsing.commands import Command
from core.state import lifecycle
from core.state.artifact import Artifact, Decision, FullName
from core.state.coverage import uncovered
from core.state.effects import HandOff, Supersede
from core.state.events import Said
from core.state.options import GITHUB, Destination
from core.state.session import Session

LISTED = 15


class Ending(Flow):
    def begin(self, session: Session) -> None:
        flow = main_flow(session)
        if session.artifact:
            session.retire(_key(session.artifact))
        artifact = session.artifact = flow.completed(session, build_artifact(session))
        lifecycle.change(session, "finished")
        session.cancel()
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
                sections=(*_summary(artifact), *closing, next_step),
                files=files_of(session, artifact),
            )
        )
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


def files_of(session: Session, artifact: Artifact) -> tuple[File, ...]:
    name = f"clarify-{artifact.slug}"
    return (
        File(name=f"{name}.json", path=f".{name}.json", content=artifact.to_json()),
        File(name=f"{name}.md", path=f".{name}.md", content=export(artifact, "markdown")),
        *main_flow(session).documents(session, artifact),
    )


def export_as(session: Session, said: Said, command: Command) -> None:
    assert session.artifact is not None
    if command.rest not in FORMATS:
        formats = code(", ".join(FORMATS))
        session.tell(said.person, line("Name a format, as in `export csv`: {all}", all=formats))
        return
    name = f"clarify-{session.artifact.slug}{FORMATS[command.rest]}"
    file = File(name=name, path=name, content=export(session.artifact, command.rest))
    caption = section(line("The record as {format}.", format=command.rest))
    session.reply(said.person, Card(sections=(caption,), files=(file,)))


def hand_off(session: Session, said: Said, command: Command) -> None:
    """`send owner/repo` names a repository outright; `send github` means the session's own."""
    assert session.artifact is not None
    version, known = session.artifact.data.version, session.options.destinations
    named = (to for to in known if command.rest in (to.name, to.repository.casefold()))
    if (to := next(named, None)) is None and ("/" in command.rest or command.rest == GITHUB):
        to = Destination(
            name=GITHUB, description="", repository=command.rest if "/" in command.rest else ""
        )
    if to is None:
        session.tell(said.person, line("No destination is called {name}.", name=command.rest))
        return
    effect_id = f"handoff-{to.name if to in known else command.rest}-v{version}"
    if said.card not in ("", _key(session.artifact)):
        session.tell(said.person, line("That is an earlier version. Use the newest card."))
    elif effect_id in session.handed_off:
        where = session.handed_off[effect_id] or command.rest
        session.tell(said.person, line("That has been sent already: {where}", where=where))
    elif effect_id not in session.pending:
        session.drop(effect_id)
        session.start(
            HandOff(id=effect_id, destination=to.name, repository=to.repository, version=version)
        )


def is_current(session: Session, effect: HandOff) -> bool:
    return session.artifact is not None and effect.version == session.artifact.data.version


def decision_line(decision: Decision) -> Line:
    remarks = []
    if decision.source != "user":
        remarks.append(_("recommended, not confirmed"))
    if decision.rule == "overrule":
        remarks.append(_("overruled by {name}", name=decision.decided_by))
    if dissent := decision.dissent:
        names = clip(", ".join(vote.person for vote in dissent), 100)
        remarks.append(_("dissent: {names}", names=names))
    remark = italic(f"({'; '.join(remarks)})") if remarks else ""
    choice = clip(decision.choice, 300)
    return spans(code(decision.id), " ", bold(decision.area), f": {choice}", remark and " ", remark)


def _key(artifact: Artifact) -> str:
    return f"v{artifact.data.version}"


def _summary(artifact: Artifact) -> Iterator[Section]:
    data = artifact.data
    yield section(spans(data.input_summary))
    by_people = sum(decision.source == "user" for decision in data.decisions)
    heading = _(
        "Decisions: {all} ({people} from people, {model} from the model)",
        all=len(data.decisions),
        people=by_people,
        model=len(data.decisions) - by_people,
    )
    yield section(spans(bold(heading)), *map(decision_line, data.decisions))
    yield from _listing(_("Constraints"), [known.value for known in data.constraints])
    yield from _listing(_("Unresolved"), list(data.unresolved))
    yield from _listing(
        _("Relied on"), [f"{o.area}: {o.choice} ({o.name})" for o in data.relied_on]
    )
    yield section(*_facts(artifact))


def _listing(heading: str, entries: list[str]) -> Iterator[Section]:
    lines = [spans(f"• {clip(entry, 300)}") for entry in entries[:LISTED]]
    if len(entries) > LISTED:
        lines.append(line("and {count} more", count=len(entries) - LISTED))
    if lines:
        yield section(spans(bold(heading)), *lines)


def _facts(artifact: Artifact) -> Iterator[Line]:
    data, scope = artifact.data, artifact.scope
    if gaps := uncovered(data.coverage):
        yield line("Not fully covered: {topics}.", topics=", ".join(map(topic_label, gaps)))
    if used := data.research:
        yield line(
            "Research: {findings} findings, {conflicts} conflicts.",
            findings=used.findings,
            conflicts=used.conflicts,
        )
    if data.summarised:
        yield line("The input was long, so I worked from a summary of it.")
    size = {"small": _("small"), "medium": _("medium"), "large": _("large")}[scope.complexity]
    yield line(
        "Scope: {size} (files: about {files}, stories: {stories}). Route: `{route}`.",
        size=size,
        files=scope.files,
        stories=scope.stories,
        route=artifact.route_hint,
    )


def _next(session: Session, artifact: Artifact, *, recommend: bool) -> Section:
    routing = artifact.data.routing_decision
    route = routing.route if routing and recommend else ""
    destinations = sorted(session.options.destinations, key=lambda to: to.name != route)
    lines = [line("Next step: `{step}`", step=artifact.data.next_step)]
    controls: list[Control] = []
    for to in destinations:
        label = _("Send to {name}", name=to.repository or to.name)
        controls.append(Button(label=label, says=f"send {to.name}", primary=to.name == route))
        if to.name == route:
            lines.append(
                line("Recommended: `send {name}`. {why}", name=to.name, why=to.description)
            )
    formats = tuple(MenuItem(label=name, value=name) for name in FORMATS)
    controls.append(Menu(label=_("Export"), says="export", items=formats))
    controls.append(TextBox(label=_("Amend…"), says=""))
    if artifact.data.decisions:
        lines.append(line("To reopen a decision: `amend D-001`."))
    return section(*lines, controls=tuple(controls))
