"""From the last question to the finished session."""

from collections.abc import Iterator

from core.analyses.base import takes
from core.flows import precedents, writing
from core.flows.interview import facts, learning, scoring, wording
from core.flows.interview.analyses.dossier import state_of
from core.flows.interview.analyses.spec import Flaw, WriteSpec, wording_flaws
from core.flows.interview.cards import show_progress
from core.locales import _, line
from core.rounds.asking import ask
from core.state import coverage
from core.state.artifact import Constraint
from core.state.interview import Draft, Fact, InterviewProgress
from core.state.session import Session


def begin(session: Session, state: InterviewProgress) -> None:
    state.phase = "writing"
    if not scoring.converged(state, session.options.threshold):
        session.notice(
            line(
                "⚠ Not clear enough yet: ambiguity is {share}, the threshold {threshold}. "
                "The spec will list what is open as risks, so expect rework.",
                share=wording.percent(state.ambiguity),
                threshold=wording.percent(session.options.threshold),
            )
        )
    precedents.compare(session)


def advance(session: Session, state: InterviewProgress) -> None:
    progress = session.progress
    if state.unscored_turn:
        learning.close_turn(state)
    if progress.queue:
        ask(session, [progress.queue.pop(0).question], title=_("Before I write the spec"))
    elif not learning.score_changes(session, state):
        _settle(session, state)
        session.think(WriteSpec)
        writing.begin(session)


def _settle(session: Session, state: InterviewProgress) -> None:
    progress, report = session.progress, coverage.CoverageReport()
    progress.coverage = coverage.updated(progress.coverage, report, progress.decisions)
    # A spec that is issued again drops the constraints of facts that have since been superseded.
    ours = {constraint_of(fact) for fact in state.facts if fact.kind in ("constraint", "non_goal")}
    progress.constraints = [known for known in progress.constraints if known not in ours]
    for fact in state.settled("constraint", "non_goal"):
        progress.constrain(constraint_of(fact))


@takes(WriteSpec)
def _take_draft(session: Session, analysis: WriteSpec, draft: Draft) -> None:
    state = state_of(session)
    progress, flaws = session.progress, analysis.flaws(draft)
    flaws += [flaw for fact in state.settled("constraint") for flaw in wording_flaws(fact.text)]
    if not analysis.design:
        draft = draft.but(approach="")
    state.draft = draft
    # The two are written side by side, and either may come first.
    if not (progress.spec and progress.spec.statements):
        progress.summary = draft.goal
    progress.files, progress.stories = draft.files, draft.stories
    progress.success_criteria = [criterion.text for criterion in draft.criteria]
    progress.unresolved = list(dict.fromkeys(_unresolved(session, state, draft, flaws)))
    show_progress(session, state)
    progress.enter("ending")


def constraint_of(fact: Fact) -> Constraint:
    if fact.kind == "non_goal":
        return Constraint(type="scope", value=_("Non-goal: {item}", item=fact.text), source="user")
    return Constraint(type="requirement", value=fact.text, source="user")


def _unresolved(
    session: Session, state: InterviewProgress, draft: Draft, flaws: list[Flaw]
) -> Iterator[str]:
    yield from wording.blockers(state)
    for disputed in state.disputes:
        for rival in facts.rivals(state, disputed):
            yield _("Disputed: {fact}", fact=rival.text)
    if not scoring.converged(state, session.options.threshold):
        yield from wording.soft_spots(state)
    for turn in state.answered:
        if turn.answer and not turn.ontology:
            yield _("Answered but not scored: {question}", question=turn.question)
    for choice in state.design:
        yield _("Undecided: {question}", question=choice.question.text)
    for text in draft.contradictions:
        yield _("Possible contradiction: {text}", text=text)
    for kind, text in flaws:
        yield {
            "placeholder": _("Holds a placeholder: {text}", text=text),
            "vague": _("Too vague to test: {text}", text=text),
            "ungrounded": _("Nobody has confirmed: {text}", text=text),
            "uncovered": _("No acceptance criterion covers: {text}", text=text),
            "no_decider": _("No boundary test for: {text}", text=text),
        }[kind]
