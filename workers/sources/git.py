"""What git knows about a folder: its recent commits, and ignore rules from outside it."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from core.context.project import COMMITS
from workers.sources.listing import IgnoreRules, is_ignored

_SECONDS = 5


class History(NamedTuple):
    head: str = ""
    subjects: tuple[str, ...] = ()


def checkout_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def history(folder: Path) -> History:
    """Empty where git is missing or nothing is committed."""
    log = _git(folder, "log", f"-{COMMITS}", "--no-show-signature", "--format=%H %s", "--", ".")
    commits = [line.partition(" ") for line in log.splitlines()]
    return History(commits[0][0], tuple(commit[2] for commit in commits)) if commits else History()


def outer_ignore_rules(folder: Path, checkout: Path) -> tuple[IgnoreRules, ...]:
    """The person's and the checkout's excludes, and each `.gitignore` above the folder."""
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    personal = _git(folder, "config", "--path", "core.excludesFile") or config_home / "git/ignore"
    sources = [(checkout, checkout / personal), (checkout, checkout / ".git/info/exclude")]
    sources += [
        (parent, parent / ".gitignore")
        for parent in reversed(folder.parents)
        if parent.is_relative_to(checkout)
    ]
    rules: list[IgnoreRules] = []
    for base, file in sources:
        root = "".join(part + "/" for part in folder.relative_to(base).parts)
        with suppress(OSError):
            rules.append(IgnoreRules.parse(file.read_bytes(), root=root))
    # A folder that the checkout ignores whole is a separate project that happens to sit in it.
    return () if folder != checkout and is_ignored("", tuple(rules)) else tuple(rules)


def _git(folder: Path, *arguments: str) -> str:
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=True,
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
