"""Does the gate ask exactly where a request needs a question?"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean

from bot.eval.baseline import PlainGate
from bot.eval.metrics import Confusion, mean_interval, ratio
from bot.eval.models import Meter, Respondent, Usage
from bot.eval.rows import GateRow, Sampling
from bot.eval.running import Runner
from core.base.values import Value
from workers.models.base import ModelError
from workers.models.consult import consult
from workers.models.verdict import judge

MOST_NEEDLESS_ASKS = 0.5


class Attempt(Value):
    """What one arm made of one request."""

    asked: bool | None = None
    """None if the model failed."""
    question: str = ""
    basis: str = ""
    failure: str = ""
    usage: Usage = Usage()


class GateResult(GateRow):
    clarify: Attempt
    baseline: Attempt


class GateScore(Usage):
    accuracy: float
    balanced_accuracy: float
    balanced_accuracy_interval: tuple[float, float]
    confusion: Confusion
    ask_rate: float
    ask_rate_on_clear: float | None
    failures: int


class GateEvaluation(GateScore):
    """The product's score, with the baseline's beside it."""

    model: str
    rows: int
    sampling: Sampling
    baseline: GateScore
    warnings: tuple[str, ...]
    results: tuple[GateResult, ...]


def balanced_sample(rows: Sequence[GateRow], sampling: Sampling) -> list[GateRow]:
    vague = [row for row in rows if row.needs_question]
    return sampling.draw(vague, [row for row in rows if not row.needs_question])


def evaluate_gate(
    rows: Sequence[GateRow], sampling: Sampling, model: Respondent, runner: Runner
) -> GateEvaluation:
    product, baseline = (partial(_attempt, arm, model) for arm in (_gate, _plain))
    results = runner.both(rows, product, baseline, GateResult)
    labels = [row.needs_question for row in rows]
    ours = score(labels, [result.clarify for result in results])
    return GateEvaluation(
        **dict(ours),
        model=model.name,
        rows=len(rows),
        sampling=sampling,
        baseline=score(labels, [result.baseline for result in results]),
        warnings=tuple(_warnings(ours)),
        results=tuple(results),
    )


def score(labels: Sequence[bool], attempts: Sequence[Attempt]) -> GateScore:
    table = Confusion.of(zip(labels, (attempt.asked for attempt in attempts), strict=True))
    return GateScore(
        **dict(Usage.total(attempt.usage for attempt in attempts)),
        accuracy=sum(right for right, _rows in table.recalls) / len(labels),
        balanced_accuracy=fmean(right / rows for right, rows in table.recalls),
        balanced_accuracy_interval=mean_interval(table.recalls),
        confusion=table,
        ask_rate=(table.needs_question.asked + table.clear.asked) / len(labels),
        ask_rate_on_clear=ratio(table.clear.asked, table.clear.total),
        failures=table.needs_question.failed + table.clear.failed,
    )


def _attempt(
    arm: Callable[[Respondent, str, Meter], Attempt], model: Respondent, row: GateRow
) -> Attempt:
    meter = Meter()
    try:
        attempt = arm(model, row.request, meter)
    except ModelError as error:
        attempt = Attempt(failure=str(error))
    return attempt.but(usage=meter.usage)


def _gate(model: Respondent, request: str, meter: Meter) -> Attempt:
    verdict = judge(model, request, "", meter, small=model.small)
    return Attempt(
        asked=verdict.decision == "clarify",
        question=verdict.clarifying_question,
        basis=verdict.decision_basis,
    )


def _plain(model: Respondent, request: str, meter: Meter) -> Attempt:
    return Attempt(asked=consult(model, PlainGate(text=request), meter).needs_question)


def _warnings(ours: GateScore) -> Iterator[str]:
    if (needless := ours.ask_rate_on_clear or 0) > MOST_NEEDLESS_ASKS:
        yield f"The gate asked about {needless:.0%} of the requests labelled clear: more than half."
    if len(ours.confusion.recalls) == 1:
        yield "All rows have the same label, so balanced accuracy is only that label's recall."
    if ours.failures:
        yield f"The model failed on {ours.failures} of the rows, which count as wrong."
