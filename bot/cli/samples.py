"""A short session with no model and no store, whose cards are the ones that people get."""

import time
from collections.abc import Iterator

from core.base.people import Person, Place
from core.engine import step
from core.rounds.asking import ask
from core.state.events import Event, Failed, Said, Started
from core.state.options import Options
from core.state.questions import Option, Question
from core.state.session import Session

_REQUEST = "A sample from `clarify doctor`, which will delete it: export the audit log"
_QUESTIONS = (
    Question(
        area="Format",
        text="Which format should the export have?",
        options=(Option(label="CSV", tradeoff="Opens anywhere"), Option(label="JSON")),
        recommended=("a",),
        why="Auditors use spreadsheets.",
    ),
    Question(
        area="Access",
        text="Who may export it?",
        options=(Option(label="Owners"), Option(label="Admins"), Option(label="审计员 🔍")),
        recommended=("a", "b"),
        max_picks=2,
    ),
)


def sample_session(session_id: str, place: Place, bot: Person) -> Iterator[tuple[str, Session]]:
    """The session after each turn, under a name for what that turn shows. The bot plays it."""

    def after(session: Session | None, event: Event) -> Session:
        following, _effects = step(session, event, time.time())
        assert following is not None
        return following

    def saying(session: Session, text: str) -> Session:
        return after(session, Said(person=bot, text=text, at=time.time()))

    started = Started(session=session_id, place=place, person=bot, text=_REQUEST, options=Options())
    session = after(None, started)
    yield "first card and thread", session
    for effect in list(session.pending):
        session = after(session, Failed(effect=effect, cause="This is a sample failure."))
    yield "failure card", session
    for effect in list(session.failures):
        session.drop(effect)
    session.progress.enter("main")
    session.progress.begun = True
    ask(session, _QUESTIONS, title="Sample questions")
    # As after a rewording, when a question can be put to one person.
    session.asked[1].form = 2
    yield "questions", (session := saying(session, "ask the team"))
    yield "edit of a tally", (session := saying(session, "1a 2bc"))
    yield "status", (session := saying(session, "status"))
    session = saying(saying(session, "close"), "enough")
    # Without a model to write the spec, the result holds the decisions alone.
    for effect in list(session.pending):
        session = after(session, Failed(effect=effect, cause="A sample has no model."))
    yield "result", session
