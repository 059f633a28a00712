"""The modes that have at most one step."""

from core.analyses.base import takes
from core.analyses.estimate import Estimate, Estimation
from core.analyses.spec import WriteSpec
from core.analyses.written import Sentence
from core.flows.base import MainFlow
from core.locales import _
from core.rounds.asking import ask
from core.state.artifact import Spec
from core.state.effects import About
from core.state.session import Session


class GateOnlyFlow(MainFlow):
    has_spec_call = True

    def begin(self, session: Session) -> None:
        session.progress.enter("ending")


class QuickFlow(MainFlow):
    first_stage = "main"
    confirms_research = False

    def begin(self, session: Session) -> None:
        session.think(Estimate)


@takes(Estimate)
def _take_estimate(session: Session, analysis: Estimate, reply: Estimation) -> None:
    progress = session.progress
    progress.summary = progress.intent = reply.summary
    progress.files, progress.stories = reply.files, reply.stories
    progress.unresolved, progress.destination = list(reply.permissions), reply.destination
    progress.title = " ".join(reply.title.split())
    check = WriteSpec.of(session, About()).checked
    stated = [check(Sentence(text=text, by=("request",))) for text in reply.requirements if text]
    progress.spec = Spec.numbered(requirements=stated) if stated else None
    progress.enter("ending")


class PollFlow(MainFlow):
    """A coding agent's own question, put to the team."""

    first_stage = "main"

    def begin(self, session: Session) -> None:
        assert session.agent_question is not None
        session.progress.summary = session.progress.intent = session.request
        title = _("{agent} asks", agent=session.agent)
        ask(session, [session.agent_question], title=title, audience="team")

    def poll(self, session: Session) -> None:
        if session.round is None:
            session.progress.enter("ending")
