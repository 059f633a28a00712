"""Reopening one decision of a finished session."""

from core.analyses.precedents import ComparePrecedents
from core.flows import precedents
from core.flows.base import Flow
from core.flows.modes import main_flow
from core.locales import _, line
from core.rounds.asking import ask, withdraw
from core.rounds.record import revised
from core.state import lifecycle
from core.state.questions import Answer, Option, Question
from core.state.session import Session


class Amend(Flow):
    def begin(self, session: Session) -> None:
        decision = session.progress.decision(session.progress.amending)
        assert decision is not None
        asked = next((a for a in session.asked.values() if a.decision == decision.id), None)
        options = tuple(Option(label=o.label, tradeoff=o.tradeoff) for o in decision.options)
        chosen = decision.choice.split("; ")
        if not any(option.label in (decision.choice, *chosen) for option in options):
            options += (Option(label=decision.choice),)
        question = Question(
            area=decision.area,
            text=decision.question or decision.area,
            options=options,
            why=_("That is the decision as it stands."),
            max_picks=asked.question.max_picks if asked else 1,
            topic=decision.topic,
            phase=decision.phase,
            authority=decision.permission,
            fixed=bool(asked and asked.question.fixed),
            recorded=False,
        )
        standing = (
            x for x in question.letters if question.option(x).label in (decision.choice, *chosen)
        )
        question = question.but(recommended=() if question.authority else tuple(standing))
        ask(session, [question], title=_("Amending {id}", id=decision.id))

    def answered(self, session: Session, answers: list[Answer]) -> None:
        if answers[0].question.challenge:
            return
        old, answer = session.progress.decision(session.progress.amending), answers[0]
        assert old is not None
        if answer.excluded or (answer.decision.choice, "user") == (old.choice, old.source):
            self.enough(session)
            return
        new = revised(old, answer.decision)
        session.progress.replace(new)
        if session.progress.motivation == old.choice:
            session.progress.motivation = new.choice
        precedents.compare(session)

    def poll(self, session: Session) -> None:
        progress = session.progress
        if session.round or session.awaits(ComparePrecedents):
            return
        if progress.queue:
            waiting, progress.queue = progress.queue, []
            ask(session, (each.question for each in waiting), title=_("An earlier decision"))
        elif amended := progress.decision(progress.amending):
            main_flow(session).amended(session, amended)

    def enough(self, session: Session) -> None:
        assert session.artifact is not None
        session.progress.decisions = list(session.artifact.data.decisions)
        session.progress.queue, session.checkpoint = [], None
        session.cancel()
        withdraw(session)
        lifecycle.change(session, "left as it was")
        session.say(line("{id} stands as it was.", id=session.progress.amending))
