"""Words whose meaning somebody has corrected."""

from typing import Annotated

from pydantic import Field

from core.channel import Term

CorrectedTerms = Annotated[
    tuple[Term, ...],
    Field(
        description="Only where a person has corrected what a word means in this team: the "
        "phrase, what it means, and in which context. Usually empty."
    ),
]
