"""A brainstorm's phases, in order.

Each looks at the state, starts whatever it still lacks, and says whether it is complete. So after
`undo`, `amend` or `correct:` the brainstorm carries on from whatever state those leave.
"""

from collections.abc import Callable

from core.analyses.briefing import Briefing
from core.analyses.precedents import ComparePrecedents
from core.analyses.proposals import unrepeated
from core.cards.parts import Section, section
from core.flows import precedents, writing
from core.flows.brainstorm import conflicts
from core.flows.brainstorm.analyses.conflicts import FindConflicts
from core.flows.brainstorm.analyses.guidance import WriteGuidance
from core.flows.brainstorm.analyses.questions import AskAsRole, FrameTopic, RecommendRoles
from core.locales import _, line
from core.rounds.asking import ask
from core.state.brainstorm import BrainstormProgress
from core.state.effects import About
from core.state.roles import CASTING, INTENT, phase_name
from core.state.session import Session


def prepare_roles(session: Session, state: BrainstormProgress) -> None:
    """Have every role's questions written at once, so that each is ready when its turn comes."""
    if session.progress.enough or not state.done_with(INTENT) or session.awaits(FrameTopic):
        return
    under_way = {call.about.role for call in session.calls().values()}
    for role in state.roles:
        if role not in state.waiting and role not in under_way:
            session.think(AskAsRole, About(role=role))


def _intent(session: Session, state: BrainstormProgress) -> bool:
    if session.progress.enough:
        return True
    if session.awaits(FrameTopic):
        return False
    if state.framed_after != len(session.progress.corrections):
        session.think(FrameTopic)
        return False
    findings = section(
        line("Keywords: {keywords}", keywords=", ".join(state.keywords)),
        line("Challenges: {challenges}", challenges="; ".join(state.challenges)),
    )
    return _put(session, state, INTENT, phase_name(INTENT), (findings,))


def _casting(session: Session, state: BrainstormProgress) -> bool:
    if state.roles or session.progress.enough:
        return True
    if state.casting:
        ask(session, [state.casting], title=phase_name(CASTING), audience="team")
    elif not session.awaits(RecommendRoles):
        session.think(RecommendRoles)
    return False


def _each_role(session: Session, state: BrainstormProgress) -> bool:
    if session.progress.enough:
        return True
    prepare_roles(session, state)
    for number, role in enumerate(state.roles, 1):
        title = _(
            "{role} (role {number} of {total})",
            role=phase_name(role),
            number=number,
            total=len(state.roles),
        )
        if role not in state.waiting or not _put(session, state, role, title):
            return False
    return True


def _conflicts(session: Session, state: BrainstormProgress) -> bool:
    progress = session.progress
    if not state.precedents_compared:
        state.precedents_compared = True
        precedents.compare(session)
    if not state.conflicts_sought and not session.awaits(FindConflicts):
        analysis = FindConflicts.of(session, About())
        if len(analysis.briefing.sides) < analysis.fewest_sources:
            state.conflicts_sought = True
        else:
            session.think(FindConflicts)
    if session.awaits(FindConflicts):
        return False
    if session.awaits(ComparePrecedents):
        # With no conflict open, the guidance is written meanwhile: it will probably stand.
        return not state.open_conflicts
    if progress.queue:
        session.cancel(WriteGuidance)
        now = progress.queue[: session.options.round_size]
        del progress.queue[: len(now)]
        ask(session, [waiting.question for waiting in now], title=_("Earlier decisions"))
    elif state.open_conflicts:
        conflicts.ask_next(session, state)
    return session.round is None


def _guidance(session: Session, state: BrainstormProgress) -> bool:
    if state.prose is None and not session.awaits(WriteGuidance):
        session.think(WriteGuidance)
        writing.begin(session)
    return state.prose is not None and not session.awaits(ComparePrecedents)


def _put(
    session: Session,
    state: BrainstormProgress,
    phase: str,
    title: str,
    intro: tuple[Section, ...] = (),
) -> bool:
    """Ask the phase's next round, without near-repeats. True if it has nothing left to ask."""
    known = [*Briefing.of(session).asked, *(d.question for d in session.progress.decisions)]
    fresh = state.waiting[phase] = unrepeated(state.waiting[phase], lambda it: it.text, known)
    if fresh:
        ask(session, fresh[: session.options.round_size], title=title, intro=intro)
    return not fresh


PHASES: tuple[Callable[[Session, BrainstormProgress], bool], ...] = (
    _intent,
    _casting,
    _each_role,
    _conflicts,
    _guidance,
)
