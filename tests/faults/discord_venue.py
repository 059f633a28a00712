"""Discord for the storm: simcord's events, sent down a gateway to a bot in another process."""

import asyncio
import json
import re
import threading
import time
from collections import defaultdict
from contextlib import AsyncExitStack, suppress

from simcord.components import walk_components
from simcord.results import ResponseMessage

from bot.discord import permissions
from bot.discord.listener import COMMAND
from core.cards.parts import ControlId
from tests.faults.cluster import PATIENCE
from tests.faults.story import OPTIONS
from tests.faults.venues import Action, Room
from tests.peers.discord import text_of
from tests.rig import wait_until
from tests.standins.discord import DiscordStandIn, Fault
from tests.standins.discord_gateway import gateway_for
from workers.delivery.discord import render

RESPONSE_SECONDS = 4
"""How long a person waits for a response, before taking it that there will be none."""
_OF_NOTE = {"THREAD_CREATE", "THREAD_DELETE", "MESSAGE_CREATE", "INTERACTION_CREATE"}


class _Discord(DiscordStandIn):
    def __init__(self, dice, hang_seconds):
        super().__init__(permissions.INVITED)
        self.responses = defaultdict(list)
        """What the bot has sent through each interaction's token."""
        self.doomed = set()
        """Channels in which a thread is deleted as soon as the bot posts in it."""
        self._dice, self._hang_seconds = dice, hang_seconds

    def _take_fault(self, method, path):
        spoilable = path.startswith(("/channels/", "/interactions/", "/webhooks/"))
        is_post = method == "POST" and path.endswith("/messages")
        kind = spoilable and self._dice.roll(early=is_post)
        seconds = self._hang_seconds if kind == "hang" else 0.5
        return Fault(kind, method, path, 1, 0, seconds, None) if kind else None

    def _route(self, call, query):
        match call.method, call.path.split("/")[1:]:
            case "POST", ["channels", thread, "messages"]:
                if self.backend.get_channel(int(thread)).parent_id in self.doomed:
                    self.backend.delete_channel(int(thread))
        result = super()._route(call, query)
        if call.path.startswith(("/interactions/", "/webhooks/")):
            self.responses[call.path.split("/")[3]].append(f"{call.method} {json.dumps(call.body)}")
        return result


class DiscordVenue:
    name = "discord"

    def __init__(self, dice, hang_seconds, typed_votes=False):
        """Nothing acknowledges a typed vote. With `typed_votes`, being in the thread is enough."""
        self.typed_votes = typed_votes
        self.stand_in = _Discord(dice, hang_seconds)
        self._loop, self._stack = asyncio.new_event_loop(), AsyncExitStack()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self.stand_in.__enter__()
        self.env, self._backend = self.stand_in.env, self.stand_in.backend
        self._thread.start()
        self._gateway = self._run(self._stack.enter_async_context(gateway_for(self.stand_in)))
        self._backend.subscribers.append(self._on_event)
        return self

    def __exit__(self, *exception):
        self._run(self._stack.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self.stand_in.__exit__(*exception)

    def wait_for_login(self):
        wait_until(self._gateway.logins.qsize, "a login", PATIENCE)

    def room(self, names):
        world, guild, role = self.stand_in.world, self.stand_in.guild, self.stand_in.members_role

        def build():
            people = {n: guild.add_member(world.create_user(n), roles=[role]) for n in names}
            return Room(guild.create_text_channel(names[0]), people)

        return self.stand_in.act(build)

    def command(self, room, by, text):
        text = re.sub(r"@(\w+)", lambda match: room.people[match[1]].mention, text)
        slash = room.people[by].slash
        return Action(room, by, self._held(lambda: slash(room.channel, COMMAND, request=text)))

    def typed(self, room, by, text):
        thread = next(thread for thread in self.stand_in.look(lambda: room.channel.threads))
        return Action(room, by, self._held(lambda: room.people[by].send(thread, text)), text)

    def click(self, room, by, says):
        async def press():
            for message, custom_id in self._controls(room, says):
                shown = ResponseMessage(self.stand_in.world, message)
                return await room.people[by].click(shown, custom_id=custom_id)
            return None

        payload = self._held(press)
        return payload and Action(room, by, payload)

    def deliver(self, action, copies):
        """Whether it was acknowledged. Of a message, only a tick on the round's card says so."""
        event = "MESSAGE_CREATE" if action.typed else "INTERACTION_CREATE"
        for _ in range(copies):
            self._run(self._send(event, action.payload))
        deadline = time.monotonic() + RESPONSE_SECONDS
        while time.monotonic() < deadline:
            if self._is_acknowledged(action):
                return True
            time.sleep(0.1)
        return False

    def find_thread(self, room):
        threads = self.stand_in.look(lambda: room.channel.threads)
        room.thread = next((thread.id for thread in threads), None)
        return room.thread

    def doom(self, room):
        self.stand_in.doomed.add(room.channel.id)

    def offers(self, room, says):
        return bool(self.stand_in.look(self._controls, room, says))

    def told(self, room, name):
        person = room.people[name].id
        channels = (room.channel.id, self._backend.dm_channels.get(person))
        found = self.stand_in.look(self._messages, *channels)
        return [text_of(each.components) for each in found if each.visible_to(person)]

    def artifact(self, room):
        files = (file for message in self._ours(room) for file in message.attachments)
        urls = (file["url"] for file in files if file["filename"].endswith(".json"))
        return next((json.loads(self._backend.cdn.get(url)) for url in urls), None)

    def parts(self, room, session):
        known = {
            part.mark: (card.key, part.name)
            for card in session.cards.values()
            for parts in (render.ping_parts, render.text_parts, render.file_parts)
            for part in parts(session.id, card)
        }
        marks = (message.components[0]["id"] for message in self._ours(room))
        # A passing card may have left the document since.
        return [known.get(mark, ("", mark)) for mark in marks]

    def channel_of(self, room):
        return str(room.channel.id)

    def _is_acknowledged(self, action):
        if action.typed and self.typed_votes:
            return True
        if action.typed:
            found = self.stand_in.look(self._messages, action.room.thread)
            number, letter = action.typed
            tick = f"✓ {OPTIONS[int(number)][letter]} ("
            return any(tick in text_of(message.components) for message in found)
        responses = self.stand_in.responses[action.payload["token"]]
        return any("Received" in each or each.startswith("DELETE") for each in responses)

    def _held(self, do):
        """The event that a person's action causes."""

        async def action():
            self._latest = None
            await do()
            return self._latest

        return self.stand_in.act(action)

    def _on_event(self, event, payload):
        payload = json.loads(json.dumps(payload)) if event in _OF_NOTE else {}
        if event.startswith("THREAD_") and payload:
            asyncio.run_coroutine_threadsafe(self._send(event, payload), self._loop)
        elif payload and not payload.get("author", {}).get("bot"):
            self._latest = payload

    async def _send(self, event, payload):
        """What is sent while the bot is away is lost, as it is on Discord."""
        with suppress(ConnectionError):
            await self._gateway.send(event, payload)

    def _controls(self, room, says):
        return [
            (message, control["custom_id"])
            for message in self._messages(room.thread)
            for control in walk_components(message.components)
            if "custom_id" in control and ControlId.parse(control["custom_id"]).says == says
        ]

    def _ours(self, room):
        """Cards, without the listener's replies to one person."""
        found = self.stand_in.look(self._messages, room.channel.id, room.thread)
        return [each for each in found if not (each.is_ephemeral or each.reference)]

    def _messages(self, *channels):
        backend = self._backend
        found = (
            each for channel in channels for each in backend.messages.get(channel, {}).values()
        )
        ours = (each for each in found if each.author_id == backend.bot_user.id and each.components)
        return sorted(ours, key=lambda message: message.id)

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(30)
