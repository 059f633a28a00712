"""The words that steer a session, as people type them."""

import re
from dataclasses import dataclass

from core.base.limits import ROUND_SIZE
from core.base.words import normalise

_NUMBERS = r"(?P<numbers>(?:(?:q|#|question |问题|第)?\d{1,4}(?!\d)题?(?:[ ,、&]+|and |和)*)+)"
_PATTERNS = {
    "accept": r"accept(?: all| (?:the )?rest| (?:the )?recommendations?)?|(?:全部)?接受|采纳",
    "yes": r"yes|yep|yeah|y|confirm|是的?|对|确认",
    "no": r"no|nope|n|不是?|不对|否",
    "close": r"close(?: (?:the )?(?:round|vote))?|关闭|结束投票",
    "undo": r"undo|撤销",
    "enough": r"enough|build it|let'?s go|够了",
    "stop": r"stop|cancel|abort|停止|取消",
    "status": r"status|状态",
    "retry": r"retry|try again|重试",
    "resume": r"resume|恢复",
    "forget": r"forget",
    "help": r"help|帮助",
    "team": r"ask the team|请团队投票",
    "correct": r"correct|更正",
    "accept_some": rf"(?:accept|接受) ?{_NUMBERS}",
    "skip": rf"(?:skip|跳过) ?{_NUMBERS}",
    "explain": rf"(?:explain|解释) ?{_NUMBERS}",
    "done": rf"done {_NUMBERS}",
    "pick": r"pick (?P<numbers>\d{1,4})(?P<rest>(?: [a-z])*)",
    "ask": rf"(?:ask|问) ?{_NUMBERS}(?P<rest>@.+)?",
    "with": r"(?:with|邀请) ?(?P<rest>@.+)",
    "decider": r"(?:decider|决策人):? ?(?P<rest>@.+|me)",
    "amend": r"(?:amend|修订) ?(?:d-?)?(?P<numbers>\d{1,4})",
    "export": r"(?:export|导出)(?: (?P<rest>[\w-]{1,30}))?",
    "send": r"send(?: to)? (?P<rest>[\w-]{1,30}|[\w.-]+/[\w.-]+)",
}
# What follows these is somebody's own text, which must keep its spelling.
_WITH_TEXT = re.compile(
    r"(?P<correct>(?:correct|更正)\s*[:：])|(?P<overrule>(?:overrule|否决)\s*+[:：]?(?=\s*+\d))",
    re.IGNORECASE,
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


def bare(text: str) -> str:
    """A short reply without the markup, punctuation and courtesy around it."""
    plain = normalise(text).replace("’", "'").strip("`*_~\"'“”.!。 ")
    return plain.removeprefix("please ").removesuffix(" please").removesuffix(" thanks").strip(", ")


def parse_command(text: str) -> Command | None:
    if match := _WITH_TEXT.match(text.strip()):
        return Command(str(match.lastgroup), rest=match.string[match.end() :].strip())
    plain = bare(text)
    if len(plain.partition("@")[0]) > _LONGEST_COMMAND:
        return None
    for name, pattern in _PATTERNS.items():
        if match := re.fullmatch(pattern, plain):
            parts = match.groupdict("")
            numbers = tuple(map(int, re.findall(r"\d+", parts.get("numbers", ""))))
            return Command(name, numbers, parts.get("rest", "").strip())
    return None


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
