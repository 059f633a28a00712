"""`compare N`: the trade-offs that a question's card leaves out, for whoever asks."""

from core.cards.parts import Card, Section, bold, spans
from core.locales import _, line
from core.parsing.commands import Command
from core.rounds.question_card import advice, option_rows
from core.rounds.standing import current, latest_form
from core.state.events import Said
from core.state.session import Session


def compare(session: Session, said: Said, command: Command) -> None:
    known = (session.asked[number] for number in command.numbers if number in session.asked)
    wanted = {latest_form(session, asked).number for asked in known}
    sections = tuple(
        Section(
            lines=(spans(bold(f"{asked.number}. {asked.question.text}")),),
            options=tuple(option_rows(asked.question, tradeoffs=True)),
            notes=tuple(advice(asked.question)),
        )
        for asked in current(session)
        if asked.live and asked.number in wanted
    )
    if sections:
        card = Card(title=_("Trade-offs"), sections=sections, only_for=said.person)
        session.reply(said.person, card)
    else:
        number = command.numbers[0]
        session.tell(said.person, line("Question {number} is not in this round.", number=number))
