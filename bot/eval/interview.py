"""How many of a stakeholder's details do the questions of a session bring out?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import harmonic_mean

from bot.eval.documents import DocumentScore, Result, score_documents
from bot.eval.interviewers import Interview, Interviewer, PlainInterviewer, SessionInterviewer
from bot.eval.metrics import Recovery, ratio
from bot.eval.models import Meter, Respondent, Usage
from bot.eval.referees import Auditor, Judge, Stakeholder
from bot.eval.rows import Detail, InterviewRow, Sampling
from bot.eval.running import Runner
from core.analyses.base import Analysis, ReplyT
from core.context.snapshot import Snapshot
from core.state.options import Mode, Options
from workers.models.base import ModelError
from workers.models.consult import consult

USUAL_ROUNDS = {"default": 3, "deep": 10, "brainstorm": 6}


class _UnscoredError(Exception):
    """A referee failed. Not a `ModelError`, so that no arm takes it for its own failure."""


class InterviewResult(InterviewRow):
    clarify: Interview
    baseline: Interview

    @property
    def unscored(self) -> str:
        return self.clarify.unscored or self.baseline.unscored

    @property
    def misses(self) -> list[str]:
        """What the product did not ask for, and where its document falls short."""
        missed, unstated, ours = [], [], self.clarify.result
        for n, detail in enumerate(self.details):
            if self.clarify.found_in[n] is None:
                rating = "" if detail.importance is None else f" (importance {detail.importance})"
                theirs = self.baseline.found_in[n]
                baseline = f"found it in round {theirs}" if theirs else "missed it too"
                missed.append(f"Missed: {detail.description}{rating}; the baseline {baseline}.")
            if ours.revealed[n] and not ours.stated[n]:
                unstated.append(f"Revealed, but not in the document: {detail.description}")
        wrong = (f"Contradicts the stakeholder: {text}" for text in ours.contradictions)
        return [*missed, *unstated, *wrong, *(f"Invented: {text}" for text in ours.inventions)]


class InterviewScore(Usage):
    recovered: Recovery
    by_importance: dict[str, Recovery]
    by_round: tuple[float, ...]
    """The share recovered by the end of each round."""
    mean_rounds: float
    questions: int
    questions_per_detail_found: float | None
    useful_share: float
    """Of the questions, those that asked for a detail."""
    harmonic_mean: float
    """Of that and the share recovered."""
    words_shown: int
    mean_first_wait: float
    repeated_questions: int
    failures: int
    document: DocumentScore


class InterviewEvaluation(InterviewScore):
    """The product's score, with the baseline's beside it."""

    model: str
    judge: str
    stakeholder: str
    mode: Mode
    round_limit: int
    rows: int
    skipped: int
    sampling: Sampling
    baseline: InterviewScore
    warnings: tuple[str, ...]
    results: tuple[InterviewResult, ...]


@dataclass(frozen=True)
class Trial:
    """All that the two arms share."""

    model: Respondent
    stakeholder: Respondent
    judge: Respondent
    options: Options
    rounds: int
    sampling: Sampling
    code: Mapping[str, Snapshot]
    """By the rows' `project`."""

    def hold(self, arm: Callable[..., Interviewer], row: InterviewRow) -> Interview:
        code, stakeholder = self.code.get(row.project), partial(self._answers, row)
        interviewer = arm(self.model, row.request, code, stakeholder)
        held, document = interviewer.held, ""
        try:
            try:
                document = interviewer.hold(self.rounds)
            except ModelError as error:
                held.failure = str(error)
            self._judge(row, held)
            held.result = self._audited(row, held, document).but(usage=interviewer.spec_meter.usage)
        except _UnscoredError as error:
            held.unscored = str(error)
        held.usage = interviewer.meter.usage
        return held

    def _known(self, row: InterviewRow) -> tuple[str, ...]:
        return tuple(
            " = ".join(filter(None, (detail.description, detail.truth(self.sampling.seed))))
            for detail in row.details
        )

    def _audited(self, row: InterviewRow, held: Interview, text: str) -> Result:
        """An arm that failed has no document: it states nothing of what was revealed."""
        exchanges = tuple(
            f"{it.text} Answer: {it.answer or 'no preference'}" for it in held.questions
        )
        analysis = Auditor(
            text=row.request, details=self._known(row), questions=exchanges, document=text or "None"
        )
        return Result.of(text, _refer(self.judge, analysis))

    def _answers(self, row: InterviewRow, questions: tuple[str, ...]) -> list[str]:
        analysis = Stakeholder(text=row.request, details=self._known(row), questions=questions)
        replies = _refer(self.stakeholder, analysis).answers
        answers = {reply.number: " ".join(reply.answer.split()) for reply in replies}
        return [answers.get(number, "") for number in range(1, len(questions) + 1)]

    def _judge(self, row: InterviewRow, held: Interview) -> None:
        if not (put := held.questions):
            held.found_in = (None,) * len(row.details)
            return
        details, texts = tuple(map(_described, row.details)), tuple(q.text for q in put)
        judgement = _refer(self.judge, Judge(text=row.request, details=details, questions=texts))

        def first_round(detail: int) -> int | None:
            matches = (match for match in judgement.matches if match.detail == detail)
            return min((put[n - 1].round for m in matches for n in m.questions), default=None)

        held.found_in = tuple(map(first_round, range(1, len(details) + 1)))
        held.useful = len({number for match in judgement.matches for number in match.questions})
        held.repeated = len(set(judgement.repeated))


def _refer(referee: Respondent, analysis: Analysis[ReplyT]) -> ReplyT:
    try:
        return consult(referee, analysis, Meter())
    except ModelError as error:
        raise _UnscoredError(str(error)) from None


def evaluate_interviews(
    rows: Sequence[InterviewRow], skipped: int, trial: Trial, runner: Runner
) -> InterviewEvaluation:
    product = partial(trial.hold, partial(SessionInterviewer, options=trial.options))
    results = runner.both(rows, product, partial(trial.hold, PlainInterviewer), InterviewResult)
    # A row that either arm lacks is left out of both, so that they are compared on the same rows.
    scored = [result for result in results if not result.unscored]
    if not scored:
        message = f"The stakeholder or the judge failed on every row. {results[0].unscored}"
        raise ModelError("unscored", message)
    details = [detail for result in scored for detail in result.details]
    ours = score(details, [result.clarify for result in scored], trial.rounds)
    plain = score(details, [result.baseline for result in scored], trial.rounds)
    return InterviewEvaluation(
        **dict(ours),
        model=trial.model.name,
        judge=trial.judge.name,
        stakeholder=trial.stakeholder.name,
        mode=trial.options.mode,
        round_limit=trial.rounds,
        rows=len(scored),
        skipped=skipped,
        sampling=trial.sampling,
        baseline=plain,
        warnings=tuple(_warnings(len(results) - len(scored), ours, plain)),
        results=tuple(results),
    )


def score(details: Sequence[Detail], held: Sequence[Interview], rounds: int) -> InterviewScore:
    """`details` are those of all the interviews, in their order."""
    found_in = [round_ for interview in held for round_ in interview.found_in]
    hits: dict[int | None, list[bool]] = {}
    for detail, round_ in zip(details, found_in, strict=True):
        hits.setdefault(detail.importance, []).append(round_ is not None)
    found = [round_ for round_ in found_in if round_]
    questions = sum(len(interview.questions) for interview in held)
    useful_share = sum(interview.useful for interview in held) / max(1, questions)
    return InterviewScore(
        **dict(Usage.total(interview.usage for interview in held)),
        recovered=Recovery.of([round_ is not None for round_ in found_in]),
        by_importance={
            "unrated" if level is None else str(level): Recovery.of(hits[level])
            for level in sorted(hits, key=lambda level: level or 0, reverse=True)
        },
        by_round=tuple(
            sum(round_ <= end for round_ in found) / len(details) for end in range(1, rounds + 1)
        ),
        mean_rounds=sum(interview.rounds for interview in held) / len(held),
        questions=questions,
        questions_per_detail_found=ratio(questions, len(found)),
        useful_share=useful_share,
        harmonic_mean=harmonic_mean((useful_share, len(found) / len(details))),
        words_shown=sum(interview.words_shown for interview in held),
        mean_first_wait=sum(interview.first_wait for interview in held) / len(held),
        repeated_questions=sum(interview.repeated for interview in held),
        failures=sum(bool(interview.failure) for interview in held),
        document=score_documents([interview.result for interview in held]),
    )


def _described(detail: Detail) -> str:
    """Without the true value: the judge is asked what was asked, not what was guessed."""
    examples = f" = such as {' / '.join(detail.options)}" if detail.options else ""
    return detail.description + examples


def _warnings(unscored: int, ours: InterviewScore, plain: InterviewScore) -> Iterator[str]:
    if unscored:
        yield f"The stakeholder or the judge failed on {unscored} of the rows, which are left out."
    if ours.failures or plain.failures:
        yield (
            f"The model failed in {ours.failures} of Clarify's interviews and {plain.failures} of "
            "the baseline's. What was not asked by then counts as missed."
        )
