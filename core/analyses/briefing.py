"""What a model is told about a session, within a fixed budget."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Self

from core.analyses.base import tagged
from core.base.limits import CAPABILITY_CHARS
from core.base.people import Remark
from core.base.values import Value
from core.base.words import clip, fair_share
from core.state.artifact import Constraint, Decision, Precedent
from core.state.channel import Term
from core.state.material import Excerpt, Project, Research
from core.state.session import Session

INPUT_BUDGET = 12_000
"""Characters for the request and its documents. Anything longer is summarised first."""
REQUIREMENTS_BUDGET = 40_000
"""Stated requirements are never shortened: half of one can say the opposite."""
BUDGETS = {
    "capabilities": CAPABILITY_CHARS,
    "project": 12_000,
    "code": 36_000,
    "research": 5_000,
    "glossary": 1_500,
    "earlier_decisions": 3_000,
    "conversation": 5_000,
    "request": INPUT_BUDGET + 1_000,
    "constraints": 4_000,
    "corrections": 3_000,
    "decided": 12_000,
    "discussion": 3_000,
}


class Briefing(Value):
    """Data, until `text` renders it."""

    capabilities: str = ""
    project: Project = Project()
    research: Research = Research(name="")
    glossary: tuple[Term, ...] = ()
    earlier: tuple[Precedent, ...] = ()
    conversation: tuple[Remark, ...] = ()
    request: str = ""
    documents: tuple[str, ...] = ()
    """The names of those that `request` holds."""
    constraints: tuple[Constraint, ...] = ()
    requirements: tuple[str, ...] = ()
    corrections: tuple[str, ...] = ()
    decided: tuple[Decision, ...] = ()
    discussion: tuple[Remark, ...] = ()
    no_preference: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    language: str = ""
    tags: tuple[str, ...] = tuple(BUDGETS)
    """The sections that the prompt has, in order."""
    room: int = 0
    """If set, the most characters for each section but the request."""

    @classmethod
    def of(cls, session: Session) -> Self:
        material, progress = session.material, session.progress
        summary = "\n\n".join(text for _, text in sorted(material.summaries.items()))
        return cls(
            capabilities=material.capabilities,
            project=material.project or Project(),
            research=material.research or Research(name=""),
            glossary=material.glossary,
            earlier=material.earlier,
            conversation=material.conversation,
            request=summary or full_input(session),
            documents=tuple(document.name for document in material.documents),
            constraints=tuple(c for c in progress.constraints if not _is_stated(session, c)),
            requirements=tuple(requirements_told(session)[0]),
            corrections=tuple(progress.corrections),
            decided=tuple(progress.decisions),
            no_preference=tuple(progress.no_preference),
            discussion=tuple(material.discussion),
            asked=tuple(a.question.text for a in session.asked.values() if a.state != "withdrawn"),
            language=session.options.language,
        )

    def only(self, *tags: str) -> Self:
        return self.but(tags=tags)

    def text(self, **more: str) -> str:
        sections = {tag: self.section(tag) for tag in self.tags}
        if self.room:
            sections |= {
                tag: clip(sections[tag], self.room) for tag in sections.keys() - {"request"}
            }
        language = self.language or "the language of the request"
        return f"{tagged(**sections, **more)}\nWrite for people in {language}."

    def section(self, tag: str) -> str:
        if tag == "constraints":
            others = (f"{known.type}: {known.value}" for known in self.constraints)
            stated = (f"requirement: {value}" for value in self.requirements)
            return "\n".join(filter(None, (fit(others, BUDGETS[tag]), *stated)))
        entries: dict[str, Iterable[str]] = {
            "project": _project(self.project),
            "code": _code(self.project),
            "research": _research(self.research),
            "glossary": (f"{t.phrase} = {t.means} {t.context}".strip() for t in self.glossary),
            "earlier_decisions": map(_precedent, self.earlier),
            "conversation": _latest(self.conversation),
            "corrections": self.corrections,
            "decided": (
                *map(_decision, self.decided),
                *(f"No preference (asked: {question})" for question in self.no_preference),
            ),
            "discussion": _latest(self.discussion),
        }
        text = fit(entries[tag], BUDGETS[tag]) if tag in entries else getattr(self, tag)
        return clip(text, BUDGETS[tag])

    def shown(self, tags: Iterable[str]) -> str:
        """What the model has read in these sections, to check its reply against."""
        return "\n".join(self.section(tag) for tag in tags if tag in self.tags)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(excerpt.path for excerpt in self.project.excerpts)

    @property
    def themes(self) -> tuple[str, ...]:
        return tuple(finding.theme for finding in self.research.findings)

    def may_cite(self, source: str) -> bool:
        named = (*self.paths, *self.documents, *self.themes)
        return source in named or self.mentions(source, self.tags)

    def mentions(self, name: str, tags: Iterable[str]) -> bool:
        """As a whole name: `app.py` is not in `webapp.py`. A folder may come before it."""
        whole = rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)"
        return bool(re.search(whole, self.shown(tags), re.ASCII))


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


def fit(entries: Iterable[str], budget: int) -> str:
    """One entry a line. Where they do not fit, the longest are shortened and none is lost."""
    lines = list(entries)
    cap = fair_share([*map(len, lines)], budget - len(lines))
    return "\n".join(clip(line, cap) for line in lines)


def _latest(remarks: tuple[Remark, ...]) -> Iterator[str]:
    return (f"{said.author}: {said.text}" for said in remarks[-40:])


def _decision(decision: Decision) -> str:
    # Who decided and by what rule are left out, so that a guessed outcome gives the same prompt.
    reasons = "; ".join(sorted({vote.reason for vote in decision.support if vote.reason}))
    answer = f"{decision.id} [{decision.area}] {decision.choice} (asked: {decision.question})"
    if decision.in_own_words and decision.options:
        answer += f" (offered: {' / '.join(option.label for option in decision.options)})"
    elif decision.rejected:
        answer += f" (not chosen: {' / '.join(decision.rejected)})"
    return f"{answer} (reasons given: {reasons})" if reasons else answer


def _precedent(old: Precedent) -> str:
    by = f" (decided by {old.decided_by}: {clip(old.reasoning, 150)})" if old.decided_by else ""
    return f"{old.name} ({old.request}) {old.area}: {old.choice}{by}"


def _project(project: Project) -> Iterator[str]:
    yield from filter(None, (project.name, project.description))
    if project.commits:
        yield "Recent commits: " + "; ".join(project.commits)
    if project.tree:
        yield f"Files:\n{project.tree}"
    yield from map(_excerpt, (*project.notes, *project.files))


def _code(project: Project) -> Iterator[str]:
    for look, excerpts, note in ((it.look, it.excerpts, it.note) for it in project.looked):
        heading = f"Search for {look.search}:" if look.search else f"Opened {look.path}:"
        yield "\n".join(filter(None, (heading, *map(_excerpt, excerpts), note)))


def _excerpt(part: Excerpt) -> str:
    lines = f" (lines {part.line}-{part.line + part.text.count(chr(10))})" if part.line else ""
    return f"--- {part.path}{lines}\n{part.text}"


def _research(research: Research) -> Iterator[str]:
    for found in research.findings:
        yield f"Finding [{found.theme}] {found.insight} " + " ".join(c.text for c in found.claims)
    if research.findings:
        for conflict in research.conflicts:
            yield f"Conflict [{conflict.topic}] " + " versus ".join(conflict.positions)
        yield from (f"Gap: {gap}" for gap in research.gaps)
