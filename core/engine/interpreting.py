"""What a message means. Nothing here changes the session."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.answers import Parsed
from core.answers.entered import as_parsed
from core.base.people import Attachment
from core.locales import _
from core.parsing.commands import Command, bare, parse_command, peel_commands
from core.parsing.talk import agrees, disagrees
from core.rounds import ballots
from core.rounds.prose import awaits_yes_from
from core.rounds.standing import answerable
from core.state.events import Said
from core.state.session import Session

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


Intent = Command | Parsed | Choice | Confirmation | Files | Talk | Edit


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
    elif command and not _is_a_sentence(said, command):
        yield command
    elif answers := _answers(session, said):
        yield from answers
    elif session.offer and session.offer.takes_text and _decides(session, said):
        yield Choice(text="" if disagrees(said.text) else said.text)
    else:
        yield Talk(said.text)


def _decides(session: Session, said: Said) -> bool:
    return (
        session.status == "active" and said.person.id == session.decider and bool(said.text.strip())
    )


def _reply_to_the_bot(session: Session, said: Said, *, accepts: bool) -> Intent | None:
    if (offer := session.offer) and session.status == "active":
        words = offer.recommended if accepts or agrees(said.text) else bare(said.text)
        if words in offer.words and said.card in ("", offer.card):
            return Choice(words=words)
    if awaits_yes_from(session, said.person.id):
        if agrees(said.text) or (accepts and not said.card):
            return Confirmation(right=True)
        if disagrees(said.text):
            return Confirmation(right=False)
    return None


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
