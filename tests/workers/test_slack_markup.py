import pytest

from workers.delivery.slack import enclosures, markup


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
        ("*1a* _2b_ `3c` ~4d~ *_5e_*", "1a 2b 3c 5e"),
        ("by ~SMS~ *~fax~* email, ~5 or ~10 a <> b", "by email, ~5 or ~10 a <> b"),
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


def test_struck_words_people_and_items_go_and_the_rest_keeps_its_place():
    struck = {"style": {"strike": True}}
    line = words("1a ")
    line["elements"] += [
        {"type": "user", "user_id": "U1", **struck},
        {"type": "text", "text": "2a\n", **struck},
        {"type": "text", "text": "3b"},
    ]
    assert composed(line) == "1a \n3b"
    line["elements"][1:3] = [{"type": "text", "text": " 2a ", **struck}]
    line["elements"][0]["text"] = "1a"
    assert composed(line) == "1a 3b"
    items = listing("a", "b")
    items["elements"][0] = words("a", **struck)
    assert composed(items) == "2. b"


def mrkdwn(text):
    return {"type": "mrkdwn", "text": text}


def rich(*parts):
    return {"type": "rich_text", "elements": list(parts)}


def cell(text):
    return {"type": "raw_text", "text": text}


TICKET = [
    {"type": "header", "text": {"type": "plain_text", "text": "PAY-7 <new>"}},
    {"type": "section", "text": mrkdwn("*Refund* ~all~ orders"), "fields": [mrkdwn("By <@U1>")]},
    {"type": "actions", "elements": [{"type": "button", "text": cell("Close")}]},
    {"type": "container", "child_blocks": [{"type": "context", "elements": [mrkdwn("Urgent")]}]},
    {"type": "markdown", "text": "Due ~~May~~ June"},
]
TABLE = {"type": "table", "rows": [[cell("Plan"), cell("Days")], [None, rich(words("9"))]]}
ALERT = {"fallback": "Alert", "title": "CPU", "fields": [{"title": "Host", "value": "db1"}]}
SHARE = {"is_share": True, "author_name": "cy", "text": "Cut sh…", "footer": "Slack Conversation"}


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        (
            {"text": "PAY-7", "blocks": TICKET},
            "PAY-7 <new>\nRefund orders\nBy @bob\nUrgent\nDue June",
        ),
        ({"text": "Firing", "attachments": [ALERT]}, "Firing\nCPU\nHost: db1"),
        ({"attachments": [{"fallback": "Only this"}]}, "Only this"),
        ({"attachments": [{"fallback": "[none]", "blocks": [TABLE]}]}, "| Plan | Days |\n|  | 9 |"),
        ({"blocks": [rich(words("Limits")), TABLE]}, "Limits\n| Plan | Days |\n|  | 9 |"),
        ({"attachments": [SHARE]}, "Cut sh…\n(cy)"),
        (
            {"attachments": [SHARE | {"message_blocks": [{"message": {"attachments": [ALERT]}}]}]},
            "CPU\nHost: db1\n(cy)",
        ),
    ],
)
def test_tickets_alerts_tables_and_forwards_are_read(message, meant):
    assert markup.plain(enclosures.whole(message), {"U1": "bob"}.get) == meant
