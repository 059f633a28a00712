"""What people type, edit and delete while no listener is connected."""

from types import SimpleNamespace

import pytest
from discord.utils import snowflake_time

from tests.bot.test_discord_sessions import REQUEST, choices, running
from workers.jobs.catch_up import catch_up


@pytest.fixture
def vote(tmp_path):
    with running(tmp_path) as (peer, rig):
        peer.start(f"--vote {REQUEST}")
        yield peer, rig


def votes(rig):
    session = rig.session
    ballots = session.asked[1].ballots.values()
    return {session.people[each.person]: "".join(each.picks) for each in ballots if each.picks}


def test_new_edited_and_deleted_answers_are_read_once_on_reconnecting(vote):
    peer, rig = vote
    edited, deleted = peer.say("1a", by="bob"), peer.say("1a", by="cy")
    root = next(each for each in peer.channel.history() if each.components)
    peer.do(peer.member("fay").send, peer.channel, "1c", reply_to=root)
    peer.say("status")
    peer.disconnect()
    peer.edit(edited, "~~1a~~ 1b")
    peer.delete(deleted)
    peer.edit(peer.say("1a", by="dee"), "1c")
    peer.do(peer.member("gus").send, peer.channel, "1b", reply_to=root)
    paste = [("message.txt", b"1b")]
    peer.do(peer.member("eve").send, peer.handle(peer.thread), attachments=paste)
    peer.discord.fail("5xx", "GET", "/channels/*/messages")
    peer.connect(rig)
    rig.settle()
    assert votes(rig) == {"bob": "b", "dee": "c", "eve": "b", "fay": "c", "gus": "b"}
    # Nothing is left over, so this does not depend on the short memory of event ids.
    assert rig.runtime.courier("discord").missed(rig.session, str(peer.thread)) == []


def test_a_live_message_waits_for_the_missed_ones(vote):
    peer, rig = vote
    peer.say("1a 2a 3a")
    peer.disconnect()
    for name in ("bob", "cy"):
        peer.say("1b 2b 3b", by=name)
    peer.connect(_without_store(rig))
    listener, ann = peer.discord.world.bot, peer.member("ann")
    peer.discord.fail("429", "GET", "/channels/*/messages", seconds=0.2)

    def reconnect_and_close():
        listener._runtime = rig.runtime
        listener.dispatch("connect")
        peer.backend.create_message(peer.thread, ann.id, "close")

    peer.do(reconnect_and_close)
    assert choices(peer)[0] == "Beta"


def test_a_worker_catches_up_without_a_listener_and_not_before_the_record_begins(vote):
    peer, rig = vote
    peer.disconnect()
    peer.say("1a", by="bob")
    old = max(peer.backend.messages[peer.thread])
    peer.say("1b", by="cy")
    peer.say("--project other", to_bot=True)
    session = rig.session
    session.heard_since = snowflake_time(old).timestamp()
    catch_up(rig.runtime, session)
    assert (votes(rig), len(rig.session.heard)) == ({"cy": "b"}, 1)


def _without_store(rig):
    """A listener that has not yet looked at what it missed."""
    return SimpleNamespace(desk=rig.desk, settle=rig.settle)


@pytest.fixture
def two_sessions(tmp_path):
    """Ann's is finished, and Bob's is open in the same thread."""
    with running(tmp_path) as (peer, rig):
        peer.start(REQUEST)
        peer.say("1a 2a 3a")
        first = rig.session.ref
        peer.say("--vote export the invoices", by="bob", to_bot=True)
        store = rig.runtime.store
        second = store.in_thread(peer.place, str(peer.thread))
        assert store.load(second).follows == store.load(first).id
        yield peer, rig, lambda: store.load(first), lambda: store.load(second)


@pytest.mark.parametrize(("connected", "forgotten"), [(True, True), (False, False)])
def test_an_answer_to_an_earlier_session_is_no_vote_in_the_next(two_sessions, connected, forgotten):
    peer, rig, first, second = two_sessions
    peer.say("amend D-001")
    if not connected:
        peer.disconnect()
    peer.say("b")
    if not connected:
        peer.connect(rig)
        rig.settle()
    assert first().artifact.data.decisions[0].choice == "Beta"
    if forgotten:
        peer.say("forget")
        assert first() is None
    shown = peer.messages()
    peer.connect(rig)
    catch_up(rig.runtime, second())
    rig.settle()
    assert (list(second().people.values()), peer.messages()) == (["bob"], shown)


def test_an_edit_stays_with_the_session_that_heard_the_message(two_sessions):
    peer, _rig, _first, second = two_sessions
    answer = peer.say("1a")
    peer.say("amend D-001")
    peer.edit(answer, "1b")
    assert [ballot.picks for ballot in second().asked[1].ballots.values()] == [("b",)]
