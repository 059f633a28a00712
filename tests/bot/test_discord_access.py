"""Whom the bot serves."""

import asyncio
from types import SimpleNamespace

import discord
import pytest

from bot.discord import setup
from core.base.limits import InputError
from core.cards.parts import note, spans
from tests.bot.test_discord_listener import CONTROLS, listening
from workers.delivery.base import Address
from workers.delivery.discord import access
from workers.delivery.discord.access import Access

OWNED = {"owner": {"id": "1"}}
ROLES = [
    {"id": "10", "permissions": str(discord.Permissions(manage_guild=True).value)},
    {"id": "11", "permissions": str(discord.Permissions(send_messages=True).value)},
]


def team(**member):
    joined = {"user": {"id": "2"}, "membership_state": 2, "role": "developer"} | member
    return {"owner": {"id": "9"}, "team": {"members": [joined]}}


def server(owner="8", **members):
    """Server 5, as Discord's API would answer about it."""

    async def call(route):
        path = route.url.partition("/guilds/5")[2]
        if not path:
            return {"owner_id": owner, "roles": ROLES}
        if member := members.get("u" + path.removeprefix("/members/")):
            return member
        raise discord.NotFound(SimpleNamespace(status=404, reason=""), "")

    return call


@pytest.mark.parametrize(
    ("application", "named", "call", "served"),
    [
        (OWNED, (), server(owner="1"), True),
        (OWNED, (), server(u1={"roles": ["10"]}), True),
        (OWNED, (), server(u1={"roles": ["11"]}), False),
        (OWNED, (), server(), False),
        (OWNED | {"bot_public": False}, (), server(u1={"roles": []}), True),
        (OWNED | {"bot_public": False}, (), server(), False),
        (team(), (), server(owner="2"), True),
        (team(membership_state=1), (), server(owner="2"), False),
        (team(role="read_only"), (), server(owner="2"), False),
        (OWNED, ("5",), server(), True),
        (OWNED, ("6",), server(owner="1"), False),
    ],
)
def test_which_servers_are_served(application, named, call, served):
    assert asyncio.run(Access(application, named).serves(call, "5")) is served


def test_only_full_members_may_write_directly():
    call = server("1", u2={"roles": []}, u3={"pending": True}, u4={"flags": 1 << 4})
    rule = Access(OWNED, ())
    assert [user for user in "12345" if asyncio.run(rule.admits(call, user, ["5"]))] == ["1", "2"]


def test_an_outage_changes_no_verdict(monkeypatch):
    async def down(_route):
        raise OSError

    monkeypatch.setattr(access, "TRUSTED_SECONDS", -1)
    rule = Access(OWNED, ())
    with pytest.raises(OSError):  # noqa: PT011
        asyncio.run(rule.serves(down, "5"))
    assert asyncio.run(rule.serves(server("1"), "5"))
    assert asyncio.run(rule.serves(down, "5"))
    assert not asyncio.run(rule.serves(server(), "5"))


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
