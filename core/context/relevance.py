"""The passages of a project that bear on a request."""

import heapq
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from core.context.material import Excerpt
from core.context.secrecy import redact
from core.words import content_words

SEARCHED_CHARS = 32_000
_SHORTLIST = 30
_SHORTLIST_TERMS = 24
_PATH_WEIGHT = 2
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def most_relevant(files: Mapping[str, str], request: str, count: int, size: int) -> list[Excerpt]:
    """The best passage of each of the best files. Files that share no word are left out."""
    query = _terms(request)
    passages = [
        Excerpt(path=path, text=text)
        for path in _shortlist(files, query, max(count, _SHORTLIST))
        for text in _passages(redact(files[path][:SEARCHED_CHARS]), size)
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


def _terms(text: str) -> list[str]:
    return content_words(_CAMEL_HUMP.sub(" ", text))


def _shortlist(files: Mapping[str, str], query: list[str], count: int) -> list[str]:
    """Stemming every file would take minutes, so plain searches pick which ones to rank."""
    # A stem may end in a letter that its words lack: "categori", "make" for "making".
    stems = [term for term, _times in Counter(query).most_common(_SHORTLIST_TERMS)]
    found: dict[str, dict[str, int]] = {
        stem[:-1] if len(stem) > 3 and stem[-1] in "ie" else stem: {} for stem in stems
    }
    for path, text in files.items():
        lower_path, lower_text = path.lower(), text[:SEARCHED_CHARS].lower()
        for stem, weights in found.items():
            if weight := (stem in lower_text) + _PATH_WEIGHT * (stem in lower_path):
                weights[path] = weight
    scores: dict[str, float] = {}
    for weights in filter(None, found.values()):
        rarity = math.log(1 + len(files) / len(weights))
        for path, weight in weights.items():
            scores[path] = scores.get(path, 0) + weight * rarity
    return heapq.nsmallest(count, scores, key=lambda path: (-scores[path], path))


def _passages(text: str, size: int) -> Iterator[str]:
    """Pieces of at most `size` characters, cut at a paragraph or a line where one is near."""
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            cuts = (text.rfind(gap, start + size // 2, end) for gap in ("\n\n", "\n", " "))
            end = next((cut for cut in cuts if cut > start), end)
        if passage := text[start:end].strip("\n").rstrip():
            yield passage
        start = end
