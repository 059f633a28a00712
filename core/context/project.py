"""A project's files, boiled down to what one request needs."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

from core.base.words import clip
from core.context.manifests import detect_stack, is_manifest
from core.context.relevance import most_relevant
from core.context.secrecy import redact
from core.context.snapshot import Snapshot
from core.context.tree import outline
from core.state.material import Excerpt, Project

PROJECT_CHARS = 16_000
EXCERPT_CHARS = 1_200
RELEVANT_FILES = 6
COMMITS = 10
_COMMIT_CHARS = 100
_EXCERPT_OVERHEAD = 160
_NOTES = (
    (re.compile(r"readme(?:\.(?:md|markdown|rst|txt))?", re.IGNORECASE), 2_000),
    (re.compile(r"\.agents/project\.md", re.IGNORECASE), 1_500),
    (re.compile(r"(?:agents|claude)\.md", re.IGNORECASE), 800),
)
_BADGE = re.compile(r"\[!\[[^\]\n]{0,100}\]\([^)\s]{0,300}\)\]\([^)\s]{0,300}\) *")


def subjects_of(messages: Iterable[str]) -> tuple[str, ...]:
    """The newest commits' first lines, fit to keep."""
    subjects = (message.partition("\n")[0].strip() for message in islice(messages, COMMITS))
    return tuple(clip(redact(subject), _COMMIT_CHARS) for subject in subjects)


def project_of(snapshot: Snapshot, request: str, name: str = "") -> Project:
    """The first reading of a project."""
    texts = dict(snapshot.texts)
    stack = detect_stack(texts, snapshot.paths)
    project = Project(
        name=name,
        pin=snapshot.pin,
        stack=stack.entries,
        commits=snapshot.commits,
        notes=_notes(texts),
        tree=outline(snapshot.paths),
        warnings=(*snapshot.warnings, *stack.warnings),
    )
    for note in project.notes:
        if not note.text.endswith("…"):
            del texts[note.path]
    room = PROJECT_CHARS - len(project.model_dump_json())
    size = max(100, min(EXCERPT_CHARS, room // RELEVANT_FILES - _EXCERPT_OVERHEAD))
    excerpts: list[Excerpt] = []
    for excerpt in most_relevant(texts, request, RELEVANT_FILES, size):
        room -= len(excerpt.model_dump_json()) + 1
        if room > 0:
            excerpts.append(excerpt)
    return project.but(files=tuple(excerpts))


def is_essential(path: str) -> bool:
    """Manifests and notes matter whatever the request is."""
    return is_manifest(path) or any(pattern.fullmatch(path) for pattern, _limit in _NOTES)


def _notes(texts: Mapping[str, str]) -> tuple[Excerpt, ...]:
    notes = []
    for pattern, limit in _NOTES:
        if path := min(filter(pattern.fullmatch, texts), default=None):
            text = _BADGE.sub("", texts[path][: limit * 10])
            line = 1 + text[: len(text) - len(text.lstrip())].count("\n")
            notes.append(Excerpt(path=path, line=line, text=clip(text.strip(), limit)))
    return tuple(note for note in notes if note.text)
