"""The interactive prompt, and piped input."""

import io
import threading

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.console import Console

from bot.terminal import keyboard
from bot.terminal.typed import Pipe
from core.base.limits import InputError

UP, LEFT = "\x1b[A", "\x1b[D"


@pytest.fixture
def keys(monkeypatch):
    monkeypatch.setattr(keyboard, "create_output", lambda **_: DummyOutput())
    monkeypatch.setattr(keyboard, "LOOK_SECONDS", 0.01)
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        pipe.read = keyboard.Keyboard(Console(file=io.StringIO()))
        yield pipe


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("\x1b[200~a\r\n1. b\r2. c\x1b[201~\r", "a\n1. b\n2. c"),
        ("a\r1.\tb\n2. c\r", "a\n1.\tb\n2. c"),
        pytest.param("x" * 1023 + "\ry\r", "x" * 1023 + "\ny", id="line ends with a read"),
        ("a\x1b\rb\r", "a\nb"),
        (f"1b{LEFT}a\r", "1ab"),
        ("\x04", None),
    ],
)
def test_one_message(keys, typed, message):
    keys.send_text(typed)
    assert keys.read("> ") == message


def test_the_last_message_comes_back(keys):
    keys.send_text("1a\r")
    keys.read("> ")
    threading.Timer(0.2, keys.send_text, [f"{UP} 2b\r"]).start()
    assert keys.read("> ") == "1a 2b"


@pytest.mark.parametrize(("goes_on", "message"), [(True, "1a 2b"), (False, None)])
def test_news_while_someone_types(keys, goes_on, message):
    class Feed:
        shown = False

        def steps(self):
            return ()

        def has_news(self):
            return not self.shown

        def show_news(self):
            self.shown = True
            keys.send_text(" 2b\r" * goes_on)
            return goes_on

    keys.send_text("1a")
    assert keys.read("> ", Feed()) == message


def piped(monkeypatch, data):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data), newline="\n"))
    screen = io.StringIO()
    read = Pipe(Console(file=screen))
    return [line.strip() for line in iter(lambda: read("> "), None)], screen.getvalue()


def test_a_pipe_gives_one_message_a_line_and_says_what_it_could_not_read(monkeypatch):
    lines, screen = piped(monkeypatch, b"\xef\xbb\xbf1a\r\ncaf\xe9\r2b")
    assert lines == ["1a", "caf\ufffd", "2b"]
    assert screen.count("not UTF-8") == 1


def test_piped_utf16_is_refused_by_name(monkeypatch):
    with pytest.raises(InputError, match="UTF-16"):
        piped(monkeypatch, "1a\r\n".encode("utf-16"))
