"""Posting and editing a card so that no part of it appears twice."""

import io
import json
from typing import Any, NamedTuple, Self

import discord
from discord.http import Route

from core.base.people import Place
from core.cards.parts import Card, Receipt, link, note, section, spans
from workers.delivery.base import Address
from workers.delivery.discord import limits, render
from workers.delivery.discord.render import Json, Part
from workers.delivery.discord.rest import Code, Rest, message_route

DIRECT_WORKSPACE = "dm"
SEARCHED_MESSAGES = 500
"""How far back a channel is searched for what an earlier attempt posted."""

_FALLBACK_THREAD_NAME = "Clarify"
_ARCHIVE_AFTER_MINUTES = 7 * 24 * 60
_LAYOUT = discord.MessageFlags(components_v2=True).value
_EPHEMERAL = discord.MessageFlags(ephemeral=True).value


class Posted(NamedTuple):
    """A message, and the digest of the part that it shows. A receipt holds these as text."""

    channel: str
    id: str
    digest: int

    def __str__(self) -> str:
        return f"{self.channel}/{self.id}/{self.digest}"

    @classmethod
    def parse(cls, text: str) -> Self:
        channel, message, digest = text.split("/")
        return cls(channel, message, int(digest))

    @classmethod
    def of(cls, message: Json) -> Self:
        return cls(message["channel_id"], message["id"], render.mark_and_digest(message)[1])


class Delivery:
    """One attempt at one card."""

    def __init__(self, rest: Rest, address: Address, card: Card) -> None:
        self._rest = rest
        self._address = address
        self._card = card.but(only_for=None, notify=()) if address.direct else card
        self._texts = render.text_parts(address.session, self._card)
        self._earlier: dict[int, Posted] = {}

    async def post(self, *, unsure: bool) -> Receipt:
        session, thread = self._address.session, self._address.thread
        shown: list[Posted] = []
        if not thread:
            channel = self._address.place.channel
            if unsure:
                await self._search(channel, self._texts[0])
            shown.append(await self._place(channel, self._texts[0]))
            thread = await self._open_thread(shown[0])
        pings = render.ping_parts(session, self._card)
        if unsure:
            await self._search(thread, (pings or self._texts)[0])
        for part in pings:
            await self._place(thread, part)
        shown += [await self._place(thread, part) for part in self._texts[len(shown) :]]
        await self._remove_earlier_surplus()
        for part in render.file_parts(session, self._card):
            await self._upload(thread, part)
        return self._receipt(thread, shown)

    async def edit(self, receipt: Receipt) -> Receipt:
        thread = receipt.thread or self._address.thread
        before = [Posted.parse(message) for message in receipt.messages]
        # A revision in between may have been half delivered, and then the receipt is out of date.
        trusted = self._card.revision <= receipt.revision + 1
        shown = []
        for part, posted in zip(self._texts, before, strict=False):
            unchanged = trusted and posted.digest == part.digest
            # What a moderator deleted stays deleted, unless people need its controls.
            if unchanged or await self._rewrite(posted, part) or not part.has_controls:
                shown.append(posted._replace(digest=part.digest))
            else:
                shown.append(await self._add(thread, part))
        shown += [await self._add(thread, part) for part in self._texts[len(before) :]]
        for posted in before[len(self._texts) :]:
            await self._change("DELETE", posted)
        # A card that has grown too long refers to a file that it was posted without.
        for part in render.file_parts(self._address.session, self._card.but(files=())):
            await self._search(thread, part)
            await self._upload(thread, part)
        return self._receipt(thread, shown)

    async def _search(self, channel: str, first: Part) -> None:
        """Note which parts are there already, looking back as far as `first`."""
        async for message in self._rest.history(channel, SEARCHED_MESSAGES):
            if message["author"]["id"] == self._rest.user_id:
                mark, _digest = render.mark_and_digest(message)
                self._earlier[mark] = Posted.of(message)
                if mark == first.mark:
                    return

    async def _place(self, channel: str, part: Part, nonce: str = "") -> Posted:
        posted = self._earlier.get(part.mark)
        posted = posted or Posted.of(await _create(self._rest, channel, part, nonce or part.nonce))
        # A search or a repeated nonce may have found an earlier revision.
        if posted.digest != part.digest and not (part.files or part.pings):
            await self._rewrite(posted, part)
        return posted._replace(digest=part.digest)

    async def _add(self, thread: str, part: Part) -> Posted:
        await self._search(thread, part)
        # The part's own nonce may still stand for a message that has since been deleted.
        return await self._place(thread, part, f"{part.mark}-{self._card.revision}")

    async def _remove_earlier_surplus(self) -> None:
        for index in range(len(self._texts), len(self._texts) + len(self._earlier)):
            mark = render.text_part(self._address.session, self._card, index).mark
            if mark in self._earlier:
                await self._change("DELETE", self._earlier[mark])

    async def _upload(self, thread: str, part: Part) -> None:
        texts = render.as_text(part)
        if texts[0].mark not in self._earlier:
            try:
                await self._place(thread, part)
                return
            except discord.HTTPException as error:
                if error.status not in {400, 403, 413}:
                    raise
        for text in texts:
            await self._place(thread, text)

    async def _open_thread(self, root: Posted, name: str = "") -> str:
        name = name or limits.label(self._address.title, limits.THREAD_NAME)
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

    async def _rewrite(self, posted: Posted, part: Part) -> bool:
        return await self._change("PATCH", posted, json=_body(part))

    async def _change(self, method: str, posted: Posted, **options: Any) -> bool:
        """False if the message has been deleted."""
        route = message_route(method, posted.channel, posted.id)
        try:
            await self._rest.call(route, **options)
        except discord.HTTPException as error:
            if error.code == Code.UNKNOWN_MESSAGE:
                return False
            if error.code != Code.THREAD_ARCHIVED:
                raise
            thread = Route("PATCH", "/channels/{channel_id}", channel_id=posted.channel)
            await self._rest.call(thread, json={"archived": False})
            await self._rest.call(route, **options)
        return True

    def _receipt(self, thread: str, shown: list[Posted]) -> Receipt:
        return Receipt(
            revision=self._card.revision,
            messages=tuple(map(str, shown)),
            thread=thread,
            link=_link(self._address.place, shown[0]),
        )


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


def _link(place: Place, posted: Posted) -> str:
    server = "@me" if place.workspace == DIRECT_WORKSPACE else place.workspace
    return f"https://discord.com/channels/{server}/{posted.channel}/{posted.id}"
