"""The models of one run: their saved replies, what they still owe, and what they cost."""

import hashlib
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field, TypeAdapter, ValidationError
from slugify import slugify

from core.analyses.request import ModelRequest
from core.base.values import Value
from workers.base.settings import Settings
from workers.models.base import Completion, Model, ModelError
from workers.models.factory import open_model
from workers.monitoring.metrics import Counters

ENDS_THE_RUN = frozenset({"setup", "bad_key", "retired", "quota"})
"""Failures that every row would share, and that say nothing about the model's questions."""

_COMPLETION = TypeAdapter(Completion)


class PendingError(Exception):
    """A reply has yet to be saved in the folder of a `files:` model."""


class HaltError(Exception):
    """The run cannot go on. Not a `ModelError`, so that no row takes it for its own failure."""


@dataclass
class Respondent:
    """A model as a run sees it. A `ModelError` from it is the failure of one row."""

    name: str
    model: Model
    small: bool = False
    cache: Path | None = None
    """Completions as files named after their request, so a changed prompt finds none."""
    fresh: bool = False
    pending: set[str] = field(default_factory=set)
    stopped: threading.Event = field(default_factory=threading.Event)

    def complete(self, request: ModelRequest) -> Completion:
        if self.stopped.is_set():
            raise HaltError
        file = self.cache and self.cache / f"{request.digest}.json"
        if file and not self.fresh:
            # One that an interrupted run left half written is asked for again.
            with suppress(FileNotFoundError, ValidationError):
                return _COMPLETION.validate_json(file.read_bytes())
        try:
            completion = self.model.complete(request)
        except ModelError as error:
            if error.kind == "pending":
                self.pending.add(request.digest)
                raise PendingError from None
            if error.kind in ENDS_THE_RUN:
                raise HaltError from error
            raise
        if file:
            file.write_bytes(_COMPLETION.dump_json(completion))
        return completion


def open_respondent(settings: Settings, *, fresh: bool) -> Respondent:
    name, model = settings.clarify_model, open_model(settings)
    # Reply files are their own cache, and one that has been mended must be read anew.
    if cache := None if settings.back_end == "files" else _cache_folder(settings):
        cache.mkdir(parents=True, exist_ok=True)
    return Respondent(name, model, settings.small_model, cache, fresh)


def _cache_folder(settings: Settings) -> Path:
    """The same name on another server, or with more thinking, is another model."""
    name = settings.clarify_model
    servers = {"openai": settings.openai_base_url, "gemini": settings.google_gemini_base_url}
    identity = f"{name} {servers.get(settings.back_end)} {settings.clarify_thinking}"
    digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return settings.clarify_data_dir / "eval" / f"{slugify(name, max_length=60)}-{digest}"


class Usage(Value):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    input_characters: int = 0
    output_characters: int = 0
    reprompts: Counter[str] = Field(default_factory=Counter)
    """By reason."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: amount + getattr(other, name) for name, amount in self})

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        return sum(parts, Usage())


class Meter(Counters):
    """Keeps what `consult` counts for one row, where the product would send it to Redis."""

    usage = Usage()

    def count(self, name: str, amount: float = 1, **labels: str) -> None:
        if name == "reprompts":
            self.usage += Usage(reprompts=Counter([labels["reason"]]))
        else:
            # As in `input_tokens`. Counts that `Usage` has no field for are ignored.
            measure = "_".join(filter(None, (labels.get("direction"), name.removeprefix("model_"))))
            self.usage += Usage.model_validate({measure: amount})
