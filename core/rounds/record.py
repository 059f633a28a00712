"""Turning settled questions into answers for the flow and decisions for the record."""

from collections.abc import Iterable, Iterator
from typing import Literal

from core.analyses.situation import is_verbatim
from core.locales import _
from core.rounds.asking import end_round
from core.rounds.escalation import EXCLUDE
from core.rounds.standing import current, first_form
from core.state.artifact import (
    Alternative,
    Constraint,
    Decision,
    Quote,
    Revision,
    Rule,
    Vote,
)
from core.state.questions import Answer, Asked, Ballot, Option, Outcome
from core.state.session import Checkpoint, Session
from core.state.voting import Choice, Tally, tally


def close_if_settled(session: Session) -> list[Answer] | None:
    """End the round and return its answers, unless a question is still open."""
    questions = [asked for asked in current(session) if asked.live]
    if session.round is None or any(asked.unsettled for asked in questions):
        return None
    progress = session.progress
    session.checkpoint = Checkpoint(round=session.round, progress=progress.model_copy(deep=True))
    answers = []
    for asked in sorted(questions, key=lambda asked: first_form(session, asked).number):
        answer = answer_to(session, asked)
        asked.decision, asked.closed_at = "", session.now
        if answer.excluded and answer.question.recorded:
            question = answer.question
            value = _("Excluded: {area} ({question})", area=question.area, question=question.text)
            progress.constrain(Constraint(type="scope", value=value, source="user"))
        elif asked.outcome and asked.outcome.indifferent:
            progress.no_preference.append(answer.question.text)
        elif answer.question.recorded:
            answer = answer.but(decision=progress.record(answer.decision))
            asked.decision = answer.decision.id
        answers.append(answer)
    end_round(session)
    return answers


def answer_to(session: Session, asked: Asked) -> Answer:
    outcome, original = asked.outcome, first_form(session, asked)
    assert outcome is not None
    picks = tuple(map(asked.question.option, outcome.picks))
    # A run-off narrows a question without changing it; a rewording replaces it.
    ballot = session.asked[asked.follows] if asked.is_run_off and asked.follows else asked
    offered = [option for option in ballot.question.options if option.value != EXCLUDE]
    known = {option.label for option in offered}
    offered += [new for new in asked.question.options if new.author and new.label not in known]
    if ballot.question.from_talk:
        # They may have moved on since. What they still argue stands beside their names.
        offered = [option.but(tradeoff="") for option in offered]
    chosen = {option.label for option in picks}
    choice, forms = asked.wording_of(outcome), (ballot, asked)
    votes, earlier_votes, asides = _votes(session, forms, outcome)
    reasoning, reasoning_by = _reasoning(asked, outcome, votes)
    decision = Decision(
        area=original.question.area,
        choice=choice,
        reasoning=reasoning,
        reasoning_by=reasoning_by,
        reason_from=session.people.get(outcome.by, "") * bool(outcome.reason),
        source="user",
        question=ballot.question.text,
        options=tuple(_alternative(session, option) for option in offered),
        rejected=tuple(option.label for option in offered if option.label not in chosen),
        votes=votes,
        earlier_votes=earlier_votes,
        late_views=_late(session, forms),
        decided_by=session.people.get(outcome.by) or _voters(session, votes),
        rule=_rule(asked, outcome, votes),
        link=session.link_to(asked.card),
        topic=original.question.topic,
        phase=original.question.phase,
        permission=original.question.authority,
    )
    return Answer(
        number=original.number,
        question=original.posed or original.question,
        picks=picks,
        text=outcome.text or "; ".join(option.label for option in picks if option.author),
        excluded=outcome.excluded or any(option.value == EXCLUDE for option in picks),
        accepted=outcome.accepted,
        decision=decision.but(
            quotes=(*asides, *_unconfirmed(session, forms, decision, outcome.by))
        ),
    )


def revised(old: Decision, new: Decision) -> Decision:
    """`new` in the place of `old`, which stays in its history."""
    was = Revision(
        choice=old.choice,
        decided_by=old.decided_by,
        reasoning=old.reasoning * (old.reasoning_by == "people"),
        reason_from=old.reason_from,
        options=tuple(option for option in old.options if option.proposed_by),
        votes=old.votes,
        late_views=old.late_views,
        quotes=old.quotes,
    )
    return new.but(
        id=old.id,
        supersedes=old.supersedes,
        superseded_by=old.superseded_by,
        history=(*old.history, was),
    )


def passed_over(asked: Asked, outcome: Outcome) -> list[Choice]:
    """What most voters wanted, and one person did not choose."""
    if not _is_contested(asked, outcome) or outcome.rule == "tie-break":
        return []
    result, chosen = _stated(asked), _chosen(outcome)
    return [c for c in result.ranked() if 2 * result.votes[c] > result.voters and c not in chosen]


def _voters(session: Session, votes: tuple[Vote, ...]) -> str:
    alone = len(votes) == 1 and not session.options.blind
    return votes[0].person if alone else _("the team")


def _alternative(session: Session, option: Option) -> Alternative:
    author = "" if session.options.blind else session.people.get(option.author, "")
    return Alternative(
        label=option.label, tradeoff=option.tradeoff, proposed_by=author, words=option.words
    )


def _vote(session: Session, asked: Asked, ballot: Ballot) -> Vote:
    return Vote(
        person=session.people[ballot.person],
        choice=asked.wording_of(ballot.stated),
        partial=ballot.spoke_of is not None,
        unwanted=asked.question.labels(ballot.unticked),
        reason=ballot.reason,
        # In a blind vote they would give away who wrote an option.
        words=ballot.words if ballot.counted_as and not session.options.blind else "",
    )


def _votes(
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
    asides = []
    for form, ballot in [(each, said) for each in forms for said in each.arguments]:
        vote = _vote(session, form, ballot).but(reason="", words="")
        left = None if _keeps_to(last.get(ballot.person), vote) else vote
        if left and ballot.from_prose and form.question.max_picks > 1 and not vote.partial:
            # It was said of some item, and need not be a reason for the ones that they have left.
            asides.append(Quote(person=vote.person, words=ballot.reason))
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
        # Words that name their choice, or restate their words, may agree with them or not.
        spoken = asked.ballots.get(outcome.by) or outcome
        is_close = ballot.text or is_verbatim(asked.wording_of(ballot), outcome.text)
        return bool(is_close) and max(ballot.at, ballot.stood_at) < max(spoken.at, outcome.at)
    return any(max(ballot.at, ballot.stood_at) < question.option(x).at for x in outcome.picks)


def _late(session: Session, forms: tuple[Asked, ...]) -> tuple[Vote, ...]:
    last: dict[str, Vote] = {}
    for form in forms:
        last = {person: view for person, view in last.items() if not form.heard_from(person)}
        last |= {person: _vote(session, form, late) for person, late in form.late.items()}
    return _in_order(last.values())


def _unconfirmed(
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


def _stated(asked: Asked) -> Tally:
    return Tally(tally(ballot.stated for ballot in asked.choices).votes, len(asked.choices))


def _chosen(outcome: Outcome) -> list[Choice]:
    return [Choice(letter=letter) for letter in outcome.picks] or [Choice(text=outcome.text)]


def _is_contested(asked: Asked, outcome: Outcome) -> bool:
    """Whether the decider chose, on a question that others had answered too."""
    chose = outcome.by and outcome.rule != "delegated" and (outcome.picks or outcome.text)
    return bool(chose) and any(ballot.person != outcome.by for ballot in asked.choices)


def _rule(asked: Asked, outcome: Outcome, votes: tuple[Vote, ...]) -> Rule:
    """One person's word is an overrule if something they passed over had more votes."""
    written_in = any(asked.question.option(letter).author for letter in outcome.picks)
    if written_in and len(votes) > 1 and {v.choice for v in votes} == {asked.wording_of(outcome)}:
        return "consensus"
    if not _is_contested(asked, outcome):
        return outcome.rule
    counts, chosen = _stated(asked).votes, _chosen(outcome)
    weakest = min(counts.get(choice, 0) for choice in chosen)
    outvoted = any(count > weakest for choice, count in counts.items() if choice not in chosen)
    return "overrule" if outvoted or passed_over(asked, outcome) else outcome.rule


def _reasoning(
    asked: Asked, outcome: Outcome, votes: tuple[Vote, ...]
) -> tuple[str, Literal["people", "model", "nobody"]]:
    question, chosen = asked.question, set(asked.wording_of(outcome).split("; "))
    # A reason for a ballot that differs in any part may be the reason for that very part.
    whole = (vote for vote in votes if vote.reason and not vote.partial)
    supporters = (vote.reason for vote in whole if set(vote.choice.split("; ")) == chosen)
    if given := outcome.reason or "; ".join(sorted(set(supporters))[:5]):
        return given, "people"
    advice = question.why if outcome.picks and outcome.picks == question.recommended else ""
    tradeoffs = (question.option(x).tradeoff for x in outcome.picks if not question.from_talk)
    if advice := advice or " ".join(tradeoffs).strip():
        return advice, "model"
    return _("No reason was given."), "nobody"
