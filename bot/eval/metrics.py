"""The arithmetic of an evaluation."""

from collections.abc import Iterable, Sequence
from math import hypot, sqrt
from statistics import NormalDist, fmean

from core.base.values import Value

Z_95 = NormalDist().inv_cdf(0.975)


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def wilson(hits: int, trials: int) -> tuple[float, float]:
    """The 95% score interval of a proportion, which holds up for few trials and at 0 or 1."""
    centre = (hits + Z_95**2 / 2) / (trials + Z_95**2)
    spread = Z_95 * sqrt(hits * (trials - hits) / trials + Z_95**2 / 4) / (trials + Z_95**2)
    return centre - spread, centre + spread


def mean_interval(proportions: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """The 95% interval of the mean of independent proportions, by Newcombe's square-and-add."""
    shares = [hits / trials for hits, trials in proportions]
    bounds = [wilson(hits, trials) for hits, trials in proportions]
    below = hypot(*(share - low for share, (low, _) in zip(shares, bounds, strict=True)))
    above = hypot(*(high - share for share, (_, high) in zip(shares, bounds, strict=True)))
    mean = fmean(shares)
    return max(0.0, mean - below / len(shares)), min(1.0, mean + above / len(shares))


class Outcomes(Value):
    """What became of the requests that have one label."""

    asked: int
    passed: int
    failed: int

    @property
    def total(self) -> int:
        return self.asked + self.passed + self.failed


class Confusion(Value):
    needs_question: Outcomes
    clear: Outcomes

    @classmethod
    def of(cls, cases: Iterable[tuple[bool, bool | None]]) -> "Confusion":
        """Each case is the label and whether a question was asked, or None for a failure."""
        cases = list(cases)

        def outcomes(label: bool) -> Outcomes:
            asked, passed, failed = (cases.count((label, did)) for did in (True, False, None))
            return Outcomes(asked=asked, passed=passed, failed=failed)

        return cls(needs_question=outcomes(True), clear=outcomes(False))

    @property
    def recalls(self) -> list[tuple[int, int]]:
        """The right answers and the rows, for each label that occurs."""
        vague, clear = self.needs_question, self.clear
        both = ((vague.asked, vague.total), (clear.passed, clear.total))
        return [(right, rows) for right, rows in both if rows]


class Recovery(Value):
    found: int
    details: int
    share: float

    @classmethod
    def of(cls, hits: Sequence[bool]) -> "Recovery":
        return cls(found=sum(hits), details=len(hits), share=sum(hits) / max(1, len(hits)))

    def __str__(self) -> str:
        return f"{self.share:.1%} ({self.found} of {self.details})"
