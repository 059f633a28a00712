"""The flow that is in charge at each stage of a session."""

from core.flows.amend import Amend
from core.flows.base import Flow
from core.flows.ending import Ending
from core.flows.gate import GateFlow
from core.flows.modes import main_flow
from core.flows.opening import Opening
from core.state.progress import Stage
from core.state.session import Session

_FLOWS: dict[Stage, Flow] = {
    "opening": Opening(),
    "gate": GateFlow(),
    "amend": Amend(),
    "ending": Ending(),
}


def flow_in_charge(session: Session) -> Flow:
    return _FLOWS.get(session.progress.stage) or main_flow(session)
