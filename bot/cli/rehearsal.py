"""`clarify doctor --channel`: what the platform makes of real cards."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from secrets import token_hex
from typing import TYPE_CHECKING, Literal

from bot.cli.doctor import Finding, check
from bot.cli.samples import sample_session
from core.base.limits import InputError
from core.base.people import Person, Place
from core.cards.parts import ROOT, Card, Receipt
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import patiently
from workers.base.settings import Settings
from workers.delivery.base import Address, Courier

if TYPE_CHECKING:
    from workers.delivery.discord.courier import DiscordCourier
    from workers.delivery.slack.courier import SlackCourier

Chat = Literal["slack", "discord"]

_REFUSALS = (InputError, TryLaterError, UndeliverableError)


def channel_named(settings: Settings, given: str) -> tuple[Chat, str]:
    """From an id, a link, or an entry of CLARIFY_MCP_CHANNELS."""
    channel = re.split(r"[/:]", given.strip().partition("?")[0].rstrip("/"))[-1]
    if re.fullmatch(r"[CG][A-Z0-9]{2,20}", channel):
        if not settings.slack_bot_token:
            raise InputError("That is a Slack channel, and SLACK_BOT_TOKEN is not set.")
        return "slack", channel
    if re.fullmatch(r"[0-9]{1,20}", channel):
        if not settings.discord_token:
            raise InputError("That is a Discord channel, and DISCORD_TOKEN is not set.")
        return "discord", channel
    raise InputError("--channel takes a channel's id or link: right-click it, and copy the link.")


def rehearse(
    settings: Settings, platform: Chat, channel: str, let_look: Callable[[str], None]
) -> Iterator[Finding]:
    try:
        place, bot, courier = _enter(settings, platform, channel)
    except _REFUSALS as error:
        yield Finding("FAIL", f"Channel {channel}", str(error))
        return
    with closing(courier):
        thread = _Thread(courier, Address(token_hex(6), place, thread="", title="Clarify sample"))
        try:
            yield from thread.play(bot)
            if ROOT in thread.receipts:
                let_look(thread.receipts[ROOT].link)
        finally:
            # After Ctrl-C too.
            cleared = thread.clear()
        if cleared:
            yield cleared


def _enter(
    settings: Settings, platform: Chat, channel: str
) -> tuple[Place, Person, "SlackCourier | DiscordCourier"]:
    if platform == "slack":
        from bot.slack import setup as slack
        from workers.delivery.slack.courier import SlackCourier

        return *slack.enter(settings, channel), SlackCourier(settings)
    from bot.discord import setup as discord
    from workers.delivery.discord.courier import DiscordCourier

    return *discord.enter(settings, channel), DiscordCourier(settings)


class _Thread:
    def __init__(self, courier: Courier, address: Address) -> None:
        self._courier, self._address = courier, address
        self._tried: set[tuple[str, int]] = set()
        self.receipts: dict[str, Receipt] = {}

    def play(self, bot: Person) -> Iterator[Finding]:
        for name, session in sample_session(self._address.session, self._address.place, bot):
            faults = [
                _fault(partial(self._deliver, card))
                for card in session.cards.values()
                if not card.only_for and (card.key, card.revision) not in self._tried
            ]
            yield check(f"Sample {name}", " ".join(dict.fromkeys(filter(None, faults))))
            if not self.receipts:
                return
        for card in session.cards.values():
            if card.files and card.key in self.receipts:
                yield check("Sample file", _fault(partial(self._read_back, card)))

    def clear(self) -> Finding | None:
        """A first card may be there without a receipt, if its thread was refused."""
        fault = _fault(partial(self._courier.remove, self._address))
        if not self.receipts:
            return None
        return check("Sample deleted", fault and f"{fault} Delete {self.receipts[ROOT].link}")

    def _deliver(self, card: Card) -> None:
        unsure = any(key == card.key for key, _revision in self._tried)
        self._tried.add((card.key, card.revision))
        if posted := self.receipts.get(card.key):
            receipt = self._courier.edit(self._address, card, posted)
        else:
            receipt = self._courier.post(self._address, card, unsure=unsure)
        self.receipts[card.key] = receipt
        self._address = replace(self._address, thread=receipt.thread)

    def _read_back(self, card: Card) -> None:
        """A courier posts a refused file as text, so only this shows the refusal."""
        if self._courier.posted_result(self._address, card.key) != card.files[0].content.encode():
            # Worth trying again, since Slack shows an upload late.
            raise TryLaterError(
                "The file did not come back, so artifacts may arrive as text. "
                "Let the bot attach and read files in this channel."
            )


def _fault(call: Callable[[], None]) -> str:
    try:
        patiently(call)
    except _REFUSALS as error:
        return str(error)
    return ""
