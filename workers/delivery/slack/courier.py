"""The workers' way into Slack."""

import warnings
from contextlib import nullcontext, suppress

from core.base.limits import ATTACHMENT_BYTES, InputError
from core.base.people import Attachment, Place, Remark
from core.cards.parts import Card, note, spans
from core.context.documents import storable
from core.context.formats import too_large
from core.locales import _
from core.state.events import Said
from core.state.session import Session
from workers.base.settings import Settings
from workers.delivery.base import SIGN_PATIENCE, Address, Courier
from workers.delivery.handles import ReplyTo, Stretch
from workers.delivery.slack import enclosures, markup, missed, render
from workers.delivery.slack.api import Json, RefusedError, SlackApi, pages
from workers.delivery.slack.directory import Directory
from workers.delivery.slack.posting import SlackBoard, permalink, replies
from workers.delivery.slack.private import Recipient, whisper

_NAME_SECONDS = 10

# Its successor serves only apps that are declared as agents, and needs a further scope.
warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")


class SlackCourier(Courier):
    def __init__(self, settings: Settings) -> None:
        self._api = SlackApi(settings)
        self._hasty_api = SlackApi(settings, timeout=SIGN_PATIENCE)
        self._directory = Directory(self._api, settings)

    def apologise(self, address: Address, text: str) -> None:
        starter = ReplyTo.read("slack", address.reply_url)
        with suppress(RefusedError):
            for message in render.messages(address.session, note(spans(text))):
                whisper(self._api, Recipient(starter.user, starter.token), message)

    def show_working(self, address: Address, *, working: bool) -> None:
        self._hasty_api.assistant_threads_setStatus(
            channel_id=address.place.channel,
            thread_ts=address.thread,
            status=_("is thinking…") if working else "",
        )

    def download(self, attachment: Attachment) -> bytes:
        """The handle is a file id, which outlasts any address."""
        name, most = attachment.name, ATTACHMENT_BYTES
        try:
            file = self._api.files_info(file=attachment.handle)["file"]
            url = file.get("url_private_download") or file.get("url_private", "")
            content, content_type = self._api.fetch(url, most + 1)
            # A token that may not read the file gets a sign-in page, with HTTP 200.
            if content_type == "text/html" and len(content) != file.get("size"):
                raise RefusedError("missing_scope")
        except RefusedError as why:
            raise InputError(_("I can't read {name}. {why}", name=name, why=why)) from None
        if len(content) > most:
            raise too_large(name)
        return content

    def read_conversation(self, place: Place, handle: str) -> list[Remark]:
        """It stops before the message at the end."""
        _platform, thread, end = Stretch.read("slack", handle)
        try:
            said = [
                (message, enclosures.whole(message))
                for message in replies(self._api, place.channel, thread)
                if (not end or message["ts"] < end) and self._is_context(message)
            ]
        except RefusedError as why:
            raise InputError(_("I can't read the earlier messages. {why}", why=why)) from None
        users = (user for m, text in said for user in (m.get("user"), *markup.mentions(text)))
        self._directory.look_up(filter(None, users), _NAME_SECONDS)
        remarks = (
            Remark(
                author=self._author(message),
                text=markup.plain(text, self._name),
                attachments=enclosures.attachments(self._api, enclosures.files(message)),
                person="" if "bot_id" in message else message.get("user", ""),
                link=permalink(self._api, place.channel, thread, message["ts"]),
            )
            for message, text in said
        )
        return [remark for remark in remarks if remark.text or remark.attachments]

    def missed(self, session: Session, thread: str) -> list[tuple[Said, str]]:
        return missed.find(self._api, self._directory, session, thread)

    def channels_of(self, place: Place, person: str) -> list[Place]:
        """Of the private ones, Slack names only those that the bot is in too."""
        kinds = "public_channel,private_channel,mpim"
        joined = pages(self._api.users_conversations, "channels", user=person, types=kinds)
        return [place.but(channel=channel["id"]) for channel in joined]

    def has_outsiders(self, place: Place) -> bool:
        return self._directory.has_outsiders(place.channel)

    def close(self) -> None:
        self._directory.close()

    def _is_context(self, message: Json) -> bool:
        if "bot_id" in message:
            # Another app's alert or ticket is often what "it" means.
            return bool(message["bot_id"] != self._api.me.bot)
        return message.get("subtype") in markup.SPOKEN

    def _author(self, message: Json) -> str:
        app = message.get("username") or message.get("bot_profile", {}).get("name")
        return storable(app) if app else self._name(message.get("user", "app"))

    def _name(self, user: str) -> str:
        return self._directory.person(user).name

    def _board(self, address: Address, card: Card) -> nullcontext[SlackBoard]:
        return nullcontext(SlackBoard(self._api, address, card))
