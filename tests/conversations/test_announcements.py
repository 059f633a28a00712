"""What a channel sees when its project changes."""

import time

from core.state.channel import Change
from tests.conversations.conftest import open_chat
from tests.peers.discord import text_of
from tests.standins.github_repo import GitHubRepo
from workers.store import changes


def everything(chat):
    if hasattr(chat.peer, "slack"):
        return [str(message["blocks"]) for message in chat.peer.channel.top_level()]
    return [text_of(message.components) for message in chat.peer._all()]


def test_discord_hears_of_a_repository_in_one_message_with_no_thread(tmp_path):
    with GitHubRepo("acme/shop", {"package.json": '{"dependencies": {"react": "18"}}'}) as github:
        env = {"GITHUB_API_URL": github.url, "CLARIFY_GITHUB_REPOS": "acme/shop"}
        with open_chat("discord", tmp_path, env) as chat:
            chat.start("--project acme/shop")
            (posted,) = (text for text in everything(chat) if "project is set" in text)
            assert "Everyone in this channel will see questions drawn from its code." in posted
            assert "React" in posted
            assert not chat.peer._threads()


def test_an_announcement_whose_receipt_was_lost_is_not_posted_again(team_chat):
    change = Change(id="0123456789ab", by="ann", at=time.time(), language="en", news=("Hark.",))
    store = team_chat.rig.store
    team_chat.start("--project a shop")
    (place,) = store.channels()
    for tries in (0, 1):
        changes.submit(store, place, change.but(tries=tries))
        team_chat.rig.settle()
    assert str(everything(team_chat)).count("Hark.") == 1
