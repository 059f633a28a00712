"""Handles keep the spelling that the first release stored."""

import pytest

from workers.delivery.handles import DiscordFile, ReplyTo, Stretch


@pytest.mark.parametrize(
    ("stored", "value"),
    [
        ("7/8/to/ken", ReplyTo("discord", "7", "to/ken", "8")),
        ("7//", ReplyTo("discord", "7")),
        ("https://example.com/a/b#U1", ReplyTo("slack", "U1", "https://example.com/a/b")),
        ("#U1", ReplyTo("slack", "U1")),
        ("5/", Stretch("discord", "5")),
        ("5/6", Stretch("discord", "5", "6")),
        ("1.5", Stretch("slack", "1.5")),
        ("1.5:2.5", Stretch("slack", "1.5", "2.5")),
    ],
)
def test_a_handle_is_read_and_written_alike(stored, value):
    assert (value.read(value.platform, stored), str(value)) == (value, stored)


@pytest.mark.parametrize("parts", [("https://example.com/a",), ("https://example.com/a", "5", "6")])
def test_a_files_handle_may_name_its_message(parts):
    file, stored = DiscordFile(*parts), " ".join(parts)
    assert (DiscordFile.read(stored), str(file)) == (file, stored)
