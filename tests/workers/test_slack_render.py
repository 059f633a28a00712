import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.cards.parts import (
    Button,
    Card,
    ControlId,
    File,
    Menu,
    MenuItem,
    PersonMenu,
    Section,
    Span,
    TextBox,
    code,
    link,
    note,
    section,
    spans,
)
from tests.standins.slack_blocks import BlockKitError, check_blocks, controls, notified, shown
from workers.delivery.paging import CARD_MESSAGES
from workers.delivery.slack import limits, render

MARKUP = "<!channel> @here <@U1> *a* _b_ `c` ~d~ :x: &amp; <https://example.com|e>"

texts = st.builds(
    lambda text, times: (text * times)[:40_000],
    st.sampled_from(["word ", "问题", "&<>", "a\nb", "\n", " ", "", "😀", MARKUP]),
    st.sampled_from([1, 1, 1, 30, 1_000, 20_000]),
)
some_spans = st.builds(Span, text=texts, style=st.sampled_from(["plain", "bold", "code"]))
lines = st.lists(st.lists(some_spans, max_size=3).map(tuple), max_size=4).map(tuple)


@st.composite
def cards(draw):
    sections = []
    for number in range(draw(st.integers(0, 4))):
        label = draw(texts)
        count = draw(st.sampled_from([0, 3, 30]))
        buttons = tuple(Button(label=label, says=f"{number}-{n}") for n in range(count))
        sections.append(Section(lines=draw(lines), controls=buttons, aside=draw(st.booleans())))
    return Card(key="round", title=draw(texts), sections=tuple(sections))


def all_blocks(messages):
    return [block for message in messages for block in message["blocks"]]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(cards())
def test_any_card_fits_and_only_a_huge_one_loses_anything(card):
    messages = render.messages("s1", card)
    for message in messages:
        assert not notified(message)
        assert 0 < len(message["text"].encode()) <= 4000
        check_blocks(render.mentioning(["U0123456789"] * 50, message)["blocks"])
    blocks = all_blocks(messages)
    assert len(messages) <= CARD_MESSAGES
    if "is left out here" in shown(blocks):
        assert len(card.text) > 30_000
        return
    if len(card.text) <= limits.CARD_CHARS:
        assert "".join(shown(blocks).split()) == "".join(card.text.split())
    assert [element["action_id"] for element in controls(blocks)] == [
        str(ControlId.of("s1", card, control))
        for part in card.sections
        for control in part.controls
    ]


@pytest.mark.parametrize("aside", [False, True])
@pytest.mark.parametrize("text", [MARKUP, "<!here> & @everyone"])
def test_text_stays_text(text, aside):
    (message,) = render.messages("s1", Card(sections=(section(spans(text), aside=aside),)))
    assert shown(message["blocks"]) == text
    assert not notified(message)


def test_one_huge_text_is_clipped_and_the_rest_of_its_card_stays():
    button = Button(label="a", says="1a")
    card = note(spans("word " * 40_000), spans("Which?"), controls=(button,))
    messages = render.messages("s1", card)
    assert len(messages) <= CARD_MESSAGES
    assert shown(all_blocks(messages)).endswith("…\nWhich?")
    assert len(list(controls(all_blocks(messages)))) == 1


def test_a_huge_file_shown_as_text_says_what_it_lacks():
    messages = render.files_as_text([File(name="a.md", path="a.md", content="x" * 400_000)])
    assert len(messages) == CARD_MESSAGES
    assert "is left out here" in shown(all_blocks(messages))


@pytest.mark.parametrize("aside", [False, True])
def test_control_codes_and_direction_overrides_are_dropped(aside):
    text = "a\x1b\x00\x9b\u202e\u2067b"
    part = section(spans(text), controls=(Button(label=text, says="1a"),), aside=aside)
    (message,) = render.messages("s1", Card(title=text, sections=(part,)))
    assert shown(message["blocks"]) == message["text"] == "ab\nab"
    assert next(controls(message["blocks"]))["text"]["text"] == "ab"


@pytest.mark.parametrize("aside", [False, True])
def test_a_moment_is_left_to_the_readers_clock(aside):
    closes = section(spans("Closes ", Span(text="17:00 UTC", at=1e9 + 0.5)), aside=aside)
    blocks = all_blocks(render.messages("s1", Card(sections=(closes,))))
    check_blocks(blocks)
    shown = blocks[0]["elements"][0]
    if aside:
        assert shown["text"] == "Closes <!date^1000000000^{date_short_pretty} {time}|17:00 UTC>"
    else:
        date = shown["elements"][1]
        assert (date["type"], date["timestamp"], date["fallback"]) == ("date", 10**9, "17:00 UTC")


def test_lines_styles_and_links_are_kept():
    card = note(spans("Type ", code("1a")), spans(link("why", "https://example.com/?a=1&b=2")))
    ((block,),) = (message["blocks"] for message in render.messages("s1", card))
    assert block["elements"][0]["elements"] == [
        {"type": "text", "text": "Type "},
        {"type": "text", "text": "1a", "style": {"code": True}},
        {"type": "text", "text": "\n"},
        {"type": "link", "text": "why", "url": "https://example.com/?a=1&b=2"},
    ]


def test_an_aside_is_small_print():
    card = Card(sections=(section(spans("Reply like ", code("1a 2b")), aside=True),))
    (block,) = all_blocks(render.messages("s1", card))
    assert (block["type"], block["elements"][0]["text"]) == ("context", "Reply like `1a 2b`")


def test_a_question_is_never_parted_from_its_buttons():
    questions = tuple(
        section(*[spans(f"Q{n} " * 70)] * 10, controls=(Button(label="a", says=f"{n}a"),))
        for n in range(10)
    )
    messages = render.messages("s1", Card(sections=questions))
    assert len(messages) > 1
    for message in messages:
        kinds = [block["type"] for block in message["blocks"]]
        assert kinds == ["rich_text", "actions"] * (len(kinds) // 2)


def test_each_kind_of_control_stands_where_slack_allows_it():
    items = tuple(MenuItem(label="long " * 40, value=str(n)) for n in range(120))
    card = note(
        controls=(
            Menu(label="Roles", says="4", items=items, max_picks=3),
            Menu(label="Export", says="export", items=items[:2]),
            PersonMenu(label="Ask", says="ask 1"),
            TextBox(label="Other", says="1:"),
        )
    )
    blocks = all_blocks(render.messages("s1", card))
    check_blocks(blocks)
    assert [(e["type"], len(e.get("options", ()))) for e in controls(blocks)] == [
        ("multi_static_select", 100),
        ("multi_static_select", 20),
        ("static_select", 2),
        ("users_select", 0),
        ("button", 0),
    ]


def test_a_new_tally_keeps_a_menus_block_id():
    menu = Menu(label="Pick", says="1", items=(MenuItem(label="A", value="a"),), max_picks=2)
    before, after = (render.messages("s1", note(spans(t), controls=(menu,))) for t in "01")
    assert all_blocks(before)[1]["block_id"] == all_blocks(after)[1]["block_id"]


def test_a_full_home_says_that_there_is_more():
    blocks = render.home(Card(sections=(section(spans("waiting")),) * 150))["blocks"]
    check_blocks(blocks, "home")
    assert shown(blocks).endswith("more than Slack can show here.")


BUTTON = {"type": "button", "action_id": "a", "text": {"type": "plain_text", "text": "A"}}


@pytest.mark.parametrize(
    "blocks",
    [
        [{"type": "divider"}] * 51,
        [{"type": "divider", "block_id": "same"}] * 2,
        [{"type": "actions", "elements": [BUTTON, BUTTON]}],
        [{"type": "actions", "elements": [BUTTON | {"type": "multi_static_select"}]}],
        [{"type": "section", "text": {"type": "mrkdwn", "text": ""}}],
        [{"type": "section", "text": {"type": "mrkdwn", "text": "x" * 3001}}],
        [{"type": "section", "text": {"type": "mrkdwn", "text": "x" * 3000}}] * 5,
    ],
)
def test_the_checker_refuses_what_slack_refuses(blocks):
    with pytest.raises(BlockKitError):
        check_blocks(blocks)
