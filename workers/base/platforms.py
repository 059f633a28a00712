"""The chat platforms. The terminal is not one: it needs no token, and shows its own cards."""

from typing import NamedTuple

from core.base.people import Platform
from workers.base.settings import Settings


class Chat(NamedTuple):
    token: str
    """The variable that switches it on."""
    courier: str
    """Named, not imported, since its SDK is slow to load."""


PLATFORMS: dict[Platform, Chat] = {
    "slack": Chat("SLACK_BOT_TOKEN", "workers.delivery.slack.courier:SlackCourier"),
    "discord": Chat("DISCORD_TOKEN", "workers.delivery.discord.courier:DiscordCourier"),
}


def configured(settings: Settings) -> list[Platform]:
    return [name for name, chat in PLATFORMS.items() if getattr(settings, chat.token.lower())]
