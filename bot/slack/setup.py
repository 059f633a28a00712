"""The Slack app's manifest, how to install it, and whether an installation is sound."""

import json
from collections.abc import Callable
from urllib.parse import quote, urlsplit

from bot.slack.listener import COMMAND, SHORTCUT
from core.base.limits import InputError
from core.base.people import Person, Place
from workers.base.errors import TryLaterError
from workers.base.settings import Settings
from workers.delivery.slack.api import Json, RefusedError, SlackApi

PATH = "/slack/events"

SCOPES = (
    "app_mentions:read",
    "channels:history",
    "channels:join",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "mpim:history",
    "mpim:read",
    "users:read",
)
EVENTS = (
    "app_home_opened",
    "app_mention",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
)


def manifest(url: str | None = None) -> Json:
    """For Socket Mode, or for HTTP if given the listener's public address."""
    endpoint = _endpoint(url) if url else None
    request_url = {"request_url": endpoint} if endpoint else {}
    return {
        "display_information": {
            "name": "Clarify",
            "description": "Turns a vague request into decisions that the team has really made.",
        },
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "clarify", "always_online": True},
            "shortcuts": [
                {
                    "name": "Clarify this",
                    "type": "message",
                    "callback_id": SHORTCUT,
                    "description": "Find out what this message leaves open",
                }
            ],
            "slash_commands": [
                {
                    "command": COMMAND,
                    "description": "Turn a request into decisions",
                    "usage_hint": "[--vote | --brainstorm | --deep] request, or help",
                    "should_escape": True,
                    **({"url": endpoint} if endpoint else {}),
                }
            ],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {**request_url, "bot_events": list(EVENTS)},
            "interactivity": {"is_enabled": True, **request_url},
            "socket_mode_enabled": not endpoint,
            "token_rotation_enabled": False,
        },
    }


def steps(settings: Settings, url: str | None = None) -> tuple[str, str, str]:
    """How to create the app, where its bot token is, and where the other secret is."""
    encoded = quote(json.dumps(manifest(url), separators=(",", ":")), safe="")
    if url:
        transport = (
            "Under Basic Information, copy the Signing Secret into SLACK_SIGNING_SECRET, and\n"
            f"   leave SLACK_APP_TOKEN unset. Forward {_endpoint(url)}\n"
            f"   to http://{settings.host}:{settings.port}{PATH}. Once Clarify is running, have\n"
            "   Slack verify the address under Event Subscriptions."
        )
    else:
        transport = (
            "Under Basic Information, generate an App-Level Token with the scope\n"
            "   connections:write, and put it (xapp-...) in SLACK_APP_TOKEN."
        )
    return (
        f"1. Create the app:\n\nhttps://api.slack.com/apps?new_app=1&manifest_json={encoded}",
        "2. Under Install App, install it, and put the Bot User OAuth Token (xoxb-...) in "
        "SLACK_BOT_TOKEN.",
        f"3. {transport}",
    )


def instructions(settings: Settings, url: str | None = None) -> str:
    create, token, transport = steps(settings, url)
    return f"""\
The app's manifest:

{json.dumps(manifest(url), indent=2)}

{create}

{token}
{transport}
4. Run `clarify doctor`, then `clarify run`, and type {COMMAND} in a channel."""


def checks(settings: Settings) -> list[tuple[str, str]]:
    token = _fault(lambda: require_bot(SlackApi(settings)))
    results = [("Slack bot token", token)]
    if not token:
        results.append(("Slack scopes", _fault(lambda: _require_scopes(SlackApi(settings)))))
    if not settings.slack_app_token:
        results.append(("Slack signing secret", _fault(lambda: require_transport(settings))))
    elif settings.slack_bot_token:
        results.append(("Slack app token", app_token_fault(settings)))
    return results


def bot_fault(settings: Settings) -> str:
    return _fault(lambda: require_bot(SlackApi(settings))) or _fault(
        lambda: _require_scopes(SlackApi(settings))
    )


def app_token_fault(settings: Settings) -> str:
    if not settings.slack_app_token:
        return "Socket Mode needs SLACK_APP_TOKEN."
    return _fault(lambda: socket_url(SlackApi(settings), settings))


def signing_secret_fault(settings: Settings) -> str:
    """Slack has no way to try one."""
    secret = settings.slack_signing_secret
    if secret and not secret.get_secret_value().startswith(("xox", "xapp-")):
        return ""
    return "HTTP needs the Signing Secret from Basic Information, which is not a token."


def enter(settings: Settings, channel: str) -> tuple[Place, Person]:
    """The channel, and the bot as a person in it."""
    me = SlackApi(settings).me
    place = Place(platform="slack", workspace=me.team, channel=channel)
    return place, Person(id=me.user, name="Clarify")


def require_transport(settings: Settings) -> None:
    if not (settings.slack_app_token or settings.slack_signing_secret):
        raise InputError(
            "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP. "
            "`clarify setup slack` shows where to find them."
        )


def require_bot(api: SlackApi) -> None:
    fix = "Use the Bot User OAuth Token (xoxb-...) from the app's Install App page."
    try:
        bot = api.me.bot
    except RefusedError as refusal:
        raise InputError(f"Slack refused SLACK_BOT_TOKEN ({refusal.code}). {fix}") from None
    if not bot:
        raise InputError(f"SLACK_BOT_TOKEN belongs to a person, not a bot. {fix}")


def socket_url(api: SlackApi, settings: Settings) -> str:
    """Empty in HTTP mode."""
    if not settings.slack_app_token:
        return ""
    try:
        token = settings.slack_app_token.get_secret_value()
        return str(api.apps_connections_open(app_token=token)["url"])
    except RefusedError as refusal:
        raise InputError(
            f"Slack refused SLACK_APP_TOKEN ({refusal.code}). Under the app's Basic Information, "
            "generate an App-Level Token (xapp-...) with the scope connections:write."
        ) from None


def _require_scopes(api: SlackApi) -> None:
    headers = {name.lower(): value for name, value in api.auth_test().headers.items()}
    granted = headers.get("x-oauth-scopes", "").replace(",", " ").split()
    if missing := [scope for scope in SCOPES if scope not in granted]:
        raise InputError(
            f"The app lacks {', '.join(missing)}. Add them under OAuth & Permissions; reinstall."
        )


def _fault(check: Callable[[], object]) -> str:
    try:
        check()
    except InputError as error:
        return str(error)
    except TryLaterError as error:
        return f"{error} Check the network and SLACK_API_URL."
    return ""


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.netloc:
        raise InputError(f"Slack needs a public address that starts with https://, not {url}.")
    return url.rstrip("/").removesuffix(PATH) + PATH
