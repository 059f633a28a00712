"""The one place where what people mean is checked and carried out."""

from collections.abc import Callable

from core.answers import Parsed
from core.base.limits import ATTACHMENTS
from core.base.people import Attachment, Remark
from core.base.words import clip
from core.engine import answering, commands, forgetting
from core.engine.interpreting import Choice, Confirmation, Edit, Files, Intent, Talk
from core.flows import ending
from core.flows.stages import flow_in_charge
from core.locales import line
from core.parsing.commands import COMMANDS, Command
from core.rounds import ballots, prose, steering
from core.rounds.asking import withdraw_offer
from core.rounds.standing import answerable, waited_for
from core.state import lifecycle
from core.state.effects import Gather
from core.state.events import Said
from core.state.permissions import may, permit
from core.state.session import Session

REMARKS_KEPT = 200
REMARK_CHARS = 4_000
"""More than a prompt gives to all the talk together."""
MOST_CARDS = 1_000

HANDLERS: dict[str, Callable[[Session, Said, Command], None]] = {
    "accept": steering.accept,
    "pick": steering.pick,
    "done": steering.done,
    "stay": steering.stay,
    "separate": steering.separate,
    "explain": steering.explain,
    "ask": steering.hold,
    "close": steering.close,
    "skip": steering.skip,
    "with": steering.call_vote,
    "team": steering.call_vote,
    "enough": commands.enough,
    "resume": commands.resume,
    "stop": commands.stop,
    "status": commands.status,
    "help": commands.show_help,
    "retry": commands.retry,
    "decider": commands.hand_over,
    "undo": commands.undo,
    "correct": commands.correct,
    "amend": commands.amend,
    "more": commands.ask_more,
    "overrule": answering.overrule,
    "forget": forgetting.begin,
    "export": ending.export_as,
    "send": ending.hand_off,
}


def act(session: Session, said: Said, intent: Intent) -> None:
    match intent:
        case Command():
            _obey(session, said, intent)
        case Parsed() if _awake(session, said):
            answering.answer(session, said, intent)
        case Choice() if permit(session, said, "steer"):
            _choose(session, said, intent)
        case Confirmation():
            prose.confirm_reading(session, right=intent.right)
        case Files():
            _read_files(session, said, intent.files)
        case Talk():
            _talk(session, said, intent)
        case Edit() if session.unfinished:
            ballots.take_edit(session, said)


def _obey(session: Session, said: Said, command: Command) -> None:
    spec = COMMANDS[command.name]
    if not permit(session, said, spec.action):
        return
    if spec.needs == "finished" and session.status != "finished":
        session.tell(said.person, line("That works once the session has finished."))
    elif spec.needs not in ("anything", "finished") and not session.unfinished:
        session.tell(
            said.person, line("This session has finished. `amend D-001` reopens a decision.")
        )
    elif spec.grows and len(session.cards) > MOST_CARDS:
        session.tell(said.person, line("This session has grown too long. Please start a new one."))
    elif spec.needs in ("active", "round") and not _awake(session, said):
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


def _awake(session: Session, said: Said) -> bool:
    if session.status == "paused":
        lifecycle.change(session, "resumed")
    elif session.status == "stopped":
        session.tell(said.person, line("This session is stopped. `resume` continues it."))
    return session.status != "stopped"


def _choose(session: Session, said: Said, choice: Choice) -> None:
    if not (choice.words or choice.text):
        session.tell(said.person, line("Then tell me what should be different."))
    elif offer := session.offer:
        withdraw_offer(session)
        flow_in_charge(session).chosen(session, offer.tag, choice.words, choice.text)


def _talk(session: Session, said: Said, talk: Talk) -> None:
    """Talk is kept for the next prompt and gets no reply, unless it may be an answer."""
    to_the_bot, person = talk.own and (said.addressed or said.card or talk.doubtful), said.person.id
    if session.status == "finished" and to_the_bot:
        session.tell(said.person, line("This session has finished. `help` lists what works."))
    elif to_the_bot:
        _awake(session, said)
    if session.status != "active" or not talk.text.strip():
        return
    # What is written in a blind vote's form is a ballot, and no remark.
    if _informs(session, said) and not (said.card and session.options.blind):
        text, discussion = clip(talk.text, REMARK_CHARS), session.material.discussion
        discussion.append(Remark(author=said.person.name, text=text, message=said.message))
        del discussion[:-REMARKS_KEPT]
    settlers = {session.decider, *(asked.held_for for asked in answerable(session))}
    if answerable(session) and (to_the_bot or (talk.own and person in settlers)):
        prose.read(session, said, expected=bool(said.card) or talk.doubtful)
    elif session.offer and to_the_bot and person in waited_for(session):
        session.tell(said.person, line("Reply with {ways}.", ways=" / ".join(session.offer.words)))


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
