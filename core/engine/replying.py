"""What comes of a model's reading of the talk. Whoever addressed the bot always hears back."""

import re
from collections.abc import Iterator

from core.analyses.base import takes
from core.analyses.looking import verified
from core.analyses.prose import DECISION_ID, MOST_COMMANDS, ReadAnswer, Reading, ReadProse, View
from core.analyses.situation import wording_of
from core.base.people import Person, Utterance
from core.base.words import clip, normalise
from core.cards.parts import Card, Line, Span, code, link, section, spans
from core.engine import acting, listening
from core.engine.commands import cuts_the_vote_short
from core.flows import ending, points
from core.locales import _, line
from core.parsing.commands import COMMANDS, HARMLESS, Command, parse_command
from core.rounds import afterwards, ballots, explaining, proposals, prose
from core.rounds.glossary import learn
from core.rounds.standing import answerable
from core.state.effects import Begin, Purge
from core.state.events import Said
from core.state.permissions import permit
from core.state.session import Session
from core.state.talk import Proposal

REPLY_CHARS = 1_200


@takes(ReadProse)
def _take_reading(session: Session, analysis: ReadProse, reply: Reading) -> None:
    if session.is_doing(Purge):
        return
    theirs: dict[str, list[tuple[Utterance, ReadAnswer]]] = {}
    wishes: dict[Utterance, list[str]] = {}
    for answer in sorted(reply.answers, key=lambda answer: answer.message):
        if not ((said := analysis.source_of(answer)) and _stands(session, said)):
            continue
        if not answer.drop:
            theirs.setdefault(said.person.id, []).append((said, answer))
        elif said.person.id == session.decider and session.asked[answer.number].answerable:
            wishes.setdefault(said, []).append(f"skip {answer.number}")
    acted, before = False, set(session.cards)
    for person, answers in theirs.items():
        said = answers[0][0]
        to_the_bot = not analysis.batch and (said.addressed or prose.settles_any(session, person))
        if to_the_bot and session.unfinished and not acting.awake(session, said.person):
            acted = True
        elif session.status != "stopped":
            acted |= prose.take_answers(session, answers, overheard=not to_the_bot)
    for view in reply.views:
        if (said := analysis.source_of(view)) and _stands(session, said):
            # A command says what they want more exactly.
            view = view.but(instead="") if reply.commands else view
            acted |= _take_view(session, said, view, wishes)
    for stated in reply.requirements:
        if not ((said := analysis.source_of(stated)) and _stands(session, said)):
            continue
        # One yes then covers all that the decider has said, and makes one new version.
        asks_anyway = said.person.id == session.decider and session.status == "finished"
        if name := points.note_requirement(session, said, stated.quote, quietly=asks_anyway):
            acted = True
            wishes.setdefault(said, []).extend([f"keep {name}"] * asks_anyway)
    if analysis.replies and _stands(session, mention := analysis.talk[0]):
        wishes[mention] = [*reply.commands[:MOST_COMMANDS], *wishes.get(mention, ())]
    for said, commands in wishes.items():
        acted |= _carry_out(session, said, commands)
    if acted and session.status == "finished":
        ending.refresh(session)
    if analysis.batch:
        session.talk.idle_batches = 0 if acted else session.talk.idle_batches + 1
    else:
        _respond(session, analysis, reply, acted=acted)
        if analysis.talk[0].addressed:
            session.insist(before)


def _stands(session: Session, said: Utterance) -> bool:
    """False if it has been edited or deleted since."""
    return session.heard.get(said.message, 0) <= said.at


def _take_view(
    session: Session, said: Utterance, view: View, wishes: dict[Utterance, list[str]]
) -> bool:
    """The decider's second thoughts can change a decision. Others' are kept beside it."""
    if (made := session.progress.decision(view.decision)) is None:
        return False
    if said.person.id != session.decider or view.agrees:
        return afterwards.keep_view(session, made, said, view.quote, agrees=view.agrees)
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
    if (said.expected or reply.unclear) and session.round:
        stand = ballots.where_things_stand(session)
        session.tell(said.person, line("I did not count that as an answer."), stand)
    elif reply.new_request:
        session.tell(said.person, line("That is a new request. Start it with `/clarify`."))
    elif said.addressed:
        session.tell(said.person, line("I don't know. `help` lists what I can do."))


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


def _carry_out(session: Session, said: Utterance, typed: list[str]) -> bool:
    """As if the person had typed these commands, after a yes for any that is hard to take back."""
    parsed = ((text.strip(), parse_command(text)) for text in typed[: 2 * MOST_COMMANDS])
    commands = {text: it for text, it in parsed if it and not _grants_permission(session, it)}
    people = (*said.mentions, *map(session.person, session.people))
    as_typed = Said(person=said.person, text="", at=said.at, guest=said.guest, addressed=True)
    to_confirm = {}
    for text, command in commands.items():
        if command.name in HARMLESS and not cuts_the_vote_short(session, command):
            acting.act(session, as_typed.but(mentions=named_in(text, people)), command)
        elif permit(session, as_typed, COMMANDS[command.name].action):
            to_confirm[text] = command
    if to_confirm:
        proposal = Proposal(
            commands=tuple(to_confirm),
            mentions=named_in(" ".join(to_confirm), people),
            message=said.message,
            at=said.at,
        )
        shown = (spans(code(text), *_effect(session, it)) for text, it in to_confirm.items())
        lines = (line("I read that as:"), *shown, line("Shall I? Reply `yes` or `no`."))
        proposals.propose(session, said.person, proposal, *lines)
    return bool(commands)


def named_in(text: str, people: tuple[Person, ...]) -> tuple[Person, ...]:
    """The longest name first, so that `@Ann Lee` is not also Ann. Of namesakes, the first."""
    rest, found = normalise(text), []
    for person in sorted(people, key=lambda person: -len(person.name)):
        without = re.sub(rf"@{re.escape(normalise(person.name))}(?!\w)", " ", rest)
        if without != rest:
            rest = without
            found.append(person)
    return tuple(found)


def _grants_permission(session: Session, command: Command) -> bool:
    if command.name == "overrule":
        parsed = ballots.parse(session, command.rest)
        numbers = (*parsed.picks, *parsed.free_text)
        return any(session.asked[number].question.authority for number in numbers)
    return False


def _effect(session: Session, command: Command) -> Line:
    """What a yes would do, for somebody who has never seen the command."""
    about = "; ".join(_subjects(session, command))
    what = {
        "accept": _("take the recommended answers"),
        "close": _("count the votes now"),
        "deadline": _("end the vote earlier than it would"),
        "skip": _("leave this out"),
        "overrule": _("settle this"),
        "amend": _("change this decision"),
        "undo": _("clear the latest answers"),
        "enough": _("ask no more than I must"),
        "correct": _("read the request again"),
        "forget": _("delete this session and its decisions"),
        "send": _("send the record out"),
    }.get(command.name, "")
    described = ": ".join(filter(None, (what, about)))
    return spans(described and f" – {clip(described, 400)}")


def _subjects(session: Session, command: Command) -> Iterator[str]:
    if command.name == "overrule":
        parsed = ballots.parse(session, command.rest)
        for number in (*parsed.picks, *parsed.free_text):
            question = session.asked[number].question
            yield f"{question.area} {question.labels(parsed.picks.get(number, ()))}".strip()
    for number in command.numbers:
        if command.name == "amend":
            if made := session.progress.decision(f"D-{number:03}"):
                yield f"{made.area} ({made.choice})"
        elif command.name in ("keep", "strike"):
            yield from (wording_of(it.entry) for it in session.talk.points[number - 1 : number])
        elif number in session.asked:
            yield session.asked[number].question.area
