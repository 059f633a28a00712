"""How little a session leaves in its thread, and the sign that the model is at work."""

import re

import pytest

from tests.conversations.conftest import open_chat
from tests.picture.session import LONG_VOTE, replay
from tests.rig import wait_until
from tests.standins.slack_blocks import shown

REQUEST = "add notifications for failed payments"


def words(messages):
    return len(re.findall(r"\S*\w\S*", "\n".join(messages)))


@pytest.mark.parametrize(("voters", "released_words"), [(["ann"], 86), (["ann", "bob", "cy"], 109)])
def test_one_round_leaves_four_messages_and_half_the_words(team_chat, voters, released_words):
    """The released figures are from the same sessions on Slack, at adbd6c0."""
    for name in voters:
        team_chat.person(name)
    team_chat.start(f"--with @bob @cy {REQUEST}" if voters[1:] else REQUEST)
    for name, answer in zip(voters, ("1a 2a 3a", "1a 2a 3b", "1b 2a 3b"), strict=False):
        team_chat.say(answer, by=name)
    *above, result = team_chat.messages()
    assert result.startswith("Clarified")
    assert len(above) < 4
    assert words(above) <= released_words / 2


@pytest.mark.parametrize(
    ("questions", "voters", "released_open", "released_above"),
    [(3, 1, 236, 112), (3, 3, 272, 148), (5, 1, 361, 159), (5, 3, 405, 224)],
)
def test_a_wordy_round_shows_half_the_words_while_open_too(
    slack, questions, voters, released_open, released_above
):
    """The released figures are from questions with as many words, and these answers, at adbd6c0."""
    slack.model.script("decisions", {"questions": LONG_VOTE[:questions]})
    *others, last = ["ann", "bob", "cy"][:voters]
    for name in (*others, last):
        slack.person(name)
    slack.start(
        "--with @bob @cy " * bool(others) + "move our code changes to peer-review approvals"
    )
    answers = " ".join(f"{number + 1}a" for number in range(questions))
    for name in others:
        slack.say(answers, by=name)
    assert words(slack.messages()) <= released_open / 2
    slack.say(answers, by=last)
    *above, result = slack.messages()
    assert result.startswith("Clarified")
    assert len(above) < 4
    assert words(above) <= released_above / 2


def test_confirmations_add_no_message_where_they_cannot_be_private(tmp_path):
    with open_chat("discord", tmp_path) as chat:
        for name in ("ann", "bob"):
            chat.person(name)
        chat.start(f"--with @bob {REQUEST}")
        chat.say("1b", by="bob")
        chat.say("deadline 2d")
        chat.say("enough")
        _first, round_ = chat.messages()
        assert ("b) Beta · bob" in round_, "Last round" in round_) == (True, True)
        assert chat.private("ann") + chat.private("bob") == []

        chat.say("deadline 3d", to_bot=True)
        assert "The deadline is now" in chat.private("ann")[-1]
        chat.model.script("prose", {"commands": ["deadline 4d"]})
        chat.say("could you give us another day", to_bot=True)
        assert "The deadline is now" in chat.messages()[-1]


def test_a_noted_requirement_is_struck_from_the_rounds_card(team_chat):
    team_chat.start(REQUEST)
    team_chat.model.script("prose", {"requirements": [{"message": 1, "quote": "never by SMS"}]})
    team_chat.say("hard requirement: never by SMS", by="sam")
    team_chat.choose("strike", ["P1"])
    first, round_ = team_chat.messages()
    assert ("Struck: never by SMS" in first, "SMS" in round_) == (True, False)
    team_chat.click("accept")
    assert team_chat.artifact["data"]["constraints"] == []


def test_a_control_in_the_menu_works(team_chat):
    team_chat.start(REQUEST)
    team_chat.click("1:")
    team_chat.fill("Only the finance team")
    team_chat.click("accept")
    assert team_chat.choices[0] == "Only the finance team"


def test_slack_shows_its_status_while_the_model_works(slack):
    def once_shown(_call):
        wait_until(lambda: slack.slack.called("assistant.threads.setStatus"), "the status")
        return {}

    slack.model.script("decisions", once_shown)
    slack.start(REQUEST)
    status = slack.slack.called("assistant.threads.setStatus")[0].arguments
    assert (status["thread_ts"], status["status"]) == (slack.thread, "is thinking…")


def test_discord_shows_typing_while_the_model_works(tmp_path):
    with open_chat("discord", tmp_path) as chat:
        events = []
        chat.backend.subscribers.append(lambda event, _payload: events.append(event))
        chat.model.script(
            "decisions", lambda _call: wait_until(lambda: "TYPING_START" in events, "typing") and {}
        )
        chat.start(REQUEST)
        assert "TYPING_START" in events


def test_the_session_in_the_readme_still_replays(slack):
    during, after = replay(slack)
    assert "b) Alert and keep serving · Bo" in shown(during[1])
    assert "✓ Spending limit: Alert and keep serving" in shown(after[0])
