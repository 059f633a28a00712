"""The stack that a `CLAUDE.md` or an `AGENTS.md` states in prose."""

import re
import unicodedata
from collections.abc import Iterable

from core.context.frameworks import FRAMEWORKS
from core.context.manifest_formats import Manifest

_READ_CHARS = 50_000
_LANGUAGES = (*FRAMEWORKS, "Swift", "C++", "Elixir", "Scala")
_FRAMEWORK_NAMES = (
    *dict.fromkeys(name for known in FRAMEWORKS.values() for name in known.values()),
    *("SwiftUI", "ASP.NET"),
)
_STORES = ("PostgreSQL", "Postgres", "MySQL", "SQLite", "MongoDB", "Redis", "Kafka", "Supabase")
# Ordinary words too, which count only where the sentence is about the stack.
_EVERYDAY = {"Go", "Swift", "React", "Express", "Echo", "Rocket", "Remix", "Expo", "Chi", "Gin"}
_EVERYDAY |= {"Slim", "Hibernate"}
_LETTER = "[A-Za-zÀ-ɏ]"  # Not \w: Chinese puts no space around a name.
_ABOUT_STACK = re.compile(
    r"stack|language|framework|technolog|dependenc|built|written|\buses?\b|技术栈|语言|框架|使用",
    re.IGNORECASE,
)
_RULED_OUT = re.compile(
    r"\b(?:not?|never|avoid|without|instead of|rather than|(?:away|migrat\w+|moved|ported) from)\b"
    r"|n['’]t\b|不要|不用|不使用|禁止",
    re.IGNORECASE,
)


def agent_notes(text: str) -> Manifest:
    """The known names that prose states, leaving out those that it warns against."""
    stated: list[str] = []
    heading = ""
    for line in "".join(text[:_READ_CHARS].split("```")[::2]).splitlines():
        if line.startswith("#"):
            heading = line[:200]
        if _RULED_OUT.search(heading):
            continue
        for sentence in re.split(r"[.;]\s|[。；]", line):
            stated.append(_RULED_OUT.split(sentence, maxsplit=1)[0])
            if not _ABOUT_STACK.search(heading + sentence):
                stated[-1] = re.sub(rf"^\W*(?:{'|'.join(_EVERYDAY)}) (?=[a-z])", "", stated[-1])
    prose = unicodedata.normalize("NFKC", "\n".join(stated))

    def named(names: Iterable[str]) -> list[str]:
        return [
            name
            for name in names
            if re.search(rf"(?<!{_LETTER}){re.escape(name)}(?!{_LETTER})", prose)
        ]

    return Manifest(named(_LANGUAGES), "", named(_FRAMEWORK_NAMES), named(_STORES))
