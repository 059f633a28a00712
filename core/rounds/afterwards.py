"""What still reaches a decision once it is made: late votes, objections and second thoughts."""

from collections.abc import Callable, Iterable

from core.analyses.reading import Stance
from core.analyses.situation import QUOTE_CHARS, is_verbatim
from core.base.limits import VOTERS
from core.base.people import Person
from core.base.words import clip
from core.cards.parts import Line
from core.locales import _, line
from core.rounds.record import answer_to
from core.state.artifact import Decision, Quote, Vote
from core.state.options import DAY
from core.state.questions import Asked, Ballot
from core.state.session import Session

LATE_SECONDS = DAY
LATE_CHARS = 1_000
QUOTES_EACH = 3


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
        asked.late.pop(person, None)
        asked.overheard.pop(person, None)
        asked.stand_by(person, ballot.at)
        update_record(session, asked, person)
        if not ballot.reason:
            return ()
    text, reason = clip(ballot.text, LATE_CHARS), clip(ballot.reason, LATE_CHARS)
    asked.late[person] = ballot.but(text=text, reason=reason)
    asked.overheard.pop(person, None)
    update_record(session, asked, person)
    return line(
        "Question {number} is closed, so this is not counted. I keep it as a late view: {answer}",
        number=asked.number,
        answer=clip(asked.wish_of(ballot), 300),
    )


def forget_overheard(session: Session, asked: Asked, person: str) -> None:
    """They deny having meant it, or the message is gone."""
    if said := asked.overheard.pop(person, None):
        unquote(session, session.people[person], said.words, only=asked.decision)


def unquote(session: Session, name: str, text: str, *, only: str | None = None) -> None:
    """Take what this person wrote in that text off the record, or off one decision."""

    def stays(person: str, words: str) -> bool:
        return person != name or not is_verbatim(words, text)

    def without(old: Decision) -> Decision:
        if only not in (None, old.id):
            return old
        return old.but(
            quotes=tuple(it for it in old.quotes if stays(it.person, it.words)),
            late_views=tuple(
                it for it in old.late_views if not it.against or stays(it.person, it.reason)
            ),
        )

    _rewrite(session, without)


def requote(session: Session, name: str, was: str, text: str) -> None:
    """Their message has been mended, so the record quotes it as it now is."""

    def now(person: str, words: str) -> str:
        is_gone = person == name and is_verbatim(words, was) and not is_verbatim(words, text)
        return clip(text, QUOTE_CHARS) if is_gone else words

    def edited(old: Decision) -> Decision:
        return old.but(
            quotes=tuple(it.but(words=now(it.person, it.words)) for it in old.quotes),
            late_views=tuple(
                it.but(reason=now(it.person, it.reason)) if it.against else it
                for it in old.late_views
            ),
        )

    _rewrite(session, edited)


def keep_view(session: Session, made: Decision, person: Person, words: str, stance: Stance) -> bool:
    """Keep what somebody says of a decision, unless that changes nothing about where they stand."""
    name, words = person.name, clip(words, LATE_CHARS)
    dissents = any(vote.person == name for vote in made.dissent)
    listed = dissents or any(vote.person == name for vote in made.held)
    voted_against = any(vote.person == name and made.opposes(vote) for vote in made.votes)
    is_news = {"against": True, "for": dissents or not listed, "neither": listed}[stance]
    if session.options.blind or not is_news or len(made.late_views) + len(made.quotes) >= VOTERS:
        return False
    objection = Vote(person=name, choice=_("Against"), against=True, reason=words)

    def with_view(old: Decision) -> Decision:
        if (old.id, old.choice) != (made.id, made.choice):
            return old
        if stance == "against":
            return _with_last_word(old, name, views=[objection])
        # To take back an objection is not to take back a vote in favour.
        retracts = voted_against or (stance == "neither" and not dissents)
        return _with_last_word(
            old, name, quotes=[Quote(person=name, words=words, retracts=retracts)]
        )

    _rewrite(session, with_view)
    values = {"id": made.id, "area": made.area}
    if stance == "against":
        kept = line(
            "{id} ({area}) is settled. The record has your objection: “{words}”",
            words=clip(words, 300),
            **values,
        )
    elif dissents:
        kept = line("The record no longer has you against {id} ({area}).", **values)
    elif stance == "neither":
        kept = line("The record no longer has you for {id} ({area}).", **values)
    else:
        kept = line("The record keeps your words: “{words}”", words=clip(words, 300))
    session.acknowledge(person, kept)
    return True


def update_record(session: Session, asked: Asked, person: str) -> None:
    """With what this person has just said. This makes no new version, and skips an amendment."""
    if asked.outcome is None:
        return
    new, name = answer_to(session, asked).decision, session.people[person]

    def updated(old: Decision) -> Decision:
        if (old.question, old.choice, old.rule) != (new.question, new.choice, new.rule):
            return old
        if new.reasoning_by == "people":
            old = old.but(
                reasoning=new.reasoning, reasoning_by="people", reason_from=new.reason_from
            )
        return _with_last_word(old.but(votes=new.votes), name, new.late_views, new.quotes)

    _rewrite(session, updated)


def _with_last_word(
    made: Decision, name: str, views: Iterable[Vote] = (), quotes: Iterable[Quote] = ()
) -> Decision:
    """This person's place is as these have it. What they said before stays, as mere words."""
    views = [it for it in views if it.person == name]
    objections = [it for it in made.late_views if it.person == name and it.against]
    said = [it.words for it in made.quotes if it.person == name]
    if any(made.opposes(it) and not it.against for it in views):
        views += objections
    else:
        said += (it.reason for it in objections if it not in views)
    theirs = {words: Quote(person=name, words=words) for words in said}
    for view in views:
        theirs.pop(view.reason, None)
    theirs |= {it.words: it for it in quotes if it.person == name}
    return made.but(
        late_views=(
            *(it for it in made.late_views if it.person != name),
            *views,
        ),
        quotes=(
            *(it for it in made.quotes if it.person != name),
            *[*theirs.values()][-QUOTES_EACH:],
        ),
    )


def _rewrite(session: Session, change: Callable[[Decision], Decision]) -> None:
    for progress in session.all_progress:
        progress.decisions = list(map(change, progress.decisions))
    if artifact := session.artifact:
        decisions = tuple(map(change, artifact.data.decisions))
        session.artifact = artifact.but(data=artifact.data.but(decisions=decisions))
        touched = session.talk.touched
        for old, new in zip(artifact.data.decisions, decisions, strict=True):
            if old != new:
                touched[old.id] = touched.get(old.id, False) or _sides(old) != _sides(new)


def _sides(made: Decision) -> tuple[set[str], set[Vote]]:
    return {vote.person for vote in made.held}, set(made.dissent)
