"""What the bot must be allowed to do."""

import discord

from core.locales import _

NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "create_public_threads": "Create Public Threads",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",
    "attach_files": "Attach Files",
}
INVITED = discord.Permissions(**dict.fromkeys(NAMES, True))
_ALL_NAMES = NAMES | {"connect": "Connect"}


def missing(granted: discord.Permissions, needed: discord.Permissions = INVITED) -> list[str]:
    if granted.administrator:
        return []
    return [name for flag, name in _ALL_NAMES.items() if getattr(needed & ~granted, flag)]


def obstacle(channel: object, granted: discord.Permissions) -> str:
    """Why no session can run in `channel`; empty if one can. Files can go as text instead."""
    needed = discord.Permissions(view_channel=True, read_message_history=True)
    match channel:
        case discord.Thread(locked=True) if not granted.manage_threads:
            return _("This thread is locked. Ask a moderator to unlock it.")
        case discord.Thread():
            needed.update(send_messages_in_threads=True)
        case discord.TextChannel():
            needed.update(
                send_messages=True, create_public_threads=True, send_messages_in_threads=True
            )
        case discord.VoiceChannel() | discord.StageChannel():
            # Without Connect, Discord hides a voice channel's history.
            needed.update(send_messages=True, connect=True)
        case _:
            return ""
    if names := missing(granted, needed):
        return _(
            "I lack these permissions here: {names}. Ask an admin to give them to my role.",
            names=", ".join(names),
        )
    return ""
