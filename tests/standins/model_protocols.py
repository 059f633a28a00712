"""The two wire formats of the stand-in model, and what the real servers refuse in each."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from tests.standins.http import Request, Response

SOURCE = "https://example.com/source"
"""The page that every web search finds."""
PROSE = "The pages say that it is so."
"""What the model says when no schema binds it."""

_GEMINI_KEYWORDS = {
    *("$id", "$defs", "$ref", "$anchor", "type", "format", "title", "description", "enum"),
    *("items", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "anyOf", "oneOf"),
    *("properties", "additionalProperties", "required", "propertyOrdering"),
}


class Gemini:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._body = request.json()
        self._config = self._body.get("generationConfig", {})
        self.model = request.path.rpartition("/")[2].partition(":")[0]
        self.instructions = _text_of(self._body.get("systemInstruction", {}))
        self.prompt = "".join(map(_text_of, self._body.get("contents", ())))
        self.schema = _as_gemini_reads(self._config.get("responseJsonSchema", {}))
        self._vertex = "/publishers/google/" in request.path
        self.pictures = [
            (blob.get("mimeType", blob.get("mime_type")), base64.urlsafe_b64decode(blob["data"]))
            for content in self._body.get("contents", ())
            for part in content.get("parts", ())
            if (blob := part.get("inlineData"))
        ]
        self.web_search = any("googleSearch" in tool for tool in self._body.get("tools", ()))

    def refusal(self) -> Response | None:
        headers = self._request.headers
        if self._vertex and not self._request.path.startswith(("/v1/", "/v1beta1/")):
            return Response(404, "<html>The requested URL was not found.</html>")
        if not (headers.get("x-goog-api-key") or (self._vertex and headers.get("Authorization"))):
            return self._error(403, "PERMISSION_DENIED", "Please use an API key.")
        retired = re.match(r"gemini-(1\.|2\.0|3-pro-preview)", self.model)
        if retired or (self.model.endswith("-latest") and "/v1beta" not in self._request.path):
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
        # Asked for JSON, these models answer from memory and do not say so.
        if self.web_search and not (self.schema and self.model.startswith("gemini-3.5")):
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
            case "no_credit":
                said = "Your prepayment credits are depleted. Go to AI Studio to manage billing."
                return self._error(status, "RESOURCE_EXHAUSTED", said)
            case "spending_cap":
                said = "Your project has exceeded its monthly spending cap."
                return self._error(429, "RESOURCE_EXHAUSTED", said)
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
        said = "You exceeded your current quota, please check your plan and billing details."
        return self._error(429, "RESOURCE_EXHAUSTED", said, details=details)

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
        if re.match(r"o\d|gpt-5", self.model) and "max_tokens" in self._body:
            yield "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        if self.model.startswith("gpt-4") and "reasoning_effort" in self._body:
            yield "Unrecognized request argument supplied: reasoning_effort"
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
            case "no_credit":
                return self._error(status, "credit_balance_exhausted", "Add to your balance.")
            case "spending_cap":
                return self._error(429, "project_spend_limit_exceeded", "The limit was reached.")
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


class Ollama(OpenAI):
    """Cuts a prompt that exceeds its context to half of that, and says so only in its log."""

    def __init__(self, request: Request, context: int) -> None:
        super().__init__(request)
        self._context = context

    def _faults(self) -> Iterator[str]:
        thinks = self.model.startswith(("qwen3", "gpt-oss"))
        if not thinks and self._body.get("reasoning_effort", "none") != "none":
            yield f'"{self.model}" does not support thinking'

    def success(self, text: str, finish: str = "stop") -> Response:
        body = super().success(text, finish).body
        if body["usage"]["prompt_tokens"] >= self._context:
            body["usage"]["prompt_tokens"] = self._context // 2 + 2
        return Response(200, body | {"system_fingerprint": "fp_ollama"})


class LlamaCpp(Ollama):
    """Refuses a prompt that exceeds its context."""

    success = OpenAI.success

    def refusal(self) -> Response | None:
        if (read := _tokens(self.instructions + self.prompt)) < self._context:
            return None
        said = f"request ({read} tokens) exceeds the available context size, try increasing it"
        error = {"code": 400, "message": said, "type": "exceed_context_size_error"}
        return Response(400, {"error": error})


def _as_gemini_reads(schema: dict[str, Any]) -> dict[str, Any]:
    """Keywords outside its list bind nothing."""
    read = {word: value for word, value in schema.items() if word in _GEMINI_KEYWORDS}
    if "items" in read:
        read["items"] = _as_gemini_reads(read["items"])
    if "properties" in read:
        read["properties"] = {key: _as_gemini_reads(p) for key, p in read["properties"].items()}
    return read


def _all_pictures(pictures: list[tuple[str, bytes]], *kinds: str) -> bool:
    return all(data and kind.removeprefix("image/") in kinds for kind, data in pictures)


def _wait(delay: float | None) -> dict[str, str]:
    return {} if delay is None else {"Retry-After": f"{delay:g}"}


def _text_of(content: dict[str, Any]) -> str:
    return "".join(part.get("text", "") for part in content.get("parts", ()))


def _tokens(text: str) -> int:
    return max(len(text) // 4 + 1, len(re.findall(r"[A-Za-z]+|[^\x00-\x7f]", text)))


def _parts(schema: Any) -> Iterator[dict[str, Any]]:
    """Every object within a schema, itself included."""
    if isinstance(schema, dict):
        yield schema
        schema = list(schema.values())
    if isinstance(schema, list):
        for child in schema:
            yield from _parts(child)
