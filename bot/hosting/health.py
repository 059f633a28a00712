"""`/healthz` and `/metrics`."""

from collections.abc import Callable

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from redis import RedisError
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from workers.monitoring.exposition import StoreCollector
from workers.monitoring.vitals import live_workers
from workers.runtime import Runtime


def routes(runtime: Runtime, is_cut_off: Callable[[], bool] = lambda: False) -> list[Route]:
    collector = StoreCollector(runtime.store)

    def healthz(_request: Request) -> Response:
        """A listener with no worker is healthy: it saves actions, and a restart would not help."""
        if is_cut_off():
            return JSONResponse({"status": "cut off from Slack or Discord"}, 503)
        try:
            return JSONResponse({"status": "ok", "workers": live_workers(runtime.store.redis)})
        except RedisError:
            return JSONResponse({"status": "cannot reach Redis"}, 503)

    def metrics(_request: Request) -> Response:
        try:
            return Response(generate_latest(collector), media_type=CONTENT_TYPE_PLAIN_0_0_4)
        except RedisError:
            return PlainTextResponse("Cannot reach Redis.\n", 503)

    return [Route("/healthz", healthz), Route("/metrics", metrics)]
