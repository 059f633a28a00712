"""What keeps a channel's work its own, through the real adapters."""

from tests.conversations.conftest import open_chat
from tests.rig import wait_until
from tests.standins.github_issues import GitHubStandIn
from workers.backup.copying import back_up, restore

REQUEST = "add notifications for failed payments"


def test_a_click_from_another_channel_is_refused(slack):
    slack.start(f"--vote {REQUEST}")
    click = slack.click_payload("1b", by="eve")
    click["channel"] = {"id": slack.slack.channel(members={"UBOT"}).id}
    slack.deliver(click)
    assert slack.rig.session.asked[1].ballots == {}


def test_a_change_of_settings_is_announced_in_the_channel(slack):
    slack.start("--settings vote=on", by="bob")
    posted = str([message["blocks"] for message in slack.channel.top_level()])
    assert "bob changed this channel's settings: vote=on" in posted


def test_forget_reaches_the_other_sessions(slack):
    slack.start(REQUEST)
    slack.say("1: the quokka merger team\n2a 3a")
    first = slack.thread
    slack.start("show failed payments on the dashboard", by="bob")
    assert "quokka" in slack.rig.session.model_dump_json()
    slack.peer.thread = first
    slack.say("forget")
    [other] = slack.rig.sessions()
    assert "quokka" not in other.model_dump_json()


def test_a_record_goes_to_the_repository_on_its_button(tmp_path):
    with GitHubStandIn() as github:
        env = github.env | {"CLARIFY_GITHUB_REPOS": "acme/shop,acme/public"}
        with open_chat("slack", tmp_path, env) as chat:
            chat.start("--project acme/shop")
            chat.start(f"--quick {REQUEST}")
            thread = chat.thread
            controls = chat.rig.session.cards["v1"].sections[-1].controls
            assert controls[0].label == "Send to acme/shop"
            chat.start("--project acme/public", by="bob")
            chat.peer.thread = thread
            chat.click("send github")
    assert ["acme/shop" in issue["html_url"] for issue in github.issues] == [True]


def test_a_restore_takes_up_the_result_that_was_posted_after_the_backup(tmp_path, redis_server):
    with open_chat("slack", tmp_path, {"REDIS_URL": redis_server.url}) as chat:
        rig = chat.rig
        chat.start(f"--vote {REQUEST}")
        chat.say("1a 2a 3a", by="bob")
        back_up(rig.settings, tmp_path / "nightly")
        for name in ("cy", "dee"):
            chat.say("1b 2a 3a", by=name)
        chat.say("close")
        decided, thread = rig.session.artifact, chat.messages()
        rig.store.redis.flushall()
        restore(rig.settings, tmp_path / "nightly")
        wait_until(lambda: rig.session.status == "finished")
        rig.settle()
        assert (rig.session.artifact, chat.messages()) == (decided, thread)
