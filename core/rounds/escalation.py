"""Asking again: smaller where nobody could answer, and sharper where the team is split."""

from core.analyses.base import takes
from core.analyses.followups import Reword, Reworded, RunOff, Separators
from core.cards.parts import section, spans
from core.locales import _, line
from core.rounds.asking import add_sheet, number
from core.rounds.standing import numbers_of
from core.state.effects import About
from core.state.questions import Asked, Option, Question
from core.state.session import Session
from core.state.voting import tally

EXCLUDE = "exclude"
"""The value of the option that leaves a point out of the work."""


def escalate(session: Session, questions: list[Asked]) -> None:
    """These were poor questions. None of them is answered for anybody."""
    pliable = [a for a in questions if not (a.question.fixed or a.question.authority)]
    if first := [asked for asked in pliable if asked.form == 1]:
        for asked in first:
            asked.state = "rewording"
        session.think(Reword, About(numbers=tuple(asked.number for asked in first)))
    if second := [asked for asked in pliable if asked.form == 2]:
        successors = [_succeed(session, asked, _does_it_apply(asked.question)) for asked in second]
        add_sheet(session, successors, _("Does it apply at all?"))
    if stuck := [asked for asked in questions if asked not in first and asked not in second]:
        session.say(
            line(
                "Still open: {numbers}. I will not guess. Try `explain {number}`, or "
                "`ask {number} @person` if somebody else would know.",
                numbers=numbers_of(stuck),
                number=stuck[0].number,
            )
        )


@takes(Reword)
def _take_rewording(session: Session, analysis: Reword, reply: Reworded) -> None:
    successors = []
    for old, new in zip(analysis.questions, reply.questions, strict=True):
        asked = session.asked[old]
        if asked.state == "rewording":
            question = new.as_question(area=asked.question.area, cites=asked.question.cites)
            successors.append(_succeed(session, asked, question))
    if successors:
        hint = line(
            "If somebody else would know: `ask {number} @person`.", number=successors[0].number
        )
        add_sheet(session, successors, _("Let me put that another way"), (section(hint),))


def run_off(session: Session, questions: list[Asked]) -> None:
    for asked in questions:
        asked.state = "splitting"
    camps = {asked.number: tuple(sorted(tally(asked.choices).votes)) for asked in questions}
    session.think(RunOff, About(camps=camps))


@takes(RunOff)
def _take_run_off(session: Session, analysis: RunOff, reply: Separators) -> None:
    successors = []
    for (old, split), new in zip(analysis.splits.items(), reply.questions, strict=True):
        asked = session.asked[old]
        if asked.state == "splitting":
            options = tuple(
                option.but(tradeoff=condition)
                for option, condition in zip(split.question.options, new.conditions, strict=True)
            )
            question = split.question.but(text=new.question, options=options)
            successors.append(_succeed(session, asked, question, is_run_off=True))
    if successors and session.round:
        session.round.notified, session.round.reminded = {}, []
        why = section(line("No option had more than half of the votes."))
        add_sheet(session, successors, _("Run-off"), (why,))


def call_for_ruling(session: Session, questions: list[Asked], why: list[str]) -> None:
    assert session.round is not None
    for asked in questions:
        asked.state = "ruling"
    # Having voted, the decider is now waited for anew.
    session.round.notified.pop(session.decider, None)
    intro = section(*map(spans, why))
    title = _("For {name} to decide", name=session.people[session.decider])
    add_sheet(session, questions, title, (intro,))


def _succeed(
    session: Session, asked: Asked, question: Question, *, is_run_off: bool = False
) -> Asked:
    successor = number(session, question)
    successor.follows, successor.is_run_off = asked.number, is_run_off
    successor.form = asked.form if is_run_off else asked.form + 1
    asked.state = "replaced"
    return successor


def _does_it_apply(question: Question) -> Question:
    label = question.labels(question.recommended) or _("It applies; whoever builds it may choose")
    keep = Option(label=label, tradeoff=_("It applies: go with this."))
    drop = Option(label=_("It does not apply"), tradeoff=_("Recorded as excluded."), value=EXCLUDE)
    text = _(
        "Does “{area}” apply to this work at all, or should it be excluded?", area=question.area
    )
    return question.but(
        text=text, shape="choice", options=(keep, drop), recommended=("a",), max_picks=1
    )
