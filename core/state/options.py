"""How one session runs: its flags, on top of the channel's and the operator's defaults."""

from typing import Literal

from core.base.values import Value

HOUR = 3600
DAY = 24 * HOUR
GITHUB = "github"

Mode = Literal["default", "gate", "quick", "brainstorm", "deep", "poll", "bind"]


class Issue(Value):
    """On GitHub."""

    repository: str
    number: int

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


class Destination(Value):
    """Somewhere that the artifact can be handed to."""

    name: str
    description: str
    repository: str = ""
    """For GitHub: the one that was bound when the session began."""
    issue: Issue | None = None
    """In place of a repository: the issue that gets a comment."""


class Options(Value):
    mode: Mode = "default"
    count: int = 3
    threshold: float = 0.15
    vote: bool = False
    blind: bool = False
    deadline: float = DAY
    closes_at: float = 0
    """A deadline given as a moment. Rounds that open after it get `deadline` instead."""
    time_zone: str = ""
    round_size: int = 5
    language: str = ""
    """Set only where the channel overrides the language of the request."""
    idle_limit: float = 30 * DAY
    small_model: bool = False
    web_search: bool = False
    next_step: str = "/scout {slug}"
    quickfix_step: str = "/quickfix --context .clarify-{slug}.json"
    destinations: tuple[Destination, ...] = ()

    def deadline_from(self, now: float) -> float:
        return self.closes_at if self.closes_at > now else now + self.deadline
