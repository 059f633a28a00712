"""Opening the store that the settings name."""

import threading
import uuid
from contextlib import suppress
from queue import Empty, LifoQueue
from typing import Any, NamedTuple

from redis import BlockingConnectionPool, Redis, RedisError, ResponseError

from core.base.limits import InputError
from workers.base.settings import Settings, on_heroku
from workers.store.documents import Store
from workers.store.queues import IDLE_SECONDS

LISTENER_TIMEOUT = 2
"""Seconds. A platform waits three for an acknowledgement."""
SHARED_CONNECTIONS = 5
"""All of a process's threads take turns at these. None may ask for one while it holds another."""
TURN_SECONDS = 5
NO_DISK = "Heroku wipes a dyno's disk daily. Add a Redis: `heroku addons:create heroku-redis`."


class _InTurn(LifoQueue[Any]):
    """Without the gate, a thread that gives a connection back takes it again, and others starve."""

    def __init__(self, maxsize: int) -> None:
        super().__init__(maxsize)
        self._gate = threading.Lock()

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if not self._gate.acquire(timeout=TURN_SECONDS):
            raise Empty
        try:
            return super().get(block, timeout)
        finally:
            self._gate.release()


def open_store(settings: Settings, *, folder: str = "chat", private: bool = False) -> Store:
    """Without `REDIS_URL`, the embedded store in this `folder` of the data folder."""
    lane = f"-{uuid.uuid4().hex[:8]}" if private else ""
    if settings.redis_url is None and on_heroku():
        raise InputError(NO_DISK)
    if settings.redis_url is None:
        from workers.store.embedded import open_embedded

        return open_embedded(settings.clarify_data_dir / folder, lane)
    redis = connect(settings, LISTENER_TIMEOUT)
    try:
        redis.ping()
    except RedisError as error:
        raise InputError(f"Cannot reach Redis: {_explained(error)}") from None
    # Workers wait for jobs on one more connection.
    return Store(redis, lane=lane, patient=connect(settings, IDLE_SECONDS + 10))


class Server(NamedTuple):
    """Hosted services refuse CONFIG, and some INFO too. What is refused is None."""

    workers: int
    info: dict[str, Any] | None
    appendfsync: str | None


def describe(settings: Settings, timeout: float) -> Server:
    info = syncs = None
    try:
        with connect(settings, timeout) as redis:
            with suppress(ResponseError):
                syncs = redis.config_get("appendfsync").get("appendfsync")
            with suppress(ResponseError):
                info = redis.info()
            return Server(Store(redis).live_workers(), info, syncs)
    except (RedisError, ValueError) as error:
        raise InputError(_explained(error)) from None


def _explained(error: Exception) -> str:
    fix = "Check REDIS_URL."
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        fix = (
            "To trust its certificate, add ?ssl_ca_certs=/path/to/ca.pem to REDIS_URL. Heroku "
            "gives no such file, so there run `heroku config:set CLARIFY_REDIS_VERIFY=0`: traffic "
            "stays encrypted, but the server's identity goes unchecked."
        )
    return f"{str(error).rstrip('.')}. {fix}"


def connect(settings: Settings, timeout: float) -> Redis:
    assert settings.redis_url is not None
    url = settings.redis_url.get_secret_value()
    tcp_only = {} if url.startswith("unix:") else {"socket_keepalive": True}
    unchecked = url.startswith("rediss:") and not settings.clarify_redis_verify
    pool = BlockingConnectionPool.from_url(
        url,
        socket_timeout=timeout,
        socket_connect_timeout=LISTENER_TIMEOUT,
        max_connections=SHARED_CONNECTIONS,
        queue_class=_InTurn,
        timeout=TURN_SECONDS,
        **tcp_only,
        **{"ssl_cert_reqs": "none"} if unchecked else {},
    )
    return Redis.from_pool(pool)
