"""The six ways to draw a spec, and the fact that triggers each."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from core.artifacts import mermaid
from core.base.words import normalise
from core.locales import _
from core.state.interview import Edge, InterviewProgress, Sketch, Sketches


class Lens(NamedTuple):
    name: str
    fact: str
    """Why it is drawn or, with no diagram, why not."""
    diagram: str = ""
    purpose: str = ""
    reading: str = ""


def lenses(state: InterviewProgress, sketches: Sketches, *, has_approach: bool) -> list[Lens]:
    calls = sketches.module_api
    if not has_approach:
        calls = Sketch(fact=_("The interview ended before any interaction was decided."))
    return [
        _topology(state, sketches.topology),
        _sketched("Module/API", calls, mermaid.sequence)._replace(
            purpose=_("It fixes who calls whom."),
            reading=_("Each arrow is a call; time runs downwards."),
        ),
        _sketched("Actor scenario", sketches.scenario, mermaid.sequence)._replace(
            purpose=_("It shows what a user goes through."),
            reading=_("Each column is a person or a part; time runs downwards."),
        ),
        _sketched("Entity lifecycle", sketches.lifecycle, mermaid.states)._replace(
            purpose=_("It shows which changes of state are allowed."),
            reading=_("Start at the dot; each arrow names what causes the change."),
        ),
        _entities(state),
        _sketched("Logic branching", sketches.branching, mermaid.branches)._replace(
            purpose=_("It shows every path that needs a test."),
            reading=_(
                "Start at the top; a diamond is a choice, and its arrows are the conditions."
            ),
        ),
    ]


def _sketched(name: str, sketch: Sketch, draw: Callable[[Iterable[Edge]], str]) -> Lens:
    fact = sketch.fact.strip() or _("The interview says nothing of it.")
    return Lens(name, fact, draw(sketch.edges) if sketch.edges else "")


def _topology(state: InterviewProgress, edges: Iterable[Edge]) -> Lens:
    name, names = "System topology", [component.name for component in state.components]
    if len(names) < 2:
        return Lens(name, _("There is only one component."))
    known = set(map(normalise, names))
    return Lens(
        name,
        _("There are {count} components.", count=len(names)),
        mermaid.boxes(
            (edge for edge in edges if {normalise(edge.source), normalise(edge.target)} <= known),
            names,
            dashed=[component.name for component in state.components if component.deferred],
        ),
        _("It shows how they depend on each other."),
        _("A box is a component, dashed if deferred; an arrow is what one gives to another."),
    )


def _entities(state: InterviewProgress) -> Lens:
    name, entities = "Domain entity", state.entities
    if not entities:
        return Lens(name, _("No entity was named."))
    links = (
        Edge(source=entity.name, target=link.entity, label=link.verb)
        for entity in entities
        for link in entity.relationships
    )
    return Lens(
        name,
        _("Entities named: {count}.", count=len(entities)),
        mermaid.classes({entity.name: entity.fields for entity in entities}, links),
        _("It fixes the words that the work should use."),
        _("A box is an entity with its fields; read an arrow as a sentence."),
    )
