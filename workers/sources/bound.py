"""Project context from what a channel is bound to: attached files, a repository, or both."""

from pathlib import Path

from core.context.project import project_of
from core.context.snapshot import Snapshot
from core.locales import _
from core.state.channel import Binding
from core.state.material import Project
from workers.base.settings import Settings
from workers.sources.github import read_repository, repository_snapshot
from workers.sources.snapshot import changed


def read_bound(
    binding: Binding, request: str, settings: Settings, cache_dir: Path, barred: str = ""
) -> Project:
    """`barred` is why no repository is read."""
    files = Snapshot.of_files(binding.files)
    own = project = project_of(files, request).but(pin="")
    if binding.repository and barred:
        unread = _("I could not read {path}: {why}", path=binding.repository, why=barred)
        project = own.but(warnings=(*own.warnings, unread))
    elif binding.repository:
        remote = read_repository(binding.repository, request, settings, cache_dir)
        project = remote.but(
            stack=tuple(dict.fromkeys((*remote.stack, *own.stack))),
            notes=(*own.notes, *remote.notes),
            files=(*own.files, *remote.files),
            warnings=(*own.warnings, *remote.warnings),
        )
    return project.but(description=binding.description, files_pin=files.pin)


def bound_snapshot(
    binding: Binding, settings: Settings, cache_dir: Path, seen: Project
) -> Snapshot:
    """What `read_bound` saw. An attached file stands in for the repository's of the same path."""
    own = Snapshot.of_files(binding.files)
    if own.pin != seen.files_pin or (seen.pin and not binding.repository):
        raise changed()
    snapshot = Snapshot()
    if seen.pin:
        snapshot = repository_snapshot(binding.repository, settings, cache_dir, seen.pin)
    snapshot.paths = list(dict.fromkeys((*own.paths, *snapshot.paths)))
    snapshot.texts |= own.texts
    return snapshot
