"""From a GitHub issue to a session, and back."""

import pytest

from tests.conversations.conftest import open_chat
from tests.standins.github_issues import GitHubStandIn

LINK = "https://github.com/acme/shop/issues/1"


@pytest.fixture
def github():
    with GitHubStandIn() as github:
        github.add("Notify failed payments", "Nobody hears when a card is declined.")
        github.comment(1, "Finance wants a daily digest.")
        yield github


@pytest.mark.parametrize("platform", ["slack", "discord"])
def test_an_issue_is_the_request_and_gets_one_comment_and_a_pull_request(
    platform, github, tmp_path
):
    with open_chat(platform, tmp_path, github.env) as chat:
        chat.start(LINK)
        assert "card is declined" in chat.prompt("gate")
        assert "Comment by dee:\nFinance wants" in chat.prompt("gate")
        assert "Notify failed payments" in chat.messages()[0]
        chat.say("accept")
        assert {request.method for request in github.requests} == {"GET"}
        chat.click("send github")
        assert "Postgres" in github.comments[1]["body"]
        chat.say("amend D-002")
        chat.say("4c")
        assert (len(github.issues), len(github.comments)) == (1, 2)
        assert "Storage: Files" in github.comments[1]["body"]
        chat.click("send pull-request")
        assert github.pulls[0]["body"].startswith("Refs #1\n")
        assert github.pulls[0]["html_url"] in chat.text


def test_no_request_is_made_for_a_guest_or_another_repository(github, tmp_path):
    with open_chat("slack", tmp_path, github.env) as chat:
        chat.start("fix https://github.com/acme/secret/issues/1")
        assert "I may not read acme/secret" in chat.text
        assert "github.com/acme/secret/issues/1" in chat.prompt("gate")
        assert not chat.rig.session.options.destinations
        chat.slack.user("gus", is_restricted=True)
        chat.start(LINK, by="gus")
        assert "Guests" in chat.text
        assert not chat.rig.session.options.destinations
        assert github.requests == []
