"""Project context from a GitHub repository on the operator's allow-list."""

import re
from pathlib import Path

from core.base.limits import InputError
from core.base.words import clip
from core.context.project import project_of
from core.context.snapshot import Snapshot
from core.locales import _
from core.state.material import Project
from workers.base.settings import Settings
from workers.sources.snapshot import SnapshotCache

_ADDRESS_CHARS = 1_000
_REPOSITORY = re.compile(
    r"(?:(?P<host>(?:https?://|ssh://)?(?:git@|www\.)?github\.com)[/:])?"
    r"(?P<name>[a-z0-9][a-z0-9_-]*/(?!\.+(?:/|$))[a-z0-9_.-]+?)(?:\.git)?"
    r"(?(host)(?:[/?#]\S*)?|/?)",
    re.IGNORECASE | re.ASCII,
)


def allowed_repository(text: str, settings: Settings) -> str:
    """`owner/name` as the allow-list spells it, from that or a github.com address."""
    wanted = _name_in(text)
    if not wanted:
        raise InputError(
            _(
                "{text} is not a GitHub repository. Write owner/name, or its github.com address.",
                text=clip(text, 100),
            )
        )
    for allowed in map(_name_in, settings.clarify_github_repos):
        if allowed.lower() == wanted.lower():
            return allowed
    raise InputError(
        _(
            "I may not read {repo}. Ask whoever runs this bot to add it to CLARIFY_GITHUB_REPOS.",
            repo=clip(wanted, 150),
        )
    )


def read_repository(repo: str, request: str, settings: Settings, cache_dir: Path) -> Project:
    """Refuses a repository that is not allowed. Any other failure becomes a warning."""
    name = allowed_repository(repo, settings)
    try:
        return project_of(repository_snapshot(name, settings, cache_dir), request, name)
    except Exception as error:  # Context is a help, so no failure here may stop a session.
        why = error if isinstance(error, InputError) else type(error).__name__
        warning = _("I could not read {path}: {why}", path=name, why=why)
        return Project(name=name, warnings=(warning,))


def repository_snapshot(repo: str, settings: Settings, cache_dir: Path, pin: str = "") -> Snapshot:
    """The default branch, or the commit `pin`. One that is cached needs no request."""
    name = allowed_repository(repo, settings)
    cache = SnapshotCache(cache_dir, f"{settings.github_api_url} {name}")
    if pin and (snapshot := cache.get(pin)):
        return snapshot
    from workers.sources.github_api import fetch_snapshot

    return fetch_snapshot(name, settings, cache, pin)


def _name_in(text: str) -> str:
    # Slack writes a link as <address|label>, and people put names in backticks.
    found = _REPOSITORY.fullmatch(text.strip().strip("<>`").partition("|")[0][:_ADDRESS_CHARS])
    return found["name"] if found else ""
