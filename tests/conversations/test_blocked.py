"""Slack refuses for a while, and then relents. Nobody has to do anything."""

import pytest

from tests.conversations.conftest import open_chat
from tests.rig import wait_until


@pytest.mark.parametrize("refusal", ["token_revoked", "team_added_to_org"])
def test_the_result_follows_once_slack_takes_it(tmp_path, monkeypatch, refusal):
    monkeypatch.setattr("workers.store.backoff.BLOCKED_GAP", 0.1)
    with open_chat("slack", tmp_path, {}) as chat:
        chat.start("add notifications for failed payments")
        chat.slack.fail("chat.postMessage", refusal, times=2, after=1)
        chat.say("1a 2a 3a")
        wait_until(lambda: not chat.rig.session.undelivered(), "the result")
        assert len(chat.artifact["data"]["decisions"]) == 3
        assert not any("could not post" in message for message in chat.messages())
