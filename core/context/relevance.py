"""The passages of a project that bear on a request."""

import heapq
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from core.base.words import clip, content_words
from core.state.material import Excerpt

_USUAL_CHARS = 16_000
_PASSAGES_PER_FILE = 20
_SEEN_PER_FILE = 50
_SHOWN_PER_FILE = 3
_LINES_AROUND = 2
_SHORTLIST = 30
_SHORTLIST_TERMS = 24
_PATH_WEIGHT = 2
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_DEFINES = re.compile(
    r"\b(?:def|class|func|function|fn|fun|interface|struct|enum|trait|type|module|record|const)"
    r"\s(?:\([^)]{0,60}\)\s)?$"
)
_ASIDE = re.compile(r"(?:^|[/_.])(?:tests?|specs?|docs?|examples?|changelog|changes)[/_.]")


def most_relevant(files: Mapping[str, str], request: str, count: int, size: int) -> list[Excerpt]:
    """The best passage of each of the best files. Files that share no word are left out."""
    query = _terms(request)
    # A stem may end in a letter that its words lack: "categori", "make" for "making".
    stems = [
        term[:-1] if len(term) > 3 and term[-1] in "ie" else term
        for term, _times in Counter(query).most_common(_SHORTLIST_TERMS)
    ]
    passages = [
        Excerpt(path=path, line=line, text=text)
        for path in _shortlist(files, stems, max(count, _SHORTLIST))
        for line, text in heapq.nlargest(
            _PASSAGES_PER_FILE,
            _passages(files[path], size),
            key=lambda passage: sum(map(passage[1].lower().__contains__, stems)),
        )
    ]
    corpus = [_terms(each.path) * _PATH_WEIGHT + _terms(each.text) for each in passages]
    if not any(corpus):
        return []
    import bm25s

    logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets itself to DEBUG on import.
    index = bm25s.BM25()
    index.index(corpus, show_progress=False)
    scores = index.get_scores(list(dict.fromkeys(query)))
    best: dict[str, Excerpt] = {}
    for score, passage in sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0]):
        if score > 0:
            best.setdefault(passage.path, passage)
    return list(best.values())[:count]


def occurrences(files: Mapping[str, str], word: str, count: int, size: int) -> list[Excerpt]:
    """Where a name stands: its definition first, then a file named after it, then its uses."""
    word = word.strip("`'\"").removesuffix("()")
    if not word:
        return []
    needle = word.lower()
    weights: dict[str, int] = {}
    for path, text in files.items():
        if weight := (needle in text.lower()) + _PATH_WEIGHT * (needle in path.lower()):
            defined = any(f"{verb} {word}" in text for verb in ("def", "class", "func", "function"))
            weights[path] = weight + 4 * defined - 2 * bool(_ASIDE.search(path.lower()))
    ranked: list[tuple[int, Excerpt]] = []
    for path in heapq.nlargest(10 * _SHORTLIST, weights, key=weights.__getitem__):
        lines = files[path].split("\n")
        holding = (number for number, line in enumerate(lines) if needle in line.lower())
        scores = {n: _standing(lines[n], word) for n in islice(holding, _SEEN_PER_FILE)} or {0: 0}
        shown: list[int] = []
        for number in sorted(scores, key=lambda number: -scores[number]):
            if len(shown) < _SHOWN_PER_FILE and all(abs(number - n) > 4 for n in shown):
                score = scores[number] + weights[path] - 3 * len(shown)
                ranked.append((score, _around(path, lines, number, needle, size)))
                shown.append(number)
    return [excerpt for _score, excerpt in heapq.nlargest(count, ranked, key=lambda pair: pair[0])]


def _standing(line: str, word: str) -> int:
    """How surely this line is the one that was meant."""
    before, found, after = line.partition(word)
    if not found or before[-1:].isidentifier() or after[:1].isidentifier():
        return 0
    defines = _DEFINES.search(before[-80:]) or (not before and after.lstrip().startswith("="))
    return 10 if defines else 2


def _around(path: str, lines: list[str], number: int, needle: str, size: int) -> Excerpt:
    first, width = max(0, number - _LINES_AROUND), size // (2 * _LINES_AROUND + 1) - 1
    shown = []
    for line in lines[first : number + _LINES_AROUND + 1]:
        at = line.lower().find(needle)
        beyond = at > 0 and at + len(needle) >= width
        shown.append(clip("…" + line[max(0, at - 20) :] if beyond else line, width))
    return Excerpt(path=path, line=first + 1, text="\n".join(shown).rstrip())


def _terms(text: str) -> list[str]:
    return content_words(_CAMEL_HUMP.sub(" ", text))


def _shortlist(files: Mapping[str, str], stems: list[str], count: int) -> list[str]:
    """Stemming every file would take minutes, so plain searches pick which ones to rank."""
    found: dict[str, dict[str, float]] = {stem: {} for stem in stems}
    for path, text in files.items():
        lower_path, lower_text = path.lower(), text.lower()
        # A long file holds most words by chance.
        in_text = 1 / (1 + math.log(max(1, len(text) / _USUAL_CHARS)))
        for stem, weights in found.items():
            if weight := in_text * (stem in lower_text) + _PATH_WEIGHT * (stem in lower_path):
                weights[path] = weight
    scores: dict[str, float] = {}
    for weights in filter(None, found.values()):
        rarity = math.log(1 + len(files) / len(weights))
        for path, weight in weights.items():
            scores[path] = scores.get(path, 0) + weight * rarity
    return heapq.nsmallest(count, scores, key=lambda path: (-scores[path], path))


def _passages(text: str, size: int) -> Iterator[tuple[int, str]]:
    """Pieces of at most `size` characters with their first lines' numbers, cut at a near gap."""
    start, line = 0, 1
    while start < len(text):
        end = start + size
        if end < len(text):
            cuts = (text.rfind(gap, start + size // 2, end) for gap in ("\n\n", "\n", " "))
            end = next((cut for cut in cuts if cut > start), end)
        piece = text[start:end]
        if passage := piece.lstrip("\n").rstrip():
            yield line + len(piece) - len(piece.lstrip("\n")), passage
        start, line = end, line + piece.count("\n")
