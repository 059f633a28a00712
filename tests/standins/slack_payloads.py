"""What Slack sends to an app when people act, and how it signs and posts it."""

import hashlib
import hmac
import json
import re
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit
from xml.sax.saxutils import escape

from tests.standins.slack import SIGNING_SECRET
from tests.standins.slack_workspace import BOT_USER, TEAM

_MENTION = re.compile(r"(?<![\w.])@(\w+)")
_BROADCASTS = {"here", "channel", "everyone"}


class Payloads:
    """People are given by id. In any text, `@bob` becomes a mention, and `@clarify` is the bot."""

    def __init__(self, slack):
        self.slack = slack

    def command(self, channel, user, text):
        return {
            "command": "/clarify",
            "text": self._text(text, labelled=True),
            "team_id": TEAM,
            "channel_id": channel.id,
            "user_id": user,
            "user_name": self.slack.name(user),
            "trigger_id": self.slack.trigger(user),
            "response_url": self.slack.response_url(user, channel.id),
        }

    def message(self, channel, user, text, thread="", files=None, **fields):
        """Adds it to the channel. Returns it, and the one or two events that it causes."""
        if files:
            shared = [self.slack.file(name, content) for name, content in files.items()]
            fields |= {"subtype": "file_share", "files": shared}
        message = self.slack.add(channel, thread, user=user, **self._written(text) | fields)
        return message, self._announced(channel, message, message)

    def edit(self, channel, message, text):
        before, ts = dict(message), self.slack.new_ts()
        message |= self._written(text) | {"edited": {"ts": f"{ts.partition('.')[0]}.000000"}}
        change = {
            "subtype": "message_changed",
            "message": dict(message),
            "previous_message": before,
        }
        return self._announced(channel, message, {"type": "message", "ts": ts, **change})

    def delete(self, channel, message):
        channel.delete(message["ts"])
        gone = {"subtype": "message_deleted", "deleted_ts": message["ts"], "hidden": True}
        event = {"type": "message", "ts": self.slack.new_ts(), "previous_message": message, **gone}
        return self._announced(channel, {"text": ""}, event)

    def click(self, channel, user, message, element, values=()):
        """`values` are a menu's values, or ids for a menu of people."""
        action = {key: element[key] for key in ("type", "action_id")}
        options = {option["value"]: option for option in element.get("options", ())}
        if element["type"] == "users_select":
            (action["selected_user"],) = values
        elif element["type"] in ("static_select", "overflow"):
            (action["selected_option"],) = (options[value] for value in values)
        elif options:
            assert len(values) <= element.get("max_selected_items", len(options))
            action["selected_options"] = [options[value] for value in values]
        is_ephemeral = message["ts"] not in channel.messages
        container = {"type": "message", "message_ts": message["ts"], "is_ephemeral": is_ephemeral}
        if "thread_ts" in message:
            container["thread_ts"] = message["thread_ts"]
        return self._interaction("block_actions", user, channel) | {
            "container": container,
            "actions": [action | {"block_id": "block", "action_ts": self.slack.new_ts()}],
            **({} if is_ephemeral else {"message": message}),
        }

    def shortcut(self, channel, user, message):
        return self._interaction("message_action", user, channel) | {
            "callback_id": "clarify_this",
            "action_ts": self.slack.new_ts(),
            "message": message,
        }

    def submission(self, user, text, files=None):
        """Fills in and closes the modal that is open for `user`."""
        view, values = self.slack.modals.pop(user), {}
        for block in (each for each in view["blocks"] if "element" in each):
            kind = block["element"]["type"]
            if kind == "file_input":
                given = {"files": [self.slack.file(*file) for file in (files or {}).items()]}
            else:
                assert text or block["optional"], "Slack would not let this be sent"
                given = {"value": text or None}
            values[block["block_id"]] = {block["element"]["action_id"]: {"type": kind, **given}}
        return self._interaction("view_submission", user) | {
            "view": view | {"state": {"values": values}}
        }

    def event(self, event):
        event_id = self.slack.new_id("Ev")
        return {"type": "event_callback", "team_id": TEAM, "event_id": event_id, "event": event}

    def _announced(self, channel, message, event):
        events = []
        if BOT_USER in channel.members:
            kind = {"public_channel": "channel", "private_channel": "group"}.get(channel.kind)
            events.append(event | {"channel_type": kind or channel.kind})
            if f"<@{BOT_USER}>" in message["text"] and channel.kind != "im":
                mention = {key: message[key] for key in message.keys() - {"subtype"}}
                events.append(mention | {"type": "app_mention"})
        return [self.event(event | {"channel": channel.id}) for event in events]

    def _interaction(self, kind, user, channel=None):
        payload = {
            "type": kind,
            "team": {"id": TEAM},
            "user": {"id": user, "username": self.slack.name(user), "team_id": TEAM},
            "trigger_id": self.slack.trigger(user),
        }
        if channel:
            payload["channel"] = {"id": channel.id}
            payload["response_url"] = self.slack.response_url(user, channel.id)
        return payload

    def _text(self, text, labelled=False):
        def token(mention):
            name = mention[1]
            if name in _BROADCASTS:
                return f"<!{name}>"
            return f"<@{self.slack.user(name)}{f'|{name}' if labelled else ''}>"

        return _MENTION.sub(token, escape(text))

    def _written(self, text):
        elements = []
        for index, piece in enumerate(_MENTION.split(text)):
            if index % 2 == 0:
                elements += [{"type": "text", "text": piece}] if piece else []
            elif piece in _BROADCASTS:
                elements.append({"type": "broadcast", "range": piece})
            else:
                elements.append({"type": "user", "user_id": self.slack.user(piece)})
        section = {"type": "rich_text_section", "elements": elements}
        return {"text": self._text(text), "blocks": [{"type": "rich_text", "elements": [section]}]}


def signed(payload, secret=SIGNING_SECRET, at=None, retry=0):
    """The body and headers of Slack's request."""
    if payload.get("type") in {"event_callback", "url_verification"}:
        body, content_type = json.dumps(payload), "application/json"
    else:
        form = payload if "command" in payload else {"payload": json.dumps(payload)}
        body, content_type = urlencode(form), "application/x-www-form-urlencoded"
    stamp = str(int(at or time.time()))
    digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), hashlib.sha256)
    headers = {
        "Content-Type": content_type,
        "X-Slack-Request-Timestamp": stamp,
        "X-Slack-Signature": f"v0={digest.hexdigest()}",
    }
    if retry:
        headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"}
    return body.encode(), headers


def send(url, body, headers, timeout=20):
    """Posts to the listener at `url`, and returns its status and body."""
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=timeout)) as connection:
        connection.request("POST", "/slack/events", body, headers)
        response = connection.getresponse()
        return response.status, response.read()
