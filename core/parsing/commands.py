"""The words that steer a session, as people type them."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core.base.limits import ROUND_SIZE
from core.base.words import normalise
from core.state.permissions import Action

_NUMBERS = r"(?P<numbers>(?:(?:q|#|question |问题|第)?\d{1,4}(?!\d)题?(?:[ ,、&]+|and |和)*)+)"


class Spec(NamedTuple):
    pattern: str
    needs: Literal["anything", "unfinished", "active", "round", "finished"]
    action: Action
    usage: str = ""
    """How `help` lists it."""
    grows: bool = False
    """It makes the session longer, so a very long one refuses it."""


COMMANDS = {
    "accept": Spec(
        r"accept(?: all| (?:the )?rest| (?:the )?recommendations?)?|(?:全部)?接受|采纳"
        rf"|(?:accept|接受) ?{_NUMBERS}",
        *("round", "answer", "accept"),
    ),
    "pick": Spec(r"pick (?P<numbers>\d{1,4})(?P<rest>(?: [a-z])*)", "round", "answer"),
    "done": Spec(rf"done {_NUMBERS}", "round", "answer"),
    "stay": Spec(rf"(?:stay|保持不变)(?: ?{_NUMBERS})?", "active", "answer"),
    "separate": Spec(rf"(?:separate|单列) ?{_NUMBERS}", "anything", "answer"),
    "take back": Spec(rf"(?:take back|撤回) ?{_NUMBERS}", "round", "answer", "take back N"),
    "compare": Spec(rf"(?:compare|比较) ?{_NUMBERS}", "round", "look", "compare N"),
    "explain": Spec(rf"(?:explain|解释) ?{_NUMBERS}", "round", "look", "explain N"),
    "status": Spec(r"status|状态", "anything", "look", "status"),
    "help": Spec(r"help|帮助", "anything", "look"),
    "retry": Spec(r"retry|try again|重试", "anything", "retry", "retry"),
    "close": Spec(r"close(?: (?:the )?(?:round|vote))?|关闭|结束投票", "round", "steer", "close"),
    "skip": Spec(rf"(?:skip|跳过) ?{_NUMBERS}", "round", "steer", "skip N"),
    "deadline": Spec(
        r"(?:deadline|截止)(?::? |:)(?P<rest>.+)", "unfinished", "steer", "deadline Friday"
    ),
    "strike": Spec(
        r"(?:strike|划掉) ?p?(?P<numbers>\d{1,3})", "anything", "steer", "strike P1", True
    ),
    "keep": Spec(r"(?:keep|保留) ?p(?P<numbers>\d{1,3})", "anything", "steer", grows=True),
    "overrule": Spec("", "anything", "steer", "overrule 1b"),
    "undo": Spec(r"undo|撤销", "anything", "steer", "undo", grows=True),
    "enough": Spec(r"enough|build it|let'?s go|够了", "active", "steer", "enough"),
    "wrap up": Spec(r"wrap up|收尾", "active", "steer"),
    "stop": Spec(r"stop|cancel|abort|停止|取消", "unfinished", "steer", "stop"),
    "resume": Spec(r"resume|恢复", "unfinished", "wake", "resume"),
    "team": Spec(r"ask the team|请团队投票", "active", "steer"),
    "ask": Spec(rf"(?:ask|问) ?{_NUMBERS}(?P<rest>@.+)?", "round", "steer", "ask N @person"),
    "with": Spec(r"(?:with|邀请) ?(?P<rest>@.+)", "active", "steer", "with @people"),
    "decider": Spec(
        r"(?:decider|决策人):? ?(?P<rest>@.+|me)", "anything", "hand over", "decider @person", True
    ),
    "correct": Spec(r"correct|更正", "anything", "steer", "correct: …", grows=True),
    "amend": Spec(
        r"(?:amend|修订)(?: ?(?:d-?)?(?P<numbers>\d{1,4}) ?:?)?",
        *("finished", "steer", "amend D-003", True),
    ),
    "more": Spec(r"more interviewing|继续访谈", "finished", "steer", grows=True),
    "export": Spec(
        r"(?:export|导出)(?: (?P<rest>[\w-]{1,30}))?", "finished", "look", "export FORMAT"
    ),
    "send": Spec(
        r"send(?: to)? (?P<rest>[\w-]{1,30}|[\w.-]+/[\w.-]+)", "finished", "send", "send NAME"
    ),
    "forget": Spec(r"forget", "anything", "forget", "forget"),
}
HARMLESS = {
    "status", "help", "explain", "export", "resume", "deadline", "ask", "with", "team", "take back",
    "stay", "compare",
}  # fmt: skip
"""These settle, delete and send nothing, so a request for one in plain words needs no yes."""
# What follows these is somebody's own text, which must keep its spelling.
_WITH_TEXT = re.compile(
    r"(?P<correct>(?:correct|更正)\s*[:：])|(?P<overrule>(?:overrule|否决)\s*+[:：]?(?=\s*+\d))",
    re.IGNORECASE,
)
_AMENDMENT = re.compile(
    r"(?:amend|修订) ?(?:d-?)?(\d{1,4})(?:\s*+[:：]|\s++to\b)\s*+(.+)", re.IGNORECASE | re.DOTALL
)
_BESIDE_ANSWERS = re.compile(
    r"\b(?:skip|explain) \d{1,4}\b|(?:跳过|解释) ?\d{1,4}|\bask \d{1,4} @[^\n,;]{1,80}"
    r"|\baccept(?: the)?(?: rest)?[.! ]*$",
    re.IGNORECASE,
)
_ONLY_PICKS = re.compile(r"(?:and\b|q?\d++|[a-j]{1,10}+(?![a-z])|[\W问题选])*+")
_LONGEST_COMMAND = 80


@dataclass(frozen=True)
class Command:
    name: str
    numbers: tuple[int, ...] = ()
    rest: str = ""
    answer: str = ""
    """For `amend D-002: five minutes because …`. `rest` has it with its reason."""
    reason: str = ""


def bare(text: str) -> str:
    """A short reply without the markup, punctuation and courtesy around it."""
    plain = normalise(text).replace("’", "'").strip("`*_~\"'“”.!。 ")
    return plain.removeprefix("please ").removesuffix(" please").removesuffix(" thanks").strip(", ")


def parse_command(text: str) -> Command | None:
    if match := _WITH_TEXT.match(text.strip()):
        rest = match.string[match.end() :].strip()
        if match["correct"]:
            return Command("correct", rest=rest)
        return _with_reason("overrule", re.findall(r"\d{1,4}", rest)[0], rest)
    if match := _AMENDMENT.fullmatch(text.strip()):
        return _with_reason("amend", match[1], match[2])
    plain = bare(text)
    if len(plain.partition("@")[0]) > _LONGEST_COMMAND:
        return None
    for name, spec in COMMANDS.items():
        if plain and (match := re.fullmatch(spec.pattern, plain)):
            parts = match.groupdict("")
            numbers = tuple(map(int, re.findall(r"\d+", parts.get("numbers", ""))))
            return Command(name, numbers, parts.get("rest", "").strip())
    return None


def _with_reason(name: str, number: str, rest: str) -> Command:
    answer, _because, reason = rest.partition(" because ")
    return Command(name, (int(number),), rest, answer, reason.strip())


def peel_commands(text: str) -> tuple[str, list[Command]]:
    """Separate the commands from a reply such as `1a, skip 2, accept the rest`.

    In a line with people's own words, as in `1a because we skip 2 steps`, they are only words.
    """
    kept, commands = [], list[Command]()
    for typed in text.splitlines():
        rest = _BESIDE_ANSWERS.sub(" ", typed)
        if rest == typed or not _ONLY_PICKS.fullmatch(normalise(rest)):
            kept.append(typed)
            continue
        commands += filter(None, map(parse_command, _BESIDE_ANSWERS.findall(typed)))
        kept.append(re.sub(r"\band\b(?!\s*[a-j]\b)", " ", rest).strip(" ,;."))
    return "\n".join(kept).strip(), _merged(commands)


def _merged(commands: list[Command]) -> list[Command]:
    """One of each, so that a message of a thousand lines gets one reply."""
    numbers: dict[tuple[str, str], tuple[int, ...]] = {}
    for command in commands:
        known = numbers.get((command.name, command.rest), ())
        numbers[command.name, command.rest] = (*known, *command.numbers)[: 2 * ROUND_SIZE]
    return [Command(name, each, rest) for (name, rest), each in numbers.items()][:ROUND_SIZE]
