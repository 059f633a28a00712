"""Opening with where the thread stands: what is agreed goes on record, and disputes to a vote.

People go on talking while the summary waits to be confirmed, so it follows them until then.
"""

from collections.abc import Iterable, Iterator

from core.analyses.base import takes
from core.analyses.recap import MOST_POINTS, Position, Recap, Recapped, Voice
from core.analyses.situation import in_full, is_verbatim, wording_of
from core.base.limits import ROUND_SIZE
from core.base.people import Remark
from core.base.words import clip, normalise
from core.cards.parts import Card, Line, Section, Span, bold, code, link, note, section, spans
from core.flows import points
from core.locales import _, line
from core.rounds.asking import ask, offer, withdraw_offer
from core.rounds.standing import current, waits_for_talk
from core.state.artifact import Constraint, Decision, Vote
from core.state.effects import About
from core.state.questions import Ballot, Option, Question
from core.state.session import Session
from core.state.talk import Dispute, Point

TAG = "recap"
FEWEST_MESSAGES = 3
NAMES_SHOWN, MOST_SIDES = 8, 6
MOST_REVISED = 40
"""With so many points, old ones included, the summary stops following the talk."""

Voices = list[tuple[Remark, Voice]]


def is_due(session: Session) -> bool:
    people = [said.person for said in session.material.conversation if said.person]
    return (
        session.talk.recap == "due"
        and session.options.mode in ("default", "deep", "brainstorm")
        and len(people) >= FEWEST_MESSAGES
        and len(set(people)) > 1
    )


def begin(session: Session) -> None:
    session.talk.recap = "over"
    session.think(Recap)


@takes(Recap)
def _take_recap(session: Session, analysis: Recap, reply: Recapped) -> None:
    """The card is edited quietly. It is posted anew only for whoever waits for it."""
    talk = session.talk
    if analysis.salvage(reply) != reply:
        # A message has gone since the reply was checked, and those after it have new numbers.
        session.think(Recap, About(talk=analysis.talk, batch=bool(analysis.talk)))
        return
    before = _wording(session)
    if before and not reply.points:
        # Nothing that was said has gone away, so the reading has failed, and the summary stands.
        return
    sections = _take_points(session, analysis, reply)
    reworded = _wording(session) != before
    talk.idle_batches = 0 if reworded else talk.idle_batches + 1
    talk.recap_edited |= reworded
    waiting = [said.person for said in analysis.talk if said.addressed]
    theirs = [said.text for said in analysis.talk if said.person.id == session.decider]
    go_ahead = bool(theirs) and is_verbatim(reply.go_ahead, theirs[-1])
    if not (talk.recap_card and _wording(session)) or ((waiting or go_ahead) and talk.recap_edited):
        _post(session, sections)
        return
    if go_ahead and session.status == "active":
        withdraw_offer(session)
        confirm(session, right=True)
        waiting = []
    card = session.cards[talk.recap_card]
    footer = card.sections[-1:] if session.offer else ()
    session.show(card.but(sections=(*sections, _closing(session), *footer)))
    if reworded:
        session.acknowledge(analysis.talk[-1].person, line("I have updated the summary above."))
    for person in waiting:
        stands = line("The summary stands as it is. The record will have people's reasons too.")
        session.reply(person, note(stands))


def _post(session: Session, sections: Iterable[Section]) -> None:
    talk = session.talk
    if talk.recap_card:
        withdraw_offer(session)
        session.show(note(line("This summary has been updated below.")).but(key=talk.recap_card))
    title = _("Changed since you last saw it") if talk.recap_card else _("Where things stand")
    card = Card(title=title, sections=tuple(sections))
    talk.recap, talk.recap_card, talk.recap_edited = "over", "", False
    if _wording(session):
        choices = {"confirm": _("Record them"), "record none": _("Record none")}
        card = card.but(sections=(*card.sections, _closing(session)))
        offer(session, TAG, card, choices, recommended="confirm")
        talk.recap_card = session.offer.card if session.offer else ""
        talk.recap = "open" if len(talk.points) < MOST_REVISED else "over"
    elif card.sections:
        session.show(card)


def _closing(session: Session) -> Section:
    return section(
        line(
            "{name}, shall I record the numbered points? `strike` and a number leaves one out.",
            name=session.people[session.decider],
        )
    )


def confirm(session: Session, *, right: bool) -> None:
    session.talk.recap = "confirmed"
    if not right:
        _record(session, right=False)


def record_once_read(session: Session) -> bool:
    """False while talk is unread: if that changes the summary, it needs confirming again."""
    if session.talk.recap != "confirmed":
        return True
    if waits_for_talk(session):
        return False
    if session.talk.recap_edited:
        _post(session, session.cards[session.talk.recap_card].sections[:-1])
        return False
    _record(session, right=True)
    return True


def _record(session: Session, *, right: bool) -> None:
    card, decider = session.cards[session.talk.recap_card], session.people[session.decider]
    if right:
        outcome = line("{name} confirmed these, apart from any that were struck.", name=decider)
        session.say(line("Recorded. Next I look for what is still open."))
    else:
        outcome = line("{name} recorded none of these.", name=decider)
    session.show(card.but(sections=(*card.sections[:-1], section(outcome, aside=True))))
    session.talk.recap = "over"
    for call in [call for call in session.calls().values() if call.analysis == Recap.name]:
        session.talk.unread[:0] = call.about.talk
        session.drop(call.id)
    for point in session.talk.points:
        if point.state == "to confirm":
            point.state = "stands" if right else "struck"
    points.enter(session)


def ask_disputes(session: Session) -> bool:
    """Those who disagreed vote on these alone. False if there are none."""
    talk = session.talk
    disputes, talk.disputes = talk.disputes[:ROUND_SIZE], talk.disputes[ROUND_SIZE:]
    if disputes:
        sides = {stance.person for dispute in disputes for stance in dispute.stances}
        talk.invited = sorted({*sides, session.decider} - {*session.participants})
        session.participants = sorted({*session.participants, *talk.invited})
        questions = (dispute.question for dispute in disputes)
        ask(session, questions, title=_("Still disputed"), audience="team")
        for asked, dispute in zip(current(session), disputes, strict=True):
            asked.overheard = {stance.person: stance for stance in dispute.stances}
    return bool(disputes)


def end_disputes(session: Session) -> None:
    invited = set(session.talk.invited)
    # Unless the whole session has become a vote in the meantime.
    if not session.options.vote:
        session.participants = [each for each in session.participants if each not in invited]


def _wording(session: Session) -> set[str]:
    return {wording_of(it.entry) for it in session.talk.points if it.state == "to confirm"}


def _take_points(session: Session, analysis: Recap, reply: Recapped) -> list[Section]:
    headings = {
        "agreed": _("Agreed"),
        "decided": _("Decided by {name}", name=session.people[session.decider]),
        "requirement": _("Required"),
        "rejected": _("Rejected"),
        "disputed": _("Disputed"),
        "open": _("Open"),
    }
    session.talk.disputes = []
    left_open = (point for point in reply.points[:MOST_POINTS] if point.status == "open")
    session.progress.unresolved = [clip(point.statement, 300) for point in left_open]
    for old in session.talk.points:
        old.state = "replaced" if old.state == "to confirm" else old.state
    sections = []
    for status, heading in headings.items():
        found = (point for point in reply.points[:MOST_POINTS] if point.status == status)
        lines = (_take_point(session, point, analysis.voices(point)) for point in found)
        if shown := list(filter(None, lines)):
            sections.append(section(spans(bold(heading)), *shown))
    return sections


def _take_point(session: Session, point: Position, voices: Voices) -> Line:
    statement, (first, first_voice) = clip(point.statement, 300), voices[0]
    backers = [said for said, voice in voices if voice.stance == "for"]
    objectors = [said for said, voice in voices if voice.stance == "against"]
    if point.status == "open":
        return spans(f"• {statement} (", *_names(said for said, _voice in voices), ")")
    if point.status == "disputed":
        return spans(f"• {statement} ", *_dispute(session, point, voices))
    entry: Decision | Constraint
    if point.status in ("agreed", "decided"):
        entry = _decision(point, voices)
        against = ("; ", _("against: "), *_names(objectors)) if objectors else ()
        who = (_("for: "), *_names(backers), *against)
    elif point.status == "rejected":
        value = _("Rejected: {idea}", idea=statement)
        authors = ", ".join(said.author for said in objectors)
        argued = ((said, it) for said, it in voices if it.stance == "against" and it.reason)
        why = "; ".join(f"“{it.reason}” ({said.author})" for said, it in argued)
        entry = Constraint(type="scope", value=value, source="user", author=authors, reason=why)
        entry, who = entry.but(link=objectors[0].link), (_("against: "), *_names(objectors))
    else:
        entry = points.requirement(first.author, first_voice.quote, point.statement, first.link)
        statement, who = entry.value, tuple(_names([first]))
    number = _number(session, entry, point.number)
    return spans(code(f"P{number}"), f" {statement} (", *who, ")") if number else ()


def _number(session: Session, entry: Decision | Constraint, claimed: int) -> int:
    """A point keeps its number when it is reworded. 0 if it was struck."""
    known, wording = session.talk.points, normalise(wording_of(entry))
    same = (n for n, old in enumerate(known, 1) if normalise(wording_of(old.entry)) == wording)
    is_free = 0 < claimed <= len(known) and known[claimed - 1].state == "replaced"
    if not (number := next(same, claimed * is_free)):
        known.append(Point(entry=entry, state="to confirm"))
        return len(known)
    old = known[number - 1]
    if old.state == "replaced":
        old.entry, old.state = entry, "to confirm"
    return 0 if old.state == "struck" else number


def _decision(point: Position, voices: Voices) -> Decision:
    votes = tuple(
        Vote(
            person=said.author,
            choice=point.statement if voice.stance == "for" else voice.wants or _("Against"),
            against=voice.stance == "against" and not voice.wants,
            reason=voice.reason,
            words=in_full(voice.quote, said.text),
        )
        for said, voice in voices
    )
    link = next(said.link for said, voice in voices if voice.stance == "for")
    made = points.agreement(point.area, point.statement, votes, link)
    return made if point.status == "agreed" else made.but(rule="decider")


def _dispute(session: Session, point: Position, voices: Voices) -> Iterator[str | Span]:
    """Keep its question, and say who wants what."""
    sides: dict[str, Voices] = {}
    for said, voice in voices:
        sides.setdefault(normalise(voice.wants), []).append((said, voice))
        session.people.setdefault(said.person, said.author)
    question, stances = Question(area=point.area, text=point.statement, tag=TAG, from_talk=True), []
    for index, side in enumerate([*sides.values()][:MOST_SIDES]):
        said, voice = next((it for it in side if it[1].reason), side[0])
        argument = _(
            "{name} argued for it: “{words}”",
            name=said.author,
            words=clip(voice.reason or voice.quote, 200),
        )
        option = Option(label=clip(voice.wants, 150), tradeoff=argument)
        question = question.but(options=(*question.options, option))
        picks = (question.letters[-1],)
        stances += [
            Ballot(person=by.person, at=0, picks=picks, words=words, reason=its.reason)
            for by, its in side
            for words in [in_full(its.quote, by.text)]
        ]
        yield from ("; " * bool(index), f"{option.label} (", *_names(s for s, _v in side), ")")
    session.talk.disputes.append(Dispute(question=question, stances=tuple(stances)))


def _names(remarks: Iterable[Remark]) -> list[str | Span]:
    """Each linked to its message."""
    names = [link(said.author, said.link) for said in remarks]
    more = f" +{len(names) - NAMES_SHOWN}" if len(names) > NAMES_SHOWN else ""
    return [*(part for name in names[:NAMES_SHOWN] for part in (", ", name)), more][1:]
