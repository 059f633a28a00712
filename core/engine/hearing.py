"""Working out what a message is: a command, an answer, a reply to an offer, or talk."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from core.commands import Command, bare, parse_command, peel_commands
from core.context.documents import DOCUMENT_SUFFIXES
from core.effects import Gather
from core.engine import answering, lifecycle
from core.events import Said
from core.flows import ending
from core.flows.modes import main_flow
from core.flows.stages import flow_in_charge
from core.limits import ATTACHMENTS
from core.locales import line
from core.people import Remark
from core.rounds import ballots, prose, steering
from core.rounds.asking import withdraw_offer
from core.rounds.standing import answerable, waited_for
from core.session import Session

REMARKS_KEPT = 200
_DISAGREES = ("no", "nope", "not quite", "wrong", "不", "不对", "否")
_AGREES = re.compile(
    r"(?:(?:yes|ok(?:ay)?|sure|fine|right|correct|lgtm|(?:looks|sounds|all) (?:good|right|fine)"
    r"|(?:it |that )?matches|that's (?:right|correct)|好的?|可以|没问题)[, ]*)+"
)


@dataclass(frozen=True)
class Handler:
    run: Callable[[Session, Said, Command], None]
    needs: Literal["anything", "unfinished", "active", "round", "finished"]
    decider_only: bool = False


HANDLERS = {
    "accept": Handler(steering.accept, "round"),
    "accept_some": Handler(steering.accept, "round"),
    "explain": Handler(steering.explain, "round"),
    "ask": Handler(steering.hold, "round"),
    "pick": Handler(steering.pick, "round"),
    "done": Handler(steering.done, "round"),
    "close": Handler(steering.close, "round", decider_only=True),
    "skip": Handler(steering.skip, "round", decider_only=True),
    "with": Handler(steering.call_vote, "active"),
    "team": Handler(steering.call_vote, "active"),
    "enough": Handler(lifecycle.enough, "active", decider_only=True),
    "resume": Handler(lifecycle.resume, "unfinished"),
    "stop": Handler(lifecycle.stop, "unfinished", decider_only=True),
    "status": Handler(lifecycle.status, "anything"),
    "help": Handler(lifecycle.show_help, "anything"),
    "retry": Handler(lifecycle.retry, "anything"),
    "decider": Handler(lifecycle.hand_over, "anything"),
    "overrule": Handler(answering.overrule, "anything", decider_only=True),
    "undo": Handler(lifecycle.undo, "anything", decider_only=True),
    "correct": Handler(lifecycle.correct, "anything", decider_only=True),
    "forget": Handler(lifecycle.forget, "anything", decider_only=True),
    "export": Handler(ending.export_as, "finished"),
    "amend": Handler(lifecycle.amend, "finished", decider_only=True),
    "send": Handler(ending.hand_off, "finished", decider_only=True),
}


def hear(session: Session, said: Said) -> None:
    _note_presence(session, said)
    if session.options.mode == "bind":
        return
    if said.edited:
        if session.status == "active":
            ballots.take_edit(session, said)
        return
    command = parse_command(said.text)
    if said.attachments and session.status == "active":
        _read_attachments(session, said)
    if _takes_offer(session, said, command) or _confirms_reading(session, said, command):
        return
    if main_flow(session).heard(session, said):
        return
    if command and command.name in HANDLERS and not _is_a_sentence(said, command):
        _obey(session, said, command)
    elif not _answers(session, said):
        _talk(session, said)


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


def _note_presence(session: Session, said: Said) -> None:
    for person in (*said.mentions, said.person):
        session.people[person.id] = person.name
    session.last_actor, session.active_at = said.person.id, session.now
    session.unreachable = ""
    if said.person.id == session.decider:
        session.decider_seen_at = session.now


def _obey(session: Session, said: Said, command: Command) -> None:
    handler, decider = HANDLERS[command.name], session.people[session.decider]
    if handler.decider_only and said.person.id != session.decider:
        session.tell(said.person, line("Only the decider, {name}, can do that.", name=decider))
    elif handler.needs == "finished" and session.status != "finished":
        session.tell(said.person, line("That works once the session has finished."))
    elif handler.needs not in ("anything", "finished") and not session.unfinished:
        session.tell(
            said.person, line("This session has finished. `amend D-001` reopens a decision.")
        )
    elif handler.needs in ("active", "round") and not _awake(session, said):
        return
    elif handler.needs == "round" and not _round_is_open(session, said):
        session.tell(said.person, line("No question is open just now. `status` says why."))
    else:
        handler.run(session, said, command)


def _round_is_open(session: Session, said: Said) -> bool:
    """A second click on a closed round's button must not act on the round after it."""
    if session.round is None:
        return False
    return not said.card or any(sheet.key == said.card for sheet in session.round.sheets)


def _awake(session: Session, said: Said) -> bool:
    if session.status == "paused":
        lifecycle.wake(session)
    elif session.status == "stopped":
        session.tell(said.person, line("This session is stopped. `resume` continues it."))
    return session.status != "stopped"


def _answers(session: Session, said: Said) -> bool:
    if not session.asked:
        return False
    rest, commands = peel_commands(said.text)
    parsed = ballots.parse(session, rest)
    if parsed.is_talk and (rest or not commands):
        return False
    if session.offer and not session.round and not parsed.picks:
        return False
    if _awake(session, said):
        answering.answer(session, said, parsed)
        for command in commands:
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
    if said.person.id != session.decider:
        decider = session.people[session.decider]
        session.tell(said.person, line("Only the decider, {name}, can do that.", name=decider))
    else:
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
        lifecycle.wake(session)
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
    discussion = session.material.discussion
    discussion.append(Remark(author=said.person.name, text=said.text))
    del discussion[:-REMARKS_KEPT]
    held = any(asked.held_for == person for asked in answerable(session))
    if answerable(session) and (person == session.decider or held or said.addressed or said.card):
        prose.read(session, said)
    elif offer and said.addressed and person in waited_for(session):
        session.tell(said.person, line("Reply with {ways}.", ways=" / ".join(offer.words)))


def _read_attachments(session: Session, said: Said) -> None:
    files = tuple(
        file
        for file in said.attachments
        if PurePosixPath(file.name).suffix.lower() in DOCUMENT_SUFFIXES
    )
    if not files or not (said.addressed or said.person.id == session.decider):
        return
    if session.material.attachments + len(files) > ATTACHMENTS:
        session.tell(said.person, line("A session takes at most {limit} files.", limit=ATTACHMENTS))
        return
    session.material.attachments += len(files)
    session.start(Gather(id=f"gather-{session.material.attachments}", attachments=files))
