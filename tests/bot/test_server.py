"""The long-running commands, as processes."""

import json
import socket
import sys
from contextlib import ExitStack, closing, suppress

import pytest
from anyio.from_thread import start_blocking_portal
from simcord import interactions

from tests.bot.operating import CLARIFY, clarify, get, running
from tests.peers.discord import DiscordPeer
from tests.peers.slack import SlackPeer
from tests.rig import is_quiet, settings_from, wait_until
from tests.standins.discord_gateway import gateway_for
from tests.standins.model import KEY, Fault, ModelStandIn
from workers.store.connect import open_store

REQUEST = "add notifications for failed payments"
# Not the checkout's own .env, which may hold real tokens.
HONCHO = (sys.executable, "-m", "honcho", "--env", "none", "start")


@pytest.fixture
def model():
    with ModelStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def store(redis_server):
    with closing(open_store(settings_from({"REDIS_URL": redis_server.url}))) as opened:
        yield opened


@pytest.fixture
def env(model, redis_server):
    return model.env | {"REDIS_URL": redis_server.url, "CLARIFY_THREADS": 2}


def ports_for_honcho():
    """honcho gives its processes PORT and PORT + 100."""
    while True:
        with ExitStack() as held, suppress(OSError, OverflowError):
            first = held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            held.enter_context(socket.create_server(("127.0.0.1", first + 100)))
            return [first, first + 100]


def artifacts(peer):
    return [json.loads(text) for name, text in peer.files().items() if name.endswith(".json")]


def test_the_procfile_serves_a_team_that_has_only_slack(env, store, tmp_path):
    ports = ports_for_honcho()
    with (
        SlackPeer() as peer,
        running(HONCHO, env | peer.env | {"PORT": ports[0]}, tmp_path) as honcho,
    ):
        honcho.wait_for("started", times=2)
        peer.connect_to(f"http://127.0.0.1:{ports[0]}", lambda: wait_until(lambda: is_quiet(store)))
        peer.start(REQUEST)
        peer.say("1b 2b 3b")
        assert artifacts(peer)[0]["data"]["decisions"][0]["choice"] == "Beta"
        for port in ports:
            assert get(f"http://127.0.0.1:{port}/healthz").json()["workers"] == 2
            assert "clarify_model_calls_total{" in get(f"http://127.0.0.1:{port}/metrics").text


def test_the_procfile_serves_a_team_that_has_only_discord(env, tmp_path):
    with (
        DiscordPeer() as peer,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(gateway_for(peer.discord)) as gateway,
        running(HONCHO, env | peer.env | {"PORT": ports_for_honcho()[0]}, tmp_path) as honcho,
    ):
        honcho.wait_for("started", times=2)
        wait_until(gateway.logins.qsize, "the login")
        request = {"name": "request", "type": 3, "value": f"--quick {REQUEST}"}
        _record, command = interactions.base_payload(
            peer.backend,
            type=2,
            channel_id=peer.channel.id,
            guild_id=peer.discord.guild.id,
            user_id=peer.member("ann").id,
            data={"id": "1", "name": "clarify", "type": 1, "options": [request]},
        )
        portal.call(gateway.send, "INTERACTION_CREATE", command)
        [artifact] = wait_until(lambda: peer.follow() or artifacts(peer), "the artifact")
        assert artifact["data"]["topic"] == REQUEST


def test_logs_are_json_with_the_session_and_no_secrets_or_text(env, model, store, tmp_path):
    with SlackPeer(socket_mode=True) as peer:
        env |= peer.env | {"CLARIFY_LOG_LEVEL": "DEBUG", "PORT": 0, "GITHUB_TOKEN": "ghp_sesame"}
        env["REDIS_URL"] = env["REDIS_URL"].replace("//", "//default:sesame@")
        with running([*CLARIFY, "run"], env, tmp_path) as process:
            process.wait_for("listening to Slack")
            peer.connect_to("", lambda: wait_until(lambda: is_quiet(store)))
            model.script("gate", '{"walrus": ')
            model.script("decisions", Fault.retired())
            peer.start(f"{REQUEST} by zeppelin", by="xanthippe", files={"yak.md": b"# Quokka"})
            peer.click("retry", by="xanthippe")
            peer.say("1z", by="xanthippe")
            peer.say("1b because narwhal\n2a\n3: okapi", by="xanthippe")
            [artifact] = artifacts(peer)
    assert process.popen.returncode == 0
    lines = [json.loads(line) for line in process.output.splitlines()]
    assert all({"timestamp", "level", "event"} <= line.keys() for line in lines)
    about_it = {
        line["event"] for line in lines if artifact["data"]["session_id"] == line.get("session")
    }
    assert about_it >= {"folded", "effect done", "effect failed"}
    secrets = (KEY, "sesame", env["SLACK_BOT_TOKEN"], env["SLACK_APP_TOKEN"])
    words = ("payments", "zeppelin", "xanthippe", "yak.md", "quokka", "walrus", "narwhal", "okapi")
    assert [it for it in (*secrets, *words) if it.lower() in process.output.lower()] == []


@pytest.fixture
def _logs_untouched(monkeypatch):
    monkeypatch.setattr("bot.cli.roles.configure_logs", lambda *_: None)


@pytest.mark.usefixtures("_logs_untouched")
@pytest.mark.parametrize("role", ["run", "slack", "discord"])
def test_a_listener_needs_a_platform(role, env):
    result = clarify(role, env=env)
    assert result.exit_code == 2
    assert "clarify setup" in result.stderr


@pytest.mark.usefixtures("_logs_untouched")
def test_a_port_in_use_is_named(env):
    with SlackPeer() as peer, socket.create_server(("127.0.0.1", 0)) as taken:
        result = clarify("slack", env=env | peer.env | {"PORT": taken.getsockname()[1]})
    assert result.exit_code == 2
    assert "Set HOST or PORT" in result.stderr
