import pytest

from workers.delivery.slack import markup


def read(**message):
    return markup.plain(markup.source(message), {"U1": "bob"}.get)


def words(text, **style):
    return {"type": "rich_text_section", "elements": [{"type": "text", "text": text, **style}]}


def composed(*parts):
    return read(text="unused", blocks=[{"type": "rich_text", "elements": list(parts)}])


def listing(*items, style="ordered", **fields):
    return {"type": "rich_text_list", "style": style, "elements": [*map(words, items)], **fields}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("*1a* _2b_ `3c` ~4d~ *_5e_*", "1a 2b 3c 4d 5e"),
        ("```1a\n2b```", "1a\n2b"),
        ("snake_case_name, __init__ and 2 * 3 * 4", "snake_case_name, __init__ and 2 * 3 * 4"),
        ("a &lt;b&gt; &amp;amp; &lt;@U1&gt;", "a <b> &amp; <@U1>"),
        ("ask\xa01 <@U1> in <#C1|general> <!here>", "ask 1 @bob in #general @here"),
        ("<!subteam^S1|@design>", "@design"),
        ("<https://example.com/_a_?b=1&amp;c=2>", "https://example.com/_a_?b=1&c=2"),
        ("<https://example.com|the spec>", "the spec (https://example.com)"),
        (
            "<http://setup.py|setup.py> <mailto:a@example.com|a@example.com>",
            "setup.py a@example.com",
        ),
    ],
)
def test_mrkdwn_is_undone(text, meant):
    assert read(text=text) == meant


def test_the_composers_lists_keep_the_numbers_that_were_shown():
    assert composed(listing("a", "b or c", offset=3)) == "4. a\n5. b or c"
    assert composed(listing("1a", "2b", style="bullet")) == "• 1a\n• 2b"
    assert composed(listing("c"), listing("as agreed", indent=1)) == "1. c\n  a. as agreed"


def test_styles_go_and_typed_marks_stay():
    assert composed(words("1a", style={"bold": True}), words("*.py & <@U1>")) == "1a\n*.py & <@U1>"


def test_quotes_emoji_and_links_are_spelled_out():
    elements = [
        {"type": "emoji", "name": "+1", "unicode": "1f44d"},
        {"type": "emoji", "name": "ship-it"},
        {"type": "link", "url": "https://example.com/?a&b"},
    ]
    quote = words("1a\n2b") | {"type": "rich_text_quote"}
    reply = {"type": "rich_text_section", "elements": elements}
    assert composed(quote, reply) == "> 1a\n> 2b\n👍:ship-it:https://example.com/?a&b"
