from core.base.limits import TEXT_CHARS
from workers.delivery.discord import words

ANN = {"id": "1", "username": "ann"}


def message(content="", **fields):
    return {"id": "3", "channel_id": "2", "author": ANN, "content": content} | fields


def file(name, size=5):
    return {"filename": name, "size": size, "url": f"https://cdn.test/{name}?ex=1"}


def test_a_forward_is_not_the_forwarders_text_and_brings_its_files():
    snapshot = {
        "content": "1a ~~2b~~ <@1>",
        "mentions": [ANN],
        "attachments": [file("message.txt")],
        "embeds": [{"title": "Ticket"}],
    }
    forward = message(message_snapshots=[{"message": snapshot}])
    said = words.read(forward, {})
    assert (said.text, said.mentions, said.forwarded) == ("", (), "1a  @ann\nTicket")
    assert [each.handle for each in said.attachments] == ["https://cdn.test/message.txt?ex=1 2 3"]
    assert words.long_paste(forward) is None


def test_an_apps_words_are_read_wherever_it_put_them():
    embed = {
        "type": "rich",
        "author": {"name": "Pager"},
        "title": "Down",
        "description": "**Since** noon",
        "fields": [{"name": "Host", "value": "db1"}],
        "footer": {"text": "P1"},
    }
    inner = [
        {"type": 9, "components": [{"type": 10, "content": "Disk full"}]},
        {"type": 1, "components": [{"type": 2, "label": "Mute"}]},
        {"type": 13, "name": "log.txt", "size": 9, "file": {"url": "https://cdn.test/log.txt"}},
    ]
    alert = message(
        "run --now",
        author=ANN | {"bot": True},
        embeds=[embed, {"type": "gifv", "title": "cat"}],
        components=[{"type": 17, "components": inner}],
        poll={"question": {"text": "Page?"}, "answers": [{"poll_media": {"text": "Yes"}}]},
    )
    said = words.read(alert, {})
    expected = "run --now|Pager|Down|Since noon|Host: db1|P1|Disk full|Page?|- Yes"
    assert (said.text, said.forwarded.split("\n")) == ("", expected.split("|"))
    assert [each.name for each in said.attachments] == ["log.txt"]


def test_a_links_preview_is_not_an_answer():
    said = words.read(message("1a", embeds=[{"type": "article", "title": "2b"}]), {})
    assert (said.text, said.forwarded) == ("1a", "2b")


def test_a_long_paste_is_text_unless_it_cannot_have_been_a_message():
    typed = message("1a", attachments=[file("a.md"), file("message.txt")])
    assert words.long_paste(typed).name == "message.txt"
    said = words.read(words.with_paste(typed, "\ufeff2: €5\r\n3c".encode()), {})
    assert (said.text, [each.name for each in said.attachments]) == ("1a\n2: €5\n3c", ["a.md"])
    for paste in ("2b".encode("utf-16"), b"x" * TEXT_CHARS):
        assert words.with_paste(typed, paste) == typed
