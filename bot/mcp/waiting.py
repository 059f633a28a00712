"""Waiting, for people or for the model, at little cost to the listeners in the same process."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from bot.mcp.arguments import LONGEST_WAIT
from bot.mcp.reports import Report
from core.analyses.gate import Verdict
from core.base.limits import InputError

POLL_SECONDS = 0.5
TRUSTED_SECONDS = 1
"""A mark can miss a change, so only a report this young is returned on the strength of one."""
REPLY_GAP = 0.01
GATES_AT_ONCE = 8
GATES_KEPT = 100
KEPT_SECONDS = 600


@dataclass
class _Watch:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    report: Report | None = None
    mark: object = None
    checked_at: float = -math.inf
    read_at: float = -math.inf


class Waits:
    """All who wait for one session share its polling, and one thread does the reading for all."""

    def __init__(self, read: Callable[[str], Report], mark: Callable[[str], object]) -> None:
        """`mark` is cheap, and changes when what `read` gives does."""
        self._read, self._mark = read, mark
        self._watches = WeakValueDictionary[str, _Watch]()
        self._reader = ThreadPoolExecutor(1, "mcp-waits")
        self._replying = asyncio.Lock()

    async def report(self, session: str, seconds: float) -> Report:
        watch = self._watches.setdefault(session, _Watch())
        now = time.monotonic()
        until = now + seconds
        report = await self._latest(session, watch, now, now - TRUSTED_SECONDS)
        while report.status == "active" and not report.problems and now < until:
            await asyncio.sleep(min(POLL_SECONDS, until - now))
            now = time.monotonic()
            read_since = -math.inf if now < until else now - TRUSTED_SECONDS
            report = await self._latest(session, watch, now - POLL_SECONDS, read_since)
        # Replies are encoded on the event loop. In single file, they let others' requests in.
        async with self._replying:
            await asyncio.sleep(REPLY_GAP)
        return report

    async def _latest(
        self, session: str, watch: _Watch, checked_since: float, read_since: float
    ) -> Report:
        def refresh() -> None:
            began, mark = time.monotonic(), self._mark(session)
            if mark != watch.mark or watch.report is None or watch.read_at < read_since:
                watch.report, watch.mark, watch.read_at = self._read(session), mark, began
            watch.checked_at = began

        async with watch.turn:
            if watch.checked_at < checked_since or watch.read_at < read_since:
                await asyncio.get_running_loop().run_in_executor(self._reader, refresh)
            assert watch.report is not None
            return watch.report


class Gates:
    """A model may outlast a client's patience, so its verdict is kept for the next call."""

    def __init__(self, judge: Callable[[str, str], Verdict]) -> None:
        self._judge = judge
        self._threads = ThreadPoolExecutor(GATES_AT_ONCE, "mcp-gate")
        self._verdicts: dict[tuple[str, str], asyncio.Future[Verdict]] = {}

    async def verdict(self, goal: str, capabilities: str) -> Verdict:
        asked, loop = (goal, capabilities), asyncio.get_running_loop()
        if asked not in self._verdicts:
            if len(self._verdicts) >= GATES_KEPT:
                raise InputError("The gate is busy. Try again in a few minutes.")
            self._verdicts[asked] = loop.run_in_executor(self._threads, self._judge, *asked)
        verdict = self._verdicts[asked]
        try:
            await asyncio.wait([verdict], timeout=LONGEST_WAIT)
        finally:
            if verdict.done():
                self._forget(asked, verdict)
            else:
                loop.call_later(KEPT_SECONDS, self._forget, asked, verdict)
        if not verdict.done():
            raise InputError("The model is still at it. Call gate again with the same arguments.")
        return verdict.result()

    def _forget(self, asked: tuple[str, str], verdict: asyncio.Future[Verdict]) -> None:
        if self._verdicts.get(asked) is verdict:
            del self._verdicts[asked]
            verdict.cancel()
