"""Many rows at once, with a progress bar."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bot.eval.models import HaltError, PendingError, Respondent
from bot.eval.rows import RowT
from workers.models.base import ModelError

ResultT = TypeVar("ResultT")

CONCURRENCY = 8


@dataclass(frozen=True)
class Runner:
    models: Collection[Respondent]
    concurrency: int | None = None

    def both(
        self,
        rows: Sequence[RowT],
        product: Callable[[RowT], object],
        baseline: Callable[[RowT], object],
        result: Callable[..., ResultT],
    ) -> list[ResultT]:
        """Each row's two results. Every row gets as far as it can before any is found pending."""
        # A local model answers one call at a time, and the wait counts towards its time-out.
        usual = 1 if any(model.small for model in self.models) else CONCURRENCY
        pool = ThreadPoolExecutor(self.concurrency or usual)
        try:
            pairs = [(pool.submit(product, row), pool.submit(baseline, row)) for row in rows]
            futures = [future for pair in pairs for future in pair]
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
                for future in bar.track(as_completed(futures), len(futures), description="Asking"):
                    if not isinstance(future.exception(), PendingError):
                        future.result()
            return [
                result(**dict(row), clarify=ours.result(), baseline=plain.result())
                for row, (ours, plain) in zip(rows, pairs, strict=True)
            ]
        except PendingError:
            raise ModelError("unfinished", self._what_is_pending()) from None
        except KeyboardInterrupt:
            message = "Interrupted. The replies so far are saved: run again, without --fresh."
            raise ModelError("unfinished", message) from None
        except HaltError as halt:
            raise halt.__cause__ or halt from None
        finally:
            for model in self.models:
                model.stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def _what_is_pending(self) -> str:
        places = (
            f"Pending requests: {len(model.pending)} in {model.name.removeprefix('files:')}"
            for model in self.models
            if model.pending
        )
        advice = "Answer each NAME.request.md that has no NAME.reply.json beside it, and run again."
        return "\n".join((*places, advice))
