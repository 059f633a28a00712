import asyncio
from urllib.parse import parse_qs, urlsplit

import discord
import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route
from simcord import interactions

from bot.discord import permissions, setup
from bot.discord.service import DiscordService
from core.base.limits import InputError
from core.cards.parts import note, spans
from tests.bot.test_discord_listener import RecordingDesk
from tests.peers.discord import DiscordPeer
from tests.standins.discord_gateway import gateway_for
from workers.base.settings import Settings


@pytest.fixture(autouse=True)
def _restore_addresses(monkeypatch):
    monkeypatch.setattr(Route, "BASE", Route.BASE)
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)


@pytest.fixture
def peer():
    with DiscordPeer() as peer:
        yield peer


def faults(settings):
    return {name: fault for name, fault in setup.checks(settings) if fault}


@pytest.mark.parametrize("switched_on", [True, False])
def test_it_connects_answers_a_command_and_hangs_up(switched_on):
    async def converse(peer, desk):
        async with gateway_for(peer.discord) as gateway:
            service = DiscordService(desk, peer.discord.settings())
            running = asyncio.create_task(service.run())
            assert service.cut_off
            login = await gateway.logins.get()
            _record, command = interactions.base_payload(
                peer.backend,
                type=2,
                channel_id=peer.channel.id,
                guild_id=peer.discord.guild.id,
                user_id=peer.member("ann").id,
                data={"id": "1", "name": "clarify", "type": 1},
            )
            await gateway.send("INTERACTION_CREATE", command)
            while not peer.private("ann"):
                await asyncio.sleep(0.01)
            assert not service.cut_off
            await gateway.socket.close(code=4000)
            while not service.cut_off:
                await asyncio.sleep(0.01)
            running.cancel()
            with pytest.raises(asyncio.CancelledError):
                await running
            await gateway.hung_up.wait()
            return discord.Intents._from_value(login["intents"])

    with DiscordPeer(message_content=switched_on) as peer:
        desk = RecordingDesk()
        desk.reply = note(spans("Hello."))
        intents = asyncio.run(asyncio.wait_for(converse(peer, desk), 60))
        assert intents == discord.Intents(guilds=True, messages=True, message_content=switched_on)
        assert peer.private("ann") == ["Hello."]
        assert {name for name, _kind in peer.backend.commands[None]} == {"clarify", "Clarify this"}


@pytest.mark.parametrize(("code", "fix"), [(4014, "Message Content"), (4004, "DISCORD_TOKEN")])
def test_a_refused_login_names_the_fix(peer, code, fix):
    async def connect():
        async with gateway_for(peer.discord, close_with=code):
            await DiscordService(RecordingDesk(), peer.discord.settings()).run()

    with pytest.raises(InputError, match=fix):
        asyncio.run(asyncio.wait_for(connect(), 60))


@pytest.mark.parametrize("token", [None, "  ", "wrong", "“quoted”"])
def test_a_missing_or_bad_token_names_the_fix(peer, token):
    settings = peer.discord.settings(discord_token=token)
    with pytest.raises(InputError, match="Reset Token"):
        asyncio.run(DiscordService(RecordingDesk(), settings).run())
    assert "Reset Token" in faults(settings)["Discord token"]


def test_it_waits_out_an_outage_and_spares_the_last_logins(peer):
    peer.discord.fail("5xx")
    peer.discord.gateway["session_start_limit"]["remaining"] = 3
    with pytest.raises(InputError, match="Only 3"):
        asyncio.run(DiscordService(RecordingDesk(), peer.discord.settings()).run())


def test_a_sound_set_up_has_no_faults_even_with_a_sloppily_pasted_token(peer):
    assert faults(peer.discord.settings(discord_token=f"Bot {peer.discord.token}\n")) == {}


def test_each_fault_comes_with_its_fix():
    granted = permissions.INVITED & ~discord.Permissions(attach_files=True)
    with DiscordPeer(granted=granted, message_content=False) as peer:
        settings = peer.discord.settings()
        peer.discord.application["interactions_endpoint_url"] = "https://old.test"
        found = faults(settings)
        assert "Clear that field" in found["Discord gateway"]
        assert "In Acme the bot lacks Attach Files. Invite it" in found["Discord permissions"]
        assert any("intent (off" in name for name, _fault in setup.checks(settings))
        peer.discord.fail("5xx")
        assert "502" in faults(settings)["Discord token"]


@pytest.mark.parametrize(
    ("token", "given", "expected"),
    [
        ("MTIzNDU2Nzg5MDEyMzQ1Njc4OQ.a.b", None, "1234567890123456789"),
        ("MTIzNDU2Nzg5MDEyMzQ1Njc4OQ.a.b", " 42 ", "42"),
        ("nonsense!", None, "APPLICATION_ID"),
        (None, None, "APPLICATION_ID"),
    ],
)
def test_the_invite_link(token, given, expected):
    text = setup.instructions(Settings(discord_token=token), given)
    (link,) = (word for word in text.split() if "oauth2" in word)
    assert parse_qs(urlsplit(link).query) == {
        "client_id": [expected],
        "scope": ["bot applications.commands"],
        "permissions": ["309237746688"],
    }


def test_an_application_id_is_digits():
    with pytest.raises(InputError, match="digits"):
        setup.instructions(Settings(), "my-bot")
