"""The command line's options and the first prompt's text, read by the parser that chat uses."""

import re
import time
from dataclasses import replace
from itertools import takewhile

from bot.terminal.inbound import local_zone, mentions_in, person
from core.base.people import Person
from core.parsing.flags import Invocation, check_flags, parse_invocation, set_mode


def invocation_of(
    words: list[str],
    *,
    switches: dict[str, bool],
    values: dict[str, str | None],
    voters: list[str],
    arguments: list[str],
) -> Invocation:
    """The request's `words` stay as they are: a shell's quotes have said that they are text."""
    names = " ".join(voters).replace(",", " ").split()
    more = list(takewhile(lambda word: re.fullmatch(r"@\S+", word), words if names else ()))
    words = words[len(more) :]
    people = tuple(person(name.strip(",")) for name in (*names, *more))
    flags = [f"--{name}" for name, on in switches.items() if on]
    if people:
        flags += ["--with", *(f"@{each.name}" for each in people)]
    flags += (f'--{name} "{value}"' for name, value in values.items() if value is not None)
    if (deadline := values.get("deadline")) and (after := _after_deadline(deadline, arguments)):
        # Unquoted, only the parser can tell where the deadline ends and the request begins.
        flags[flags.index(f'--deadline "{deadline}"')] = ""
        asked = _parse(" ".join((*flags, "--deadline", deadline, *after)), people)
        at = next((n for n in range(len(words)) if words[n : n + len(after)] == after), 0)
        words[at : at + len(after)] = asked.text.split()
    else:
        asked = _parse(" ".join(flags), people)
    return replace(asked, text=" ".join(words).strip())


def with_typed(asked: Invocation, text: str) -> Invocation:
    """Flags typed with the request are added to those of the command line."""
    typed = _parse(text, mentions_in(text))
    flags = dict(asked.flags)
    if mode := typed.flags.get("mode"):
        set_mode(flags, mode)
    if "deadline" in typed.flags:
        flags.pop("closes_at", None)
    check_flags(flags := flags | typed.flags)
    return replace(
        typed,
        flags=flags,
        research=typed.research or asked.research,
        participants=(*asked.participants, *typed.participants),
    )


def _parse(text: str, mentions: tuple[Person, ...]) -> Invocation:
    return parse_invocation(text, mentions, now=time.time(), time_zone=local_zone())


def _after_deadline(value: str, arguments: list[str]) -> list[str]:
    """The single words that follow `--deadline WORD`."""
    if " " in value or "--deadline" not in arguments:
        return []
    following = arguments[arguments.index("--deadline") + 2 :]
    return list(takewhile(lambda word: re.fullmatch(r"[^\s-]\S*", word), following))
