"""A card's messages in Discord."""

import io
import time
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import suppress
from typing import Any, Final, TypeVar

import discord
from anyio.from_thread import BlockingPortal
from discord.http import Route, handle_message_parameters

from core.base.people import Attachment
from core.cards.parts import Card, Receipt, link, section, spans
from workers.base.errors import TryLaterError
from workers.delivery.base import Address
from workers.delivery.discord import limits, render, words
from workers.delivery.discord.reading import LONGEST_THREAD
from workers.delivery.discord.render import Json, Part
from workers.delivery.discord.rest import Code, Rest
from workers.delivery.handles import ReplyTo
from workers.delivery.posting import Board, Sent
from workers.store.reply_tokens import ReplyTokens

T = TypeVar("T")

DIRECT_WORKSPACE = "dm"
SEARCHED_MESSAGES = 500
"""How far back a channel is searched for what an earlier attempt posted."""

_FALLBACK_THREAD_NAME = "Clarify"
_LOOKS_FOR_A_TOKEN = 50
_WEEK: Final = 10_080


class DiscordBoard(Board[Part]):
    def __init__(
        self, rest: Rest, loop: BlockingPortal, tokens: ReplyTokens | None, to: Address, card: Card
    ) -> None:
        self._rest, self._loop, self._tokens, self._address = rest, loop, tokens, to
        self.card = card = card.but(only_for=None, notify=()) if to.direct else card
        self.thread = to.thread
        self.texts = render.text_parts(to.session, card)
        self.pings_before = render.ping_parts(to.session, card)
        self.uploads = render.file_parts(to.session, card)

    def text_mark(self, index: int) -> int:
        return render.text_part(self._address.session, self.card, index).mark

    def as_text(self, upload: Part) -> list[Part]:
        return render.as_text(upload)

    def find(self, back_to: Part) -> dict[Hashable, Sent]:
        found: dict[Hashable, Sent] = {}
        for message in self._ours(SEARCHED_MESSAGES):
            found[_numbers(message)[0]] = _sent(message)
            if back_to.mark in found:
                break
        return found

    def posted_files(self) -> tuple[Attachment, ...] | None:
        marks = (self.text_mark(0), render.file_part(self._address.session, self.card, 0).mark)
        # The files follow the text, so they are met first.
        ours = self._ours(LONGEST_THREAD) if self.thread else ()
        return next((words.files_of(each) for each in ours if _numbers(each)[0] in marks), None)

    def send(self, part: Part, *, in_edit: bool = False) -> Sent:
        # The part's own nonce may still stand for a message that has since been deleted.
        nonce = f"{part.mark}-{self.card.revision}" if in_edit else part.nonce
        return _sent(self._wait(self._here.send(nonce=nonce, files=files(part), **shown(part))))

    def rewrite(self, sent: Sent, part: Part) -> bool:
        return self._change(sent, lambda message: message.edit(**shown(part)))

    def delete(self, sent: Sent) -> None:
        self._change(sent, discord.PartialMessage.delete)

    def empty(self) -> None:
        """Deleting the thread itself would need Manage Threads."""
        for message in list(self._ours(SEARCHED_MESSAGES)):
            # Discord's own notices bear the bot's name too, and cannot be deleted.
            if message.type is discord.MessageType.default:
                self.delete(_sent(message))
        with suppress(discord.Forbidden):
            self._wait(self._rest.http.edit_channel(self.thread, archived=True))

    def upload(self, part: Part) -> bool:
        try:
            self.send(part)
        except discord.HTTPException as error:
            if error.status not in {400, 403, 413}:
                raise
            return False
        return True

    def open_thread(self, root: Sent, name: str = "") -> str:
        name = name or limits.label(self._address.title, limits.THREAD_NAME)
        start = self._rest.http.start_thread_with_message
        try:
            self._wait(start(root.channel, root.id, name=name, auto_archive_duration=_WEEK))
        except discord.HTTPException as error:
            if error.code == Code.WRONG_CHANNEL_TYPE:
                return root.channel
            if error.code != Code.THREAD_EXISTS:
                # Discord and AutoMod refuse some names, by rules that are not published.
                if error.status == 400 and name != _FALLBACK_THREAD_NAME:
                    return self.open_thread(root, _FALLBACK_THREAD_NAME)
                raise
        # A thread has the id of the message that it hangs from.
        return root.id

    def link(self, sent: Sent) -> str:
        workspace = self._address.place.workspace
        server = "@me" if workspace == DIRECT_WORKSPACE else workspace
        return f"https://discord.com/channels/{server}/{sent.channel}/{sent.id}"

    def post_privately(self) -> Receipt | None:
        """Only a secret is worth a direct message. It goes that way or nowhere."""
        assert self.card.only_for
        person, card = self.card.only_for.id, self.card.but(only_for=None, notify=())
        if not self.follow_up(card, self._latest_interaction(person)):
            if not card.confidential:
                return Receipt(revision=card.revision, thread=self.thread) if card.echo else None
            # A button in a direct message cannot reach the session, so a link leads back to it.
            url = f"https://discord.com/channels/{self._address.place.workspace}/{self.thread}"
            way_back = section(spans(link(self._address.title, url)), aside=True)
            try:
                self.tell(card.but(sections=(*card.without_controls().sections, way_back)), person)
            except discord.HTTPException as error:
                if error.status == 401:
                    raise
        return Receipt(revision=card.revision, thread=self.thread)

    def follow_up(self, card: Card, to: ReplyTo) -> bool:
        """Whether the interaction took it. One lasts 15 minutes."""
        path = "/webhooks/{webhook_id}/{webhook_token}"
        route = Route("POST", path, webhook_id=to.application, webhook_token=to.token)
        try:
            for part in self._whole(card) if to.token else ():
                flags = discord.MessageFlags(ephemeral=True)
                body = handle_message_parameters(flags=flags, files=files(part), **shown(part))
                sent: Json = {"form": body.multipart} if part.files else {"json": body.payload}
                self._wait(self._rest.http.request(route, **sent))
        except discord.HTTPException:
            return False
        return bool(to.token)

    def tell(self, card: Card, person: str) -> None:
        direct = self._wait(self._rest.create_dm(discord.Object(person)))
        for part in self._whole(card):
            self._wait(direct.send(nonce=part.nonce, files=files(part), **shown(part)))

    @property
    def _here(self) -> discord.PartialMessageable:
        return self._rest.channel(self.thread or self._address.place.channel)

    def _wait(self, call: Awaitable[T]) -> T:
        return self._loop.call(lambda: call)

    def _whole(self, card: Card) -> list[Part]:
        session = self._address.session
        return [*render.text_parts(session, card), *render.file_parts(session, card)]

    def _ours(self, searched: int) -> Iterator[discord.Message]:
        """Newest first."""
        history = self._here.history(limit=searched)
        while message := self._wait(anext(history, None)):
            if message.author.id == self._rest.user_id:
                yield message

    def _change(self, sent: Sent, call: Callable[[discord.PartialMessage], Awaitable[Any]]) -> bool:
        """False if the message has been deleted."""
        message = self._rest.channel(sent.channel).get_partial_message(int(sent.id))
        try:
            self._wait(call(message))
        except discord.HTTPException as error:
            if error.code == Code.UNKNOWN_MESSAGE:
                return False
            if error.code != Code.THREAD_ARCHIVED:
                raise
            self._wait(self._rest.http.edit_channel(sent.channel, archived=False))
            self._wait(call(message))
        return True

    def _latest_interaction(self, person: str) -> ReplyTo:
        for _look in range(_LOOKS_FOR_A_TOKEN):
            place = self._address.place
            handle = self._tokens.latest(place, self.thread, person) if self._tokens else ""
            if handle is not None:
                return ReplyTo.read("discord", handle)
            time.sleep(0.02)
        raise TryLaterError("the listener is still responding")


class Layout(discord.ui.LayoutView):
    """Carries a rendered part through discord.py, which takes components only as a view."""

    def __init__(self, part: Part) -> None:
        super().__init__(timeout=None)
        self._part = part
        self.stop()

    def has_components_v2(self) -> bool:
        return True

    def to_components(self) -> list[Json]:
        return self._part.components


def shown(part: Part) -> Json:
    # An edit does not inherit `allowed_mentions`, and without it anything may ping.
    mentions = discord.AllowedMentions.none()
    mentions.users = [discord.Object(person) for person in part.pings]
    return {"view": Layout(part), "allowed_mentions": mentions}


def files(part: Part) -> list[discord.File]:
    return [discord.File(io.BytesIO(file.content.encode()), file.name) for file in part.files]


def _numbers(message: discord.Message) -> tuple[int, int]:
    return render.mark_and_digest({"components": [each.to_dict() for each in message.components]})


def _sent(message: discord.Message) -> Sent:
    return Sent(str(message.id), str(_numbers(message)[1]), str(message.channel.id))
