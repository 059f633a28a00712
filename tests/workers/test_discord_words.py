import asyncio

from core.base.limits import TEXT_CHARS
from tests.standins.discord_models import client, content, message, user
from workers.delivery.discord import reading, words

BOT = 9


def file(name, size=5):
    url = f"https://cdn.test/{name}?ex=1"
    return {"id": "4", "filename": name, "size": size, "url": url, "proxy_url": url}


def test_a_forward_is_not_the_forwarders_text_and_brings_its_files():
    snapshot = content(
        "1a ~~2b~~ <@1> <@7>", attachments=[file("message.txt")], embeds=[{"title": "Ticket"}]
    )
    forward = message(message_snapshots=[{"message": snapshot}])
    names = asyncio.run(reading.forwarded_names(client({"/users/1": user(1)}.get), [forward]))
    said = words.read(forward, BOT, names)
    assert (said.text, said.mentions, said.forwarded) == ("", (), "1a  @ann @unknown\nTicket")
    assert [each.handle for each in said.attachments] == ["https://cdn.test/message.txt?ex=1 2 3"]
    assert asyncio.run(words.as_typed(forward)) is forward


def test_an_apps_words_are_read_wherever_it_put_them():
    embed = {
        "type": "rich",
        "author": {"name": "Pager"},
        "title": "Down",
        "description": "**Since** noon",
        "fields": [{"name": "Host", "value": "db1"}],
        "footer": {"text": "P1"},
    }
    mute = {"type": 2, "style": 1, "label": "Mute"}
    inner = [
        {"type": 9, "components": [{"type": 10, "content": "Disk full"}], "accessory": mute},
        {"type": 1, "components": [mute]},
        {"type": 13, "name": "log.txt", "size": 9, "file": {"url": "https://cdn.test/log.txt"}},
    ]
    alert = message(
        "run --now",
        author=user(1, bot=True),
        embeds=[embed, {"type": "gifv", "title": "cat"}],
        components=[{"type": 17, "components": inner}],
        poll={
            "question": {"text": "Page?"},
            "answers": [{"answer_id": 1, "poll_media": {"text": "Yes"}}],
            "expiry": "2026-01-02T00:00:00+00:00",
        },
    )
    said = words.read(alert, BOT)
    expected = "run --now|Pager|Down|Since noon|Host: db1|P1|Disk full|Page?|- Yes"
    assert (said.text, said.forwarded.split("\n")) == ("", expected.split("|"))
    assert [each.name for each in said.attachments] == ["log.txt"]


def test_a_links_preview_is_not_an_answer():
    said = words.read(message("1a", embeds=[{"type": "article", "title": "2b"}]), BOT)
    assert (said.text, said.forwarded) == ("1a", "2b")


def test_a_long_paste_is_text_unless_it_cannot_have_been_a_message():
    def read(paste):
        async def download(_url):
            return paste

        through = client()
        through.http.get_from_cdn = download
        typed = message("1a", attachments=[file("a.md"), file("message.txt")], through=through)
        said = words.read(asyncio.run(words.as_typed(typed)), BOT)
        return said.text, [each.name for each in said.attachments]

    assert read("\ufeff2: €5\r\n3c".encode()) == ("1a\n2: €5\n3c", ["a.md"])
    for paste in ("2b".encode("utf-16"), b"x" * TEXT_CHARS):
        assert read(paste) == ("1a", ["a.md", "message.txt"])
