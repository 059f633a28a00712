"""What still reaches a decision once it is made: late views, and the reason for an overrule."""

from collections.abc import Callable

from core.base.limits import VOTERS
from core.base.people import Utterance
from core.base.words import clip
from core.cards.parts import Line, TextBox
from core.locales import _, line
from core.rounds.record import answer_to, passed_over
from core.state import lifecycle
from core.state.artifact import Decision, Vote
from core.state.options import DAY, HOUR
from core.state.questions import Asked, Ballot
from core.state.session import Session
from core.state.voting import tally

LATE_SECONDS, REASON_SECONDS = DAY, HOUR
LATE_CHARS = 1_000


def keep_late(session: Session, asked: Asked, ballot: Ballot) -> Line:
    """Keep an answer that missed the count, and say so. Empty if it is not kept."""
    person, counted = ballot.person, asked.ballots.get(ballot.person)
    in_round = session.round is not None and asked.number in session.round.numbers
    in_time = in_round or session.now < asked.closed_at + LATE_SECONDS
    has_room = person in asked.late or len(asked.late) < VOTERS
    valid = ballot.chooses and (asked.question.takes_text or not ballot.text)
    if not (asked.live and in_time and has_room and valid):
        return ()
    if counted and (counted.picks, counted.text) == (ballot.picks, ballot.text):
        # A second click, or a return to what they voted for.
        if asked.late.pop(person, None):
            update_record(session, asked)
        if not ballot.reason:
            return ()
    text, reason = clip(ballot.text, LATE_CHARS), clip(ballot.reason, LATE_CHARS)
    asked.late[person] = ballot.but(text=text, reason=reason)
    asked.overheard.pop(person, None)
    update_record(session, asked)
    return line(
        "Question {number} is closed, so this is not counted. I keep it as a late view: {answer}",
        number=asked.number,
        answer=clip(asked.wording_of(ballot), 300),
    )


def forget_overheard(session: Session, asked: Asked, person: str) -> None:
    """They deny having meant it, or the message is gone."""
    if said := asked.overheard.pop(person, None):
        view = (session.people[person], said.words)

        def without(old: Decision) -> Decision:
            kept = (other for other in old.late_views if (other.person, other.words) != view)
            return old.but(late_views=tuple(kept)) if old.id == asked.decision else old

        _rewrite(session, without)


def ask_why(session: Session, asked: Asked) -> None:
    """Show a decider that they have gone against the majority. Their choice stands either way."""
    outcome, asked.why_asked_at = asked.outcome, 0
    if not outcome or outcome.reason or not (favourites := passed_over(asked, outcome)):
        return
    asked.why_asked_at, asked.why_is_next = session.now, True
    result = tally(asked.choices)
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
    update_record(session, asked)
    if session.status == "finished":
        # The files that were posted cannot be edited, and this belongs in them.
        lifecycle.change(session, "reopened")
        session.progress.enter("ending")


def keep_view(
    session: Session, made: Decision, said: Utterance, quote: str, *, agrees: bool
) -> bool:
    """Keep what somebody says of a decision, unless it is assent that changes nothing."""
    # The record reaches prompts that hold the code.
    if said.guest and session.material.project:
        return False
    name = said.person.name
    dissents = any(vote.person == name for vote in made.dissent)
    spoke = any(vote.person == name for vote in made.late_views)
    if (
        session.options.blind
        or (agrees and not (dissents or spoke))
        or len(made.late_views) >= VOTERS
    ):
        return False
    view = Vote(
        person=name, choice=made.choice if agrees else _("Against"), words=clip(quote, LATE_CHARS)
    )

    def with_view(old: Decision) -> Decision:
        if (old.id, old.choice) != (made.id, made.choice):
            return old
        others = (other for other in old.late_views if other.person != name)
        return old.but(late_views=(*others, view))

    _rewrite(session, with_view)
    kept = line(
        "{id} ({area}) is settled. The record keeps your words beside it: “{words}”",
        id=made.id,
        area=made.area,
        words=clip(quote, 300),
    )
    if agrees and dissents:
        kept = line(
            "The record no longer has you against {id} ({area}).", id=made.id, area=made.area
        )
    session.acknowledge(said.person, kept)
    return True


def update_record(session: Session, asked: Asked) -> None:
    """This makes no new version. A decision that was amended since is left alone."""
    if asked.outcome is None:
        return
    new = answer_to(session, asked).decision
    named = {view.person for view in new.late_views}

    def updated(old: Decision) -> Decision:
        if (old.question, old.choice, old.rule) != (new.question, new.choice, new.rule):
            return old
        if new.reasoning_by == "people":
            old = old.but(reasoning=new.reasoning, reasoning_by="people")
        talk = (view for view in old.late_views if view.words and view.person not in named)
        return old.but(late_views=(*new.late_views, *talk), votes=new.votes)

    _rewrite(session, updated)


def _rewrite(session: Session, change: Callable[[Decision], Decision]) -> None:
    for progress in session.all_progress:
        progress.decisions = list(map(change, progress.decisions))
    if artifact := session.artifact:
        decisions = tuple(map(change, artifact.data.decisions))
        session.artifact = artifact.but(data=artifact.data.but(decisions=decisions))
