"""People on Discord: the real listener on simcord, and the real courier over its bridge."""

import re

import discord
from simcord import ChannelHandle
from simcord.components import walk_components
from simcord.results import ResponseMessage

from bot.discord import permissions
from bot.discord.listener import COMMAND, Listener
from core.base.people import Person, Place
from core.cards.parts import MORE, ControlId
from tests.standins.discord import DiscordStandIn
from tests.standins.discord_models import application
from workers.delivery.discord.access import Access

_MARKUP = re.compile(
    r"\\(?P<escaped>[^\w\s]|_)|```\n(?P<block>(?s:.*?))\n```|``(?P<ticked>.+?)``|`(?P<code>.+?)`"
    r"|<(?P<url>https?://[^>]*)>|\]\(<[^>]*>\)|\[|\*|^(?:###|-#) ",
    re.MULTILINE,
)
_NAME = re.compile(r"(?<![\w<])@(?!everyone\b|here\b)(\w+)")


def plain(markdown):
    """What a reader sees of the Markdown that the bot writes."""
    shown = _MARKUP.sub(lambda match: match[match.lastgroup] if match.lastgroup else "", markdown)
    return shown.replace("\u200b", "")


def text_of(components):
    texts = (each["content"] for each in walk_components(components) if "content" in each)
    return plain("\n".join(texts))


class DiscordPeer:
    """`discord` is the stand-in, for faults and for the traps that only Discord has."""

    def __init__(self, *, message_content=True, granted=permissions.INVITED):
        self.discord = DiscordStandIn(granted, message_content=message_content)
        self.thread = None
        """The id of the current session's thread."""
        self._members = {}
        self._forms = {}
        self._pinged = []
        self._settle = lambda: None

    def __enter__(self):
        self.discord.__enter__()
        self.env = self.discord.env
        self.backend = self.discord.backend
        self.channel = self.discord.channel
        self.place = Place(
            platform="discord", workspace=str(self.discord.guild.id), channel=str(self.channel.id)
        )
        self.bot_mention = f"<@{self.backend.bot_user.id}>"
        self.backend.subscribers.append(self._note_pings)
        return self

    def __exit__(self, *exception):
        self.discord.__exit__(*exception)

    def connect(self, rig):
        """Calling it again restarts the listener."""
        runtime = getattr(rig, "runtime", None)
        named = runtime.settings.clarify_discord_servers if runtime else ()
        access = Access(application(self.discord.operator), named)
        intent = self.discord.message_content
        listener = Listener(rig.desk, access, runtime, message_content=intent)
        self.discord.act(self.discord.world.restart_bot, listener)
        self._settle = rig.settle

    def disconnect(self):
        """What people do from now on reaches nobody, until `connect`."""
        deaf = discord.Client(intents=discord.Intents.none())
        self.discord.act(self.discord.world.restart_bot, deaf)

    def member(self, name):
        """The person as simcord's actor, for `do`."""
        if name not in self._members:
            world, guild, role = self.discord.world, self.discord.guild, self.discord.members_role
            self._members[name] = self.discord.act(
                lambda: guild.add_member(world.create_user(name), roles=[role])
            )
        return self._members[name]

    def person(self, name):
        return Person(id=str(self.member(name).id), name=name)

    def do(self, action, *args, **options):
        """Carry out an actor's action, and wait for all that follows from it."""
        result = self.discord.act(action, *args, **options)
        if hasattr(result, "acknowledged"):
            assert result.acknowledged, "The interaction was not answered."
            if result.modal:
                self._forms[result._interaction.user_id] = result
        self._settle()
        return result

    def handle(self, channel):
        """simcord's handle for the channel or thread with that id."""
        stored = self.backend.get_channel(int(channel))
        return ChannelHandle(self.discord.world, stored.guild_id and self.discord.guild, stored)

    def start(self, text, by="ann", files=None):
        options = {"request": self._with_mentions(text)} if text else {}
        uploads = list((files or {}).items())
        if len(uploads) > 3:
            message = f"{self.bot_mention} {options.get('request', '')}"
            self.do(self.member(by).send, self.channel, message, attachments=uploads)
        else:
            options |= dict(zip(("file", "file2", "file3"), uploads, strict=False))
            self.do(self.member(by).slash, self.channel, COMMAND, **options)
        self.follow()

    def say(self, text, by="ann", to_bot=False):
        text = f"{self.bot_mention} " * to_bot + self._with_mentions(text)
        return by, self.do(self.member(by).send, self.handle(self.thread), text)

    def edit(self, handle, text):
        by, message = handle
        self.do(self.member(by).edit, message, self._with_mentions(text))

    def delete(self, handle):
        by, message = handle
        self.do(self.member(by).delete, message)

    def click(self, says, by="ann"):
        message, control = self._find(says, by, {discord.ComponentType.button.value})
        member, custom_id = self.member(by), control["custom_id"]
        if value := _lesser(control).get(says):
            self._act_on(member.select, message, [value], custom_id=custom_id)
        else:
            self._act_on(member.click, message, custom_id=custom_id)

    def choose(self, says, values, by="ann"):
        if any(says in _lesser(each) for shown in self._shown() for each in _controls(shown)):
            self.click(says, by)
        menu, people = discord.ComponentType.string_select, discord.ComponentType.user_select
        message, control = self._find(says, by, {menu.value, people.value})
        if control["type"] == people.value:
            values = [self.member(name) for name in values]
        self._act_on(self.member(by).select, message, values, custom_id=control["custom_id"])

    def fill(self, text, by="ann", files=None):
        member = self.member(by)
        assert member.id in self._forms, f"No form is open for {by}."
        values = {"text": self._with_mentions(text)}
        values |= {"files": list(files.items())} if files else {}
        self._act_on(member.submit_modal, self._forms.pop(member.id), values)

    def follow(self):
        if threads := self._threads():
            self.thread = max(threads)

    def messages(self):
        """Pings are left to `pinged`, files to `files`, and cards for one person to `private`."""
        texts = (text_of(each.components) for each in self._shown() if not each.is_ephemeral)
        return [text for text in texts if text and not re.match(r"→ |<@\d+>", text)]

    def controls(self):
        return [
            says
            for message in self._shown()
            if not message.is_ephemeral
            for control in _controls(message)
            for says in _lesser(control) or [ControlId.parse(control["custom_id"]).says]
        ]

    def files(self):
        return {
            file["filename"]: self.backend.cdn.get(file["url"]).decode()
            for message in self._shown()
            for file in message.attachments
        }

    def pinged(self):
        return list(self._pinged)

    def private(self, name):
        """Also the cards headed by that name, which is the fallback for one who has not clicked."""
        person, heading, texts = self.member(name).id, f"→ {name}\n", []
        for message in self._all():
            text = text_of(message.components)
            direct = self.backend.dm_channels.get(person) == message.channel_id
            if text.startswith(heading):
                texts.append(text.removeprefix(heading))
            elif text and (direct or (message.is_ephemeral and message.visible_to(person))):
                texts.append(text)
        return texts

    def _act_on(self, action, *args, **options):
        """A form or a button may start a session, which is then the current one."""
        before = self._threads()
        self.do(action, *args, **options)
        if self._threads() - before:
            self.follow()

    def _threads(self):
        return self.discord.look(lambda: {thread.id for thread in self.channel.threads})

    def _all(self):
        def collect():
            channels, bot = self.backend.messages.values(), self.backend.bot_user.id
            return [
                each for channel in channels for each in channel.values() if each.author_id == bot
            ]

        return sorted(self.discord.look(collect), key=lambda message: message.id)

    def _shown(self):
        thread = int(self.thread or 0)
        threads = self._threads()
        return [
            each
            for each in self._all()
            if thread in (each.id, each.channel_id)
            # A change to the channel is announced in the channel, with no thread.
            or (
                each.channel_id == self.channel.id
                and each.id > thread
                and each.id not in threads
                and not each.is_ephemeral
            )
        ]

    def _find(self, says, by, kinds):
        person, here = self.member(by).id, {message.id for message in self._shown()}
        for message in reversed(self._all()):
            personal = message.is_ephemeral or message.reference
            if message.visible_to(person) and (personal or message.id in here):
                for control in _controls(message):
                    carried = ControlId.parse(control["custom_id"]).says
                    kind = control["type"]
                    if says in _lesser(control):
                        carried, kind = says, discord.ComponentType.button.value
                    if carried == says and kind in kinds:
                        return ResponseMessage(self.discord.world, message), control
        raise AssertionError(f"No live control says {says!r}; there are {self.controls()}.")

    def _with_mentions(self, text):
        return _NAME.sub(lambda match: self.member(match[1]).mention, text)

    def _note_pings(self, event, payload):
        if event == "MESSAGE_CREATE" and int(payload["author"]["id"]) == self.backend.bot_user.id:
            message = self.backend.get_message(int(payload["channel_id"]), int(payload["id"]))
            self._pinged += [self.backend.users[user].name for user in message.ping_user_ids]
            self._pinged += ["a role"] * len(message.ping_role_ids)
            self._pinged += ["everyone"] * message.mention_everyone


def _lesser(control):
    is_menu = ControlId.parse(control["custom_id"]).kind == MORE
    values = (option["value"] for option in control["options"]) if is_menu else ()
    return {ControlId.parse(value).says: value for value in values}


def _controls(message):
    return [each for each in walk_components(message.components) if "custom_id" in each]
