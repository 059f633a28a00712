"""Whom the bot serves."""

import asyncio

import discord
import pytest

from bot.discord import setup
from core.base.limits import InputError
from core.cards.parts import note, spans
from tests.bot.test_discord_listener import CONTROLS, listening
from tests.standins import discord_models as models
from workers.delivery.base import Address
from workers.delivery.discord import access
from workers.delivery.discord.access import Access

OWNED, PRIVATE = models.application(1), models.application(1, bot_public=False)
MANAGE = discord.Permissions.manage_guild.flag
ROLES = {5: MANAGE, 10: MANAGE, 11: discord.Permissions.send_messages.flag}
"""Here even @everyone, which has the server's id, may manage it."""


def team(**member):
    joined = {"user": models.user(2), "membership_state": 2, "role": "developer"} | member
    return models.application(9, team={"id": "7", "name": "t", "icon": None, "members": [joined]})


def server(owner=8, **members):
    """Server 5, as Discord's API would answer about it."""
    answers = {f"/guilds/5/members/{u[1:]}": models.member(u[1:], **m) for u, m in members.items()}
    return models.client((answers | {"/guilds/5": models.guild(5, owner, ROLES)}).get)


@pytest.mark.parametrize(
    ("application", "named", "client", "served"),
    [
        (OWNED, (), server(owner=1), True),
        (OWNED, (), server(u1={"roles": [10]}), True),
        (OWNED, (), server(u1={"roles": [11]}), False),
        (OWNED, (), server(), False),
        (PRIVATE, (), server(u1={}), True),
        (PRIVATE, (), server(), False),
        (team(), (), server(owner=2), True),
        (team(membership_state=1), (), server(owner=2), False),
        (team(role="read_only"), (), server(owner=2), False),
        (OWNED, ("5",), server(), True),
        (OWNED, ("6",), server(owner=1), False),
    ],
)
def test_which_servers_are_served(application, named, client, served):
    assert asyncio.run(Access(application, named).serves(client, 5)) is served


def test_only_full_members_may_write_directly():
    client = server(1, u2={}, u3={"pending": True}, u4={"flags": 1 << 4})
    rule, servers = Access(OWNED, ()), [asyncio.run(client.fetch_guild(5))]
    assert [n for n in (1, 2, 3, 4, 6) if asyncio.run(rule.admits(client, n, servers))] == [1, 2]


def test_an_outage_changes_no_verdict(monkeypatch):
    def unreachable(_path):
        raise OSError

    monkeypatch.setattr(access, "TRUSTED_SECONDS", -1)
    rule, down = Access(OWNED, ()), models.client(unreachable)
    with pytest.raises(OSError):  # noqa: PT011
        asyncio.run(rule.serves(down, 5))
    assert asyncio.run(rule.serves(server(1), 5))
    assert asyncio.run(rule.serves(down, 5))
    assert not asyncio.run(rule.serves(server(), 5))


def test_a_servers_name_is_no_id():
    with pytest.raises(InputError, match="Copy Server ID"):
        Access(OWNED, ("Acme",))


def test_nothing_of_a_strangers_reaches_the_desk_and_doctor_names_their_server():
    with listening() as peer:
        world = peer.discord.world
        guild = peer.do(world.create_guild, "Elsewhere")
        channel = peer.do(guild.create_text_channel, "general")
        mallory = peer._members["mallory"] = peer.do(
            lambda: guild.add_member(world.create_user("mallory"))
        )
        place = peer.place.but(workspace=str(guild.id), channel=str(channel.id))
        card = note(spans("Old"), controls=CONTROLS[:1]).but(key="r1")
        peer.courier.post(Address("s1", place, str(channel.id), ""), card, unsure=False)
        peer.thread = channel.id
        peer.click("1a", by="mallory")
        peer.do(mallory.slash, channel, "clarify", request="export")
        peer.do(mallory.send, channel, f"{peer.bot_mention} export")
        peer.do(mallory.user.send_dm, "export")
        peer.do(mallory.user.slash, "clarify", request="export")
        assert peer.desk.heard == []
        told = peer.private("mallory")
        assert [str(guild.id) in text for text in told] == [True, True, False, False]
        assert str(guild.id) in peer.messages()[-1]
        found = dict(setup.checks(peer.discord.settings()))
        ours = f"'Acme' {peer.discord.guild.id}"
        assert found[f"Discord servers (served: {ours}; refused: 'Elsewhere' {guild.id})"] == ""
        none = setup.checks(peer.discord.settings(clarify_discord_servers="1"))
        assert any("CLARIFY_DISCORD_SERVERS" in fault for _name, fault in none)
