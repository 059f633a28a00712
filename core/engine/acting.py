"""The one place where what people mean is checked and carried out."""

import re
from collections.abc import Callable

from core.answers import Parsed
from core.base.limits import ATTACHMENTS
from core.base.people import Attachment, Person, Remark
from core.base.words import clip
from core.cards.parts import Line, note
from core.engine import answering, commands, forgetting, listening
from core.engine.interpreting import Choice, Confirmation, Edit, Files, Intent, Lapsed, Reason, Talk
from core.flows import ending, points
from core.flows.stages import flow_in_charge
from core.locales import line
from core.parsing.commands import COMMANDS, Command, parse_command
from core.parsing.talk import looks_like_answer
from core.rounds import ballots, comparing, proposals, prose, steering
from core.rounds.asking import withdraw_offer
from core.rounds.standing import answerable
from core.state import lifecycle
from core.state.effects import Gather, Purge
from core.state.events import Said
from core.state.permissions import may, permit
from core.state.session import Session

REMARKS_KEPT = 200
REMARK_CHARS = 4_000
"""More than a prompt gives to all the talk together."""
MOST_CARDS = 1_000
_BEGINS_AN_AMENDMENT = re.compile(r"amend d-?\d", re.IGNORECASE)
"""It is meant for the bot, even where the rest is not in the command's form."""

HANDLERS: dict[str, Callable[[Session, Said, Command], None]] = {
    "accept": steering.accept,
    "pick": steering.pick,
    "done": steering.done,
    "stay": steering.stay,
    "separate": steering.separate,
    "take back": commands.take_back,
    "deadline": commands.set_deadline,
    "strike": points.rule_on,
    "keep": points.rule_on,
    "compare": comparing.compare,
    "explain": steering.explain,
    "ask": steering.hold,
    "close": steering.close,
    "skip": steering.skip,
    "with": steering.call_vote,
    "team": steering.call_vote,
    "enough": commands.enough,
    "wrap up": commands.enough,
    "resume": commands.resume,
    "stop": commands.stop,
    "status": commands.status,
    "help": commands.show_help,
    "retry": commands.retry,
    "decider": commands.hand_over,
    "undo": commands.undo,
    "correct": commands.correct,
    "amend": answering.amend,
    "more": commands.ask_more,
    "overrule": answering.overrule,
    "forget": forgetting.begin,
    "export": ending.export_as,
    "send": ending.hand_off,
}


def act(session: Session, said: Said, intent: Intent) -> None:
    if said.person.id == session.decider and _goes_on(session, intent):
        points.let_stand(session)
    answering.moves_on(session, said)
    match intent:
        case Reason():
            answering.give_reason(session, said)
        case Command():
            _obey(session, said, intent)
        case Parsed() if awake(session, said.person):
            if not session.options.blind:
                listening.remember(session, listening.utterance(session, said))
            answering.answer(session, said, intent)
        case Choice() if permit(session, said, "steer"):
            _choose(session, said, intent)
        case Confirmation():
            _confirm(session, said, right=intent.right)
        case Lapsed():
            session.tell(said.person, _why_not_waiting(session, said))
        case Files():
            _read_files(session, said, intent.files)
        case Talk():
            _talk(session, said, intent)
        case Edit() if session.unfinished:
            ballots.take_edit(session, said)


def _why_not_waiting(session: Session, said: Said) -> Line:
    """Where such questions cannot be private, a colleague's stands right beside one's own."""
    for person, proposal in session.talk.proposals.items():
        if proposal.card == said.card and person != said.person.id:
            return line("That question is for {name}.", name=session.people[person])
    return line("I am not waiting for a yes or no from you there.")


def _goes_on(session: Session, intent: Intent) -> bool:
    """Talk may be an objection, so only an answer or a step forward lets a requirement stand."""
    if isinstance(intent, Command):
        return intent.name in ("accept", "close", "enough", "wrap up", "done", "skip", "overrule")
    if intent == Confirmation(right=True):
        # Its commands speak for themselves, and one of them may be a strike.
        return not session.talk.proposals[session.decider].commands
    return isinstance(intent, Parsed | Choice)


def _confirm(session: Session, said: Said, *, right: bool) -> None:
    person = said.person.id
    proposal, lapsed = session.talk.proposals[person], proposals.has_lapsed(session, person)
    read = proposals.ballots_of(session, person)
    proposals.drop(session, person)
    if (card := session.cards.get(proposal.card)) and proposal.commands and not card.only_for:
        # A colleague asked for it, and looks here for the answer.
        answer = line("✓ {name} agreed.", name=said.person.name) if right and not lapsed else ()
        answer = answer or line("{name} left it as it was.", name=said.person.name)
        session.show(note(*card.sections[0].lines[:-1], answer).but(key=card.key))
    if not right:
        prose.refuse_reading(session, said.person, read)
    elif lapsed:
        act(session, said, Lapsed())
    else:
        if read and awake(session, said.person):
            answering.take(session, said, read)
        as_typed = said.but(card="", mentions=proposal.mentions, message=proposal.message)
        wanted = filter(None, map(parse_command, proposal.commands))
        for command in sorted(wanted, key=turn_of):
            if not session.is_doing(Purge):
                act(session, as_typed, command)


def turn_of(command: Command) -> int:
    """A strike comes first, since other steps let a point stand. The last would block the rest."""
    last = ("amend", "keep", "accept", "close", "wrap up", "stop", "decider")
    return last.index(command.name) + 1 if command.name in last else -(command.name == "strike")


def _obey(session: Session, said: Said, command: Command) -> None:
    spec = COMMANDS[command.name]
    if not permit(session, said, spec.action):
        return
    if (
        command == Command("accept")
        and session.offer
        and session.offer.recommended
        and not said.card
    ):
        act(session, said, Choice(words=session.offer.recommended))
        return
    changes_in_place = bool(command.answer) and session.status == "active"
    if spec.needs == "finished" and session.status != "finished" and not changes_in_place:
        session.tell(said.person, line("That works once the session has finished."))
    elif spec.needs not in ("anything", "finished") and not session.unfinished:
        session.tell(said.person, line("This session has finished. `amend` reopens a decision."))
    elif spec.grows and len(session.cards) > MOST_CARDS:
        session.tell(said.person, line("This session has grown too long. Please start a new one."))
    elif spec.needs in ("active", "round") and not awake(session, said.person):
        return
    elif spec.needs == "round" and not _round_is_open(session, said):
        session.tell(said.person, line("No question is open just now. `status` says why."))
    elif spec.action in ("answer", "look") or session.serve(said.person):
        HANDLERS[command.name](session, said, command)


def _round_is_open(session: Session, said: Said) -> bool:
    """A second click on a closed round's button must not act on the round after it."""
    if session.round is None:
        return False
    return not said.card or any(sheet.key == said.card for sheet in session.round.sheets)


def awake(session: Session, person: Person) -> bool:
    if session.status == "paused":
        lifecycle.change(session, "resumed")
    elif session.status == "stopped":
        session.tell(person, line("This session is stopped. `resume` continues it."))
    return session.status != "stopped"


def _choose(session: Session, said: Said, choice: Choice) -> None:
    if not (choice.words or choice.text):
        session.tell(said.person, line("Then tell me what should be different."))
    elif offer := session.offer:
        withdraw_offer(session)
        # A click shows that they are looking at the card as it now stands.
        session.talk.recap_edited &= not said.card
        flow_in_charge(session).chosen(session, offer.tag, choice.words, choice.text)


def _talk(session: Session, said: Said, talk: Talk) -> None:
    """Talk is kept for the next prompt, and read: at once if its writer waits for that."""
    person, text, active = said.person.id, talk.text.strip(), session.status == "active"
    addressed = talk.own and bool(said.addressed or said.card or _BEGINS_AN_AMENDMENT.match(text))
    if not text:
        if addressed and not (said.attachments or said.forwarded):
            _obey(session, said, Command("status"))
        return
    # What is written in a blind vote's form is a ballot, and no remark.
    secret = bool(said.card) and session.options.blind
    known = [it for it in session.talk.recent if said.edited and it.message == said.message]
    if active and _informs(session, said) and not (secret or known):
        discussion = session.material.discussion
        kept = Remark(author=said.person.name, text=clip(talk.text, REMARK_CHARS))
        link = points.link_to_message(session, said.message)
        discussion.append(kept.but(message=said.message, person=person * talk.own, link=link))
        del discussion[:-REMARKS_KEPT]
    if not talk.own:
        return
    heard = listening.utterance(session, said)
    if known:
        heard = heard.but(numbers=known[0].numbers, edited=True)
    elif not said.card:
        listening.remember(session, heard)
    settles = active and prose.settles_any(session, person)
    # Naming an option in passing is no attempt at an answer, unless it would settle the question.
    meant = talk.doubtful and (addressed or settles or looks_like_answer(text))
    heard = heard.but(
        addressed=addressed, expected=bool(answerable(session) and (said.card or meant))
    )
    if addressed or settles or heard.expected:
        needed = session.talk.recalled if session.talk.waiting or not said.earlier else ()
        session.talk.recalled = (*needed, *(old for old in said.earlier if old not in needed))
        if listening.read_now(session, heard) and said.request:
            session.talk.requests[said.message] = said.request
    elif listening.is_worth_reading(session, heard):
        listening.overhear(session, heard)


def _informs(session: Session, said: Said) -> bool:
    return session.material.project is None or may(session, said, "inform")


def _read_files(session: Session, said: Said, files: tuple[Attachment, ...]) -> None:
    decides = said.person.id == session.decider
    names = clip(", ".join(file.name for file in files), 300)
    if session.status != "active":
        if said.addressed:
            text = line("I read files only while a session runs, so not {names}.", names=names)
            session.tell(said.person, text)
    elif not (said.addressed or decides):
        text = line("I have not read {names}. Mention me with it if I should.", names=names)
        session.tell(said.person, text)
    elif not _informs(session, said):
        permit(session, said, "inform")
    elif session.material.attachments + len(files) > ATTACHMENTS:
        session.tell(said.person, line("A session takes at most {limit} files.", limit=ATTACHMENTS))
    else:
        session.material.attachments += len(files)
        session.start(Gather(id=f"gather-{session.material.attachments}", attachments=files))
