"""Opening with where the thread stands: what is agreed goes on record, and disputes to a vote."""

from collections.abc import Iterable, Iterator

from core.analyses.base import takes
from core.analyses.recap import MOST_POINTS, Position, Recap, Recapped, Voice
from core.base.limits import ROUND_SIZE
from core.base.people import Remark
from core.base.words import clip, normalise, word_count
from core.cards.parts import Card, Line, Span, bold, code, link, section, spans
from core.locales import _, line
from core.rounds.asking import ask, offer
from core.state.artifact import Constraint, Decision, Vote
from core.state.progress import Candidate
from core.state.questions import Option, Question
from core.state.session import Session
from core.state.talk import Point

TAG = "recap"
FEWEST_MESSAGES = 3
NAMES_SHOWN, MOST_SIDES = 8, 6

Voices = list[tuple[Remark, Voice]]


def is_due(session: Session) -> bool:
    people = [said.person for said in session.material.conversation if said.person]
    return (
        not (session.talk.recapped or session.options.small_model)
        and session.options.mode in ("default", "deep", "brainstorm")
        and len(people) >= FEWEST_MESSAGES
        and len(set(people)) > 1
    )


def begin(session: Session) -> None:
    session.talk.recapped = True
    session.think(Recap)


@takes(Recap)
def _take_recap(session: Session, analysis: Recap, reply: Recapped) -> None:
    headings = {
        "agreed": _("Agreed"),
        "requirement": _("Required"),
        "rejected": _("Rejected"),
        "disputed": _("Disputed"),
        "open": _("Open"),
    }
    sections, noted = [], len(session.talk.points)
    for status, heading in headings.items():
        points = (point for point in reply.points[:MOST_POINTS] if point.status == status)
        if lines := [_take_point(session, point, analysis.voices(point)) for point in points]:
            sections.append(section(spans(bold(heading)), *lines))
    card = Card(title=_("Where things stand"), sections=tuple(sections))
    if len(session.talk.points) > noted:
        closing = line(
            "{name}, shall I record the numbered points? `strike P1` leaves one out.",
            name=session.people[session.decider],
        )
        choices = {"confirm": _("Record them"), "record none": _("Record none")}
        card = card.but(sections=(*sections, section(closing)))
        offer(session, TAG, card, choices, recommended="confirm")
        session.talk.recap_card = session.offer.card if session.offer else ""
    elif sections:
        session.show(card)


def confirm(session: Session, *, right: bool) -> None:
    card, decider = session.cards[session.talk.recap_card], session.people[session.decider]
    if right:
        outcome = line("{name} confirmed these, apart from any that were struck.", name=decider)
    else:
        outcome = line("{name} recorded none of these.", name=decider)
    session.show(card.but(sections=(*card.sections[:-1], section(outcome, aside=True))))
    for point in session.talk.points:
        if point.state == "to confirm":
            point.state = "stands" if right else "struck"
            if right and isinstance(point.entry, Decision):
                session.progress.record(point.entry.but(decided_by=decider))


def ask_disputes(session: Session) -> bool:
    """Those who disagreed vote on these alone. False if there are none."""
    progress, talk = session.progress, session.talk
    disputes = [each.question for each in progress.queue if each.question.tag == TAG]
    progress.queue = [each for each in progress.queue if each.question.tag != TAG]
    if disputes:
        talk.invited = sorted({*talk.invited, session.decider} - {*session.participants})
        session.participants = sorted({*session.participants, *talk.invited})
        ask(session, disputes[:ROUND_SIZE], title=_("Still disputed"), audience="team")
    return bool(disputes)


def end_disputes(session: Session) -> None:
    invited = set(session.talk.invited)
    # Unless the whole session has become a vote in the meantime.
    if not session.options.vote:
        session.participants = [each for each in session.participants if each not in invited]


def _take_point(session: Session, point: Position, voices: Voices) -> Line:
    statement, (first, first_voice) = clip(point.statement, 300), voices[0]
    backers = [said for said, voice in voices if voice.stance == "for"]
    objectors = [said for said, voice in voices if voice.stance == "against"]
    if point.status == "open":
        return spans(f"• {statement} (", *_names(said for said, _voice in voices), ")")
    if point.status == "disputed":
        return spans(f"• {statement} ", *_dispute(session, point, voices))
    entry: Decision | Constraint
    if point.status == "agreed":
        entry = _decision(point, voices)
        against = ("; ", _("against: "), *_names(objectors)) if objectors else ()
        who = (_("for: "), *_names(backers), *against)
    elif point.status == "rejected":
        value = _("Rejected: {idea}", idea=statement)
        authors = ", ".join(said.author for said in objectors)
        entry = Constraint(type="scope", value=value, source="user", author=authors)
        entry, who = entry.but(link=objectors[0].link), (_("against: "), *_names(objectors))
    else:
        statement = clip(first_voice.quote, 600)
        entry = Constraint(type="requirement", value=statement, source="user", author=first.author)
        entry, who = entry.but(link=first.link), tuple(_names([first]))
    session.talk.points.append(Point(entry=entry, state="to confirm"))
    return spans(code(f"P{len(session.talk.points)}"), f" {statement} (", *who, ")")


def _decision(point: Position, voices: Voices) -> Decision:
    votes = [
        Vote(
            person=said.author,
            choice=point.statement if voice.stance == "for" else voice.wants or _("Against"),
            # "+1" is no reason.
            reason=voice.quote if word_count(voice.quote) > 3 else "",
        )
        for said, voice in voices
    ]
    backers = [said for said, voice in voices if voice.stance == "for"]
    return Decision(
        area=point.area,
        choice=point.statement,
        reasoning=_("Agreed in the thread by {names}.", names=", ".join(b.author for b in backers)),
        reasoning_by="nobody",
        source="user",
        votes=tuple(votes),
        rule="agreed",
        link=backers[0].link,
    )


def _dispute(session: Session, point: Position, voices: Voices) -> Iterator[str | Span]:
    """Queue its question, and say who wants what."""
    sides: dict[str, Voices] = {}
    for said, voice in voices:
        sides.setdefault(normalise(voice.wants), []).append((said, voice))
        session.people.setdefault(said.person, said.author)
        session.talk.invited.append(said.person)
    options = []
    for index, side in enumerate([*sides.values()][:MOST_SIDES]):
        said, voice = side[0]
        argument = f"{said.author}: “{clip(voice.quote, 200)}”"
        options.append(Option(label=clip(voice.wants, 150), tradeoff=argument))
        yield from ("; " * bool(index), f"{options[-1].label} (", *_names(s for s, _v in side), ")")
    question = Question(area=point.area, text=point.statement, options=tuple(options), tag=TAG)
    session.progress.queue.append(Candidate(question=question, required=True))


def _names(remarks: Iterable[Remark]) -> list[str | Span]:
    """Each linked to its message."""
    names = [link(said.author, said.link) for said in remarks]
    more = f" +{len(names) - NAMES_SHOWN}" if len(names) > NAMES_SHOWN else ""
    return [*(part for name in names[:NAMES_SHOWN] for part in (", ", name)), more][1:]
