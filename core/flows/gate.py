"""The gate: one question at a time, until work could start."""

from core.analyses.base import takes
from core.analyses.gate import DEFERRED, Gap, Gate, GateReply
from core.analyses.looking import inquire
from core.analyses.precedents import ComparePrecedents
from core.base.words import normalise
from core.cards.parts import Card, note, section, spans
from core.flows import precedents
from core.flows.base import Flow
from core.flows.modes import main_flow
from core.locales import _, line
from core.rounds.asking import ask, offer, withdraw
from core.rounds.glossary import learn
from core.state.effects import About
from core.state.progress import Candidate
from core.state.questions import Answer, Audience, Question
from core.state.session import Session

MOST_QUESTIONS = 3


class GateFlow(Flow):
    def begin(self, session: Session) -> None:
        progress = session.progress
        progress.gate.question, progress.gate.refusal = None, ""
        inquire(session, Gate, About(lenient=main_flow(session).lenient_gate))
        precedents.compare(session)

    def poll(self, session: Session) -> None:
        if session.round or session.offer or session.awaits(Gate, ComparePrecedents):
            return
        gate = session.progress.gate
        if gate.refusal:
            _refuse(session)
        elif gate.question is None:
            _pass(session)
        elif gate.question.authority:
            _ask(session, gate.question)
        elif session.progress.enough:
            _pass(session)
        elif gate.asked >= MOST_QUESTIONS:
            _offer_to_go_on(session)
        else:
            _ask(session, gate.question)

    def answered(self, session: Session, answers: list[Answer]) -> None:
        self.begin(session)

    def chosen(self, session: Session, tag: str, words: str, text: str) -> None:
        progress = session.progress
        if words == "go on":
            _pass(session)
        elif words == "ask more" and progress.gate.question:
            _ask(session, progress.gate.question)
        else:
            progress.gate.scope_waived |= words == "clarify anyway"
            progress.corrections += [text] if text else []
            self.begin(session)

    def enough(self, session: Session) -> None:
        question = session.progress.gate.question
        if session.round and question and question.authority:
            session.tell(
                session.actor,
                line("I cannot assume a permission. Please answer the open question."),
            )
        else:
            session.progress.enough = True
            withdraw(session)


@takes(Gate)
def _take_verdict(session: Session, gate: Gate, reply: GateReply) -> None:
    progress, verdict = session.progress, gate.verdict(reply)
    learn(session, reply.terms)
    progress.intent = progress.summary = reply.intent
    progress.other_readings = reply.other_readings
    progress.files, progress.stories = reply.files, reply.stories
    progress.destination = reply.destination
    progress.assumptions = list(reply.assumptions) or [reply.intent]
    progress.gate.frustrated |= reply.frustrated
    progress.gate.refusal = verdict.out_of_scope_reason
    gaps = [_question(gap) for gap in gate.gaps(reply)]
    # Any other leads the first round, and so costs no turn of its own.
    if verdict.decision == "clarify" and (
        gate.gaps(reply)[0].stands_alone or not main_flow(session).asks_deferred
    ):
        progress.gate.question = gaps.pop(0)
    listed = {normalise(question.area) for question in (*gaps, progress.gate.question) if question}
    # What waits stays until it is asked, so a permission is never granted by being forgotten.
    progress.queue = [
        waiting
        for waiting in progress.queue
        if waiting.question.tag != DEFERRED or normalise(waiting.question.area) not in listed
    ]
    progress.queue += [
        Candidate(question=question, required=True)
        for question in gaps
        if question.authority or main_flow(session).asks_deferred
    ]


def _question(gap: Gap) -> Question:
    if gap.authority:
        return gap.as_question(tag=DEFERRED, authority=True, recommended=())
    return gap.as_question(tag=DEFERRED)


def _ask(session: Session, question: Question) -> None:
    gate = session.progress.gate
    gate.asked += 1
    gate.question = question
    if gate.frustrated and question.recommended:
        question = question.but(why=f"{_('The safest default.')} {question.why}".strip())
    audience: Audience = "decider" if question.authority else "usual"
    ask(session, [question], title=_("One question first"), audience=audience)


def _refuse(session: Session) -> None:
    card = Card(
        title=_("This looks out of scope"),
        sections=(section(spans(session.progress.gate.refusal)),),
    )
    choices = {"clarify anyway": _("Clarify anyway")}
    offer(session, "scope", card, choices, recommended="clarify anyway")


def _offer_to_go_on(session: Session) -> None:
    assumed = (spans(f"• {entry}") for entry in _assumptions(session))
    card = note(line("I could ask more, or go on with these assumptions:"), *assumed)
    choices = {"go on": _("Go on"), "ask more": _("Keep asking")}
    offer(session, "limit", card, choices, recommended="go on", text_label=_("Correct…"))


def _assumptions(session: Session) -> list[str]:
    progress = session.progress
    if (open_point := progress.gate.question) and open_point.recommended:
        guess = f"{open_point.area}: {open_point.labels(open_point.recommended)}"
        return [*progress.assumptions, guess]
    return progress.assumptions


def _pass(session: Session) -> None:
    progress = session.progress
    progress.assumptions, progress.gate.question = _assumptions(session), None
    if progress.queue and not main_flow(session).asks_deferred:
        _ask(session, progress.queue.pop(0).question)
        return
    progress.enter("main")
