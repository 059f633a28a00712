"""The default flow: numbered rounds on what is still open, the most valuable first."""

from collections.abc import Iterable
from math import ceil

from core.analyses.base import takes
from core.analyses.briefing import Briefing
from core.analyses.decisions import FindDecisions, OpenPoint, Plan, Review, ReviewAnswers
from core.analyses.precedents import ComparePrecedents
from core.analyses.proposals import repeats
from core.base.words import normalise
from core.flows import precedents
from core.flows.base import MainFlow
from core.locales import _, line
from core.rounds.asking import ask
from core.rounds.ballots import where_things_stand
from core.rounds.glossary import learn
from core.state import coverage
from core.state.artifact import Alternative, Decision
from core.state.progress import Candidate, Progress
from core.state.questions import Answer, Question
from core.state.session import Session

MOST_FOLLOW_UPS = 2
"""How often answers may add questions. Escalations and contradictions are never capped."""
LEAST_FOLLOW_UP_VALUE = 3


class DecisionsFlow(MainFlow):
    asks_deferred = True
    revises_in_place = True

    def begin(self, session: Session) -> None:
        session.progress.rounds = session.progress.follow_ups = 0
        session.think(FindDecisions)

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
            progress.enter("ending")

    def answered(self, session: Session, answers: list[Answer]) -> None:
        progress = session.progress
        for answer in answers:
            if answer.question.tag == "motivation" and not answer.excluded:
                progress.motivation = answer.decision.choice
            elif answer.excluded and answer.question.topic:
                progress.coverage[answer.question.topic] = "not_applicable"
        report = coverage.CoverageReport()
        progress.coverage = coverage.updated(progress.coverage, report, progress.decisions)
        _review(session)

    def revised(self, session: Session) -> None:
        if session.awaits(ReviewAnswers):
            _review(session)

    def enough(self, session: Session) -> None:
        session.progress.enough = True
        session.cancel(ReviewAnswers)
        if session.round:
            session.say(
                line("This is the last round. I infer no answers: give them, `accept` or `skip`."),
                where_things_stand(session),
            )


def _take_stock(progress: Progress, reply: Plan | Review) -> None:
    progress.summary, progress.files, progress.stories = reply.summary, reply.files, reply.stories
    progress.coverage = coverage.updated(progress.coverage, reply.coverage, progress.decisions)


@takes(FindDecisions)
def _take_plan(session: Session, analysis: FindDecisions, plan: Plan) -> None:
    _take_stock(progress := session.progress, plan)
    progress.motivation = plan.motivation or progress.motivation
    points = _ranked(session, plan.questions)
    unambiguous = not progress.queue and all(point.kind == "technical" for point in points)
    if unambiguous and len(points) <= 1:
        wanted: list[OpenPoint] = []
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
    _take_stock(progress := session.progress, review)
    learn(session, review.terms)
    numbered = enumerate(progress.assumptions, 1)
    progress.assumptions = [text for number, text in numbered if number not in review.replaced]
    moot = set(map(normalise, review.moot))
    progress.queue = [
        c for c in progress.queue if c.required or normalise(c.question.area) not in moot
    ]
    worthwhile = [
        point
        for point in _ranked(session, review.questions)
        if point.impact * point.uncertainty >= LEAST_FOLLOW_UP_VALUE
    ]
    if progress.follow_ups >= MOST_FOLLOW_UPS or progress.gate.frustrated:
        progress.unresolved += [point.question for point in worthwhile]
    elif worthwhile:
        progress.follow_ups += 1
        _enqueue(session, worthwhile)


def _review(session: Session) -> None:
    session.cancel(ReviewAnswers, ComparePrecedents)
    precedents.compare(session)
    if not (session.progress.enough or session.options.small_model):
        session.think(ReviewAnswers)


def _ranked(session: Session, points: Iterable[OpenPoint]) -> list[OpenPoint]:
    """The most valuable first, without near-repeats of each other or of earlier questions."""
    progress = session.progress
    known = [*Briefing.of(session).asked, *(c.question.text for c in progress.queue)]
    areas = {normalise(c.question.area) for c in progress.queue}

    def value(point: OpenPoint) -> tuple[int, int]:
        gap = coverage.URGENCY[progress.coverage.get(point.topic, "missing")]
        return point.impact * point.uncertainty, gap

    kept = []
    for point in sorted(points, key=value, reverse=True):
        if normalise(point.area) not in areas and not repeats(point.question, known):
            known.append(point.question)
            kept.append(point)
    return kept


def _enqueue(session: Session, points: list[OpenPoint]) -> None:
    for point in sorted(points, key=lambda point: point.kind == "technical"):
        question = point.as_question(tag=point.kind)
        if session.progress.gate.frustrated:
            question = question.but(why=f"{_('The safest default.')} {question.why}".strip())
        required = point.kind == "motivation"
        session.progress.queue.append(
            Candidate(question=question, after=point.depends_on, required=required)
        )


def _leave_to_the_model(session: Session, point: OpenPoint) -> None:
    question = point.as_question()
    if point.kind == "motivation":
        session.progress.unresolved.append(question.text)
        return
    others = (question.option(x) for x in question.letters if x not in question.recommended)
    session.progress.record(
        Decision(
            area=question.area,
            choice=question.labels(question.recommended),
            reasoning=question.why,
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
    areas = {normalise(waiting.question.area) for waiting in progress.queue}
    independent = [
        waiting
        for waiting in progress.queue
        if normalise(waiting.after) not in areas - {normalise(waiting.question.area)}
    ]
    # Questions that all wait for each other are broken up by rank.
    now = independent[:size] or progress.queue[:1]
    progress.queue = [waiting for waiting in progress.queue if waiting not in now]
    progress.rounds += 1
    total = progress.rounds + ceil(len(progress.queue) / size)
    title = _("Round {number} of {total}", number=progress.rounds, total=total)
    questions: list[Question] = [waiting.question for waiting in now]
    ask(session, questions, title=title if total > 1 else _("What is still open"))
