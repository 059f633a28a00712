"""The result in the thread: a spec that fails, and a change made from the card."""

from tests.standins.model import Fault

REQUEST = "add notifications for failed payments"


def test_retry_writes_the_spec_after_the_decisions_were_delivered(slack):
    slack.model.always("spec", Fault.blocked())
    slack.start(REQUEST)
    slack.say("1b 2a 3a")
    assert slack.choices == ["Beta", "Postgres", "At once"]
    assert "MUST" not in slack.text
    slack.model.always("spec", {})
    slack.click("retry")
    assert "Rollout MUST be: Beta" in slack.text


def test_a_decision_is_changed_from_the_menu_with_its_reason(team_chat):
    team_chat.start(REQUEST)
    team_chat.say("accept")
    team_chat.choose("amend", ["D-002:"])
    team_chat.fill("we run no database")
    team_chat.say("4c")
    assert "Postgres → Files" in team_chat.text
    assert "we run no database" in team_chat.text
