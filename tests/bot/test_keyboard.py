"""The interactive prompt, and piped input."""

import io
import threading
import time
from types import SimpleNamespace

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.console import Console

from bot.terminal import keyboard
from bot.terminal.picker import Picker, _step
from bot.terminal.typed import Pipe
from core.base.limits import InputError
from core.state.questions import Asked, Option, Question

UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"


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


def step(number, **how):
    options = tuple(Option(label=label) for label in ("CSV", "PDF", "XML"))
    return _step(Asked(number=number, question=Question(area="", text="?", options=options, **how)))


ROUND = (step(1, recommended=("b",)), step(2, shape="ticks", max_picks=3, recommended=("a", "b")))


def pressed(keys, presses, steps=ROUND):
    """The messages that come of keys pressed one after another."""

    def press():
        for key in presses:
            time.sleep(0.04)
            keys.send_text(key)

    feed = SimpleNamespace(has_news=lambda: False, steps=lambda: steps)
    threading.Thread(target=press).start()
    messages = [keys.read("> ", feed)]
    return messages + [keys.read("> ", feed) for _ in list(keys.read._waiting)]


@pytest.mark.parametrize(
    ("presses", "messages"),
    [
        ([LEFT, RIGHT, "\r", "\r"], ["1b 2ab"]),
        ([UP, "\r", " ", DOWN, DOWN, " ", "\r"], ["1a 2bc"]),
        ([UP, UP, "\r", "\r"], ["1 not sure 2ab"]),
        (["1a 2bc", "\r"], ["1a 2bc"]),
        ([DOWN, "\r", UP, UP, "\r", "by fax", "\r"], ["1c", "2: by fax"]),
        ([DOWN, "\r", "stop", "\r"], ["1c", "stop"]),
        ([DOWN, "\r", "\x04"], ["1c", None]),
    ],
)
def test_picks_become_the_reply_that_one_could_type(keys, monkeypatch, presses, messages):
    monkeypatch.setattr(keyboard, "UNSEEN_SECONDS", 0)
    assert pressed(keys, presses) == messages


def test_enter_pressed_before_the_options_showed_picks_nothing(keys, monkeypatch):
    monkeypatch.setattr(keyboard, "UNSEEN_SECONDS", 60)
    assert pressed(keys, ["\r"], ROUND[:1]) == [""]


def test_enter_alone_grants_no_permission():
    picker = Picker((step(1, authority=True),))
    picker.confirm()
    assert picker.reply == ""
    picker.move(1)
    picker.confirm()
    assert picker.reply == "1a"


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
