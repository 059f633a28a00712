"""Whether every regular expression and parser is linear in what outside text can feed it.

Each is given a short unit repeated to two lengths. The units come from the pattern's own parts.
"""

import ast
import contextlib
import importlib
import re
import signal
import time
from itertools import product
from pathlib import Path
from re import _parser

from core.answers import Slot, parse_answers
from core.base.limits import InputError
from core.base.people import Person
from core.base.slugs import slugify_topic
from core.base.words import content_words
from core.channels.commands import edit_glossary, edit_settings, parse_binding
from core.flows.brainstorm.topic import read_request
from core.parsing.commands import parse_command, peel_commands
from core.parsing.flags import has_flags, parse_invocation
from core.state.channel import Channel
from tests.benchmarks.rows import Row

ROOT = Path(__file__).parents[2]
SHORT, LONG = 4_000, 40_000
MOST_GROWTH = 30
"""Linear work grows tenfold, and quadratic work a hundredfold."""
NOTICEABLE = 0.02
METHODS = ("search", "match", "fullmatch", "findall", "finditer", "split", "sub", "subn")

SLOTS = [Slot(1, ("CSV", "PDF")), Slot(2, ("Web", "iOS", "Android"), max_picks=3)]
REPLIES = [
    "1a ",
    "1a\n",
    "a ",
    "1",
    "1: ",
    "1: x\n",
    "x 2b ",
    ", 2b x",
    "a for ",
    "ok ",
    "~a",
    "> ",
]
REPLIES += ["skip 1 ", "1 ", "and ", "accept ", "ask 1 @", "because ", "csv ", ". ", ", 2: "]
FLAGS = ["--vote ", "x --vote ", "--votes ", "x --deadline 2d is ", "`", "```", "@a ", "\u200b"]
FLAGS += ["\n--vote", "-", "1h ", "x --deadline friday\n", "--with @a "]
SETTINGS = ["a=b\n", "a ", "vote=on ", "=", "|", "a/", "capabilities ", "goal: ", "<@", "http://"]
PARSERS = {
    "parse_answers": (
        lambda text: parse_answers(text, SLOTS),
        REPLIES,
        ["1a because ", "1: ", "2"],
    ),
    "parse_command": (parse_command, REPLIES, ["skip ", "ask 1 @", "overrule"]),
    "peel_commands": (peel_commands, REPLIES, ["skip 1 "]),
    "parse_invocation": (
        lambda text: parse_invocation(text, (Person(id="a", name="a"),), now=1.8e9),
        FLAGS,
        ["--with ", "x --deadline "],
    ),
    "has_flags": (has_flags, FLAGS, []),
    "edit_glossary": (lambda text: edit_glossary(Channel(), text), SETTINGS, ["a="]),
    "edit_settings": (lambda text: edit_settings(Channel(), text), SETTINGS, ["deadline="]),
    "parse_binding": (parse_binding, SETTINGS, ["repo:"]),
    "read_request": (read_request, SETTINGS, ["goal"]),
    "slugify_topic": (slugify_topic, SETTINGS, []),
    "content_words": (content_words, ["y", "汉"], []),
}


def linearity(_folder):
    found = dict(patterns())
    slow = [name for name, (run, pattern) in found.items() if _grows(run, _inputs(pattern), name)]
    yield Row(f"Patterns that are not linear, of {len(found)}", len(slow), "", ", ".join(slow), 0)
    slow = [
        name
        for name, (run, units, openings) in PARSERS.items()
        if _grows(run, product(["", *openings], [*units, *" \n_*a1,"]), name)
    ]
    yield Row(f"Parsers that are not linear, of {len(PARSERS)}", len(slow), "", ", ".join(slow), 0)


def patterns():
    """Each compiled pattern of a module, and each one written into a call, as it is used."""
    paths = [path for top in ("bot", "core", "workers") for path in (ROOT / top).rglob("*.py")]
    trees = {path.relative_to(ROOT): ast.parse(path.read_text()) for path in sorted(paths)}
    everywhere = "\n".join(path.read_text() for path in paths)
    for path, tree in trees.items():
        if not re.search(r"^import re$", source := (ROOT / path).read_text(), re.MULTILINE):
            continue
        names = vars(importlib.import_module(".".join(path.with_suffix("").parts)))
        for name, value in names.items():
            if isinstance(value, re.Pattern) and f"\n{name} = " in source:
                scope = source if name.startswith("_") else everywhere
                used = set(re.findall(rf"\b{name}\.({'|'.join(METHODS)})\b", scope))
                is_skipped = re.search(rf"skip\((?:lexicon\.)?{name}\b", scope)
                used = used or {"match" if is_skipped else "search"}
                yield f"{path}:{name}", (_runner(value, used), value)
        named = [node.value for node in tree.body if isinstance(node, ast.Assign)]
        for call in ast.walk(tree):
            if not isinstance(call, ast.Call) or call in named:
                continue
            if ast.unparse(call.func) in [f"re.{method}" for method in (*METHODS, "compile")]:
                # A pattern that is built from local values is left to the parsers' check.
                with contextlib.suppress(NameError):
                    pattern = re.compile(eval(ast.unparse(call.args[0]), dict(names)))
                    yield f"{path}:{call.lineno}", (_runner(pattern, {call.func.attr}), pattern)


def _runner(pattern, used):
    run = pattern.findall if used - {"match", "fullmatch"} else getattr(pattern, min(used))
    return (lambda text: run(text.encode())) if isinstance(pattern.pattern, bytes) else run


def _inputs(pattern):
    """Openings that reach each part of the pattern, each with the units that may repeat there."""
    paths = _samples(_parser.parse(pattern.pattern, pattern.flags))
    inputs = dict.fromkeys(("", unit) for unit in " \na1")
    for path in paths:
        for at, piece in enumerate(path):
            before = "".join(path[:at])
            inputs |= dict.fromkeys([(before, piece), ("", before + piece), (before, " ")])
            inputs[before, "".join(path[at : at + 2])] = None
    return [(opening, unit) for opening, unit in inputs if unit]


def _samples(nodes):
    """Texts that follow the pattern, in pieces. Together they take every branch."""
    choices = [_pieces(str(kind), value) for kind, value in nodes]
    count = max(map(len, choices), default=1)
    return [[piece for ways in choices for piece in ways[i % len(ways)]] for i in range(count)]


def _pieces(kind, value):
    if kind == "LITERAL":
        return [[chr(value)]]
    if kind == "RANGE":
        return [[chr(value[0])]]
    if kind == "CATEGORY":
        return [[{"CATEGORY_SPACE": " ", "CATEGORY_DIGIT": "1"}.get(str(value), "a")]]
    if kind == "IN" and str(value[0][0]) != "NEGATE":
        return [way for inner, each in value[:4] for way in _pieces(str(inner), each)]
    if kind in ("IN", "ANY", "NOT_LITERAL"):
        return [["a"], [" "]]
    if kind == "BRANCH":
        return [way for branch in value[1] for way in _samples(branch)]
    if kind == "SUBPATTERN" or kind.endswith("_REPEAT"):
        return _samples(value[-1])
    return _samples(value) if kind == "ATOMIC_GROUP" else [[]]


def _grows(run, inputs, name):
    for opening, unit in inputs:
        short, long = (opening + unit * (size // len(unit)) + "\0!\nx" for size in (SHORT, LONG))
        if _seconds(run, short) < NOTICEABLE / 100:
            continue
        if all(
            _seconds(run, long) > max(NOTICEABLE, MOST_GROWTH * min(_seconds(run, short), 0.03))
            for _attempt in range(2)
        ):
            print(f"{name} is slow on {opening!r} + {unit!r} * n")
            return True
    return False


def _seconds(run, text):
    """CPU time, cut off at a second."""

    def give_up(*_signal):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    began = time.thread_time()
    with contextlib.suppress(InputError, TimeoutError):
        run(text)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - began
