"""A stand-in for Gemini and for OpenAI-compatible servers.

python -m tests.standins.model --port P [--delay SECONDS] [--pace TOKENS_A_SECOND]
"""

import argparse
import json
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from tests.standins.http import Request, Response, StandIn
from tests.standins.model_protocols import PROSE, Gemini, OpenAI

KEY = "stand-in-secret"


@dataclass(frozen=True)
class Call:
    analysis: str
    instructions: str
    prompt: str
    schema: dict[str, Any]
    web_search: bool = False
    pictures: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class Fault:
    """A failure, served in the form that the caller's protocol gives it."""

    kind: str
    delay: float | None = None
    status: int = 503

    @classmethod
    def rate_limit(cls, delay: float | None = 0) -> Self:
        return cls("rate_limit", delay=delay)

    @classmethod
    def daily_quota(cls) -> Self:
        return cls("daily_quota")

    @classmethod
    def no_credit(cls, status: int = 429) -> Self:
        return cls("no_credit", status=status)

    @classmethod
    def spending_cap(cls) -> Self:
        return cls("spending_cap")

    @classmethod
    def server_error(cls, status: int = 503, delay: float | None = None) -> Self:
        return cls("server_error", status=status, delay=delay)

    @classmethod
    def hang(cls) -> Self:
        """No reply until the stand-in closes."""
        return cls("hang")

    @classmethod
    def dropped(cls) -> Self:
        return cls("dropped")

    @classmethod
    def blocked(cls) -> Self:
        return cls("blocked")

    @classmethod
    def cut_off(cls) -> Self:
        return cls("cut_off")

    @classmethod
    def retired(cls) -> Self:
        return cls("retired")

    @classmethod
    def bad_key(cls) -> Self:
        return cls("bad_key")

    @classmethod
    def not_json(cls) -> Self:
        """A 200 that holds a web page, as from a proxy."""
        return cls("not_json")


Reply = dict[str, Any] | str | Fault | Response
"""Keys to lay over the default reply, the model's exact text, a failure, or a whole response."""
Script = Reply | Callable[[Call], Reply]


class ModelStandIn(StandIn):
    """Takes any key. In `script` and `always`, the analysis "*" stands for all."""

    def __init__(self, delay: float = 0, port: int = 0, pace: float = 0) -> None:
        super().__init__(port)
        self.delay, self.pace = delay, pace
        self.compatible: Callable[[Request], OpenAI] = OpenAI
        """Which server speaks OpenAI's protocol."""
        self.calls: list[Call] = []
        self.last_request: Request | None = None
        self._queued: dict[str, deque[Script]] = defaultdict(deque)
        self._standing: dict[str, Script] = {}
        self._lock = threading.Lock()

    @property
    def env(self) -> dict[str, str]:
        return {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "VERTEX_API_KEY": KEY,
            "GOOGLE_VERTEX_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
        }

    def calls_to(self, analysis: str) -> list[Call]:
        return [call for call in self.calls if call.analysis == analysis]

    def script(self, analysis: str, *replies: Script) -> None:
        """Queue one reply for each of the next calls."""
        with self._lock:
            self._queued[analysis].extend(replies)

    def always(self, analysis: str, reply: Script | None) -> None:
        """Set the reply for when none is queued. None brings the default back."""
        with self._lock:
            if reply is None:
                self._standing.pop(analysis, None)
            else:
                self._standing[analysis] = reply

    def handle(self, request: Request) -> Response | None:
        if request.path.endswith(":generateContent"):
            protocol = Gemini(request)
        elif request.path.endswith("/chat/completions"):
            protocol = self.compatible(request)
        else:
            return Response(404, {"error": {"code": 404, "message": "No such path."}})
        self.last_request = request
        if refusal := protocol.refusal():
            return refusal
        call = Call(
            analysis=protocol.schema.get("title", ""),
            instructions=protocol.instructions,
            prompt=protocol.prompt,
            schema=protocol.schema,
            web_search=protocol.web_search,
            pictures=tuple(data for _kind, data in protocol.pictures),
        )
        script = self._take(call)
        self.closing.wait(self.delay)
        match reply := script(call) if callable(script) else script:
            case Fault(kind="hang"):
                self.closing.wait()
                return None
            case Fault(kind="dropped"):
                return None
            case Fault(kind="not_json"):
                return Response(200, "<html>Sign in</html>", {"Content-Type": "text/html"})
            case Fault():
                return protocol.failure(reply.kind, reply.status, reply.delay)
            case Response():
                return reply
            case str():
                return protocol.success(self._written(reply))
        if not call.schema:
            return protocol.success(PROSE)
        from tests.standins.replies import reply_to

        return protocol.success(
            self._written(json.dumps(reply_to(call) | reply, ensure_ascii=False))
        )

    def _written(self, text: str) -> str:
        """A token is about four characters."""
        self.closing.wait(len(text) / 4 / self.pace if self.pace else 0)
        return text

    def _take(self, call: Call) -> Script:
        with self._lock:
            self.calls.append(call)
            for name in (call.analysis, "*"):
                if self._queued[name]:
                    return self._queued[name].popleft()
            return self._standing.get(call.analysis, self._standing.get("*", {}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, required=True, help="0 picks a free one")
    parser.add_argument("--delay", type=float, default=0, help="seconds that each reply takes")
    parser.add_argument("--pace", type=float, default=0, help="tokens written a second")
    arguments = parser.parse_args()
    with (
        suppress(KeyboardInterrupt),
        ModelStandIn(arguments.delay, arguments.port, arguments.pace) as model,
    ):
        print(f"Serving on {model.url}", flush=True)
        model.closing.wait()


if __name__ == "__main__":
    main()
