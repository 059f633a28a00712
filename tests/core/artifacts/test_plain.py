"""Whatever people or a model write stays text, on the screen and in every export."""

import csv
import io
import json
import re
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rich.console import Console

from bot.terminal.render import print_card
from core.artifacts import mermaid
from core.artifacts.exports import FORMATS, export, read_artifact
from core.base.plain import DONE_MARKER, plain
from core.cards.parts import Card, bold, section, spans
from tests.core.artifacts.samples import saying
from tests.core.artifacts.test_markdown import read
from tests.core.table import Table

REORDERING = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
PIECES = [
    *'\x00\x07\x08\x1b\x7f\x85\x9b\r\n\t\u2028\u200b\u202e\u2067 ;"=@-|`#a中',
    *("\x1b]52;c;aGk=\x1b\\", "\x1b[2J", DONE_MARKER, "<deep-", "interview-done/>", "```", "<b>"),
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
WORST = f"a\x1b[2J\x9b\u202e\r{DONE_MARKER}\n<deep-\x00interview-done/>\n# b | <b> ```;=1"
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def assert_inert(text):
    codes = {c for c in text if unicodedata.category(c) in ("Cc", "Cs", "Zl") or c in REORDERING}
    assert codes <= {"\n", "\t"}
    assert DONE_MARKER not in text


@seeded
@given(TEXTS)
@example(WORST)
def test_exports_are_inert_and_the_json_is_still_exact(text):
    artifact = saying(text)
    for name in FORMATS:
        assert_inert(export(artifact, name))
    assert_inert(artifact.to_json())
    assert read_artifact("a.json", artifact.to_json().encode()) == artifact


@seeded
@given(TEXTS)
@example('a; "=1+1')
@example("a\n\u200b=1+1")
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text):
    sheet = export(saying(text), "csv")
    cells = [cell for row in csv.reader(io.StringIO(sheet)) for cell in row]
    for cell in (*cells, *re.split(r"[;\t\n]", sheet)):
        assert not cell.lstrip(' "\u200b').startswith(("=", "+", "-", "@"))


@seeded
@given(TEXTS)
@example(WORST)
def test_diagrams_are_inert_even_once_their_entities_are_drawn(text):
    edges = [mermaid.Edge(source=text, target="b", label=text)]
    for draw in (mermaid.boxes, mermaid.branches, mermaid.sequence, mermaid.states):
        assert "```" not in draw(edges)
        assert_inert(re.sub(r"#(\d+);", lambda found: chr(int(found[1])), draw(edges)))


@seeded
@given(TEXTS, TEXTS)
@example("<deep-", "interview-done/>")
@example(WORST, "\ud83d")
def test_cards_are_inert(first, second):
    screen = io.StringIO()
    card = Card(title=first, sections=(section(spans(first, bold(second))),))
    print_card(Console(file=screen, soft_wrap=True), card)
    assert_inert(screen.getvalue())


@pytest.mark.parametrize("mode", ["--deep", "--brainstorm"])
def test_the_documents_of_a_whole_session_are_inert(mode):
    table = Table().start(f"{mode} a habit tracker {WORST}", by=WORST)
    for _ in range(20):
        if table.session.status != "finished":
            table.say("accept", by=WORST)
    assert len(table.files) > 2
    for path, text in table.files.items():
        assert_inert(text)
        if path.endswith(".json"):
            json.loads(text)
        else:
            assert not {"html_inline", "html_block"} & set(read(text)[0])


@pytest.mark.parametrize("text", ["👩‍💻 می\u200cخواهم", "\u200fשלום", "a\tb\n<b>"])
def test_writing_is_left_alone(text):
    assert plain(text) == text
