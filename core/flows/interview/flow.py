"""The interview's hooks. Each phase has a module; this one only routes to them."""

from core.analyses.precedents import ComparePrecedents
from core.cards.parts import Button, File, Line, Section, bold, section, spans
from core.flows.base import MainFlow
from core.flows.interview import cards, design, rounds, scoring, spec, topology, writing
from core.flows.interview.analyses.assessment import LookUp, ScoreAnswer
from core.flows.interview.analyses.components import ListComponents
from core.flows.interview.analyses.design import PHASE as DESIGN
from core.flows.interview.analyses.design import PlanDesign
from core.flows.interview.analyses.dossier import state_of
from core.flows.interview.analyses.evidence import SearchWeb
from core.flows.interview.analyses.questions import WordQuestion
from core.flows.interview.analyses.spec import WriteSpec
from core.flows.interview.wording import percent
from core.locales import _, line
from core.rounds.asking import withdraw
from core.state import lifecycle
from core.state.artifact import Artifact, Decision
from core.state.interview import InterviewProgress
from core.state.questions import Answer
from core.state.session import Session

MORE = "more interviewing"
_ASKING = (SearchWeb, LookUp, WordQuestion, PlanDesign)
_CALLS = (*_ASKING, ScoreAnswer, WriteSpec, ComparePrecedents)
_ADVANCE = {"rounds": rounds.advance, "design": design.advance, "writing": writing.advance}


class InterviewFlow(MainFlow):
    lenient_gate = True

    def begin(self, session: Session) -> None:
        """After `correct:` the rounds so far stand, and Round 0 is confirmed again."""
        progress = session.progress
        state = progress.interview = progress.interview or InterviewProgress()
        state.phase, state.target, state.design = "components", None, []
        _drop_look_up(state)
        if not state.turns:
            state.corrections_scored = len(progress.corrections)
        session.think(ListComponents)

    def poll(self, session: Session) -> None:
        state = state_of(session)
        while state.phase in _ADVANCE and not (
            session.round or session.offer or session.awaits(*_CALLS)
        ):
            _ADVANCE[state.phase](session, state)
        cards.show_progress(session, state)

    def answered(self, session: Session, answers: list[Answer]) -> None:
        state, answer = state_of(session), answers[0]
        if answer.question.phase == rounds.PHASE:
            rounds.answered(session, state, answer)
        elif answer.question.phase == DESIGN:
            design.answered(session, state, answer)

    def chosen(self, session: Session, tag: str, words: str, text: str) -> None:
        state = state_of(session)
        if tag == topology.OFFER:
            topology.chosen(session, state, text)
        elif tag != design.OFFER:
            rounds.chosen(session, state, tag, words)
        elif words == "continue":
            design.begin(session, state, dig_deeper=True)
        else:
            writing.begin(session, state)

    def enough(self, session: Session) -> None:
        state, first = state_of(session), rounds.FIRST_EXIT_ROUND
        if state.phase == "writing":
            session.acknowledge(session.actor, line("I will ask no more than I must."))
        elif state.round < first and not scoring.converged(state, session.options.threshold):
            session.tell(
                session.actor,
                line("`enough` works from round {n}. `stop` saves and leaves.", n=first),
            )
        else:
            withdraw(session)
            session.cancel(*_ASKING, ListComponents)
            # An answer that is being scored is waited for, unless its scoring has failed.
            for effect_id in list(session.failures):
                session.drop(effect_id)
            _drop_look_up(state)
            writing.begin(session, state)

    def ask_more(self, session: Session) -> bool:
        state = _reopen(session)
        state.phase, state.wants_more = "rounds", True
        return True

    def amended(self, session: Session, decision: Decision) -> None:
        _reopen(session).phase = "writing"

    def details(self, session: Session) -> tuple[Section, ...]:
        state = session.progress.interview
        return tuple(cards.weighted_table(session, state)) if state else ()

    def completed(self, session: Session, artifact: Artifact) -> Artifact:
        interview = spec.record(session, state_of(session))
        return artifact.but(data=artifact.data.but(interview=interview))

    def documents(self, session: Session, artifact: Artifact) -> tuple[File, ...]:
        text = spec.document(session, state_of(session), artifact)
        name = f"{artifact.slug}.md"
        return (File(name=name, path=f"deep-interview/{name}", content=text),)

    def closing(self, session: Session) -> tuple[Section, ...]:
        state = state_of(session)
        is_clear = spec.status(session, state) == "PASSED"
        verdict = line(
            "Spec: {status}, at ambiguity {share} after {count} rounds.",
            status=bold(_("clear enough") if is_clear else _("ended early")),
            share=percent(state.ambiguity),
            count=len(state.answered),
        )
        first, *others = _next_steps(session, state)
        steps = (spans(bold(_("Recommended:")), " ", *first), *(spans("• ", *s) for s in others))
        more = Button(label=_("More interviewing"), says=MORE)
        return (section(verdict, *steps, controls=(more,)),)


def _reopen(session: Session) -> InterviewProgress:
    """Back to the main stage without `begin`, which would start at Round 0."""
    lifecycle.change(session, "reopened")
    session.progress.stage, session.progress.begun = "main", True
    return state_of(session)


def _drop_look_up(state: InterviewProgress) -> None:
    if state.unscored_turn and state.unscored_turn.stance == "fact-ground":
        state.unscored_turn = None


def _next_steps(session: Session, state: InterviewProgress) -> list[Line]:
    route = session.progress.destination
    ready = [
        line("`send {name}` hands it off. {why}", name=to.name, why=to.description)
        for to in sorted(session.options.destinations, key=lambda to: to.name != route)
    ]
    ready.append(line("`export spec-kit` gives a coding agent a spec that it can start on."))
    if scoring.converged(state, session.options.threshold) and not state.design:
        return [*ready, line("`more interviewing` goes back to the weakest point.")]
    return [
        line("`more interviewing`, because a builder would have to guess what is open."),
        *ready,
    ]
