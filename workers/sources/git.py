"""What git knows about a folder: what it ignores, and its recent commits."""

import os
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from core.context.project import COMMITS
from workers.sources.listing import IgnoreRules, is_ignored

_SECONDS = 20
# A folder's own configuration can name programs: a file monitor, a pager, a signature checker, and
# the transport that fetches what a partial clone lacks. Nothing here may start one.
_OPTIONS = ("--no-pager", "--work-tree=.", "-c", "core.fsmonitor=false")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
# Set inside a hook, where they would point git at another repository.
_INHERITED = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class Checkout:
    """The repositories that a folder is in, or that are in it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._tops: dict[str, tuple[Path, str] | None] = {"": None}
        self.outer_rules: tuple[IgnoreRules, ...] = ()
        if top := next((each for each in (root, *root.parents) if _is_top(each)), None):
            below, rules = _below(root, top), _outer_rules(root, top)
            # A folder that the checkout ignores whole is a separate project that sits in it.
            if top == root or not (is_ignored("", rules) or _ignored(top, [below])):
                self._tops[""], self.outer_rules = (top, below), rules

    def subjects(self) -> list[str]:
        """Empty where git is missing or nothing is committed."""
        if not (found := self._tops[""]):
            return []
        top, below = found
        plain = ("--no-show-signature", "--no-patch", "--encoding=UTF-8", "--format=%s", "-z")
        with suppress(TimeoutError):
            log = _git(top, "log", f"-{COMMITS}", *plain, "--", f":(literal){below or '.'}")
            return log.decode(errors="replace").split("\0")[:-1]
        return []

    def ignored(self, paths: Iterable[str], deadline: float) -> set[str]:
        """Which of these git ignores. Each one's folder was among those of an earlier call."""
        asked: dict[Path, dict[str, str]] = defaultdict(dict)
        for path in paths:
            folder = path[: path.rfind("/", 0, -1) + 1]
            inside = None
            if found := self._tops[folder]:
                inside = found[0], found[1] + path.removeprefix(folder)
                asked[inside[0]][inside[1]] = path
            if path.endswith("/"):
                # A submodule, or a repository of its own, has its own rules.
                own = self._root / path
                self._tops[path] = (own, "") if _is_top(own) else inside
        ignored: set[str] = set()
        for top, ours in asked.items():
            if time.monotonic() > deadline:
                raise TimeoutError
            ignored.update(ours[path] for path in _ignored(top, ours))
        return ignored


def _is_top(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def _below(folder: Path, base: Path) -> str:
    return "".join(part + "/" for part in folder.relative_to(base).parts)


def _ignored(top: Path, paths: Iterable[str]) -> list[str]:
    """Without the index, so that a file stays hidden even if it was committed by mistake."""
    # "./" keeps a leading colon from being read as magic. With its slash, `a/` would match `a/*`.
    asked = {os.fsencode("./" + path.removesuffix("/")): path for path in paths}
    answer = _git(top, "check-ignore", "--no-index", "--stdin", "-z", given=b"\0".join(asked))
    return [asked[path] for path in answer.split(b"\0") if path in asked]


def _outer_rules(root: Path, top: Path) -> tuple[IgnoreRules, ...]:
    """What still holds if git is missing, or refuses another user's checkout."""
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    sources = [(top, config_home / "git/ignore"), (top, top / ".git/info/exclude")]
    sources += [(up, up / ".gitignore") for up in reversed(root.parents) if up.is_relative_to(top)]
    rules: list[IgnoreRules] = []
    for base, file in sources:
        with suppress(OSError):
            if file.is_file():
                rules.append(IgnoreRules.parse(file.read_bytes(), root=_below(root, base)))
    return tuple(rules)


def _git(top: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Nothing if git is missing or refuses."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        return subprocess.run(
            ["git", "-C", top, *_OPTIONS, *arguments],
            input=given,
            capture_output=True,
            env=environment | _ENVIRONMENT,
            timeout=_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired:
        raise TimeoutError(0, "git did not answer") from None
    except OSError:
        return b""
