"""Words whose meaning somebody has corrected."""

from typing import Annotated

from pydantic import AfterValidator, Field

from core.base.limits import TERM_CHARS
from core.state.channel import Term

MOST_AT_ONCE = 10


def _within_limits(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """The model's entries are held to the length of those that people type."""
    fitting = (term for term in terms if len(term.phrase + term.means + term.context) <= TERM_CHARS)
    return tuple(fitting)[:MOST_AT_ONCE]


CorrectedTerms = Annotated[
    tuple[Term, ...],
    AfterValidator(_within_limits),
    Field(
        description="Only where a person has corrected what a word means in this team: the "
        "phrase, what it means, and in which context. Usually empty."
    ),
]
