"""`/healthz` and `/metrics`."""

from collections.abc import Callable

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from workers.base.settings import on_heroku
from workers.monitoring.exposition import StoreCollector
from workers.runtime import Runtime
from workers.store.errors import StoreError


def routes(runtime: Runtime, is_cut_off: Callable[[], bool] = lambda: False) -> list[Route]:
    collector = StoreCollector(runtime.store)

    def healthz(_request: Request) -> Response:
        """A listener with no worker is healthy: it saves actions, and a restart would not help."""
        if is_cut_off():
            return JSONResponse({"status": "cut off from Slack or Discord"}, 503)
        try:
            return JSONResponse({"status": "ok", "workers": runtime.store.live_workers()})
        except StoreError:
            return JSONResponse({"status": "cannot reach Redis"}, 503)

    def metrics(_request: Request) -> Response:
        try:
            return Response(generate_latest(collector), media_type=CONTENT_TYPE_PLAIN_0_0_4)
        except StoreError:
            return PlainTextResponse("Cannot reach Redis.\n", 503)

    # There no proxy can keep it from the public.
    private = [] if on_heroku() else [Route("/metrics", metrics)]
    return [Route("/healthz", healthz), *private]
