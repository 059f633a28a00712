"""What follows `/clarify`: the request, and the flags before, after or between its lines."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from core.base.limits import ROUND_SIZE, InputError
from core.base.people import Person
from core.base.words import STOP_WORDS, is_invisible, narrow, normalise, skip, visible
from core.locales import _
from core.parsing.deadlines import MOST_CHARS, deadline_flags, leading_deadline
from core.state.channel import Defaults
from core.state.options import Mode, Options

MODES: tuple[Mode, ...] = ("gate", "quick", "brainstorm", "deep")
_COMMANDS = ("project", "glossary", "settings", "search", "help")
_SWITCHES = (*MODES, "vote", "blind")
_SESSION_FLAGS = (*_SWITCHES, "count", "threshold", "deadline", "research", "with")
_FLAGS = (*_SESSION_FLAGS, *_COMMANDS)
# Phones turn two hyphens into a dash.
_FLAG = re.compile(r"(?P<dash>[-‐-―−]{1,3})(?P<name>[a-z][a-z0-9_-]{0,39})(?![a-z0-9_'’-])")
_CODE_OR_FLAG = re.compile(
    rf"```.*?(?:```|\Z)|`[^`\n]*+`|(?<![^\s,。?!\u3040-\u9fff]){_FLAG.pattern}", re.S
)
_SPLIT_FLAG = re.compile(rf"(?:--|[—–](?! quick| with| help)) ({'|'.join(_FLAGS)})\b")
_GAP = re.compile(r"(?:[,;:.。、](?=\s|$|[^!-~]|--))?\s*+")
_BEFORE_VALUE = re.compile(r"[ \t]*+[=:]?\s*+")
_VALUE = re.compile(r"""["“„'‘]([^"“”'’\n]{0,300}+)["“”'’]|(\S+)""")
_BETWEEN_PEOPLE = re.compile(r"[\s,、]*+(?:(?:and|&|和)\s*+)?(?=@)")
_LINE_END = re.compile(
    r"(?:[ \t\r,.!。\u2600-\u27bf\U0001f300-\U0001faff]|:[a-z+][\w-]{0,30}+:"
    r"|please|pls|thanks|thank you|thx|谢谢)*+(?=\n|\Z)"
)
# As in "give the installer a --quick", where the flag is what the request is about.
_NAMES_A_FLAG = re.compile(
    r"\b(?:(?P<article>an?|the|its|our|called|named|flags?|options?)|about|add|and|for|like|of|or"
    r"|than|to|with|without|support|use|pass|remove|drop|rename|deprecate|implement|document) +$"
)
# As in "--deadline is ignored".
_GOES_ON_ABOUT_IT = STOP_WORDS - {"by", "in", "on", "at", "this", "one", "some", "i", "we"} | {
    *("flag", "option", "argument", "parameter", "value", "syntax", "parsing", "handling"),
    *("work", "fail", "accept", "doesn't", "isn't"),
}


@dataclass
class Invocation:
    text: str = ""
    command: str = ""
    """One of `_COMMANDS`, `list` or `resume`; empty for a new session."""
    flags: dict[str, Any] = field(default_factory=dict)
    """Fields of `Options`."""
    research: str = ""
    participants: tuple[Person, ...] = ()

    def options(self, operator: Options, channel: Defaults) -> Options:
        return operator.but(**channel.model_dump(exclude_none=True) | self.flags)


def parse_invocation(
    text: str, mentions: tuple[Person, ...] = (), *, now: float = 0, time_zone: str = ""
) -> Invocation:
    """Without `now`, a deadline can only be a length of time."""
    if len(text) < 80 and (word := normalise(visible(text))) in ("help", "list", "resume"):
        return Invocation(command=word)
    found = _Reader(text, mentions, now, time_zone).read()
    check_flags(found.flags)
    return found


def has_flags(text: str) -> bool:
    """Whether the text opens with one of our flags, or with a slip for one."""
    flag = _FLAG.match(narrow(visible(text).lstrip()[:80]))
    return bool(flag and (flag["name"] in _FLAGS or _is_slip(flag)))


def check_flags(flags: dict[str, Any]) -> None:
    for flag, mode in (("count", "brainstorm"), ("threshold", "deep")):
        if flag in flags and flags.get("mode") != mode:
            raise InputError(_("--{flag} goes with --{mode}.", flag=flag, mode=mode))
    if flags.get("blind"):
        flags["vote"] = True


def set_mode(flags: dict[str, Any], mode: str) -> None:
    if flags.setdefault("mode", mode) != mode:
        raise InputError(_("Choose one of --{one} and --{other}.", one=flags["mode"], other=mode))


def parse_threshold(text: str) -> float:
    match = re.fullmatch(r"0?[.,](\d+)|(\d\d?)%", normalise(text))
    if not match or not (share := float(f"0.{match[1]}") if match[1] else int(match[2]) / 100):
        raise InputError(_("A threshold is a number between 0 and 1, like 0.15."))
    return share


def parse_round_size(text: str) -> int:
    return _whole_number(text, ROUND_SIZE, _("A round has 1 to {most} questions.", most=ROUND_SIZE))


def _whole_number(text: str, most: int, complaint: str) -> int:
    if not re.fullmatch(r"[0-9]{1,2}", digits := normalise(text)) or not 1 <= int(digits) <= most:
        raise InputError(complaint)
    return int(digits)


@dataclass
class _Run:
    """Flags in a row, as far as they could be read."""

    start: int
    end: int
    found: Invocation = field(default_factory=Invocation)
    names: list[str] = field(default_factory=list)
    error: InputError | None = None


class _Reader:
    def __init__(self, typed: str, mentions: tuple[Person, ...], now: float, zone: str) -> None:
        # Flags are read without invisible characters. The request keeps them: scripts need them.
        self.typed, self.shown = typed, visible(typed)
        self.places = [at for at, char in enumerate(typed) if not is_invisible(char)]
        self.text = narrow(self.shown)
        self.now, self.zone = now, zone
        self.people: dict[str, deque[Person]] = defaultdict(deque)
        for person in mentions:
            self.people[f"@{visible(person.name)}"].append(person)
        self.name_lengths = sorted({*map(len, self.people)}, reverse=True)

    def read(self) -> Invocation:
        found, kept, at = Invocation(), [], 0
        for run in self._meant_runs():
            if run.error:
                raise run.error
            for name, value in run.found.flags.items():
                _set(found.flags, name, value)
            found.command = run.found.command
            found.research = run.found.research or found.research
            found.participants += run.found.participants
            kept.append(self._typed(at, run.start).rstrip(" \t"))
            at = run.end
        kept.append(self._typed(at, len(self.text)))
        found.text = "".join(kept).strip() if visible("".join(kept)).strip() else ""
        return found

    def _typed(self, start: int, end: int) -> str:
        if start == end:
            return ""
        return self.typed[self.places[start] if start else 0 : self.places[end - 1] + 1]

    def _meant_runs(self) -> Iterator[_Run]:
        text = self.text
        at = len(text) - len(text.lstrip())
        if split := _SPLIT_FLAG.match(text, at):
            raise InputError(_("Write --{flag} without a space.", flag=split[1]))
        if (first := _FLAG.match(text, at)) and (first["dash"] == "--" or has_flags(text)):
            run = self._run(at)
            at = run.end = skip(_GAP, text, run.end)
            yield run
            if run.found.command:
                return
        while flag := _CODE_OR_FLAG.search(text, at):
            at = flag.end()
            name = flag["name"]
            if name and flag["dash"] != "-" and (name in _SESSION_FLAGS or _is_slip(flag)):
                run = self._run(flag.start())
                at = max(at, run.end)
                if self._is_meant(run):
                    run.end = skip(_LINE_END, text, run.end)
                    yield run

    def _is_meant(self, run: _Run) -> bool:
        """Whether flags inside the request are for us, or are what it is about."""
        before = self.text[max(0, run.start - 20) : run.start]
        after = self.text[run.end : run.end + MOST_CHARS].partition("\n")[0].split()
        named, ends_line = _NAMES_A_FLAG.search(before), _LINE_END.match(self.text, run.end)
        several, name = len(run.names) > 1, run.names[0]
        if run.found.command or (named and (named["article"] or not several)):
            return False
        if several or (ends_line and not run.error):
            return bool(ends_line or run.error or not named)
        if not run.error and name in _SWITCHES:
            return before.rstrip(" ").endswith((".", "?", "!", "。"))
        if not after:
            return name not in ("count", "threshold", "research")
        if run.error and name == "deadline":
            return after[0] not in _GOES_ON_ABOUT_IT and not re.fullmatch("[a-z]+s", after[0])
        if run.error:
            return after[0][0] in "@0123456789" or (len(after) == 1 and name == "with")
        if name == "research" or after[0] in _GOES_ON_ABOUT_IT:
            return False
        run.error = InputError(
            _(
                "Put --{flag} before or after the request, or in backticks if it is part of it.",
                flag=name,
            )
        )
        return True

    def _run(self, start: int) -> _Run:
        run, at = _Run(start, start), start
        while not run.found.command and (flag := _FLAG.match(self.text, at)):
            if run.names and flag["dash"] != "--" and flag["name"] not in _FLAGS:
                break
            run.names.append(flag["name"])
            run.end = flag.end()
            try:
                run.end = self._take(run.found, flag["name"], flag.end())
            except InputError as error:
                run.error = error
                break
            at = skip(_GAP, self.text, run.end)
        return run

    def _take(self, found: Invocation, name: str, end: int) -> int:
        """Take one flag's value, and give the position after it."""
        start = skip(_BEFORE_VALUE, self.text, end)
        if name not in _FLAGS:
            raise InputError(_unknown(name))
        if name in _COMMANDS:
            found.command = name
            return start
        if name in _SWITCHES:
            if "=" in self.text[end:start]:
                raise InputError(_("--{flag} takes no value.", flag=name))
            _set(found.flags, *(("mode", name) if name in MODES else (name, True)))
            return end
        if name == "with":
            return self._take_people(found, start)
        value = _VALUE.match(self.shown, start)
        if not value or _FLAG.match(self.text, start):
            raise InputError(_("--{flag} needs a value.", flag=name))
        given, end = value[1] or (value[2] or "").rstrip(",;."), value.end()
        if name == "research":
            found.research = given
        elif name == "count":
            count = _whole_number(given, 9, _("--count takes a number from 1 to 9."))
            _set(found.flags, name, count)
        elif name == "threshold":
            _set(found.flags, name, parse_threshold(given))
        else:
            if value[2]:
                words = self.text[start : start + MOST_CHARS]
                flags, length = leading_deadline(words, self.now, self.zone)
                end = start + length
            else:
                flags = deadline_flags(given, now=self.now, time_zone=self.zone)
            _set(found.flags, name, flags["deadline"])
            found.flags |= flags
        return end

    def _take_people(self, found: Invocation, start: int) -> int:
        people, end = [], start
        while name := self._name_at(start):
            # Two people may share a name; each mention of it stands for the next of them.
            people.append(self.people[name][0])
            self.people[name].rotate(-1)
            end = start + len(name)
            start = skip(_BETWEEN_PEOPLE, self.text, end)
        if not people or self.text.startswith("@", start):
            raise InputError(_("Mention the people who should vote: --with @ann @bob"))
        found.participants += tuple(people)
        found.flags["vote"] = True
        return end

    def _name_at(self, start: int) -> str:
        for end in (start + length for length in self.name_lengths):
            name, following = self.shown[start:end], self.text[end : end + 1]
            if name in self.people and not (following.isascii() and following.isalnum()):
                return name
        return ""


def _set(flags: dict[str, Any], name: str, value: Any) -> None:
    if name == "mode":
        set_mode(flags, value)
    elif flags.setdefault(name, value) != value:
        raise InputError(_("--{flag} is given twice.", flag=name))


def _is_slip(flag: re.Match[str]) -> bool:
    """The shorter flags are too like other programs' own: --width, --bind, --quiet."""
    distinct = ("vote", "deadline", "brainstorm", "threshold", "glossary")
    return bool(get_close_matches(flag["name"], distinct, n=1, cutoff=0.8))


def _unknown(name: str) -> str:
    if near := get_close_matches(name, _FLAGS, n=1):
        return _("There is no flag --{flag}. Did you mean --{near}?", flag=name, near=near[0])
    return _("There is no flag --{flag}. “help” lists the flags.", flag=name)
