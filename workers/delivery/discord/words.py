"""What a message says, from Discord's JSON. Live messages and history are read alike."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple, Self

from discord import ComponentType, MessageType

from core.base.limits import TEXT_CHARS
from core.base.people import Attachment, Person
from workers.delivery.discord import markup
from workers.delivery.discord.render import Json

SPOKEN = {MessageType.default.value, MessageType.reply.value}

_PASTE = "message.txt"
_CONTENT = ("content", "attachments", "embeds", "components", "sticker_items", "poll")
_WORDY_EMBEDS = {"rich", "article", "link"}


class Account(NamedTuple):
    person: Person
    is_bot: bool

    @classmethod
    def of(cls, user: Json, nickname: str | None = None) -> Self:
        name = nickname or user.get("global_name") or user["username"]
        return cls(Person(id=user["id"], name=name), user.get("bot", False))


class Words(NamedTuple):
    person: Person
    text: str
    """What a person wrote themselves."""
    mentions: tuple[Person, ...]
    forwarded: str
    """Forwards, previews and all that an app wrote. No answer or flag is taken from these."""
    attachments: tuple[Attachment, ...]


def read(message: Json, names: Mapping[int, str]) -> Words:
    """`names` are those of roles and channels. A mention of one named "" is removed."""
    author = Account.of(message["author"])
    sources = _with_forwards(message)
    accounts = [Account.of(user) for source in sources for user in source.get("mentions", ())]
    own, *others = (text for source in sources for text in _texts(source))
    if author.is_bot:
        own, others = "", [own, *others]
    text, mentions = spelled_out(markup.unstyled(own), accounts, names)
    quoted = "\n".join(markup.unstyled(other) for other in others if other)
    forwarded, _mentions = spelled_out(quoted, accounts, names)
    return Words(author.person, text, mentions, forwarded, files_of(message))


def raw_text(message: Json) -> str:
    return "\n".join(text for source in _with_forwards(message) for text in _texts(source))


def spelled_out(
    text: str, accounts: Iterable[Account], names: Mapping[int, str]
) -> tuple[str, tuple[Person, ...]]:
    """`text` with its mentions in words, and the people among them."""
    users = {int(account.person.id): account for account in accounts}
    known = {user: account.person.name for user, account in users.items()} | dict(names)
    mentioned = (users[user] for user in markup.mentioned_ids(text) if user in users)
    people = tuple(person for person, is_bot in mentioned if not is_bot)
    return markup.spelled_out(text, known), people


def files_of(message: Json) -> tuple[Attachment, ...]:
    """An address expires within a day, so a handle names the message that can give a new one."""
    found: dict[str, Attachment] = {}
    for source in _with_forwards(message):
        files = [(f["filename"], f["size"], f["url"]) for f in source.get("attachments", ())]
        files += [
            (each.get("name") or "file", each.get("size") or 0, each["file"]["url"])
            for each in _components(source, ComponentType.file)
            if each["file"]["url"].startswith("http")
        ]
        for name, size, url in files:
            handle = f"{url} {message['channel_id']} {message['id']}"
            found.setdefault(url.partition("?")[0], Attachment(name=name, size=size, handle=handle))
    return tuple(found.values())


def long_paste(message: Json) -> Attachment | None:
    """Discord's apps turn a message that is too long into a file."""
    own = files_of(message | {"message_snapshots": (), "components": ()})
    return next((file for file in own if file.name == _PASTE and file.size <= 4 * TEXT_CHARS), None)


def with_paste(message: Json, paste: bytes) -> Json:
    """The message as it was typed. A file that cannot have been a message stays a file."""
    try:
        content = f"{message['content']}\n{paste.decode('utf-8-sig')}".replace("\r\n", "\n").strip()
    except UnicodeDecodeError:
        return message
    files = [file for file in message["attachments"] if file["filename"] != _PASTE]
    if len(content) > TEXT_CHARS or len(files) + 1 != len(message["attachments"]):
        return message
    return message | {"content": content, "attachments": files}


def is_blanked(message: Json) -> bool:
    """Without the message-content intent, Discord empties a message and says nothing of it."""
    return not any(message.get(key) for key in (*_CONTENT, "message_snapshots"))


def event_id(message: str, edited_at: datetime | None) -> str:
    return f"{message}@{edited_at.timestamp()}" if edited_at else message


def deletion_id(message: str) -> str:
    return f"{message}@deleted"


def _with_forwards(message: Json) -> list[Json]:
    return [message, *(each["message"] for each in message.get("message_snapshots") or ())]


def _texts(source: Json) -> Iterator[str]:
    """The content first."""
    yield source.get("content") or ""
    for embed in source.get("embeds", ()):
        if embed.get("type", "rich") in _WORDY_EMBEDS:
            yield (embed.get("author") or {}).get("name") or ""
            yield embed.get("title") or ""
            yield embed.get("description") or ""
            yield from (f"{field['name']}: {field['value']}" for field in embed.get("fields", ()))
            yield (embed.get("footer") or {}).get("text") or ""
    yield from (each["content"] for each in _components(source, ComponentType.text_display))
    if poll := source.get("poll"):
        yield poll["question"].get("text") or ""
        yield from (f"- {answer['poll_media'].get('text') or ''}" for answer in poll["answers"])


def _components(parent: Json, kind: ComponentType) -> Iterator[Json]:
    for child in parent.get("components") or ():
        if child["type"] == kind.value:
            yield child
        yield from _components(child, kind)
