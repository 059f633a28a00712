"""What the bot needs in a channel before a session starts."""

from unittest.mock import Mock

import discord

from bot.discord.permissions import obstacle


def test_a_voice_channel_needs_connect_for_its_history():
    channel = Mock(spec=discord.VoiceChannel)
    granted = discord.Permissions(view_channel=True, read_message_history=True, send_messages=True)
    assert "Connect" in obstacle(channel, granted)
    assert obstacle(channel, granted | discord.Permissions(connect=True)) == ""
