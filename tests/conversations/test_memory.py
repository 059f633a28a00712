"""Decisions that outlive their thread."""

import json

import pytest

from core.state.options import DAY
from tests.conversations.conftest import open_chat
from tests.core.table import Table
from tests.standins.github_issues import GitHubStandIn
from tests.standins.http import Response
from tests.standins.replies import point, section
from tests.standins.webhook import WebhookStandIn
from workers.store.decision_log import search

FIRST = "add notifications for failed payments"


def decide(chat):
    """Finish a session; returns the full name of its decision for Postgres."""
    chat.start(FIRST)
    chat.say("1a 2a because we run it already\n3a")
    return f"{chat.artifact['data']['session_id']}/D-002"


def test_a_decision_is_relied_on_and_later_superseded(chat):
    name = decide(chat)
    first = chat.rig.session

    chat.model.script("precedents", {"relied_on": [name]})
    chat.start("--gate notifications for refunded payments")
    assert "Storage: Postgres" in section(chat.prompt("gate"), "earlier_decisions")
    assert "I will not ask again" in chat.text
    assert [old.name for old in chat.rig.session.artifact.data.relied_on] == [name]

    chat.model.script("precedents", {"contradictions": [{"earlier": name, "instead": "Kafka"}]})
    chat.start("move payment notifications to Kafka")
    assert "Keep that, or supersede it?" in chat.text
    chat.say("1b")
    chat.say("accept")
    last = chat.rig.session
    [successor] = [made for made in last.artifact.data.decisions if made.supersedes == name]
    old = chat.rig.store.load(first.ref).artifact.data.decisions[1]
    assert (old.choice, old.superseded_by) == ("Postgres", f"{last.id}/{successor.id}")

    chat.start("--gate payment notifications by Postgres")
    assert name not in chat.prompt("gate")


@pytest.mark.parametrize(
    ("reply", "choice", "supersedes"), [("4a", "Postgres", False), ("4b", "Redis", True)]
)
def test_an_answer_that_contradicts_is_kept_or_superseded(slack, reply, choice, supersedes):
    name = decide(slack)
    slack.start("notifications for late payments")
    found = {"earlier": name, "instead": "Redis", "decision": "D-002"}
    slack.model.always("precedents", {"contradictions": [found]})
    slack.say("1a 2b 3a")
    slack.say(reply)
    storage = slack.artifact["data"]["decisions"][1]
    assert (storage["choice"], bool(storage["supersedes"])) == (choice, supersedes)
    assert len(slack.choices) == 3


def test_search_answers_without_a_model_and_within_the_channel(slack):
    name = decide(slack)
    calls = len(slack.model.calls)
    slack.start("--search postgres", by="bob")
    for shown in ("Storage: Postgres", "we run it already", "ann", name):
        assert shown in slack.private("bob")[-1]
    assert len(slack.model.calls) == calls
    for elsewhere in (slack.place.but(channel="C999"), slack.place.but(workspace="T999")):
        assert search(slack.rig.store.redis, elsewhere, "postgres", 5) == []


@pytest.mark.parametrize("words", ["邮件", "支付失败", "信"])
def test_chinese_words_are_found(slack, words):
    question = point(
        "渠道", "支付失败后应该通过哪种渠道提醒用户？", "电子邮件和短信", "电话", kind="ambiguity"
    )
    slack.model.script("decisions", {"questions": [question]})
    slack.start("为支付失败添加通知")
    slack.say("问题1选a")
    slack.start(f"--search {words}")
    assert "电子邮件和短信" in slack.private("ann")[-1]


def test_list_and_home_show_who_is_waited_for(slack):
    slack.start(f"--with @bob @cy {FIRST}")
    slack.say("1a 2a 3a", by="bob")
    slack.start("list", by="dee")
    assert "Waiting for ann, cy." in slack.private("dee")[-1]

    def home(name, visible):
        return slack.rig.desk.home(slack.place.scope, slack.person(name).id, lambda _: visible).text

    assert "at launch" in home("cy", visible=True)
    assert FIRST not in home("cy", visible=False)
    assert FIRST not in home("bob", visible=True)


def test_resume_asks_which_of_several(slack):
    for request in (FIRST, "add dark mode"):
        slack.start(request)
        slack.say("stop")
    slack.start("resume")
    assert "Which session" in slack.private("ann")[-1]
    assert {session.status for session in slack.rig.sessions()} == {"stopped"}


def test_amend_issues_a_new_version_and_keeps_the_old_choice(chat):
    decide(chat)
    chat.say("amend D-002")
    chat.say("4c because it is cheaper")
    data = chat.artifact["data"]
    assert (data["version"], chat.choices) == (2, ["Staff", "Files", "At once"])
    (was,) = data["decisions"][1]["history"]
    assert (was["choice"], was["decided_by"]) == ("Postgres", "ann")
    assert was["reasoning"] == "we run it already"
    [found] = search(chat.rig.store.redis, chat.place, "postgres", 5)
    assert (found.choice, found.rejected[0].label) == ("Files", "Postgres")


def test_forget_leaves_nothing(tmp_path, store_env):
    with open_chat("slack", tmp_path, store_env) as chat:
        decide(chat)
        chat.say("forget", by="bob")
        assert chat.rig.sessions()
        chat.say("forget")
        assert "Forgotten" in chat.text
        redis = chat.rig.store.redis
        kept = [key for key in redis.keys("clarify:*") if redis.ttl(key) == -1]
        assert set(kept) <= {b"clarify:metrics", b"clarify:workers", b"clarify:slack:T1:deleted"}


def test_only_an_unfinished_session_expires():
    idle, done = Table().start(FIRST), Table().start(f"--quick {FIRST}")
    idle.wait(29 * DAY)
    idle.say("1a")
    idle.wait(29 * DAY)
    assert idle.session.status == "active"
    for table in (idle, done):
        table.wait(31 * DAY)
    assert (idle.session.status, done.session.status) == ("closed", "finished")
    assert "expired after 30 idle days" in idle.last


def test_an_abandoned_amendment_leaves_the_record():
    table = Table().start(FIRST)
    table.say("accept")
    table.say("amend 1")
    table.wait(31 * DAY)
    assert table.finished
    assert table.choices[0] == "Staff"


def test_the_final_card_exports_without_a_model(chat):
    decide(chat)
    calls = len(chat.model.calls)
    chat.choose("export", ["csv"])
    assert "Postgres" in chat.files()[f"clarify-{chat.artifact['slug']}.csv"]
    assert len(chat.model.calls) == calls


def test_a_github_issue_is_opened_once_and_only_by_the_decider(tmp_path):
    with GitHubStandIn() as github, open_chat("slack", tmp_path, github.env) as chat:
        repository = github.env["CLARIFY_GITHUB_REPOS"]
        chat.start(f"--project {repository}")
        decide(chat)
        chat.click("send github", by="bob")
        assert github.issues == []
        github.lose_reply()
        chat.click("send github")
        chat.click("send github")
        assert len(github.issues) == 1
        assert "Sent to acme/shop." in chat.text


def test_a_webhook_is_retried_and_a_final_failure_is_reported(tmp_path):
    with WebhookStandIn() as hook:
        env = {"CLARIFY_WEBHOOKS": json.loads(hook.env["CLARIFY_WEBHOOKS"])}
        name = env["CLARIFY_WEBHOOKS"][0]["name"]
        with open_chat("slack", tmp_path, env) as chat:
            chat.model.script("gate", {"destination": name})
            decide(chat)
            assert f"Recommended: send {name}" in chat.text
            hook.fail(Response(403))
            chat.click(f"send {name}")
            assert "403" in chat.text
            hook.fail(Response(503))
            chat.click("retry")
            assert len(hook.received) == 1


def test_a_decision_stands_again_once_its_successor_is_forgotten(slack):
    name = decide(slack)
    slack.model.script("precedents", {"contradictions": [{"earlier": name, "instead": "Kafka"}]})
    slack.start("--gate move payment notifications to Kafka")
    for reply in ("1b", "forget"):
        slack.say(reply)
    slack.start("--gate payment notifications by Postgres")
    assert name in slack.prompt("gate")
