"""Real processes between the stand-ins, which share this process and so its clock."""

import itertools
import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass

from tests.faults.cluster import PATIENCE, Cluster
from tests.standins.model import ModelStandIn
from tests.standins.slack import SlackStandIn
from tests.standins.slack_payloads import Payloads, send, signed
from tests.standins.slack_workspace import BOT_USER

REQUEST = "add notifications for failed payments"
QUESTIONS = ':button:3a"'
"""Found only in the card that asks the questions."""
RESULT = ':menu:export"'
"""Found only in the card that ends a session."""


class WatchedSlack(SlackStandIn):
    """Wakes whoever waits for a post, since polling would take processor time from the product."""

    def __init__(self):
        super().__init__()
        self._posts, self._posted = defaultdict(list), threading.Condition()

    def _serve_api(self, method, request, at):
        response = super()._serve_api(method, request, at)
        if method == "chat.postMessage":
            with self._posted:
                self._posts[json.loads(request.body)["channel"]].append((at, request.body.decode()))
                self._posted.notify_all()
        return response

    def arrival(self, channel, text):
        """When the first post with this text reached the channel."""

        def found():
            return next((at for at, body in self._posts[channel.id] if text in body), None)

        with self._posted:
            at = self._posted.wait_for(found, PATIENCE)
        assert at, f"No post held {text}"
        return at


@dataclass(frozen=True)
class Sent:
    channel: object
    user: str
    at: float
    acknowledged_after: float


class Stage:
    def __init__(self, slack, model, cluster):
        self.slack, self.model, self.cluster = slack, model, cluster
        self.url = ""
        self._payloads, self._serial = Payloads(slack), itertools.count()

    def launch(self, listener, *others, module="bot"):
        processes = self.cluster.launch(listener, *others, module=module)
        self.url = processes[0].url
        return processes

    def command(self, text=REQUEST):
        """From a new person in a new channel, so that no earlier decision bears on it."""
        user = self.slack.user(f"person{next(self._serial)}")
        channel = self.slack.channel(members={BOT_USER, user})
        return self._send(channel, user, self._payloads.command(channel, user, text))

    def answer(self, session, text):
        channel, user = session.channel, session.user
        thread = channel.top_level()[0]["ts"]
        _message, (event,) = self._payloads.message(channel, user, text, thread)
        return self._send(channel, user, event)

    def wait_for(self, sent, text):
        """The seconds from sending to the post that holds `text`."""
        return self.slack.arrival(sent.channel, text) - sent.at

    def _send(self, channel, user, payload):
        request = signed(payload)
        at = time.perf_counter()
        status, body = send(self.url, *request)
        assert status == 200, body
        return Sent(channel, user, at, time.perf_counter() - at)


@contextmanager
def open_stage(folder, env=None, *, embedded=False):
    """Redis keeps no file here, for the floor and for Clarify alike."""
    with WatchedSlack() as slack, ModelStandIn() as model:
        settings = slack.env() | model.env | {"CLARIFY_DAILY_CALLS": 10**6} | (env or {})
        with Cluster(folder, settings, (), embedded=embedded) as cluster:
            yield Stage(slack, model, cluster)
