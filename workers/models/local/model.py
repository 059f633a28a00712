"""A small model on this computer.

It runs in a child process, as that is the only way to stop it at a time-out, and to keep its logs
off the terminal.
"""

import json
import subprocess
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from core.analyses.request import ModelRequest
from core.base.words import clip
from core.locales import _
from workers.models import failures
from workers.models.base import Completion, ModelError
from workers.models.local import weights
from workers.models.local.forms.form import SmallRequest


def open_local(name: str, timeout: float) -> "LocalModel":
    if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
        message = _(
            "A local: model needs the `local` extra. In Clarify's folder, run: "
            "pip install '.[local]' (or `uv tool install`, or `pipx install --force`)"
        )
        raise ModelError("setup", message)
    name = weights.suited_to_this_machine() if name == "auto" else name
    folder = weights.prepared(name)
    return LocalModel(name, [*weights.ENGINE, str(folder)], timeout, tiny=weights.is_tiny(folder))


class LocalModel:
    """`command` starts an engine that answers each line of JSON with another."""

    def __init__(
        self, name: str, command: Sequence[str], timeout: float, *, tiny: bool = False
    ) -> None:
        self._tiny = tiny
        self._name = name
        self._command = command
        self._timeout = timeout
        self._turn = threading.Lock()
        self._engine: _Engine | None = None

    def complete(self, request: ModelRequest) -> Completion:
        """The time-out covers the whole wait: for earlier calls, for loading, and for the reply."""
        if request.web_search:
            raise failures.no_web_search()
        if self._tiny and isinstance(request, SmallRequest) and request.humbler_schema:
            request = request.but(reply_schema=request.humbler_schema)
        match answer := self._ask(request):
            case {"finish_reason": "length"}:
                raise failures.cut_off(self._name)
            case {"text": str(text)} if text:
                return Completion(text, answer["input_tokens"], answer["output_tokens"])
            case {"text": _}:
                raise failures.empty(self._name)
            case {"timed_out": True}:
                message = _(
                    "{model} did not answer within {seconds:g} s. Close other programs, raise "
                    "CLARIFY_LOCAL_TIMEOUT, or use Gemini or Ollama.",
                    model=self._name,
                    seconds=self._timeout,
                )
                raise ModelError("timeout", message)
        message = _(
            "{model} failed to run ({reason}). Check that it is a chat model with safetensors "
            "weights, and that it fits in memory.",
            model=self._name,
            reason=clip(answer.get("error") or _("its process ended"), 300),
        )
        raise ModelError("engine", message)

    def _ask(self, request: ModelRequest) -> dict[str, Any]:
        deadline = time.monotonic() + self._timeout
        if not self._turn.acquire(timeout=self._timeout):
            return {"timed_out": True}
        try:
            if not (self._engine and self._engine.running):
                self._engine = _Engine(self._command)
            return self._engine.ask(request.model_dump(), deadline - time.monotonic())
        except OSError as error:
            return {"error": str(error)}
        finally:
            self._turn.release()


class _Engine:
    def __init__(self, command: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._stop = weakref.finalize(self, _end, self._process)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def ask(self, question: dict[str, Any], timeout: float) -> dict[str, Any]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            self._process.kill()

        alarm = threading.Timer(timeout, give_up)
        alarm.daemon = True
        alarm.start()
        with suppress(OSError):
            requests.write(json.dumps(question).encode() + b"\n")
            requests.flush()
        line = replies.readline()
        alarm.cancel()
        if timed_out.is_set() or not line.endswith(b"\n"):
            self._stop()
            return {"timed_out": timed_out.is_set()}
        return dict(json.loads(line))


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
