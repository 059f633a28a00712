"""Asking a model until its reply passes the analysis's checks."""

import json
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from pydantic import ValidationError

from core.analyses.base import Analysis, Bounds, Miss, ReplyT, tagged
from core.analyses.request import ModelRequest
from core.base.words import clip
from core.context.documents import cleaned, storable
from core.locales import _
from workers.models.base import Completion, Model, ModelError
from workers.models.local.forms import small_form
from workers.monitoring.metrics import Counters

REPROMPTS = 2
ATTEMPTS = 3
LONGEST_WAIT = 15
"""Seconds. Past this, people would rather be told than kept waiting."""
QUOTED_REPLY_CHARS = 8_000
SOURCES = 20

ReplyT_co = TypeVar("ReplyT_co", covariant=True)


class Form(Protocol[ReplyT_co]):
    def request(self) -> ModelRequest: ...

    def parse(self, text: str, sources: tuple[str, ...] = ()) -> ReplyT_co: ...


class _OversizedError(Exception):
    pass


def consult(
    model: Model,
    analysis: Analysis[ReplyT],
    counters: Counters,
    *,
    small: bool = False,
    charge: Callable[[], None] = lambda: None,
) -> ReplyT:
    """Raises `ModelError`. `charge` is called before each call, and may refuse it likewise."""
    short = small_form(analysis) if small else None
    form: Form[ReplyT] = short or analysis
    first = request = form.request()
    usable: ReplyT | None = None
    for attempt in range(REPROMPTS + 1):
        completion = _complete(model, request, analysis.name, counters, charge)
        try:
            text, overruns = _bounded(completion.text, analysis.bounds)
            sources = cleaned(list(completion.sources), analysis.bounds.text, SOURCES)
            reply = form.parse(text, tuple(sources))
        except _OversizedError:
            misses = [_too_long(analysis.bounds)]
        except (ValueError, RecursionError) as error:
            misses = [Miss("bad_json", _faults(error))]
        else:
            faults = analysis.misses(reply)
            if not (misses := faults + overruns):
                return reply
            usable = (analysis.salvage(reply) if faults else reply) or usable
            # A small model's next try is slow, and no more likely to be better.
            if small and usable is not None:
                return usable
        if attempt < REPROMPTS:
            counters.count("reprompts", analysis=analysis.name, reason=misses[0].kind)
            if short:
                request = short.again(misses[0], attempt)
            else:
                request = _corrected(first, completion.text, misses, attempt)
    if usable is not None:
        return usable
    counters.count("model_failures", analysis=analysis.name, kind=misses[0].kind)
    if misses[0].kind == "bad_json":
        cause = _("The model's reply was not the JSON I asked for, three times running.")
    else:
        cause = _("The model gave nothing fit to show you, three times running.")
    raise ModelError(misses[0].kind, f"{cause} {_('If it goes on, try a stronger CLARIFY_MODEL.')}")


def _bounded(text: str, bounds: Bounds) -> tuple[str, list[Miss]]:
    """The reply as it may be stored and shown, and a miss if that took any cutting."""
    if len(text) > 20 * bounds.whole:
        raise _OversizedError
    whole = cleaned(json.loads(text))
    kept = cleaned(whole, bounds.text, bounds.entries)
    if len(text := json.dumps(kept, ensure_ascii=False)) > bounds.whole:
        raise _OversizedError
    return text, [] if kept == whole else [_too_long(bounds)]


def _too_long(bounds: Bounds) -> Miss:
    return Miss(
        "length",
        f"Be brief: at most {bounds.text} characters a text, {bounds.entries} entries a list "
        f"and {bounds.whole} characters in all.",
    )


def _complete(
    model: Model, request: ModelRequest, name: str, counters: Counters, charge: Callable[[], None]
) -> Completion:
    attempt = 0
    while True:
        attempt += 1
        charge()
        counters.count("model_calls", analysis=name)
        try:
            completion = model.complete(request)
        except ModelError as error:
            counters.count("model_failures", analysis=name, kind=error.kind)
            attempts = 2 if error.kind == "timeout" else ATTEMPTS
            if error.retry_after is None or error.retry_after > LONGEST_WAIT or attempt >= attempts:
                raise
            time.sleep(error.retry_after)
        else:
            counters.count("model_tokens", completion.input_tokens, direction="input")
            counters.count("model_tokens", completion.output_tokens, direction="output")
            return completion


def _corrected(request: ModelRequest, reply: str, misses: list[Miss], attempt: int) -> ModelRequest:
    feedback = tagged(
        rejected_reply=storable(clip(reply, QUOTED_REPLY_CHARS)),
        problems="\n".join(clip(miss.reason, 400) for miss in misses[:12]),
    )
    again = "Reply again" if attempt == 0 else "Reply one last time"
    return request.but(prompt=f"{request.prompt}\n{feedback}\n{again}, whole, with these mended.")


def _faults(error: Exception) -> str:
    faults = [str(error)]
    if isinstance(error, ValidationError):
        faults = [f"{'.'.join(map(str, e['loc'])) or 'reply'}: {e['msg']}" for e in error.errors()]
    return "The reply must be JSON that fits the schema. " + "; ".join(faults[:5])
