"""Turning settled questions into answers for the flow and decisions for the record."""

from typing import Literal

from core.locales import _
from core.rounds import voices
from core.rounds.asking import end_round
from core.rounds.escalation import EXCLUDE
from core.rounds.standing import current, first_form
from core.state.artifact import Alternative, Constraint, Decision, Revision, Rule, Vote
from core.state.questions import Answer, Asked, Option, Outcome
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
    votes, earlier_votes, asides = voices.counted(session, forms, outcome)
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
        late_views=voices.late(session, forms),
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
            quotes=(*asides, *voices.unconfirmed(session, forms, decision, outcome.by))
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
        label=option.label,
        tradeoff=option.tradeoff,
        proposed_by=author,
        words=option.as_written or option.words,
    )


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
