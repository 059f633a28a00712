import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import discord
import pytest
from simcord.backend import serializers
from simcord.components import walk_components
from simcord.enums import ChannelType
from simcord.results import ResponseMessage

from bot.desk.origin import Form, Message
from core.base.people import Place
from core.cards.parts import ROOT, Button, Card, File, Menu, MenuItem, PersonMenu, note, spans
from tests.peers.discord import DiscordPeer
from tests.standins.discord_spec import validate
from workers.delivery.base import Address
from workers.delivery.discord.courier import DiscordCourier

ITEMS = tuple(MenuItem(label=letter, value=letter) for letter in "abc")
CONTROLS = (
    Button(label="1a", says="1a"),
    Menu(label="Roles", says="2", items=ITEMS, max_picks=2),
    PersonMenu(label="Who?", says="ask 1"),
)


class RecordingDesk:
    def __init__(self):
        self.heard = []
        self.reply = None
        self.threads = set()

    def _hear(self, kind, origin, **details):
        assert threading.current_thread().name.startswith("asyncio"), "not off the event loop"
        self.heard.append(SimpleNamespace(kind=kind, origin=origin, **details))
        self.last = self.heard[-1]
        return self.reply() if callable(self.reply) else self.reply

    def command(self, origin, message):
        return self._hear("command", origin, message=message)

    def message(self, origin, message):
        return self._hear("message", origin, message=message)

    def click(self, origin, control_id, values=(), people=()):
        return self._hear("click", origin, id=control_id, values=list(values), people=list(people))

    def submit(self, origin, form_id, message):
        return self._hear("submit", origin, id=form_id, message=message)

    def listens(self, place, thread):
        return thread in self.threads


class Peer(DiscordPeer):
    def restart(self):
        self.connect(SimpleNamespace(desk=self.desk, settle=lambda: None))

    def open_session(self):
        """A root card with a button, and a card of controls in its thread."""
        root = note(spans("Root"), controls=(Button(label="Stop", says="stop"),)).but(key=ROOT)
        thread = self.courier.post(
            Address("s1", self.place, "", "Topic"), root, unsure=False
        ).thread
        card = note(spans("Which?"), controls=CONTROLS).but(key="r1")
        self.courier.post(Address("s1", self.place, thread, "Topic"), card, unsure=False)
        self.desk.threads.add(thread)
        self.follow()
        return thread

    def new_thread(self, parent=None, **options):
        parent, ann = parent or self.channel, self.member("ann")
        thread = self.do(self.backend.create_thread, parent.id, "Talk", ann.id, **options)
        self.do(self.backend.add_thread_member, thread.id, self.backend.bot_user.id)
        self.thread = thread.id
        return self.handle(thread.id)


@contextmanager
def listening(**options):
    with Peer(**options) as peer, closing(DiscordCourier(peer.discord.settings())) as courier:
        peer.desk, peer.courier = RecordingDesk(), courier
        peer.restart()
        yield peer


@pytest.fixture
def peer():
    with listening() as peer:
        yield peer


@pytest.fixture
def desk(peer):
    return peer.desk


def test_the_command_brings_its_text_people_and_files(peer, desk):
    peer.start("--with @bob export *.csv*", files={"a.md": b"one", "b.md": b"two"})
    origin, message = desk.last.origin, desk.last.message
    assert (origin.place, origin.person) == (peer.place, peer.person("ann"))
    assert (origin.thread, origin.direct) == ("", False)
    assert (message.text, message.mentions) == ("--with @bob export *.csv*", (peer.person("bob"),))
    assert [peer.courier.download(file) for file in message.attachments] == [b"one", b"two"]
    assert peer.backend.messages[peer.channel.id] == {}


def test_the_starter_can_be_reached_after_a_silent_answer(peer, desk):
    peer.start("export")
    address = Address("s1", peer.place, "", "", reply_url=desk.last.origin.reply_url)
    peer.courier.apologise(address, "No thread.")
    assert (peer.private("ann"), peer.private("bob")) == (["No thread."], [])


def test_a_long_reply_with_files_and_controls_is_private(peer, desk):
    file = File(name="a.csv", path="", content="a,b")
    desk.reply = note(spans("@everyone " * 600), controls=CONTROLS[:1]).but(files=(file,))
    peer.start("list")
    shown = peer.backend.messages[peer.channel.id].values()
    assert all(message.is_ephemeral for message in shown)
    assert "".join(peer.private("ann")).count("@everyone") == 600
    assert [each["filename"] for message in shown for each in message.attachments] == ["a.csv"]
    desk.reply = None
    peer.click("1a")
    assert desk.last.id == "clarify:::button:1a"


def test_a_form_opens_first_and_is_taken_after_a_restart(peer, desk):
    desk.reply = Form("topic", "T" * 99, "L" * 99, text="draft", takes_files=True)
    peer.start("")
    assert desk.last.message == Message("")
    desk.reply = None
    peer.restart()
    peer.fill("export", files={"spec.md": b"spec"})
    assert (desk.last.kind, desk.last.id, desk.last.message.text) == ("submit", "topic", "export")
    assert peer.courier.download(*desk.last.message.attachments) == b"spec"


def test_a_form_says_so_when_its_text_cannot_be_shown(peer, desk):
    desk.reply = Form("edit", "Edit", "Text", text="x" * 5000)
    modal = peer.do(peer.member("ann").slash, peer.channel, "clarify").modal
    label, field = walk_components(modal["components"])
    assert "too long" in label["description"]
    assert not field.get("value")


@pytest.mark.parametrize(
    ("reply", "schema"),
    [
        (Form("f", "Title", "Label", takes_files=True), "ModalInteractionCallbackRequest"),
        (note(spans("Hi"), controls=CONTROLS), "CreateMessageInteractionCallbackRequest"),
    ],
)
def test_responses_fit_discords_own_schema(peer, desk, reply, schema):
    desk.reply = reply
    peer.start("")
    validate(peer.backend.http_requests[-1].json, schema)


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        (note(spans("Saved.")), ["Saved."]),
        (None, []),
        (Form("f", "T", "L"), ["I was too slow to open the form. Try again."]),
    ],
)
def test_a_slow_desk_does_not_lose_the_interaction(peer, desk, reply, shown):
    def slow():
        (interaction,) = peer.backend.interactions.values()
        peer.backend.advance_clock(2.9)
        while not (interaction.responded or peer.discord.closing.wait(0.01)):
            pass
        peer.backend.advance_clock(10)
        return reply

    desk.reply = slow
    peer.start("export")
    assert peer.private("ann") == shown


def test_a_fault_in_the_desk_is_owned_up_to(peer, desk):
    desk.reply = lambda: 1 / 0
    peer.start("export")
    assert "went wrong" in peer.private("ann")[0]
    assert "ZeroDivisionError" in str(*peer.discord.take_errors())


def test_controls_work_after_a_restart(peer, desk):
    thread = peer.open_session()
    peer.restart()
    peer.click("1a", by="bob")
    peer.choose("2", ["a", "c"])
    peer.choose("ask 1", ["bob"])
    peer.click("stop")
    assert [(each.id, each.values, each.people) for each in desk.heard] == [
        ("clarify:s1:r1:button:1a", [], []),
        ("clarify:s1:r1:menu:2", ["a", "c"], []),
        ("clarify:s1:r1:person:ask 1", [], [peer.person("bob")]),
        ("clarify:s1:root:button:stop", [], []),
    ]
    assert {(each.origin.place, each.origin.thread) for each in desk.heard} == {
        (peer.place, thread)
    }
    times = [each.origin.at for each in desk.heard]
    assert times == sorted(set(times))


def test_missing_permissions_are_named_before_anything_starts(peer, desk):
    peer.discord.deny("create_public_threads", "read_message_history", "attach_files")
    peer.start("export")
    assert "here: Create Public Threads, Read Message History." in peer.private("ann")[0]
    assert desk.heard == []


def test_a_mention_where_the_bot_may_not_speak_is_answered_directly(peer, desk):
    peer.discord.deny("send_messages")
    peer.do(peer.member("ann").send, peer.channel, f"{peer.bot_mention} export")
    assert "here: Send Messages." in peer.private("ann")[0]
    assert desk.heard == []


def test_a_locked_thread_is_named(peer, desk):
    peer.discord.archive(peer.open_session(), locked=True)
    peer.click("1a")
    assert "locked" in peer.private("ann")[0]
    assert desk.heard == []


def test_talk_is_passed_on_only_in_a_session(peer, desk):
    peer.do(peer.member("ann").send, peer.channel, "lunch?")
    peer.new_thread()
    peer.say("unrelated")
    thread = peer.open_session()
    robot = peer.do(peer.discord.world.create_user, "robot", bot=True)
    peer.do(peer.backend.create_message, int(thread), robot.id, f"{peer.bot_mention} 1a")
    _by, said = peer.say(f"**1a** @bob {robot.mention} in {peer.channel.mention}")
    (heard,) = desk.heard
    assert (heard.origin.place, heard.origin.thread) == (peer.place, thread)
    assert heard.message == Message(
        "1a @bob @robot in #general", id=str(said.id), mentions=(peer.person("bob"),)
    )


def test_a_mention_of_the_bot_or_its_role_starts_in_the_channel(peer, desk):
    for mention in (peer.bot_mention, f"<@&{peer.discord.own_role.id}>"):
        files = [("a.md", b"one")]
        peer.do(peer.member("ann").send, peer.channel, f"{mention} export", attachments=files)
        message = desk.heard.pop().message
        assert (message.text, message.addressed, message.conversation) == ("export", True, "")
        assert peer.courier.download(*message.attachments) == b"one"


def test_a_mention_in_a_thread_or_a_reply_brings_the_conversation(peer, desk):
    ann = peer.member("ann")
    earlier = peer.do(ann.send, peer.channel, "export is slow")
    peer.do(peer.member("bob").send, peer.channel, f"{peer.bot_mention} fix it", reply_to=earlier)
    thread = peer.new_thread()
    peer.say("login is broken")
    peer.say("fix that", to_bot=True)
    read = peer.courier.read_conversation
    said = [[r.text for r in read(peer.place, each.message.conversation)] for each in desk.heard]
    assert said == [["export is slow"], ["login is broken", "fix that"]]
    assert [each.origin.thread for each in desk.heard] == ["", str(thread.id)]
    assert desk.heard[0].message.mentions == ()


def test_a_reply_to_the_bot_is_addressed_to_its_session(peer, desk):
    thread = peer.open_session()
    root = next(each for each in peer.channel.history() if each.components)
    peer.do(peer.member("ann").send, peer.channel, "1a", reply_to=root)
    inside = peer.handle(thread)
    peer.do(peer.member("ann").send, inside, "why?", reply_to=inside.last_message)
    heard = [(e.origin.thread, e.message.addressed, e.message.conversation) for e in desk.heard]
    assert heard == [(thread, True, "")] * 2


def test_the_answer_to_a_message_pings_nobody(peer, desk):
    peer.open_session()
    desk.reply = note(spans("There is no 9."))
    peer.say("9a")
    assert (peer.private("ann"), peer.pinged()) == (["There is no 9."], [])


def test_an_edit_is_a_new_ballot_and_a_preview_is_not(peer, desk):
    peer.open_session()
    handle = peer.say("1a https://x.test")
    stored = peer.backend.get_message(handle[1].channel.id, handle[1].id)

    def unfurl():
        peer.backend.emit("MESSAGE_UPDATE", serializers.message_payload(peer.backend, stored))

    peer.do(unfurl)
    peer.restart()
    peer.edit(handle, "1b")
    peer.do(unfurl)
    first, edit, repeat = desk.heard
    assert (edit.message.text, edit.message.edited, edit.message.id) == (
        "1b",
        True,
        first.message.id,
    )
    assert first.origin.event_id != edit.origin.event_id == repeat.origin.event_id
    assert edit.origin.at > first.origin.at


def test_messages_reach_the_desk_in_the_order_typed(peer, desk):
    thread, ann = int(peer.open_session()), peer.member("ann")
    texts = [str(number) for number in range(30)]
    peer.do(lambda: [peer.backend.create_message(thread, ann.id, text) for text in texts])
    assert [each.message.text for each in desk.heard] == texts


def test_a_thread_that_is_not_in_the_cache_is_looked_up(peer, desk):
    thread = peer.open_session()
    peer.do(lambda: peer.discord.world.bot.guilds[0]._clear_threads())
    peer.say("1a")
    assert (desk.last.origin.place, desk.last.origin.thread) == (peer.place, thread)


def test_a_direct_message_is_its_own_thread(peer, desk):
    ann = peer.member("ann").user
    desk.reply = note(spans("Hello."))
    peer.do(ann.send_dm, "export")
    peer.do(ann.slash, "clarify", request="export")
    channel = str(ann.dm_channel.id)
    place = Place(platform="discord", workspace="dm", channel=channel)
    origins = [(each.origin.place, each.origin.thread, each.origin.direct) for each in desk.heard]
    assert origins == [(place, channel, True)] * 2
    assert desk.heard[0].message.addressed
    assert peer.private("ann") == ["Hello."] * 2
    address = Address("s1", place, channel, "Export", direct=True)
    receipt = peer.courier.post(address, Card(key=ROOT, title="Export"), unsure=False)
    assert receipt.link.startswith(f"https://discord.com/channels/@me/{channel}/")


@pytest.mark.parametrize("kind", ["thread", "forum post", "private thread", "voice"])
def test_where_no_thread_can_be_opened_the_session_stays_put(peer, desk, kind):
    guild, parent = peer.discord.guild, peer.channel
    if kind == "voice":
        here = parent = peer.do(guild.create_voice_channel, "standup")
    elif kind == "private thread":
        here = parent = peer.new_thread(type=ChannelType.PRIVATE_THREAD)
    else:
        parent = peer.do(guild.create_forum_channel, "ideas") if kind == "forum post" else parent
        here = peer.new_thread(parent)
    peer.do(peer.member("ann").slash, here, "clarify", request="export")
    peer.do(peer.member("ann").send, here, f"{peer.bot_mention} export")
    origins = [(each.origin.place.channel, each.origin.thread) for each in desk.heard]
    assert origins == [(str(parent.id), str(here.id))] * 2


@pytest.mark.parametrize("threaded", [False, True])
def test_clarify_this_takes_the_message_and_its_thread(peer, desk, threaded):
    target = peer.do(peer.member("bob").send, peer.channel, "make **it** faster")
    if threaded:
        peer.new_thread(message_id=target.id)
        peer.backend.get_message(peer.channel.id, target.id).flags |= 1 << 5
        peer.say("the export")
    peer.do(peer.member("ann").context_menu, peer.channel, "Clarify this", target)
    origin, message = desk.last.origin, desk.last.message
    assert (desk.last.kind, message.text, origin.person.name) == (
        "command",
        "make it faster",
        "ann",
    )
    assert origin.thread == (str(target.id) if threaded else "")
    remarks = peer.courier.read_conversation(origin.place, message.conversation)
    assert [remark.author for remark in remarks] == ["bob", "ann"][: 1 + threaded]


def test_without_the_intent_mentions_work_and_a_hint_is_given_once():
    with listening(message_content=False) as peer:
        assert peer.discord.world.bot.intents == discord.Intents(guilds=True, messages=True)
        peer.new_thread()
        peer.say("unrelated")
        peer.open_session()
        peer.say("1a")
        peer.say("1a", by="bob")
        peer.restart()
        peer.say("1a")
        peer.say("1b", to_bot=True)
        assert [each.message.text for each in peer.desk.heard] == ["1b"]
        assert ["@TestBot 1a 2b" in text for text in peer.messages()] == [False, False, True]


def test_deletions_in_a_session_reach_the_desk_singly_or_in_bulk(peer, desk):
    peer.do(peer.member("ann").delete, peer.do(peer.member("ann").send, peer.channel, "lunch?"))
    thread = peer.open_session()
    root = next(each for each in peer.channel.history() if each.components)
    outside = peer.do(peer.member("ann").send, peer.channel, "1a", reply_to=root)
    first, *others = (peer.say(text) for text in ("1a", "1b", "1c"))
    peer.delete(("ann", outside))
    peer.delete(first)
    peer.do(peer.backend.bulk_delete_messages, int(thread), [each.id for _by, each in others])
    typed, deleted = desk.heard[:4], desk.heard[4:]
    assert [e.message for e in deleted] == [Message("", e.message.id, deleted=True) for e in typed]
    assert {(each.origin.place, each.origin.thread) for each in deleted} == {(peer.place, thread)}
    assert len({each.origin.event_id for each in desk.heard}) == 8


def test_forwards_long_pastes_and_struck_out_edits_are_read_as_meant(peer, desk):
    thread, ann = peer.handle(peer.open_session()), peer.member("ann")
    source = peer.do(peer.member("bob").send, peer.channel, "1a", attachments=[("a.md", b"one")])
    peer.do(ann.forward, source, thread)
    assert (desk.last.message.text, desk.last.message.forwarded) == ("", "1a")
    assert peer.courier.download(*desk.last.message.attachments) == b"one"
    peer.do(ann.send, thread, attachments=[("message.txt", b"1b")])
    assert (desk.last.message.text, desk.last.message.attachments) == ("1b", ())
    peer.edit(peer.say("1a"), "~~1a~~")
    assert (desk.last.message.text, desk.last.message.edited) == ("", True)


def test_clarify_this_reads_another_apps_components(peer, desk):
    robot = peer.do(peer.discord.world.create_user, "robot", bot=True)
    layout = [{"type": 17, "components": [{"type": 10, "content": "Disk full"}]}]
    alert = peer.do(
        peer.backend.create_message, peer.channel.id, robot.id, components=layout, flags=1 << 15
    )
    target = ResponseMessage(peer.discord.world, alert)
    peer.do(peer.member("ann").context_menu, peer.channel, "Clarify this", target)
    assert (desk.last.message.text, desk.last.message.forwarded) == ("", "Disk full")
    (remark,) = peer.courier.read_conversation(peer.place, desk.last.message.conversation)
    assert remark.text == "Disk full"


def test_a_reply_brings_the_files_of_that_message_alone(peer, desk):
    ann = peer.member("ann")
    for name in ("cat.png", "spec.md"):
        last = peer.do(ann.send, peer.channel, attachments=[(name, b"x")])
    peer.do(ann.send, peer.channel, f"{peer.bot_mention} build that", reply_to=last)
    (remark,) = peer.courier.read_conversation(peer.place, desk.last.message.conversation)
    assert [file.name for file in remark.attachments] == ["spec.md"]


def test_a_confidential_answer_to_a_message_goes_directly(peer, desk):
    peer.open_session()
    before = len(peer._shown())
    desk.reply = note(spans("1b"), controls=CONTROLS[:1]).but(confidential=True)
    peer.say("1b")
    assert (peer.private("ann"), len(peer._shown())) == (["1b"], before)
