"""Whose direct messages may draw on a Discord channel."""

import asyncio

import discord
import pytest

from tests.standins import discord_models as models
from workers.delivery.discord.access import _readable
from workers.delivery.discord.rest import Rest

VIEW, HISTORY = (
    discord.Permissions.view_channel.flag,
    discord.Permissions.read_message_history.flag,
)
IDS = {"everyone": 5, "staff": 10, "muted": 11, "admin": 12, "dee": 2}
GUILD = models.guild(5, owner=1, roles={5: VIEW | HISTORY, 10: 0, 11: 0, 12: 8})
UNKNOWN_KIND = 99
PRIVATE = [("staff", VIEW, 0), ("everyone", 0, VIEW)]


@pytest.mark.parametrize(
    ("overwrites", "roles", "reads"),
    [
        ([], [], True),
        ([("everyone", 0, HISTORY)], [], False),
        (PRIVATE, [], False),
        (PRIVATE, ["staff"], True),
        (PRIVATE, ["admin"], True),
        ([*PRIVATE, ("muted", 0, VIEW)], ["staff", "muted"], True),
        ([("dee", 0, VIEW), *PRIVATE], ["staff"], False),
        ([("dee", VIEW, 0), *PRIVATE], [], True),
    ],
)
def test_overwrites_apply_in_discords_order(overwrites, roles, reads):
    assert readable(overwrites, roles) == reads


def test_a_voice_channels_history_needs_connect():
    voice = {"type": 2, "bitrate": 1, "user_limit": 0}
    assert not readable([], [], **voice)
    assert readable([("dee", discord.Permissions.connect.flag, 0)], [], **voice)


def readable(overwrites, roles, **channel):
    listed = [
        {"id": IDS[who], "type": int(who == "dee"), "allow": allow, "deny": deny}
        for who, allow, deny in overwrites
    ]
    text = {"id": "7", "type": 0, "name": "c", "position": 0, "permission_overwrites": listed}
    answers = {
        "/guilds/5": GUILD,
        "/guilds/5/channels": [text | channel, text | {"id": "8", "type": UNKNOWN_KIND}],
        "/guilds/5/members/2": models.member(2, map(IDS.get, roles)),
    }
    server = asyncio.run(Rest.server(models.client(answers.get), 5))
    return asyncio.run(_readable(server, 2)) == [7]
