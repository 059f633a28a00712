"""A project's text at one version. All that a model learns of a project is read from here.

Secrets are taken out as a file is added, so nothing that reads or stores a snapshot can leak one.
"""

import hashlib
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field

from core.base.limits import InputError
from core.base.values import Record
from core.base.words import clip
from core.context.relevance import most_relevant, occurrences
from core.context.secrecy import is_private, is_secret, redact
from core.locales import _
from core.state.material import Excerpt, Look, Looked

OPENED_LINES = 200
OPENED_CHARS = 6_000
HITS_A_LOOK = 6
PATHS_A_LOOK = 60
LINE_CHARS = 500
HIT_CHARS = 500
QUERY_CHARS = 2_000


class Snapshot(Record):
    clarify_snapshot: Literal[1] = 1
    """Marks a cached copy as ours. Raise it when the secrecy rules grow, to retire old copies."""
    pin: str = ""
    commits: tuple[str, ...] = ()
    paths: list[str] = Field(default_factory=list)
    """Every file that may be named, nearest the root first."""
    texts: dict[str, str] = Field(default_factory=dict)
    cut: set[str] = Field(default_factory=set)
    """Files of which only the start is held."""
    warnings: list[str] = Field(default_factory=list)
    unfinished: bool = False
    """Time ran out, so another reading of this version will get further."""

    @classmethod
    def of_files(cls, files: Mapping[str, str]) -> Self:
        digest = hashlib.sha256(ascii(sorted(files.items())).encode())
        snapshot = cls()
        snapshot.paths = [path for path, text in files.items() if snapshot.add(path, text)]
        snapshot.pin = digest.hexdigest()[:40] if snapshot.paths else ""
        return snapshot

    def add(self, path: str, text: str, limit: int | None = None) -> bool:
        """Keeps a file's text, or its first lines. False if not even its name may be shown."""
        if is_secret(path) or is_private(text):
            return False
        if limit is not None and len(text) > limit:
            # At a line's end, since half a key would not be recognised.
            text = text[: text.rfind("\n", 0, limit) + 1]
            self.cut.add(path)
        self.texts[path] = redact(text)
        return True

    def open(self, path: str, first: int = 1) -> Excerpt:
        """From line `first`, counted from 1, as many lines as one look allows."""
        path = self._find(path)
        lines = self.texts[path].removesuffix("\n").split("\n")
        first = max(1, first)
        if first > len(lines):
            raise InputError(
                _("I read only the first {count} lines of {path}.", count=len(lines), path=path)
                if path in self.cut
                else _("{path} ends at line {count}.", count=len(lines), path=path)
            )
        shown, room = [], OPENED_CHARS
        for line in lines[first - 1 :][:OPENED_LINES]:
            if (room := room - min(len(line), LINE_CHARS) - 1) < 0:
                break
            shown.append(clip(line, LINE_CHARS))
        return Excerpt(path=path, line=first, text="\n".join(shown))

    def search(self, query: str, under: str = "") -> list[Excerpt]:
        """A few lines from each of the best places: under that path, if it has any files.

        A short query is first looked for as spelt.
        """
        query, start = query[:QUERY_CHARS].strip(), _from_root(under)
        texts = {p: text for p, text in self.texts.items() if p.startswith(start)} or self.texts
        exact = len(query.split()) <= 3 and occurrences(texts, query, HITS_A_LOOK, HIT_CHARS)
        return exact or most_relevant(texts, query, HITS_A_LOOK, HIT_CHARS)

    def look(self, look: Look) -> Looked:
        """What cannot be read is told to the model, which can look elsewhere."""
        if look.search.strip():
            found = tuple(self.search(look.search, look.path))
            return Looked(look=look, excerpts=found, note="" if found else _("Nothing matches."))
        folder = f"{_from_root(look.path)}/".lstrip("/")
        paths = [path for path in self.paths if path.startswith(folder)]
        if count := len(paths):
            more = [_("and {count} more", count=count - PATHS_A_LOOK)] * (count > PATHS_A_LOOK)
            return Looked(look=look, note="\n".join((*paths[:PATHS_A_LOOK], *more)))
        try:
            return Looked(look=look, excerpts=(self.open(look.path, look.line),))
        except InputError as error:
            return Looked(look=look, note=str(error))

    def _find(self, path: str) -> str:
        """People name a file by the end of its path, which serves where only one file has it."""
        path = _from_root(path)
        alike = [path] if path in self.paths else [p for p in self.paths if p.endswith(f"/{path}")]
        if len(alike) > 1:
            raise InputError(
                _("Several files match: {paths}", paths=clip(", ".join(alike[:5]), 500))
            )
        if not alike:
            # The same words for a file that is withheld, so that they give nothing away.
            raise InputError(_("The project has no {path} that I may read.", path=clip(path, 200)))
        if alike[0] not in self.texts:
            raise InputError(_("{path} is empty, binary, generated or too large.", path=alike[0]))
        return alike[0]


def _from_root(path: str) -> str:
    return "/".join(
        part for part in path.strip().replace("\\", "/").split("/") if part not in ("", ".")
    )
