"""The MCP server over streamable HTTP, behind a bearer token."""

import asyncio
import hmac

from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bot.mcp.tools import build_server
from core.base.limits import InputError
from workers.runtime import Runtime

PATH = "/mcp"
REQUEST_BYTES = 2**20
"""Room for the longest request and the most voters. A body is parsed on the event loop."""


class McpService:
    cut_off = False

    def __init__(self, runtime: Runtime, *, shares_store: bool = True) -> None:
        secret = runtime.settings.clarify_mcp_token
        self._token = secret.get_secret_value().strip().encode() if secret else b""
        if not self._token:
            raise InputError(
                "MCP over HTTP needs CLARIFY_MCP_TOKEN. Make one with `openssl rand -hex 32`."
            )
        server = build_server(runtime, shares_store=shares_store)
        # Stateless, so that a restart drops no client. A proxy may pass on any host name, and the
        # token guards against DNS rebinding; a web page, which sends an Origin, is still refused.
        server.streamable_http_app(
            stateless_http=True,
            transport_security=TransportSecuritySettings(validate_host=False),
            max_request_body_size=REQUEST_BYTES,
        )
        self._transport = server.session_manager
        self.ready = asyncio.Event()
        self.routes = [Route(PATH, self)]

    async def run(self) -> None:
        async with self._transport.run():
            self.ready.set()
            await asyncio.Future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        offered = token.strip().encode("latin-1")
        if scheme.lower() == "bearer" and hmac.compare_digest(offered, self._token):
            await self.ready.wait()
            await self._transport.handle_request(scope, receive, send)
        else:
            why = {"error": "invalid_token", "error_description": "Send CLARIFY_MCP_TOKEN."}
            await JSONResponse(why, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
