"""Working out what a message is: a command, an answer, a reply to an offer, or talk."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from core.answers import Parsed
from core.base.limits import ATTACHMENTS, VOTERS
from core.base.people import Remark
from core.base.words import clip
from core.engine import answering, commands, forgetting, restoring
from core.flows import ending
from core.flows.modes import main_flow
from core.flows.stages import flow_in_charge
from core.locales import _, line
from core.parsing.commands import Command, bare, parse_command, peel_commands
from core.rounds import ballots, prose, steering
from core.rounds.asking import withdraw_offer
from core.rounds.standing import answerable, waited_for
from core.state import lifecycle
from core.state.effects import Gather, Purge
from core.state.events import Said
from core.state.permissions import Action, may, permit
from core.state.session import Session

REMARKS_KEPT = 200
REMARK_CHARS = 4_000
"""More than a prompt gives to all the talk together."""
MESSAGES_REMEMBERED = 2_000
DELETED = 1e18
"""Later than any version of a message."""
MOST_PEOPLE = 3 * VOTERS
MOST_CARDS = 1_000
_OWN_WORDS = re.compile(r"(\d{1,4}): (.+)", re.DOTALL)
_DISAGREES = ("no", "nope", "not quite", "wrong", "不", "不对", "否")
_AGREES = re.compile(
    r"(?:(?:yes|ok(?:ay)?|sure|fine|right|correct|lgtm|(?:looks|sounds|all) (?:good|right|fine)"
    r"|(?:it |that )?matches|that's (?:right|correct)|好的?|可以|没问题)[, ]*)+"
)


@dataclass(frozen=True)
class Handler:
    run: Callable[[Session, Said, Command], None]
    needs: Literal["anything", "unfinished", "active", "round", "finished"]
    action: Action


HANDLERS = {
    "accept": Handler(steering.accept, "round", "answer"),
    "accept_some": Handler(steering.accept, "round", "answer"),
    "pick": Handler(steering.pick, "round", "answer"),
    "done": Handler(steering.done, "round", "answer"),
    "explain": Handler(steering.explain, "round", "look"),
    "ask": Handler(steering.hold, "round", "steer"),
    "close": Handler(steering.close, "round", "steer"),
    "skip": Handler(steering.skip, "round", "steer"),
    "with": Handler(steering.call_vote, "active", "steer"),
    "team": Handler(steering.call_vote, "active", "steer"),
    "enough": Handler(commands.enough, "active", "steer"),
    "resume": Handler(commands.resume, "unfinished", "wake"),
    "stop": Handler(commands.stop, "unfinished", "steer"),
    "status": Handler(commands.status, "anything", "look"),
    "help": Handler(commands.show_help, "anything", "look"),
    "retry": Handler(commands.retry, "anything", "retry"),
    "decider": Handler(commands.hand_over, "anything", "look"),
    "overrule": Handler(answering.overrule, "anything", "steer"),
    "undo": Handler(commands.undo, "anything", "steer"),
    "correct": Handler(commands.correct, "anything", "steer"),
    "forget": Handler(forgetting.begin, "anything", "forget"),
    "export": Handler(ending.export_as, "finished", "look"),
    "amend": Handler(commands.amend, "finished", "steer"),
    "send": Handler(ending.hand_off, "finished", "send"),
}
_GROWS = ("undo", "correct", "amend", "decider")


def hear(session: Session, said: Said) -> None:
    if session.options.mode == "bind" or not _is_news(session, said):
        return
    if said.deleted:
        _take_deletion(session, said)
        return
    if not _note_presence(session, said):
        return
    if session.is_doing(Purge):
        if said.text == "retry":
            commands.retry(session, said, Command("retry"))
        return
    if restoring.is_lost_card(session, said.card):
        session.tell(said.person, line("That card is newer than my backup. See `status`."))
        return
    if said.edited:
        if session.unfinished:
            ballots.take_edit(session, said)
            if answerable(session) and ballots.parse(session, said.text).doubtful:
                prose.read(session, said, expected=True)
        return
    command = parse_command(said.text)
    if said.attachments:
        _read_attachments(session, said)
    if said.forwarded:
        _keep(session, said, _("Forwarded: {text}", text=said.forwarded))
    if _takes_offer(session, said, command) or _confirms_reading(session, said, command):
        return
    if main_flow(session).heard(session, said):
        return
    if command and command.name in HANDLERS and not _is_a_sentence(said, command):
        _obey(session, said, command)
    elif not _answers(session, said):
        _talk(session, said)


def _is_news(session: Session, said: Said) -> bool:
    """A message may come twice: live, and from a reading of the thread."""
    if not said.message:
        return True
    if session.heard.get(said.message, -1) >= said.at and not said.deleted:
        return False
    session.heard[said.message] = DELETED if said.deleted else said.at
    if len(session.heard) > MESSAGES_REMEMBERED:
        oldest = session.heard.pop(next(iter(session.heard)))
        session.heard_since = max(session.heard_since, oldest if oldest != DELETED else 0)
    return True


def _take_deletion(session: Session, said: Said) -> None:
    material = session.material
    material.discussion = [kept for kept in material.discussion if kept.message != said.message]
    if session.round and any(b.message == said.message for _n, b in session.round.reading):
        prose.drop_reading(session)
    ballots.take_deletion(session, said.message)


def _is_a_sentence(said: Said, command: Command) -> bool:
    """`With @bob on leave this may slip` calls no vote, and `Correct.` is agreement."""
    if command.name == "correct":
        return not command.rest and not said.text.strip().endswith((":", "："))
    if command.name not in ("with", "decider") or not said.mentions:
        return False
    rest = command.rest
    for name in sorted((bare(person.name) for person in said.mentions), key=len, reverse=True):
        rest = rest.replace(f"@{name}", " ")
    return bool(set(re.findall(r"\w+", rest)) - {"and", "和", "me", "too"})


def _note_presence(session: Session, said: Said) -> bool:
    """False for one person too many."""
    decides = said.person.id == session.decider
    if said.person.id not in session.people and len(session.people) >= MOST_PEOPLE:
        return False
    # Only the decider's mentions can give anybody a part.
    for person in (*(said.mentions[:VOTERS] if decides else ()), said.person):
        if len(session.people) < MOST_PEOPLE or person.id in session.people:
            session.people[person.id] = person.name
    session.last_actor, session.active_at = said.person.id, session.now
    session.unreachable = ""
    if decides:
        session.decider_seen_at = session.now
    return True


def _obey(session: Session, said: Said, command: Command) -> None:
    handler = HANDLERS[command.name]
    if not permit(session, said, handler.action):
        return
    if handler.needs == "finished" and session.status != "finished":
        session.tell(said.person, line("That works once the session has finished."))
    elif handler.needs not in ("anything", "finished") and not session.unfinished:
        session.tell(
            said.person, line("This session has finished. `amend D-001` reopens a decision.")
        )
    elif command.name in _GROWS and len(session.cards) > MOST_CARDS:
        session.tell(said.person, line("This session has grown too long. Please start a new one."))
    elif handler.needs in ("active", "round") and not _awake(session, said):
        return
    elif handler.needs == "round" and not _round_is_open(session, said):
        session.tell(said.person, line("No question is open just now. `status` says why."))
    elif handler.action in ("answer", "look") or session.serve(said.person):
        handler.run(session, said, command)


def _round_is_open(session: Session, said: Said) -> bool:
    """A second click on a closed round's button must not act on the round after it."""
    if session.round is None:
        return False
    return not said.card or any(sheet.key == said.card for sheet in session.round.sheets)


def _awake(session: Session, said: Said) -> bool:
    if session.status == "paused":
        lifecycle.change(session, "resumed")
    elif session.status == "stopped":
        session.tell(said.person, line("This session is stopped. `resume` continues it."))
    return session.status != "stopped"


def _answers(session: Session, said: Said) -> bool:
    if not session.asked:
        return False
    rest, peeled = peel_commands(said.text)
    parsed = ballots.parse(session, rest)
    if parsed.doubtful and said.card and (form := _OWN_WORDS.fullmatch(said.text)):
        # The form under one question says what the text is.
        parsed = Parsed(free_text={int(form[1]): form[2]} if int(form[1]) in session.asked else {})
    if parsed.doubtful and answerable(session) and not session.offer:
        if _awake(session, said):
            _keep(session, said, said.text)
            prose.read(session, said, expected=True)
        return True
    if parsed.is_talk and (rest or not peeled):
        return False
    if session.offer and not session.round and not parsed.picks:
        return False
    if _awake(session, said):
        answering.answer(session, said, parsed)
        for command in peeled:
            _obey(session, said, command)
    return True


def _takes_offer(session: Session, said: Said, command: Command | None) -> bool:
    offer, words = session.offer, bare(said.text)
    if offer is None or session.status != "active":
        return False
    if (command and command.name in ("accept", "yes")) or _AGREES.fullmatch(words):
        words = offer.recommended
    if words not in offer.words or said.card not in ("", offer.card):
        return False
    if permit(session, said, "steer"):
        withdraw_offer(session)
        flow_in_charge(session).chosen(session, offer.tag, words, "")
    return True


def _confirms_reading(session: Session, said: Said, command: Command | None) -> bool:
    if not (command and command.name in ("yes", "no", "accept")):
        return False
    if not prose.awaits_yes_from(session, said.person.id) or (
        said.card and command.name == "accept"
    ):
        return False
    prose.confirm_reading(session, right=command.name != "no")
    return True


def _talk(session: Session, said: Said) -> None:
    """Talk is kept for the next prompt and gets no reply, unless it may be an answer."""
    if session.status == "paused" and (said.addressed or said.card):
        lifecycle.change(session, "resumed")
    if session.status != "active" or not said.text.strip():
        if said.addressed and session.status == "finished":
            session.tell(said.person, line("This session has finished. `help` lists what works."))
        return
    offer, person = session.offer, said.person.id
    if offer and offer.takes_text and person == session.decider and bare(said.text) in _DISAGREES:
        session.tell(said.person, line("Then tell me what should be different."))
        return
    if offer and offer.takes_text and person == session.decider:
        withdraw_offer(session)
        flow_in_charge(session).chosen(session, offer.tag, "", said.text)
        return
    _keep(session, said, said.text)
    held = any(asked.held_for == person for asked in answerable(session))
    if answerable(session) and (person == session.decider or held or said.addressed or said.card):
        prose.read(session, said, expected=bool(said.card))
    elif offer and said.addressed and person in waited_for(session):
        session.tell(said.person, line("Reply with {ways}.", ways=" / ".join(offer.words)))


def _keep(session: Session, said: Said, text: str) -> None:
    """For the next prompt. What is written in a blind vote's form is a ballot, and no remark."""
    if _informs(session, said) and not (said.card and session.options.blind):
        discussion = session.material.discussion
        remark = Remark(author=said.person.name, text=clip(text, REMARK_CHARS))
        discussion.append(remark.but(message=said.message))
        del discussion[:-REMARKS_KEPT]


def _informs(session: Session, said: Said) -> bool:
    return session.material.project is None or may(session, said, "inform")


def _read_attachments(session: Session, said: Said) -> None:
    files, decides = said.attachments, said.person.id == session.decider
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
