"""The interface of a model back end."""

from dataclasses import dataclass
from typing import Protocol

from core.analyses.request import ModelRequest


@dataclass(frozen=True)
class Completion:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    sources: tuple[str, ...] = ()
    """The pages that a web search drew on."""


class ModelError(Exception):
    """A call that gave no reply. The message names the cause and the fix, and is shown to people.

    `retry_after` is set where the same call may well succeed after that many seconds.
    """

    def __init__(self, kind: str, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class Model(Protocol):
    def complete(self, request: ModelRequest) -> Completion:
        """Make one attempt. Safe to call from many threads. Raises only `ModelError`."""
