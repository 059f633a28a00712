"""Shorter forms of the analyses, for a model that runs on the user's own processor.

A short form asks for less and converts the reply to the full analysis's type, so the same checks
and flows apply. It fills bookkeeping with neutral values; all that people read is the model's.
"""

from typing import Any

from core.analyses.base import Analysis, ReplyT
from core.analyses.decisions import FindDecisions
from core.analyses.estimate import Estimate
from core.analyses.gate import Gate
from workers.models.local.forms.form import SmallForm
from workers.models.local.forms.requests import ShortDecisions, ShortEstimate, ShortGate
from workers.models.local.forms.trimmed import Trimmed

_FORMS: dict[type[Analysis[Any]], type[SmallForm[Any, Any]]] = {
    Gate: ShortGate,
    FindDecisions: ShortDecisions,
    Estimate: ShortEstimate,
}


def small_form(analysis: Analysis[ReplyT]) -> SmallForm[Any, ReplyT]:
    return _FORMS.get(type(analysis), Trimmed)(analysis)
