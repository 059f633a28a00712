"""`clarify doctor --channel`."""

from typing import get_args

import pytest

from bot.cli import operate
from bot.cli.samples import sample_session
from core.base.people import Person, Place
from core.cards.parts import Control
from tests.bot.operating import clarify
from tests.peers.discord import DiscordPeer
from tests.peers.slack import SlackPeer
from tests.standins.model import ModelStandIn


@pytest.fixture
def rehearse(tmp_path, monkeypatch):
    with ModelStandIn() as model:

        def run(peer, channel=None, look=lambda: None, status=0):
            monkeypatch.setattr(operate, "_let_look", lambda _link: look())
            env = model.env | peer.env | {"CLARIFY_DATA_DIR": tmp_path}
            result = clarify("doctor", "--channel", channel or peer.place.channel, env=env)
            failures = [line for line in result.stdout.splitlines() if line.startswith("FAIL")]
            assert result.exit_code == (status or bool(failures)), result.output
            return result.stdout, failures

        yield run


@pytest.fixture
def slack():
    with SlackPeer() as peer:
        yield peer


@pytest.fixture
def discord():
    with DiscordPeer() as peer:
        yield peer


def left_in(discord):
    channels = discord.backend.messages.values()
    return [message for channel in channels for message in channel.values() if message.type == 0]


def test_the_sample_has_every_kind_of_control_and_files():
    place, bot = Place(platform="slack", workspace="T1", channel="C1"), Person(id="U1", name="bot")
    cards = [card for _, turn in sample_session("a1", place, bot) for card in turn.cards.values()]
    kinds = {type(each) for card in cards for part in card.sections for each in part.controls}
    assert kinds == set(get_args(get_args(Control)[0]))
    assert any(card.files for card in cards)


def test_slack_gets_the_cards_and_keeps_none(rehearse, slack):
    seen = []

    def look():
        slack.follow()
        seen.extend([*slack.messages(), *slack.files()])

    link = f"https://acme.slack.com/archives/{slack.channel.id}"
    output, failures = rehearse(slack, link, look)
    assert failures == []
    assert "ok    Sample file" in output
    assert any("✓ CSV" in text for text in seen)
    assert seen[-1].endswith(".md")
    assert slack.slack.called("chat.update")
    assert (slack.channel.messages, slack.slack.files) == ({}, {})


def test_discord_gets_the_cards_and_keeps_none(rehearse, discord):
    seen = []
    link = f"https://discord.com/channels/{discord.place.workspace}/{discord.place.channel}"
    output, failures = rehearse(discord, link, lambda: seen.extend(left_in(discord)))
    assert failures == []
    assert "ok    Sample file" in output
    assert len(seen) > 4
    assert left_in(discord) == []


def test_a_refused_edit_is_named_and_the_rest_goes_on(rehearse, slack):
    slack.slack.fail("chat.update", "invalid_blocks", after=3)
    output, [failure] = rehearse(slack)
    assert "edit of a tally" in failure
    assert "invalid_blocks" in failure
    assert "ok    Sample result" in output
    assert slack.channel.messages == {}


def test_a_file_that_arrives_only_as_text_is_a_failure(rehearse, discord, monkeypatch):
    monkeypatch.setattr("tenacity.nap.time", type("Hasty", (), {"sleep": lambda _seconds: None}))
    discord.discord.deny("attach_files")
    [failure] = rehearse(discord)[1]
    assert "attach" in failure
    assert left_in(discord) == []


def test_a_refused_thread_leaves_no_first_card(rehearse, discord):
    discord.discord.deny("create_public_threads")
    [failure] = rehearse(discord)[1]
    assert "Create Public Threads" in failure
    assert left_in(discord) == []


def test_a_channel_that_the_bot_cannot_see_is_one_failure(rehearse, slack, discord):
    assert "/invite" in "".join(rehearse(slack, "C99999")[1])
    [failure] = rehearse(discord, "12345")[1]
    assert "can view" in failure


def test_ctrl_c_still_cleans_up(rehearse, slack):
    def interrupt():
        raise KeyboardInterrupt

    rehearse(slack, look=interrupt, status=130)
    assert slack.slack.posts
    assert slack.channel.messages == {}


@pytest.mark.parametrize(("channel", "fix"), [("#general", "link"), ("C0123", "SLACK_BOT_TOKEN")])
def test_a_bad_channel_is_refused_before_any_check(channel, fix):
    result = clarify("doctor", "--channel", channel, env={})
    assert (result.exit_code, result.stdout) == (2, "")
    assert fix in result.stderr
