"""Trying a call again, for a short while and no sooner than the server asks."""

import logging
import math
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from workers.base.errors import TryLaterError

T = TypeVar("T")

log = logging.getLogger(__name__)


def retried(
    call: Callable[[], T],
    errors: type[Exception],
    wait: Callable[[Any, int], float | None],
    *,
    attempts: int,
    within: float = math.inf,
) -> T:
    """`wait(error, attempts so far)` gives the seconds to pause, or None to give up at once.

    No attempt begins later than `within` seconds after the first. The last error is raised.
    """
    import tenacity

    def pause(state: tenacity.RetryCallState) -> float:
        seconds = wait(state.outcome and state.outcome.exception(), state.attempt_number)
        return math.inf if seconds is None else seconds

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(errors),
        wait=pause,
        stop=tenacity.stop_after_attempt(attempts) | tenacity.stop_before_delay(within),
        reraise=True,
    )(call)


def patiently(call: Callable[[], T]) -> T:
    """For a call to another service. It outlasts a limit of one minute."""
    return retried(
        call, TryLaterError, lambda error, n: max(error.delay, 2**n / 8), attempts=4, within=65
    )


async def persistently(
    call: Callable[[], Awaitable[T]], *errors: type[Exception], longest: float, warning: str = ""
) -> T:
    """Wait out an outage of any length. Pauses double up to `longest` seconds."""
    import tenacity

    def pause(state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        if warning:
            log.warning(warning, extra={"reason": str(error)})
        return max(getattr(error, "delay", 0), tenacity.wait_exponential(0.25, longest)(state))

    async def attempt() -> T:
        return await call()

    passing = tenacity.retry_if_exception_type((TryLaterError, *errors))
    return await tenacity.AsyncRetrying(retry=passing, wait=pause)(attempt)


def retry_after(headers: Mapping[str, Any]) -> float | None:
    """The seconds in a Retry-After header, which holds a number or a date."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    value = next((str(headers[name]) for name in headers if name.lower() == "retry-after"), "")
    # Some model servers send a fraction, which the standard does not allow.
    whole, _point, fraction = value.partition(".")
    try:
        return Retry().parse_retry_after(whole) + float(f"0.{fraction}")
    except (InvalidHeader, ValueError):
        return None
