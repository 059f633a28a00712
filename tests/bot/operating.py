"""Running Clarify's commands as an operator would."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
from typer.testing import CliRunner

from bot.cli.main import app
from tests.rig import wait_until
from workers.base.settings import Settings

ROOT = Path(__file__).parents[2]
CLARIFY = (sys.executable, "-m", "bot")
UNSET = dict.fromkeys(name.upper() for name in Settings.model_fields)


def environment(env):
    """The machine's environment, with no settings but these."""
    inherited = {name: value for name, value in os.environ.items() if name not in UNSET}
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    return inherited | {"PATH": path} | {name: str(value) for name, value in env.items()}


def clarify(*arguments, env):
    """One command, in this process."""
    settings = UNSET | {name: str(value) for name, value in env.items()}
    return CliRunner().invoke(app, list(map(str, arguments)), env=settings, catch_exceptions=False)


def get(url):
    return httpx2.get(url, trust_env=False, timeout=30)


class Process:
    def __init__(self, popen, log):
        self.popen, self._log = popen, log

    @property
    def output(self):
        return self._log.read_text()

    def logged(self, event):
        """A process runner puts a name before each line."""
        lines = (line for line in self.output.split("\n")[:-1] if f'"event": "{event}"' in line)
        return [json.loads(line[line.index("{") :]) for line in lines]

    def wait_for(self, event, times=1):
        def seen():
            assert self.popen.poll() is None, self.output
            return len(self.logged(event)) >= times

        wait_until(seen, f"{event} in the log", patience=120)
        return self.logged(event)

    def url(self):
        return f"http://127.0.0.1:{self.wait_for('started')[0]['port']}"


@contextmanager
def running(command, env, folder):
    log = folder / "process.log"
    with log.open("w") as stream:
        popen = subprocess.Popen(
            command, env=environment(env), cwd=ROOT, stdout=stream, stderr=subprocess.STDOUT
        )
    try:
        yield Process(popen, log)
    finally:
        popen.terminate()
        try:
            popen.wait(60)
        finally:
            popen.kill()
