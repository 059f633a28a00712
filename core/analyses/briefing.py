"""What a model is told about a session, within a fixed budget."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from core.analyses.base import tagged
from core.base.limits import CAPABILITY_CHARS
from core.base.people import Remark
from core.base.values import Value
from core.base.words import clip, content_words
from core.state.artifact import Constraint, Decision
from core.state.material import Project, Research
from core.state.session import Session

INPUT_BUDGET = 12_000
"""Characters for the request and its documents. Anything longer is summarised first."""
REQUIREMENTS_BUDGET = 40_000
"""Stated requirements are never shortened: half of one can say the opposite."""
BUDGETS = {
    "capabilities": CAPABILITY_CHARS,
    "project": 12_000,
    "research": 5_000,
    "glossary": 1_500,
    "earlier_decisions": 3_000,
    "conversation": 5_000,
    "request": INPUT_BUDGET + 1_000,
    "constraints": 4_000 + REQUIREMENTS_BUDGET,
    "corrections": 3_000,
    "decided": 8_000,
    "discussion": 3_000,
}
_PEOPLES_WORDS = ("request", "conversation", "corrections", "decided", "discussion", "constraints")


class Briefing(Value):
    sections: dict[str, str]
    language: str = ""
    citable: tuple[str, ...] = ()
    """The paths and research themes that a question may cite."""
    asked: tuple[str, ...] = ()

    def text(self, **more: str) -> str:
        language = self.language or "the language of the request"
        return f"{tagged(**self.sections, **more)}\nWrite for people in {language}."

    def only(self, *tags: str) -> "Briefing":
        return self.but(sections={tag: self.sections[tag] for tag in tags if tag in self.sections})

    @property
    def vocabulary(self) -> frozenset[str]:
        """The content words of the conversation. Empty if questions come in another language."""
        said = (self.sections.get(tag, "") for tag in _PEOPLES_WORDS)
        return frozenset() if self.language else _vocabulary("\n".join(said))


def briefing_for(session: Session) -> Briefing:
    material, progress = session.material, session.progress
    project, research = material.project or Project(), material.research or Research(name="")
    sections = {
        "capabilities": material.capabilities,
        "project": _project(project),
        "research": _research(research),
        "glossary": fit(
            (f"{term.phrase} = {term.means} {term.context}".strip() for term in material.glossary),
            BUDGETS["glossary"],
        ),
        "earlier_decisions": fit(
            (f"{old.name} ({old.request}) {old.area}: {old.choice}" for old in material.earlier),
            BUDGETS["earlier_decisions"],
        ),
        "conversation": _latest(material.conversation, BUDGETS["conversation"]),
        "request": "\n\n".join(text for _, text in sorted(material.summaries.items()))
        or full_input(session),
        "constraints": _constraints(session),
        "corrections": fit(progress.corrections, BUDGETS["corrections"]),
        "decided": fit(map(_decision, progress.decisions), BUDGETS["decided"]),
        "discussion": _latest(material.discussion, BUDGETS["discussion"]),
    }
    return Briefing(
        sections={tag: clip(text, BUDGETS[tag]) for tag, text in sections.items() if text},
        language=session.options.language,
        citable=(
            *(excerpt.path for excerpt in (*project.files, *project.notes)),
            *(document.name for document in material.documents),
            *(finding.theme for finding in research.findings),
        ),
        asked=tuple(
            asked.question.text for asked in session.asked.values() if asked.state != "withdrawn"
        ),
    )


def full_input(session: Session) -> str:
    documents = (f"File {file.name}:\n{file.text}" for file in session.material.documents)
    return "\n\n".join(filter(None, (session.request, *documents)))


def requirements_told(session: Session) -> tuple[list[str], list[str]]:
    """The stated requirements that prompts have room for, and the rest. People's own come first."""
    stated = [known for known in session.progress.constraints if _is_stated(session, known)]
    values = [known.value for known in sorted(stated, key=lambda known: known.source != "user")]
    ends = accumulate(len(f"requirement: {value}\n") for value in values)
    count = sum(end <= REQUIREMENTS_BUDGET for end in ends)
    return values[:count], values[count:]


def _is_stated(session: Session, known: Constraint) -> bool:
    """Whether it is a requirement from a text that prompts may hold only as a summary."""
    from_text = known.source == "requirements-file" or bool(session.material.summaries)
    return known.type == "requirement" and from_text


def _constraints(session: Session) -> str:
    others = fit(
        (
            f"{c.type}: {c.value}"
            for c in session.progress.constraints
            if not _is_stated(session, c)
        ),
        BUDGETS["constraints"] - REQUIREMENTS_BUDGET,
    )
    told, _rest = requirements_told(session)
    return "\n".join(filter(None, (others, *(f"requirement: {value}" for value in told))))


def fit(entries: Iterable[str], budget: int) -> str:
    """One entry a line. Where they do not fit, the longest are shortened and none is lost."""
    lines = list(entries)
    room, cap = budget - len(lines), budget
    for done, length in enumerate(sorted(map(len, lines))):
        share = room // (len(lines) - done)
        if length > share:
            cap = share
            break
        room -= length
    return "\n".join(clip(line, cap) for line in lines)


def _latest(remarks: Iterable[Remark], budget: int) -> str:
    return fit([f"{said.author}: {said.text}" for said in remarks][-40:], budget)


def _decision(decision: Decision) -> str:
    # Who decided and by what rule are left out, so that a guessed outcome gives the same prompt.
    reasons = "; ".join(sorted({vote.reason for vote in decision.votes if vote.reason}))
    answer = f"{decision.id} [{decision.area}] {decision.choice} (asked: {decision.question})"
    return f"{answer} (reasons given: {reasons})" if reasons else answer


def _project(project: Project) -> str:
    parts = (
        project.name,
        project.description,
        project.commits and "Recent commits: " + "; ".join(project.commits),
        project.tree and f"Files:\n{project.tree}",
        *(f"--- {part.path}\n{part.text}" for part in (*project.notes, *project.files)),
    )
    return fit((part for part in parts if part), BUDGETS["project"])


def _research(research: Research) -> str:
    if not research.findings:
        return ""
    lines = (
        *(
            f"Finding [{found.theme}] {found.insight} " + " ".join(c.text for c in found.claims)
            for found in research.findings
        ),
        *(f"Conflict [{c.topic}] " + " versus ".join(c.positions) for c in research.conflicts),
        *(f"Gap: {gap}" for gap in research.gaps),
    )
    return fit(lines, BUDGETS["research"])


@lru_cache(maxsize=64)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(content_words(text))
