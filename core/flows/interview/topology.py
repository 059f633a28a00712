"""Round 0: agreeing on the components."""

import re

from core.analyses.base import takes
from core.base.words import normalise
from core.cards.parts import Card, bold, italic, section, spans
from core.flows.interview import facts, scoring
from core.flows.interview.analyses.components import (
    MOST_COMPONENTS,
    NAME_CHARS,
    ListComponents,
    Topology,
)
from core.flows.interview.analyses.dossier import dossier, state_of
from core.flows.interview.analyses.evidence import evidence
from core.flows.interview.wording import percent
from core.locales import _, line
from core.rounds.asking import offer
from core.state.effects import About
from core.state.interview import Component, InterviewProgress, Proposal
from core.state.session import Session

OFFER = "components"
_EDIT = re.compile(
    r"(?:(?P<defer>defer|推迟)|(?P<merge>merge|合并))\s*"
    r"(?P<numbers>(?:\d{1,3}(?!\d)(?:[\s,，、&+和]|and)*)+)"
    r"|(?:add|添加)\s*+[:：]\s*+(?P<name>.+)",
    re.IGNORECASE,
)


@takes(ListComponents)
def _take_components(session: Session, analysis: ListComponents, reply: Topology) -> None:
    state = state_of(session)
    if not state.components:
        state.brownfield = reply.changes_project and session.material.project is not None
        _announce(session, state)
    state.components = [
        (state.component(new.name) or Component(name=new.name.strip())).but(
            summary=new.summary, deferred=new.deferred
        )
        for new in reply.components
    ]
    for fact in evidence(reply.findings, analysis.briefing):
        facts.record(state, fact)
    state.proposal = None
    if state.active and not reply.question.problems(dossier(session, "project", "code")):
        first, question = state.active[0].name, reply.question.as_question()
        state.proposal = Proposal(component=first, aim="scope", stance="clarify", question=question)
    _present(session, state)


def chosen(session: Session, state: InterviewProgress, text: str) -> None:
    if not text and state.active:
        state.phase, state.ambiguity = "rounds", scoring.ambiguity(state)
    elif not text:
        session.tell(
            session.actor, line("Everything is deferred. Name one to keep, in your own words.")
        )
        _present(session, state)
    elif edit := _EDIT.fullmatch(text.strip(" `.。\n")):
        if refusal := _edit(state, edit):
            session.tell(session.actor, spans(refusal))
        _present(session, state)
    else:
        session.think(ListComponents, About(change=text))


def _edit(state: InterviewProgress, edit: re.Match[str]) -> str:
    """Make the change, or say why not."""
    components = state.components
    if name := (edit["name"] or "").strip():
        others = [each for each in components if normalise(each.name) != normalise(name)]
        if len(others) >= MOST_COMPONENTS or len(name) > NAME_CHARS:
            return _(
                "There can be {most} components, with names of up to {chars} characters.",
                most=MOST_COMPONENTS,
                chars=NAME_CHARS,
            )
        known = next((each for each in components if each not in others), Component(name=name))
        state.components = [*others, known.but(deferred=False)]
        return ""
    numbers = sorted({int(number) for number in re.findall(r"\d+", edit["numbers"])})
    if not 1 <= numbers[0] <= numbers[-1] <= len(components):
        return _("The components are numbered 1 to {last}.", last=len(components))
    named = [components[number - 1] for number in numbers]
    if edit["defer"]:
        if all(each in named for each in state.active):
            return _("At least one component has to stay.")
        state.components = [
            c.but(deferred=True, scores={}) if c in named else c for c in components
        ]
    elif len(named) < 2:
        return _("Merging takes two components or more.")
    else:
        components[numbers[0] - 1] = Component(
            name=" + ".join(each.name for each in named),
            summary=" ".join(each.summary for each in named),
        )
        state.components = [each for each in components if each not in named]
    return ""


def _announce(session: Session, state: InterviewProgress) -> None:
    if state.brownfield:
        ground = line("The idea changes your project.")
    elif session.material.project:
        ground = line("The idea does not change your project.")
    else:
        ground = line("I have no code to go on, so I treat this as new.")
    plan = line(
        "One question at a time, until ambiguity is {threshold} or less.",
        threshold=percent(session.options.threshold),
    )
    session.notice(ground, plan)


def _present(session: Session, state: InterviewProgress) -> None:
    listed = (
        spans(
            bold(f"{number}. {each.name}"),
            each.summary and f" — {each.summary}",
            each.deferred * " ",
            italic(f"({_('deferred')})") if each.deferred else "",
        )
        for number, each in enumerate(state.components, 1)
    )
    how = line("Is that the right split? To change it: `add: name`, `merge 1 2`, `defer 2`.")
    card = Card(title=_("First, the main parts"), sections=(section(*listed), section(how)))
    choices = {"accept": _("Confirm")}
    offer(session, OFFER, card, choices, recommended="accept", text_label=_("Change…"))
