"""The checklist of phases in a brainstorm's root message."""

from core.cards.parts import Line, Section, bold, section, spans
from core.flows.brainstorm.documents import context_of
from core.locales import _
from core.state.brainstorm import BrainstormProgress
from core.state.roles import CASTING, CONFLICTS, INTENT, phase_name
from core.state.session import Session


def checklist(session: Session) -> Section:
    progress = session.progress
    state = progress.brainstorm or BrainstormProgress()
    by_role = [(phase_name(role), state.done_with(role)) for role in state.roles]
    optional = [
        (phase_name(INTENT), state.done_with(INTENT)),
        (phase_name(CASTING), bool(state.roles)),
        *(by_role or [(_("Questions for each role"), False)]),
    ]
    phases: list[tuple[str, bool | None]] = [
        *([(_("Project context"), True)] if context_of(session) else []),
        *((name, done or (None if progress.enough else False)) for name, done in optional),
        (phase_name(CONFLICTS), state.conflicts_sought and not state.open_conflicts),
        (_("Guidance"), state.prose is not None),
    ]
    current = next((name for name, done in phases if done is False), "")
    entries = [_entry(name, done, current=name == current) for name, done in phases]
    # On one line, because a terminal prints it again at every change.
    return section(tuple(span for entry in entries for span in (*spans(" · "), *entry))[1:])


def _entry(name: str, done: bool | None, *, current: bool) -> Line:
    if done is None:
        return spans("– ", _("{phase} (cut short)", phase=name))
    return spans("▸ ", bold(name)) if current else spans("✓ " if done else "○ ", name)
