"""A project's stack, from its manifests."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from core.base.words import clip
from core.context.agent_notes import agent_notes
from core.context.languages import is_the_product, settle_languages
from core.context.manifest_formats import READERS, Manifest
from core.locales import _

MANIFESTS = 60
STACK_CHARS = 2_500
_DEPENDENCIES = 15
_PLACES = 3
_WARNINGS = 3
_READERS = READERS | dict.fromkeys(("claude.md", "agents.md"), agent_notes)


class Stack(NamedTuple):
    entries: tuple[str, ...]
    warnings: tuple[str, ...]


def is_manifest(path: str) -> bool:
    return _reader(path) is not None and is_the_product(path)


def _reader(path: str) -> Callable[[str], Manifest] | None:
    folder, _slash, name = path.lower().rpartition("/")
    if folder.endswith("requirements") and name in ("base.txt", "common.txt", "production.txt"):
        name = "requirements.txt"
    return _READERS.get(name) or _READERS.get(name[name.rfind(".") :])


def detect_stack(files: Mapping[str, str], others: Iterable[str] = ()) -> Stack:
    """One entry for each language, framework and list of dependencies. None means greenfield."""
    paths = sorted(filter(is_manifest, files), key=_by_authority)
    manifests: dict[str, Manifest] = {}
    warnings: list[str] = []
    for path in paths[:MANIFESTS]:
        try:
            if read := _reader(path):
                manifests[path] = read(files[path])
        except (ValueError, SyntaxError, RecursionError) as error:
            why = clip(" ".join(str(error).split()), 160)
            warnings.append(_("I could not read {path}: {why}", path=path, why=why))
    if len(warnings) > _WARNINGS:
        more = len(warnings) - _WARNINGS
        warnings[_WARNINGS:] = [_("{count} more manifests are broken.", count=more)]
    settle_languages(manifests.values(), {*files, *others})
    entries = list(_entries(manifests))
    ends = accumulate(map(len, entries))
    kept = tuple(entry for entry, end in zip(entries, ends, strict=True) if end <= STACK_CHARS)
    if len(paths) > MANIFESTS or len(kept) < len(entries):
        warnings.append(
            _(
                "This project has {count} manifests; the stack lists those nearest its root.",
                count=len(paths),
            )
        )
    return Stack(kept, tuple(warnings))


def _by_authority(path: str) -> tuple[bool, int, str]:
    return path.lower().endswith(".md"), path.count("/"), path


def _entries(manifests: Mapping[str, Manifest]) -> Iterator[str]:
    languages: dict[str, list[str]] = {}
    frameworks: dict[str, list[str]] = {}
    for path, manifest in manifests.items():
        for name in manifest.languages:
            languages.setdefault(name, []).append(path)
        for name in dict.fromkeys(manifest.frameworks):
            frameworks.setdefault(name, []).append(path)
    for name, paths in languages.items():
        versioned = f"{name} {clip(manifests[paths[0]].version, 30)}".strip()
        yield _("Language: {name} ({places})", name=versioned, places=_some(paths, _PLACES))
    for name, paths in frameworks.items():
        yield _("Framework: {name} ({places})", name=name, places=_some(paths, _PLACES))
    for path, manifest in manifests.items():
        if manifest.dependencies:
            names = _some(manifest.dependencies, _DEPENDENCIES)
            yield _("Main dependencies: {names} ({places})", names=names, places=path)


def _some(names: list[str], limit: int) -> str:
    shown = ", ".join(clip(name, 80) for name in names[:limit])
    if len(names) <= limit:
        return shown
    return _("{names} and {count} more", names=shown, count=len(names) - limit)
