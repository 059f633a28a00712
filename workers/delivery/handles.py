"""What a listener notes for a courier. Documents store each as one text, spelt only here."""

from typing import NamedTuple, Self

from core.base.people import Platform


class ReplyTo(NamedTuple):
    """A `reply_url`. It names the person too: a token soon lapses, and a message brings none."""

    platform: Platform
    user: str
    token: str = ""
    """Discord's for an interaction, or Slack's `response_url`. Its holder can post as the bot."""
    application: str = ""

    def __str__(self) -> str:
        if self.platform == "discord":
            return f"{self.user}/{self.application}/{self.token}"
        return f"{self.token}#{self.user}"

    @classmethod
    def read(cls, platform: Platform, stored: str) -> Self:
        if platform == "discord" and stored:
            user, application, token = stored.split("/", 2)
            return cls(platform, user, token, application)
        token, _mark, user = stored.partition("#")
        return cls(platform, user, token)


class Stretch(NamedTuple):
    """A `conversation`: a thread or a channel, whole or as far as one message."""

    platform: Platform
    where: str
    end: str = ""

    def __str__(self) -> str:
        if self.platform == "discord":
            return f"{self.where}/{self.end}"
        return f"{self.where}:{self.end}" if self.end else self.where

    @classmethod
    def read(cls, platform: Platform, stored: str) -> Self:
        where, _mark, end = stored.partition("/" if platform == "discord" else ":")
        return cls(platform, where, end)


class DiscordFile(NamedTuple):
    """A `handle`. An address expires within a day, so it names the message that has a new one."""

    url: str
    channel: str = ""
    message: str = ""

    def __str__(self) -> str:
        return " ".join(self).rstrip()

    @classmethod
    def read(cls, stored: str) -> Self:
        return cls(*stored.split(" "))
