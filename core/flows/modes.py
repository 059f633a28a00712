"""The flow that each mode runs."""

from core.flows.base import MainFlow
from core.flows.brainstorm.flow import BrainstormFlow
from core.flows.decisions import DecisionsFlow
from core.flows.interview.flow import InterviewFlow
from core.flows.single_step import GateOnlyFlow, PollFlow, QuickFlow
from core.state.options import Mode
from core.state.session import Session

FLOWS: dict[Mode, MainFlow] = {
    "default": DecisionsFlow(),
    "gate": GateOnlyFlow(),
    "bind": GateOnlyFlow(),
    "quick": QuickFlow(),
    "brainstorm": BrainstormFlow(),
    "deep": InterviewFlow(),
    "poll": PollFlow(),
}


def main_flow(session: Session) -> MainFlow:
    return FLOWS[session.options.mode]
