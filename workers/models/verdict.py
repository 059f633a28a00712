"""The gate on its own, with no session around it."""

from collections.abc import Callable

from core.analyses.briefing import BUDGETS, INPUT_BUDGET, Briefing
from core.analyses.digest import Digest
from core.analyses.gate import Gate, Verdict
from core.base.limits import TEXT_CHARS, InputError
from workers.models.base import Model
from workers.models.consult import consult
from workers.monitoring.metrics import Counters


def check_request(request: str, capabilities: str) -> None:
    if not request.strip():
        raise InputError("The request is empty.")
    if len(request) > TEXT_CHARS:
        raise InputError(f"A request has at most {TEXT_CHARS:,} characters.")
    if len(capabilities) > BUDGETS["capabilities"]:
        raise InputError(f"Capabilities have at most {BUDGETS['capabilities']:,} characters.")


def judge(
    model: Model,
    request: str,
    capabilities: str,
    counters: Counters,
    *,
    small: bool = False,
    charge: Callable[[], None] = lambda: None,
) -> Verdict:
    if len(request) > INPUT_BUDGET:
        digest = Digest(text=request, room=4_000, from_file=False, replaces_input=True)
        request = consult(model, digest, counters, small=small, charge=charge).summary
    gate = Gate(briefing=Briefing(capabilities=capabilities.strip(), request=request.strip()))
    verdict = gate.verdict(consult(model, gate, counters, small=small, charge=charge))
    counters.count("gate_verdicts", decision=verdict.decision)
    return verdict
