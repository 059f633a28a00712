"""What people laid down in their own words, and how it gets into the record."""

from core.analyses.situation import wording_of
from core.base.people import Utterance
from core.base.words import clip, normalise
from core.cards.parts import ROOT, Button, spans
from core.locales import _, line
from core.parsing.commands import Command
from core.state import lifecycle
from core.state.artifact import Constraint, Decision
from core.state.events import Said
from core.state.session import Session
from core.state.talk import Point

MOST_POINTS = 50
REQUIREMENT_CHARS = 600


def note_requirement(session: Session, said: Utterance, quote: str, *, quietly: bool) -> str:
    """Returns its name, or nothing if it is known already or was not said openly."""
    points, value = session.talk.points, clip(" ".join(quote.split()), REQUIREMENT_CHARS)
    known = (*(point.entry for point in points), *session.progress.constraints)
    decides = said.person.id == session.decider
    if (
        not value
        or len(points) >= MOST_POINTS
        or normalise(value) in {normalise(wording_of(entry)) for entry in known}
        or (said.form and session.options.blind)
    ):
        return ""
    entry = Constraint(type="requirement", value=value, source="user", author=said.person.name)
    point = Point(
        entry=entry.but(link=link_to_message(session, said.message)),
        state="shown" if session.unfinished else "to confirm",
        message=said.message,
    )
    points.append(point)
    name, decider = f"P{len(points)}", session.people[session.decider]
    noted = line("Noted as a requirement from {who}: “{text}”", who=said.person.name, text=value)
    if session.unfinished:
        how = line("{who} can remove it with `strike {p}`.", who=decider, p=name)
        # Until the decider has gone on, it is also shown beside what they are asked.
        session.notice(noted if decides else spans(*noted, " ", *how), to=said.person)
    elif not quietly:
        how = line("{who} can add it to the record with `keep {p}`.", who=decider, p=name)
        button = Button(label=_("Add it"), says=f"keep {name}")
        session.say(noted, how, controls=(button,))
    if decides and session.unfinished:
        point.state = "stands"
    return name


def let_stand(session: Session) -> None:
    """The decider has gone on after being shown these, and has not struck them."""
    for point in session.talk.points:
        if point.state == "shown":
            point.state = "stands"


def enter(session: Session) -> None:
    """Keep the constraints in step with the points, also after `undo` has put back older ones."""
    progress = session.progress
    for number, point in enumerate(session.talk.points, 1):
        if not isinstance(entry := point.entry, Constraint):
            continue
        open_point = _(
            "{who} requires, and the decider has not confirmed: {text} (`keep P{number}`)",
            who=entry.author,
            text=entry.value,
            number=number,
        )
        if point.state == "shown" and progress.stage == "ending":
            point.state = "to confirm"
            progress.unresolved.append(open_point)
        elif point.state in ("stands", "struck") and open_point in progress.unresolved:
            progress.unresolved.remove(open_point)
        if point.state == "stands":
            progress.constrain(entry)
        elif entry in progress.constraints:
            progress.constraints.remove(entry)


def take_deletion(session: Session, message: str) -> None:
    for point in session.talk.points:
        if point.message == message and point.state == "shown":
            point.state = "struck"


def rule_on(session: Session, said: Said, command: Command) -> None:
    """`keep P1` or `strike P1`."""
    (number,), points, keep = command.numbers, session.talk.points, command.name == "keep"
    if not 0 < number <= len(points) or points[number - 1].state == "replaced":
        session.tell(said.person, line("There is no P{number}.", number=number))
        return
    point = points[number - 1]
    stood = point.state == "stands"
    if isinstance(point.entry, Decision):
        if stood or session.progress.stage != "opening":
            session.tell(said.person, line("That is settled. `amend` changes a decision."))
            return
        point.state = "to confirm" if keep else "struck"
    else:
        point.state = "stands" if keep else "struck"
    text = clip(wording_of(point.entry), 300)
    if session.status == "finished":
        session.retire(said.card)
    ruled = line("Kept: {text}", text=text) if keep else line("Struck: {text}", text=text)
    session.notice(ruled, to=said.person)
    if session.status == "finished" and keep != stood:
        lifecycle.change(session, "reopened")
        session.progress.enter("ending")


def link_to_message(session: Session, message: str) -> str:
    root, place = session.receipts.get(ROOT), session.place
    if not (root and root.link and message):
        return ""
    thread = session.thread or root.thread
    if place.platform == "discord":
        return f"{'/'.join(root.link.split('/')[:5])}/{thread}/{message}"
    archive = root.link.rpartition("/p")[0]
    return f"{archive}/p{message.replace('.', '')}?thread_ts={thread}&cid={place.channel}"
