"""Gemini, through google-genai."""

import base64
import math
import re
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from core.analyses.base import tagged
from core.analyses.request import ModelRequest
from core.locales import _
from workers.base.retries import retry_after
from workers.base.settings import Settings
from workers.models import failures
from workers.models.base import Completion, ModelError

# Google refuses a request that allows it less.
SHORTEST_SERVER_TIMEOUT = 10
# A rate limit's message speaks of billing too, so that word alone tells nothing.
_NO_CREDIT = re.compile(r"credits? (are|is) depleted|spend(ing)? cap|requires billing", re.I)


class GeminiModel:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name = name
        self._thinking = settings.clarify_thinking
        self._timeout = settings.clarify_model_timeout
        server_timeout = max(SHORTEST_SERVER_TIMEOUT, math.ceil(self._timeout))
        pool = httpx2.Limits(
            max_connections=None, max_keepalive_connections=settings.clarify_threads
        )
        options = types.HttpOptions(
            timeout=math.ceil(self._timeout * 1000),
            headers={"X-Server-Timeout": str(server_timeout)},
            client_args={"limits": pool},
        )
        self._service, self._client = self._connect(settings, options)

    def _connect(
        self, settings: Settings, options: types.HttpOptions
    ) -> tuple[failures.Service, genai.Client]:
        key = failures.checked_key(settings.gemini_api_key, "GEMINI_API_KEY")
        if not key:
            message = _(
                "There is no Gemini key. Get one at https://aistudio.google.com/apikey and set "
                "GEMINI_API_KEY, or set CLARIFY_MODEL to another model."
            )
            raise ModelError("setup", message)
        service = failures.Service(self._name, key, "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL")
        options.base_url = failures.checked_url(
            settings.google_gemini_base_url, service.url_setting
        )
        # The aliases exist only on the beta API.
        options.api_version = "v1beta" if self._name.endswith("-latest") else None
        # Without `enterprise=False`, a stray variable could start Google's credential discovery.
        return service, genai.Client(api_key=key, enterprise=False, http_options=options)

    def complete(self, request: ModelRequest) -> Completion:
        if not request.web_search:
            return self._generate(request)
        # Asked for JSON, some models refuse to search, and others skip the search unannounced.
        try:
            if (at_once := self._generate(request)).sources:
                return at_once
        except ModelError as error:
            if error.kind != "rejected":
                raise
            at_once = Completion("")
        found = self._generate(request.but(reply_schema={}))
        prompt = f"{request.prompt}\n{tagged(search_results=found.text)}"
        shaped = self._generate(request.but(prompt=prompt, web_search=False))
        calls = (at_once, found, shaped)
        return Completion(
            text=shaped.text,
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            sources=found.sources,
        )

    def _generate(self, request: ModelRequest) -> Completion:
        parts = [types.Part(text=request.prompt)]
        if request.picture:
            jpeg = base64.b64decode(request.picture)
            parts.insert(0, types.Part.from_bytes(data=jpeg, mime_type="image/jpeg"))
        try:
            response = self._client.models.generate_content(
                model=self._name,
                contents=types.Content(role="user", parts=parts),
                config=self._config(request),
            )
        except errors.APIError as error:
            refusal = self._refusal(error)
            if request.picture:
                refusal = self._service.about_picture(refusal, str(error.message or ""))
            raise refusal from None
        except httpx2.ConnectTimeout:
            raise self._service.unreachable() from None
        except httpx2.TimeoutException:
            raise self._service.timeout(self._timeout) from None
        except httpx2.HTTPError:
            raise self._service.unreachable() from None
        except (ValueError, TypeError, AttributeError):
            # How the SDK fails on a body that is not JSON, or is JSON of another shape.
            raise self._service.bad_response() from None
        return self._read(response)

    def _config(self, request: ModelRequest) -> types.GenerateContentConfig:
        """There is no temperature: Google has deprecated it, and Gemini 4 ignores it."""
        config = types.GenerateContentConfig(
            system_instruction=request.instructions,
            max_output_tokens=failures.MAX_OUTPUT_TOKENS,
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        if request.reply_schema:
            config.response_mime_type = "application/json"
            config.response_json_schema = request.reply_schema
        if self._thinking != "off":
            level = types.ThinkingLevel(self._thinking.upper())
            config.thinking_config = types.ThinkingConfig(thinking_level=level)
        if request.web_search:
            config.tools = [types.Tool(google_search=types.GoogleSearch())]
        return config

    def _read(self, response: types.GenerateContentResponse) -> Completion:
        if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
            raise failures.blocked(self._name, block.value)
        if not response.candidates:
            raise self._service.bad_response()
        candidate = response.candidates[0]
        reason = candidate.finish_reason.value if candidate.finish_reason else "OTHER"
        if reason in {"MAX_TOKENS", "CONTINUATION"}:
            raise failures.cut_off(self._name)
        if reason not in {"STOP", "OTHER", "MALFORMED_RESPONSE"}:
            raise failures.blocked(self._name, reason)
        if reason != "STOP" or not (text := response.text):
            raise failures.empty(self._name)
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        grounding = candidate.grounding_metadata or types.GroundingMetadata()
        pages = (chunk.web.uri for chunk in grounding.grounding_chunks or () if chunk.web)
        return Completion(
            text=text,
            input_tokens=(usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0),
            output_tokens=(usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
            sources=tuple(dict.fromkeys(filter(None, pages))),
        )

    def _refusal(self, error: errors.APIError) -> ModelError:
        said = str(error.message or "")
        if error.code == 400 and "api key" in said.lower():
            return self._service.bad_key(said)
        if error.code == 400 and "thinking" in said.lower():
            message = _(
                "{model} does not take the thinking level {level}. "
                "Set CLARIFY_THINKING to another level, or to off.",
                model=self._name,
                level=self._thinking,
            )
            return ModelError("thinking", message)
        if _NO_CREDIT.search(said):
            return self._service.no_credit(said)
        violations = _detail(error, "QuotaFailure").get("violations", ())
        if re.search(r"\blimit: 0\b", said) or any(map(_is_lasting, violations)):
            return self._service.quota()
        hint = re.fullmatch(r"(\d+(?:\.\d+)?)s", _detail(error, "RetryInfo").get("retryDelay", ""))
        # The hint is rounded down.
        delay = float(hint[1]) + 1 if hint else retry_after(getattr(error.response, "headers", {}))
        return self._service.refusal(error.code, said, delay)


def _detail(error: errors.APIError, name: str) -> dict[str, Any]:
    match error.details:
        case {"error": {"details": [*entries]}}:
            return next((entry for entry in entries if entry.get("@type", "").endswith(name)), {})
    return {}


def _is_lasting(violation: dict[str, Any]) -> bool:
    return "PerDay" in violation.get("quotaId", "") or str(violation.get("quotaValue")) == "0"
