"""Trying a call to another service again, for a short while."""

import time
from collections.abc import Callable
from typing import TypeVar

from workers.base.errors import TryLaterError

T = TypeVar("T")

ATTEMPTS = 4
PATIENCE = 65
"""No attempt begins later than this many seconds after the first. It outlasts a minute's limit."""


def patiently(call: Callable[[], T]) -> T:
    last_start = time.monotonic() + PATIENCE
    for attempt in range(ATTEMPTS - 1):
        try:
            return call()
        except TryLaterError as error:
            wait = max(error.delay, 0.25 * 2**attempt)
            if time.monotonic() + wait > last_start:
                raise
            time.sleep(wait)
    return call()
