"""The command line's options mean what the same flags mean in chat."""

import shlex
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.terminal import inbound
from bot.terminal.arguments import with_typed
from core.base.limits import InputError
from core.parsing.flags import Invocation


@pytest.fixture
def asked(monkeypatch):
    seen = []
    monkeypatch.setattr("gc.set_threshold", lambda _count: None)
    monkeypatch.setattr("bot.terminal.launch.launch", lambda _, it, **__: seen.append(it) or 0)

    def run(line):
        ran = CliRunner().invoke(app, ["chat", *shlex.split(line)])
        assert ran.exit_code == 0, ran.stderr
        return seen.pop()

    return run


@pytest.fixture
def machine(monkeypatch):
    def set_zone(variable, name):
        monkeypatch.setenv("TZ", variable)
        monkeypatch.setattr(inbound, "get_localzone_name", lambda: name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("line", "hours", "text"),
    [
        ("--deadline 1h30m add dark mode", 1.5, "add dark mode"),
        ("--deadline 2 days add dark mode", 48, "add dark mode"),
        ("add dark mode --deadline 2 days --blind", 48, "add dark mode"),
        ("--deadline '2 days' 3 hours of history", 48, "3 hours of history"),
        ("--with ann,bob --deadline=4h 'drop the --quick'", 4, "drop the --quick"),
    ],
)
def test_a_deadline_ends_where_the_request_begins(asked, line, hours, text):
    found = asked(f"--vote {line}")
    assert (found.flags["deadline"] / 3600, found.text) == (hours, text)


@pytest.mark.parametrize(
    ("variable", "name"), [("Asia/Tokyo", "Asia/Tokyo"), ("JST-9", None), ("JST-9", "UTC")]
)
def test_a_time_of_day_is_the_machines(asked, machine, variable, name):
    machine(variable, name)
    found = asked("--vote --deadline Friday 5pm add dark mode")
    closes = datetime.fromtimestamp(found.flags["closes_at"], ZoneInfo("Asia/Tokyo"))
    assert (f"{closes:%w %H:%M}", found.text) == ("5 17:00", "add dark mode")


def test_flags_at_the_first_prompt_join_the_command_lines():
    deep = Invocation(flags={"mode": "deep"})
    found = with_typed(deep, "--with @ann add dark mode\n")
    assert (found.text, found.flags) == ("add dark mode", {"mode": "deep", "vote": True})
    with pytest.raises(InputError, match="Choose one"):
        with_typed(deep, "--quick add dark mode")
