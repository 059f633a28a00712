"""Wording the spec, and reviewing it before anybody sees it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing
from core.base.words import normalise
from core.flows.interview.analyses.design import design_decisions, design_text
from core.flows.interview.analyses.dossier import dossier, state_of
from core.flows.interview.scoring import ambiguity_of
from core.state.artifact import Decision
from core.state.effects import About
from core.state.interview import Criterion, Draft, Fact
from core.state.session import Session

CLEAR_COMPONENT = 0.5
"""A component more ambiguous than this may go without acceptance criteria."""

_PLACEHOLDER = re.compile(
    r"\b(?:TB[DC]|FIXME|XXX)\b|\bTODO(?::|$)|\?\?\?|待定|待补充"
    r"|(?i:\bto be (?:determined|decided|confirmed)\b|lorem ipsum|[\[<](?:insert|placeholder)\b)"
)
_VAGUE = re.compile(
    r"\b(?:fast|quickly|easy|easily|intuitive|user-friendly|robust|scalable|seamless(?:ly)?"
    r"|efficient(?:ly)?|appropriate(?:ly)?|reasonabl[ey]|properly|gracefully|as needed|etc)\b"
    r"|尽快|易用|友好|适当|合理|高效|等等",
    re.IGNORECASE,
)

FlawKind = Literal["placeholder", "vague", "ungrounded", "uncovered", "no_decider"]
_REMEDIES: dict[FlawKind, str] = {
    "placeholder": "is empty or holds a placeholder; say what is known, and list the rest as risks",
    "vague": "is vague; say what a tester would observe",
    "ungrounded": "cites no settled from-user fact; cite one or drop it",
    "uncovered": "has no acceptance criterion",
    "no_decider": "is a non-goal that needs an entry in `deciders`",
}


class Flaw(NamedTuple):
    kind: FlawKind
    subject: str


def wording_flaws(text: str) -> Iterator[Flaw]:
    if _PLACEHOLDER.search(text) or not text.strip():
        yield Flaw("placeholder", text)
    elif _VAGUE.search(text) and not re.search(r"\d", text):
        yield Flaw("vague", text)


class WriteSpec(Analysis[Draft]):
    name = "interview_spec"
    reply_type = Draft
    instructions = """
    Word the spec of this interview for a builder who cannot ask anything. Use only the material.
    Write acceptance criteria that a tester could pass or fail, for each scored component and each
    criterion fact, and for each <design> choice that can be tested, citing the fact that it serves.
    Only from-user facts are requirements; looked-up and disputed ones are not.
    Invent no figure and no approach: what is unknown is a risk. Use no placeholder and no vague
    word (fast, easy, robust). Check the facts and decisions against each other, and report any
    contradiction. Give a diagram edges only where the facts support them."""

    briefing: Briefing
    design: tuple[Decision, ...]
    settled: tuple[Fact, ...]
    must_cover: tuple[str, ...]
    """The components that are clear enough to need a criterion."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        state = state_of(session)
        clear = (c.name for c in state.active if ambiguity_of(c) <= CLEAR_COMPONENT)
        return cls(
            briefing=dossier(session, "entities"),
            design=design_decisions(session),
            settled=tuple(state.settled()),
            must_cover=tuple(clear) if state.settled() else (),
        )

    def prompt(self) -> str:
        return self.briefing.text(design=design_text(self.design))

    def unwanted(self) -> set[str]:
        return {"scenarios"}

    def flaws(self, draft: Draft) -> list[Flaw]:
        found = [flaw for each in draft.criteria for flaw in wording_flaws(each.text)]
        prose = (draft.goal, *filter(None, [draft.approach]))
        found += [f for text in prose for f in wording_flaws(text) if f.kind == "placeholder"]
        found += [Flaw("ungrounded", c.text) for c in draft.criteria if not self._grounded(c)]
        covered = {normalise(each.component) for each in draft.criteria}
        found += [
            Flaw("uncovered", name) for name in self.must_cover if normalise(name) not in covered
        ]
        cited = {number for each in draft.criteria for number in each.facts}
        bounded = {each.fact for each in draft.deciders if each.decider.strip()}
        for fact in self.settled:
            if fact.kind == "criterion" and fact.number not in cited:
                found.append(Flaw("uncovered", fact.text))
            elif fact.kind == "non_goal" and not (fact.decider or fact.number in bounded):
                found.append(Flaw("no_decider", fact.text))
        return found

    def problems(self, reply: Draft) -> list[Problem]:
        return [Problem(kind, f'"{text}" {_REMEDIES[kind]}.') for kind, text in self.flaws(reply)]

    def salvage(self, reply: Draft) -> Draft:
        """What is nobody's requirement goes. The other flaws are listed among the risks."""
        return reply.but(criteria=tuple(filter(self._grounded, reply.criteria)))

    def _grounded(self, criterion: Criterion) -> bool:
        return any(fact.number in criterion.facts for fact in self.settled)
