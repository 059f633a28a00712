"""A figure, and the target that it is held to."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    figure: float
    unit: str
    detail: str
    most: float = math.inf
    least: float = 0

    @classmethod
    def ratio(cls, measure, seconds, base, **target):
        return cls(measure, seconds / base, "x", f"{_time(seconds)} / {_time(base)}", **target)

    @property
    def holds(self):
        return self.least <= self.figure <= self.most

    def __str__(self):
        target = f"at least {self.least:g}" if self.least else f"at most {self.most:g}"
        figure = f"{self.figure:.{2 if self.unit == 'x' else 0}f}{self.unit}"
        verdict = "" if self.holds else " **missed**"
        return f"| {self.measure} | {target}{self.unit} | {figure}{verdict} | {self.detail} |"


def _time(seconds):
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"
