"""What people laid down in their own words, and how it gets into the record."""

from math import inf

from core.analyses.situation import as_said, behind, is_verbatim, one_line, wording_of
from core.analyses.spec import figures
from core.base.people import Utterance
from core.base.words import clip, is_mended, normalise
from core.cards import parts
from core.cards.parts import ROOT, Button, spans
from core.locales import _, line
from core.parsing.commands import Command
from core.rounds.record import revised
from core.state import lifecycle
from core.state.artifact import Constraint, Decision, Vote
from core.state.events import Said
from core.state.session import Session
from core.state.talk import Point

MOST_POINTS = 50
REQUIREMENT_CHARS = 600


def requirement(author: str, quote: str, meaning: str, link: str, was: str = "") -> Constraint:
    """In its author's words, unless those make no sense alone: then it rests on them."""
    words, spelt = (clip(one_line(text), REQUIREMENT_CHARS) for text in (quote, meaning))
    entry = Constraint(type="requirement", value=words, source="user", author=author, link=link)
    lost = figures(words) - figures(spelt, spelt=True)
    if figures(words) & figures(spelt):
        # In "500, not 200", the 200 belongs to what it `was`.
        lost -= figures(was)
    if not spelt or is_verbatim(spelt, words) or lost:
        return entry
    return entry.but(value=spelt, reason=f"“{words}”")


def agreement(area: str, statement: str, votes: tuple[Vote, ...], link: str) -> Decision:
    reasons = "; ".join(vote.reason for vote in votes if vote.choice == statement and vote.reason)
    return Decision(
        area=area,
        choice=statement,
        reasoning=reasons or _("No reason was given."),
        reasoning_by="people" if reasons else "nobody",
        source="user",
        votes=votes,
        rule="agreed",
        link=link,
    )


def note(session: Session, said: Utterance, point: Point, *, quietly: bool) -> str:
    """Returns its name, or nothing if it is known already or was not said openly."""
    points, progress, entry = session.talk.points, session.progress, point.entry
    replaced = _replaced_by(session, point)
    known = replaced or [*(old.entry for old in points), *progress.constraints, *progress.decisions]
    if (
        not (text := wording_of(entry))
        or len(points) >= MOST_POINTS
        or normalise(text) in {normalise(wording_of(old)) for old in known}
        or (said.form and session.options.blind)
    ):
        return ""
    points.append(point)
    point.state, point.shown_at = "shown" if session.unfinished else "to confirm", session.now
    name, decider = f"P{len(points)}", session.people[session.decider]
    how = line("{who} can remove it with `strike {p}`.", who=decider, p=name)
    if isinstance(entry, Decision):
        noted = line("Noted as agreed by {who}: {text}", who=behind(entry), text=text)
    else:
        noted = line(
            "Noted as a requirement from {who}: {text}", who=entry.author, text=as_said(entry)
        )
    for old in replaced:
        was = as_said(old)
        session.notices = [row for row in session.notices if all(was not in it.text for it in row)]
        noted = spans(*noted, " ", *line("It replaces: {text}", text=as_said(old)))
    if not session.unfinished:
        how = line("{who} can add it to the record with `keep {p}`.", who=decider, p=name)
        if not quietly:
            session.say(noted, how, controls=(Button(label=_("Add it"), says=f"keep {name}"),))
    elif isinstance(entry, Decision):
        # The wording is a model's, so those who are named in it must get to see it.
        session.reply(said.person, parts.note(noted, how))
    elif said.person.id == session.decider:
        point.state = "stands"
        session.notice(noted, to=said.person)
    else:
        # Until the decider has gone on, it is also shown beside what they are asked.
        session.notice(spans(*noted, " ", *how), to=said.person)
    return name


def let_stand(session: Session, *, shown_before: float = inf) -> None:
    """The decider has gone on after being shown these, and has not struck them."""
    for point in session.talk.points:
        if point.state == "shown" and point.shown_at < shown_before:
            point.state = "stands"


def enter(session: Session) -> None:
    """Keep the record in step with the points, also after `undo` has put back an older one."""
    progress, points = session.progress, session.talk.points
    changed = {point.replaces for point in points if point.state == "stands"}
    for number, point in enumerate(points, 1):
        entry = point.entry
        open_point = _(
            "From {who}, and not confirmed by the decider: {text} (`keep P{number}`)",
            who=behind(entry),
            text=wording_of(entry),
            number=number,
        )
        if point.state == "shown" and progress.stage == "ending":
            point.state = "stands" if _is_the_deciders(session, entry) else "to confirm"
        if open_point in progress.unresolved:
            progress.unresolved.remove(open_point)
        if point.state == "to confirm" and progress.stage == "ending" and number not in changed:
            progress.unresolved.append(open_point)
        if isinstance(entry, Decision):
            if point.state == "stands" and not _on_record(session, entry):
                _record(session, entry, _replaced_by(session, point))
        elif point.state == "stands" and number not in changed:
            progress.constrain(entry)
        elif entry in progress.constraints:
            progress.constraints.remove(entry)


def _replaced_by(session: Session, point: Point) -> list[Decision | Constraint]:
    return [session.talk.points[point.replaces - 1].entry] if point.replaces else []


def _is_the_deciders(session: Session, entry: Decision | Constraint) -> bool:
    backers = entry.support if isinstance(entry, Decision) else ()
    return any(vote.person == session.people[session.decider] for vote in backers)


def _on_record(session: Session, entry: Decision | Constraint) -> Decision | None:
    """The decision that it became, however that has been changed since."""
    for made in session.progress.decisions:
        versions = [(made.choice, made.votes), *((old.choice, old.votes) for old in made.history)]
        if isinstance(entry, Decision) and (entry.choice, entry.votes) in versions:
            return made
    return None


def _record(session: Session, entry: Decision, replaced: list[Decision | Constraint]) -> None:
    new = entry.but(decided_by=session.people[session.decider])
    if replaced and (old := _on_record(session, replaced[0])):
        session.progress.replace(revised(old, new))
    else:
        session.progress.record(new)


def is_reworded(point: Point, said: Utterance, quote: str) -> bool:
    """Whether it is a requirement from this message, whose words are gone or have grown."""
    words = _words_before_edit(point, said)
    has_changed = is_verbatim(words, quote) or not is_verbatim(words, said.text)
    return bool(words) and point.state != "struck" and has_changed


def is_old_news(session: Session, said: Utterance, quote: str) -> bool:
    """An edit notes nothing twice, and brings back nothing that was struck or since corrected."""
    points, current = session.talk.points, session.talk.current_points
    corrected = {it.replaces for it in points if it.messages != (said.message,)} - current.keys()
    for number, point in enumerate(points, 1):
        words = _words_before_edit(point, said)
        if point.state == "struck" or number in corrected:
            if words and is_mended(words, quote):
                return True
        elif number in current and is_verbatim(quote, words) and is_verbatim(words, said.text):
            return True
    return False


def _words_before_edit(point: Point, said: Utterance) -> str:
    entry = point.entry
    if isinstance(entry, Constraint) and said.edited and point.messages == (said.message,):
        return (entry.reason[1:-1] or entry.value).removesuffix("…")
    return ""


def take_deletion(session: Session, message: str) -> None:
    for point in session.talk.points:
        if message in point.messages and point.state == "shown":
            point.state = "struck"


def rule_on(session: Session, said: Said, command: Command) -> None:
    """`keep P1` or `strike P1`."""
    (number,), points, keep = command.numbers, session.talk.points, command.name == "keep"
    if not 0 < number <= len(points) or points[number - 1].state == "replaced":
        session.tell(said.person, line("There is no P{number}.", number=number))
        return
    point = points[number - 1]
    stood = point.state == "stands"
    if isinstance(point.entry, Decision) and stood:
        session.tell(said.person, line("That is settled. `amend` changes a decision."))
        return
    waits = isinstance(point.entry, Decision) and session.talk.is_summing_up
    point.state = "struck" if not keep else "to confirm" if waits else "stands"
    text = clip(wording_of(point.entry), 300)
    for card in list(session.cards.values()):
        if [it.says for part in card.sections for it in part.controls] == [f"keep P{number}"]:
            session.retire(card.key)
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
