"""A card's messages in Discord."""

import io
import json
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from typing import Any

import discord
from discord.http import Route

from core.cards.parts import Card, link, note, section, spans
from workers.delivery.base import Address
from workers.delivery.discord import limits, render
from workers.delivery.discord.render import Json, Part
from workers.delivery.discord.rest import Code, Rest, message_route
from workers.delivery.posting import Board, Sent

DIRECT_WORKSPACE = "dm"
SEARCHED_MESSAGES = 500
"""How far back a channel is searched for what an earlier attempt posted."""

_FALLBACK_THREAD_NAME = "Clarify"
_ARCHIVE_AFTER_MINUTES = 7 * 24 * 60
_LAYOUT = discord.MessageFlags(components_v2=True).value
_EPHEMERAL = discord.MessageFlags(ephemeral=True).value


class DiscordBoard(Board[Part]):
    def __init__(
        self,
        rest: Rest,
        run: Callable[[Coroutine[Any, Any, Any]], Any],
        address: Address,
        card: Card,
    ) -> None:
        self._rest, self._run, self._address = rest, run, address
        self._card = card = card.but(only_for=None, notify=()) if address.direct else card
        self.texts = render.text_parts(address.session, card)
        self.pings_before = render.ping_parts(address.session, card)
        self.uploads = render.file_parts(address.session, card)

    def text_mark(self, index: int) -> int:
        return render.text_part(self._address.session, self._card, index).mark

    def as_text(self, upload: Part) -> list[Part]:
        return render.as_text(upload)

    def find(self, thread: str, back_to: Part) -> dict[Hashable, Sent]:
        found: dict[Hashable, Sent] = {}

        async def search() -> None:
            channel = thread or self._address.place.channel
            async for message in self._rest.history(channel, SEARCHED_MESSAGES):
                if message["author"]["id"] == self._rest.user_id:
                    found[render.mark_and_digest(message)[0]] = _sent(message)
                    if back_to.mark in found:
                        return

        self._run(search())
        return found

    def send(self, thread: str, part: Part, *, in_edit: bool = False) -> Sent:
        # The part's own nonce may still stand for a message that has since been deleted.
        nonce = f"{part.mark}-{self._card.revision}" if in_edit else part.nonce
        channel = thread or self._address.place.channel
        return _sent(self._run(_create(self._rest, channel, part, nonce)))

    def rewrite(self, sent: Sent, part: Part) -> bool:
        return bool(self._run(self._change("PATCH", sent, json=_body(part))))

    def delete(self, sent: Sent) -> None:
        self._run(self._change("DELETE", sent))

    def empty(self, thread: str) -> None:
        self._run(self._empty(thread))

    def upload(self, thread: str, part: Part) -> bool:
        return bool(self._run(self._upload(thread, part)))

    def open_thread(self, root: Sent) -> str:
        name = limits.label(self._address.title, limits.THREAD_NAME)
        return str(self._run(self._open_thread(root, name)))

    def link(self, thread: str, sent: Sent) -> str:
        workspace = self._address.place.workspace
        server = "@me" if workspace == DIRECT_WORKSPACE else workspace
        return f"https://discord.com/channels/{server}/{sent.channel}/{sent.id}"

    async def _empty(self, thread: str) -> None:
        """Deleting the thread itself would need Manage Threads."""
        for message in [each async for each in self._rest.history(thread, SEARCHED_MESSAGES)]:
            # Discord's own notices bear the bot's name too, and cannot be deleted.
            is_notice = message["type"] != discord.MessageType.default.value
            if message["author"]["id"] == self._rest.user_id and not is_notice:
                await self._change("DELETE", _sent(message))
        route = Route("PATCH", "/channels/{channel_id}", channel_id=thread)
        with suppress(discord.Forbidden):
            await self._rest.call(route, json={"archived": True})

    async def _upload(self, thread: str, part: Part) -> bool:
        try:
            await _create(self._rest, thread, part, part.nonce)
        except discord.HTTPException as error:
            if error.status not in {400, 403, 413}:
                raise
            return False
        return True

    async def _open_thread(self, root: Sent, name: str) -> str:
        try:
            await self._rest.call(
                message_route("POST", root.channel, root.id, "/threads"),
                json={"name": name, "auto_archive_duration": _ARCHIVE_AFTER_MINUTES},
            )
        except discord.HTTPException as error:
            if error.code == Code.WRONG_CHANNEL_TYPE:
                return root.channel
            if error.code != Code.THREAD_EXISTS:
                # Discord and AutoMod refuse some names, by rules that are not published.
                if error.status == 400 and name != _FALLBACK_THREAD_NAME:
                    return await self._open_thread(root, _FALLBACK_THREAD_NAME)
                raise
        # A thread has the id of the message that it hangs from.
        return root.id

    async def _change(self, method: str, sent: Sent, **options: Any) -> bool:
        """False if the message has been deleted."""
        route = message_route(method, sent.channel, sent.id)
        try:
            await self._rest.call(route, **options)
        except discord.HTTPException as error:
            if error.code == Code.UNKNOWN_MESSAGE:
                return False
            if error.code != Code.THREAD_ARCHIVED:
                raise
            thread = Route("PATCH", "/channels/{channel_id}", channel_id=sent.channel)
            await self._rest.call(thread, json={"archived": False})
            await self._rest.call(route, **options)
        return True


def reply_handle(user: int, application: int | None = None, token: str = "") -> str:
    """An origin's `reply_url`: whom to tell, and the interaction to tell them through."""
    return f"{user}/{application or ''}/{token}"


async def tell_starter(rest: Rest, address: Address, text: str) -> None:
    """Through their interaction, which lasts 15 minutes, or else in a direct message."""
    card = note(spans(text)).but(key="apology")
    if not await _follow_up(rest, address.session, card, address.reply_url):
        await _send_directly(rest, address.session, card, address.reply_url.partition("/")[0])


async def tell_privately(rest: Rest, address: Address, card: Card, handle: str) -> bool:
    """Whether a card for one person reached them alone. Only a secret is worth a direct message."""
    person, card = card.only_for, card.but(only_for=None, notify=())
    if await _follow_up(rest, address.session, card, handle):
        return True
    if not (person and card.confidential):
        return False
    # A button in a direct message cannot reach the session, so a link leads back to it.
    url = f"https://discord.com/channels/{address.place.workspace}/{address.thread}"
    way_back = section(spans(link(address.title, url)), aside=True)
    card = card.but(sections=(*card.without_controls().sections, way_back))
    try:
        await _send_directly(rest, address.session, card, person.id)
    except discord.HTTPException as error:
        if error.status == 401:
            raise
        return False
    return True


async def _follow_up(rest: Rest, session: str, card: Card, handle: str) -> bool:
    _user, application, token = (handle or "//").split("/", 2)
    if not token:
        return False
    path = "/webhooks/{webhook_id}/{webhook_token}"
    try:
        for part in (*render.text_parts(session, card), *render.file_parts(session, card)):
            route = Route("POST", path, webhook_id=application, webhook_token=token)
            await _send(rest, route, part, flags=_LAYOUT | _EPHEMERAL)
    except discord.HTTPException:
        return False
    return True


async def _send_directly(rest: Rest, session: str, card: Card, user: str) -> None:
    channel = await rest.call(Route("POST", "/users/@me/channels"), json={"recipient_id": user})
    for part in (*render.text_parts(session, card), *render.file_parts(session, card)):
        await _create(rest, channel["id"], part, part.nonce)


async def _create(rest: Rest, channel: str, part: Part, nonce: str) -> Json:
    route = Route("POST", "/channels/{channel_id}/messages", channel_id=channel)
    return await _send(rest, route, part, nonce=nonce, enforce_nonce=True)


async def _send(rest: Rest, route: Route, part: Part, **fields: object) -> Json:
    body = _body(part) | fields
    options: Json = {"json": body}
    if part.files:
        files = list(enumerate(part.files))
        body["attachments"] = [{"id": str(index), "filename": file.name} for index, file in files]
        uploads = (
            {
                "name": f"files[{index}]",
                "value": io.BytesIO(file.content.encode()),
                "filename": file.name,
            }
            for index, file in files
        )
        options = {"form": [{"name": "payload_json", "value": json.dumps(body)}, *uploads]}
    message: Json = await rest.call(route, **options)
    return message


def _body(part: Part) -> Json:
    # An edit does not inherit `allowed_mentions`, and without it anything may ping.
    mentions = {"parse": [], "users": list(part.pings)}
    return {"components": part.components, "flags": _LAYOUT, "allowed_mentions": mentions}


def _sent(message: Json) -> Sent:
    return Sent(message["id"], str(render.mark_and_digest(message)[1]), message["channel_id"])
