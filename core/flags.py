"""What follows `/clarify`: flags, then the request."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from core.channel import Defaults
from core.limits import ROUND_SIZE, InputError
from core.locales import _
from core.options import DAY, HOUR, Mode, Options
from core.people import Person
from core.words import STOP_WORDS, fold

MODES: tuple[Mode, ...] = ("gate", "quick", "brainstorm", "deep")
CHANNEL_COMMANDS = ("project", "glossary", "settings", "search")
_SWITCHES = ("vote", "blind")
_WITH_VALUE = ("count", "threshold", "deadline", "research")
_FLAGS = (*MODES, *CHANNEL_COMMANDS, *_SWITCHES, *_WITH_VALUE, "with", "help")
# Phones turn two hyphens into a dash.
_FLAG = re.compile(r"(?:--|[—–]-?)([A-Za-z][\w-]*)(?:=|\s+|$)")
_VALUE = re.compile(r"""["“]([^"”]*)["”]\s*|(\S+)\s*""")
_TRAILING_FLAG = re.compile(rf"\s(?=(?:--|[—–])(?:{'|'.join(_FLAGS)})\b)")
# As in "give the installer a --quick", where the flag is what the request is about.
_BEFORE_A_QUOTED_FLAG = STOP_WORDS | {"add", "called", "named", "flag", "option", "support"}
_UNITS = {"m": 60, "min": 60, "h": HOUR, "hour": HOUR, "d": DAY, "day": DAY, "w": 7 * DAY}


@dataclass
class Invocation:
    text: str = ""
    command: str = ""
    """One of `CHANNEL_COMMANDS`, `help`, `list` or `resume`; empty for a new session."""
    flags: dict[str, Any] = field(default_factory=dict)
    """Fields of `Options`."""
    research: str = ""
    participants: tuple[Person, ...] = ()

    def options(self, operator: Options, channel: Defaults) -> Options:
        return operator.but(**channel.model_dump(exclude_none=True) | self.flags)


def parse_invocation(text: str, mentions: tuple[Person, ...] = ()) -> Invocation:
    """Flags stand before the request. They may follow it too, if nothing else does."""
    found = Invocation()
    if fold(text) in ("help", "list", "resume"):
        return Invocation(command=fold(text))
    found.text = _take_flags(found, text.strip(), mentions)
    for gap in [] if found.command else list(_TRAILING_FLAG.finditer(found.text))[-8:]:
        tail = found.text[gap.end() :]
        word_before = fold(found.text[: gap.start()]).rpartition(" ")[2]
        if word_before not in _BEFORE_A_QUOTED_FLAG and _only_session_flags(tail, mentions):
            _take_flags(found, tail, mentions)
            found.text = found.text[: gap.start()].rstrip()
            break
    check_flags(found.flags)
    return found


def check_flags(flags: dict[str, Any]) -> None:
    for flag, mode in (("count", "brainstorm"), ("threshold", "deep")):
        if flag in flags and flags.get("mode") != mode:
            raise InputError(_("--{flag} goes with --{mode}.", flag=flag, mode=mode))
    if flags.get("blind"):
        flags["vote"] = True


def set_mode(flags: dict[str, Any], mode: str) -> None:
    if flags.setdefault("mode", mode) != mode:
        raise InputError(_("Choose one of --{one} and --{other}.", one=flags["mode"], other=mode))


def parse_deadline(text: str) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(min|hour|day|[mhdw])s?", fold(text))
    if not match or not 1 <= (seconds := float(match[1]) * _UNITS[match[2]]) <= 28 * DAY:
        raise InputError(_("A deadline is written like 90m, 4h or 2d, and is at most 28 days."))
    return seconds


def parse_threshold(text: str) -> float:
    match = re.fullmatch(r"0?[.,](\d+)|(\d\d?)%", fold(text))
    if not match or not (share := float(f"0.{match[1]}") if match[1] else int(match[2]) / 100):
        raise InputError(_("A threshold is a number between 0 and 1, like 0.15."))
    return share


def parse_count(text: str) -> int:
    return _whole_number(text, 9, _("--count takes a number from 1 to 9."))


def parse_round_size(text: str) -> int:
    return _whole_number(text, ROUND_SIZE, _("A round has 1 to {most} questions.", most=ROUND_SIZE))


VALUE_PARSERS: dict[str, Callable[[str], float]] = {
    "count": parse_count,
    "threshold": parse_threshold,
    "deadline": parse_deadline,
}


def _whole_number(text: str, most: int, complaint: str) -> int:
    if not re.fullmatch(r"[0-9]{1,2}", digits := fold(text)) or not 1 <= int(digits) <= most:
        raise InputError(complaint)
    return int(digits)


def _only_session_flags(text: str, mentions: tuple[Person, ...]) -> bool:
    trial = Invocation()
    try:
        return not _take_flags(trial, text, mentions) and not trial.command
    except InputError:
        return False


def _take_flags(found: Invocation, text: str, mentions: tuple[Person, ...]) -> str:
    while not found.command and (match := _FLAG.match(text)):
        name, text = match[1].lower(), text[match.end() :]
        if name not in _FLAGS:
            raise InputError(_unknown(name))
        if name in (*CHANNEL_COMMANDS, "help"):
            found.command = name
        elif name in MODES:
            set_mode(found.flags, name)
        elif name in _SWITCHES:
            found.flags[name] = True
        elif name == "with":
            text = _take_people(found, text, mentions)
        elif value := _VALUE.match(text):
            text, given = text[value.end() :], value[1] or value[2] or ""
            if name == "research":
                found.research = given
            else:
                found.flags[name] = VALUE_PARSERS[name](given)
        else:
            raise InputError(_("--{flag} needs a value.", flag=name))
    return text


def _take_people(found: Invocation, text: str, mentions: tuple[Person, ...]) -> str:
    waiting = sorted(mentions, key=lambda person: -len(person.name))
    while person := next((p for p in waiting if text.startswith(f"@{p.name}")), None):
        # Two people may share a name; each mention of it stands for the next of them.
        waiting.append(waiting.pop(waiting.index(person)))
        waiting.sort(key=lambda person: -len(person.name))
        found.participants += (person,)
        text = re.sub(r"^[\s,，、]*(?:(?:and|&)\s+(?=@))?", "", text[len(person.name) + 1 :])
    if not found.participants:
        raise InputError(_("Mention the people who should vote: --with @ann @bob"))
    found.flags["vote"] = True
    return text


def _unknown(name: str) -> str:
    if near := get_close_matches(name, _FLAGS, n=1):
        return _("There is no flag --{flag}. Did you mean --{near}?", flag=name, near=near[0])
    return _("There is no flag --{flag}. “help” lists the flags.", flag=name)
