"""What the stand-in Slack holds: people, channels, messages and files."""

import itertools
import threading
import time
from dataclasses import dataclass, field

TEAM, BOT_USER, BOT_ID = "T1", "UBOT", "B1"


@dataclass
class Channel:
    id: str
    kind: str
    """`public_channel`, `private_channel`, `mpim` or `im`."""
    members: set[str]
    archived: bool = False
    messages: dict[str, dict] = field(default_factory=dict)
    replies: dict[str, list[dict]] = field(default_factory=dict)
    flags: dict[str, bool] = field(default_factory=dict)
    """Such as `is_pending_ext_shared`."""

    def thread(self, ts):
        """The root, then its replies."""
        return [self.messages[ts], *self.replies.get(ts, ())] if ts in self.messages else []

    def top_level(self):
        return [m for m in list(self.messages.values()) if m.get("thread_ts", m["ts"]) == m["ts"]]

    def delete(self, ts):
        message = self.messages.pop(ts)
        if self.replies.get(ts):
            self.messages[ts] = {"ts": ts, "thread_ts": ts, "subtype": "tombstone", "text": ""}
        elif message.get("thread_ts", ts) != ts:
            self.replies[message["thread_ts"]].remove(message)

    def delete_thread(self, ts):
        for message in self.thread(ts):
            del self.messages[message["ts"]]
        self.replies.pop(ts, None)


class Workspace:
    def __init__(self):
        self.lock = threading.RLock()
        self.users = {
            BOT_USER: {"id": BOT_USER, "team_id": TEAM, "name": "clarify", "is_bot": True}
        }
        self.channels: dict[str, Channel] = {}
        self.files: dict[str, dict] = {}
        self.contents: dict[str, bytes] = {}
        self._ids_by_name = {"clarify": BOT_USER}
        self._serial = itertools.count(1)
        self._microseconds = 0

    def new_id(self, prefix):
        return f"{prefix}{next(self._serial):05}"

    def new_ts(self):
        with self.lock:
            self._microseconds = max(self._microseconds + 1, time.time_ns() // 1000)
            return "{}.{:06}".format(*divmod(self._microseconds, 1_000_000))

    def user(self, name, is_bot=False, **fields):
        """The id of the person with this handle, who is made on first use."""
        with self.lock:
            if name not in self._ids_by_name:
                user = self._ids_by_name[name] = self.new_id("U")
                self.users[user] = {"id": user, "team_id": TEAM, "name": name, "is_bot": is_bot}
                self.users[user] |= fields
            return self._ids_by_name[name]

    def name(self, user):
        return self.users.get(user, {}).get("name", user)

    def channel(self, kind="public_channel", members=()):
        channel = Channel(self.new_id("D" if kind == "im" else "C"), kind, set(members))
        self.channels[channel.id] = channel
        return channel

    def direct_channel(self, user):
        members = {user, BOT_USER}
        with self.lock:
            found = (c for c in self.channels.values() if (c.kind, c.members) == ("im", members))
            return next(found, None) or self.channel("im", members)

    def add(self, channel, thread="", **fields):
        with self.lock:
            message = {"type": "message", "ts": self.new_ts(), **fields}
            if thread:
                message["thread_ts"] = channel.messages[thread]["thread_ts"] = thread
                channel.replies.setdefault(thread, []).append(message)
            channel.messages[message["ts"]] = message
            return message
