"""The spec as a model writes it, before code has checked any of it."""

from typing import Annotated, Literal

from pydantic import Field

from core.analyses.base import LooksUp
from core.analyses.terms import CorrectedTerms
from core.base.values import Value
from core.state.artifact import Gap
from core.state.coverage import CHECKLIST, CoverageReport

Title = Annotated[str, Field(description="What is to be built, in under ten words.")]


class Quoted(Value):
    path: str
    quote: str = Field(description="A few exact characters of one line.")


class Sentence(Value):
    text: str
    by: tuple[str, ...] = Field((), description="Its sources. Empty if nobody said it.")
    shown_in: tuple[Quoted, ...] = Field((), description="The code that it rests on. Often none.")


class SideEffect(Value):
    text: str = Field(
        description="Who or what is affected, and how; with an example unless accepted."
    )
    accepted: str = Field(
        "",
        description="The exact words in which people accept this very effect, and not merely the "
        "rule that causes it. Else empty.",
    )


class Example(Value):
    given: str
    when: str
    then: str


class Touched(Value):
    path: str
    action: Literal["change", "new", "reuse"]
    note: str = Field(description="The function or class, and what to do with it. One phrase.")


class Filing(Value):
    id: str
    words: str = Field(
        description="About 12 other words or short phrases, between commas, by which someone might "
        "look for this decision later: synonyms, abbreviations and their long forms, and half of "
        "them as someone outside engineering would put it. None that it has already."
    )
    meaning: str = Field(
        "", description="Only if their own words make no sense alone: the answer, spelt out."
    )
    why: str = Field(
        "",
        description="Only if it is marked `no reason`: what speaks for it, in words of your own. "
        "Empty where it only states a fact, or `quotes` give the reason.",
    )
    quotes: tuple[str, ...] = Field(
        (),
        description="The arguments that people made on this very matter in the talk: one short "
        "passage a person, their latest, copied exactly. Not a bare vote, a +1 or a question, nor "
        "what was said of another matter.",
    )


class Written(LooksUp):
    title: Title = ""
    summary: str = Field("", description="The goal: what is built and for whom, in one sentence.")
    motivation: str = Field("", description="Why it is wanted, if people said; else empty.")
    requirements: tuple[Sentence, ...] = ()
    failures: tuple[Sentence, ...] = ()
    edge_cases: tuple[Sentence, ...] = ()
    side_effects: tuple[SideEffect, ...] = ()
    out_of_scope: tuple[Sentence, ...] = ()
    acceptance: tuple[Example, ...] = ()
    files: tuple[Touched, ...] = ()
    open: tuple[str, ...] = Field(
        (), description="Questions that only the team can answer and that no default could settle."
    )
    decisions: tuple[Filing, ...] = ()
    coverage: CoverageReport = Field(CoverageReport(), description=CHECKLIST)
    gaps: tuple[Gap, ...] = Field(
        (),
        description="For each partial topic, what exactly the spec leaves unsaid, if `open` does "
        "not have it. A topic on which a builder would have nothing to ask is not partial.",
    )
    replaced: tuple[int, ...] = Field(
        (), description="Numbers of <assumptions> that no longer hold, or that the spec now states."
    )
    settled: tuple[int, ...] = Field(
        (),
        description="Numbers of the <unresolved> points that people have answered after all, and "
        "of mere headings: ask those in `open` if they still matter.",
    )
    terms: CorrectedTerms = ()

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return (*self.requirements, *self.failures, *self.edge_cases, *self.out_of_scope)
