"""`explain N`."""

from core.analyses.base import takes
from core.analyses.followups import Explain, Explanation
from core.base.people import Person
from core.cards.parts import Card, section, spans
from core.locales import _
from core.state.effects import About
from core.state.questions import Asked
from core.state.session import Session


def explain(session: Session, asked: Asked, person: Person, *, guest: bool) -> None:
    if session.serve(person):
        session.think(Explain, About(numbers=(asked.number,), guest=guest), by=person.id)


@takes(Explain)
def _take_explanation(session: Session, analysis: Explain, reply: Explanation) -> None:
    title = _("About question {number}", number=analysis.number)
    session.show(Card(title=title, sections=(section(spans(reply.explanation)),), passing=True))
