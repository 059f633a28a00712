"""A loopback Slack Web API that enforces Block Kit, membership, scopes and trigger ids."""

import json
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from urllib.parse import parse_qsl

from bot.slack.setup import SCOPES
from tests.standins import slack_blocks
from tests.standins.http import Response, StandIn
from tests.standins.slack_socket import SocketMode
from tests.standins.slack_workspace import BOT_ID, BOT_USER, TEAM, Workspace

BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-stand-in", "xapp-stand-in", "stand-in-secret"

_PREFIXES = {"public_channel": "channels", "private_channel": "groups", "mpim": "mpim", "im": "im"}
_HISTORY = {f"{prefix}:history" for prefix in _PREFIXES.values()}
_READ = {f"{prefix}:read" for prefix in _PREFIXES.values()}
METHOD_SCOPES = {
    "apps.connections.open": set(),
    "assistant.threads.setStatus": {"chat:write"},
    "auth.test": set(),
    "chat.delete": {"chat:write"},
    "chat.postEphemeral": {"chat:write"},
    "chat.postMessage": {"chat:write"},
    "chat.update": {"chat:write"},
    "conversations.history": _HISTORY,
    "conversations.info": _READ,
    "conversations.join": {"channels:join"},
    "conversations.members": _READ,
    "conversations.replies": _HISTORY,
    "files.completeUploadExternal": {"files:write"},
    "files.delete": {"files:write"},
    "files.getUploadURLExternal": {"files:write"},
    "files.info": {"files:read"},
    "users.conversations": _READ,
    "users.info": {"users:read"},
    "users.list": {"users:read"},
    "views.open": set(),
    "views.publish": set(),
}
"""What each method needs in order to work in every kind of conversation."""


@dataclass(frozen=True)
class Call:
    """One that took effect. `at` is from `time.perf_counter`."""

    method: str
    arguments: dict
    at: float
    ts: str = ""


class ApiError(Exception):
    pass


class SlackStandIn(StandIn, Workspace):
    """Faults are `429`, `5xx`, `hang`, `lost` (it takes effect, but no reply comes), or any error
    code, such as `file_uploads_disabled`. Besides the API's methods, `response_url`, `upload` and
    `download` can fail. To delete a thread, see `Channel.delete_thread`.
    """

    def __init__(self, port=0):
        StandIn.__init__(self, port)
        Workspace.__init__(self)
        self.scopes = set(SCOPES)
        self.enterprise = None
        """The id of the Enterprise Grid organisation, if the workspace is in one."""
        self.socket = SocketMode()
        self.calls: list[Call] = []
        self.malformed: list[str] = []
        """Why each call that broke Block Kit's rules was refused."""
        self.pings: list[str] = []
        self.ephemeral = defaultdict(list)
        self.modals, self.homes = {}, {}
        self.redirects = {}
        """Where the download of a file, by id, is redirected to."""
        self.chaos = lambda method: None
        """Replace it to choose a fault, or none, for each call."""
        self.retry_after, self.hang_seconds, self.page_size = 1, 60, 200
        self.ignores_missing_threads = False
        """Put a reply to a deleted thread in the channel, rather than refuse it."""
        self._faults = defaultdict(deque)
        self._triggers, self._response_urls = {}, {}

    def __exit__(self, *exception):
        self.socket.close()
        super().__exit__(*exception)

    def env(self, socket_mode=False):
        env = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_API_URL": f"{self.url}/api/"}
        if socket_mode:
            return env | {"SLACK_APP_TOKEN": APP_TOKEN}
        return env | {"SLACK_SIGNING_SECRET": SIGNING_SECRET}

    def fail(self, method, fault, times=1, after=0):
        self._faults[method] += [None] * after + [fault] * times

    def called(self, method):
        return [call for call in list(self.calls) if call.method == method]

    @property
    def posts(self):
        return self.called("chat.postMessage")

    @property
    def edits(self):
        return self.called("chat.update")

    def trigger(self, user, lasts=3):
        trigger = self.new_id("trigger.")
        self._triggers[trigger] = (user, time.monotonic() + lasts)
        return trigger

    def response_url(self, user, channel, uses=5):
        key = self.new_id("R")
        self._response_urls[key] = {"user": user, "channel": channel, "uses": uses}
        return f"{self.url}/response_url/{key}"

    def file(self, name, content, mimetype="text/plain"):
        file = self.new_id("F")
        self.contents[file] = content
        self.files[file] = {
            "id": file,
            "name": name,
            "size": len(content),
            "mimetype": mimetype,
            "url_private_download": f"{self.url}/download/{file}",
        }
        return self.files[file]

    def handle(self, request):
        at = time.perf_counter()
        kind, _, name = request.path[1:].partition("/")
        method = name if kind == "api" else kind
        with self.lock:
            planned = self._faults[method]
            fault = planned.popleft() if planned else self.chaos(method)
        if fault == "hang":
            self.closing.wait(self.hang_seconds)
            return None
        if fault == "429":
            refusal = {"ok": False, "error": "ratelimited"}
            return Response(429, refusal, {"Retry-After": str(self.retry_after)})
        if fault == "5xx":
            return Response(503, "<html>Service Unavailable</html>")
        if fault and fault != "lost":
            return Response(200 if kind == "api" else 403, {"ok": False, "error": fault})
        with self.lock:
            response = getattr(self, f"_serve_{kind}")(name, request, at)
        return None if fault else response

    def _serve_api(self, method, request, at):
        is_json = "json" in request.headers.get("Content-Type", "")
        form = {} if is_json else dict(parse_qsl(request.body.decode()))
        arguments = request.query | (request.json() if is_json and request.body else form)
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        try:
            _require(method in METHOD_SCOPES, "unknown_method")
            _require(request.headers["Authorization"] == f"Bearer {token}", "invalid_auth")
            _require(METHOD_SCOPES[method] <= self.scopes, "missing_scope")
            result = getattr(self, "_" + method.replace(".", "_").lower())(**arguments) or {}
        except slack_blocks.BlockKitError as error:
            self.malformed.append(f"{method}: {error}")
            return Response(body={"ok": False, "error": "invalid_blocks"})
        except ApiError as error:
            return Response(body={"ok": False, "error": str(error)})
        self.calls.append(Call(method, arguments, at, result.get("ts", "")))
        granted = {"x-oauth-scopes": ",".join(self.scopes)}
        # Encoded now, while the lock keeps the messages from changing.
        body = json.dumps({"ok": True, **result})
        return Response(200, body, granted | {"Content-Type": "application/json"})

    def _serve_response_url(self, key, request, at):
        target, message = self._response_urls[key], request.json()
        assert message["replace_original"] is False, "this would overwrite the clicked message"
        assert message["response_type"] == "ephemeral"
        if not target["uses"]:
            return Response(404, "used_url")
        target["uses"] -= 1
        self._whisper(target["user"], target["channel"], message)
        self.calls.append(Call("response_url", message, at))
        return Response(body="ok")

    def _serve_upload(self, file, request, at):
        assert len(request.body) == self.files[file]["size"]
        self.contents[file] = request.body
        return Response(body="OK")

    def _serve_download(self, file, request, at):
        if file in self.redirects:
            return Response(302, headers={"Location": self.redirects[file]})
        if request.headers["Authorization"] != f"Bearer {BOT_TOKEN}" or file not in self.contents:
            return Response(body="<html>Sign in</html>", headers={"Content-Type": "text/html"})
        return Response(200, self.contents[file], {"Content-Type": self.files[file]["mimetype"]})

    def _auth_test(self):
        url = "https://example.slack.com/"
        grid = {"enterprise_id": self.enterprise} if self.enterprise else {}
        return {"url": url, "team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT_ID, **grid}

    def _apps_connections_open(self, **_):
        return {"url": self.socket.url()}

    def _chat_postmessage(self, channel, text, blocks=(), thread_ts="", metadata=None, **_):
        channel = self.direct_channel(channel) if channel in self.users else self._joined(channel)
        _require(not channel.archived, "is_archived")
        slack_blocks.check_blocks(list(blocks))
        _require(text or blocks, "no_text")
        if thread_ts and thread_ts not in channel.messages:
            _require(self.ignores_missing_threads, "thread_not_found")
            thread_ts = ""
        fields = {"user": BOT_USER, "bot_id": BOT_ID, "text": text, "blocks": blocks}
        if metadata and "." not in metadata["event_type"]:
            fields["metadata"] = metadata
        message = self.add(channel, thread_ts, **fields)
        self.pings += slack_blocks.notified(message)
        return {"channel": channel.id, "ts": message["ts"], "message": message}

    def _assistant_threads_setstatus(self, channel_id, thread_ts, status="", **_):
        _require(thread_ts in self._joined(channel_id).messages, "invalid_thread_ts")

    def _chat_update(self, channel, ts, text, blocks, **_):
        message = self._own(channel, ts)
        _require(len(text) <= 4000, "msg_too_long")
        slack_blocks.check_blocks(blocks)
        message |= {"text": text, "blocks": blocks}
        return {"ts": ts}

    def _chat_delete(self, channel, ts):
        self._own(channel, ts)
        self.channels[channel].delete(ts)

    def _chat_postephemeral(self, channel, user, **message):
        _require(user in self._joined(channel).members, "user_not_in_channel")
        self._whisper(user, channel, message)

    def _conversations_join(self, channel):
        found = self._visible(channel)
        _require(found.kind == "public_channel", "method_not_supported_for_channel_type")
        _require(not found.archived, "is_archived")
        found.members.add(BOT_USER)

    def _conversations_info(self, channel, include_num_members="0"):
        found = self._visible(channel)
        count = {"num_members": len(found.members)} if include_num_members in {"1", "true"} else {}
        teams = {self.users[user]["team_id"] for user in found.members if user in self.users}
        shared = {"is_ext_shared": bool(teams - {TEAM}) and not self.enterprise} | found.flags
        return {"channel": {"id": found.id, **count, **shared}}

    def _conversations_members(self, channel, cursor=0, limit=100):
        members, end = sorted(self._visible(channel).members), int(cursor) + int(limit)
        _require(int(limit) < 1000, "invalid_limit")
        more = {"next_cursor": str(end) if end < len(members) else ""}
        return {"members": members[int(cursor) : end], "response_metadata": more}

    def _conversations_history(self, channel, **paging):
        return self._page("messages", self._joined(channel).top_level()[::-1], **paging)

    def _conversations_replies(self, channel, ts, **paging):
        thread = self._joined(channel).thread(ts)
        _require(thread, "thread_not_found")
        return self._page("messages", thread[1:], head=thread[:1], **paging)

    def _users_info(self, user):
        _require(user in self.users, "user_not_found")
        return {"user": self.users[user]}

    def _users_list(self, **paging):
        ours = [user for user in self.users.values() if user["team_id"] == TEAM]
        return self._page("members", ours, **paging)

    def _users_conversations(self, user, types, **paging):
        shared = [
            {"id": channel.id}
            for channel in self.channels.values()
            if user in channel.members and channel.kind in types.split(",")
            if channel.kind == "public_channel" or BOT_USER in channel.members
        ]
        return self._page("channels", shared, **paging)

    def _files_delete(self, file):
        _require(self.files.pop(file, None), "file_not_found")

    def _files_info(self, file):
        _require(file in self.files, "file_not_found")
        return {"file": self.files[file]}

    def _files_getuploadurlexternal(self, filename, length):
        _require(int(length), "invalid_arguments")
        file = self.file(filename, b"")
        file["size"] = int(length)
        return {"file_id": file["id"], "upload_url": f"{self.url}/upload/{file['id']}"}

    def _files_completeuploadexternal(self, files, channel_id, thread_ts=""):
        channel = self._joined(channel_id)
        _require(not thread_ts or thread_ts in channel.messages, "thread_not_found")
        shared = [self.files[file["id"]] | file for file in json.loads(files)]
        self.add(channel, thread_ts, user=BOT_USER, bot_id=BOT_ID, text="", files=shared)
        return {"files": shared}

    def _views_open(self, trigger_id, view):
        _require(trigger_id in self._triggers, "exchanged_trigger_id")
        user, expiry = self._triggers.pop(trigger_id)
        _require(time.monotonic() < expiry, "expired_trigger_id")
        slack_blocks.check_view(view)
        self.modals[user] = view | {"id": self.new_id("V")}

    def _views_publish(self, user_id, view):
        slack_blocks.check_view(view)
        self.homes[user_id] = view

    def _whisper(self, user, channel, message):
        slack_blocks.check_blocks(message["blocks"])
        self.ephemeral[user].append(message | {"channel": channel, "ts": self.new_ts()})

    def _visible(self, channel):
        found = self.channels.get(channel)
        is_visible = found and (found.kind == "public_channel" or BOT_USER in found.members)
        _require(is_visible, "channel_not_found")
        return found

    def _joined(self, channel):
        found = self._visible(channel)
        _require(BOT_USER in found.members, "not_in_channel")
        return found

    def _own(self, channel, ts):
        message = self._joined(channel).messages.get(ts, {})
        _require(message.get("bot_id") == BOT_ID, "message_not_found")
        return message

    def _page(self, key, items, head=(), cursor=0, limit=100, include_all_metadata="0"):
        end = int(cursor) + min(int(limit), self.page_size)
        page = [*head, *items[int(cursor) : end]]
        if include_all_metadata not in {"1", "true"}:
            page = [{name: item[name] for name in item.keys() - {"metadata"}} for item in page]
        cursor = str(end) if end < len(items) else ""
        return {key: page, "response_metadata": {"next_cursor": cursor}}


def _require(holds, error):
    if not holds:
        raise ApiError(error)
