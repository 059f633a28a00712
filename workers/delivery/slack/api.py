"""Slack's Web API, with its failures sorted into passing, blocked and final."""

import logging
import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web import SlackResponse

from core.base.limits import InputError
from core.locales import _
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.base.retries import retry_after
from workers.base.settings import Settings

Json = dict[str, Any]

TIMEOUT_SECONDS = 15
_DOMAINS = (".slack.com", ".slack-edge.com", ".slack-files.com", ".slack-gov.com")
_OUTAGES = {
    "fatal_error",
    "fetch_members_failed",
    "file_update_failed",
    "internal_error",
    "invalid_cursor",
    "list_record_comment_fetch_failed",
    "request_timeout",
    "service_unavailable",
    "unable_to_share_files",
    "update_failed",
}
_RATE_LIMITS = {"ratelimited", "rate_limited", "message_limit_exceeded"}
_UPHEAVALS = {
    "external_channel_migrating",
    "org_login_required",
    "streaming_state_conflict",
    "team_added_to_org",
}
_BAD_TOKEN = {
    "account_inactive",
    "accesslimited",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "team_access_not_granted",
    "token_expired",
    "token_revoked",
    "two_factor_setup_required",
}
_NO_PERMISSION = {"messages_tab_disabled", "missing_scope", "no_permission"}
_NOT_A_MEMBER = {"channel_not_found", "method_not_supported_for_channel_type", "not_in_channel"}
_ARCHIVED = {"is_archived", "is_inactive"}
_FORBIDDEN = {
    "access_denied",
    "app_access_restricted",
    "channel_is_limited_access",
    "ekm_access_denied",
    "enterprise_is_restricted",
    "restricted_action",
    "restricted_action_read_only_channel",
    "restricted_action_thread_locked",
    "too_many_members",
}
_BLOCKS = _BAD_TOKEN | _NO_PERMISSION | _NOT_A_MEMBER | _ARCHIVED | _FORBIDDEN
"""Any other code is about the one message, and must not hold up those after it."""

sdk_log = logging.getLogger("slack_sdk")
# Below this level the SDK logs whole payloads, and with them what people wrote.
sdk_log.setLevel(logging.ERROR)


class BusyError(TryLaterError):
    """A rate limit or a migration. Unlike an outage, it certainly had no effect."""


class RefusedError(UndeliverableError):
    def __init__(self, code: str) -> None:
        super().__init__(_explain(code))
        self.code = code


class BarredError(RefusedError, BlockedError):
    """A refusal that an admin, the operator or an invitation can lift."""


@dataclass(frozen=True)
class Identity:
    team: str
    user: str
    bot: str
    url: str
    enterprise: str = ""


class SlackApi(WebClient):
    """Joins public channels as needed, and raises only `TryLaterError` or `RefusedError`."""

    def __init__(self, settings: Settings, timeout: int = TIMEOUT_SECONDS) -> None:
        if not settings.slack_bot_token:
            raise InputError(
                "Set SLACK_BOT_TOKEN to the app's Bot User OAuth Token (xoxb-...). "
                "`clarify setup slack` shows how to get one."
            )
        super().__init__(
            token=settings.slack_bot_token.get_secret_value(),
            base_url=settings.slack_api_url,
            timeout=timeout,
            ssl=_tls(),
            logger=sdk_log,
            # By default the SDK repeats a call whose reply was lost, which would post twice.
            retry_handlers=[],
        )

    @cached_property
    def me(self) -> Identity:
        reply = self.auth_test()
        return Identity(
            reply["team_id"],
            reply["user_id"],
            reply.get("bot_id", ""),
            reply.get("url", "https://slack.com/"),
            reply.get("enterprise_id") or "",
        )

    def api_call(self, api_method: str, **request: Any) -> SlackResponse:
        try:
            with sorted_failures():
                return super().api_call(api_method, **request)
        except RefusedError as refusal:
            channel = (request.get("json") or request.get("params") or {}).get("channel")
            if refusal.code == "channel_not_found" and is_direct(channel or ""):
                # Nobody can invite a bot to a direct message between people.
                raise RefusedError(refusal.code) from None
            if refusal.code != "not_in_channel" or not channel or api_method.endswith(".join"):
                raise
        self.conversations_join(channel=channel)
        with sorted_failures():
            return super().api_call(api_method, **request)

    def respond(self, url: str, message: Json) -> None:
        """Post to a `response_url`, which works even where the bot is not a member."""
        self._insist_on_slack(url)
        hook = WebhookClient(url, self.timeout, self.ssl, logger=sdk_log, retry_handlers=[])
        with sorted_failures():
            reply = hook.send_dict({**message, "replace_original": False})
        if reply.status_code != 200:
            raise _failure(reply.status_code, "expired_url", reply.headers)

    def fetch(self, url: str, at_most: int) -> tuple[bytes, str]:
        """The start of a private file, and its content type."""
        self._insist_on_slack(url)
        opener = build_opener(HTTPSHandler(context=self.ssl), _Redirects(self._insist_on_slack))
        request = Request(url, headers={"Authorization": f"Bearer {self.token}"})
        with sorted_failures(), opener.open(request, timeout=self.timeout) as reply:
            content = reply.read(at_most)
            if len(content) < at_most and reply.length:
                raise TryLaterError("The download from Slack broke off.")
            return content, reply.headers.get_content_type()

    def _insist_on_slack(self, url: str) -> None:
        target = urlsplit(url)
        is_slack = target.scheme == "https" and f".{target.hostname}".endswith(_DOMAINS)
        if not is_slack and target[:2] != urlsplit(self.base_url)[:2]:
            raise RefusedError("not_on_slack")


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


def pages(
    method: Callable[..., SlackResponse], key: str, limit: int = 200, **arguments: Any
) -> Iterator[Json]:
    """Every item of a list. The SDK's own paging goes around `api_call`."""
    cursor = None
    while True:
        page: Any = method(cursor=cursor, limit=limit, **arguments)
        yield from page[key]
        if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            return


@contextmanager
def sorted_failures() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        reply = error.response
        code = reply.data.get("error", "") if isinstance(reply.data, dict) else ""
        raise _failure(reply.status_code, code, reply.headers) from None
    except HTTPError as error:
        raise _failure(error.code, f"http_{error.code}", dict(error.headers)) from None
    except (OSError, HTTPException, SlackRequestError) as error:
        raise TryLaterError(f"Slack did not answer ({type(error).__name__}).") from None


def _failure(status: int, code: str, headers: Mapping[str, Any]) -> Exception:
    if status == 429 or code in _RATE_LIMITS:
        wait = retry_after(headers)
        return BusyError("Slack's rate limit was reached.", 1 if wait is None else wait)
    if code in _UPHEAVALS:
        return BusyError(f"Slack is not ready ({code}).")
    # What is not an error code came from a proxy, or is a reply that was cut short.
    if status >= 500 or code in _OUTAGES or not code.isidentifier():
        return TryLaterError(f"Slack is having trouble (HTTP {status}).")
    return BarredError(code) if code in _BLOCKS else RefusedError(code)


def _explain(code: str) -> str:
    match code:
        case _ if code in _NOT_A_MEMBER:
            return _(
                "I can't reach this conversation. In a private channel, invite me with /invite. "
                "I can't enter a direct message between people: use a channel, "
                "or message me."
            )
        case "thread_not_found" | "cannot_reply_to_message":
            return _("The thread was deleted or takes no replies. Start again in the channel.")
        case _ if code in _ARCHIVED:
            return _("The channel is archived. Somebody must unarchive it.")
        case _ if code in _BAD_TOKEN:
            return _("Slack refused my token ({code}). Run clarify doctor.", code=code)
        case _ if code in _NO_PERMISSION:
            return _("The Slack app lacks a permission ({code}). Run clarify doctor.", code=code)
        case "not_on_slack":
            return _("It is kept outside Slack. Upload the file itself.")
        case _ if code in _FORBIDDEN or code.startswith("restricted_action"):
            return _("I may not post here ({code}). An admin can allow it.", code=code)
    return _("Slack refused the request ({code}).", code=code)


class _Redirects(HTTPRedirectHandler):
    """urllib would carry the token to wherever a redirect points."""

    def __init__(self, check: Callable[[str], None]) -> None:
        self._check = check

    def redirect_request(self, *arguments: Any, **named: Any) -> Request | None:
        request = super().redirect_request(*arguments, **named)
        if request:
            self._check(request.full_url)
        return request


@cache
def _tls() -> ssl.SSLContext:
    """Without a shared context, urllib loads the certificates again for every call."""
    return ssl.create_default_context()
