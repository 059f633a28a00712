"""How a round looks."""

from collections.abc import Iterator

from core.cards.parts import (
    STAR,
    Button,
    Card,
    Control,
    Line,
    Section,
    TextBox,
    dotted,
    moment,
    section,
    spans,
)
from core.locales import _, line
from core.rounds.question_card import closed_question, open_question
from core.rounds.standing import answerable, is_vote, names_of, on_the_ballot, waited_for
from core.state.questions import Asked, Round, Sheet
from core.state.session import Session


def show_round(session: Session, *, closed: bool = False) -> None:
    """Bring every card of the open round up to date."""
    if round_ := session.round:
        for sheet in round_.sheets:
            card = _card(session, round_, sheet, closed)
            session.show(card.without_controls() if session.status == "stopped" else card)


def example_reply(questions: list[Asked]) -> str:
    picks = (
        f"{asked.number}{''.join(asked.question.recommended) or 'a'}"
        for asked in questions
        if asked.question.options
    )
    return " ".join(picks) or f"{questions[0].number}: …"


def closing_time(session: Session) -> Line:
    if not (session.round and is_vote(session) and on_the_ballot(session)):
        return ()
    return line("closes {time}", time=moment(session.round.deadline, session.options.time_zone))


def _card(session: Session, round_: Round, sheet: Sheet, closed: bool) -> Card:
    vote, parts = is_vote(session), [] if closed else [*sheet.intro]
    for asked in (session.asked[number] for number in sheet.numbers):
        changeable = asked.state in ("open", "ruling") and not (vote and asked.outcome)
        is_open = changeable and asked.card == sheet.key and not closed
        parts.append((open_question if is_open else closed_question)(session, asked))
    if not closed and sheet == round_.sheets[-1] and answerable(session):
        parts.append(_footer(session, round_))
    # This title adds nothing under a ping, and is untrue once the round has closed.
    needless = sheet.title == _("What is still open") and (closed or sheet.notify)
    return Card(
        key=sheet.key,
        title="" if needless else sheet.title,
        sections=tuple(parts),
        notify=sheet.notify,
        live=vote and not closed,
    )


def _footer(session: Session, round_: Round) -> Section:
    still_open = answerable(session)
    voting = is_vote(session) and bool(on_the_ballot(session))
    controls: list[Control] = []
    starred = any(asked.question.recommended for asked in still_open)
    if any(asked.question.acceptable for asked in still_open):
        label = _("Accept {star}", star=STAR) if starred else _("No preference")
        controls.append(Button(label=label, says="accept", primary=starred))
    if len(still_open) > 1:
        controls.append(TextBox(label=_("Answer all…"), says="answer all"))
    if voting:
        # With no list of voters, nothing else ends the vote before its deadline.
        listed = bool(session.participants)
        controls.append(Button(label=_("Close vote"), says="close", lesser=listed))
    elif round_.audience == "usual" and not is_vote(session) and not session.direct:
        controls.append(Button(label=_("Ask the team"), says="ask the team", lesser=True))
    controls.append(TextBox(label=_("Type a reply…"), says="", lesser=True))
    how = dotted(
        line("{star} suggested", star=STAR) if starred else (),
        line("Reply like `{example}`", example=example_reply(still_open[:3])),
    )
    return section(dotted(*_turnout(session)) if voting else (), notes=[how], controls=controls)


def _turnout(session: Session) -> Iterator[Line]:
    if session.participants:
        missing = waited_for(session).keys() & set(session.participants)
        if missing:
            yield line("Waiting for {names}", names=names_of(session, missing, most=5))
    else:
        questions = on_the_ballot(session)
        voted = sum(any(asked.heard_from(who) for asked in questions) for who in session.people)
        yield line("{count} voted", count=voted)
        yield line("{name} can close it", name=session.people[session.decider])
    yield closing_time(session)
    if session.options.blind:
        yield spans(_("votes are hidden until then"))
