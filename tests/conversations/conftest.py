"""`chat` runs a test on every adapter; `slack` on the one that can show the most."""

import json
from contextlib import contextmanager

import pytest

from tests.peers.discord import DiscordPeer
from tests.peers.slack import SlackPeer
from tests.peers.terminal import TerminalPeer
from tests.rig import Rig


class Chat:
    """A peer and the Clarify behind it."""

    def __init__(self, peer, rig):
        self.peer, self.rig, self.model = peer, rig, rig.model

    def __getattr__(self, name):
        return getattr(self.peer, name)

    @property
    def text(self):
        return "\n".join(self.peer.messages())

    def told(self, name):
        """Everything that this person could read."""
        return "\n".join((*self.peer.messages(), *self.peer.private(name)))

    @property
    def artifact(self):
        """The newest artifact in the thread, or None."""
        files = self.peer.files().items()
        found = [
            json.loads(text)
            for name, text in files
            if name.startswith("clarify-") and name.endswith(".json")
        ]
        return max(reversed(found), key=lambda it: it["data"]["date"], default=None)

    @property
    def choices(self):
        return [decision["choice"] for decision in self.artifact["data"]["decisions"]]

    def prompt(self, analysis):
        return self.model.calls_to(analysis)[-1].prompt


@contextmanager
def open_chat(platform, folder, env=None):
    peers = {"slack": SlackPeer, "discord": DiscordPeer, "terminal": lambda: TerminalPeer(folder)}
    with peers[platform]() as peer, Rig(folder / "data", peer.env | (env or {})) as rig:
        peer.connect(rig)
        try:
            yield Chat(peer, rig)
        finally:
            getattr(peer, "disconnect", lambda: None)()


@pytest.fixture(params=["terminal", "slack", "discord"])
def chat(request, tmp_path):
    with open_chat(request.param, tmp_path) as opened:
        yield opened


@pytest.fixture(params=["slack", "discord"])
def team_chat(request, tmp_path):
    with open_chat(request.param, tmp_path) as opened:
        yield opened


@pytest.fixture
def slack(tmp_path):
    with open_chat("slack", tmp_path) as opened:
        yield opened
