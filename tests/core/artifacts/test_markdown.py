import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core.artifacts.markdown import escape

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_~[]()<>&#;|!-+=:.$@/ \n1a中", "```", "---", "amp", "http://x", "**", "1. "]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)
PLACES = [
    "{0}",
    "# {0}",
    "- {0}",
    "> {0}",
    "a\n{0}",
    "{0} and {0}",
    '"{0}" ({0})',
    "| {0} | b |\n|-|-|",
]


def read(markdown):
    """The structure of a document, and its words."""
    tokens = [token for block in PARSER.parse(markdown) for token in block.children or [block]]
    words = "".join(token.content for token in tokens if token.type == "text")
    return [token.type for token in tokens if token.type != "text"], words


@settings(derandomize=True, max_examples=500, deadline=None)
@given(TEXTS)
def test_text_reads_back_literally_wherever_it_stands(text):
    for place in PLACES:
        structure, words = read(place.format("WORD"))
        literal = words.replace("WORD", " ".join(text.split()))
        assert read(place.format(escape(text))) == (structure, literal)


@pytest.mark.parametrize(
    "text",
    [
        "user_id and retry_count",
        "2 * 3 < 7, x > 1 & p95 <200ms",
        r"C:\Users\ana",
        "#123 in C# (see items[0])!",
        "~5 min, $5 to $10, -3 or 1.5",
        "https://example.com/a_b?x=1&y=2",
        "导出：报表（每周）",
    ],
)
def test_harmless_text_is_left_alone(text):
    assert escape(text) == text


def test_a_bare_address_cannot_swallow_the_escape_of_a_tag():
    assert escape("https://example.com<b>") == "https://example.com&lt;b>"


def test_terminal_controls_are_dropped():
    assert escape("a\x1b\x00\r\nb") == "a b"
