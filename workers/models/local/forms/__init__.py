"""Shorter forms of the analyses, for a model that runs on the user's own processor.

A short form asks for less and converts the reply to the full analysis's type, so the same checks
and flows apply. It fills bookkeeping with neutral values; all that people read is the model's.
"""

from typing import Any, cast

from core.analyses.base import Analysis, ReplyT
from core.analyses.decisions import FindDecisions, ReviewAnswers
from core.analyses.dependents import FindDependents
from core.analyses.estimate import Estimate
from core.analyses.gate import Gate
from core.analyses.prose import ReadProse
from core.analyses.recap import Recap
from core.analyses.spec import WriteSpec
from core.analyses.write_ins import WordWriteIn
from workers.models.local.forms.form import SmallForm
from workers.models.local.forms.prose import CheckedProse, may_answer
from workers.models.local.forms.requests import ShortDecisions, ShortEstimate, ShortGate
from workers.models.local.forms.trimmed import Trimmed

_FORMS: dict[type[Analysis[Any]], type[SmallForm[Any, Any]]] = {
    Gate: ShortGate,
    FindDecisions: ShortDecisions,
    Estimate: ShortEstimate,
    ReadProse: CheckedProse,
}
_DECLINED = (Recap, ReviewAnswers, FindDependents, WordWriteIn, WriteSpec)


def nothing_found(analysis: Analysis[ReplyT]) -> ReplyT | None:
    """The empty reply, for what a small model would do slowly and badly. Flows go on without."""
    declined = isinstance(analysis, _DECLINED) or (
        isinstance(analysis, ReadProse) and not may_answer(analysis)
    )
    return cast(ReplyT, analysis.reply_type()) if declined else None


def small_form(analysis: Analysis[ReplyT]) -> SmallForm[Any, ReplyT]:
    return _FORMS.get(type(analysis), Trimmed)(analysis)
