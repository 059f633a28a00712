"""Whole sessions that run into what is peculiar to Slack."""

import json

import pytest

from tests.peers.slack import SlackPeer
from tests.rig import Rig
from tests.standins.slack_blocks import shown
from tests.standins.slack_workspace import BOT_USER

REQUEST = "add notifications for failed payments"


@pytest.fixture
def peer(request):
    with SlackPeer(socket_mode=getattr(request, "param", False)) as peer:
        yield peer


@pytest.fixture(autouse=True)
def rig(peer, tmp_path):
    with Rig(tmp_path, peer.env) as rig:
        peer.connect(rig)
        yield rig
        peer.disconnect()


def choices(peer):
    (artifact,) = (text for name, text in peer.files().items() if name.endswith(".json"))
    return [decision["choice"] for decision in json.loads(artifact)["data"]["decisions"]]


def asked_of_the_model(rig):
    return repr(rig.model.calls)


@pytest.mark.parametrize("peer", [False, True], ids=["http", "socket"], indirect=True)
def test_clicks_forms_typing_and_edits_all_count(peer):
    peer.channel.members.remove(BOT_USER)
    peer.start(REQUEST)
    peer.edit(peer.say("1a"), "1b")
    peer.click("2:")
    peer.fill("In the ledger")
    peer.click("3c")
    assert choices(peer) == ["Beta", "In the ledger", "Daily"]
    assert "3c" not in peer.controls()


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_mention_starts_one_session_and_is_not_also_an_answer(peer, rig, in_thread):
    thread = peer.say("Payments keep failing", by="bob")["ts"] if in_thread else ""
    ann = peer.person("ann").id
    _, events = peer.payloads.message(peer.channel, ann, f"@clarify {REQUEST}", thread)
    peer.deliver(events[0])
    peer.follow()
    before = (peer.messages(), asked_of_the_model(rig))
    peer.deliver(events[1])
    peer.deliver(*events, retry=1)
    assert (peer.messages(), asked_of_the_model(rig)) == before
    assert len(rig.sessions()) == 1


def test_a_mention_gets_one_reply(peer):
    peer.say("help", to_bot=True)
    assert len(peer.private("ann")) == 1


def test_a_mention_in_a_thread_reads_it_first(peer, rig):
    peer.thread = peer.say("The invoice export times out", by="bob")["ts"]
    peer.say("fix that for large customers", to_bot=True)
    assert "The invoice export times out" in asked_of_the_model(rig)
    assert "1a" in peer.controls()


def test_clarify_this_asks_under_the_message(peer):
    message = peer.say(REQUEST, by="bob")
    peer.deliver(peer.payloads.shortcut(peer.channel, peer.person("ann").id, message))
    peer.thread = message["ts"]
    peer.say("1a 2a 3a")
    assert choices(peer) == ["Staff", "Postgres", "At once"]


def test_a_file_comes_through_the_form(peer, rig):
    peer.start("")
    peer.fill("", files={"spec.md": b"# Refunds\nRefunds must settle within nine days."})
    assert "settle within nine days" in asked_of_the_model(rig)
    assert "1a" in peer.controls()


def test_each_direct_message_has_its_own_thread(peer):
    peer.channel = peer.slack.direct_channel(peer.person("ann").id)
    threads = []
    for request in (REQUEST, "export invoices as spreadsheets"):
        peer.thread = ""
        peer.say(request)
        peer.follow()
        threads.append(peer.thread)
    for thread, answer, first in zip(threads, ("1a", "1b"), ("Staff", "Beta"), strict=True):
        peer.thread = thread
        peer.say(f"{answer} 2a 3a")
        assert choices(peer)[0] == first


@pytest.mark.parametrize("kind", ["private_channel", "im"])
def test_where_the_bot_cannot_go_the_starter_is_told_once(peer, kind):
    peer.channel = peer.slack.channel(kind, {peer.person("ann").id})
    peer.start(REQUEST)
    (apology,) = peer.private("ann")
    assert "/invite" in apology


def test_a_deleted_thread_is_reported_to_the_starter(peer):
    peer.say(REQUEST, to_bot=True)
    peer.follow()
    click = peer.click_payload("accept")
    peer.channel.delete_thread(peer.thread)
    peer.deliver(click)
    assert any("thread was deleted" in text for text in peer.private("ann"))


def test_a_lost_reply_and_a_refused_upload_cost_nothing(peer):
    peer.slack.fail("chat.postMessage", "lost")
    peer.slack.fail("files.getUploadURLExternal", "file_uploads_disabled")
    peer.start(REQUEST)
    peer.say("accept")
    assert len(peer.channel.top_level()) == 1
    assert len(set(peer.messages())) == len(peer.messages())
    assert '"skill": "clarify"' in "".join(peer.messages())


def test_home_shows_what_waits_until_the_person_leaves_the_channel(peer):
    peer.start(REQUEST)
    ann = peer.person("ann").id
    opened = {"type": "app_home_opened", "user": ann, "tab": "home"}
    peer.deliver(peer.payloads.event(opened))
    assert REQUEST in shown(peer.slack.homes[ann]["blocks"])
    peer.channel.members.remove(ann)
    peer.deliver(peer.payloads.event(opened))
    assert REQUEST not in shown(peer.slack.homes[ann]["blocks"])
