"""Checking the languages that manifests claim against the files that are there.

A stated language becomes a constraint, so it is better left unsaid than wrong or partial.
"""

from collections import Counter
from collections.abc import Collection, Iterable

from core.context.manifest_formats import Manifest

# A language with this share of the source files must be named if any is.
_MAJOR = 0.25
# One with less than this share, and fewer files than `_FEW`, is only the project's tooling.
_MINOR = 0.05
_FEW = 20
_ENOUGH_TO_TELL = 5
_COMPONENTS = "JavaScript or TypeScript"
_SUFFIXES = {
    _COMPONENTS: "vue svelte astro",
    "C or C++": "c cc cpp cxx",
    "C#": "cs razor",
    "Clojure": "clj cljs",
    "Dart": "dart",
    "Elixir": "ex",
    "Erlang": "erl",
    "F#": "fs",
    "Go": "go",
    "Groovy": "groovy",
    "Haskell": "hs",
    "Java": "java",
    "JavaScript": "js jsx mjs cjs",
    "Kotlin": "kt",
    "PHP": "php",
    "Python": "py ipynb",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "Swift": "swift",
    "TypeScript": "ts tsx",
    "Visual Basic": "vb",
    "another": "lua m mm ml pl pm r jl zig nim cr gd elm sol f90 cbl pas tf cls gleam",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Manifests that we cannot read, for when a project's manifests are all that we are given.
_BY_NAME = {
    "build.sbt": "Scala",
    "cmakelists.txt": "C or C++",
    "composer.json": "PHP",
    "deps.edn": "Clojure",
    "mix.exs": "Elixir",
    "package.swift": "Swift",
    "setup.cfg": "Python",
}
# One kind of manifest serves both, and only the files tell which.
_SIBLINGS = (("Java", "Kotlin"), ("JavaScript", "TypeScript"))
_NOT_THE_PRODUCT = frozenset(
    {"example", "examples", "fixtures", "__fixtures__", "samples", "test", "tests", "testdata"}
    | {"doc", "docs", "node_modules", "third_party", "vendor"}
)
# Libraries that were copied in, as a server's pages often have.
_COPIED = frozenset({"public", "static", "wwwroot"})


def is_the_product(path: str) -> bool:
    # On the JVM, folders below `src/main` are packages, as in `com/example`.
    return _NOT_THE_PRODUCT.isdisjoint(path.lower().partition("src/main/")[0].split("/")[:-1])


def settle_languages(manifests: Collection[Manifest], paths: Iterable[str]) -> None:
    """Leaves each manifest the languages that the files bear out: none, if any would be missing."""
    counts = Counter(filter(None, map(_language_of, filter(is_the_product, paths))))
    total = counts.total()
    present = {name for name, count in counts.items() if count >= min(_FEW, _MINOR * total)}
    if counts[_COMPONENTS] and present.isdisjoint(_SIBLINGS[1]):
        present.add("JavaScript")
    if total >= _ENOUGH_TO_TELL:
        for manifest in manifests:
            kin = (each for name in manifest.languages for each in _kin(name))
            borne_out = [name for name in dict.fromkeys(kin) if _counted_as(name) in present]
            if borne_out[:1] != manifest.languages[:1]:
                manifest.version = ""
            if manifest.languages and not borne_out:
                manifest.dependencies = []
            manifest.languages = borne_out
    named = {
        _counted_as(each) for one in manifests for name in one.languages for each in _kin(name)
    }
    if "JavaScript" in named:
        named.add(_COMPONENTS)
    unnamed = sum(count for name, count in counts.items() if name not in named)
    if unnamed >= _MAJOR * total > 0:
        for manifest in manifests:
            manifest.languages = []


def _kin(language: str) -> tuple[str, ...]:
    return (language, *(name for pair in _SIBLINGS if language in pair for name in pair))


def _counted_as(language: str) -> str:
    return "C or C++" if language == "C++" else language


def _language_of(path: str) -> str | None:
    *folders, name = path.lower().split("/")
    stem, _dot, suffix = name.rpartition(".")
    language = _BY_NAME.get(name) or (_BY_SUFFIX.get(suffix) if stem else None)
    if language in _SIBLINGS[1] and (
        stem.endswith((".min", ".config", ".d")) or not _COPIED.isdisjoint(folders)
    ):
        return None
    return language
