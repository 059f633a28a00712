"""What the record has of each person on a question: their vote, their reasons and their words."""

from collections.abc import Iterable, Iterator

from core.analyses.situation import is_verbatim
from core.base.words import likeness
from core.state.artifact import Decision, Quote, Vote
from core.state.questions import Asked, Ballot, Outcome
from core.state.session import Session


def _vote(session: Session, asked: Asked, ballot: Ballot) -> Vote:
    return Vote(
        person=session.people[ballot.person],
        choice=asked.wording_of(ballot.stated),
        partial=ballot.spoke_of is not None,
        unwanted=asked.question.labels(ballot.unticked),
        reason=asked.reason_of(ballot),
        # In a blind vote they would give away who wrote an option.
        words=(ballot.as_written or ballot.words)
        if ballot.counted_as and not session.options.blind
        else "",
    )


def counted(
    session: Session, forms: tuple[Asked, ...], outcome: Outcome
) -> tuple[tuple[Vote, ...], tuple[Vote, ...], tuple[Quote, ...]]:
    """Each person's last vote, their reasons for options since left, and their other reasons."""
    last = {
        ballot.person: _vote(session, form, ballot).but(early=_is_early(form, ballot, outcome))
        for form in forms
        for ballot in form.choices
    }
    choice = forms[-1].wording_of(outcome)
    if (own := last.get(outcome.by)) and own.choice != choice:
        # Nobody dissents from their own ruling.
        last[outcome.by] = Vote(person=own.person, choice=choice, reason=outcome.reason)
    reasons: dict[tuple[str, Vote | None], list[str]] = {}
    asides = [
        Quote(person=session.people[person], words=said.words)
        for form in forms
        for person, said in sorted(form.objections.items())
    ]
    for form, ballot in [(each, said) for each in forms for said in each.arguments]:
        vote = _vote(session, form, ballot).but(reason="", words="")
        left = None if _keeps_to(last.get(ballot.person), vote) else vote
        differs = left is None and vote.choice == last[ballot.person].choice != choice
        is_whole = differs and (session.options.blind or _is_their_first(form, ballot))
        if ballot.from_prose and (left or (form.is_aside(ballot) and not is_whole)):
            # That it argues for the whole list, or for an option since left, is a model's reading.
            words = ballot.passage or ballot.reason
            # In a blind vote they would give away who wrote an option.
            asides += [Quote(person=vote.person, words=words)] * (not session.options.blind)
            continue
        reasons.setdefault((ballot.person, left), []).append(ballot.reason)
    earlier = []
    for (person, left), given in reasons.items():
        reason = " … ".join(dict.fromkeys(given))
        if left:
            earlier.append(left.but(reason=reason))
        else:
            last[person] = last[person].but(reason=reason)
    return _in_order(last.values()), _in_order(earlier), tuple(dict.fromkeys(asides))


def _is_their_first(asked: Asked, ballot: Ballot) -> bool:
    """If not, its reason may be for another item than those in which their list differs."""
    theirs = (it for it in asked.earlier_ballots + asked.choices if it.person == ballot.person)
    return all(it.at >= ballot.at for it in theirs)


def _keeps_to(last: Vote | None, earlier: Vote) -> bool:
    """An answer that was only added to has not been left."""
    if last is None:
        return False
    wanted, was, unwanted = (
        set(it.split("; ")) - {""} for it in (last.choice, earlier.choice, earlier.unwanted)
    )
    return was <= wanted and not unwanted & wanted


def _is_early(asked: Asked, ballot: Ballot, outcome: Outcome) -> bool:
    """Whoever voted before the winner was written in has not said that they are against it."""
    question, same = asked.question, (ballot.picks, ballot.text) == (outcome.picks, outcome.text)
    if asked.outcome is not outcome or question.max_picks > 1 or same:
        return False
    if outcome.text:
        # Words that touch on their choice, or restate their words, may agree with them or not.
        spoken = asked.ballots.get(outcome.by) or outcome
        theirs = asked.wording_of(ballot)
        is_close = (
            ballot.text or is_verbatim(theirs, outcome.text) or likeness(theirs, outcome.text)
        )
        return bool(is_close) and max(ballot.at, ballot.stood_at) < max(spoken.at, outcome.at)
    return any(max(ballot.at, ballot.stood_at) < question.option(x).at for x in outcome.picks)


def late(session: Session, forms: tuple[Asked, ...]) -> tuple[Vote, ...]:
    last: dict[str, Vote] = {}
    for form in forms:
        last = {person: view for person, view in last.items() if not form.heard_from(person)}
        last |= {person: _vote(session, form, view) for person, view in form.late.items()}
    return _in_order(last.values())


def unconfirmed(
    session: Session, forms: tuple[Asked, ...], made: Decision, by: str
) -> Iterator[Quote]:
    """Each person's last word, where that is no ballot. It may be why a vote no longer holds."""
    last: dict[str, tuple[Asked, Ballot]] = {}
    for form in () if session.options.blind else forms:
        last = {person: said for person, said in last.items() if not form.heard_from(person)}
        last |= {person: (form, said) for person, said in form.overheard.items() if said.words}
    votes = {vote.person: vote for vote in made.votes}
    for form, said in sorted(last.values(), key=lambda each: (each[1].at, each[1].person)):
        meant = _vote(session, form, said)
        own = votes.get(meant.person)
        still_opposed = own and made.opposes(own) and said.chooses and made.opposes(meant)
        is_proposal = any(is_verbatim(said.words, option.words) for option in made.options)
        if said.person != by and (own or not is_proposal):
            if said.reason not in said.words:
                yield Quote(person=meant.person, words=said.reason)
            yield Quote(
                person=meant.person, words=said.words, retracts=bool(own and not still_opposed)
            )


def _in_order(votes: Iterable[Vote]) -> tuple[Vote, ...]:
    return tuple(sorted(set(votes), key=lambda vote: (vote.person, vote.choice, vote.reason)))
