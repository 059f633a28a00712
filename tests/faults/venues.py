"""What the storm needs of a platform, and Slack's way of giving it."""

import json
import random
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.client import HTTPException

from websockets.exceptions import ConnectionClosed

from core.cards.parts import ROOT, ControlId
from tests.standins import slack_blocks
from tests.standins.slack import SlackStandIn
from tests.standins.slack_payloads import Payloads, send, signed
from tests.standins.slack_workspace import BOT_ID, BOT_USER

FAULTS = ("429", "5xx", "hang", "lost")
ACKNOWLEDGE_SECONDS = 3


class Dice:
    """Spoils a share of the calls to one service, dealing out its faults in turn."""

    def __init__(self, seed, share, faults=FAULTS):
        self.share, self.dealt = share, Counter()
        self._chance, self._faults, self._lock = random.Random(seed), faults, threading.Lock()

    def roll(self, *, early=False):
        """With `early`, a fault that has yet to occur is certain to."""
        if not self.share:
            return None
        with self._lock:
            count = self.dealt.total()
            if self._chance.random() >= self.share and not (early and count < len(self._faults)):
                return None
            fault = self._faults[count % len(self._faults)]
            self.dealt[fault] += 1
            return fault


@dataclass
class Room:
    """One channel, with one session in it, and people of its own."""

    channel: object
    people: dict
    thread: object = None


@dataclass
class Action:
    """Something a person did, which the platform has yet to deliver."""

    room: Room
    by: str
    payload: dict
    typed: str = ""
    notices_before: int = field(default=0, kw_only=True)


class _Slack(SlackStandIn):
    def __init__(self):
        super().__init__()
        self.doomed = set()
        """Channels in which a thread is deleted as soon as the bot posts in it."""

    def _chat_postmessage(self, channel, thread_ts="", **message):
        if thread_ts and channel in self.doomed:
            self.channels[channel].delete_thread(thread_ts)
        return super()._chat_postmessage(channel, thread_ts=thread_ts, **message)


class SlackVenue:
    name = "slack"
    typed_votes = True

    def __init__(self, dice, hang_seconds, socket_mode=False):
        self.stand_in = slack = _Slack()
        self._payloads, self.env, self.url = Payloads(slack), slack.env(socket_mode), ""
        self._socket_mode = socket_mode
        slack.hang_seconds = hang_seconds
        spared = ("auth.test", "users.info")
        slack.chaos = lambda method: (
            None if method in spared else dice.roll(early=method == "chat.postMessage")
        )

    def __enter__(self):
        self.stand_in.__enter__()
        return self

    def __exit__(self, *exception):
        self.stand_in.__exit__(*exception)
        assert not self.stand_in.malformed

    def connect(self, bot):
        self.url = bot.url

    def room(self, names):
        people = {name: self.stand_in.user(name) for name in names}
        return Room(self.stand_in.channel(members={BOT_USER, *people.values()}), people)

    def command(self, room, by, text):
        return self._action(room, by, self._payloads.command(room.channel, room.people[by], text))

    def typed(self, room, by, text):
        _message, (event,) = self._payloads.message(
            room.channel, room.people[by], text, room.thread
        )
        return self._action(room, by, event)

    def click(self, room, by, says):
        """None if there is no such button just now."""
        with self.stand_in.lock:
            for message in self._ours(room):
                for button in slack_blocks.controls(message.get("blocks", ())):
                    if ControlId.parse(button["action_id"]).says == says:
                        user = room.people[by]
                        payload = self._payloads.click(room.channel, user, dict(message), button)
                        return self._action(room, by, payload)
        return None

    def deliver(self, action, copies):
        """Whether it was acknowledged: Slack got a 200, and the person no word to the contrary."""
        statuses = []
        for retry in range(copies):
            try:
                statuses.append(self._send(action.payload, retry))
            except (OSError, HTTPException, ConnectionClosed, IndexError):
                # The last is a socket that closed just as it was chosen.
                time.sleep(0.5)
        before, action.notices_before = action.notices_before, self._notices(action.room, action.by)
        return 200 in statuses and action.notices_before == before

    def find_thread(self, room):
        with self.stand_in.lock:
            room.thread = next((m["ts"] for m in room.channel.top_level()), None)
        return room.thread

    def doom(self, room):
        self.stand_in.doomed.add(room.channel.id)

    def offers(self, room, says):
        with self.stand_in.lock:
            blocks = [block for message in self._ours(room) for block in message.get("blocks", ())]
        return any(
            ControlId.parse(control["action_id"]).says == says
            for control in slack_blocks.controls(blocks)
        )

    def told(self, room, name):
        """A direct message is what is left once a `response_url` has been used up."""
        slack, user = self.stand_in, room.people[name]
        with slack.lock:
            notes = [*slack.ephemeral[user], *slack.direct_channel(user).messages.values()]
        return [slack_blocks.shown(note["blocks"], self.stand_in.name) for note in notes]

    def artifact(self, room):
        with self.stand_in.lock:
            files = [file for message in self._ours(room) for file in message.get("files", ())]
        found = (self.stand_in.contents[f["id"]] for f in files if f["name"].endswith(".json"))
        return json.loads(next(found, "null"))

    def parts(self, room, session):
        """The card and part of each of the bot's messages, oldest first."""
        parts = []
        for message in self._ours(room):
            tag = message.get("metadata", {}).get("event_payload")
            parts.append((tag["card"], tag["part"]) if tag else (parts[-1][0], "files"))
        assert not parts or parts[0][0] == ROOT
        return parts

    def channel_of(self, room):
        return room.channel.id

    def _send(self, payload, retry):
        if not self._socket_mode:
            return send(self.url, *signed(payload, retry=retry))[0]
        self.stand_in.socket.deliver(payload, retry, timeout=ACKNOWLEDGE_SECONDS)
        return 200

    def _action(self, room, by, payload):
        return Action(room, by, payload, notices_before=self._notices(room, by))

    def _notices(self, room, name):
        return sum("not saved" in text for text in self.told(room, name))

    def _ours(self, room):
        return [m for m in room.channel.messages.values() if m.get("bot_id") == BOT_ID]
