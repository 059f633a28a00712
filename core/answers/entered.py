"""A form's entries, as the reply that would say the same."""

from collections.abc import Sequence

from core.answers.shapes import Parsed
from core.state.entries import Entry


def as_parsed(entries: Sequence[Entry]) -> Parsed:
    own = {it.number: it.words for it in entries if it.words and not (it.picks or it.unsure)}
    return Parsed(
        picks={it.number: it.picks for it in entries if not (it.unsure or it.number in own)},
        reasons={it.number: it.words for it in entries if it.words and it.number not in own},
        free_text=own,
        unsure=frozenset(it.number for it in entries if it.unsure),
    )
