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
    """Its pin is `COMMIT+FILES`; either may be empty. `barred` is why no repository is read."""
    own = project = project_of(Snapshot.of_files(binding.files), request)
    commit = ""
    if binding.repository and barred:
        unread = _("I could not read {path}: {why}", path=binding.repository, why=barred)
        project = own.but(warnings=(*own.warnings, unread))
    elif binding.repository:
        remote = read_repository(binding.repository, request, settings, cache_dir)
        commit = remote.pin
        project = remote.but(
            stack=tuple(dict.fromkeys((*remote.stack, *own.stack))),
            notes=(*own.notes, *remote.notes),
            files=(*own.files, *remote.files),
            warnings=(*own.warnings, *remote.warnings),
        )
    pin = f"{commit}+{own.pin}" if commit or own.pin else ""
    return project.but(description=binding.description, pin=pin)


def bound_snapshot(binding: Binding, settings: Settings, cache_dir: Path, pin: str) -> Snapshot:
    """What `read_bound` saw. An attached file stands in for the repository's of the same path."""
    commit, _plus, files = pin.partition("+")
    own = Snapshot.of_files(binding.files)
    if own.pin != files or (commit and not binding.repository):
        raise changed()
    snapshot = Snapshot()
    if commit:
        snapshot = repository_snapshot(binding.repository, settings, cache_dir, commit)
    snapshot.pin = pin
    snapshot.paths = list(dict.fromkeys((*own.paths, *snapshot.paths)))
    snapshot.texts |= own.texts
    return snapshot
