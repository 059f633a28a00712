"""Putting questions and offers to people, and taking them back."""

from collections.abc import Iterable, Mapping

from core.cards.parts import Button, Card, Control, Section, TextBox, section
from core.locales import _, line
from core.rounds.cards import show_round
from core.rounds.standing import current, set_participants
from core.state.questions import Asked, Audience, Offer, Question, Round, Sheet
from core.state.session import Session


def ask(
    session: Session,
    questions: Iterable[Question],
    *,
    title: str,
    intro: tuple[Section, ...] = (),
    audience: Audience = "usual",
) -> None:
    """Open a round. The flow hears back once every question is settled."""
    session.round = Round(audience=audience)
    set_participants(session, session.participants)
    add_sheet(session, [number(session, question) for question in questions], title, intro)


def number(session: Session, question: Question) -> Asked:
    asked = Asked(number=len(session.asked) + 1, question=question)
    session.asked[asked.number] = asked
    return asked


def add_sheet(
    session: Session, questions: list[Asked], title: str, intro: tuple[Section, ...] = ()
) -> None:
    """Show these questions on a new card at the foot of the thread."""
    round_ = session.round
    assert round_ is not None
    key = session.next_key()
    numbers = tuple(asked.number for asked in questions)
    for asked in questions:
        asked.card = key
    round_.numbers += [new for new in numbers if new not in round_.numbers]
    round_.sheets.append(Sheet(key=key, title=title, numbers=numbers, intro=intro, fresh=True))
    round_.deadline = session.options.deadline_from(session.now)
    show_round(session)


def offer(
    session: Session,
    tag: str,
    card: Card,
    choices: Mapping[str, str],
    *,
    recommended: str = "",
    text_label: str = "",
) -> None:
    """Let the decider choose a next step. `choices` maps the words to type to button labels.

    With a `text_label`, the decider's own words are an answer too.
    """
    controls: list[Control] = [
        Button(label=label, says=words, primary=words == recommended)
        for words, label in choices.items()
    ]
    ways = [f"“{words}”" for words in choices]
    if text_label:
        controls.append(TextBox(label=text_label, says=""))
        ways.append(_("your own words"))
    how = line("Reply with {ways}.", ways=" / ".join(ways))
    footer = section(how, controls=tuple(controls), aside=True)
    key = session.show(card.but(sections=(*card.sections, footer)))
    session.offer = Offer(
        tag=tag,
        card=key,
        words=tuple(choices),
        recommended=recommended,
        takes_text=bool(text_label),
    )


def withdraw_offer(session: Session) -> None:
    if session.offer:
        card = session.cards[session.offer.card]
        session.show(card.but(sections=card.sections[:-1]))
        session.offer = None


def withdraw(session: Session) -> None:
    """Take back whatever is being asked. Its numbers stay used."""
    for asked in current(session):
        asked.state = "withdrawn"
    end_round(session)
    withdraw_offer(session)


def end_round(session: Session) -> None:
    if session.round:
        show_round(session, closed=True)
        for notice in (key for asked in current(session) for key in asked.notices):
            session.retire(notice)
        session.round = None
