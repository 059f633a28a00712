"""Trying a call to another service again, for a short while."""

import time
from collections.abc import Callable
from typing import TypeVar

from workers.delivery.base import TryLaterError

T = TypeVar("T")

ATTEMPTS = 4
LONGEST_WAIT = 60


def patiently(call: Callable[[], T]) -> T:
    for attempt in range(ATTEMPTS - 1):
        try:
            return call()
        except TryLaterError as error:
            if error.delay > LONGEST_WAIT:
                raise
            time.sleep(max(error.delay, 0.25 * 2**attempt))
    return call()
