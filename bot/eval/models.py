"""The models of one run: their saved replies, what they still owe, and what they cost."""

import hashlib
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from pydantic import TypeAdapter, ValidationError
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


class ReplyCache:
    """Completions as files named after their request, so a changed prompt finds none."""

    def __init__(self, model: Model, folder: Path, *, fresh: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._model, self._folder, self._fresh = model, folder, fresh

    def complete(self, request: ModelRequest) -> Completion:
        file = self._folder / f"{request.digest}.json"
        if not self._fresh:
            with suppress(FileNotFoundError, ValidationError):
                return _COMPLETION.validate_json(file.read_bytes())
        completion = self._model.complete(request)
        draft = file.with_suffix(f".{uuid4().hex}.tmp")
        draft.write_bytes(_COMPLETION.dump_json(completion))
        draft.replace(file)
        return completion


@dataclass
class Respondent:
    """A model as a run sees it. A `ModelError` from it is the failure of one row."""

    name: str
    model: Model
    small: bool = False
    pending: set[str] = field(default_factory=set)
    stopped: threading.Event = field(default_factory=threading.Event)

    def complete(self, request: ModelRequest) -> Completion:
        if self.stopped.is_set():
            raise HaltError
        try:
            return self.model.complete(request)
        except ModelError as error:
            if error.kind == "pending":
                self.pending.add(request.digest)
                raise PendingError from None
            if error.kind in ENDS_THE_RUN:
                raise HaltError from error
            raise


def open_respondent(settings: Settings, *, fresh: bool) -> Respondent:
    name, model = settings.clarify_model, open_model(settings)
    # Reply files are their own cache, and one that has been mended must be read anew.
    if not name.startswith("files:"):
        model = ReplyCache(model, _cache_folder(settings), fresh=fresh)
    return Respondent(name, model, small=settings.small_model)


def _cache_folder(settings: Settings) -> Path:
    """The same name on another server, or with more thinking, is another model."""
    name = settings.clarify_model
    servers = {"openai": settings.openai_base_url, "gemini": settings.google_gemini_base_url}
    identity = f"{name} {servers.get(name.partition(':')[0])} {settings.clarify_thinking}"
    digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return settings.clarify_data_dir / "eval" / f"{slugify(name, max_length=60)}-{digest}"


class Usage(Value):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    input_characters: int = 0
    output_characters: int = 0
    reprompts: dict[str, int] = {}  # noqa: RUF012
    """By reason."""

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        parts = list(parts)
        return cls(
            calls=sum(part.calls for part in parts),
            input_tokens=sum(part.input_tokens for part in parts),
            output_tokens=sum(part.output_tokens for part in parts),
            input_characters=sum(part.input_characters for part in parts),
            output_characters=sum(part.output_characters for part in parts),
            reprompts=sum((Counter(part.reprompts) for part in parts), Counter[str]()),
        )


class Meter(Counters):
    """Keeps what `consult` counts for one row, where the product would send it to Redis."""

    def __init__(self) -> None:
        super().__init__()
        self._totals = Counter[str]()
        self._reprompts = Counter[str]()

    def count(self, name: str, amount: float = 1, **labels: str) -> None:
        if name == "reprompts":
            self._reprompts[labels["reason"]] += int(amount)
        elif name == "model_characters":
            self._totals[f"{labels['direction']} characters"] += int(amount)
        else:
            self._totals[labels.get("direction", name)] += int(amount)

    @property
    def usage(self) -> Usage:
        return Usage(
            calls=self._totals["model_calls"],
            input_tokens=self._totals["input"],
            output_tokens=self._totals["output"],
            input_characters=self._totals["input characters"],
            output_characters=self._totals["output characters"],
            reprompts=self._reprompts,
        )
