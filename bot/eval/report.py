"""An evaluation as Markdown, and the interviews' transcripts."""

from functools import partial
from pathlib import Path

from slugify import slugify

from bot.eval.gate import GateEvaluation
from bot.eval.interview import InterviewEvaluation
from core.artifacts.markdown import render
from core.base.plain import plain


def markdown(run: GateEvaluation | InterviewEvaluation) -> str:
    return render(
        "eval-gate.md.j2" if isinstance(run, GateEvaluation) else "eval-interview.md.j2",
        run=run,
        figure=_figure,
        percent=partial(_figure, ".1%"),
        count=partial(_figure, ",.0f"),
        reprompts=lambda usage: (
            ", ".join(f"{why} {n}" for why, n in sorted(usage.reprompts.items())) or 0
        ),
    )


def write_transcripts(run: InterviewEvaluation, folder: Path) -> None:
    for place, result in enumerate(run.results, run.sampling.offset + 1):
        name = f"{place:03}-{slugify(result.id, max_length=60)}"
        for arm, interview in ((run.mode, result.clarify), ("baseline", result.baseline)):
            (folder / f"{name}.{arm}.txt").write_text(
                interview.transcript.lstrip(), encoding="utf-8"
            )
            (folder / f"{name}.{arm}.md").write_text(plain(interview.result.text), encoding="utf-8")


def _figure(form: str, *values: float | None) -> str:
    return " / ".join("n/a" if value is None else format(value, form) for value in values)
