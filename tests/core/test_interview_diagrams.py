"""Generated diagrams against Mermaid's own parser."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from core.artifacts import mermaid
from core.state.interview import Edge
from tests.conftest import need
from tests.core.table import Table

PARSER = Path(__file__).parents[1] / "mermaid"
AWKWARD = [
    *("end", "class", "state", "note", "participant", "style x:#f;", "classDef a:#b;", "", " "),
    *('Say "hi"', "a;b", "a:b", "a::b", "A --> B", "x|y", "[z]", "{w}", "f(x)", "<b>", "%% c"),
    *("%%{init: {}}%%", "```", "one\ntwo", "direction TB", "direction\tLR", "订单（草稿）", "😀"),
    *("List~T~", "#1", "#35;", "a\\", "C++", "<<fork>>", "[*]", "---", "a..b", "wrap: x", "@{ }"),
    *("accTitle: x", "as", "1st", "-x", "'", "\x00", "\u2028", "$$x$$", "__init__", "x" * 500),
]


def parse_errors(diagrams):
    need("node")
    if not (PARSER / "node_modules" / "mermaid").exists():
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("Mermaid is not installed: npm install --prefix tests/mermaid")
    ran = subprocess.run(
        ["node", PARSER / "parse.js"], input=json.dumps(diagrams), capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def every_kind(names):
    edges = [Edge(source=a, target=b, label=a) for a in names for b in (names[0], names[-1])]
    drawers = (mermaid.branches, mermaid.sequence, mermaid.states)
    return [
        mermaid.boxes(edges, names, dashed=names[:1]),
        mermaid.classes(dict.fromkeys(names, names), edges),
        *(draw(edges) for draw in drawers),
    ]


def test_every_diagram_parses_whatever_its_names():
    shuffled = random.Random(5)
    names = AWKWARD + ["".join(shuffled.sample(AWKWARD, 3)) for _ in range(40)]
    diagrams = [
        d for start in range(0, len(names), 6) for d in every_kind(names[start : start + 6])
    ]

    table = Table()
    entities = [{"name": name, "type": "core", "fields": AWKWARD[:8]} for name in AWKWARD[9:22]]
    table.model.always("interview_round", {"entities": entities})
    table.start("--deep a habit tracker ```mermaid")
    for _ in range(11):
        table.say("accept")
    spec = next(text for path, text in table.files.items() if path.startswith("deep-interview/"))
    in_spec = re.findall(r"^```mermaid\n(.*?)\n```$", spec, re.DOTALL | re.MULTILINE)
    assert (len(in_spec), spec.count("```")) == (5, 10)

    diagrams += in_spec
    *errors, broken = parse_errors([*diagrams, 'flowchart LR\n a["x"y"] -->'])
    assert broken
    assert [(d, error) for d, error in zip(diagrams, errors, strict=True) if error] == []


def test_a_diagram_has_at_most_fifteen_nodes():
    chain = [Edge(source=f"s{n}", target=f"s{n + 1}") for n in range(40)]
    assert len(set(re.findall(r"\bn\d+", mermaid.boxes(chain)))) == 15
