"""What comes of a model's reading of the talk. Whoever addressed the bot always hears back."""

from collections.abc import Iterable, Iterator

from core.analyses.base import takes
from core.analyses.looking import verified
from core.analyses.prose import DECISION_ID, MOST_COMMANDS, ReadProse
from core.analyses.reading import Agreement, ClaimT, ReadAnswer, Reading, Requirement, View
from core.analyses.situation import in_full, is_verbatim, wording_of
from core.base.people import Utterance
from core.base.words import clip
from core.cards.parts import Card, Span, code, link, section, spans
from core.engine import acting, listening
from core.engine.interpreting import Confirmation
from core.engine.wishes import carry_out
from core.flows import points
from core.locales import _, line
from core.parsing.commands import parse_command
from core.rounds import afterwards, ballots, explaining, proposals, prose, readings
from core.rounds.glossary import learn
from core.rounds.standing import answerable, is_voted_on
from core.state.artifact import Constraint, Vote
from core.state.effects import Begin, Purge
from core.state.events import Said
from core.state.session import Session
from core.state.talk import Point

REPLY_CHARS = 1_200


Wishes = dict[Utterance, list[str]]
"""The commands that each message amounts to."""


@takes(ReadProse)
def _take_reading(session: Session, analysis: ReadProse, reply: Reading) -> None:
    if session.is_doing(Purge):
        return
    acted, before, wishes = False, set(session.cards), Wishes()
    for said, confirm in _claims(session, analysis, reply.confirms):
        acted |= _take_confirmation(session, said, yes=confirm.yes)
    acted |= _take_answers(session, analysis, reply, wishes)
    for said, view in _claims(session, analysis, reply.views):
        # A command says what they want more exactly.
        acted |= _take_view(session, said, view.but(instead="") if reply.commands else view, wishes)
    for said, stated in _claims(session, analysis, reply.requirements):
        acted |= _note(session, said, _requirement(session, said, stated), wishes)
    for said, keep in _claims(session, analysis, reply.keeps):
        if said.person.id == session.decider and keep.point in session.talk.current_points:
            wishes.setdefault(said, []).append(f"keep P{keep.point}")
    for agreed in reply.agreed:
        acted |= _note(session, analysis.talk[-1], _agreement(session, analysis, agreed), wishes)
    if analysis.replies and _stands(session, mention := analysis.talk[0]):
        wishes[mention] = [*reply.commands[:MOST_COMMANDS], *wishes.get(mention, ())]
    for said, commands in wishes.items():
        acted |= carry_out(session, said, commands)
    proposals.unsay_answered(session, before)
    if analysis.batch:
        session.talk.idle_batches = 0 if acted else session.talk.idle_batches + 1
        return
    _respond(session, analysis, reply, acted=acted)
    if (said := analysis.talk[0]).addressed:
        session.insist(before, aloud_to=None if said.form else said.person)


def _claims(
    session: Session, analysis: ReadProse, claims: Iterable[ClaimT]
) -> Iterator[tuple[Utterance, ClaimT]]:
    """Each with its message, in the thread's order, if that message really says it."""
    for claim in sorted(claims, key=lambda claim: claim.message):
        if (said := analysis.source_of(claim)) and _stands(session, said):
            yield said, claim


def _stands(session: Session, said: Utterance) -> bool:
    """False if it has been edited or deleted since."""
    return session.heard.get(said.message, 0) <= said.at


def _take_confirmation(session: Session, said: Utterance, *, yes: bool) -> bool:
    proposal = session.talk.proposals.get(said.person.id)
    if proposal is None or proposal.card != said.asked:
        return False
    if yes and not proposals.takes_a_read_yes(proposal):
        session.tell(
            said.person, line("That cannot be undone. Click Yes, or mention me with just `yes`.")
        )
    else:
        as_typed = Said(person=said.person, text="", at=said.at, guest=said.guest)
        acting.act(session, as_typed, Confirmation(right=yes))
    return True


def _take_answers(session: Session, analysis: ReadProse, reply: Reading, wishes: Wishes) -> bool:
    theirs: dict[str, list[tuple[Utterance, ReadAnswer]]] = {}
    decides = analysis.talk[0].person.id == session.decider
    commanded = _questions_named(session, reply.commands * decides)
    for said, answer in _claims(session, analysis, reply.answers):
        if ruling := _ruling(session, said, answer):
            wishes.setdefault(said, []).extend([ruling] * (answer.number not in commanded))
        elif not (answer.drop or (answer.unsure and answer.number in commanded)):
            theirs.setdefault(said.person.id, []).append((said, answer))
    acted = False
    for person, answers in theirs.items():
        said = answers[0][0]
        to_the_bot = not analysis.batch and (said.addressed or prose.settles_any(session, person))
        if to_the_bot and session.unfinished and not acting.awake(session, said.person):
            acted = True
        elif session.status != "stopped":
            acted |= prose.take_answers(session, answers, overheard=not to_the_bot)
            cast = (session.asked[answer.number].ballots.get(person) for _said, answer in answers)
            goes_on = person == session.decider and not reply.commands
            if goes_on and any(ballot and ballot.at >= said.at for ballot in cast):
                points.let_stand(session, shown_before=said.at)
    return acted


def _questions_named(session: Session, commands: Iterable[str]) -> set[int]:
    named: set[int] = set()
    for command in filter(None, map(parse_command, commands)):
        if command.name in ("overrule", "skip", "ask"):
            named |= {*command.numbers, *ballots.parse_ruling(session, command).picks}
    return named


def _requirement(session: Session, said: Utterance, stated: Requirement) -> Point | None:
    if not prose.is_quotable(session, said) or points.is_old_news(session, said, stated.quote):
        return None
    link = points.link_to_message(session, said.message)
    # One person's word does not undo what several have agreed.
    noted = session.talk.current_points.items()
    requirements = {number: it for number, it in noted if isinstance(it.entry, Constraint)}
    edited = (n for n, it in requirements.items() if points.is_reworded(it, said, stated.quote))
    replaces = stated.replaces if stated.replaces in requirements else next(edited, 0)
    was = wording_of(requirements[replaces].entry) if replaces else ""
    entry = points.requirement(said.person.name, stated.quote, stated.meaning, link, was)
    return Point(entry=entry, messages=(said.message,), replaces=replaces)


def _agreement(session: Session, analysis: ReadProse, agreed: Agreement) -> Point | None:
    """It takes two, and more for it than against."""
    voices, statement = analysis.voices(agreed), clip(agreed.statement.strip(), 300)
    backers = [said for said, voice in voices if not voice.objects]
    stands = all(_stands(session, it) and prose.is_quotable(session, it) for it, _voice in voices)
    if not (stands and len(backers) >= 2 and 2 * len(backers) > len(voices)):
        return None
    votes = tuple(
        Vote(
            person=said.person.name,
            choice=_("Against") if voice.objects else statement,
            against=voice.objects,
            words=in_full(voice.quote, said.text),
        )
        for said, voice in voices
    )
    link = points.link_to_message(session, backers[0].message)
    entry = points.agreement(clip(agreed.area, 60), statement, votes, link)
    replaces = agreed.replaces * (0 < agreed.replaces <= len(session.talk.points))
    return Point(
        entry=entry, messages=tuple(said.message for said, _voice in voices), replaces=replaces
    )


def _note(session: Session, said: Utterance, point: Point | None, wishes: Wishes) -> bool:
    # One yes then covers all that the decider has said, and makes one new version.
    asks_anyway = said.person.id == session.decider and session.status == "finished"
    name = points.note(session, said, point, quietly=asks_anyway) if point else ""
    if name and asks_anyway:
        wishes.setdefault(said, []).append(f"keep {name}")
    return bool(name)


def _ruling(session: Session, said: Utterance, answer: ReadAnswer) -> str:
    """The command that the decider's words amount to, where they are more than a ballot."""
    asked = session.asked[answer.number]
    if said.person.id != session.decider or not asked.answerable:
        return ""
    if answer.drop:
        return f"skip {asked.number}"
    if answer.unsure and len(said.mentions) == 1:
        return f"ask {asked.number} @{said.mentions[0].name}"
    if not (answer.final and is_voted_on(session, asked)):
        return ""
    ballot = readings.ballot_in(session, asked, said, answer)
    if not (ballot.picks or answer.amends):
        ballot = ballot.but(text=answer.own_words * is_verbatim(answer.own_words, said.text))
    if answer.backs and not answer.letters and readings.idea_backed(session, said, answer):
        ballot = ballot.but(text=readings.label_for(asked, answer))
    if not ballot.chooses or " because " in ballot.text:
        return ""
    reason = ballot.reason if answer.own_words and not ballot.text else answer.reason
    because = f" because {reason}" * is_verbatim(reason, said.text)
    choice = f": {asked.wording_of(ballot)}" if ballot.text else "".join(ballot.picks)
    return f"overrule {asked.number}{choice}{because}"


def _take_view(session: Session, said: Utterance, view: View, wishes: Wishes) -> bool:
    """The decider's second thoughts can change a decision. Others' are kept beside it."""
    made = session.progress.decision(view.decision)
    if made is None or not prose.is_quotable(session, said):
        return False
    if said.person.id != session.decider or view.stance != "against":
        theirs = (it.text for it in session.talk.recent if it.person.id == said.person.id)
        earlier = (in_full(view.objection, it) for it in theirs if is_verbatim(view.objection, it))
        words = next(earlier, "") * (view.stance == "against") or in_full(view.quote, said.text)
        return afterwards.keep_view(session, made, said.person, words, view.stance)
    if view.instead.strip():
        wishes.setdefault(said, []).append(f"amend {made.id}: {view.instead}")
    return False


def _respond(session: Session, analysis: ReadProse, reply: Reading, *, acted: bool) -> None:
    (said,) = analysis.talk
    learn(session, reply.terms)
    for asked in answerable(session):
        if asked.number in reply.explain:
            explaining.explain(session, asked, said.person, guest=said.guest)
            acted = True
    if analysis.replies:
        if reply.reply.strip():
            _answer(session, analysis, reply)
            acted = True
        if reply.new_request and not reply.commands and said.message in session.talk.requests:
            session.start(Begin(id=said.message))
            return
        if reply.sum_up and session.talk.is_summing_up:
            listening.overhear(session, said)
            session.talk.due, acted = 0, True
    if acted:
        return
    if (said.expected or said.addressed) and any(
        _stands_by(session, said, it) for it in reply.answers
    ):
        session.tell(said.person, line("Your answer stands, with any reason that you gave."))
    elif (said.expected or reply.unclear) and session.round:
        stand = ballots.left_for(session, said.person.id)
        session.tell(said.person, line("I did not count that as an answer."), stand)
    elif reply.new_request:
        session.tell(said.person, line("That is a new request. Start it with `/clarify`."))
    elif said.addressed:
        session.tell(said.person, line("I don't know. `help` lists what I can do."))


def _stands_by(session: Session, said: Utterance, answer: ReadAnswer) -> bool:
    asked = session.asked[answer.number]
    has_ruled = asked.outcome and asked.outcome.by == said.person.id
    theirs = asked.outcome if has_ruled else asked.ballots.get(said.person.id)
    return bool(theirs and answer.letters and set(answer.letters) <= set(theirs.picks))


def _answer(session: Session, analysis: ReadProse, reply: Reading) -> None:
    said, text = analysis.talk[0], clip(reply.reply.strip(), REPLY_CHARS)
    facts = verified(reply.sources, analysis.briefing.project) if not said.guest else ()
    sources: list[Span] = [code(place) for place in dict.fromkeys(fact.place for fact in facts)]
    for made in map(session.progress.decision, dict.fromkeys(DECISION_ID.findall(text))):
        if made and made.link:
            sources.append(link(made.id, made.link))
    named = (old for old in analysis.briefing.earlier if old.name in text and old.link)
    sources += (link(old.name, old.link) for old in named)
    sections = [section(spans(text))]
    if sources:
        listed = [part for source in sources for part in (", ", source)][1:]
        sections.append(section(spans(_("Sources: "), *listed), aside=True))
    card = Card(sections=tuple(sections), passing=True)
    if said.form:
        card = card.but(only_for=said.person, confidential=session.options.blind)
    else:
        listening.remember_reply(session, text, said)
    session.show(card)
