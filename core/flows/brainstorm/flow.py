"""The brainstorm flow: what replies and answers change. `phases` says what comes next."""

from string import ascii_lowercase

from core.analyses.base import takes
from core.cards.parts import File, Section
from core.flows.base import MainFlow
from core.flows.brainstorm import conflicts, documents, earlier, phases
from core.flows.brainstorm.analyses.guidance import WriteGuidance, WriteUp
from core.flows.brainstorm.analyses.questions import (
    AskAsRole,
    Cast,
    Frame,
    FrameTopic,
    RecommendRoles,
    RoleQuestions,
)
from core.flows.brainstorm.analyses.record import state_of
from core.flows.brainstorm.checklist import checklist
from core.flows.brainstorm.statements import is_open
from core.flows.brainstorm.topic import read_request
from core.locales import _, line
from core.rounds.asking import withdraw
from core.rounds.ballots import where_things_stand
from core.rounds.standing import current, set_participants
from core.state import lifecycle
from core.state.artifact import Artifact, Decision
from core.state.brainstorm import BrainstormProgress
from core.state.questions import Answer, Option, Question
from core.state.roles import CASTING, CONFLICTS, INTENT, phase_name, roles_named
from core.state.session import Session


class BrainstormFlow(MainFlow):
    lenient_gate = True

    def title(self, request: str) -> str:
        return read_request(request).title or super().title(request)

    def begin(self, session: Session) -> None:
        progress = session.progress
        if progress.brainstorm is None:
            progress.brainstorm = BrainstormProgress(
                earlier=earlier.on_this_topic(session), folder=earlier.free_folder(session)
            )
            session.material.guidance = ()
        state = progress.brainstorm
        if state.framed_after not in (None, len(progress.corrections)):
            # What was answered stands; what was still to be asked is written anew.
            state.waiting = {phase: [] for phase in state.waiting if state.done_with(phase)}
            state.casting = None
        state.reconsider()

    def poll(self, session: Session) -> None:
        state = state_of(session)
        if session.round or session.offer:
            phases.prepare_roles(session, state)
        elif state.earlier:
            earlier.offer_choices(session, state.earlier)
        elif all(complete(session, state) for complete in phases.PHASES):
            earlier.supersede(session, state)
            session.progress.unresolved = _unresolved(session, state)
            session.progress.enter("ending")

    def answered(self, session: Session, answers: list[Answer]) -> None:
        state = state_of(session)
        state.prose = None
        for answer in answers:
            question = answer.question
            if question.tag == earlier.SECTIONS:
                earlier.update(session, state, {option.value for option in answer.picks})
            elif question.challenge:
                if answer.picks[0].value == "keep":
                    state.reconsider()
            elif question.phase == CASTING:
                state.roles = roles_named(answer.decision.choice)
                _keep_the_voters(session, answer)
            elif question.phase == CONFLICTS:
                conflicts.take_answer(session, state, answer)
            else:
                state.waiting[question.phase].remove(question)

    def chosen(self, session: Session, tag: str, words: str, text: str) -> None:
        state = state_of(session)
        assert state.earlier is not None
        if words == "update":
            earlier.ask_which_sections(session, state.earlier)
        elif words == "keep both":
            state.earlier = None
        elif words == "regenerate":
            earlier.regenerate(state)
        else:
            lifecycle.change(session, "cancelled")
            session.say(line("Cancelled. The guidance stays as it is."))

    def enough(self, session: Session) -> None:
        if state_of(session).earlier:
            session.tell(
                session.actor,
                line("First say what becomes of the guidance that is there, or `cancel`."),
            )
            return
        session.progress.enough = True
        session.cancel(FrameTopic, RecommendRoles, AskAsRole)
        if any(asked.question.phase == CASTING for asked in current(session)):
            withdraw(session)
        if session.round:
            session.acknowledge(
                session.actor,
                line("After this round I ask only about conflicts."),
                line("I infer no answers: give them, `accept` or `skip`."),
                where_things_stand(session),
            )

    def amended(self, session: Session, decision: Decision) -> None:
        state = state_of(session)
        if decision.phase == CASTING:
            state.roles = roles_named(decision.choice)
            session.progress.enough = False
        conflicts.take_amendment(state, decision)
        session.progress.enter("main")

    def headline(self, session: Session) -> tuple[Section, ...]:
        return () if session.status == "closed" else (checklist(session),)

    def details(self, session: Session) -> tuple[Section, ...]:
        return (checklist(session),)

    def completed(self, session: Session, artifact: Artifact) -> Artifact:
        kept = documents.outcome_of(session).model_dump(mode="json", exclude_defaults=True)
        return artifact.but(data=artifact.data.but(brainstorm=kept))

    def documents(self, session: Session, artifact: Artifact) -> tuple[File, ...]:
        return documents.files(session, artifact)

    def closing(self, session: Session) -> tuple[Section, ...]:
        assert session.artifact is not None
        return (documents.verdict(session.artifact, documents.outcome_of(session)),)


@takes(FrameTopic)
def _take_frame(session: Session, analysis: FrameTopic, reply: Frame) -> None:
    state, progress = state_of(session), session.progress
    state.framed_after = len(progress.corrections)
    state.keywords, state.challenges = reply.keywords, reply.challenges
    state.waiting[INTENT] = [q.as_question(phase=INTENT) for q in reply.questions]
    progress.motivation = reply.motivation or progress.motivation


@takes(AskAsRole)
def _take_questions(session: Session, analysis: AskAsRole, reply: RoleQuestions) -> None:
    role = analysis.role
    state_of(session).waiting[role] = [q.as_question(phase=role) for q in reply.questions]


@takes(RecommendRoles)
def _take_cast(session: Session, analysis: RecommendRoles, cast: Cast) -> None:
    state_of(session).casting = Question(
        area=phase_name(CASTING),
        text=cast.question.strip(),
        options=tuple(Option(label=phase_name(r.role), tradeoff=r.why.strip()) for r in cast.roles),
        recommended=tuple(ascii_lowercase[: analysis.count]),
        max_picks=analysis.count,
        phase=CASTING,
        fixed=True,
        open_list=True,
    )


def _keep_the_voters(session: Session, answer: Answer) -> None:
    """Those who chose the roles together go on deciding together."""
    if session.options.vote:
        return
    forms = (asked for number, asked in session.asked.items() if number >= answer.number)
    voters = {ballot.person for asked in forms for ballot in asked.choices}
    together = bool(voters - {session.decider})
    set_participants(session, voters if together else ())
    session.options = session.options.but(vote=together)


@takes(WriteGuidance)
def _take_write_up(session: Session, analysis: WriteGuidance, reply: WriteUp) -> None:
    state, progress = state_of(session), session.progress
    state.prose = earlier.with_kept_wording(state, reply.guidance)
    # The spec is written side by side with this, and either may come first.
    progress.summary = progress.summary if progress.spec else reply.summary
    progress.files, progress.stories = reply.files, reply.stories
    progress.success_criteria = [claim.text for claim in state.prose.success_criteria]


def _unresolved(session: Session, state: BrainstormProgress) -> list[str]:
    unexplored = [phase for phase in (INTENT, *state.roles) if not state.done_with(phase)]
    return [
        *(
            _("{id} ({area}) was answered, but not settled.", id=made.id, area=made.area)
            for made in session.progress.decisions
            if is_open(made)
        ),
        *(_("Not all questions were asked: {phase}.", phase=phase_name(p)) for p in unexplored),
        *([] if state.roles else [_("No roles were chosen.")]),
    ]
