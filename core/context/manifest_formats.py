"""What each kind of manifest says. A reader raises ValueError or SyntaxError if it is broken."""

import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from xml.etree import ElementTree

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
    # On the JVM and .NET, `a.b.c` is a part of `a.b`.
    dotted = language in ("Java", "Kotlin", "C#", "F#", "Visual Basic")
    frameworks = [
        framework
        for name in (*main, *tools)
        for package, framework in known.items()
        if name == package or (dotted and name.startswith((f"{package}.", f"{package}:")))
    ]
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
    pyproject = tomllib.loads(text)
    project = _table(pyproject, "project")
    poetry = _table(pyproject, "tool", "poetry", "dependencies")
    listed = project.get("dependencies", [])
    if not isinstance(listed, list):
        raise ValueError("project.dependencies is not a list")
    version = project.get("requires-python") or poetry.pop("python", "")
    return _python(version, map(str, (*listed, *poetry)))


def _requirements(text: str) -> Manifest:
    # pip-compile notes what asked for each package. One that only packages asked for is indirect.
    entries = re.split(r"\n(?=\S)", text)
    direct = [each for each in entries if "# via" not in each or _ASKED_FOR.search(each)]
    return _python("", direct if any("# via" in each for each in direct) else text.splitlines())


def _pipfile(text: str) -> Manifest:
    pipfile = tomllib.loads(text)
    return _python(_table(pipfile, "requires").get("python_version"), _table(pipfile, "packages"))


_ASKED_FOR = re.compile(r"-r |\(pyproject\.toml\)")
# Options, paths and addresses name no package.
_REQUIREMENT = re.compile(r"\s*+([A-Za-z0-9][\w.-]*+)(?![+:/]|\\\w)")


def _python(version: object, requirements: Iterable[str]) -> Manifest:
    from packaging.utils import canonicalize_name

    names = (canonicalize_name(each[1]) for each in map(_REQUIREMENT.match, requirements) if each)
    return _manifest("Python", version, (name for name in names if name != "python"))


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


def _composer(text: str) -> Manifest:
    required = _table(_top_level(from_json(text)), "require")
    return _manifest("PHP", required.get("php"), (name for name in required if "/" in name))


_GEM = re.compile(r"""(gem|ruby)[ (]++["']([^"']++)""")
_FOR_DEVELOPMENT = re.compile(r"""[:"'](?:development|test)\b""")


def _gemfile(text: str) -> Manifest:
    stated: dict[str, list[str]] = {"gem": [], "ruby": []}
    blocks: list[bool] = []
    for line in text.splitlines():
        code = line.partition("#")[0].strip()
        grouped = "group" in code and "production" not in code
        aside = bool(grouped and _FOR_DEVELOPMENT.search(code)) or blocks[-1:] == [True]
        if code.endswith((" do", "|")) or code.startswith(("if ", "unless ", "case ")):
            blocks.append(aside)
        elif code == "end":
            del blocks[-1:]
        elif (found := _GEM.match(code)) and not aside:
            stated[found[1]].append(found[2])
    return _manifest("Ruby", "".join(stated["ruby"][:1]), stated["gem"])


def _xml(text: str) -> ElementTree.Element:
    if "<!ENTITY" in text:
        raise ValueError("it defines entities")
    return ElementTree.fromstring(text.lstrip())


def _pom(text: str) -> Manifest:
    pom = _xml(text)

    def artifacts(path: str) -> list[str]:
        return [
            ":".join(each.findtext(part, "").strip() for part in ("{*}groupId", "{*}artifactId"))
            for each in pom.iterfind(path)
            if each.findtext("{*}scope") != "test"
        ]

    main, parent = artifacts("{*}dependencies/{*}dependency"), artifacts("{*}parent")
    if "kotlin-maven-plugin" in text:
        return _manifest("Kotlin", "", main, parent)
    names = ("maven.compiler.release", "java.version", "maven.compiler.source")
    versions = (pom.findtext("{*}properties/{*}" + name, "").strip() for name in names)
    return _manifest("Java", next((v for v in versions if v[:1].isdigit()), ""), main, parent)


_GRADLE_DEPENDENCY = re.compile(
    r"""\b(?:implementation|api|compile|runtimeOnly)[ (]++(?:platform\()?"""
    r"""(?:["']([\w.-]++:[\w.-]++)|libs\.([\w.]++))"""
)
_GRADLE_PLUGIN = re.compile(r"""\b(?:id|plugin:)[ (]++["']([\w.-]++)""")
_KOTLIN = re.compile(r"""kotlin[.(-]["']?(?:jvm|android|multiplatform)|plugin: ["']kotlin""")


def _gradle(text: str) -> Manifest:
    """A script, of which only the usual lines are understood."""
    code = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("//"))
    main = (artifact or alias for artifact, alias in _GRADLE_DEPENDENCY.findall(code))
    language = "Kotlin" if _KOTLIN.search(code) else "Java"
    return _manifest(language, "", main, _GRADLE_PLUGIN.findall(code))


def _dotnet(language: str, text: str) -> Manifest:
    project = _xml(text)
    packages = (each.get("Include", "") for each in project.iterfind(".//{*}PackageReference"))
    target = project.findtext(".//{*}TargetFramework", "").strip()
    version = f"on {target}" if target.startswith("net") else ""
    return _manifest(language, version, filter(None, packages), [project.get("Sdk", "")])


READERS: dict[str, Callable[[str], Manifest]] = {
    "package.json": _package_json,
    "pubspec.yaml": _pubspec,
    "pyproject.toml": _pyproject,
    "cargo.toml": _cargo,
    "go.mod": _go_mod,
    "requirements.txt": _requirements,
    "pipfile": _pipfile,
    "composer.json": _composer,
    "gemfile": _gemfile,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    ".csproj": partial(_dotnet, "C#"),
    ".fsproj": partial(_dotnet, "F#"),
    ".vbproj": partial(_dotnet, "Visual Basic"),
}
