"""`forget`: deleting a session, and whatever the channel's other sessions hold of it."""

from core.cards.parts import Card
from core.flows import ending
from core.locales import _, line
from core.parsing.commands import Command
from core.rounds.asking import withdraw
from core.state import lifecycle
from core.state.artifact import Decision, FullName
from core.state.effects import Purge
from core.state.events import Said
from core.state.progress import Progress
from core.state.questions import Question
from core.state.session import Session
from core.state.talk import Talk


def begin(session: Session, said: Said, command: Command) -> None:
    """The session outlives its record until the others have dropped their copies."""
    withdraw(session)
    for key in list(session.cards):
        session.retire(key)
    lifecycle.change(session, "forgetting")
    session.artifact, session.talk, session.notices = None, Talk(), []
    session.start(Purge())


def finish(session: Session) -> None:
    lifecycle.change(session, "forgotten")
    session.say(
        line("Forgotten: this session and its decisions are deleted."),
        line("Posted messages stay."),
    )


def drop_copies(session: Session, other: str) -> None:
    """Whatever quotes another session's decision stands beside its name, `SESSION/D-001`."""
    mark, material = f"{other}/", session.material
    material.earlier = tuple(old for old in material.earlier if mark not in old.name)
    material.guidance = tuple(old for old in material.guidance if other not in repr(old))
    session.talk.recalled = tuple(old for old in session.talk.recalled if mark not in old.name)
    session.notices = [row for row in session.notices if not any(mark in it.text for it in row)]
    # The bot's own replies may quote it under any name.
    session.talk.recent = [said for said in session.talk.recent if said.person.id]
    for key, request in session.talk.requests.items():
        earlier = tuple(old for old in request.earlier if mark not in old.name)
        session.talk.requests[key] = request.but(earlier=earlier)
    for progress in session.all_progress:
        _drop_from_progress(progress, other)
    for asked in session.asked.values():
        if _challenges(asked.question, other):
            asked.question = Question(area=_("A forgotten decision"), text="")
            asked.state, asked.outcome = "withdrawn", None
            asked.ballots, asked.earlier_ballots, asked.overheard = {}, [], {}
            asked.objections = {}
    if session.artifact:
        data = session.artifact.data
        kept = data.but(
            relied_on=tuple(old for old in data.relied_on if mark not in old.name),
            decisions=tuple(_unquoted(made, mark) for made in data.decisions),
            spec=data.spec and data.spec.without(mark),
        )
        session.artifact = session.artifact.but(data=kept)
    for card in list(session.cards.values()):
        session.show(_without(session, card, mark))


def _drop_from_progress(progress: Progress, other: str) -> None:
    mark = f"{other}/"
    progress.relied_on = [name for name in progress.relied_on if mark not in name]
    progress.challenged = [name for name in progress.challenged if mark not in name]
    progress.queue = [each for each in progress.queue if not _challenges(each.question, other)]
    progress.decisions = [_unquoted(made, mark) for made in progress.decisions]
    progress.spec = progress.spec and progress.spec.without(mark)
    if progress.brainstorm and other in repr(progress.brainstorm.earlier):
        earlier = progress.brainstorm.earlier
        progress.brainstorm.earlier = earlier and earlier.but(artifact=None)


def _challenges(question: Question, other: str) -> bool:
    return bool(question.challenge and FullName.read(question.challenge.earlier).session == other)


def _unquoted(made: Decision, mark: str) -> Decision:
    """What this team chose is its own, even where it chose to keep the other's decision."""
    if mark in made.question:
        own = tuple(vote for vote in made.votes if vote.choice == made.choice)
        history = tuple(old.but(votes=(), late_views=(), quotes=()) for old in made.history)
        made = made.but(question="", options=(), rejected=(), votes=own, history=history)
        made = made.but(earlier_votes=(), late_views=(), quotes=())
    links = ("supersedes", "superseded_by")
    return made.but(**{link: "" for link in links if mark in getattr(made, link)})


def _without(session: Session, card: Card, mark: str) -> Card:
    """A question goes whole, with its options; a listed decision is one line."""
    sections = []
    for whole in card.sections:
        part = whole.flattened()
        quoting = [row for row in part.lines if any(mark in span.text for span in row)]
        if any(row[0].text.startswith("•") for row in quoting):
            sections.append(part.but(lines=tuple(row for row in part.lines if row not in quoting)))
        else:
            sections.append(part.but(lines=(line("A forgotten decision"),)) if quoting else whole)
    files = card.files
    if any(mark in file.content for file in files):
        files = tuple(file.but(content="") for file in files)
        if card.key not in session.receipts and session.artifact and session.status == "finished":
            files = ending.files_of(session, session.artifact)
    return card.but(sections=tuple(sections), files=files)
