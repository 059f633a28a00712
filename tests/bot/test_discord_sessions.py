"""Whole sessions, through the traps that only Discord has."""

import json
from contextlib import contextmanager

import pytest

from tests.peers.discord import DiscordPeer, text_of
from tests.rig import Rig, wait_until

REQUEST = "add notifications for failed payments"


@contextmanager
def running(folder, **options):
    with DiscordPeer(**options) as peer, Rig(folder, peer.env) as rig:
        peer.connect(rig)
        yield peer, rig


@pytest.fixture
def clarify(tmp_path):
    with running(tmp_path) as both:
        yield both


def choices(peer):
    (artifact,) = (text for name, text in peer.files().items() if name.endswith(".json"))
    return [decision["choice"] for decision in json.loads(artifact)["data"]["decisions"]]


def prompts(rig):
    return "\n".join(map(repr, rig.model.calls))


def test_without_the_intent_forms_buttons_and_mentions_do_everything(tmp_path):
    with running(tmp_path, message_content=False) as (peer, rig):
        peer.start("")
        peer.fill(REQUEST)
        peer.say("1c")
        assert "hides typed messages" in peer.messages()[-1]
        peer.click("1b")
        peer.click("2:")
        peer.connect(rig)
        peer.fill("In the ledger")
        peer.say("3c", to_bot=True)
        assert choices(peer) == ["Beta", "In the ledger", "Daily"]
        assert "1b" not in peer.controls()


def test_an_edited_answer_counts_in_a_thread_that_was_archived(clarify):
    peer, _rig = clarify
    peer.start(REQUEST)
    answer = peer.say("1a")
    peer.discord.archive(peer.thread)
    peer.edit(answer, "**1c**")
    peer.say("2a 3a")
    assert choices(peer) == ["All", "Postgres", "At once"]


def test_a_session_in_direct_messages(clarify):
    peer, _rig = clarify
    ann = peer.member("ann").user
    peer.do(ann.send_dm, REQUEST)
    peer.thread = ann.dm_channel.id
    peer.do(ann.click, ann.dm_channel.last_message, label="1b")
    peer.do(ann.send_dm, "2b 3b")
    assert choices(peer) == ["Beta", "Redis", "Hourly"]


def test_a_mention_in_a_thread_reads_it_and_stays_in_it(clarify):
    peer, rig = clarify
    ann = peer.member("ann")
    peer.thread = peer.do(peer.backend.create_thread, peer.channel.id, "Billing", ann.id).id
    peer.say("the Zanzibar invoices bounce", by="bob")
    peer.say("add notifications for that", to_bot=True)
    assert "Zanzibar" in prompts(rig)
    peer.say("1a 2a 3a")
    assert len(choices(peer)) == 3
    assert len(peer.channel.threads) == 1


def test_clarify_this_reads_the_messages_files(clarify):
    peer, rig = clarify
    files = [("spec.md", b"# Refunds\n\nRefunds must reach Zanzibar within a day.\n")]
    target = peer.do(peer.member("bob").send, peer.channel, REQUEST, attachments=files)
    peer.do(peer.member("ann").context_menu, peer.channel, "Clarify this", target)
    peer.follow()
    assert "Zanzibar" in prompts(rig)
    assert "1a" in peer.controls()


def test_lost_replies_and_limits_repeat_nothing(clarify):
    peer, _rig = clarify
    peer.discord.fail("lost", "POST", "*/threads")
    peer.discord.fail("lost", "POST", "*/messages", skip=1)
    peer.discord.fail("429", "PATCH")
    peer.start(REQUEST)
    peer.say("1a 2a 3a")
    assert len(choices(peer)) == 3
    assert len(peer.messages()) == len(set(peer.messages()))
    assert len(peer.channel.threads) == 1


def test_the_starter_is_told_when_the_thread_cannot_be_opened(clarify):
    peer, _rig = clarify
    peer.discord.refuse("POST", "*/threads", 400, 160006, times=9)
    peer.start(REQUEST)
    (told,) = wait_until(lambda: peer.private("ann"))
    assert "too many active threads" in told


def test_what_a_blind_voter_wrote_in_a_form_is_shown_to_them_alone(clarify):
    peer, rig = clarify
    peer.start(f"--blind --with @bob @cy {REQUEST}")
    rig.model.script("prose", {"answers": [{"number": 1, "letters": ["b"]}]})
    peer.click("", by="bob")
    peer.fill("I would start with the beta group", by="bob")
    readings = [each for each in peer._all() if "Understood" in text_of(each.components)]
    assert [each.is_ephemeral for each in readings] == [True]
    assert "Understood" in peer.private("bob")[-1]
