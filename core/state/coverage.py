"""The checklist of what a complete request covers, and how much of it a session has."""

from collections.abc import Iterable
from typing import get_args

from core.base.values import Value
from core.state.artifact import Coverage, Decision, Topic

TOPICS: tuple[Topic, ...] = get_args(Topic)
CHECKLIST = (
    "purpose (who it is for, their situation, and why), behaviour (what it does, and about what), "
    "data (inputs, sources, content), interaction (form, format, how it is used), quality (speed, "
    "safety, level, style), integrations (what it must work with), failures (what can go wrong), "
    "limits (budget, time, place, trade-offs), terms (words with several meanings), done (how we "
    "know that it is finished)"
)


class CoverageReport(Value):
    """Topics left out are missing."""

    clear: tuple[Topic, ...] = ()
    partial: tuple[Topic, ...] = ()
    not_applicable: tuple[Topic, ...] = ()


def updated(
    known: dict[Topic, Coverage], report: CoverageReport, decisions: Iterable[Decision]
) -> dict[Topic, Coverage]:
    """Take the model's word, except that what was covered or decided is never missing."""
    decided = {decision.topic for decision in decisions if decision.source == "user"}

    def status(topic: Topic) -> Coverage:
        if topic in report.partial:
            return "partial"
        if topic in report.clear or topic in decided:
            return "clear"
        return "not_applicable" if topic in report.not_applicable else known.get(topic, "missing")

    return {topic: status(topic) for topic in TOPICS}


def uncovered(coverage: dict[Topic, Coverage]) -> tuple[Topic, ...]:
    return tuple(topic for topic, status in coverage.items() if status in ("missing", "partial"))
