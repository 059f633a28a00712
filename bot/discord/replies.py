"""Showing the desk's reply to the person who acted."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import discord

from bot.desk.forms import session_of
from bot.desk.origin import Reply
from bot.discord.inbound import control_of
from bot.discord.modal import modal_of
from core.cards.parts import Card, note, spans
from core.locales import _
from workers.delivery.discord import render
from workers.delivery.discord.posting import Layout, files
from workers.delivery.discord.render import Part

PATIENCE_SECONDS = 2.0
"""Discord drops an interaction that has had no response within three."""


async def answer(interaction: discord.Interaction, work: Coroutine[Any, Any, Reply]) -> None:
    """Respond in time, however long `work` takes and however it ends."""
    task = asyncio.create_task(work)
    # Deferring at once would rule out a form, which must be the first response.
    await asyncio.wait([task], timeout=PATIENCE_SECONDS)
    if not task.done():
        await interaction.response.defer(ephemeral=True, thinking=True)
    try:
        reply = await task
    except Exception:
        await _respond(interaction, notice(_("Something went wrong on my side. Try again.")))
        raise
    await _respond(interaction, reply)


async def reply_to(message: discord.Message, card: Card) -> None:
    if message.guild and not card.confidential:
        with suppress(discord.Forbidden):
            reference = message.to_reference(fail_if_not_exists=False)
            await _show(card, partial(_send, message.channel, reference=reference))
            return
    # A button in a direct message cannot reach a server's session.
    card = card.without_controls() if message.guild else card
    # The person may have closed their direct messages; then nothing reaches them.
    with suppress(discord.Forbidden):
        to = message.author if message.guild else message.channel
        await _show(card.but(only_for=None), partial(_send, to))


async def _send(channel: discord.abc.Messageable, part: Part, **options: Any) -> None:
    """Only an interaction can be answered privately; everyone in `channel` sees this."""
    await channel.send(view=Layout(part), files=files(part), **options)


def notice(text: str) -> Card:
    return note(spans(text))


async def _respond(interaction: discord.Interaction, reply: Reply) -> None:
    deferred = interaction.response.is_done()
    if isinstance(reply, Card):
        await _show_privately(interaction, reply)
    elif reply and deferred:
        await _show_privately(interaction, notice(_("I was too slow to open the form. Try again.")))
    elif reply:
        await interaction.response.send_modal(modal_of(reply))
    elif interaction.message and not deferred:
        await interaction.response.defer()
    else:
        # A command must be answered with a message, even when there is nothing to say.
        if not deferred:
            await interaction.response.defer(ephemeral=True, thinking=True)
        await interaction.delete_original_response()


async def _show_privately(interaction: discord.Interaction, card: Card) -> None:
    thinking = interaction.response.is_done()

    async def post(part: Part) -> None:
        nonlocal thinking
        if thinking:
            await interaction.edit_original_response(view=Layout(part))
            thinking = False
        elif interaction.response.is_done():
            await interaction.followup.send(view=Layout(part), files=files(part), ephemeral=True)
        else:
            await interaction.response.send_message(view=Layout(part), ephemeral=True)

    await _show(card.but(only_for=None), post, session_of(control_of(interaction)))


async def _show(card: Card, post: Callable[[Part], Awaitable[None]], session: str = "") -> None:
    for part in render.text_parts(session, card):
        await post(part)
    for upload in render.file_parts("", card):
        try:
            await post(upload)
        except discord.HTTPException:
            for part in render.as_text(upload):
                await post(part)
