"""What each kind of manifest says. A reader raises ValueError where its file is broken."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from core.context.frameworks import FRAMEWORKS


@dataclass
class Manifest:
    languages: list[str] = field(default_factory=list)
    version: str = ""
    frameworks: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)


def _manifest(
    language: str, version: object, dependencies: Iterable[str], tools: Iterable[str] = ()
) -> Manifest:
    main = list(dict.fromkeys(dependencies))
    known = FRAMEWORKS[language]
    frameworks = [known[name] for name in (*main, *tools) if name in known]
    return Manifest([language], version if isinstance(version, str) else "", frameworks, main)


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _top_level(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected keys and values")
    return value


# Compiled into the application, so they are listed for development. Any other framework there
# is as likely to be a library's test fixture.
_BUILD_TIME_FRAMEWORKS = {"@sveltejs/kit", "astro", "electron", "nuxt", "svelte", "tailwindcss"}


def _package_json(text: str) -> Manifest:
    package = _top_level(from_json(text))
    main = [*_table(package, "dependencies"), *_table(package, "peerDependencies")]
    tools = _table(package, "devDependencies")
    language = "TypeScript" if "typescript" in (*main, *tools) else "JavaScript"
    return _manifest(
        language,
        "",
        (name for name in main if not name.startswith("@types/")),
        (name for name in tools if name in _BUILD_TIME_FRAMEWORKS or package.get("private")),
    )


def _pubspec(text: str) -> Manifest:
    import yaml  # type: ignore[import-untyped,unused-ignore]

    try:
        # The base loader makes only strings, lists and dicts.
        pubspec = _top_level(yaml.load(text, Loader=yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    version = _table(pubspec, "environment").get("sdk")
    return _manifest("Dart", version, _table(pubspec, "dependencies"))


def _pyproject(text: str) -> Manifest:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    pyproject = tomllib.loads(text)
    project = _table(pyproject, "project")
    poetry = _table(pyproject, "tool", "poetry", "dependencies")
    listed = project.get("dependencies", [])
    if not isinstance(listed, list):
        raise ValueError("project.dependencies is not a list")
    version = project.get("requires-python") or poetry.pop("python", "")
    names = [*(Requirement(str(line)).name for line in listed), *poetry]
    return _manifest(
        "Python", version, (canonicalize_name(name) for name in names if name != "python")
    )


def _cargo(text: str) -> Manifest:
    cargo = tomllib.loads(text)
    package = _table(cargo, "workspace", "package") or _table(cargo, "package")
    tables = [cargo, _table(cargo, "workspace"), *_table(cargo, "target").values()]
    names = (
        str(_table(source).get("package", name))
        for table in tables
        for name, source in _table(table, "dependencies").items()
    )
    return _manifest("Rust", package.get("rust-version"), names)


def _go_mod(text: str) -> Manifest:
    directives: dict[str, list[str]] = {}
    block = ""
    for line in text.splitlines():
        code, _slashes, comment = line.partition("//")
        words = code.replace("(", " ( ").split()
        if words[1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = ""
        elif words and not comment.strip().startswith("indirect"):
            verb, *arguments = [block, *words] if block else words
            directives.setdefault(verb, []).extend(arguments[:1])
    if "module" not in directives:
        raise ValueError("no module line")
    modules = (re.sub(r"/v\d+$", "", path.strip('"')) for path in directives.get("require", ()))
    return _manifest("Go", "".join(directives.get("go", ())), modules)


_LANGUAGES = (*FRAMEWORKS, "Java", "Kotlin", "Swift", "Ruby", "PHP", "C#", "C++", "Elixir", "Scala")
_FRAMEWORK_NAMES = (
    *dict.fromkeys(name for known in FRAMEWORKS.values() for name in known.values()),
    *("Rails", "Laravel", "Spring Boot", "SwiftUI", "ASP.NET"),
)
_STORES = ("PostgreSQL", "Postgres", "MySQL", "SQLite", "MongoDB", "Redis", "Kafka", "Supabase")
# Ordinary words too, which count only where the sentence is about the stack.
_EVERYDAY = {"Go", "Swift", "React", "Express", "Echo", "Rocket", "Remix", "Expo", "Chi", "Gin"}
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


def _agent_notes(text: str) -> Manifest:
    """The known names that prose states, leaving out those that it warns against."""
    stated: list[str] = []
    heading = ""
    for line in re.sub(r"```.*?```", "", text, flags=re.DOTALL).splitlines():
        if line.startswith("#"):
            heading = line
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


READERS: dict[str, Callable[[str], Manifest]] = {
    "package.json": _package_json,
    "pubspec.yaml": _pubspec,
    "pyproject.toml": _pyproject,
    "cargo.toml": _cargo,
    "go.mod": _go_mod,
    "claude.md": _agent_notes,
    "agents.md": _agent_notes,
}
