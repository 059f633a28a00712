"""Every way in which a session's status can change. Nothing else sets it."""

from typing import Literal, NamedTuple

from core.state.session import Change, Session, Status

_UNFINISHED: tuple[Status, ...] = ("active", "paused", "stopped")
_STORED: tuple[Status, ...] = (*_UNFINISHED, "finished")


class Transition(NamedTuple):
    sources: tuple[Status, ...]
    target: Status
    work: Literal["keep", "shelve", "take up", "drop"]
    """What becomes of the effects that are under way."""


TRANSITIONS: dict[Change, Transition] = {
    "no votes": Transition(("active",), "paused", "keep"),
    "timer failed": Transition(_UNFINISHED, "paused", "keep"),
    "stopped": Transition(_UNFINISHED, "stopped", "shelve"),
    "resumed": Transition(_UNFINISHED, "active", "take up"),
    "reopened": Transition(_STORED, "active", "take up"),
    "finished": Transition(_UNFINISHED, "finished", "keep"),
    "left as it was": Transition(_UNFINISHED, "finished", "keep"),
    "recovered": Transition(_UNFINISHED, "finished", "drop"),
    "forgetting": Transition(_STORED, "stopped", "drop"),
    "forgotten": Transition(("stopped",), "closed", "drop"),
    "expired": Transition(_UNFINISHED, "closed", "drop"),
    "cancelled": Transition(("active",), "closed", "drop"),
    "nothing to clarify": Transition(("active",), "closed", "drop"),
    "never posted": Transition((*_STORED, "closed"), "closed", "drop"),
    "overtaken": Transition(_UNFINISHED, "closed", "drop"),
}


def change(session: Session, why: Change) -> None:
    sources, target, work = TRANSITIONS[why]
    if session.status not in sources:
        raise ValueError(f"A session that is {session.status} cannot be {why!r}.")
    session.status, session.because = target, why
    if work == "take up":
        session.pending |= {effect.id: effect for effect in session.shelved}
    if work != "keep":
        session.shelved = [*session.shelved, *session.work()] if work == "shelve" else []
    for effect in {"shelve": session.work(), "drop": session.outstanding()}.get(work, ()):
        session.drop(effect.id)
    if target == "closed":
        session.artifact = None
    elif target == "active" and session.round:
        session.round.deadline = session.options.deadline_from(session.now)
