import ast
import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from slack_sdk import WebClient

from bot.slack import setup
from core.base.limits import InputError
from tests.rig import settings_from
from tests.standins.slack import METHOD_SCOPES, SlackStandIn

CHECKOUT = Path(__file__).parents[2]
EVENT_SCOPES = {
    "app_home_opened": set(),
    "app_mention": {"app_mentions:read"},
    "message.channels": {"channels:history"},
    "message.groups": {"groups:history"},
    "message.im": {"im:history"},
    "message.mpim": {"mpim:history"},
}


@pytest.fixture(scope="module")
def nodes():
    sources = [*CHECKOUT.glob("bot/slack/*.py"), *CHECKOUT.glob("workers/delivery/slack/*.py")]
    return [node for path in sources for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def events_handled(nodes):
    calls = (node for node in nodes if isinstance(node, ast.Call))
    names = {call.args[0].value for call in calls if ast.unparse(call.func) == "app.event"}
    return {event for name in names for event in _subscriptions(name)}


def _subscriptions(name):
    return [event for event in EVENT_SCOPES if event.partition(".")[0] == name] or [name]


def methods_called(nodes):
    names = {node.attr for node in nodes if isinstance(node, ast.Attribute)} & set(vars(WebClient))
    methods = {name.replace("_", ".") for name in names if not name.startswith("_")}
    if "files.upload.v2" in methods:
        methods ^= {"files.upload.v2", "files.getUploadURLExternal", "files.completeUploadExternal"}
    return methods


def test_the_manifest_in_deploy_is_the_one_that_setup_prints():
    assert json.loads((CHECKOUT / "deploy/slack-manifest.json").read_text()) == setup.manifest()


def test_the_manifest_subscribes_to_exactly_the_events_handled(nodes):
    subscribed = setup.manifest()["settings"]["event_subscriptions"]["bot_events"]
    assert set(subscribed) == events_handled(nodes)


def test_the_manifest_asks_for_exactly_the_scopes_used(nodes):
    assert methods_called(nodes) == set(METHOD_SCOPES)
    needed = {"commands"}.union(
        *(METHOD_SCOPES[method] for method in methods_called(nodes)),
        *(EVENT_SCOPES[event] for event in events_handled(nodes)),
    )
    assert set(setup.manifest()["oauth_config"]["scopes"]["bot"]) == needed


def linked_manifest(text):
    (link,) = (line for line in text.splitlines() if line.startswith("https://api.slack.com/"))
    return json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0])


def test_the_link_carries_the_manifest_for_socket_mode():
    text = setup.instructions(settings_from({}))
    assert linked_manifest(text) == setup.manifest()
    assert linked_manifest(text)["settings"]["socket_mode_enabled"]
    assert json.dumps(setup.manifest(), indent=2) in text


@pytest.mark.parametrize("path", ["", "/", "/slack/events"])
def test_a_public_address_gives_http_mode(path):
    text = setup.instructions(settings_from({}), f"https://bot.example.com{path}")
    app = linked_manifest(text)
    assert not app["settings"]["socket_mode_enabled"]
    assert {
        app["settings"]["event_subscriptions"]["request_url"],
        app["settings"]["interactivity"]["request_url"],
        app["features"]["slash_commands"][0]["url"],
    } == {"https://bot.example.com/slack/events"}
    assert "SLACK_SIGNING_SECRET" in text


def test_an_address_that_slack_would_refuse_is_refused():
    with pytest.raises(InputError, match="https://"):
        setup.instructions(settings_from({}), "bot.example.com")


@pytest.fixture
def slack():
    with SlackStandIn() as slack:
        yield slack


def checked(slack, **changes):
    return dict(setup.checks(settings_from(slack.env(socket_mode=True) | changes)))


def test_a_sound_installation_passes(slack):
    assert checked(slack) == {"Slack bot token": "", "Slack scopes": "", "Slack app token": ""}


def test_each_fault_comes_with_its_fix(slack):
    assert "Set SLACK_BOT_TOKEN" in checked(slack, slack_bot_token=None)["Slack bot token"]
    assert "invalid_auth" in checked(slack, slack_bot_token="xoxb-wrong")["Slack bot token"]
    assert "connections:write" in checked(slack, slack_app_token="xapp-wrong")["Slack app token"]
    assert "SLACK_SIGNING_SECRET" in checked(slack, slack_app_token=None)["Slack signing secret"]
    slack.scopes.remove("files:write")
    assert "lacks files:write." in checked(slack)["Slack scopes"]
    slack.fail("auth.test", "5xx")
    assert "SLACK_API_URL" in checked(slack)["Slack bot token"]
