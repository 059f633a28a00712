"""A session that is back from a backup decides nothing until it knows what its thread has seen."""

from core.locales import line
from core.rounds.asking import withdraw
from core.rounds.standing import is_vote
from core.state import lifecycle
from core.state.artifact import Artifact
from core.state.effects import Recover
from core.state.session import Session

KEYS_SKIPPED = 10_000
"""Cards posted after the backup have keys of their own, which no new card may share."""


def begin(session: Session) -> None:
    if session.unfinished and not session.is_doing(Recover):
        session.keys_dropped += KEYS_SKIPPED
        session.start(Recover())


def is_lost_card(session: Session, key: str) -> bool:
    return session.keys_dropped >= KEYS_SKIPPED and key.startswith("c") and key not in session.cards


def go_on(session: Session) -> None:
    """The thread has no later result, but votes may be missing."""
    if session.round and is_vote(session):
        session.round.restored = True
        session.round.deadline = max(session.round.deadline, session.now + session.options.deadline)
        session.say(
            line("I have been restored from a backup, and votes cast since it may be missing."),
            line("Please vote again. A deadline will not settle this round; the decider will."),
        )


def adopt(session: Session, posted: Artifact | None) -> None:
    # The cards in the thread are newer than these, and must not be edited back.
    shown = dict(session.cards)
    withdraw(session)
    lifecycle.change(session, "recovered" if posted else "overtaken")
    session.cards = {key: card for key, card in shown.items() if key in session.receipts}
    for key, card in session.cards.items():
        session.receipts[key] = session.receipts[key].but(revision=card.revision)
    session.keys_dropped += len(shown) - len(session.cards)
    session.checkpoint, session.artifact = None, posted
    if posted is None:
        session.say(
            line("This session ended after the backup that I have been restored from."),
            line("The result above stands, but its file is gone, so it is not in my records."),
        )
        return
    progress, data = session.progress, posted.data
    progress.decisions, progress.constraints = list(data.decisions), list(data.constraints)
    progress.stage, progress.begun, progress.queue = "ending", True, []
