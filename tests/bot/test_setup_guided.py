"""`clarify setup` at a terminal."""

import stat

import pytest
from dotenv import dotenv_values
from typer.testing import CliRunner

from bot.cli import operate
from bot.cli.main import app
from tests.bot.operating import UNSET, clarify
from tests.peers.discord import DiscordPeer
from tests.peers.slack import SlackPeer
from tests.standins.model import KEY, Fault, ModelStandIn


@pytest.fixture
def model():
    with ModelStandIn() as running:
        yield running


@pytest.fixture
def slack():
    with SlackPeer(socket_mode=True) as peer:
        yield peer


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config/clarify.env"


def addresses(*servers):
    return {name: url for each in servers for name, url in each.env.items() if "_URL" in name}


@pytest.fixture
def set_up(model, file, monkeypatch):
    monkeypatch.setattr(operate, "_interactive", lambda: True)

    def run(peer, *arguments, typed, env=None):
        return CliRunner().invoke(
            app,
            ["setup", *arguments, "--env-file", str(file)],
            input="".join(f"{line}\n" for line in typed),
            env=UNSET | addresses(model, peer) | (env or {}),
            catch_exceptions=False,
        )

    return run


def test_slack_asks_again_until_each_secret_works(set_up, slack, model, file, tmp_path):
    bot, socket = slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_APP_TOKEN"]
    model.script("*", Fault.bad_key())
    typed = [socket, f'export SLACK_BOT_TOKEN="{bot}" ', "two words", bot, socket, "old", KEY]
    result = set_up(slack, "slack", typed=typed)
    assert result.exit_code == 0, result.output
    for refusal in ("refused SLACK_BOT_TOKEN", "refused SLACK_APP_TOKEN", "refused the API key"):
        assert refusal in result.output
    assert not any(secret in result.output for secret in (bot, socket, KEY))
    assert dotenv_values(file) == {
        "SLACK_BOT_TOKEN": bot,
        "SLACK_APP_TOKEN": socket,
        "GEMINI_API_KEY": KEY,
    }
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    env = addresses(model, slack) | {"CLARIFY_DATA_DIR": tmp_path}
    assert clarify("doctor", "--env-file", file, env=env).exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_discord_joins_a_file_that_is_there(set_up, file, encoding):
    file.parent.mkdir()
    file.write_text(f"# Café\nDISCORD_TOKEN=old\nOPENAI_API_KEY={KEY}\nOTHER='a b'", encoding)
    file.chmod(0o644)
    with DiscordPeer() as discord:
        token = discord.env["DISCORD_TOKEN"]
        result = set_up(discord, "discord", "--model", "openai:gpt-5", typed=[token, ""])
    assert result.exit_code == 0, result.output
    assert "discord.com/oauth2/authorize" in result.output
    assert file.read_text(encoding).startswith("# Café\n")
    assert dotenv_values(file, encoding=encoding) == {
        "DISCORD_TOKEN": token,
        "OPENAI_API_KEY": KEY,
        "OTHER": "a b",
        "CLARIFY_MODEL": "openai:gpt-5",
    }
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_what_has_passed_is_kept_when_the_rest_is_skipped(set_up, slack, file):
    bot = slack.env["SLACK_BOT_TOKEN"]
    result = set_up(slack, "slack", typed=[bot, "", ""])
    assert result.exit_code == 1
    assert "needs SLACK_APP_TOKEN" in result.stderr
    assert dotenv_values(file) == {"SLACK_BOT_TOKEN": bot}


def test_http_takes_the_signing_secret_and_names_a_variable_that_would_win(set_up, slack, file):
    bot = slack.env["SLACK_BOT_TOKEN"]
    typed, stale = [bot, bot, "0123abcd", KEY], {"GEMINI_API_KEY": "stale"}
    result = set_up(slack, "slack", "--url", "https://bot.test", typed=typed, env=stale)
    assert dotenv_values(file)["SLACK_SIGNING_SECRET"] == "0123abcd"
    assert result.exit_code == 1
    assert "another GEMINI_API_KEY" in result.stderr


def test_a_good_key_is_kept_although_its_account_is_empty(set_up, slack, model, file):
    model.always("*", Fault.no_credit())
    typed = [slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_APP_TOKEN"], KEY]
    result = set_up(slack, "slack", typed=typed)
    assert result.exit_code == 1
    assert "Add credit" in result.stderr
    assert dotenv_values(file)["GEMINI_API_KEY"] == KEY
