"""People in a stand-in Slack, who reach Clarify through Bolt and hear back through WebClient."""

import asyncio
import socket
import threading
from concurrent.futures import Future
from contextlib import ExitStack, suppress

import uvicorn
from starlette.applications import Starlette

from bot.slack.service import SlackService
from core.base.people import Person, Place
from core.cards.parts import ROOT, ControlId
from tests.standins import slack_blocks
from tests.standins.slack import SlackStandIn
from tests.standins.slack_payloads import Payloads, send, signed
from tests.standins.slack_workspace import BOT_ID, BOT_USER, TEAM


class SlackPeer:
    """Set `channel` to talk somewhere else, such as `slack.direct_channel(user)`."""

    def __init__(self, socket_mode=False):
        self.slack = SlackStandIn()
        self.payloads = Payloads(self.slack)
        self.channel = self.slack.channel(members={BOT_USER})
        self.thread = ""
        self.env = self.slack.env(socket_mode)
        self.url = None
        self._socket_mode = socket_mode
        self._listening = ExitStack()

    def __enter__(self):
        self.slack.__enter__()
        return self

    def __exit__(self, *exception):
        self.disconnect()
        self.slack.__exit__(*exception)
        assert not self.slack.malformed

    @property
    def place(self):
        return Place(platform="slack", workspace=TEAM, channel=self.channel.id)

    def connect(self, rig):
        """Starts a listener in this process, in place of any earlier one."""
        self.disconnect()
        running = self._listening.enter_context(Running(SlackService(rig.desk, rig.settings)))

        def settle():
            running.drain()
            rig.settle()

        self.connect_to(running.url, settle)

    def connect_to(self, url, settle):
        """Talks to a listener in another process. In Socket Mode, `url` is not used."""
        self.url, self.settle = url, settle

    def disconnect(self):
        self._listening.close()

    def deliver(self, *payloads, retry=0):
        for payload in payloads:
            if self._socket_mode:
                self.slack.socket.deliver(payload, retry)
            else:
                status, body = send(self.url, *signed(payload, retry=retry))
                assert status == 200, (status, body)
        self.settle()

    def person(self, name):
        user = self.slack.user(name)
        if self.channel.kind != "im":
            self.channel.members.add(user)
        return Person(id=user, name=name)

    def start(self, text, by="ann", files=None):
        user = self.person(by).id
        if files:
            _, events = self.payloads.message(self.channel, user, f"@clarify {text}", files=files)
            self.deliver(*events)
        else:
            self.deliver(self.payloads.command(self.channel, user, text))
        self.follow()

    def say(self, text, by="ann", to_bot=False, files=None):
        text = f"@clarify {text}" if to_bot else text
        user = self.person(by).id
        message, events = self.payloads.message(self.channel, user, text, self.thread, files)
        self.deliver(*events)
        return message

    def edit(self, handle, text):
        self.deliver(*self.payloads.edit(self.channel, handle, text))

    def delete(self, handle):
        self.deliver(*self.payloads.delete(self.channel, handle))

    def click(self, says, by="ann"):
        self.deliver(self.click_payload(says, by))

    def choose(self, says, values, by="ann"):
        if says in self._in_menus():
            self.click(says, by)
        self.deliver(self.click_payload(says, by, values))

    def click_payload(self, says, by="ann", values=None):
        user = self.person(by).id
        visible = [*self._posted(), *self.slack.ephemeral[user]]
        for message in sorted(visible, key=lambda message: message["ts"], reverse=True):
            for element in slack_blocks.controls(message["blocks"]):
                if element["type"] == "overflow":
                    if values is None and (value := _lesser(element).get(says)):
                        return self.payloads.click(self.channel, user, message, element, [value])
                elif _says(element) == says and (element["type"] == "button") == (values is None):
                    if element["type"] == "users_select":
                        values = [self.person(name).id for name in values]
                    return self.payloads.click(self.channel, user, message, element, values)
        raise AssertionError(f"No live control says {says!r}, only {self.controls()}")

    def fill(self, text, by="ann", files=None):
        user = self.person(by).id
        assert user in self.slack.modals, f"No form is open for {by}"
        sessions = len(self._roots())
        self.deliver(self.payloads.submission(user, text, files))
        if len(self._roots()) > sessions:
            self.follow()

    def follow(self):
        if roots := self._roots():
            self.thread = roots[-1].get("thread_ts", roots[-1]["ts"])

    def messages(self):
        return [self._shown(message) for message in self._posted()]

    def blocks(self):
        return [message["blocks"] for message in self._posted()]

    def controls(self):
        blocks = (block for message in self._posted() for block in message["blocks"])
        return [
            says
            for element in slack_blocks.controls(blocks)
            for says in (_lesser(element) if element["type"] == "overflow" else [_says(element)])
        ]

    def files(self):
        ours = (m for m in self.channel.thread(self.thread) if m.get("bot_id") == BOT_ID)
        files = (file for message in ours for file in message.get("files", ()))
        return {file["name"]: self.slack.contents[file["id"]].decode() for file in files}

    def pinged(self):
        return [self.slack.name(user) for user in self.slack.pings]

    def private(self, name):
        user = self.person(name).id
        direct = list(self.slack.direct_channel(user).messages.values())
        notes = [m for m in direct if "bot_id" in m and "blocks" in m and "metadata" not in m]
        shown = sorted([*self.slack.ephemeral[user], *notes], key=lambda message: message["ts"])
        return [self._shown(message) for message in shown]

    def _in_menus(self):
        blocks = (block for message in self._posted() for block in message["blocks"])
        menus = (each for each in slack_blocks.controls(blocks) if each["type"] == "overflow")
        return [says for menu in menus for says in _lesser(menu)]

    def _posted(self):
        thread = self.channel.thread(self.thread)
        return [m for m in thread if m.get("bot_id") == BOT_ID and "blocks" in m]

    def _roots(self):
        return [
            message
            for message in list(self.channel.messages.values())
            if (tag := message.get("metadata", {}).get("event_payload"))
            and (tag["card"], tag["part"]) == (ROOT, "0")
        ]

    def _shown(self, message):
        return slack_blocks.shown(message["blocks"], self.slack.name)


def _says(element):
    return ControlId.parse(element["action_id"]).says


def _lesser(menu):
    return {ControlId.parse(option["value"]).says: option["value"] for option in menu["options"]}


class Running:
    """A SlackService on its own event loop, with its routes on uvicorn."""

    def __init__(self, service):
        self.service = service
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._started = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._main()), daemon=True)

    def __enter__(self):
        self._thread.start()
        self._started.result(30)
        return self

    def __exit__(self, *exception):
        self._loop.call_soon_threadsafe(self._run.cancel)
        self._thread.join(30)
        assert not self._thread.is_alive(), "The service did not stop"

    def drain(self):
        asyncio.run_coroutine_threadsafe(self.service.drain(), self._loop).result(30)

    async def _main(self):
        self._loop = asyncio.get_running_loop()
        app = Starlette(routes=self.service.routes)
        config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none")
        server = uvicorn.Server(config)
        serving = asyncio.create_task(server.serve([self._socket]))
        self._run = asyncio.create_task(self.service.run())
        ready = asyncio.create_task(self.service.ready.wait())
        await asyncio.wait([self._run, ready], return_when=asyncio.FIRST_COMPLETED)
        if self._run.done():
            self._started.set_exception(self._run.exception())
        else:
            self._started.set_result(None)
            with suppress(asyncio.CancelledError):
                await self._run
        server.should_exit = True
        await serving
        self._socket.close()
