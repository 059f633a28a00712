"""Closing the ballot: what the tally settles, and what goes further."""

from core.base.limits import ROUND_SIZE
from core.base.words import clip
from core.locales import _
from core.rounds.escalation import call_for_ruling, escalate, run_off
from core.rounds.standing import (
    current,
    is_vote,
    on_the_ballot,
    rulings_to_confirm,
    set_participants,
    waits_for_talk,
)
from core.rounds.write_ins import place_all
from core.state.artifact import Rule
from core.state.questions import Asked, Outcome
from core.state.session import Session
from core.state.voting import Choice, Tally, leaders, tally

MOST_CAMPS = ROUND_SIZE


def count_if_complete(session: Session) -> None:
    place_all(session)
    questions = on_the_ballot(session)
    if not (questions and session.participants and is_vote(session)):
        return
    is_ruling = rulings_to_confirm(session) & {asked.number for asked in questions}
    if is_ruling or any(
        q.unplaced or any(map(q.waits_for, session.participants)) for q in questions
    ):
        session.talk.cut_off = 0
    elif not waits_for_talk(session):
        count(session)


def count(session: Session, *, at_deadline: bool = False) -> None:
    place_all(session, at_once=True)
    session.talk.cut_off = 0
    questions, vote = on_the_ballot(session), is_vote(session)
    unanswered: list[Asked] = []
    split: list[Asked] = []
    rulings: dict[int, str] = {}
    for asked in questions:
        asked.recalled = []
        for notice in asked.notices:
            session.retire(notice)
        result = tally(asked.choices)
        winners, tied = leaders(asked)
        divided = vote and asked.question.max_picks == 1 and not result.has_majority
        if (at_deadline and _thin(session, asked)) or (asked.is_run_off and not result.voters):
            rulings[asked.number] = _("Too few people voted on {number}.", number=asked.number)
        elif not result.voters and any(ballot.indifferent for ballot in asked.ballots.values()):
            asked.outcome = Outcome(rule="accepted", accepted=True)
        elif not result.voters or asked.question.authority:
            unanswered.append(asked)
        elif divided and not asked.is_run_off and len(result.votes) <= MOST_CAMPS:
            split.append(asked)
        elif tied and winners and asked.question.shape == "ticks":
            rulings[asked.number] = _tie_on_a_list(asked, winners, tied)
        elif tied:
            rulings[asked.number] = _("The vote on {number} is tied.", number=asked.number)
        elif divided:
            rulings[asked.number] = _("No option of {number} has a majority.", number=asked.number)
        else:
            asked.outcome = Outcome(
                rule=_rule(asked, result),
                picks=tuple(sorted(choice.letter for choice in winners if choice.letter)),
                text="; ".join(choice.text for choice in winners if choice.text),
                accepted=all(ballot.accepted for ballot in asked.choices),
            )
    if vote and not session.participants:
        voters = {p for asked in current(session) for p in asked.ballots if asked.heard_from(p)}
        set_participants(session, voters)
    if rulings:
        call_for_ruling(session, [session.asked[n] for n in rulings], list(rulings.values()))
    if split:
        run_off(session, split)
    if unanswered:
        _ask_again(session, unanswered, vote=vote)


def _tie_on_a_list(asked: Asked, carried: list[Choice], tied: list[Choice]) -> str:
    """With the model's ticks, `accept` would bring back what the team has just turned down."""
    question, asked.posed = asked.question, asked.posed or asked.question
    letters = tuple(sorted(choice.letter for choice in carried if choice.letter))
    asked.question = question.but(recommended=letters, why="")
    return _(
        "The vote on {number} is tied over “{items}”. What has a majority is ticked.",
        number=asked.number,
        items=clip("; ".join(choice.as_option(question).label for choice in tied), 400),
    )


def _ask_again(session: Session, questions: list[Asked], *, vote: bool) -> None:
    if session.progress.enough and session.progress.stage == "main":
        questions = [asked for asked in questions if not _leave_unresolved(session, asked)]
    escalate(session, questions)
    if vote:
        # What cannot be reworded starts afresh, or the same abstentions would close it again.
        for asked in questions:
            if asked.state == "open":
                asked.reopen()


def _leave_unresolved(session: Session, asked: Asked) -> bool:
    """After `enough`, nothing is asked again that the session can do without."""
    question = asked.question
    if question.fixed or question.authority or question.challenge:
        return False
    asked.state = "withdrawn"
    session.progress.unresolved.append(question.text)
    return True


def _thin(session: Session, asked: Asked) -> bool:
    if session.round and session.round.restored:
        return True
    turnout = sum(map(asked.heard_from, session.participants))
    return not asked.choices or 2 * turnout < len(session.participants)


def _rule(asked: Asked, result: Tally) -> Rule:
    if asked.is_run_off:
        return "run-off"
    if asked.question.max_picks > 1:
        return "approval"
    return "majority" if result.has_majority else "plurality"
