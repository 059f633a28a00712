"""Requests in plain words, which a model has put as commands."""

import re
from collections.abc import Iterator
from dataclasses import replace

from core.analyses.prose import MOST_COMMANDS
from core.analyses.situation import is_verbatim, wording_of
from core.base.limits import ROUND_SIZE
from core.base.people import Person, Utterance
from core.base.words import clip, normalise
from core.cards.parts import Line, code, spans
from core.engine import acting
from core.engine.commands import cuts_the_vote_short
from core.locales import _, line
from core.parsing.commands import COMMANDS, HARMLESS, Command, parse_command
from core.rounds import ballots, proposals
from core.rounds.standing import is_blind, is_vote, names_of, on_the_ballot, rulings_to_confirm
from core.state.events import Said
from core.state.permissions import may, permit
from core.state.session import Session
from core.state.talk import Proposal

PASSED_ON = ("deadline", "skip", "close", "wrap up", "amend", "strike", "keep")
"""What anybody may ask the decider for."""
MOST_WISHES = MOST_COMMANDS + 2 * ROUND_SIZE
"""One message may rule on a whole round, and keep as many points."""


def carry_out(session: Session, said: Utterance, typed: list[str]) -> bool:
    """As if the person had typed these commands, after a yes for any that is hard to take back."""
    texts = (_with_own_reason(session, said, text.strip()) for text in typed[:MOST_WISHES])
    parsed = [(text, it) for text in texts if (it := parse_command(text))]
    parsed.sort(key=lambda each: acting.turn_of(each[1]))
    commands = {text: it for text, it in parsed if not _grants_permission(session, it)}
    people = (*said.mentions, *map(session.person, session.people))
    as_typed = Said(person=said.person, text="", at=said.at, guest=said.guest, addressed=True)
    to_confirm, to_pass_on, is_secret = {}, {}, said.form and session.options.blind
    for text, command in commands.items():
        action = COMMANDS[command.name].action
        if not (may(session, as_typed, action) or is_secret) and _can_pass_on(session, command):
            # The decider would stand as the author of the reason.
            to_pass_on[_without_reason(text, command.reason)] = replace(command, reason="")
        elif _needs_no_yes(session, command):
            named = named_in(text, people)
            acting.act(session, as_typed.but(mentions=named), command)
            if command.name == "with" and 0 < len(named) < text.count("@"):
                names = ", ".join(person.name for person in named)
                missed = line("I know only {names}. Mention the others.", names=names)
                session.tell(said.person, missed)
        elif permit(session, as_typed, action):
            to_confirm[text] = command
    proposal = Proposal(message=said.message, at=said.at)
    if to_confirm:
        theirs = proposal.but(
            commands=tuple(to_confirm),
            described=tuple(_described(session, to_confirm)),
            mentions=named_in(" ".join(to_confirm), people),
        )
        proposals.ask(session, said.person, theirs)
        if session.round and rulings_to_confirm(session):
            # They are pinged anew if the count comes to wait for their yes.
            session.round.notified.pop(session.decider, None)
    if to_pass_on:
        decider = session.person(session.decider)
        lines = (
            line("{name} asks:", name=said.person.name),
            *_described(session, to_pass_on),
            line("Only the decider, {name}, can do that.", name=decider.name),
        )
        # They have not asked for this, so no `yes` of theirs to a colleague may grant it.
        asked = proposal.but(commands=tuple(to_pass_on), passed_on=True, fresh=False)
        proposals.propose(session, decider, asked, *lines, private=False)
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


def _with_own_reason(session: Session, said: Utterance, text: str) -> str:
    """A reason goes on record as a quotation, so one that the model has reworded is left out."""
    reason = command.reason if (command := parse_command(text)) else ""
    theirs = (it.text for it in (said, *session.talk.recent) if it.person.id == said.person.id)
    if not reason or any(is_verbatim(reason, message) for message in theirs):
        return text
    return _without_reason(text, reason)


def _without_reason(text: str, reason: str) -> str:
    return text.removesuffix(reason).rstrip().removesuffix(" because")


def _needs_no_yes(session: Session, command: Command) -> bool:
    if session.talk.is_summing_up and command.name in ("accept", "strike", "keep"):
        # The summary is itself what is shown back.
        return True
    return command.name in HARMLESS and not cuts_the_vote_short(session, command)


def _can_pass_on(session: Session, command: Command) -> bool:
    """Never in the place of a question that the decider has yet to answer."""
    is_free = session.decider not in session.talk.proposals
    return (
        command.name in PASSED_ON
        and is_free
        and (session.round is not None or COMMANDS[command.name].needs in ("anything", "finished"))
    )


def _grants_permission(session: Session, command: Command) -> bool:
    if command.name == "overrule":
        parsed = ballots.parse_ruling(session, command)
        numbers = (*parsed.picks, *parsed.free_text)
        return any(session.asked[number].question.authority for number in numbers)
    return False


def _described(session: Session, commands: dict[str, Command]) -> Iterator[Line]:
    """What a yes would do, for somebody who has never seen the command."""
    for text, command in commands.items():
        sooner = cuts_the_vote_short(session, command)
        what = {
            "accept": _("take the recommended answers"),
            "close": _("count the votes now"),
            "deadline": _("end the vote earlier than it would") if sooner else _("give more time"),
            "skip": _("leave this out"),
            "overrule": _("settle this"),
            "amend": _("change this decision"),
            "keep": _("add this to the record"),
            "undo": _("clear the latest answers"),
            "enough": _("ask no further rounds"),
            "wrap up": _("count the answers so far, and write the record"),
            "strike": _("take this off the record"),
            "correct": _("start again from this correction"),
            "decider": _("hand the deciding over"),
            "forget": _("delete this session and its decisions"),
            "send": _("send the record out"),
        }.get(command.name, "")
        subjects = "; ".join(_subjects(session, command)) or command.rest
        effect = clip(": ".join(filter(None, (what, subjects))), 1_000)
        reason = command.reason and _(" because “{reason}”", reason=clip(command.reason, 300))
        yield spans(effect, reason) if what else spans(code(text))


def _subjects(session: Session, command: Command) -> Iterator[str]:
    if command.name in ("close", "wrap up") and is_vote(session) and not is_blind(session):
        if names := names_of(session, {p for it in on_the_ballot(session) for p in it.overheard}):
            yield _("without what {names} said and did not confirm", names=names)
        return
    if command.name == "overrule":
        parsed = ballots.parse_ruling(session, command)
        for number in (*parsed.picks, *parsed.free_text):
            question = session.asked[number].question
            answer = question.labels(parsed.picks.get(number, ())) or parsed.free_text[number]
            yield f"{question.area} → {answer}"
        return
    for number in command.numbers:
        if command.name == "amend":
            if made := session.progress.decision(f"D-{number:03}"):
                yield f"{made.area} → {command.answer}" if command.answer else made.area
        elif command.name in ("keep", "strike"):
            yield from (wording_of(it.entry) for it in session.talk.points[number - 1 : number])
        elif number in session.asked:
            yield session.asked[number].question.area
