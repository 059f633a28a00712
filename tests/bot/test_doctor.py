"""`clarify doctor` and `clarify setup`."""

import json
from functools import partial

import pytest
from redis import Redis

from bot.cli import doctor
from core.analyses.base import _BY_NAME, schema_of
from tests.bot.operating import ROOT, clarify
from tests.conftest import need
from tests.peers.discord import DiscordPeer
from tests.peers.slack import SlackPeer
from tests.rig import Rig, settings_from, wait_until
from tests.standins.model import KEY, Fault, ModelStandIn
from tests.standins.model_protocols import LlamaCpp, Ollama
from tests.standins.redis_server import RedisServer


@pytest.fixture
def model():
    with ModelStandIn() as running:
        yield running


@pytest.fixture
def examine(model, tmp_path):
    def run(env):
        result = clarify("doctor", env=model.env | {"CLARIFY_DATA_DIR": tmp_path} | env)
        failures = [line for line in result.stdout.splitlines() if line.startswith("FAIL")]
        assert result.exit_code == bool(failures), result.output
        assert KEY not in result.output
        return result.stdout, failures

    return run


@pytest.fixture
def redis_with(tmp_path):
    need("redis-server")
    return lambda *options: RedisServer(tmp_path / "redis", "--appendonly", "yes", *options)


def test_a_sound_installation_passes_on_a_redis_that_refuses_config(
    examine, model, redis_with, tmp_path
):
    hosted = redis_with("--rename-command", "CONFIG", "")
    with hosted, SlackPeer(socket_mode=True) as slack, DiscordPeer() as discord:
        env = slack.env | discord.env | {"REDIS_URL": hosted.url}
        [failure] = examine(env)[1]
        assert "clarify worker" in failure
        with Rig(tmp_path, env) as rig:
            wait_until(rig.store.live_workers)
            output, failures = examine(env)
    assert failures == []
    for subject in ("version", "persistence", "noeviction", "1 live", "scopes", "intent (on)"):
        assert subject in output
    assert len(model.calls) == 2


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("appendonly", "no", "appendonly yes"),
        ("maxmemory-policy", "volatile-lru", "maxmemory-policy noeviction"),
        ("maxmemory", "100kb", "Raise `maxmemory`"),
        ("requirepass", "sesame", "REDIS_URL"),
    ],
)
def test_a_fault_of_redis_comes_with_its_fix(examine, redis_with, name, value, fix):
    with redis_with() as server, Redis.from_url(server.url) as redis:
        redis.config_set(name, value)
        [failure] = examine({"REDIS_URL": server.url})[1]
    assert fix in failure


def test_an_old_redis_fails(examine, redis_with, monkeypatch):
    monkeypatch.setattr(doctor, "OLDEST_REDIS", doctor.Version("99"))
    with redis_with() as server:
        [failure] = examine({"REDIS_URL": server.url})[1]
    assert "Upgrade to 99" in failure


def test_the_rest_is_checked_when_redis_is_down(examine, redis_server):
    redis_server.kill()
    output, [failure] = examine({"REDIS_URL": redis_server.url.replace("//", "//:sesame@")})
    assert "Redis connection" in failure
    assert "ok    Model" in output
    assert "sesame" not in output


@pytest.mark.parametrize(
    ("reply", "fix"),
    [(Fault.bad_key(), "GEMINI_API_KEY"), (Fault.retired(), "CLARIFY_MODEL"), ("Hello!", "JSON")],
)
def test_a_fault_of_the_model_comes_with_its_fix(examine, model, reply, fix):
    model.script("*", reply)
    [failure] = examine({})[1]
    assert fix in failure
    assert len(model.calls) == 1


def test_the_model_is_tried_with_the_largest_schema(examine, model):
    assert examine({})[1] == []
    sizes = [len(json.dumps(schema_of(it.reply_type, name))) for name, it in _BY_NAME.items()]
    assert len(json.dumps(model.calls[0].schema)) > 0.9 * max(sizes)


@pytest.mark.parametrize("kind", [Ollama, LlamaCpp])
@pytest.mark.parametrize(("context", "fails"), [(4096, True), (32768, False)])
def test_a_server_with_too_short_a_context_fails(examine, model, kind, context, fails):
    model.compatible = partial(kind, context=context)
    failures = examine({"CLARIFY_MODEL": "openai:any"})[1]
    assert ["--ctx-size" in failure for failure in failures] == [True] * fails


def test_every_fault_is_reported_in_one_go(examine, tmp_path):
    (tmp_path / "file").touch()
    with SlackPeer() as slack, DiscordPeer() as discord:
        slack.slack.scopes.remove("files:write")
        env = {
            "GEMINI_API_KEY": "",
            "DISCORD_TOKEN": "wrong",
            "CLARIFY_DATA_DIR": tmp_path / "file",
            "CLARIFY_MCP_CHANNELS": "#general",
        }
        _output, failures = examine(slack.env | discord.env | env)
    fixes = ("CLARIFY_DATA_DIR", "GEMINI_API_KEY", "files:write", "DISCORD_TOKEN", "slack:TEAM_ID")
    for fix, failure in zip(fixes, failures, strict=True):
        assert fix in failure


def test_setup_prints_the_manifest_and_the_links():
    slack = clarify("setup", "slack", env={}).stdout
    manifest, _end = json.JSONDecoder().raw_decode(slack, slack.index("{"))
    assert manifest == json.loads((ROOT / "deploy/slack-manifest.json").read_text())
    assert "manifest_json=" in slack
    assert "client_id=123&" in clarify("setup", "discord", "--application-id", 123, env={}).stdout
    both = clarify("setup", "--url", "https://bot.test", env={}).stdout
    assert "https://bot.test/slack/events" in both
    assert "Message Content Intent" in both


@pytest.mark.parametrize(
    "arguments",
    [("teams",), ("slack", "--url", "bot.test"), ("discord", "--url", "https://bot.test")],
)
def test_setup_refuses_bad_usage(arguments):
    assert clarify("setup", *arguments, env={}).exit_code == 2


def test_a_redis_that_syncs_only_every_second_is_named(redis_server):
    def subjects():
        settings = settings_from({"REDIS_URL": redis_server.url})
        return [finding.subject for finding in doctor._redis(settings)]

    assert "Redis appendfsync (everysec)" in subjects()
    with Redis.from_url(redis_server.url) as redis:
        redis.config_set("appendfsync", "always")
    assert not any("appendfsync" in subject for subject in subjects())
