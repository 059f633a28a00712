"""The interviews' evaluation as Markdown, and their transcripts."""

from collections.abc import Callable, Iterator
from pathlib import Path

from slugify import slugify

from bot.eval.documents import DocumentScore
from bot.eval.interview import InterviewEvaluation, InterviewResult, InterviewScore
from bot.eval.metrics import Recovery
from bot.eval.report import (
    COSTS,
    NO_FIGURE,
    document,
    entry,
    percent,
    preamble,
    side_by_side,
    table,
)
from core.artifacts.markdown import escape
from core.base.plain import plain

MEASURES: dict[str, Callable[[InterviewScore], object]] = {
    "Details recovered": lambda score: _share(score.recovered),
    "Rounds per interview": lambda score: f"{score.mean_rounds:.1f}",
    "Questions": lambda score: score.questions,
    "Questions per detail found": lambda score: (
        f"{cost:.2f}" if (cost := score.questions_per_detail_found) else NO_FIGURE
    ),
    "Questions that found something": lambda score: percent(score.useful_share),
    "Harmonic mean of the two shares": lambda score: percent(score.harmonic_mean),
    "Words to read": lambda score: f"{score.words_shown:,}",
    "Characters written before the first card": lambda score: f"{score.mean_first_wait:,.0f}",
    "Repeated questions": lambda score: score.repeated_questions,
    "Failures": lambda score: score.failures,
    **COSTS,
}
DOCUMENT: dict[str, Callable[[DocumentScore], object]] = {
    "Details stated": lambda score: _share(score.stated),
    "Revealed details stated": lambda score: _share(score.stated_of_revealed),
    "Contradictions": lambda score: score.contradictions,
    "Inventions not marked": lambda score: score.unmarked_inventions,
    "Words in the documents": lambda score: f"{score.words:,}",
    **COSTS,
}


def interview_report(run: InterviewEvaluation) -> str:
    by_importance = (
        (level, _share(ours), _share(run.baseline.by_importance[level]))
        for level, ours in run.by_importance.items()
    )
    by_round = (
        (number, *map(percent, shares))
        for number, shares in enumerate(zip(run.by_round, run.baseline.by_round, strict=True), 1)
    )
    misses = [r for r in run.results if r.unscored or None in r.clarify.found_in or any(_flaws(r))]
    return document(
        (
            "# Interview evaluation",
            *preamble(run.model, run.rows, run.sampling, run.warnings),
            f"Mode: {run.mode}. Round limit: {run.round_limit}. Judge: {escape(run.judge)}. "
            f"Stakeholder: {escape(run.stakeholder)}. Skipped for lack of details: {run.skipped}.",
            side_by_side(MEASURES, run, run.baseline),
            "## The final document",
            side_by_side(DOCUMENT, run.document, run.baseline.document),
            "## Recovered by importance",
            table(("Importance", "Clarify", "Baseline"), by_importance),
            "## Recovered by the end of each round",
            table(("Round", "Clarify", "Baseline"), by_round),
            "## Misses",
            "\n".join(entry(result, _notes(result)) for result in misses) or "None.",
        )
    )


def write_transcripts(run: InterviewEvaluation, folder: Path) -> None:
    for place, result in enumerate(run.results, run.sampling.offset + 1):
        name = f"{place:03}-{slugify(result.id, max_length=60)}"
        for arm, interview in ((run.mode, result.clarify), ("baseline", result.baseline)):
            (folder / f"{name}.{arm}.txt").write_text(interview.transcript, encoding="utf-8")
            (folder / f"{name}.{arm}.md").write_text(plain(interview.result.text), encoding="utf-8")


def _share(recovery: Recovery) -> str:
    return f"{percent(recovery.share)} ({recovery.found} of {recovery.details})"


def _flaws(result: InterviewResult) -> Iterator[str]:
    ours = result.clarify.result
    for detail, stated, revealed in zip(result.details, ours.stated, ours.revealed, strict=True):
        if revealed and not stated:
            yield f"Revealed, but not in the document: {detail.description}"
    yield from (f"Contradicts the stakeholder: {text}" for text in ours.contradictions)
    yield from (f"Invented: {text}" for text in ours.inventions)


def _notes(result: InterviewResult) -> Iterator[str]:
    if result.unscored:
        yield f"Left out: {result.unscored}"
        return
    found = zip(result.details, result.clarify.found_in, result.baseline.found_in, strict=True)
    for detail, ours, theirs in found:
        if ours is None:
            rating = "" if detail.importance is None else f" (importance {detail.importance})"
            baseline = f"found it in round {theirs}" if theirs else "missed it too"
            yield f"Missed: {detail.description}{rating}; the baseline {baseline}."
    yield from _flaws(result)
    yield from (f"Round {put.round}: {put.text}" for put in result.clarify.questions)
    if result.clarify.failure:
        yield f"Failure: {result.clarify.failure}"
