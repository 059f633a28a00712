"""Any server that speaks OpenAI's chat protocol: OpenAI, Ollama, vLLM and others."""

import json
import math
import re

import httpx2
import openai
from openai.types.chat import ChatCompletion, ChatCompletionContentPartParam

from core.analyses.request import ModelRequest
from core.locales import _
from workers.base.retries import retry_after
from workers.base.settings import Settings
from workers.models import failures
from workers.models.base import Completion, ModelError

TEMPERATURE = 0.2
OPENAI_URL = "https://api.openai.com/v1"

# Each model takes only some of these options, and only a refusal tells which.
_NAMED_AS = {
    "temperature": r"temperature",
    "reasoning_effort": r"reasoning|think",
    "max_tokens": r"max_tokens|in the completion",
}
_NO_CREDIT = re.compile(r"credit_balance_exhausted|billing_not_active|\w+_spend_limit_exceeded")
_PAST_CONTEXT = re.compile(r"context[ _](length|size|window)|maximum sequence length", re.I)
# The longest stretches that a tokeniser commonly makes one token of.
_TOKEN = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|\d{1,3}|[^\W\d_\u3040-\u9fff]+")
_SHORTEST_CUT = 1_000
"""Half the smallest context in use. A lower count is a server's way of counting, not a cut."""


class OpenAIModel:
    def __init__(self, name: str, settings: Settings) -> None:
        key = failures.checked_key(settings.openai_api_key, "OPENAI_API_KEY")
        url = failures.checked_url(settings.openai_base_url, "OPENAI_BASE_URL")
        if not key and not url:
            message = _(
                "Set OPENAI_API_KEY to use OpenAI, or OPENAI_BASE_URL to use a compatible server "
                "(for Ollama, http://localhost:11434/v1)."
            )
            raise ModelError("setup", message)
        self._name = name
        self._timeout = settings.clarify_model_timeout
        self._service = failures.Service(name, key, "OPENAI_API_KEY", "OPENAI_BASE_URL")
        thinking = settings.clarify_thinking
        self._options: dict[str, object] = {
            "temperature": TEMPERATURE,
            "reasoning_effort": "none" if thinking == "off" else thinking,
            "max_tokens": failures.MAX_OUTPUT_TOKENS,
        }
        # Other servers use the schema only to constrain decoding: the model never reads it.
        self._shows_schema = (url or OPENAI_URL).rstrip("/") != OPENAI_URL
        self._client = openai.OpenAI(
            # The SDK insists on a key, though a server of one's own needs none.
            api_key=key or "none",
            base_url=url or OPENAI_URL,
            timeout=self._timeout,
            max_retries=0,
        )

    def complete(self, request: ModelRequest) -> Completion:
        if request.web_search:
            raise failures.no_web_search()
        instructions = request.instructions
        if self._shows_schema:
            schema = json.dumps(request.reply_schema, ensure_ascii=False, separators=(",", ":"))
            instructions += f"\n\nReply with JSON that fits this schema:\n{schema}"
        try:
            response = self._send(request, instructions)
            if self._shows_schema and self._was_cut(request, instructions, response):
                raise failures.past_context(self._name)
            return self._read(response)
        except openai.APIStatusError as error:
            refusal = self._refusal(error)
            if request.picture:
                refusal = self._service.about_picture(refusal, _said(error))
            raise refusal from None
        except openai.APITimeoutError as error:
            if isinstance(error.__cause__, httpx2.ConnectTimeout):
                raise self._service.unreachable() from None
            raise self._service.timeout(self._timeout) from None
        except openai.APIConnectionError:
            raise self._service.unreachable() from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
            # The SDK hands on whatever a 200 held, be it a web page or JSON of another shape.
            raise self._service.bad_response() from None

    def _send(self, request: ModelRequest, instructions: str) -> ChatCompletion:
        title, options = request.reply_schema.get("title", "reply"), dict(self._options)
        try:
            return self._client.chat.completions.create(
                model=self._name,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": _content(request)},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {
                        "name": re.sub(r"[^A-Za-z0-9_-]", "_", title)[:64],
                        "schema": request.reply_schema,
                        "strict": True,
                    },
                },
                extra_body=options,
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            refused = [name for name in options if re.search(_NAMED_AS[name], error.message, re.I)]
            if not refused:
                raise
        for name in refused:
            self._options.pop(name, None)
        return self._send(request, instructions)

    def _was_cut(self, request: ModelRequest, instructions: str, response: ChatCompletion) -> bool:
        """Ollama drops what exceeds its context, and only its count of tokens shows that."""
        if (read := _tokens_read(response)) < _SHORTEST_CUT:
            return False
        fewest = len(_TOKEN.findall(f"{instructions} {request.prompt}"))
        if read < 0.9 * fewest:
            return True
        # It cuts to the context or to half of it, so a count by a power of two is suspect too.
        if read > 1.15 * fewest and abs(read - 2 ** round(math.log2(read))) > 4:
            return False
        # Only a prompt that is cut gives the same count when it grows.
        longer = request.but(prompt=f"{request.prompt}\n\nReply now, in JSON.")
        return _tokens_read(self._send(longer, instructions)) == read

    def _read(self, response: ChatCompletion) -> Completion:
        choice = response.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise failures.blocked(self._name, "refusal" if choice.message.refusal else "filter")
        if choice.finish_reason == "length":
            raise failures.cut_off(self._name)
        if not (text := (choice.message.content or "").strip()):
            raise failures.empty(self._name)
        if not (usage := response.usage):
            return Completion(text)
        return Completion(text, usage.prompt_tokens or 0, usage.completion_tokens or 0)

    def _refusal(self, error: openai.APIStatusError) -> ModelError:
        if _NO_CREDIT.fullmatch(str(error.code)):
            return self._service.no_credit(_said(error))
        if error.code == "insufficient_quota":
            return self._service.quota()
        if error.status_code != 429 and _PAST_CONTEXT.search(error.message):
            return failures.past_context(self._name)
        if error.code in {"content_filter", "content_policy_violation"}:
            return failures.blocked(self._name, "filter")
        delay = retry_after(error.response.headers)
        return self._service.refusal(error.status_code, _said(error), delay)


def _tokens_read(response: ChatCompletion) -> int:
    return (response.usage and response.usage.prompt_tokens) or 0


def _content(request: ModelRequest) -> str | list[ChatCompletionContentPartParam]:
    if not request.picture:
        return request.prompt
    return [
        {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{request.picture}"}},
        {"type": "text", "text": request.prompt},
    ]


def _said(error: openai.APIStatusError) -> str:
    said = error.body.get("message") if isinstance(error.body, dict) else error.body
    return str(said or error.message)
