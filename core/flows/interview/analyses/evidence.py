"""Facts that come from the material or the web, and never from a person."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, tagged
from core.analyses.briefing import Briefing
from core.analyses.request import ModelRequest
from core.base.values import Value
from core.base.words import clip
from core.flows.interview.analyses.dossier import turn_in_hand
from core.state.effects import About
from core.state.interview import Fact, Label
from core.state.session import Session

MOST_FINDINGS = 6
FACT_CHARS = 500


class Found(Value):
    text: str = Field(description="What is the case, in one sentence. Never a wish.")
    source: str = Field(description="The exact file path, document name or research theme.")


def evidence(findings: Iterable[Found], briefing: Briefing) -> list[Fact]:
    """Labelled by where the source really is. A finding with no real source is dropped."""
    facts = []
    for found in findings:
        source, text = found.source.strip(), clip(found.text.strip(), FACT_CHARS)
        known = source in briefing.paths or briefing.mentions(source, ["project"])
        in_code = known and source not in briefing.themes
        if source and text and (in_code or source in (*briefing.themes, *briefing.documents)):
            label: Label = "from-code" if in_code else "from-research"
            facts.append(Fact(text=text, source=source, label=label))
    return facts[:MOST_FINDINGS]


class GroundedAnswer(Value):
    findings: tuple[str, ...] = Field(description="Up to three facts, one sentence each.")
    sources: tuple[str, ...] = ()


class SearchWeb(Analysis[GroundedAnswer]):
    """Only the fact that is wanted leaves for the search engine, never the session's material."""

    name = "interview_search"
    reply_type = GroundedAnswer
    instructions = """
    Search the web once for the fact in <wanted>. Report only what the pages say, with figures and
    dates where they give them, in the language of <wanted>. If they do not say, report nothing."""

    wanted: str

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        return cls(wanted=turn_in_hand(session).question)

    def prompt(self) -> str:
        return tagged(wanted=self.wanted)

    def unwanted(self) -> set[str]:
        return {"sources"}

    def request(self) -> ModelRequest:
        return super().request().but(web_search=True)

    def parse(self, text: str, sources: tuple[str, ...] = ()) -> GroundedAnswer:
        # With no page behind it, an answer is the model's memory and not research.
        findings = super().parse(text).findings[:3] if sources else ()
        return GroundedAnswer(
            findings=tuple(clip(found, FACT_CHARS) for found in findings), sources=sources[:3]
        )
