"""Any server that speaks OpenAI's chat protocol: OpenAI, Ollama, vLLM and others."""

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
        self._takes_temperature = True
        self._client = openai.OpenAI(
            # The SDK insists on a key, though a server of one's own needs none.
            api_key=key or "none",
            base_url=url or "https://api.openai.com/v1",
            timeout=self._timeout,
            max_retries=0,
        )

    def complete(self, request: ModelRequest) -> Completion:
        if request.web_search:
            raise failures.no_web_search()
        try:
            return self._read(self._send(request))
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

    def _send(self, request: ModelRequest) -> ChatCompletion:
        title = request.reply_schema.get("title", "reply")
        with_temperature = self._takes_temperature
        try:
            return self._client.chat.completions.create(
                model=self._name,
                messages=[
                    {"role": "system", "content": request.instructions},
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
                temperature=TEMPERATURE if with_temperature else openai.omit,
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if not with_temperature or "temperature" not in error.message.lower():
                raise
        # Reasoning models refuse a temperature, and only the refusal tells which those are.
        self._takes_temperature = False
        return self._send(request)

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
        if error.code == "insufficient_quota" or error.status_code == 402:
            return self._service.quota()
        if error.code in {"content_filter", "content_policy_violation"}:
            return failures.blocked(self._name, "filter")
        delay = retry_after(error.response.headers)
        return self._service.refusal(error.status_code, _said(error), delay)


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
