"""Clarify as it is deployed: a process for each role, on a real Redis."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

from tests.rig import is_quiet, settings_from, wait_until
from tests.standins.redis_server import RedisServer, free_port
from workers.store.connect import open_store

CHECKOUT = Path(__file__).parents[2]
PATIENCE = 120
DURABLE = ("--appendonly", "yes", "--appendfsync", "always")
_READY = {"slack": "listening to Slack", "run": "listening to Slack"}


def bare_environment():
    """No real token or proxy reaches a child."""
    return {"PATH": os.environ["PATH"], "PYTHONPATH": str(CHECKOUT)}


class Process:
    """`python -m MODULE ROLE`. Its log grows across restarts."""

    def __init__(self, role, log, env, module):
        self.role, self.log, self.port = role, log, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._module = module
        self.turn = threading.Lock()
        """Held by whoever is stopping or starting it."""
        self._env = bare_environment() | {name: str(value) for name, value in env.items()}
        if role in ("slack", "run"):
            self._env["PORT"] = str(self.port)

    def start(self):
        with self.log.open("ab") as log:
            self._log_from = log.tell()
            self._child = subprocess.Popen(
                [sys.executable, "-m", self._module, self.role],
                env=self._env,
                cwd=self.log.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def pid(self):
        return self._child.pid

    @property
    def alive(self):
        return self._child.poll() is None

    @property
    def output(self):
        """Since its latest start."""
        return self.log.read_bytes()[self._log_from :].decode()

    @property
    def is_ready(self):
        return _READY.get(self.role, '"started"') in self.output

    def wait_until_ready(self):
        wait_until(lambda: self.is_ready or not self.alive, self.role, PATIENCE)
        assert self.alive, f"{self.role} has exited:\n{self.output}"

    def stop(self, how=signal.SIGKILL):
        """Returns the exit status."""
        self._child.send_signal(how)
        return self._child.wait(PATIENCE)


class Cluster:
    """With `embedded`, there is no Redis."""

    def __init__(self, folder, env, redis_options=DURABLE, *, embedded=False):
        self.processes = []
        self._folder, self._stack = folder, ExitStack()
        self.redis = RedisServer(folder / "redis", *redis_options)
        self._embedded = embedded
        self.env = env | {"CLARIFY_DATA_DIR": folder / "data"}

    def __enter__(self):
        if not self._embedded:
            self.env["REDIS_URL"] = self._stack.enter_context(self.redis).url
            self.store = self._stack.enter_context(closing(open_store(settings_from(self.env))))
        return self

    def __exit__(self, *_exception):
        self._stack.close()

    def launch(self, *roles, module="bot"):
        """Starts them side by side, and returns them when all are ready."""
        started = []
        for role in roles:
            log = self._folder / f"{len(self.processes)}-{role}.log"
            process = Process(role, log, self.env, module)
            process.start()
            self._stack.callback(process.stop)
            self.processes.append(process)
            started.append(process)
        for process in started:
            process.wait_until_ready()
        return started

    def settle(self):
        wait_until(lambda: is_quiet(self.store), "the workers", PATIENCE)

    def sessions_at_rest(self):
        """The embedded store serves one process, so it is read between a kill and a restart."""
        if not self._embedded:
            self.settle()
            return self.sessions()
        (process,), pause = self.processes, 1
        while pause < PATIENCE:
            time.sleep(pause)
            status = process.stop()
            assert status == -signal.SIGKILL, f"it had exited:\n{process.output}"
            with closing(open_store(settings_from(self.env))) as self.store:
                if is_quiet(self.store):
                    return self.sessions()
            process.start()
            process.wait_until_ready()
            pause *= 3
        raise TimeoutError("Gave up waiting for the workers")

    def fill_redis(self):
        self.store.redis.config_set("maxmemory", 1)

    def free_redis(self):
        self.store.redis.config_set("maxmemory", 0)

    def sessions(self):
        return list(filter(None, map(self.store.load, self.store.sessions())))
