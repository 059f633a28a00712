"""What the thread is shown of a result. It has to read well on a phone."""

from collections.abc import Container, Iterable, Iterator, Sequence

from core.artifacts.labels import action_label, complexity_label
from core.artifacts.outline import Outline
from core.base.words import clip
from core.cards.parts import Line, Menu, MenuItem, Section, bold, code, italic, section, spans
from core.locales import _, line
from core.state.artifact import Artifact, Data, Decision, FilePlan, Statement
from core.state.questions import plus_and_without

LISTED = 12
WHOLE = 100
LINE_CHARS = 400


def summary(artifact: Artifact, before: Artifact | None) -> Iterator[Section]:
    """A first version leads with the spec, and a later one with what has changed."""
    data, outline = artifact.data, Outline(artifact)
    title = spans(bold(outline.title)) if data.spec else ()
    yield section(title, spans(data.input_summary))
    if before:
        yield from _changes(before.data, data)
    if data.spec and not (before and before.data.spec):
        # The decisions are listed below, so a requirement that only repeats one is left out.
        repeats = {f"{made.area}: {made.choice}" for made in data.decisions}
        yield from _spec(outline, LISTED, repeats)
    else:
        # One that the spec now rests on has just been listed as a change.
        old = {each.text for each in Outline(before).spec.statements} if before else set()
        fresh = (each for each in outline.spec.statements if each.text not in old)
        cited = {name for each in fresh for name in each.sources}
        uncited = (c for n, c in enumerate(data.constraints, 1) if f"C-{n}" not in cited)
        new = (c for c in uncited if not (before and c in before.data.constraints))
        yield from _listing(_("Constraints"), (_bullet(c.value) for c in new))
    yield from _listing(_("Unresolved"), map(_bullet, data.unresolved))
    if data.unresolved:
        yield section(line("Mention me with an answer, and I will add it."), aside=True)
    if data.decisions:
        yield section(*_decided(data), aside=bool(data.spec))
    earlier = (_bullet(f"{old.area}: {old.choice} ({old.name})") for old in data.relied_on)
    yield from _listing(_("Relied on"), earlier)
    if facts := list(_facts(artifact)):
        yield section(*facts, aside=True)


def with_decisions(part: Section, data: Data) -> Section:
    """The section as it would now be, if it is the list of decisions."""
    lines = _decided(data)
    return part.but(lines=lines) if part.lines[:1] == lines[:1] else part


def _decided(data: Data) -> tuple[Line, ...]:
    by_people = sum(decision.source == "user" for decision in data.decisions)
    heading = _(
        "Decisions: {all} ({people} from people, {model} from the model)",
        all=len(data.decisions),
        people=by_people,
        model=len(data.decisions) - by_people,
    )
    return (spans(bold(heading)), *map(decision_line, data.decisions))


def whole(artifact: Artifact) -> Iterator[Section]:
    data, outline = artifact.data, Outline(artifact)
    yield section(spans(data.input_summary), spans(data.motivation))
    yield from _spec(outline, WHOLE)
    yield from _listing(_("Edge cases"), map(_stated, _firm(outline.spec.edge_cases)), WHOLE)
    tests = (*map(outline.told, outline.spec.acceptance), *data.success_criteria)
    yield from _listing(_("Done when"), (spans(f"• {test}") for test in tests), WHOLE)
    yield from _listing(_("Unresolved"), map(_bullet, data.unresolved), WHOLE)
    yield from _listing(_("Not covered"), map(_bullet, outline.gaps), WHOLE)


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
    choice = clip(decision.meaning or decision.choice, 300)
    return spans(code(decision.id), " ", bold(decision.area), f": {choice}", remark and " ", remark)


def amend_menu(decisions: Iterable[Decision]) -> Menu:
    """The colon makes chat ask why."""
    items = (
        MenuItem(label=clip(f"{made.id} {made.area}", 75), value=f"{made.id}:")
        for made in decisions
    )
    return Menu(label=_("Change a decision"), says="amend", items=tuple(items))


def changed(before: Data, after: Data) -> list[tuple[Decision, Decision]]:
    was = {made.id: made for made in before.decisions}
    pairs = ((was.get(made.id), made) for made in after.decisions)
    return [(old, new) for old, new in pairs if old and new.history != old.history]


def _changes(before: Data, after: Data) -> Iterator[Section]:
    lines = []
    for old, new in changed(before, after):
        choices = f": {_difference(old, new)}"
        why = italic(f" “{clip(new.reasoning, 300)}”") if new.reasoning_by == "people" else ""
        lines.append(spans(code(new.id), " ", bold(new.area), choices, f" ({new.decided_by})", why))
    if before.spec and after.spec:
        for sign, ours, theirs in (
            (_("Now:"), after.spec, before.spec),
            (_("No longer:"), before.spec, after.spec),
        ):
            texts = {each.text for each in theirs.statements}
            for each in ours.statements:
                if each.text not in texts:
                    scope = f"{_('Out of scope')}: " if each in ours.out_of_scope else ""
                    lines.append(_stated(each, f"{sign} {scope}"))
    yield from _listing(_("What changed"), lines, 2 * LISTED)


def _difference(old: Decision, new: Decision) -> str:
    """Of a list, only the items that differ: its beginning would read the same twice."""
    more = "; ".join(item for item in new.picked if item not in old.picked)
    less = "; ".join(item for item in old.picked if item not in new.picked)
    if not ({*old.picked} & {*new.picked} and (more or less)):
        return f"{clip(old.choice, 200)} → {clip(new.choice, 200)}"
    return plus_and_without(clip(more, 300), clip(less, 300))


def _spec(outline: Outline, most: int, but: Container[str] = ()) -> Iterator[Section]:
    spec = outline.spec
    required = [each for each in _firm(spec.requirements) if each.text not in but]
    if len(required) > most + 1:
        # What somebody laid down must not be among those that the card has no room for.
        required.sort(key=lambda each: not any(name.startswith("C-") for name in each.sources))
    yield from _listing(_("Requirements"), map(_stated, required), most)
    yield from _listing(_("Out of scope"), map(_stated, _firm(spec.out_of_scope)), most)
    assumed = map(_bullet, (*outline.assumed, *outline.data.assumptions))
    yield from _listing(_("Assumed, since nobody said"), assumed, most)
    yield from _listing(_("In the code"), map(_file, spec.files), most)


def _firm(statements: Sequence[Statement]) -> Iterator[Statement]:
    return (each for each in statements if not each.assumed)


def _stated(statement: Statement, lead: str = "") -> Line:
    # By its name, a line that rests on another session is found again if that one is forgotten.
    earlier = [source for source in statement.sources if "/D-" in source]
    remarks = ", ".join((*earlier, *([_("assumption")] if statement.assumed else ())))
    return _bullet(lead + statement.text) + spans(remarks and italic(f" ({remarks})"))


def _file(plan: FilePlan) -> Line:
    return spans(f"• {action_label(plan.action)} ", code(plan.path), f": {clip(plan.note, 200)}")


def _bullet(text: str) -> Line:
    return spans(f"• {clip(text, LINE_CHARS)}")


def _listing(heading: str, entries: Iterable[Line], most: int = LISTED) -> Iterator[Section]:
    lines = list(entries)
    if len(lines) > most + 1:
        lines[most:] = [line("and {count} more, in the files", count=len(lines) - most)]
    if lines:
        yield section(spans(bold(heading)), *lines)


def _facts(artifact: Artifact) -> Iterator[Line]:
    data, scope = artifact.data, artifact.scope
    if used := data.research:
        yield line(
            "Research: {findings} findings, {conflicts} conflicts.",
            findings=used.findings,
            conflicts=used.conflicts,
        )
    if data.summarised:
        yield line("The input was long, so I worked from a summary of it.")
    if not scope.files:
        return
    yield line(
        "Scope: {size} (files: about {files}, stories: {stories}).",
        size=complexity_label(scope.complexity),
        files=scope.files,
        stories=scope.stories,
    )
