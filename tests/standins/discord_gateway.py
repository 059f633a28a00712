"""Just enough of Discord's gateway for a real client to log in and receive events."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from simcord.backend import serializers


@dataclass
class Gateway:
    logins: asyncio.Queue = field(default_factory=asyncio.Queue)
    """The body of each IDENTIFY."""
    hung_up: asyncio.Event = field(default_factory=asyncio.Event)
    socket: web.WebSocketResponse | None = None

    async def send(self, event, payload):
        await self.socket.send_json({"op": 0, "s": 1, "t": event, "d": payload})


@asynccontextmanager
async def gateway_for(stand_in, *, close_with=None):
    """With `close_with`, every login is refused with that code."""
    gateway, backend = Gateway(), stand_in.backend

    async def converse(request):
        socket = gateway.socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 45_000}})
        async for frame in socket:
            message = frame.json()
            if message["op"] == 1:
                await socket.send_json({"op": 11})
            elif message["op"] == 2 and close_with:
                await socket.close(code=close_with)
            elif message["op"] == 2:
                ready = {
                    "user": serializers.user_payload(backend.bot_user),
                    "guilds": [],
                    "session_id": "session",
                    "resume_gateway_url": stand_in.gateway["url"],
                }
                await gateway.send("READY", ready)
                for guild in backend.guilds.values():
                    created = stand_in.look(serializers.guild_create_payload, backend, guild)
                    await gateway.send("GUILD_CREATE", created)
                gateway.logins.put_nowait(message["d"])
        gateway.hung_up.set()
        return socket

    app = web.Application()
    app.router.add_get("/", converse)
    runner = web.AppRunner(app, shutdown_timeout=1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    stand_in.gateway["url"] = f"ws://127.0.0.1:{runner.addresses[0][1]}/"
    try:
        yield gateway
    finally:
        await runner.cleanup()
