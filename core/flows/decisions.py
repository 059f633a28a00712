"""The default flow: numbered rounds on what is still open, the most valuable first."""

from core.analyses.base import takes
from core.analyses.briefing import Briefing
from core.analyses.decisions import FindDecisions, NextRound, OpenPoint, Plan, Review, ReviewAnswers
from core.analyses.looking import inquire, verified
from core.analyses.precedents import ComparePrecedents
from core.analyses.proposals import unrepeated
from core.analyses.spec import WriteSpec
from core.base.words import normalise
from core.flows import precedents, writing
from core.flows.base import MainFlow
from core.locales import _
from core.rounds.asking import ask
from core.rounds.glossary import learn
from core.state import coverage
from core.state.artifact import Alternative, Decision
from core.state.progress import Candidate
from core.state.questions import Answer
from core.state.session import Session

MOST_QUESTIONS = 15
"""Over all rounds. Escalations, permissions and clashes with earlier decisions are never capped."""


class DecisionsFlow(MainFlow):
    asks_deferred = True
    has_spec_call = True
    revises_in_place = True

    def begin(self, session: Session) -> None:
        session.progress.rounds = session.progress.follow_ups = 0
        inquire(session, FindDecisions)

    def poll(self, session: Session) -> None:
        if session.round or session.awaits(FindDecisions, ReviewAnswers, ComparePrecedents):
            return
        progress = session.progress
        if progress.enough:
            optional = [waiting for waiting in progress.queue if not waiting.required]
            progress.unresolved += [waiting.question.text for waiting in optional]
            progress.queue = [waiting for waiting in progress.queue if waiting.required]
        if progress.queue:
            _ask_next_round(session)
        else:
            progress.unresolved += progress.later
            progress.later = []
            if writing.over(session):
                progress.enter("ending")

    def answered(self, session: Session, answers: list[Answer]) -> None:
        progress = session.progress
        for answer in answers:
            if answer.question.topic == "purpose" and answer.decision.id:
                progress.motivation = progress.motivation or answer.decision.choice
            elif answer.excluded and answer.question.topic:
                progress.coverage[answer.question.topic] = "not_applicable"
        report = coverage.CoverageReport()
        progress.coverage = coverage.updated(progress.coverage, report, progress.decisions)
        _review(session, surprised=any(answer.text for answer in answers))

    def revised(self, session: Session) -> None:
        if session.awaits(ReviewAnswers, WriteSpec):
            _review(session, surprised=session.awaits(ReviewAnswers))

    def enough(self, session: Session) -> None:
        session.progress.enough = True
        session.cancel(ReviewAnswers)


@takes(FindDecisions)
def _take_plan(session: Session, analysis: FindDecisions, plan: Plan) -> None:
    progress = session.progress
    progress.motivation = plan.motivation or progress.motivation
    points = _take_round(session, analysis.briefing, plan)
    if not progress.queue and [point.shape for point in points] == ["approach"]:
        wanted = [point for point in points if not point.recommended]
    elif progress.gate.frustrated:
        wanted = [] if progress.queue or progress.gate.asked else points[:1]
    else:
        wanted = points
    for point in points:
        if point not in wanted:
            _leave_to_the_model(session, point)
    _enqueue(session, wanted)


@takes(ReviewAnswers)
def _take_review(session: Session, analysis: ReviewAnswers, review: Review) -> None:
    progress = session.progress
    progress.summary = review.summary or progress.summary
    progress.coverage = coverage.updated(progress.coverage, review.coverage, progress.decisions)
    learn(session, review.terms)
    numbered = enumerate(progress.assumptions, 1)
    progress.assumptions = [text for number, text in numbered if number not in review.replaced]
    moot = set(map(normalise, review.moot))
    progress.queue = [
        c for c in progress.queue if c.required or normalise(c.question.area) not in moot
    ]
    points = _take_round(session, analysis.briefing, review)
    if not _may_ask_more(session):
        progress.unresolved += [point.question for point in points]
    elif points:
        progress.follow_ups += 1
        _enqueue(session, points)


def _may_ask_more(session: Session) -> bool:
    progress = session.progress
    most_rounds = max(2, MOST_QUESTIONS // session.options.round_size)
    return progress.follow_ups + 1 < most_rounds and not progress.gate.frustrated


def _review(session: Session, *, surprised: bool) -> None:
    """Where no question can follow, or none is likely to, the spec takes the review's place."""
    progress = session.progress
    session.cancel(ReviewAnswers, ComparePrecedents)
    precedents.compare(session)
    if progress.enough:
        return
    if progress.queue or (_may_ask_more(session) and (progress.later or surprised)):
        inquire(session, ReviewAnswers)
    else:
        progress.unresolved += progress.later
        progress.later = []
        writing.begin(session)


def _take_round(session: Session, briefing: Briefing, reply: NextRound) -> list[OpenPoint]:
    """Keep what the code settles. Returns the questions, without near-repeats."""
    progress = session.progress
    progress.later = list(reply.later)
    places = {fact.place for fact in progress.code_facts}
    progress.code_facts += (
        fact for fact in verified(reply.known, briefing.project) if fact.place not in places
    )
    known = [*briefing.asked, *(waiting.question.text for waiting in progress.queue)]
    return unrepeated(reply.questions, lambda point: point.question, known)


def _enqueue(session: Session, points: list[OpenPoint]) -> None:
    """What cannot both hold comes first, and technical choices last."""
    queue = session.progress.queue
    for point in points:
        question = point.as_question()
        if session.progress.gate.frustrated and question.recommended:
            question = question.but(why=f"{_('The safest default.')} {question.why}".strip())
        queue.append(Candidate(question=question, required=point.shape == "contradiction"))
    queue.sort(
        key=lambda c: (
            c.question.shape != "contradiction",
            not c.required and c.question.shape == "approach",
        )
    )


def _leave_to_the_model(session: Session, point: OpenPoint) -> None:
    question = point.as_question()
    if not question.recommended:
        session.progress.unresolved.append(question.text)
        return
    others = (question.option(x) for x in question.letters if x not in question.recommended)
    session.progress.record(
        Decision(
            area=question.area,
            choice=question.labels(question.recommended),
            reasoning=question.why,
            reasoning_by="model",
            source="gemini",
            question=question.text,
            options=tuple(
                Alternative(label=o.label, tradeoff=o.tradeoff) for o in question.options
            ),
            rejected=tuple(option.label for option in others),
            rule="recommendation",
            topic=question.topic,
        )
    )


def _ask_next_round(session: Session) -> None:
    progress, size = session.progress, session.options.round_size
    now, progress.queue = progress.queue[:size], progress.queue[size:]
    progress.rounds += 1
    title = _("Round {number}", number=progress.rounds)
    questions = (waiting.question for waiting in now)
    ask(session, questions, title=title if progress.rounds > 1 else _("What is still open"))
