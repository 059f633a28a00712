"""What the Markdown reports share. Every value is escaped as it is written."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from bot.eval.models import Usage
from bot.eval.rows import Row, Sampling
from core.artifacts.markdown import escape
from core.base.words import clip

ScoreT = TypeVar("ScoreT", bound=Usage)

QUOTED_CHARS = 400
NO_FIGURE = "n/a"

COSTS: dict[str, Callable[[Usage], object]] = {
    "Re-prompts": lambda usage: (
        ", ".join(f"{reason} {count}" for reason, count in sorted(usage.reprompts.items())) or 0
    ),
    "Calls": lambda usage: f"{usage.calls:,}",
    "Tokens in / out": lambda usage: f"{usage.input_tokens:,} / {usage.output_tokens:,}",
    "Characters in / out": lambda usage: (
        f"{usage.input_characters:,} / {usage.output_characters:,}"
    ),
}


def document(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = ([escape(str(cell)) for cell in row] for row in rows)
    lines = (header, ["---"] * len(header), *cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def side_by_side(
    measures: Mapping[str, Callable[[ScoreT], object]], ours: ScoreT, plain: ScoreT
) -> str:
    rows = ((name, measure(ours), measure(plain)) for name, measure in measures.items())
    return table(("", "Clarify", "Baseline"), rows)


def preamble(model: str, rows: int, sampling: Sampling, warnings: Iterable[str]) -> list[str]:
    return [
        f"Model: {escape(model)}. Rows: {rows} (seed {sampling.seed}, offset {sampling.offset}).",
        *(f"**Warning:** {escape(warning)}" for warning in warnings),
    ]


def entry(row: Row, notes: Iterable[str]) -> str:
    head = f"- **{escape(row.id)}**: {escape(clip(row.request, QUOTED_CHARS))}"
    return "\n".join((head, *(f"  - {escape(note)}" for note in notes)))


def percent(share: float | None) -> str:
    return NO_FIGURE if share is None else f"{share:.1%}"
