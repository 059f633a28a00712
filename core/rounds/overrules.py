"""Asking a decider who goes against the majority for their reason."""

from core.base.words import clip
from core.cards.parts import TextBox
from core.locales import _, line
from core.rounds.afterwards import update_record
from core.rounds.record import passed_over
from core.state import lifecycle
from core.state.options import HOUR
from core.state.questions import Asked
from core.state.session import Session
from core.state.voting import tally

REASON_SECONDS = HOUR


def ask_why(session: Session, asked: Asked) -> None:
    """Show a decider that they have gone against the majority. Their choice stands either way."""
    outcome, asked.why_asked_at = asked.outcome, 0
    if not outcome or outcome.reason or not (favourites := passed_over(asked, outcome)):
        return
    asked.why_asked_at, asked.why_is_next = session.now, True
    result = tally(ballot.stated for ballot in asked.choices)
    session.tell(
        session.person(outcome.by),
        line(
            "On {number}, {votes} of {voters} chose “{theirs}”, and you chose “{yours}”.",
            number=asked.number,
            votes=result.votes[favourites[0]],
            voters=result.voters,
            theirs=clip(favourites[0].as_option(asked.question).label, 200),
            yours=clip(asked.wording_of(outcome), 200),
        ),
        line("Why? Reply `because …`, and the record will say so."),
        controls=(TextBox(label=_("Give a reason…"), says="because"),),
    )


def unexplained(session: Session, person: str) -> list[Asked]:
    """The overrules that this person was last asked about."""
    owed = [
        asked
        for asked in session.asked.values()
        if session.now < asked.why_asked_at + REASON_SECONDS
        and asked.live
        and asked.outcome
        and asked.outcome.by == person
    ]
    latest = max((asked.why_asked_at for asked in owed), default=0)
    return [asked for asked in owed if asked.why_asked_at == latest]


def add_reason(session: Session, asked: Asked, reason: str) -> None:
    assert asked.outcome is not None
    asked.outcome = asked.outcome.but(reason=reason)
    update_record(session, asked, asked.outcome.by)
    if session.status == "finished":
        # The files that were posted cannot be edited, and this belongs in them.
        lifecycle.change(session, "reopened")
        session.progress.enter("ending")
