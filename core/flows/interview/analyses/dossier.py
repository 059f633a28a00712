"""What a model is told about an interview. Facts stand in for the transcript, so it stays small."""

from collections.abc import Iterable
from typing import ClassVar, Self

from pydantic import Field

from core.analyses.base import Analysis, ReplyT
from core.analyses.briefing import Briefing, fit
from core.base.words import clip
from core.flows.interview.scoring import ambiguity_of
from core.flows.interview.targeting import weakest_dimension
from core.state import coverage
from core.state.artifact import Topic
from core.state.effects import About
from core.state.interview import DIMENSIONS, Component, Entity, Fact, InterviewProgress, Turn
from core.state.session import Session

BUDGETS = {
    "components": 3_000,
    "facts": 7_000,
    "entities": 1_500,
    "asked": 1_000,
    "discussion": 800,
    "latest": 6_000,
}
REMARKS = 5
_TAGS = (
    "glossary", "earlier_decisions", "request", "constraints", "corrections", "project", "code",
    "research", "conversation", "decided", "components", "facts", "entities", "asked",
    "discussion",
)  # fmt: skip
_ON_REQUEST = {"project", "code", "research", "conversation", "decided", "entities", "asked"}


class Dossier(Briefing):
    """It shows no names and nothing of how an answer was given, so a guess finds its reply."""

    state: InterviewProgress = Field(default_factory=InterviewProgress)
    uncovered: tuple[Topic, ...] = ()
    threshold: float = 0

    def text(self, **more: str) -> str:
        return super().text(uncovered=", ".join(self.uncovered), **more)

    def section(self, tag: str) -> str:
        answers = {decision.choice for decision in self.decided}
        own: dict[str, Iterable[str]] = {
            "components": map(_component, self.state.components),
            "facts": map(_fact, self.state.standing),
            "entities": map(_entity, self.state.entities),
            "asked": (made.area for made in self.decided),
            "discussion": [s.text for s in self.discussion if s.text not in answers][-REMARKS:],
        }
        return fit(own[tag], BUDGETS[tag]) if tag in own else super().section(tag)


class Interviewing(Analysis[ReplyT]):
    reads: ClassVar[tuple[str, ...]]
    """The sections that it needs, of those that are not always there."""

    briefing: Dossier
    about: About

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        return cls(briefing=dossier(session, *cls.reads), about=about)


def state_of(session: Session) -> InterviewProgress:
    assert session.progress.interview is not None
    return session.progress.interview


def turn_in_hand(session: Session) -> Turn:
    turn = state_of(session).unscored_turn
    assert turn is not None
    return turn


def dossier(session: Session, *also: str) -> Dossier:
    """`also` names the sections that are not always there."""
    known = session.progress.coverage
    return Dossier.of(session).but(
        tags=tuple(tag for tag in _TAGS if tag in also or tag not in _ON_REQUEST),
        state=state_of(session),
        threshold=session.options.threshold,
        uncovered=coverage.uncovered(known) if known else coverage.TOPICS,
    )


def _component(component: Component) -> str:
    if component.deferred:
        return f"{component.name} | deferred"
    if not component.scores:
        return f"{component.name} | unscored | {clip(component.summary, 150)}"
    scores = " ".join(f"{name} {component.scores[name].score:g}" for name in DIMENSIONS)
    gap = component.scores[weakest_dimension(component)].gap
    parts = (component.name, f"ambiguity {ambiguity_of(component):.2f}", scores, gap)
    return " | ".join(filter(None, parts))


def _fact(fact: Fact) -> str:
    marks = (
        fact.label,
        clip(fact.source, 100),
        "" if fact.kind == "fact" else fact.kind,
        "disputed" if fact.state == "disputed" else "",
    )
    decider = f" | decider: {fact.decider or 'none'}" if fact.kind == "non_goal" else ""
    return f"{fact.number} [{' '.join(filter(None, marks))}] {fact.text}{decider}"


def _entity(entity: Entity) -> str:
    links = "".join(f"; {link.verb} {link.entity}" for link in entity.relationships)
    return f"{entity.name} ({entity.type}): {', '.join(entity.fields)}{links}"
