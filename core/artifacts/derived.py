"""The spec of a mode that writes a document of its own, with no further model call."""

from core.state.artifact import Spec, Statement
from core.state.brainstorm import Prose
from core.state.interview import FactKind, InterviewProgress
from core.state.progress import Progress


def derived_spec(progress: Progress) -> Spec | None:
    if progress.interview:
        return _of_interview(progress, progress.interview)
    if progress.brainstorm and progress.brainstorm.prose:
        return _of_guidance(progress, progress.brainstorm.prose)
    return None


def _of_interview(progress: Progress, state: InterviewProgress) -> Spec:
    """Only what people said or confirmed."""

    def stated(*kinds: FactKind) -> list[Statement]:
        return [
            Statement(text=fact.text, sources=(fact.decision or "request",))
            for fact in state.settled(*kinds)
        ]

    return _covering(progress, stated("fact", "constraint", "criterion"), stated("non_goal"))


def _of_guidance(progress: Progress, prose: Prose) -> Spec:
    confirmed = {made.id for made in progress.decisions if made.source == "user"}
    claims = [
        Statement(text=claim.text, sources=sources, assumed=not sources)
        for claim in (*prose.objectives, *prose.integration_points)
        for sources in [tuple(name for name in claim.decisions if name in confirmed)]
    ]
    # An objective sums decisions up, and does not say what each of them is.
    return _covering(progress, claims, [], restate=True)


def _covering(
    progress: Progress, wanted: list[Statement], unwanted: list[Statement], *, restate: bool = False
) -> Spec:
    named = {source for each in (*wanted, *unwanted) for source in each.sources}
    rest = (
        Statement(
            text=f"{made.area}: {made.choice}", sources=(made.id,), assumed=made.source != "user"
        )
        for made in progress.decisions
        if (restate or made.id not in named) and not made.superseded_by
    )
    return Spec.numbered(requirements=(*wanted, *rest), out_of_scope=unwanted)
