"""Asking a model until its reply passes the analysis's checks."""

import json
from collections.abc import Callable
from functools import partial

from pydantic import ValidationError

from core.analyses.base import Analysis, Bounds, Problem, ReplyT, tagged
from core.analyses.request import ModelRequest
from core.base.words import clip
from core.context.documents import cleaned, storable
from core.locales import _
from workers.base.retries import retried
from workers.models.base import Completion, Model, ModelError
from workers.models.local.forms import nothing_found, small_form
from workers.models.local.forms.form import UnfitError
from workers.monitoring.metrics import Counters

REPROMPTS = 2
ATTEMPTS = 3
LONGEST_WAIT = 15
"""Seconds. Past this, people would rather be told than kept waiting."""
QUOTED_REPLY_CHARS = 8_000
SOURCES = 20


class _OversizedError(Exception):
    pass


def consult(
    model: Model,
    analysis: Analysis[ReplyT],
    counters: Counters,
    *,
    small: bool = False,
    charge: Callable[[], None] = lambda: None,
    longest_wait: float = LONGEST_WAIT,
) -> ReplyT:
    """Raises `ModelError`. `charge` is called before each call, and may refuse it likewise."""
    if small and (empty := nothing_found(analysis)) is not None:
        return empty
    short = small_form(analysis) if small else None
    form = short or analysis
    first = request = form.request()
    usable: ReplyT | None = None
    for attempt in range(REPROMPTS + 1):
        once = partial(_complete, model, request, analysis.name, counters, charge)
        completion = retried(once, ModelError, partial(_wait, longest_wait), attempts=ATTEMPTS)
        try:
            text, overruns = _bounded(completion.text, analysis.bounds)
            sources = cleaned(list(completion.sources), analysis.bounds.text, SOURCES)
            reply = form.parse(text, tuple(sources))
        except _OversizedError:
            problems = [_too_long(analysis.bounds)]
        except UnfitError as error:
            problems = [error.problem]
        except (ValueError, RecursionError) as error:
            problems = [Problem("bad_json", _faults(error))]
        else:
            faults = [] if analysis.looks_in(reply) else analysis.problems(reply)
            if not (problems := faults + overruns):
                return reply
            usable = (analysis.salvage(reply) if faults else reply) or usable
            # A small model's next try is slow, and no more likely to be better.
            if small and usable is not None:
                return usable
        if attempt < REPROMPTS:
            counters.count("reprompts", analysis=analysis.name, reason=problems[0].kind)
            if short:
                request = short.again(problems[0], attempt)
            else:
                request = _corrected(first, completion.text, problems, attempt)
    if usable is not None:
        return usable
    counters.count("model_failures", analysis=analysis.name, kind=problems[0].kind)
    if problems[0].kind == "bad_json":
        cause = _("The model's reply was not the JSON I asked for, three times running.")
    else:
        cause = _("The model gave nothing fit to show you, three times running.")
    raise ModelError(
        problems[0].kind, f"{cause} {_('If it goes on, try a stronger CLARIFY_MODEL.')}"
    )


def _bounded(text: str, bounds: Bounds) -> tuple[str, list[Problem]]:
    """The reply as it may be stored and shown, and a problem if that took any cutting."""
    if len(text) > 20 * bounds.whole:
        raise _OversizedError
    whole = cleaned(json.loads(text))
    kept = cleaned(whole, bounds.text, bounds.entries)
    if len(text := json.dumps(kept, ensure_ascii=False)) > bounds.whole:
        raise _OversizedError
    return text, [] if kept == whole else [_too_long(bounds)]


def _too_long(bounds: Bounds) -> Problem:
    return Problem(
        "length",
        f"Be brief: at most {bounds.text} characters a text, {bounds.entries} entries a list "
        f"and {bounds.whole} characters in all.",
    )


def _complete(
    model: Model, request: ModelRequest, name: str, counters: Counters, charge: Callable[[], None]
) -> Completion:
    charge()
    counters.count("model_calls", analysis=name)
    try:
        completion = model.complete(request)
    except ModelError as error:
        counters.count("model_failures", analysis=name, kind=error.kind)
        raise
    counters.count("model_tokens", completion.input_tokens, direction="input")
    counters.count("model_tokens", completion.output_tokens, direction="output")
    sent = len(request.instructions) + len(request.prompt) + len(json.dumps(request.reply_schema))
    counters.count("model_characters", sent, direction="input")
    counters.count("model_characters", len(completion.text), direction="output")
    return completion


def _wait(longest: float, error: ModelError, attempts: int) -> float | None:
    timed_out_twice = error.kind == "timeout" and attempts > 1
    return None if timed_out_twice or (error.retry_after or 0) > longest else error.retry_after


def _corrected(
    request: ModelRequest, reply: str, problems: list[Problem], attempt: int
) -> ModelRequest:
    feedback = tagged(
        rejected_reply=storable(clip(reply, QUOTED_REPLY_CHARS)),
        problems="\n".join(clip(problem.reason, 400) for problem in problems[:12]),
    )
    again = "Reply again" if attempt == 0 else "Reply one last time"
    return request.but(prompt=f"{request.prompt}\n{feedback}\n{again}, whole, with these mended.")


def _faults(error: Exception) -> str:
    faults = [str(error)]
    if isinstance(error, ValidationError):
        faults = [f"{'.'.join(map(str, e['loc'])) or 'reply'}: {e['msg']}" for e in error.errors()]
    return "The reply must be JSON that fits the schema. " + "; ".join(faults[:5])
