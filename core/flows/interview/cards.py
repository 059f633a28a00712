"""The progress card, and the weighted table behind it."""

from collections.abc import Iterator

from core.base.words import clip
from core.cards.parts import Card, Line, Section, bold, code, section, spans
from core.flows.interview import scoring
from core.flows.interview.wording import dimension_label, matches, percent, target_label
from core.locales import _, line
from core.rounds.standing import current
from core.state.interview import Component, InterviewProgress
from core.state.session import Session

PROGRESS = "interview"
TREND_ROUNDS = 10
GAP_CHARS = 160
BAR_CELLS = 8


def bar(share: float) -> str:
    filled = round(share * BAR_CELLS)
    return "█" * filled + "░" * (BAR_CELLS - filled)


def show_progress(session: Session, state: InterviewProgress) -> None:
    if not (state.turns or state.target):
        return
    sections = (
        section(*_standing(session, state)),
        section(*_dimensions(state)),
        section(*(spans(f"• {c.name}: {_clarity(c)}") for c in state.components), aside=True),
    )
    kept = tuple(part for part in sections if part.lines)
    session.show(Card(key=PROGRESS, title=_("Interview progress"), sections=kept, live=True))


def weighted_table(session: Session, state: InterviewProgress) -> Iterator[Section]:
    floor = scoring.floor(state, len(_split_votes(session, state)))
    target = state.target if state.phase == "rounds" else None
    yield section(
        *_standing(session, state),
        line("Floor, which it cannot yet go below: {floor}", floor=percent(floor)),
        *_ontology(state),
        line("Next target: {target}", target=target_label(target)) if target else (),
    )
    for component in state.components:
        rows = (
            spans(
                code(f"{each.score:.2f} × {weight:.2f} = {each.score * weight:.3f}"),
                f" {dimension_label(name)}: {clip(each.reason, GAP_CHARS)}",
                each.gap and f" ({_('gap: {gap}', gap=clip(each.gap, GAP_CHARS))})",
            )
            for name, weight in scoring.WEIGHTS.items()
            if (each := component.scores.get(name))
        )
        yield section(spans(bold(component.name), f": {_clarity(component)}"), *rows)


def _split_votes(session: Session, state: InterviewProgress) -> list[str]:
    """A vote on a fact that is disputed already opens no second dispute."""
    if state.phase != "rounds" or state.disputes:
        return []
    return [
        asked.question.area
        for asked in current(session)
        if asked.unsettled
        if asked.state == "splitting"
        or asked.is_run_off
        or (asked.state == "ruling" and len({(b.picks, b.text) for b in asked.choices}) > 1)
    ]


def _standing(session: Session, state: InterviewProgress) -> Iterator[Line]:
    splits = _split_votes(session, state)
    now = scoring.ambiguity(state, len(splits)) if splits else state.ambiguity
    yield line(
        "Ambiguity {now}; we aim for {threshold} or less",
        now=bold(percent(now)),
        threshold=percent(session.options.threshold),
    )
    if len(state.turns) > 1:
        trend = " → ".join(percent(turn.ambiguity) for turn in state.turns[-TREND_ROUNDS:])
        yield line("Trend: {trend}", trend=trend)
    for fact in state.disputes:
        yield line("Open dispute: {fact}", fact=clip(fact.text, GAP_CHARS))
    for area in splits:
        yield line("Open dispute: the vote on {area} is split.", area=area)


def _dimensions(state: InterviewProgress) -> Iterator[Line]:
    component = state.component(state.turns[-1].component) if state.turns else None
    if component and component.scores:
        yield line("How clear {name} is:", name=bold(component.name))
        for name, each in component.scores.items():
            yield spans(code(bar(each.score)), f" {dimension_label(name)}")


def _clarity(component: Component) -> str:
    if component.deferred:
        return _("deferred")
    if not component.scores:
        return _("not scored yet")
    return _("ambiguity {share}", share=percent(scoring.ambiguity_of(component)))


def _ontology(state: InterviewProgress) -> Iterator[Line]:
    drift = next((turn.ontology for turn in reversed(state.turns) if turn.ontology), None)
    if drift and matches(drift):
        share = "–" if drift.stability is None else percent(drift.stability)
        yield line(
            "Ontology stability: {share} ({matches})",
            share=share,
            matches=clip(matches(drift), 500),
        )
