"""Discord on loopback: simcord's world, with an HTTP bridge to it for workers.

simcord runs in-process and checks permissions and message shapes. The bridge adds what it lacks:
tokens, nonces, multipart uploads, the rules of threads, file addresses that expire, and faults.
"""

import asyncio
import base64
import inspect
import io
import json
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.parser import BytesParser
from email.policy import HTTP
from fnmatch import fnmatch
from urllib.parse import quote, unquote

import discord
import simcord
from simcord.backend import serializers
from simcord.backend.cdn import CdnStore
from simcord.backend.errors import BackendError
from simcord.backend.models import Overwrite
from simcord.enums import ChannelType, OverwriteType
from simcord.http import router

from tests.standins.http import Request, Response, StandIn
from workers.base.settings import Settings

API = "/api/v10"
NONCE_SECONDS = 180
HAS_THREAD = discord.MessageFlags.has_thread.flag
_JSON = {"Content-Type": "application/json"}


@dataclass
class Fault:
    kind: str
    method: str
    path: str
    times: int
    skip: int
    seconds: float
    response: Response | None


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    body: dict
    files: list = field(default_factory=list)


class DiscordStandIn(StandIn):
    """A server with one text channel, in which the bot holds just `permissions`.

    The server's owner also owns the application, which is public.
    """

    def __init__(self, permissions: discord.Permissions, *, message_content=True, port=0):
        super().__init__(port)
        self.message_content = message_content
        self.calls: list[Call] = []
        """What came over HTTP with the right token, in order."""
        self.downloads: list[Request] = []
        self.application = {}
        """Laid over the application's own settings."""
        self.gateway = {
            "url": f"ws://127.0.0.1:{self.port}",
            "session_start_limit": {"remaining": 1000},
        }
        self._permissions = permissions
        self._faults: list[Fault] = []
        self._lock = threading.Lock()
        self._nonces = {}
        self._errors_taken = 0

    def __enter__(self):
        started = Future()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._drive(started)], daemon=True
        )
        self._thread.start()
        started.result(30)
        self.token = base64.b64encode(str(self.backend.application_id).encode()).decode() + ".a.b"
        self.env = {"DISCORD_TOKEN": self.token, "DISCORD_API_URL": self.url + API}
        return super().__enter__()

    def __exit__(self, *exception):
        try:
            super().__exit__(*exception)
        finally:
            self._loop.call_soon_threadsafe(self._actions.put_nowait, None)
            self._thread.join(30)
        if errors := self.take_errors():
            raise ExceptionGroup("The bot raised errors.", errors)

    def take_errors(self):
        """What the listener has raised. Whatever is not taken fails the test."""
        errors, self._errors_taken = (
            self.world.errors_since(self._errors_taken),
            self.world.error_cursor,
        )
        return errors

    def settings(self, **changes):
        return Settings(**{name.lower(): value for name, value in self.env.items()} | changes)

    def act(self, action, *args, **options):
        """Run one of simcord's actions, or any function, and wait until the bot has reacted."""
        done = Future()
        self._loop.call_soon_threadsafe(self._actions.put_nowait, (action, args, options, done))
        return done.result(120)

    def look(self, function, *args):
        """Call `function` where the world holds still, without waiting for the bot."""

        async def call():
            return function(*args)

        return asyncio.run_coroutine_threadsafe(call(), self._loop).result(30)

    def fail(self, kind, method="*", path="*", *, times=1, skip=0, seconds=0.05, response=None):
        """Spoil the next `times` calls that match, after letting `skip` through.

        `kind` is "429" or "global" (for `seconds`), "5xx", "hang" (for `seconds`, then the line
        drops), "lost" (the call takes effect, but its reply is lost) or "reply" (`response`).
        """
        with self._lock:
            self._faults.append(Fault(kind, method, path, times, skip, seconds, response))

    def refuse(self, method, path, status, code, **options):
        body = {"code": code, "message": "Refused"}
        self.fail("reply", method, path, response=Response(status, body), **options)

    def pass_time(self, seconds):
        """Nonces last minutes, an interaction a quarter of an hour, and file addresses a day."""
        self.act(self.backend.advance_clock, seconds)

    def delete_thread(self, thread):
        self.act(self.backend.delete_channel, int(thread))

    def archive(self, thread, *, locked=False):
        state = {"archived": True, "locked": locked}
        self.act(self.backend.edit_channel, int(thread), {}, thread_metadata=state)

    def deny(self, *names, channel=None):
        denied = discord.Permissions(**dict.fromkeys(names, True)).value
        overwrite = Overwrite(self.backend.bot_user.id, OverwriteType.MEMBER, deny=denied)
        self.act(self.backend.set_overwrite, (channel or self.channel).id, overwrite)

    def handle(self, request):
        if not request.path.startswith(API):
            self.downloads.append(request)
        path = request.path.removeprefix(API)
        fault = self._take_fault(request.method, path)
        if fault and fault.kind != "lost":
            return self._spoil(fault)
        response = self.look(self._serve, request, path)
        return None if fault else response

    async def _drive(self, started):
        """simcord wants all its actions to come from one task."""
        self._loop, self._actions = asyncio.get_running_loop(), asyncio.Queue()
        self.world = simcord.Env(
            discord.Client(intents=discord.Intents.default()),
            approved_intents=discord.Intents(message_content=self.message_content),
            settle_timeout=60,
        )
        self.backend = self.world.backend
        self.backend.clock._epoch = datetime.now(UTC)
        self.backend.cdn = _Files(self.url, self.backend.clock)
        self.guild = self.world.create_guild("Acme")
        self.operator = self.backend.get_guild(self.guild.id).owner_id
        self.application["owner"] = serializers.user_payload(self.backend.users[self.operator])
        self.channel = self.guild.create_text_channel("general")
        self._assign_permissions()
        await self.world.start()
        started.set_result(None)
        last = time.monotonic()
        while job := await self._actions.get():
            action, args, options, done = job
            # simcord's clock stands still, but ballots are ordered by it.
            self.backend.advance_clock(max(0.002, time.monotonic() - last))
            last = time.monotonic()
            try:
                result = action(*args, **options)
                result = await result if inspect.isawaitable(result) else result
                await self.world.settle(idle=0.005)
                done.set_result(result)
            except Exception as error:
                done.set_exception(error)
        await self.world.shutdown()

    def _assign_permissions(self):
        """People get the usual ones from a role, so that @everyone gives the bot only Connect."""
        everyone, own = self.backend.get_guild(self.guild.id).roles.values()
        usual = discord.Permissions(everyone.permissions)
        everyone.permissions = discord.Permissions(connect=True).value
        own.permissions = self._permissions.value
        self.own_role = own
        self.members_role = self.guild.create_role("Members", permissions=usual)

    def _take_fault(self, method, path):
        with self._lock:
            for fault in self._faults:
                if fault.times and fnmatch(method, fault.method) and fnmatch(path, fault.path):
                    if fault.skip:
                        fault.skip -= 1
                        continue
                    fault.times -= 1
                    return fault
        return None

    def _spoil(self, fault):
        match fault.kind:
            case "429" | "global":
                body = {"retry_after": fault.seconds, "global": fault.kind == "global"}
                return Response(429, body, {"Via": "1.1 google"})
            case "5xx":
                return Response(502, "Bad Gateway")
            case "hang":
                self.closing.wait(fault.seconds)
                return None
            case "reply":
                return fault.response
        raise ValueError(f"There is no fault called {fault.kind!r}.")

    def _serve(self, request, path):
        if not request.path.startswith(API):
            return self.backend.cdn.serve(request)
        # An interaction's own token, in the path, stands in for the bot's.
        signed = path.startswith(("/interactions/", "/webhooks/"))
        if not signed and request.headers.get("Authorization") != f"Bot {self.token}":
            return Response(401, {"code": 0, "message": "401: Unauthorized"})
        call = Call(request.method, path, *_read_body(request))
        self.calls.append(call)
        try:
            result = self._route(call, request.query)
        except (router.RouteNotImplemented, router.UnsupportedField):
            raise
        except BackendError as error:
            return Response(error.status, error.to_json())
        return (
            Response(204) if result is None else Response(200, json.dumps(result).encode(), _JSON)
        )

    def _route(self, call, query):
        def simulate():
            return router.dispatch(
                self.backend,
                call.method,
                call.path,
                json=call.body,
                params=query,
                files=call.files,
                message_content_access=self.message_content,
            )

        match call.method, call.path.split("/")[1:]:
            case "GET", ["gateway", "bot"]:
                return self.gateway
            case "GET", ["oauth2", "applications", "@me"]:
                return simulate() | {"flags": self.message_content << 19} | self.application
            case "GET", ["users", "@me", "guilds"]:
                bot, granted = self.backend.bot_user.id, self.backend.compute_permissions
                return [
                    {"id": str(key), "name": guild.name, "permissions": str(granted(key, bot))}
                    for key, guild in self.backend.guilds.items()
                ]
            case "POST", ["attachments", "refresh-urls"]:
                urls, sign = call.body["attachment_urls"], self.backend.cdn.sign
                return {"refreshed_urls": [{"original": u, "refreshed": sign(u)} for u in urls]}
            case "POST", ["channels", channel, "messages"]:
                return self._create(self.backend.get_channel(int(channel)), call, simulate)
            case "POST", ["channels", channel, "messages", message, "threads"]:
                return self._open_thread(int(channel), int(message), call.body["name"], simulate)
            case "PATCH", ["channels", channel] if call.body == {"archived": False}:
                return self._reopen(self.backend.get_channel(int(channel)))
            case "PATCH" | "DELETE", ["channels", channel, "messages", _]:
                state = self.backend.get_channel(int(channel)).thread_metadata
                if state and state.archived:
                    raise BackendError(400, 50083, "Thread is archived")
            case "GET", ["channels", _, "messages", _]:
                message = simulate()
                fresh = [
                    file | {"url": self.backend.cdn.sign(file["url"])}
                    for file in message["attachments"]
                ]
                return message | {"attachments": fresh}
        return simulate()

    def _create(self, channel, call, simulate):
        nonce, now = call.body.get("nonce"), self.backend.clock.elapsed
        if len(str(nonce)) > 25 or len(call.body["allowed_mentions"].get("users", ())) > 100:
            raise BackendError(400, 50035, "Invalid Form Body")
        at, first = self._nonces.get(nonce, (-NONCE_SECONDS, None))
        if call.body.get("enforce_nonce") and now - at < NONCE_SECONDS:
            return first
        if call.files:
            bot = self.backend.bot_user.id
            self.backend.require_permissions(channel.guild_id, bot, channel.id, "attach_files")
        self._reopen(channel)
        message = simulate()
        self._nonces[nonce] = now, json.loads(json.dumps(message))
        return message

    def _open_thread(self, channel, message, name, simulate):
        if self.backend.get_channel(channel).type not in (ChannelType.TEXT, ChannelType.NEWS):
            raise BackendError(400, 50024, "Cannot execute action on this channel type")
        if message in self.backend.channels:
            raise BackendError(400, 160004, "A thread has already been created for this message")
        if len(name) > 100 or not any(character.isalnum() for character in name):
            raise BackendError(400, 50035, "Invalid Form Body")
        thread = simulate()
        self.backend.get_message(channel, message).flags |= HAS_THREAD
        return thread

    def _reopen(self, channel):
        state = channel.thread_metadata
        if state and state.locked:
            raise BackendError(403, 160005, "Thread is locked")
        if state and state.archived:
            self.backend.edit_channel(channel.id, {}, thread_metadata={"archived": False})
        return {"id": str(channel.id)}


class _Files(CdnStore):
    """Attachments, served by the bridge at addresses that last a day."""

    def __init__(self, url, clock):
        super().__init__()
        self._url, self._clock = url, clock

    def store_attachment(self, attachment_id, channel_id, filename, data, description):
        stored = super().store_attachment(attachment_id, channel_id, filename, data, description)
        path = f"/attachments/{channel_id}/{attachment_id}/{filename}"
        self._blobs[path] = data
        return stored | dict.fromkeys(["url", "proxy_url"], self.sign(self._url + quote(path)))

    def sign(self, url):
        return f"{url.partition('?')[0]}?ex={int(self._clock.now().timestamp()) + 86_400:x}"

    def get(self, url):
        return super().get(unquote(url.removeprefix(self._url).partition("?")[0]))

    def serve(self, request):
        content = self.get(request.path)
        if content is None or int(request.query["ex"], 16) < self._clock.now().timestamp():
            return Response(404, "This content is no longer available.")
        return Response(200, content)


def _read_body(request):
    """The JSON, and any uploaded files."""
    kind = request.headers.get("Content-Type", "")
    if not kind.startswith("multipart/"):
        return (request.json() if request.body else {}), []
    form = BytesParser(policy=HTTP).parsebytes(
        f"Content-Type: {kind}\r\n\r\n".encode() + request.body
    )
    payload, *uploads = form.iter_parts()
    files = [
        discord.File(io.BytesIO(part.get_payload(decode=True)), part.get_filename())
        for part in uploads
    ]
    return json.loads(payload.get_payload(decode=True)), files
