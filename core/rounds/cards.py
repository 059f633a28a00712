"""How a round looks."""

from collections.abc import Iterator

from core.analyses.situation import as_said, behind, wording_of
from core.cards.parts import (
    STAR,
    TICKED,
    Button,
    Card,
    Control,
    Line,
    Menu,
    MenuItem,
    Section,
    TextBox,
    dotted,
    moment,
    section,
    spans,
)
from core.locales import _, line
from core.rounds.question_card import FEW_VOTERS, closed_question, open_question
from core.rounds.standing import (
    answerable,
    current,
    is_vote,
    names_of,
    numbers_of,
    on_the_ballot,
    waited_for,
)
from core.state.questions import Asked, Round, Sheet
from core.state.session import Session

ROOMY_QUESTIONS = 2
SMALL_LINE_CHARS = 56
"""What a phone shows of small print on one line."""


def show_round(session: Session, *, closed: bool = False) -> None:
    """Bring every card of the open round up to date, or the one that goes with an offer."""
    if round_ := session.round:
        for sheet in round_.sheets:
            card = _card(session, round_, sheet, closed)
            session.show(card.without_controls() if session.status == "stopped" else card)
    elif session.offer:
        key, points = f"noted-{session.offer.card}", tuple(noted_points(session))
        if points or key in session.cards:
            struck = section(line("What was noted here is struck."), aside=True)
            session.show(Card(key=key, sections=points or (struck,)))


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


def noted_points(session: Session) -> Iterator[Section]:
    """What people required in passing, shown where the decider answers."""
    noted = {
        f"P{number}": point.entry
        for number, point in session.talk.current_points.items()
        if point.state == "shown"
    }
    if noted:
        rows = (spans(f"{name} {behind(it)}: {as_said(it)}") for name, it in noted.items())
        strike = Menu(
            label=_("Strike one"),
            says="strike",
            items=tuple(
                MenuItem(label=f"{name} {wording_of(it)}", value=name) for name, it in noted.items()
            ),
        )
        heading = line(
            "Goes in the record unless {who} strikes it:", who=session.people[session.decider]
        )
        yield section(notes=[heading, *rows], controls=[strike]).but(recap=True)


def _card(session: Session, round_: Round, sheet: Sheet, closed: bool) -> Card:
    vote, parts = is_vote(session), [] if closed else [*sheet.intro]
    put_away = _long_reasons(session, sheet)
    for asked in (session.asked[number] for number in sheet.numbers):
        changeable = asked.state in ("open", "ruling") and not (vote and asked.outcome)
        if changeable and asked.card == sheet.key and not closed:
            parts.append(open_question(session, asked, reason=asked.number not in put_away))
        else:
            parts.append(closed_question(session, asked))
    if not closed and sheet == round_.sheets[-1] and answerable(session):
        parts += [*noted_points(session), _footer(session, round_)]
    return Card(
        key=sheet.key,
        title="" if _is_first(sheet) else sheet.title,
        sections=tuple(parts),
        notify=sheet.notify,
        live=vote and not closed,
    )


def _is_first(sheet: Sheet) -> bool:
    return sheet.title == _("What is still open")


def _long_reasons(session: Session, sheet: Sheet) -> list[int]:
    """The questions whose suggestion has its reason one tap away, for the card to fit a phone."""
    if len(sheet.numbers) <= ROOMY_QUESTIONS or session.place.platform == "terminal":
        return []
    return [n for n in sheet.numbers if len(session.asked[n].question.why) > SMALL_LINE_CHARS]


def _footer(session: Session, round_: Round) -> Section:
    still_open = answerable(session)
    voting = is_vote(session) and bool(on_the_ballot(session))
    controls: list[Control] = []
    suggests = [asked.question for asked in still_open if asked.question.recommended]
    if any(asked.question.acceptable for asked in still_open):
        label = _("Accept {star}", star=STAR) if suggests else _("No preference")
        controls.append(Button(label=label, says="accept", primary=bool(suggests)))
    if len(still_open) > 1:
        controls.append(TextBox(label=_("Answer all…"), says="answer all"))
    if put_away := _long_reasons(session, round_.sheets[-1]):
        says = f"compare {' '.join(map(str, put_away))}"
        controls.append(Button(label=_("Why {star}?", star=STAR), says=says))
    if voting:
        # With no list of voters, nothing else ends the vote before its deadline.
        listed = bool(session.participants)
        controls.append(Button(label=_("Close vote"), says="close", lesser=listed))
    elif round_.audience == "usual" and not is_vote(session) and not session.direct:
        controls.append(Button(label=_("Ask the team"), says="ask the team", lesser=True))
    controls.append(TextBox(label=_("Type a reply…"), says="", lesser=True))
    marks = dict.fromkeys(TICKED if question.shape == "ticks" else STAR for question in suggests)
    how = dotted(
        line("Last round") if session.progress.enough else (),
        line("{star} suggested", star=" ".join(marks)) if marks else (),
        line("Reply like `{example}`", example=example_reply(still_open[:3])),
    )
    standing = dotted(*_turnout(session, round_)) if voting else _progress(session)
    return section(notes=[standing, how], controls=controls)


def _progress(session: Session) -> Line:
    left = [asked for asked in current(session) if asked.live and asked.unsettled]
    done = [asked for asked in current(session) if asked.live and not asked.unsettled]
    if not (left and done) or session.place.platform == "terminal":
        return ()
    return line(
        "Resolved: {resolved}. Still open: {open}.",
        resolved=numbers_of(done),
        open=numbers_of(left),
    )


def _turnout(session: Session, round_: Round) -> Iterator[Line]:
    missing = waited_for(session).keys() & set(session.participants)
    in_chat = session.place.platform != "terminal"
    # The first message, just above, has the same names and time.
    if not (in_chat and _is_first(round_.sheets[-1]) and 0 < len(missing) <= FEW_VOTERS):
        if not session.participants:
            questions = on_the_ballot(session)
            voted = sum(any(it.heard_from(who) for it in questions) for who in session.people)
            yield line("{count} voted", count=voted)
            yield line("{name} can close it", name=session.people[session.decider])
        elif missing:
            yield line("Waiting for {names}", names=names_of(session, missing, most=FEW_VOTERS))
        yield closing_time(session)
    if session.options.blind:
        yield line("Votes are hidden until the close")
