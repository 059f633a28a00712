"""Which of a session's decisions a spec has to cover, whatever flow made them."""

from collections.abc import Iterator

from core.state.artifact import Decision
from core.state.progress import Progress
from core.state.roles import CASTING

INTERVIEW_CHARS = 6_000
"""Twenty rounds of long answers would otherwise all come back in the last call."""


def in_force(progress: Progress) -> tuple[Decision, ...]:
    """Where an interview's answers run long, the facts drawn from the longest stand in for them."""
    made = [each for each in progress.decisions if not each.superseded_by and each.phase != CASTING]
    facts = progress.interview.settled() if progress.interview else []
    for long in sorted(made, key=lambda each: -len(each.choice)):
        if sum(len(each.choice) for each in made) <= INTERVIEW_CHARS:
            break
        told = " ".join(fact.text for fact in facts if fact.decision == long.id)
        if 0 < len(told) < len(long.choice):
            made[made.index(long)] = long.but(choice=told)
    return tuple(made)


def revisions(progress: Progress) -> Iterator[tuple[str, str]]:
    """The decisions that a later one has changed in part, each with that one."""
    for conflict in progress.brainstorm.conflicts if progress.brainstorm else ():
        if conflict.resolution and not conflict.outdated:
            yield from ((earlier, conflict.resolution) for earlier in conflict.decisions)
    facts = progress.interview.facts if progress.interview else []
    for fact in facts:
        new = facts[fact.superseded_by - 1] if fact.superseded_by else fact
        if fact.decision not in ("", new.decision) and new.text != fact.text:
            yield fact.decision, new.decision or "the corrections"
