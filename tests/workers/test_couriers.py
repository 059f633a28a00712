"""What every platform's courier must do. A new platform adds a bench."""

from contextlib import closing
from dataclasses import replace

import pytest

from core.cards.parts import ROOT, Button, File, Receipt, note, spans
from tests.peers.discord import DiscordPeer
from tests.peers.slack import SlackPeer
from tests.rig import settings_from
from workers.base.errors import TryLaterError, UndeliverableError
from workers.delivery.base import Address
from workers.delivery.discord.courier import DiscordCourier
from workers.delivery.posting import Sent
from workers.delivery.slack.courier import SlackCourier

FILES = (
    File(name="brief.md", path="", content="# 支付\n"),
    File(name="clarify-x.json", path="", content='{"slug": "x"}'),
)
LONG = 10_000


def card(text, key="round", **fields):
    return note(spans(text)).but(key=key, **fields)


class Bench:
    def __init__(self, peer, courier):
        self.peer, self.courier = peer, courier
        self.address = Address("s1", peer.place, "", "Payments")

    def open(self, root=None, unsure=False):
        receipt = self.post(root or card("Root", ROOT), unsure)
        self.address = replace(self.address, thread=receipt.thread)
        self.peer.follow()
        return self

    def post(self, card, unsure=False):
        return self.courier.post(self.address, card, unsure=unsure)

    def edit(self, card, receipt, step=1):
        return self.courier.edit(self.address, card.but(revision=receipt.revision + step), receipt)

    def count(self, text):
        return "".join(self.peer.messages()).count(text)

    def interrupted(self, call, *arguments):
        with pytest.raises(TryLaterError):
            call(*arguments)
        self.forget()

    def forget(self):
        """Let the platform's own guard against repeats lapse."""


class SlackBench(Bench):
    Peer = SlackPeer

    def __init__(self, peer):
        super().__init__(peer, SlackCourier(settings_from(peer.env)))
        peer.slack.page_size = 2

    def lose(self, what, after=0):
        method = {"post": "chat.postMessage", "edit": "chat.update"}[what]
        self.peer.slack.fail(method, "lost", after=after)

    def refuse_upload(self):
        self.peer.slack.fail("files.getUploadURLExternal", "file_uploads_disabled")

    def edits(self):
        return len(self.peer.slack.edits)

    def uploads(self):
        return len(self.peer.slack.called("files.completeUploadExternal"))

    def delete(self, sent):
        self.peer.channel.delete(sent.id)

    def delete_thread(self):
        self.peer.channel.delete_thread(self.address.thread)


class DiscordBench(Bench):
    Peer = DiscordPeer

    def __init__(self, peer):
        super().__init__(peer, DiscordCourier(peer.discord.settings()))

    def lose(self, what, after=0):
        method, path = {"post": ("POST", "/channels/*/messages"), "edit": ("PATCH", "*")}[what]
        self.peer.discord.fail("lost", method, path, skip=after)

    def refuse_upload(self):
        self.peer.discord.refuse("POST", "/channels/*/messages", 413, 40005, skip=1)

    def forget(self):
        self.peer.discord.pass_time(3600)

    def edits(self):
        return sum(call.method == "PATCH" for call in self.peer.discord.calls)

    def uploads(self):
        stored = self.peer.backend.messages[int(self.address.thread)].values()
        return sum(bool(message.attachments) for message in stored)

    def delete(self, sent):
        self.peer.discord.act(self.peer.backend.delete_message, int(sent.channel), int(sent.id))

    def delete_thread(self):
        self.peer.discord.delete_thread(self.address.thread)


@pytest.fixture(params=[SlackBench, DiscordBench])
def new(request):
    with request.param.Peer() as peer, closing((bench := request.param(peer)).courier):
        yield bench


@pytest.fixture
def bench(new):
    return new.open()


@pytest.mark.parametrize(
    ("entry", "sent"),
    [
        ("17.01 ab12", Sent("17.01", "ab12", pinged=[])),
        ("17.01 ab12 U1 U2", Sent("17.01", "ab12", pinged=["U1", "U2"])),
        ("10/20/3000", Sent("20", "3000", "10", [])),
    ],
)
def test_stored_receipts_keep_their_spelling(entry, sent):
    assert (Sent.parse(entry), str(sent)) == (sent, entry)


@pytest.mark.parametrize("lost", range(3))
def test_a_lost_reply_repeats_nothing(new, lost):
    people = tuple(new.peer.person(f"p{n}") for n in range(52))
    root = card("x" * LONG, ROOT, files=FILES, notify=people)
    new.lose("post", after=lost)
    new.interrupted(new.open, root)
    new.open(root.but(title="Later", revision=1), unsure=True)
    assert (new.count("x"), new.count("Later"), new.uploads()) == (LONG, 1, 1)
    assert sorted(new.peer.pinged()) == sorted(person.name for person in people)
    assert new.peer.files() == {file.name: file.content for file in FILES}


def test_a_retry_brings_an_earlier_revision_up_to_date(bench):
    bench.post(card("x" * 20_000))
    bench.post(card("Short", revision=1), unsure=True)
    assert bench.peer.messages() == ["Root", "Short"]


def test_a_retry_takes_its_own_messages_and_files_and_no_others(bench):
    bench.post(card("First", "v1", files=FILES))
    bench.courier.post(replace(bench.address, session="s2"), card("Other", "v2"), unsure=False)
    for _try in range(2):
        bench.post(card("Second", "v2", files=FILES), unsure=True)
        bench.forget()
    assert (bench.peer.messages(), bench.uploads()) == (["Root", "First", "Other", "Second"], 2)


def test_an_edit_grows_and_shrinks_and_touches_only_what_changed(bench):
    receipt = bench.post(card("x"))
    bench.lose("post")
    bench.interrupted(bench.edit, card("x" * LONG), receipt)
    receipt = bench.edit(card("x" * LONG), receipt)
    assert bench.count("x") == LONG
    edits = bench.edits()
    receipt = bench.edit(card("x" * (LONG - 1) + "y"), receipt)
    assert bench.edits() == edits + 1
    receipt = bench.edit(card("Done"), receipt)
    assert bench.peer.messages() == ["Root", "Done"]
    assert (receipt.revision, len(receipt.messages)) == (3, 1)
    bench.edit(card("x" * LONG), receipt)
    assert bench.count("x") == LONG


@pytest.mark.parametrize("end", ["x", "y"])
def test_a_tally_that_changes_back_after_a_lost_reply_is_shown(bench, end):
    receipt = bench.post(card("1 vote " + "x" * LONG + "x"))
    bench.lose("edit")
    bench.interrupted(bench.edit, card("2 vote " + "x" * LONG + "x"), receipt)
    bench.edit(card("1 vote " + "x" * LONG + end), receipt, step=2)
    assert (bench.count("1 vote"), bench.count("2 vote")) == (1, 0)


def test_an_edit_sends_no_ping_or_file_again(bench):
    final = card("Done", files=FILES, notify=(bench.peer.person("ann"),))
    bench.edit(final.but(title="Amended"), bench.post(final))
    assert (bench.count("Amended"), bench.peer.pinged(), bench.uploads()) == (1, ["ann"], 1)


def test_a_card_that_left_no_message_is_not_edited_into_the_thread(bench):
    assert bench.edit(card("Secret"), Receipt(revision=0)).revision == 1
    assert bench.peer.messages() == ["Root"]


def test_a_deleted_card_with_controls_is_posted_again(bench):
    asking = note(spans("Which?"), controls=(Button(label="a", says="1a"),)).but(key="round")
    receipt = bench.post(asking)
    bench.delete(Sent.parse(receipt.messages[0]))
    bench.edit(asking.but(title="Twice"), bench.edit(asking.but(title="Again"), receipt))
    assert (bench.peer.messages(), bench.peer.controls()) == (["Root", "Twice\nWhich?"], ["1a"])


def test_a_deleted_card_without_controls_comes_back_on_slack_only(bench):
    receipt = bench.post(card("Note"))
    bench.delete(Sent.parse(receipt.messages[0]))
    bench.edit(card("Again"), receipt)
    assert bench.count("Again") == isinstance(bench, SlackBench)


def test_a_deleted_thread_is_undeliverable(bench):
    receipt = bench.post(card("Question"))
    bench.delete_thread()
    with pytest.raises(UndeliverableError, match="deleted"):
        bench.post(card("Next", "next"))
    with pytest.raises(UndeliverableError, match="deleted"):
        bench.edit(card("Changed"), receipt)


def test_a_refused_upload_becomes_text_once(bench):
    bench.refuse_upload()
    bench.post(card("Done", files=FILES))
    bench.forget()
    bench.post(card("Done", files=FILES), unsure=True)
    assert (bench.count("# 支付"), bench.count('{"slug": "x"}'), bench.peer.files()) == (1, 1, {})


def test_a_posted_result_is_found_with_its_own_artifact(bench):
    bench.refuse_upload()
    for key in ("v1", "v2", "v3"):
        bench.post(card("Done", key, files=(FILES[0], FILES[1].but(content=f'"{key}"'))))
    found = [bench.courier.posted_result(bench.address, f"v{n}") for n in range(1, 5)]
    assert found == [b"", b'"v2"', b'"v3"', None]
    assert bench.courier.posted_result(replace(bench.address, session="s2"), "v2") is None
