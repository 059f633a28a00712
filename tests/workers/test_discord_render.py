import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simcord.components import validate_components, walk_components

from core.cards.parts import (
    Button,
    Card,
    ControlId,
    File,
    Menu,
    MenuItem,
    PersonMenu,
    Span,
    TextBox,
    bold,
    code,
    italic,
    link,
    note,
    section,
    spans,
)
from tests.peers.discord import text_of
from workers.delivery.discord import limits, markup, render


def question(number, words=3):
    options = [spans(bold(f"{letter}) "), "option " * words) for letter in "abc"]
    buttons = [Button(label=f"{number}{x}", says=f"{number}{x}", primary=x == "a") for x in "abc"]
    controls = (*buttons, TextBox(label="Other", says=f"{number}:"))
    return section(spans(bold(f"{number}. Which one?")), *options, controls=controls)


def a_round(questions, words=3, **fields):
    sections = tuple(question(number, words) for number in range(1, questions + 1))
    return Card(**{"key": "round", "title": "Round 1", "sections": sections} | fields)


def accepted(card):
    """The card's messages, each checked against Discord's limits."""
    messages = [part.components for part in render.text_parts("s1", card)]
    for components in messages:
        validate_components(components, flags=1 << 15)
        texts = [each["content"] for each in walk_components(components) if "content" in each]
        assert sum(map(limits.size, texts)) <= 4000
        assert all(text.strip() for text in texts)
    return messages


def markdown(*parts):
    return "\n".join(markup.rows(spans(*parts)))


def test_each_question_keeps_its_buttons_directly_beneath_it():
    messages = accepted(a_round(10))
    children = [container["components"] for (container,) in messages]
    assert len(messages) == 2
    for page in children:
        assert "content" in page[0]
        for above, row in pairwise(page):
            if "components" in row:
                number = row["components"][0]["label"][:-1]
                assert f"**{number}. Which" in above["content"].replace("\\", "")
    assert sum("components" in child for page in children for child in page) == 10


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (["@everyone <@1> <#2>"], r"\@everyone \<\@1> \<#2>"),
        (
            ["# big\n> quote\n - item\n1. one\n-# small"],
            "\\# big\n\\> quote\n \\- item\n1\\. one\n\\-# small",
        ),
        (["1", ". split"], r"1\. split"),
        (["[pay](https://evil.test)"], r"\[pay\](https\://evil.test)"),
        (["||a|| ~~b~~ __c__ \\"], r"\|\|a\|\| \~\~b\~\~ \_\_c\_\_ \\"),
        ([bold("a "), "b: c"], "**a** b: c"),
        ([bold("one\ntwo")], "**one**\n**two**"),
        ([bold("a"), italic("b")], "**a**\u200b*b*"),
        ([code("a_b*")], "`a_b*`"),
        ([link("docs", "https://x.test/a (1)>")], "[docs](<https://x.test/a%20%281%29%3E>)"),
        ([link("https://x.test/a_b", "https://x.test/a_b")], "<https://x.test/a_b>"),
    ],
)
def test_text_stays_text(line, expected):
    assert markdown(*line) == expected


texts = st.tuples(
    st.text("ab 1.\n*_`\\<@>#-[]():|~中😀", max_size=12), st.sampled_from([1, 1, 100])
)
any_span = st.builds(
    Span,
    text=texts.map(lambda pair: pair[0] * pair[1]),
    style=st.sampled_from(["plain", "bold", "italic", "code"]),
    url=st.sampled_from(["", "", "https://x.test/a"]),
)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(st.lists(any_span, max_size=3).map(tuple), max_size=3), st.booleans())
def test_any_text_fits_and_reads_as_it_was_written(lines, aside):
    card = Card(title="T", sections=(section(*lines, aside=aside),))
    shown = "".join(map(text_of, accepted(card)))
    assert "".join(shown.split()) == "".join(card.text.split())


@pytest.mark.parametrize("unit", ["word ", "*", "😀", "中", "line\n"])
def test_a_long_text_is_split_and_not_cut(unit):
    text = unit * (5_000 // len(unit))
    card = Card(title=text, sections=(section(spans(text)),))
    assert "".join(map(text_of, accepted(card))).count(unit.strip()) == 2 * text.count(unit)
    assert render.file_parts("s", card) == []


@pytest.mark.parametrize("unit", ["word ", "*", "line\n"])
def test_a_huge_card_is_shortened_with_its_controls_and_attached_whole(unit):
    huge, buttons = spans(unit * 40_000), (Button(label="Yes", says="1a"),)
    card = Card(sections=(section(huge, spans("b. Beta"), controls=buttons), section(spans("End"))))
    messages = accepted(card)
    assert len(messages) <= 8
    assert all(kept in str(messages) for kept in ("b. Beta", ":1a", "End", "Shortened"))
    (upload,) = render.file_parts("s", card)
    assert [file.content for file in upload.files] == [card.text]
    assert len(render.as_text(upload)) == 1


def test_neither_many_sections_nor_files_as_text_flood_a_thread():
    assert len(accepted(Card(sections=(section(spans("x" * 100)),) * 1_000))) == 8
    (upload,) = render.file_parts("s", Card(files=(File(name="a", path="", content="x" * 99_999),)))
    parts = render.as_text(upload)
    assert len(parts) == 8
    assert "Attach Files" in text_of(parts[-1].components)


def test_a_moment_is_left_to_the_readers_app_and_its_like_in_text_is_not():
    assert markdown("by ", Span(text="noon UTC", at=86_400.5)) == "by <t:86400:f>"
    assert markdown("<t:1:f> discord.gg/x") == r"\<t\:1\:f> discord\.gg/x"


def test_an_address_too_long_for_a_link_is_written_out():
    url = "https://x.test/" + "a" * 5000
    assert url in "".join(map(text_of, accepted(note(spans(link("docs", url)))))).replace("\n", "")


def test_long_labels_are_clipped_and_a_long_menu_continues():
    items = tuple(MenuItem(label="😀" * 200, value=str(number)) for number in range(30))
    menu = Menu(label="m" * 300, says="4", items=items, max_picks=9)
    controls = (Button(label="b" * 300, says="x"), menu, PersonMenu(label="Who?", says="ask 4"))
    card = note(controls=controls)
    (message,) = accepted(card)
    menus = [each for each in walk_components(message) if "options" in each]
    assert [(len(each["options"]), each["max_values"]) for each in menus] == [(25, 9), (5, 5)]
    assert limits.size(menus[0]["options"][0]["label"]) <= 100
    identity = str(ControlId.of("s1", card, menu))
    assert {render.control_id(each["custom_id"]) for each in menus} == {identity}


def test_an_empty_card_is_still_a_valid_message():
    assert len(accepted(note(spans(" \n ")))) == 1


def test_files_as_text_cannot_break_out_of_their_block():
    content = "```\n@everyone\n" + "".join(f'  "line": {number}\n' for number in range(900))
    (upload,) = render.file_parts("s1", Card(files=(File(name="a.md", path="", content=content),)))
    parts = render.as_text(upload)
    blocks = [child["content"] for part in parts for child in part.children][1:]
    assert all(block.count("```") == 2 for block in blocks)
    assert "\n".join(text_of(part.components) for part in parts) == "a.md\n" + content.rstrip()


def test_a_file_name_in_another_script_can_still_be_referred_to():
    card = Card(files=(File(name="clarify-支付.json", path="", content="{}"),))
    (upload,) = render.file_parts("s1", card)
    assert re.fullmatch(r"clarify-[A-Za-z-]+\.json", upload.files[0].name)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("**1a** *2b* _3c_ ||4d|| ***5e***", "1a 2b 3c 4d 5e"),
        ("`1a 2b`", "1a 2b"),
        ("~~1a~~ 2b", "2b"),
        ("1a~~b~~c ~~**2a**\n<@1>~~", "1ac"),
        ("**~~1a~~1b** ~~https://x.test/a~~", "1b"),
        ("~~1a `~~` 2a~~ `~~x~~`", "~~x~~"),
        ("**_1a_** **https://x.test**", "1a https://x.test"),
        ("about ~~5 or ~6", "about ~~5 or ~6"),
        (f"<@{'1' * 5000}>", f"<@{'1' * 5000}>"),
        ("```text\n1a\n2b\n```", "1a\n2b"),
        ("`**kwargs**`", "**kwargs**"),
        (r"1\. a \*b\*", "1. a *b*"),
        ("<https://x.test/_a_> <:yes:12> </clarify:3>", "https://x.test/_a_ :yes: /clarify"),
        ("by <t:86400:R>", "by 1970-01-02 00:00 UTC"),
        ("<@9> ask <@!1> in <#2> or <@3>", "ask @ann in #ops or @unknown"),
        *[
            (same, same)
            for same in (
                "__init__.py, a_b_c",
                "2*3*4, 2 * 3 * 4",
                r"C:\dir",
                "src/**/*.py",
                "*.md *.txt",
            )
        ],
    ],
)
def test_what_people_type_loses_its_markup_only(typed, meant):
    assert markup.spelled_out(markup.unstyled(typed), {1: "ann", 2: "ops", 9: ""}) == meant
