"""The workers' way into Slack."""

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from core.base.limits import ATTACHMENT_BYTES, InputError
from core.base.people import Attachment, Place, Remark
from core.cards.parts import ROOT, Card, Receipt, note, spans
from core.context.documents import storable
from core.context.formats import too_large
from core.locales import _
from workers.base.settings import Settings
from workers.delivery.base import Address
from workers.delivery.slack import enclosures, limits, markup, render
from workers.delivery.slack.api import BarredError, Json, RefusedError, SlackApi
from workers.delivery.slack.directory import Directory
from workers.delivery.slack.posting import Posting, Sent, replies
from workers.delivery.slack.private import Recipient, private_messages, whisper

_NAME_SECONDS = 10


class SlackCourier:
    def __init__(self, settings: Settings) -> None:
        self._api = SlackApi(settings)
        self._directory = Directory(self._api, settings)

    def post(self, address: Address, card: Card, *, unsure: bool) -> Receipt:
        if card.only_for and not address.direct:
            self._post_privately(address, card, card.only_for.id)
            link = self._link(address.place, address.thread, address.thread)
            return Receipt(revision=card.revision, thread=address.thread, link=link)

        posting = Posting(self._api, address, card, address.thread)
        if unsure:
            posting.find_earlier()
        first, *rest = render.messages(address.session, card)
        users = list(dict.fromkeys(person.id for person in card.notify))
        pinged, crowd = users[: limits.MENTIONS], users[limits.MENTIONS :]
        sent = [posting.show("0", first, pinged)]
        sent += [posting.show(str(index), message) for index, message in enumerate(rest, 1)]
        posting.delete_left_over()
        for index, some in enumerate(render.batches(crowd, limits.CROWD_MENTIONS)):
            posting.add(f"ping-{index}", render.mentioning(some))
        posting.attach_files(after=sent[0].ts)
        return self._receipt(posting, sent)

    def edit(self, address: Address, card: Card, posted: Receipt) -> Receipt:
        if not posted.messages:
            return posted.but(revision=card.revision)
        posting = Posting(self._api, address, card, posted.thread)
        before = [Sent.parse(entry) for entry in posted.messages]
        messages = render.messages(address.session, card)
        unchanged = [old.digest for old in before] == list(map(render.digest, messages))
        if unchanged and card.revision > posted.revision + 1:
            # A revision in between may be on show, if the reply to its edit was lost.
            before = [old._replace(digest="") for old in before]
        sent = []
        for index, message in enumerate(messages):
            old = before[index] if index < len(before) else None
            if not (new := old and posting.revise(old, message)):
                # An earlier try at this edit may have posted it, and lost the reply.
                posting.find_earlier()
                new = posting.show(str(index), message)
            sent.append(new)
        for surplus in before[len(sent) :]:
            posting.delete(surplus.ts)
        return self._receipt(posting, sent).but(edited_at=posted.edited_at)

    def apologise(self, address: Address, text: str) -> None:
        with suppress(RefusedError):
            for message in render.messages(address.session, note(spans(text))):
                whisper(self._api, Recipient.at(address.reply_url), message)

    def download(self, attachment: Attachment) -> bytes:
        """The handle is a file id, which outlasts any address."""
        name, most = attachment.name, ATTACHMENT_BYTES
        if attachment.size > most:
            raise too_large(name)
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
        """The handle is a thread's `ts`, then optionally `:` and the `ts` to stop before."""
        thread, _colon, end = handle.partition(":")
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
            )
            for message, text in said
        )
        return [remark for remark in remarks if remark.text or remark.attachments]

    def posted_result(self, address: Address, key: str) -> bytes | None:
        root = Posting(self._api, address, Card(key=ROOT), address.thread)
        try:
            if not root.thread:
                root.find_earlier()
            files = Posting(self._api, address, Card(key=key), root.thread).posted_files()
        except RefusedError as refusal:
            if refusal.code == "thread_not_found":
                return None
            raise
        if files is None:
            return None
        for file in files:
            if fnmatchcase(name := file.get("name", ""), "clarify-*.json"):
                with suppress(InputError):
                    return self.download(Attachment(name=name, size=0, handle=file["id"]))
                break
        return b""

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

    def _post_privately(self, address: Address, card: Card, user: str) -> None:
        """An ephemeral message cannot be looked for, and is better shown twice than never."""
        to = Recipient(user, channel=address.place.channel, thread=address.thread)
        try:
            for message in private_messages(address.session, card):
                whisper(self._api, to, message)
        except RefusedError as refusal:
            # One person who cannot be reached is no reason to hold up everyone's session.
            if isinstance(refusal, BarredError):
                raise

    def _receipt(self, posting: Posting, sent: Sequence[Sent]) -> Receipt:
        return Receipt(
            revision=posting.card.revision,
            messages=tuple(map(str, sent)),
            thread=posting.thread,
            link=self._link(posting.address.place, posting.thread, sent[0].ts),
        )

    def _link(self, place: Place, thread: str, ts: str) -> str:
        link = f"{self._api.me.url}archives/{place.channel}/p{ts.replace('.', '')}"
        return link if ts == thread else f"{link}?thread_ts={thread}&cid={place.channel}"
