"""Which of a project's files may be read, wherever they are kept."""

import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

from core.context.secrecy import is_secret
from core.limits import ATTACHMENT_BYTES
from core.locales import _

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

ENTRIES = 50_000
SECONDS = 10
_SHOWN_HIDDEN = frozenset({".agents", ".github"})
_SKIPPED_FOLDERS = frozenset(
    {"__pycache__", "deep-interview", "node_modules", "site-packages", "vendor", "venv"}
)


class FileTree(Protocol):
    """Paths start at the project's root. A folder's ends in `/`, and the root's is empty."""

    def names(self, folder: str) -> Iterable[str]:
        """The plain files and folders inside, with `/` after a folder. Never a link."""

    def read(self, path: str, limit: int) -> bytes:
        """At most `limit` bytes."""


@dataclass(frozen=True)
class IgnoreRules:
    """One ignore file. It lives in `folder`, or above the root, which it knows as `root`."""

    spec: "GitIgnoreSpec"
    folder: str = ""
    root: str = ""

    @classmethod
    def parse(cls, data: bytes, folder: str = "", root: str = "") -> "IgnoreRules":
        from pathspec import GitIgnoreSpec

        # Never refused, as that would expose what it hides. PowerShell appends lines in UTF-16.
        text = data.replace(b"\0", b"").decode("utf-8-sig", errors="ignore")
        patterns: list[Any] = []
        for line in text.splitlines():
            with suppress(ValueError):  # Git too passes over a bad pattern.
                patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
        return cls(GitIgnoreSpec(patterns, backend="simple"), folder, root)


def is_ignored(path: str, rules: tuple[IgnoreRules, ...]) -> bool:
    """The nearest ignore file with something to say decides."""
    for each in reversed(rules):
        verdict = each.spec.check_file(each.root + path.removeprefix(each.folder)).include
        if verdict is not None:
            return verdict
    return False


@dataclass
class Listing:
    paths: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def list_files(tree: FileTree, outer_rules: tuple[IgnoreRules, ...] = ()) -> Listing:
    """Nearest the root first, so that a limit costs only the deepest files."""
    listing = Listing()
    room, deadline = ENTRIES, time.monotonic() + SECONDS
    unreadable: list[str] = []
    waiting = deque([("", outer_rules)])
    while waiting and room >= 0 and time.monotonic() < deadline:
        folder, rules = waiting.popleft()
        try:
            names = sorted(islice(tree.names(folder), room + 1))
            room -= len(names)
            # In a folder that was cut short, the ignore file may be among the names not reached.
            if ".gitignore" in names or room < 0:
                with suppress(FileNotFoundError):
                    data = tree.read(folder + ".gitignore", ATTACHMENT_BYTES)
                    rules = (*rules, IgnoreRules.parse(data, folder))
        except OSError:
            if not folder:
                raise
            unreadable.append(folder)
            continue
        for name in filter(_is_the_projects_own, names):
            path = folder + name
            if is_secret(path) or is_ignored(path, rules):
                continue
            if name.endswith("/"):
                waiting.append((path, rules))
            else:
                listing.paths.append(path)
    if unreadable:
        listing.warnings.append(could_not_open(unreadable))
    if waiting or room < 0:
        listing.warnings.append(
            _(
                "This project is too large to list in full. I looked at its first {count:,} files.",
                count=len(listing.paths),
            )
        )
    return listing


def could_not_open(paths: list[str]) -> str:
    return _(
        "I could not open some of the project ({count} in all), such as {path}.",
        count=len(paths),
        path=paths[0],
    )


def _is_the_projects_own(name: str) -> bool:
    """Hidden names cover `.git`, tools' state, and Clarify's own `.clarify-*` and `.workflow`."""
    bare = name.removesuffix("/")
    if not "".join(bare.split()).isprintable():  # Not valid Unicode, so it could not be stored.
        return False
    if bare.startswith("."):
        return bare in _SHOWN_HIDDEN
    return not (name.endswith("/") and bare in _SKIPPED_FOLDERS)
