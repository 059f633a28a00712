"""Whose direct messages may draw on a Discord channel."""

import discord
import pytest

from workers.delivery.discord.membership import _reads

VIEW, HISTORY = (
    discord.Permissions.view_channel.flag,
    discord.Permissions.read_message_history.flag,
)
ROLES = {"everyone": VIEW | HISTORY, "staff": 0, "muted": 0, "admin": 8}
GUILD = {
    "id": "everyone",
    "owner_id": "olga",
    "roles": [{"id": name, "permissions": str(granted)} for name, granted in ROLES.items()],
}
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
    listed = [
        {"id": who, "allow": str(allow), "deny": str(deny)} for who, allow, deny in overwrites
    ]
    channel = {"type": 0, "permission_overwrites": listed}
    assert _reads(GUILD, channel, "dee", set(roles)) == reads
