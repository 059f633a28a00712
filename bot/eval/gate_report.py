"""The gate's evaluation as Markdown."""

from collections.abc import Callable, Iterator

from bot.eval.gate import Attempt, GateEvaluation, GateResult, GateScore
from bot.eval.report import COSTS, document, entry, percent, preamble, side_by_side, table

MEASURES: dict[str, Callable[[GateScore], object]] = {
    "Accuracy": lambda score: f"{score.accuracy:.3f}",
    "Balanced accuracy": lambda score: f"{score.balanced_accuracy:.3f}",
    "95% interval": lambda score: "{:.3f} to {:.3f}".format(*score.balanced_accuracy_interval),
    "Ask rate": lambda score: percent(score.ask_rate),
    "Ask rate on clear requests": lambda score: percent(score.ask_rate_on_clear),
    "Failures (counted as wrong)": lambda score: score.failures,
    **COSTS,
}


def gate_report(run: GateEvaluation) -> str:
    confusion = (
        (arm, label, outcomes.asked, outcomes.passed, outcomes.failed)
        for arm, score in (("Clarify", run), ("Baseline", run.baseline))
        for label, outcomes in (
            ("needs a question", score.confusion.needs_question),
            ("clear", score.confusion.clear),
        )
    )
    return document(
        (
            "# Gate evaluation",
            *preamble(run.model, run.rows, run.sampling, run.warnings),
            side_by_side(MEASURES, run, run.baseline),
            "## Confusion table",
            table(("", "Label", "Asked", "Passed", "Failed"), confusion),
            "## Misses",
            "\n".join(
                entry(result, _notes(result))
                for result in run.results
                if result.clarify.asked != result.needs_question
            )
            or "None.",
        )
    )


def _notes(result: GateResult) -> Iterator[str]:
    ours, label = result.clarify, "as needing a question" if result.needs_question else "clear"
    yield f"Labelled {label}. Clarify {_did(ours)}; the baseline {_did(result.baseline)}."
    said = {"Question": ours.question, "Basis": ours.basis, "Failure": ours.failure}
    yield from (f"{name}: {text}" for name, text in said.items() if text)


def _did(attempt: Attempt) -> str:
    return {True: "asked", False: "passed it", None: "failed"}[attempt.asked]
