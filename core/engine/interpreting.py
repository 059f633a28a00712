"""What a message means. Nothing here changes the session."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.answers import Parsed
from core.answers.entered import as_parsed
from core.base.limits import InputError
from core.base.people import Attachment
from core.engine.answering import gives_reason
from core.engine.commands import closing_moment
from core.locales import _
from core.parsing.commands import Command, bare, parse_command, peel_commands
from core.parsing.talk import agrees, disagrees, is_question
from core.rounds import ballots, proposals
from core.rounds.standing import answerable
from core.state.events import Said
from core.state.session import Session

FRESH_SECONDS = 900
"""For how long a bare `yes` is taken as the reply to a question of the bot's."""
_OWN_WORDS = re.compile(r"(\d{1,4}): (.+)", re.DOTALL)


@dataclass(frozen=True)
class Choice:
    """A reply to the offer: one of its `words`, or else the person's own `text`."""

    words: str = ""
    text: str = ""


@dataclass(frozen=True)
class Confirmation:
    """Whether what the model read in their prose is what they meant."""

    right: bool


@dataclass(frozen=True)
class Lapsed:
    """A click on a yes or no that is somebody else's, or is no longer asked for."""


@dataclass(frozen=True)
class Files:
    files: tuple[Attachment, ...]


@dataclass(frozen=True)
class Talk:
    text: str
    own: bool = True
    """Forwarded words are only material."""
    doubtful: bool = False
    """It looks like an answer that the parser could not account for."""


@dataclass(frozen=True)
class Edit:
    """The ballots of an earlier message change."""


@dataclass(frozen=True)
class Reason:
    """Why the decider went against the majority."""


Intent = Command | Reason | Parsed | Choice | Confirmation | Lapsed | Files | Talk | Edit


def interpret(session: Session, said: Said) -> Iterator[Intent]:
    if said.entries:
        yield as_parsed(said.entries)
        return
    if said.edited:
        yield Edit()
        if answerable(session) and ballots.parse(session, said.text).doubtful:
            yield Talk(said.text, doubtful=True)
        return
    if said.attachments:
        yield Files(said.attachments)
    if said.forwarded:
        yield Talk(_("Forwarded: {text}", text=said.forwarded), own=False)
    command = parse_command(said.text)
    if reply := _reply_to_the_bot(session, said, accepts=command == Command("accept")):
        yield reply
    elif command and not _is_a_sentence(session, said, command):
        yield command
    elif gives_reason(session, said):
        yield Reason()
    elif answers := _answers(session, said):
        yield from answers
    elif session.offer and session.offer.takes_text and _decides(session, said):
        yield Choice(text="" if disagrees(said.text) else said.text)
    else:
        yield Talk(said.text)


def _decides(session: Session, said: Said) -> bool:
    asks = said.addressed and not said.card and is_question(said.text)
    decides = session.status == "active" and said.person.id == session.decider
    return decides and bool(said.text.strip()) and not asks


def _reply_to_the_bot(session: Session, said: Said, *, accepts: bool) -> Intent | None:
    if _confirms(session, said):
        # `accept` is a command of its own, and no yes to deleting something.
        proposal = session.talk.proposals[said.person.id]
        reads_ballots = proposals.is_current(session, proposal) and not proposal.commands
        if agrees(said.text) or (accepts and reads_ballots and not said.card):
            return Confirmation(right=True)
        if disagrees(said.text):
            return Confirmation(right=False)
    if (offer := session.offer) and session.status == "active":
        # A colleague's "sounds good" is talk, and may be the support that the summary lacks.
        assents = agrees(said.text) and said.person.id == session.decider
        words = offer.recommended if accepts or assents else bare(said.text)
        if words in offer.words and said.card in ("", offer.card):
            return Choice(words=words)
    if said.card and said.text in ("yes", "no"):
        return Lapsed()
    return None


def _confirms(session: Session, said: Said) -> bool:
    """Whether a yes or a no here would be about what the bot asked this person."""
    proposal = session.talk.proposals.get(said.person.id)
    if proposal is None or said.card:
        return proposal is not None and said.card == proposal.card
    just_asked = proposal.fresh and said.at - proposal.at < FRESH_SECONDS
    meant_for_us = said.addressed or session.alone
    return just_asked or (meant_for_us and proposals.is_current(session, proposal))


def _is_a_sentence(session: Session, said: Said, command: Command) -> bool:
    """`With @bob on leave this may slip` calls no vote, and `Correct.` is agreement."""
    if command.name == "deadline":
        return not _is_a_deadline(session, command.rest)
    if command.name == "correct":
        return not command.rest and not said.text.strip().endswith((":", "："))
    if command.name not in ("with", "decider") or not said.mentions:
        return False
    rest = command.rest
    for name in sorted((bare(person.name) for person in said.mentions), key=len, reverse=True):
        rest = rest.replace(f"@{name}", " ")
    return bool(set(re.findall(r"\w+", rest)) - {"and", "和", "me", "too"})


def _is_a_deadline(session: Session, text: str) -> bool:
    """A word or two is meant as one, and so earns an error. `Deadline is too tight` is talk."""
    try:
        return bool(closing_moment(session, text))
    except InputError:
        return len(text.split()) < 3 and not text.startswith(("is ", "was ", "seems "))


def _answers(session: Session, said: Said) -> list[Intent]:
    if not session.asked:
        return []
    rest, commands = peel_commands(said.text)
    parsed, form = ballots.parse(session, rest), _OWN_WORDS.fullmatch(said.text)
    if parsed.doubtful and said.card and form and int(form[1]) in session.asked:
        # The form under one question says what the text is.
        return [Parsed(free_text={int(form[1]): form[2]})]
    if parsed.doubtful and answerable(session):
        return [Talk(said.text, doubtful=True)]
    if (parsed.is_talk and (rest or not commands)) or (session.offer and not parsed.picks):
        return []
    return [parsed, *commands]
