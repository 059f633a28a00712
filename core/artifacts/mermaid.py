"""Mermaid diagrams from structured data. Nodes get ids of ours, and every label stays text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from core.base.plain import plain
from core.base.words import clip, normalise
from core.state.interview import Edge

MOST_NODES = 15
MOST_EDGES = 30
MOST_FIELDS = 8
LABEL_CHARS = 70

# Mermaid takes any line with "direction TB" in it for a statement, even inside a label.
_SYNTAX = re.compile(r"[^\w ,.'?/-]|_|(?<=direction) |(?<=-)-|(?<=\.)\.", re.IGNORECASE)


class _Graph:
    """The first `MOST_NODES` nodes, and the edges between them."""

    def __init__(self, edges: Iterable[Edge], nodes: Iterable[str] = ()) -> None:
        self.names: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        for name in nodes:
            self._add(name)
        ends = ((self._add(edge.source), self._add(edge.target), edge.label) for edge in edges)
        self.edges = [(a, b, _text(label)) for a, b, label in ends if a and b][:MOST_EDGES]

    def _add(self, name: str) -> str:
        if normalise(name) not in self._ids and len(self._ids) < MOST_NODES:
            node = self._ids[normalise(name)] = f"n{len(self._ids) + 1}"
            self.names[node] = name
        return self._ids.get(normalise(name), "")

    def labels(self) -> list[tuple[str, str]]:
        return [(node, _text(name) or "?") for node, name in self.names.items()]

    def arrows(self) -> list[str]:
        return [f'{a} -->|"{text}"| {b}' if text else f"{a} --> {b}" for a, b, text in self.edges]

    def transitions(self) -> list[str]:
        return [f"{a} --> {b} : {text}" if text else f"{a} --> {b}" for a, b, text in self.edges]


def boxes(edges: Iterable[Edge], nodes: Iterable[str] = (), dashed: Sequence[str] = ()) -> str:
    graph = _Graph(edges, nodes)
    return _diagram(
        "flowchart LR",
        *(f'{node}["{label}"]' for node, label in graph.labels()),
        *graph.arrows(),
        *(f"style {n} stroke-dasharray: 5 5" for n, name in graph.names.items() if name in dashed),
    )


def branches(edges: Iterable[Edge]) -> str:
    graph = _Graph(edges)
    ways_out = Counter(source for source, _target, _label in graph.edges)
    nodes = (
        f'{node}{{"{label}"}}' if ways_out[node] > 1 else f'{node}["{label}"]'
        for node, label in graph.labels()
    )
    return _diagram("flowchart TD", *nodes, *graph.arrows())


def sequence(edges: Iterable[Edge]) -> str:
    graph = _Graph(edges)
    return _diagram(
        "sequenceDiagram",
        *(f"participant {node} as {label}" for node, label in graph.labels()),
        *(f"{a}->>{b}: {text or '...'}" for a, b, text in graph.edges),
    )


def states(edges: Iterable[Edge]) -> str:
    graph = _Graph(edges)
    return _diagram(
        "stateDiagram-v2",
        *(f'state "{label}" as {node}' for node, label in graph.labels()),
        "[*] --> n1",
        *graph.transitions(),
    )


def classes(fields: Mapping[str, Sequence[str]], edges: Iterable[Edge]) -> str:
    graph = _Graph(edges, fields)
    members = (
        f"{node} : {text}"
        for node, name in graph.names.items()
        for text in map(_text, fields.get(name, ())[:MOST_FIELDS])
        if text
    )
    nodes = (f'class {node}["{label}"]' for node, label in graph.labels())
    return _diagram("classDiagram", *nodes, *members, *graph.transitions())


def _diagram(kind: str, *lines: str) -> str:
    return "\n    ".join((kind, *lines))


def _text(label: str) -> str:
    line = clip(" ".join(plain(label).split()), LABEL_CHARS)
    return _SYNTAX.sub(lambda found: f"#{ord(found[0])};", line)
