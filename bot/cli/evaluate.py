"""`clarify eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.common import AS_PATH, EnvFile, echo
from core.base.limits import InputError
from core.base.plain import plain_json

if TYPE_CHECKING:
    from bot.eval.gate import GateEvaluation
    from bot.eval.interview import InterviewEvaluation
    from core.context.snapshot import Snapshot

app = typer.Typer(help="Measure a model's questions beside a plain prompt.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(help="Labelled requests, as JSON Lines.", **AS_PATH)]
Model = Annotated[
    str | None, typer.Option(help="gemini:ID, openai:ID, local:HUB_ID_OR_FOLDER or files:DIR.")
]
Limit = Annotated[int | None, typer.Option(min=1, help="Take a sample of this many rows.")]
Seed = Annotated[int, typer.Option(help="Fixes the shuffled order of the rows.")]
Offset = Annotated[int, typer.Option(min=0, help="Skip this many rows of the shuffled order.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Report = Annotated[
    Path | None, typer.Option(help="Write the Markdown report to this file.", **AS_PATH)
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Ignore the replies of earlier runs.")]
Concurrency = Annotated[
    int | None, typer.Option(min=1, max=512, help="Calls at once: 8, or 1 with a local model.")
]


@app.command()
def gate(
    file: File,
    model: Model = None,
    limit: Limit = None,
    seed: Seed = 0,
    offset: Offset = 0,
    as_json: AsJson = False,
    report: Report = None,
    fresh: Fresh = False,
    concurrency: Concurrency = None,
    env_file: EnvFile = None,
) -> None:
    """How well the gate tells requests that need a question from clear ones."""
    from bot.eval.gate import balanced_sample, evaluate_gate
    from bot.eval.models import open_respondent
    from bot.eval.rows import GateRow, Sampling, read_rows
    from bot.eval.running import Runner
    from workers.base.settings import load_settings

    sampling = Sampling(seed, offset, limit)
    rows = balanced_sample(read_rows(file, GateRow), sampling)
    _check_report(report, file)
    tested = open_respondent(load_settings(env_file, model), fresh=fresh)
    run = evaluate_gate(rows, sampling, tested, Runner([tested], concurrency))
    _publish(run, report, as_json=as_json)


@app.command()
def interview(
    file: File,
    mode: Annotated[
        Literal["default", "deep", "brainstorm"], typer.Option(help="The flow to run.")
    ] = "default",
    rounds: Annotated[
        int | None,
        typer.Option(min=1, max=100, help="For both arms: 3; deep 10; brainstorm 6."),
    ] = None,
    model: Model = None,
    judge: Annotated[
        str | None, typer.Option(help="Matches questions to details. Default: the model.")
    ] = None,
    stakeholder: Annotated[
        str | None, typer.Option(help="Answers the questions. Default: the judge.")
    ] = None,
    limit: Limit = None,
    seed: Seed = 0,
    offset: Offset = 0,
    as_json: AsJson = False,
    report: Report = None,
    transcripts: Annotated[
        Path | None,
        typer.Option(help="Write each session and its spec into this folder.", **AS_PATH),
    ] = None,
    fresh: Fresh = False,
    concurrency: Concurrency = None,
    env_file: EnvFile = None,
) -> None:
    """How many of a simulated stakeholder's details whole sessions bring out."""
    from bot.eval.interview import USUAL_ROUNDS, Trial, evaluate_interviews
    from bot.eval.models import open_respondent
    from bot.eval.report import write_transcripts
    from bot.eval.rows import InterviewRow, Sampling, read_rows
    from bot.eval.running import Runner
    from core.state.options import Options
    from workers.base.settings import load_settings

    sampling, every_row = Sampling(seed, offset, limit), read_rows(file, InterviewRow)
    if not (usable := [row for row in every_row if row.details]):
        raise InputError(f"No row of {file.name} has `details` or `asked_about`.")
    rows = sampling.draw(usable)
    _check_report(report, file)
    if transcripts:
        transcripts.mkdir(parents=True, exist_ok=True)
    settings = load_settings(env_file, model)
    judge = judge or settings.clarify_model
    models = {
        name: open_respondent(load_settings(env_file, name), fresh=fresh)
        for name in dict.fromkeys((settings.clarify_model, judge, stakeholder or judge))
    }
    trial = Trial(
        model=models[settings.clarify_model],
        stakeholder=models[stakeholder or judge],
        judge=models[judge],
        options=Options(mode=mode, threshold=settings.clarify_threshold),
        rounds=rounds or USUAL_ROUNDS[mode],
        sampling=sampling,
        code={
            name: _snapshot(file.parent / name, settings.clarify_data_dir / "cache")
            for name in {row.project for row in rows if row.project}
        },
    )
    skipped = len(every_row) - len(usable)
    run = evaluate_interviews(rows, skipped, trial, Runner(models.values(), concurrency))
    _publish(run, report, as_json=as_json)
    if transcripts:
        write_transcripts(run, transcripts)


def _snapshot(folder: Path, cache: Path) -> "Snapshot":
    from workers.sources.folder import folder_snapshot

    if not folder.is_dir():
        raise InputError(f"A row names the project {folder}, which is not a folder.")
    return folder_snapshot(folder, cache)


def _check_report(report: Path | None, rows: Path) -> None:
    if report and report.exists() and (report.is_dir() or report.samefile(rows)):
        raise InputError(f"--report needs a file of its own, not {report}.")
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)


def _publish(
    run: "GateEvaluation | InterviewEvaluation", report: Path | None, *, as_json: bool
) -> None:
    from bot.eval.report import markdown

    if as_json:
        echo(plain_json(run.model_dump_json(indent=2, ensure_ascii=True)))
    if report:
        report.write_text(markdown(run), encoding="utf-8")
        echo(f"Wrote {report}", err=True)
    if as_json or report:
        for warning in run.warnings:
            echo(f"Warning: {warning}", err=True)
    else:
        typer.echo(markdown(run).encode(), nl=False)
