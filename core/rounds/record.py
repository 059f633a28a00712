"""Turning settled questions into answers for the flow and decisions for the record."""

from core.locales import _
from core.rounds.asking import end_round
from core.rounds.escalation import EXCLUDE
from core.rounds.standing import current, first_form
from core.state.artifact import Alternative, Constraint, Decision, Revision, Rule, Vote
from core.state.questions import Answer, Asked, Outcome
from core.state.session import Checkpoint, Session
from core.state.voting import Choice, tally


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
        asked.decision = ""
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
    chosen = {option.label for option in picks}
    decision = Decision(
        area=original.question.area,
        choice=asked.wording_of(outcome),
        reasoning=_reasoning(session, asked, outcome),
        source="user",
        question=ballot.question.text,
        options=tuple(Alternative(label=o.label, tradeoff=o.tradeoff) for o in offered),
        rejected=tuple(option.label for option in offered if option.label not in chosen),
        votes=_votes(session, ballot, asked),
        decided_by=session.people.get(outcome.by) or _("the team"),
        rule=_rule(asked, outcome),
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
        decision=decision,
    )


def revised(old: Decision, new: Decision) -> Decision:
    """`new` in the place of `old`, which stays in its history."""
    was = Revision(choice=old.choice, decided_by=old.decided_by)
    return new.but(
        id=old.id,
        supersedes=old.supersedes,
        superseded_by=old.superseded_by,
        history=(*old.history, was),
    )


def _votes(session: Session, *forms: Asked) -> tuple[Vote, ...]:
    votes: dict[str, Vote] = {}
    for asked in forms:
        for ballot in asked.choices:
            choice, before = asked.wording_of(ballot), votes.get(ballot.person)
            standing_reason = before.reason if before and before.choice == choice else ""
            votes[ballot.person] = Vote(
                person=session.people[ballot.person],
                choice=choice,
                reason=ballot.reason or standing_reason,
            )
    return tuple(sorted(votes.values(), key=lambda vote: (vote.person, vote.choice)))


def _rule(asked: Asked, outcome: Outcome) -> Rule:
    """One person's word is an overrule if something they passed over had more votes."""
    if not outcome.by or outcome.rule == "delegated" or outcome.indifferent:
        return outcome.rule
    votes = tally(asked.choices).votes
    chosen = [Choice(letter=letter) for letter in outcome.picks] or [Choice(text=outcome.text)]
    weakest = min(votes.get(choice, 0) for choice in chosen)
    outvoted = any(count > weakest for choice, count in votes.items() if choice not in chosen)
    contested = any(ballot.person != outcome.by for ballot in asked.choices)
    return "overrule" if outvoted and contested else outcome.rule


def _reasoning(session: Session, asked: Asked, outcome: Outcome) -> str:
    question = asked.question
    supporters = (
        ballot.reason
        for ballot in asked.choices
        if ballot.reason and set(ballot.picks) & set(outcome.picks)
    )
    who = session.people.get(outcome.by) or _("the team")
    return (
        outcome.reason
        or "; ".join(sorted(set(supporters))[:5])
        or (question.why if outcome.picks and outcome.picks == question.recommended else "")
        or " ".join(question.option(letter).tradeoff for letter in outcome.picks).strip()
        or _("Chosen by {name}.", name=who)
    )
