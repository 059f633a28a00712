"""Which of a project's files may be read, wherever they are kept."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

from core.context.secrecy import is_secret
from core.context.snapshot import Snapshot
from core.locales import _

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    from workers.sources.git import Checkout

ENTRIES = 50_000
SECONDS = 45
"""Sizes bound the work. This is for a stalled disk, and a busy machine should stay well within."""
_IGNORE_FILE_BYTES = 2 * 2**20
_PATTERNS_PER_SET = 100  # RE2 refuses a set that needs too much memory.
# Git knows these, and pathspec does not.
_CHARACTER_CLASSES = {"digit": "0-9", "lower": "a-z", "upper": "A-Z", "alpha": "A-Za-z"}
_CHARACTER_CLASSES |= {"alnum": "A-Za-z0-9", "xdigit": "A-Fa-f0-9", "space": " ", "blank": " "}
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

    def size(self, path: str) -> int: ...


@dataclass(frozen=True)
class IgnoreRules:
    """One ignore file. It lives in `folder`, or above the root, which it knows as `root`."""

    specs: tuple["GitIgnoreSpec", ...]
    folder: str = ""
    root: str = ""

    @classmethod
    def parse(cls, data: bytes, folder: str = "", root: str = "") -> "IgnoreRules":
        import re2  # type: ignore[import-untyped,unused-ignore]
        from pathspec import GitIgnoreSpec

        # Never refused, as that would expose what it hides. PowerShell appends lines in UTF-16.
        text = data.replace(b"\0", b"").decode("utf-8-sig", errors="ignore")
        for name, members in _CHARACTER_CLASSES.items():
            text = text.replace(f"[:{name}:]", members)
        patterns: list[Any] = []
        for line in text.splitlines():
            with suppress(ValueError, re.error, re2.error):  # Git too passes over a bad pattern.
                patterns += GitIgnoreSpec.from_lines([line], backend="re2").patterns
        # With Python's own engine, a pattern such as `*a*a*a*a*b` could take minutes.
        starts = range(0, len(patterns), _PATTERNS_PER_SET)
        specs = (GitIgnoreSpec(patterns[n : n + _PATTERNS_PER_SET], backend="re2") for n in starts)
        return cls(tuple(specs), folder, root)


def is_ignored(path: str, rules: tuple[IgnoreRules, ...]) -> bool:
    """The nearest ignore file with something to say decides."""
    for each in reversed(rules):
        for spec in reversed(each.specs):
            verdict = spec.check_file(each.root + path.removeprefix(each.folder)).include
            if verdict is not None:
                return verdict
    return False


def list_files(tree: FileTree, checkout: "Checkout | None" = None) -> Snapshot:
    """Only the paths, nearest the root first, so that a limit costs only the deepest files.

    In a checkout git says what is ignored. The `.gitignore` files are obeyed besides, for git may
    be missing or refuse, and it passes over lines that PowerShell wrote.
    """
    listing = Snapshot()
    room, deadline = ENTRIES, time.monotonic() + SECONDS
    unreadable: list[str] = []
    waiting = [("", checkout.outer_rules if checkout else ())]
    whole = True
    while waiting and whole:
        level: dict[str, tuple[IgnoreRules, ...]] = {}
        for folder, rules in waiting:
            if not (whole := room >= 0 and time.monotonic() < deadline):
                break
            try:
                names = sorted(islice(tree.names(folder), room + 1))
                room -= len(names)
                # In a folder cut short, the ignore file may be among the names not reached.
                if ".gitignore" in names or room < 0:
                    with suppress(FileNotFoundError):
                        data = tree.read(folder + ".gitignore", _IGNORE_FILE_BYTES)
                        rules = (*rules, IgnoreRules.parse(data, folder))
            except OSError:
                if not folder:
                    raise
                unreadable.append(folder)
                continue
            for path in (folder + name for name in names if _is_the_projects_own(name)):
                if not is_secret(path) and not is_ignored(path, rules):
                    level[path] = rules
        try:
            ignored = checkout.ignored(level, deadline) if checkout else set()
        except TimeoutError:
            ignored, whole = set(level), False
        shown = [path for path in level if path not in ignored]
        listing.paths += [path for path in shown if not path.endswith("/")]
        waiting = [(path, level[path]) for path in shown if path.endswith("/")]
    if unreadable:
        listing.warnings.append(could_not_open(unreadable))
    listing.unfinished = not whole and room >= 0
    if not whole or room < 0:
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
