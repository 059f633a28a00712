"""What the operator's token can read stays out of Slack channels that outsiders can see."""

import pytest

from tests.conversations.conftest import open_chat
from tests.standins.github_issues import GitHubStandIn
from tests.standins.github_repo import GitHubRepo

REQUEST = "retry failed charges"
FILES = {"package.json": '{"dependencies": {"react": "19"}}', "charge.js": "retryCharge(43)"}
WHY = "can see this channel"


@pytest.fixture
def github():
    with GitHubRepo("acme/shop", FILES) as github:
        yield github


@pytest.fixture
def chat(github, tmp_path):
    env = {"GITHUB_API_URL": github.url, "CLARIFY_GITHUB_REPOS": "acme/shop"}
    with open_chat("slack", tmp_path, env) as chat:
        yield chat


def admit_a_guest(chat):
    chat.channel.members.add(chat.slack.user("gus", is_restricted=True))


def prompts(chat, since=0):
    assert chat.model.calls[since:]
    return "\n".join(call.prompt for call in chat.model.calls[since:])


def test_a_members_session_reads_nothing_before_a_guest_and_says_why(chat, github):
    admit_a_guest(chat)
    chat.start("--project acme/shop")
    assert WHY in chat.text
    assert "drawn from its code" not in chat.text
    chat.start(REQUEST)
    assert "acme/shop: Guests or people from other organisations" in chat.text
    chat.say("accept")
    assert chat.artifact
    assert github.requests == []


def test_the_operator_can_allow_a_channel(chat):
    admit_a_guest(chat)
    chat.rig.settings.__dict__["clarify_guest_channels"] = (chat.channel.id,)
    chat.start("--project acme/shop")
    chat.start(REQUEST)
    assert "retryCharge" in chat.prompt("gate")
    assert WHY not in chat.text


@pytest.mark.parametrize("said", ["accept", "what does charge.js do?"])
def test_a_guest_who_joins_midway_ends_the_use_of_the_code(chat, said):
    chat.start("--project acme/shop")
    chat.start(REQUEST)
    assert "retryCharge" in prompts(chat)
    admit_a_guest(chat)
    before = len(chat.model.calls)
    chat.say(said, to_bot=True)
    chat.say("accept")
    assert chat.text.count("I am going on without acme/shop") == 1
    assert "retryCharge" not in prompts(chat, before)
    assert chat.artifact
    assert "React" not in prompts(chat, before) + "".join(chat.files().values())


def test_while_slack_will_not_say_who_is_there_the_code_is_not_used(chat):
    chat.start("--project acme/shop")
    chat.start(REQUEST)
    before = len(chat.model.calls)
    chat.slack.fail("conversations.info", "missing_scope")
    chat.say("accept")
    assert "could not find out who can see" in chat.text
    assert len(chat.model.calls) == before
    chat.say("retry")
    assert "React" in "".join(chat.files().values())
    chat.slack.fail("conversations.info", "missing_scope")
    before = len(chat.model.calls)
    chat.start(REQUEST)
    assert "acme/shop: I could not find out" in chat.text
    assert "retryCharge" not in prompts(chat, before)


def test_an_issue_is_withheld_as_the_code_is(tmp_path):
    link = "https://github.com/acme/shop/issues/1"
    with GitHubStandIn() as github, open_chat("slack", tmp_path, github.env) as chat:
        github.add("Notify failed payments", "Nobody hears of a decline. Initech may leave.")
        chat.start(link)
        assert "Initech" in prompts(chat)
        admit_a_guest(chat)
        before, fetched = len(chat.model.calls), len(github.requests)
        chat.say("accept")
        assert "without acme/shop#1" in chat.text
        assert "Initech" not in "".join(chat.files().values())
        assert chat.artifact
        chat.start(f"fix {link}")
        assert WHY in chat.text
        assert "Initech" not in prompts(chat, before)
        assert len(github.requests) == fetched
