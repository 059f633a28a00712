"""The two wire formats of the stand-in model, and what the real servers refuse in each."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from tests.standins.http import Request, Response

SOURCE = "https://example.com/source"
"""The page that every web search finds."""


class Gemini:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._body = request.json()
        self._config = self._body.get("generationConfig", {})
        self.model = request.path.rpartition("/")[2].partition(":")[0]
        self.instructions = _text_of(self._body.get("systemInstruction", {}))
        self.prompt = "".join(map(_text_of, self._body.get("contents", ())))
        self.schema = self._config.get("responseJsonSchema", {})
        self.pictures = [
            (blob.get("mimeType", blob.get("mime_type")), base64.urlsafe_b64decode(blob["data"]))
            for content in self._body.get("contents", ())
            for part in content.get("parts", ())
            if (blob := part.get("inlineData"))
        ]
        self.web_search = any("googleSearch" in tool for tool in self._body.get("tools", ()))

    def refusal(self) -> Response | None:
        if not self._request.headers.get("x-goog-api-key"):
            return self._error(403, "PERMISSION_DENIED", "Please use an API key.")
        retired = re.match(r"gemini-(1\.|2\.0|3-pro-preview)", self.model)
        if retired or (self.model.endswith("-latest") and "/v1beta/" not in self._request.path):
            return self.failure("retired")
        fault = next(self._faults(), None)
        return self._error(400, "INVALID_ARGUMENT", fault) if fault else None

    def _faults(self) -> Iterator[str]:
        config, thinking = self._config, self._config.get("thinkingConfig", {})
        level = thinking.get("thinking_level", thinking.get("thinkingLevel"))
        budget = "thinking_budget" in thinking or "thinkingBudget" in thinking
        old, fourth = self.model.startswith("gemini-2"), self.model.startswith("gemini-4")
        if int(self._request.headers.get("X-Server-Timeout", 10)) < 10:
            yield "The deadline is too short. The minimum is 10s."
        if not self.prompt or self._body["contents"][-1].get("role") == "model":
            yield "The contents must end with a turn of the user's."
        if not _all_pictures(self.pictures, "png", "jpeg", "webp", "heic", "heif"):
            yield "Unable to process input image."
        if self.schema and "responseSchema" in config:
            yield "Only one kind of response schema may be set."
        if self.schema and config.get("responseMimeType") != "application/json":
            yield "A response schema needs the MIME type application/json."
        if any("additional_properties" in part for part in _parts(config.get("responseSchema"))):
            yield "Unknown name additional_properties."
        for part in _parts(self.schema):
            if "$ref" in part and not all(key.startswith("$") for key in part):
                yield "A $ref may have no other keys beside it."
        if level and (
            old or (level == "MINIMAL" and (fourth or re.search(r"3\.[78]", self.model)))
        ):
            yield f"Thinking level {level} is not supported for this model."
        if budget and (level or fourth):
            yield "A thinking budget is not supported here."
        if config.keys() & {"presencePenalty", "frequencyPenalty"}:
            yield "Penalties are not supported."
        if config.get("candidateCount", 1) > 1:
            yield "Only one candidate is supported."
        if old and self.web_search and self.schema:
            yield "Tool use with a JSON response is not supported."

    def success(self, text: str, finish: str = "STOP") -> Response:
        content = {"role": "model", "parts": [{"text": text}]}
        candidate: dict[str, Any] = {"content": content, "finishReason": finish}
        if self.web_search:
            candidate["groundingMetadata"] = {"groundingChunks": [{"web": {"uri": SOURCE}}]}
        usage = {
            "promptTokenCount": _tokens(self.instructions + self.prompt),
            "candidatesTokenCount": _tokens(text),
        }
        return Response(200, {"candidates": [candidate], "usageMetadata": usage})

    def failure(self, kind: str, status: int = 503, delay: float | None = None) -> Response:
        match kind:
            case "rate_limit":
                return self._exhausted("GenerateRequestsPerMinutePerProjectPerModel", delay)
            case "daily_quota":
                return self._exhausted("GenerateRequestsPerDayPerProjectPerModel", 30)
            case "server_error":
                body = self._error(status, "UNAVAILABLE", "The model is overloaded.").body
                return Response(status, body, _wait(delay))
            case "blocked":
                return Response(200, {"promptFeedback": {"blockReason": "SAFETY"}})
            case "cut_off":
                return self.success('{"', "MAX_TOKENS")
            case "retired":
                return self._error(404, "NOT_FOUND", f"models/{self.model} is not found.")
            case "bad_key":
                return self._error(400, "INVALID_ARGUMENT", "API key not valid.")
        raise ValueError(kind)

    def _exhausted(self, quota: str, delay: float | None) -> Response:
        rpc = "type.googleapis.com/google.rpc"
        details = [{"@type": f"{rpc}.QuotaFailure", "violations": [{"quotaId": quota}]}]
        if delay is not None:
            details.append({"@type": f"{rpc}.RetryInfo", "retryDelay": f"{int(delay)}s"})
        return self._error(429, "RESOURCE_EXHAUSTED", "Quota exceeded.", details=details)

    def _error(self, code: int, status: str, message: str, **more: Any) -> Response:
        return Response(
            code, {"error": {"code": code, "status": status, "message": message} | more}
        )


class OpenAI:
    web_search = False

    def __init__(self, request: Request) -> None:
        self._request = request
        self._body = request.json()
        self._format = self._body.get("response_format", {}).get("json_schema", {})
        said = {message["role"]: message["content"] for message in self._body["messages"]}
        self.model = self._body["model"]
        self.instructions = said.get("system", "")
        content = said.get("user", "")
        parts = [{"text": content}] if isinstance(content, str) else content
        self.prompt = _text_of({"parts": parts})
        urls = (part["image_url"]["url"] for part in parts if part.get("type") == "image_url")
        self.pictures = [
            (kind.removeprefix("data:"), base64.b64decode(data))
            for kind, _, data in (url.partition(";base64,") for url in urls)
        ]
        self.schema = self._format.get("schema", {})

    def refusal(self) -> Response | None:
        fault = next(self._faults(), None)
        return self._error(400, "invalid_value", fault) if fault else None

    def _faults(self) -> Iterator[str]:
        if re.match(r"o\d|gpt-5", self.model) and self._body.get("temperature", 1) != 1:
            yield "This model takes only the default 'temperature'."
        if not _all_pictures(self.pictures, "png", "jpeg", "webp", "gif"):
            yield "You uploaded an unsupported image."
        if self._format and not re.fullmatch(r"[\w-]{1,64}", self._format["name"], re.ASCII):
            yield "The schema's name is invalid."
        for part in _parts(self.schema) if self._format.get("strict") else ():
            if part.get("type") != "object":
                continue
            if part.get("additionalProperties") is not False:
                yield "A strict schema needs additionalProperties to be false."
            if set(part.get("required", ())) != set(part.get("properties", ())):
                yield "A strict schema needs every property to be required."

    def success(self, text: str, finish: str = "stop") -> Response:
        message = {"role": "assistant", "content": text}
        read, written = _tokens(self.instructions + self.prompt), _tokens(text)
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
        choice = {"index": 0, "message": message, "finish_reason": finish}
        head = {"id": "chatcmpl-0", "object": "chat.completion", "created": 0, "model": self.model}
        return Response(200, head | {"choices": [choice], "usage": usage})

    def failure(self, kind: str, status: int = 503, delay: float | None = None) -> Response:
        match kind:
            case "rate_limit":
                return self._error(429, "rate_limit_exceeded", "Rate limit reached.", delay)
            case "daily_quota":
                return self._error(429, "insufficient_quota", "Quota exceeded.")
            case "server_error":
                return self._error(status, "server_error", "The server is overloaded.", delay)
            case "blocked":
                return self.success("", "content_filter")
            case "cut_off":
                return self.success('{"', "length")
            case "retired":
                return self._error(404, "model_not_found", f"{self.model} does not exist.")
            case "bad_key":
                sent = self._request.headers.get("Authorization", "").removeprefix("Bearer ")
                return self._error(401, "invalid_api_key", f"Incorrect API key: {sent}.")
        raise ValueError(kind)

    def _error(self, status: int, code: str, message: str, delay: float | None = None) -> Response:
        return Response(status, {"error": {"code": code, "message": message}}, _wait(delay))


def _all_pictures(pictures: list[tuple[str, bytes]], *kinds: str) -> bool:
    return all(data and kind.removeprefix("image/") in kinds for kind, data in pictures)


def _wait(delay: float | None) -> dict[str, str]:
    return {} if delay is None else {"Retry-After": f"{delay:g}"}


def _text_of(content: dict[str, Any]) -> str:
    return "".join(part.get("text", "") for part in content.get("parts", ()))


def _tokens(text: str) -> int:
    return len(text) // 4 + 1


def _parts(schema: Any) -> Iterator[dict[str, Any]]:
    """Every object within a schema, itself included."""
    if isinstance(schema, dict):
        yield schema
        schema = list(schema.values())
    if isinstance(schema, list):
        for child in schema:
            yield from _parts(child)
