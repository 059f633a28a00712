"""A project's files, boiled down to what one request needs."""

import re
from collections.abc import Iterable, Mapping

from core.context.manifests import detect_stack, is_manifest
from core.context.material import Excerpt, Project
from core.context.relevance import most_relevant
from core.context.secrecy import holds_private_key, is_secret, redact
from core.context.tree import outline
from core.words import clip

__all__ = ["COMMITS", "is_essential", "is_secret", "project_from_files"]

PROJECT_CHARS = 16_000
EXCERPT_CHARS = 1_200
RELEVANT_FILES = 6
MOST_RELEVANT_FILES = 50
COMMITS = 10
_COMMIT_CHARS = 100
_EXCERPT_OVERHEAD = 100
_NOTES = (
    (re.compile(r"readme(?:\.(?:md|markdown|rst|txt))?", re.IGNORECASE), 2_000),
    (re.compile(r"\.agents/project\.md", re.IGNORECASE), 1_500),
    (re.compile(r"(?:agents|claude)\.md", re.IGNORECASE), 800),
)
_BADGE = re.compile(r"\[!\[[^\]\n]{0,100}\]\([^)\s]{0,300}\)\]\([^)\s]{0,300}\)\s*")


def project_from_files(
    files: Mapping[str, str],
    request: str,
    *,
    name: str = "",
    paths: Iterable[str] = (),
    commits: Iterable[str] = (),
    relevant_files: int = RELEVANT_FILES,
) -> Project:
    """`files` holds texts by their path from the root; `paths` adds files known by name alone."""
    keys = {path for path, text in files.items() if holds_private_key(text)}
    visible = {path for path in {*files, *paths} - keys if not is_secret(path)}
    texts = {path: text for path, text in files.items() if path in visible}
    stack = detect_stack(texts)
    project = Project(
        name=name,
        stack=tuple(map(redact, stack.entries)),
        commits=tuple(clip(redact(subject), _COMMIT_CHARS) for subject in list(commits)[:COMMITS]),
        notes=_notes(texts),
        tree=outline(visible),
        warnings=stack.warnings,
    )
    for note in project.notes:
        if not note.text.endswith("…"):
            del texts[note.path]
    count = max(1, min(relevant_files, MOST_RELEVANT_FILES))
    room = PROJECT_CHARS - len(project.model_dump_json())
    size = max(100, min(EXCERPT_CHARS, room // count - _EXCERPT_OVERHEAD))
    excerpts: list[Excerpt] = []
    for excerpt in most_relevant(texts, request, count, size):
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
            prose = redact(_BADGE.sub("", texts[path][: limit * 10])).strip()
            notes.append(Excerpt(path=path, text=clip(prose, limit)))
    return tuple(note for note in notes if note.text)
