"""Shorter forms of the analyses, for a model that runs on the user's own processor.

A short form asks for less and converts the reply to the full analysis's type, so the same checks
and flows apply. It fills bookkeeping with neutral values; all that people read is the model's.
"""

from typing import Any

from core.analyses.base import Analysis, ReplyT
from core.analyses.decisions import FindDecisions
from core.analyses.digest import Digest
from core.analyses.estimate import Estimate
from core.analyses.followups import Explain, Reword, RunOff
from core.analyses.gate import Gate
from core.analyses.precedents import ComparePrecedents
from core.analyses.prose import ReadProse
from workers.models.local.forms.followups import ShortExplain, ShortReword, ShortRunOff
from workers.models.local.forms.form import SmallForm
from workers.models.local.forms.reading import ShortDigest, ShortPrecedents, ShortProse
from workers.models.local.forms.requests import ShortDecisions, ShortEstimate, ShortGate
from workers.models.local.forms.trimmed import Trimmed

_FORMS: dict[type[Analysis[Any]], type[SmallForm[Any, Any]]] = {
    Gate: ShortGate,
    FindDecisions: ShortDecisions,
    Estimate: ShortEstimate,
    Reword: ShortReword,
    RunOff: ShortRunOff,
    Explain: ShortExplain,
    ReadProse: ShortProse,
    Digest: ShortDigest,
    ComparePrecedents: ShortPrecedents,
}


def small_form(analysis: Analysis[ReplyT]) -> SmallForm[Any, ReplyT]:
    return _FORMS.get(type(analysis), Trimmed)(analysis)
