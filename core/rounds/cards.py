"""How a round looks."""

from collections.abc import Iterator

from core.base.words import clip
from core.cards.parts import (
    Button,
    Card,
    Control,
    Line,
    Menu,
    MenuItem,
    PersonMenu,
    Section,
    TextBox,
    bold,
    code,
    italic,
    moment,
    section,
    spans,
)
from core.locales import _, line
from core.rounds.standing import (
    answerable,
    is_vote,
    latest_form,
    names_of,
    on_the_ballot,
    waited_for,
)
from core.state.questions import Asked, Round, Sheet
from core.state.session import Session
from core.state.voting import Tally, tally

BAR_CELLS = 8
BALLOTS_SHOWN = 6


def bar(share: float) -> str:
    filled = round(share * BAR_CELLS)
    return "█" * filled + "░" * (BAR_CELLS - filled)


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


def _card(session: Session, round_: Round, sheet: Sheet, closed: bool) -> Card:
    here = [session.asked[number] for number in sheet.numbers]
    parts = [*sheet.intro]
    for asked in here:
        parts.append(_question(session, asked, active=not closed and asked.card == sheet.key))
    if not closed and sheet == round_.sheets[-1] and answerable(session):
        parts += _footer(session, round_)
    live = is_vote(session) and not closed
    return Card(key=sheet.key, title=sheet.title, sections=tuple(parts), live=live)


def _question(session: Session, asked: Asked, *, active: bool) -> Section:
    question = asked.question
    heading = _("{number}. {area}", number=asked.number, area=question.area)
    lines = [spans(bold(heading)), spans(question.text)]
    counted = asked.outcome is not None or asked.state != "open"
    shown = is_vote(session) and (counted or not session.options.blind)
    changeable = asked.state in ("open", "ruling") and not (is_vote(session) and asked.outcome)
    active = active and changeable
    if active:
        lines += _advice(asked)
    if active or (shown and asked.choices):
        lines += _options(asked, tally(asked.choices) if shown else None, tradeoffs=active)
    if shown or not session.options.blind:
        lines += _ballots(session, asked)
    lines.append(_standing(session, asked))
    return section(*lines, controls=_controls(session, asked) if active else ())


def _advice(asked: Asked) -> Iterator[Line]:
    question = asked.question
    if question.authority:
        yield line("This needs a person's explicit answer; `accept` does not give it.")
    elif question.recommended and question.shape != "ticks":
        picks = bold(_("Recommended: {letters}.", letters=", ".join(question.recommended)))
        yield spans(picks, question.why and f" {question.why}")
    if question.cites:
        yield line("Based on {sources}", sources=code(", ".join(question.cites)))
    if question.shape == "ticks":
        yield spans(italic(_("Pick all that apply. The ticked ones are suggested.")))
    elif question.max_picks > 1:
        yield spans(italic(_("Pick up to {count}.", count=question.max_picks)))


def _options(asked: Asked, result: Tally | None, *, tradeoffs: bool) -> Iterator[Line]:
    def votes(count: int) -> str:
        return f"  {bar(count / result.voters)} {count}" if result and result.voters else ""

    for letter, option in zip(asked.question.letters, asked.question.options, strict=True):
        tradeoff = f" — {option.tradeoff}" if tradeoffs and option.tradeoff else ""
        count = votes(result.of(letter) if result else 0)
        ticks = asked.question.shape == "ticks"
        box = (" ☑" if letter in asked.question.recommended else " ☐") if ticks else ""
        yield spans(bold(f"{letter})"), f"{box} {option.label}{count}{tradeoff}")
    if result:
        own_words = [choice for choice in result.ranked() if choice.text]
        for choice in own_words[:BALLOTS_SHOWN]:
            yield spans(f"“{clip(choice.text, 200)}”{votes(result.votes[choice])}")


def _ballots(session: Session, asked: Asked) -> Iterator[Line]:
    """In a vote the bars carry the picks, so only reasons need a line."""
    settler = asked.outcome.by if asked.outcome else ""
    others = [
        ballot
        for ballot in asked.choices
        if (ballot.reason if is_vote(session) else ballot.person != settler)
    ]
    for ballot in others[:BALLOTS_SHOWN]:
        reason = f" — {ballot.reason}" if ballot.reason else ""
        said = f"{session.people[ballot.person]}: {asked.wording_of(ballot)}{reason}"
        yield spans(italic(clip(said, 300)))
    if len(others) > BALLOTS_SHOWN:
        yield spans(italic(_("and {count} more", count=len(others) - BALLOTS_SHOWN)))


def _standing(session: Session, asked: Asked) -> Line:
    if (outcome := asked.outcome) and asked.live:
        who = session.people.get(outcome.by) or _("the team")
        answer = _("Left out") if outcome.excluded else clip(asked.wording_of(outcome), 300)
        return spans("✓ ", bold(answer), f" ({who})")
    if asked.state == "replaced":
        return line("Continued as question {number}.", number=latest_form(session, asked).number)
    if asked.state == "withdrawn":
        return line("Withdrawn.")
    if asked.state == "ruling":
        return line("Waiting for {name} to decide.", name=session.people[session.decider])
    if asked.state != "open":
        return line("I will ask this another way.")
    if asked.held_for:
        return line("Held for {name}.", name=session.people[asked.held_for])
    return ()


def _controls(session: Session, asked: Asked) -> tuple[Control, ...]:
    number, question = asked.number, asked.question
    controls: list[Control] = []
    if question.max_picks > 1:
        items = tuple(
            MenuItem(label=f"{letter}) {question.option(letter).label}", value=letter)
            for letter in question.letters
        )
        picks = question.max_picks
        controls.append(
            Menu(label=_("Choose"), says=f"pick {number}", items=items, max_picks=picks)
        )
        controls.append(Button(label=_("Done"), says=f"done {number}", primary=True))
    else:
        for letter in question.letters:
            pick = f"{number}{letter}"
            controls.append(Button(label=pick, says=pick, primary=letter in question.recommended))
    if not question.fixed:
        controls.append(
            TextBox(
                label=_("Answer…") if question.shape == "value" else _("Other…"), says=f"{number}:"
            )
        )
        controls.append(Button(label=_("Not sure"), says=f"{number} not sure"))
    if asked.form > 1 and not session.alone:
        controls.append(PersonMenu(label=_("Ask someone"), says=f"ask {number}"))
    return tuple(controls)


def _footer(session: Session, round_: Round) -> list[Section]:
    still_open = answerable(session)
    controls: list[Control] = []
    if any(asked.question.acceptable for asked in still_open):
        controls.append(Button(label=_("Accept recommendations"), says="accept", primary=True))
    controls.append(TextBox(label=_("Type a reply"), says=""))
    turnout: list[Line] = []
    if is_vote(session) and on_the_ballot(session):
        turnout = list(_turnout(session))
        controls.append(Button(label=_("Close the vote"), says="close"))
    elif round_.audience == "usual" and not is_vote(session) and not session.direct:
        controls.append(Button(label=_("Ask the team"), says="ask the team"))
    example, number = example_reply(still_open), still_open[0].number
    if all(asked.question.fixed for asked in still_open):
        how = line("Reply like `{example}`, or `explain {number}`.", example=example, number=number)
    else:
        how = line(
            "Reply like `{example}`, or `{number}: your own words`. "
            "Also `accept`, `explain {number}`, `skip {number}`.",
            example=example,
            number=number,
        )
    ending = section(how, controls=tuple(controls), aside=True)
    return [section(*turnout), ending] if turnout else [ending]


def _turnout(session: Session) -> Iterator[Line]:
    questions = on_the_ballot(session)
    voted = {p for p in session.people if any(asked.heard_from(p) for asked in questions)}
    if session.participants:
        missing = waited_for(session).keys() & set(session.participants)
        yield line(
            "{voted} of {all} have voted. Waiting for {names}.",
            voted=len(set(session.participants) - missing),
            all=len(session.participants),
            names=names_of(session, missing),
        )
    else:
        yield line(
            "Voted so far: {voted}. The decider ({name}) ends the vote with `close`.",
            voted=len(voted),
            name=session.people[session.decider],
        )
    assert session.round is not None
    closes = moment(session.round.deadline, session.options.time_zone)
    yield line("The vote closes by {time}.", time=closes)
    if session.options.blind:
        yield line("The tally stays hidden until then.")
