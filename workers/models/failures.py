"""The failures that back ends share, each worded once with its cause and its fix."""

import math
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import SecretStr

from core.base.words import clip
from core.context.documents import storable
from core.locales import _
from workers.models.base import ModelError

SOON = 2.0
"""Seconds to wait after an outage, where the server names no delay."""
RATE_LIMIT_WAIT = 10.0
MAX_OUTPUT_TOKENS = 16_384
"""Thinking counts against this cap, so a low one cuts replies off."""


@dataclass(frozen=True)
class Service:
    """A model behind an HTTP API, and the names of the settings that lead to it."""

    model: str
    key: str = field(repr=False)
    key_setting: str
    url_setting: str

    def refusal(self, status: int, detail: str, delay: float | None) -> ModelError:
        """What an HTTP error means, where the back end has no more exact reading of it."""
        if status in {401, 403}:
            return self.bad_key(detail)
        if status == 402:
            return self.no_credit(detail)
        if status == 429:
            wait = RATE_LIMIT_WAIT if delay is None else delay
            message = _(
                "{model} is getting too many requests. Try again in {seconds} s, "
                "or raise the key's rate limit.",
                model=self.model,
                seconds=math.ceil(wait),
            )
            # With no delay named, it may be no rate limit at all.
            said = self.said(detail) if delay is None else ""
            return ModelError("rate_limit", f"{message} {said}".strip(), wait)
        if status in {404, 410}:
            message = _(
                "The server has no model {model}: it may be retired or misspelt. Set CLARIFY_MODEL "
                "to a current model, and check {setting} if it is set. The server said: {detail}",
                model=self.model,
                setting=self.url_setting,
                detail=self._quote(detail),
            )
            return ModelError("retired", message)
        if status >= 500 or status == 408:
            message = _(
                "The server of {model} is having trouble (HTTP {status}). Try again shortly.",
                model=self.model,
                status=status,
            )
            return ModelError("server", message, SOON if delay is None else delay)
        message = _(
            "{model} refused the request (HTTP {status}). If that goes on, set CLARIFY_MODEL to "
            "another model with structured output. The server said: {detail}",
            model=self.model,
            status=status,
            detail=self._quote(detail),
        )
        return ModelError("rejected", message)

    def about_picture(self, refusal: ModelError, detail: str) -> ModelError:
        """Servers that take no pictures say so with a 400, a 404 or even a 500."""
        named = re.search(r"image|vision|multi-?modal", detail, re.IGNORECASE)
        if refusal.kind == "rejected" or (named and refusal.kind in {"retired", "server"}):
            return ModelError("unsupported", f"{no_pictures(self.model)} {self.said(detail)}")
        return refusal

    def bad_key(self, detail: str) -> ModelError:
        # The server's words are kept back when they are about the key: some quote a part of it.
        said = "" if "key" in detail.lower() else self._quote(detail)
        message = _(
            "The server refused the API key. Set {setting} to a valid key that may use {model}.",
            setting=self.key_setting,
            model=self.model,
        )
        return ModelError("bad_key", f"{message} {said}".strip())

    def quota(self) -> ModelError:
        message = _(
            "The key's quota for {model} is used up, or its plan has none. Wait for the quota to "
            "renew, turn on billing, or set CLARIFY_MODEL to another model.",
            model=self.model,
        )
        return ModelError("quota", message)

    def no_credit(self, detail: str) -> ModelError:
        message = _(
            "The account behind {model} has no credit, or has reached its spending limit. "
            "Waiting will not help. Add credit or raise the limit in its billing settings.",
            model=self.model,
        )
        return ModelError("credit", f"{message} {self.said(detail)}")

    def timeout(self, seconds: float) -> ModelError:
        message = _(
            "{model} did not answer within {seconds:g} s. "
            "Try again, or raise CLARIFY_MODEL_TIMEOUT.",
            model=self.model,
            seconds=seconds,
        )
        return ModelError("timeout", message, SOON)

    def unreachable(self) -> ModelError:
        message = _(
            "The server of {model} could not be reached, or it dropped the connection. "
            "Check the network, and {setting} if it is set.",
            model=self.model,
            setting=self.url_setting,
        )
        return ModelError("unreachable", message, SOON)

    def bad_response(self) -> ModelError:
        message = _(
            "The server's answer was not a reply from {model}. "
            "Check {setting} and any proxy on the way.",
            model=self.model,
            setting=self.url_setting,
        )
        return ModelError("bad_response", message, SOON)

    def said(self, detail: str) -> str:
        return _("The server said: {detail}", detail=self._quote(detail))

    def _quote(self, detail: str) -> str:
        hidden = detail.replace(self.key, "[key]") if self.key else detail
        return storable(clip(" ".join(hidden.split()), 300))


def checked_key(key: SecretStr | None, setting: str) -> str:
    """The key without the white space that pasting adds; empty if there is none."""
    text = key.get_secret_value().strip() if key else ""
    if not (text.isascii() and text.isprintable()):
        message = _("{setting} has characters that no key has. Paste it again.", setting=setting)
        raise ModelError("setup", message)
    return text


def checked_url(url: str | None, setting: str) -> str | None:
    if not url:
        return None
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0:
            return parts.geturl()
    except ValueError:
        pass
    message = _(
        "{setting} must be an address that starts with http:// or https://.", setting=setting
    )
    raise ModelError("setup", message)


def blocked(model: str, reason: str) -> ModelError:
    message = _(
        "{model} declined to answer ({reason}). Reword the request or leave out that material.",
        model=model,
        reason=reason,
    )
    return ModelError("blocked", message)


def cut_off(model: str) -> ModelError:
    message = _(
        "The reply of {model} was cut off at its length limit. Try again, shorten the request, "
        "lower CLARIFY_THINKING, or give a server of your own a longer context.",
        model=model,
    )
    return ModelError("cut_off", message)


def past_context(model: str) -> ModelError:
    message = _(
        "The prompt does not fit the context of {model}, so part of it would go unread. Restart "
        "Ollama with OLLAMA_CONTEXT_LENGTH=32768, or llama.cpp with --ctx-size 32768, or set "
        "CLARIFY_MODEL to a model with a longer context.",
        model=model,
    )
    return ModelError("context", message)


def empty(model: str) -> ModelError:
    return ModelError("empty", _("{model} gave no usable reply. Try again.", model=model), SOON)


def no_web_search() -> ModelError:
    message = _("Only Gemini can search the web. Use a gemini: model, or unset CLARIFY_WEB_SEARCH.")
    return ModelError("unsupported", message)


def no_pictures(model: str) -> ModelError:
    message = _(
        "The model ({model}) did not take the picture. Describe it in words, or set CLARIFY_MODEL "
        "to a model that reads pictures.",
        model=model,
    )
    return ModelError("unsupported", message)
