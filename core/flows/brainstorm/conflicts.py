"""Putting the conflicts between answers to people, until each has a resolution."""

from core.analyses.base import takes
from core.analyses.proposals import repeats
from core.base.limits import ROUND_SIZE
from core.base.words import clip
from core.cards.parts import section
from core.flows.brainstorm.analyses.conflicts import FindConflicts, FoundConflicts, ProposedConflict
from core.flows.brainstorm.analyses.record import state_of
from core.flows.brainstorm.statements import is_open, is_tentative
from core.locales import _, line
from core.rounds.asking import ask
from core.rounds.record import revised
from core.rounds.standing import latest_form
from core.state.artifact import Decision
from core.state.brainstorm import BrainstormProgress, Conflict, ConflictKind
from core.state.questions import Answer, Option, Question
from core.state.roles import CONFLICTS, phase_name
from core.state.session import Session


def kind_name(kind: ConflictKind) -> str:
    return {
        "contradiction": _("contradiction"),
        "missing_integration": _("missing integration"),
        "hidden_dependency": _("hidden dependency"),
    }[kind]


@takes(FindConflicts)
def _take_found(session: Session, analysis: FindConflicts, reply: FoundConflicts) -> None:
    state = state_of(session)
    state.conflicts_sought = True
    for found in sorted(reply.conflicts, key=lambda found: -found.severity):
        sources = tuple(sorted(set(found.decisions)))
        # Like wording about other decisions is another conflict.
        known = (
            old.question.text
            for old in state.conflicts
            if old.decisions == sources and not old.outdated
        )
        if not repeats(found.question, known):
            question = _question(session, found, sources)
            state.conflicts.append(Conflict(kind=found.kind, decisions=sources, question=question))
    if not state.open_conflicts:
        session.notice(
            line("I found no new conflicts between the answers.")
            if state.conflicts
            else line("I found no conflicts between the answers.")
        )


def ask_next(session: Session, state: BrainstormProgress) -> None:
    waiting = state.open_conflicts
    now = waiting[: min(session.options.round_size, ROUND_SIZE)]
    intro = [line("These answers pull against each other. The worst comes first.")]
    if later := len(waiting) - len(now):
        intro.append(line("After this round: {count} more.", count=later))
    questions = [conflict.question for conflict in now]
    ask(session, questions, title=phase_name(CONFLICTS), intro=(section(*intro),))


def take_answer(session: Session, state: BrainstormProgress, answer: Answer) -> None:
    conflict = next(c for c in state.open_conflicts if c.question == answer.question)
    place = state.conflicts.index(conflict)
    if answer.excluded or is_tentative(answer.text):
        session.tell(
            session.actor,
            line(
                "The conflict in question {number} needs a resolution, so I will ask once more. "
                "Living with it is one of the options.",
                number=answer.number,
            ),
        )
        state.conflicts[place] = conflict.but(question=_insisting(conflict.question))
        return
    if old := session.progress.decision(conflict.resolution):
        session.progress.replace(made := revised(old, answer.decision))
    else:
        made = session.progress.record(answer.decision)
    latest_form(session, session.asked[answer.number]).decision = made.id
    state.conflicts[place] = conflict.but(resolution=made.id, reopened=False)
    state.precedents_compared = False


def take_amendment(state: BrainstormProgress, amended: Decision) -> None:
    for place, conflict in enumerate(state.conflicts):
        if amended.id in conflict.decisions:
            state.conflicts[place] = conflict.but(outdated=True)
        elif amended.id == conflict.resolution:
            state.conflicts[place] = conflict.but(reopened=is_open(amended))


def _question(session: Session, found: ProposedConflict, sources: tuple[str, ...]) -> Question:
    options = []
    for option, sides in zip(found.as_question().options, found.effects, strict=True):
        effects = (f"{phase_name(on.side)}: {on.effect.strip()}" for on in sides)
        options.append(option.but(tradeoff=" ".join((option.tradeoff, *effects)).strip()))
    cites = tuple(
        f"{made.id} {made.area}: {clip(made.choice, 60)} ({phase_name(made.phase)})"
        for made in session.progress.decisions
        if made.id in sources
    )
    # Recorded by `take_answer`, once it is clear that the answer resolves something.
    return found.as_question(options=tuple(options), cites=cites, phase=CONFLICTS, recorded=False)


def _insisting(question: Question) -> Question:
    live_with_it = Option(
        label=_("Keep the decisions as they are"), tradeoff=_("The team accepts the risk.")
    )
    return question.but(options=(*question.options, live_with_it), fixed=True)
