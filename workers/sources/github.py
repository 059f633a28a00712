"""Project context from a GitHub repository on the operator's allow-list."""

import re
from pathlib import Path

from core.context.material import Project
from core.limits import InputError
from core.locales import _
from core.words import clip
from workers.settings import Settings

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
        from workers.sources.github_api import fetch_snapshot

        return fetch_snapshot(name, settings, cache_dir).project(name, request)
    except Exception as error:  # Context is a help, so no failure here may stop a session.
        why = error if isinstance(error, InputError) else type(error).__name__
        warning = _("I could not read {path}: {why}", path=name, why=why)
        return Project(name=name, warnings=(warning,))


def _name_in(text: str) -> str:
    # Slack writes a link as <address|label>, and people put names in backticks.
    found = _REPOSITORY.fullmatch(text.strip().strip("<>`").partition("|")[0])
    return found["name"] if found else ""
