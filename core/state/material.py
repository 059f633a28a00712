"""What a colleague would have read before asking."""

from pydantic import Field

from core.base.values import Value


class Excerpt(Value):
    path: str
    text: str
    line: int = 0
    """The number of its first line in the file; 0 where it is not known."""


class Look(Value):
    """Something to read in the project."""

    search: str = Field("", description="An identifier or a few words to find; or empty.")
    path: str = Field("", description="A file to open or a folder to list; or empty.")
    line: int = Field(0, description="Where in the file to start.")


class Looked(Value):
    look: Look
    excerpts: tuple[Excerpt, ...] = ()
    note: str = ""
    """A folder's files, or why nothing was read."""


class Project(Value):
    name: str = ""
    description: str = ""
    stack: tuple[str, ...] = ()
    """One entry for each language, framework or list of main dependencies."""
    commits: tuple[str, ...] = ()
    notes: tuple[Excerpt, ...] = ()
    tree: str = ""
    files: tuple[Excerpt, ...] = ()
    """The files most relevant to the request, best first."""
    pin: str = ""
    """Names the snapshot that was read, so that a later look-up sees the same code."""
    files_pin: str = ""
    """The same for the files that are bound to a channel, beside or without a repository."""
    looked: tuple[Looked, ...] = ()
    """The latest look-ups, oldest first."""
    warnings: tuple[str, ...] = ()

    @property
    def pinned(self) -> bool:
        return bool(self.pin or self.files_pin)

    @property
    def excerpts(self) -> tuple[Excerpt, ...]:
        """All that has been read."""
        return (*(part for it in self.looked for part in it.excerpts), *self.files, *self.notes)


class Document(Value):
    name: str
    title: str
    """The first heading, else the name without its extension."""
    text: str
    warnings: tuple[str, ...] = ()
    """What in the file was not read."""


class Claim(Value):
    text: str
    sources: tuple[str, ...] = ()
    confidence: str = ""


class Finding(Value):
    theme: str
    insight: str
    claims: tuple[Claim, ...] = ()


class ResearchConflict(Value):
    topic: str
    positions: tuple[str, ...]


class Citation(Value):
    url: str
    title: str = ""


class Research(Value):
    name: str
    findings: tuple[Finding, ...] = ()
    conflicts: tuple[ResearchConflict, ...] = ()
    gaps: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    warnings: tuple[str, ...] = ()
