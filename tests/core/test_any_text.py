"""Whatever is typed, a parser gives a result or an `InputError`, within the limits."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from core.analyses.terms import CorrectedTerms
from core.base.limits import InputError
from core.base.people import Person
from core.channels.commands import edit_glossary, edit_settings, parse_binding
from core.flows.brainstorm.topic import read_request
from core.parsing.commands import parse_command, peel_commands
from core.parsing.flags import has_flags, parse_invocation
from core.state.channel import Channel, Term
from core.state.options import DAY

seeded = settings(derandomize=True, deadline=None, max_examples=150)
NOW = 1_800_000_000
MARKS = [*' \n,.:=|/-—`"@0139²٣İß\u200f', "29", "2027", "9" * 30]
FLAGS = ["--vote", "--deep", "--threshold ", "--count ", "--with ", "--research ", "@al", "export"]
TIMES = ["feb", "friday", "next ", "pm", "h", "days", "utc+", "t", "z", "tomorrow", "周五", "noon"]
COMMANDS = ["skip ", "ask ", "accept", "overrule", "amend ", "1a", "deadline", "threshold", "vote"]
COMMANDS += ["round-size", "remove ", "capabilities", "github.com", "goal"]


def texts(pieces):
    return st.lists(st.sampled_from(MARKS + pieces), max_size=12).map("".join) | st.text()


@seeded
@given(st.sampled_from(["", "--deadline ", "x --deadline "]), texts(FLAGS + TIMES))
def test_flags(opening, text):
    with suppress(InputError):
        asked = parse_invocation(opening + text, (Person(id="1", name="al"),), now=NOW)
        assert 1 <= asked.flags.get("deadline", 1) <= 28 * DAY
        assert asked.command or not has_flags(opening + text) or asked.text != opening + text
        typed = iter(opening + text)
        assert all(char in typed for char in asked.text)


@seeded
@given(texts(COMMANDS))
def test_commands(text):
    channel = Channel()
    for parse in (parse_command, peel_commands, parse_binding, read_request):
        with suppress(InputError):
            parse(text)
    for edit in (edit_glossary, edit_settings):
        with suppress(InputError):
            edit(channel, text)
    assert all(term.phrase and term.means for term in channel.glossary)
    assert Channel.model_validate(channel.model_dump()) == channel


def test_a_full_glossary_can_shrink_but_not_grow():
    channel = Channel(glossary=[Term(phrase=f"w{n}", means="x") for n in range(250)])
    edit_glossary(channel, "remove w0\nw1 = y | billing")
    assert (len(channel.glossary), channel.glossary[-1].context) == (249, "billing")
    with pytest.raises(InputError, match="200 entries"):
        edit_glossary(channel, "new = word")


def test_the_model_cannot_flood_the_glossary():
    terms = [{"phrase": "long", "means": "x" * 301}, *[{"phrase": "w", "means": "x"}] * 50]
    assert TypeAdapter(CorrectedTerms).validate_python(terms) == (Term(phrase="w", means="x"),) * 10


def test_a_topics_labels_may_be_bold_beside_a_long_rule():
    request = read_request("**Goal:** pay " + "_" * 50 + " __Scope__: web")
    assert (request.goal, request.scope) == ("pay " + "_" * 50, "web")
