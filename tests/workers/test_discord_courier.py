from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from types import SimpleNamespace

import discord
import pytest

from bot.discord import permissions
from core.base.limits import ATTACHMENT_BYTES, InputError
from core.base.people import Attachment, Person, Remark
from core.cards.parts import ROOT, Card, File, note, spans
from tests.peers.discord import DiscordPeer, text_of
from tests.standins.discord_spec import validate
from tests.standins.http import Response
from tests.workers.test_discord_render import a_round
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.delivery.base import Address
from workers.delivery.discord.courier import DiscordCourier
from workers.delivery.discord.rest import proxy_for
from workers.delivery.handles import ReplyTo

MESSAGES = "/channels/*/messages"
LOGIN = ["/users/@me", "/oauth2/applications/@me"]
ROOT_CARD = Card(key=ROOT, title="Failed payments")
FILES = (File(name="a.json", path="", content="{}"), File(name="b.md", path="", content="# 支付\n"))
FINAL = Card(key="final", title="Done", files=FILES)


class Session:
    def __init__(self, peer, courier):
        self.peer, self.discord, self.courier = peer, peer.discord, courier
        self.address = Address("s1", peer.place, "", "Failed payments")

    def open(self, root=ROOT_CARD, unsure=False):
        self.root = self.post(root, unsure)
        self.address = replace(self.address, thread=self.root.thread)
        self.peer.follow()
        return self

    def post(self, card, unsure=False):
        return self.courier.post(self.address, card, unsure=unsure)

    def edit(self, card, receipt):
        return self.courier.edit(self.address, card.but(revision=receipt.revision + 1), receipt)

    def stored(self, channel=None):
        return list(self.peer.backend.messages[int(channel or self.address.thread)].values())

    def calls(self, method):
        return [call for call in self.discord.calls if call.method == method]


@contextmanager
def a_session(**options):
    with (
        DiscordPeer(**options) as peer,
        closing(DiscordCourier(peer.discord.settings())) as courier,
    ):
        yield Session(peer, courier)


@pytest.fixture
def new():
    with a_session() as session:
        yield session


@pytest.fixture
def session(new):
    return new.open()


def test_the_root_card_opens_the_thread_and_later_cards_go_in_it(session):
    receipt = session.post(a_round(2, revision=3))
    (message,) = session.stored()
    thread, server = session.root.thread, session.peer.place.workspace
    assert session.peer.backend.channels[int(thread)].name == "Failed payments"
    assert session.root.link.endswith(f"/{server}/{session.peer.place.channel}/{thread}")
    assert receipt.link == f"https://discord.com/channels/{server}/{thread}/{message.id}"
    assert (receipt.thread, receipt.revision) == (thread, 3)
    assert session.peer.messages()[0] == "Failed payments"
    assert [call.path for call in session.calls("GET")] == LOGIN


def test_a_long_root_takes_one_message_of_the_channel(new):
    new.open(note(spans("word " * 2000)).but(key=ROOT))
    assert sum(bool(each.components) for each in new.stored(new.peer.place.channel)) == 1
    assert "".join(new.peer.messages()).count("word") == 2000


@pytest.mark.parametrize(
    ("title", "name"), [("?!", "Clarify"), ("", "Clarify"), ("a\n" * 90, "a a")]
)
def test_any_title_gives_a_thread(new, title, name):
    new.address = replace(new.address, title=title)
    assert new.peer.backend.channels[int(new.open().root.thread)].name.startswith(name)


def test_a_channel_that_has_no_threads_holds_the_session_itself(new):
    voice = new.discord.act(new.discord.guild.create_voice_channel, "standup")
    new.address = replace(new.address, place=new.peer.place.but(channel=str(voice.id)))
    assert new.open().root.thread == str(voice.id)


def test_only_those_to_notify_are_pinged_and_only_once(session):
    ann, bob = session.peer.person("ann"), session.peer.person("bob")
    card = note(spans(f"@everyone <@{bob.id}>")).but(key="n", notify=(ann, ann))
    session.edit(card.but(title="Changed"), session.post(card))
    assert session.peer.pinged() == ["ann"]
    bodies = [call.body for call in session.discord.calls if "components" in call.body]
    assert [body["allowed_mentions"]["parse"] for body in bodies] == [[]] * 4


def test_a_thousand_people_are_pinged_in_batches(session):
    people = tuple(Person(id=str(10**18 + number), name="x") for number in range(1000))
    session.post(a_round(1, notify=people))
    allowed = (call.body.get("allowed_mentions", {}) for call in session.calls("POST"))
    assert [str(user) for each in allowed for user in each.get("users", ())] == [
        p.id for p in people
    ]


def test_a_card_for_one_person_is_headed_by_their_name(session):
    session.post(note(spans("There is no 9.")).but(key="n", only_for=session.peer.person("bob")))
    assert text_of(session.stored()[-1].components) == "→ bob\nThere is no 9."
    assert session.peer.pinged() == []


def test_every_body_fits_discords_own_schema(session):
    session.edit(a_round(6), session.post(a_round(5, notify=(session.peer.person("ann"),))))
    session.post(FINAL)
    for call in session.calls("POST"):
        # discord.py sends ids as numbers, as Discord's own examples do. The schema has strings.
        mentions = call.body.get("allowed_mentions", {})
        mentions["users"] = list(map(str, mentions.get("users", ())))
        for file in call.body.get("attachments", ()):
            file["id"] = str(file["id"])
        thread = call.path.endswith("/threads")
        validate(
            call.body, "CreateTextThreadWithMessageRequest" if thread else "MessageCreateRequest"
        )
    (edit,) = session.calls("PATCH")
    assert edit.body.pop("tts") is False, "discord.py sends it with every edit"
    validate(edit.body, "MessageEditRequestPartial")


def test_the_nonce_alone_stops_a_quick_repeat(session):
    card = a_round(1, notify=(session.peer.person("ann"),), files=FILES)
    session.post(card)
    session.post(card.but(title="Later", revision=1))
    assert len(session.stored()) == 3
    assert session.peer.messages()[1].startswith("Later")


@pytest.mark.parametrize("lost", [MESSAGES, "*/threads"])
def test_a_root_is_found_again_in_a_busy_channel(new, lost):
    new.discord.fail("lost", "POST", lost)
    with pytest.raises(TryLaterError):
        new.open()
    ann, channel, say = new.peer.member("ann"), new.peer.channel, new.peer.backend.create_message
    new.discord.act(lambda: [say(channel.id, ann.id, "chat") for _ in range(150)])
    new.discord.pass_time(3600)
    new.open(unsure=True)
    assert [str(each.id) for each in new.stored(channel.id) if each.components] == [new.root.thread]
    assert len(channel.threads) == 1


@pytest.mark.parametrize("withheld", [None, *permissions.NAMES])
def test_the_invitation_asks_for_what_is_used_and_no_more(withheld):
    granted = permissions.INVITED & ~discord.Permissions(**{withheld: True} if withheld else {})
    with a_session(granted=granted) as session:
        try:
            receipt = session.open().post(FINAL.but(notify=(session.peer.person("ann"),)), True)
            session.discord.archive(receipt.thread)
            session.edit(FINAL.but(title="Amended"), receipt)
            worked = len(session.peer.files()) == 2
        except UndeliverableError as error:
            worked = permissions.NAMES[withheld] not in str(error)
    assert worked == (withheld is None)


@pytest.mark.parametrize(("kind", "delay"), [("429", 600), ("global", 600), ("5xx", 1)])
def test_a_limit_or_an_outage_is_handed_back_rather_than_slept_through(session, kind, delay):
    session.discord.fail(kind, seconds=600)
    with pytest.raises(TryLaterError) as caught:
        session.post(a_round(1))
    assert caught.value.delay == delay
    if kind == "global":
        with pytest.raises(TryLaterError, match="global"):
            session.post(a_round(1))
    else:
        session.post(a_round(1), unsure=True)
    assert len(session.stored()) == (kind != "global")


def test_a_ban_page_gives_its_delay(session):
    session.discord.fail("reply", response=Response(429, "banned", {"Retry-After": "3600"}))
    with pytest.raises(TryLaterError) as caught:
        session.post(a_round(1))
    assert caught.value.delay == 3600


def test_a_hang_ends_and_a_failed_login_is_tried_again(new):
    with closing(DiscordCourier(new.discord.settings(), timeout=0.2)) as impatient:
        new.discord.fail("hang", seconds=60)
        with pytest.raises(TryLaterError, match="in time"):
            impatient.post(new.address, ROOT_CARD, unsure=False)
    new.discord.fail("5xx", "GET", "/users/@me")
    with pytest.raises(TryLaterError):
        new.open()
    assert new.open().peer.messages() == ["Failed payments"]


def test_a_bad_token_names_the_fix(new):
    with (
        closing(DiscordCourier(new.discord.settings(discord_token="wrong"))) as courier,
        pytest.raises(UndeliverableError, match="DISCORD_TOKEN"),
    ):
        courier.post(new.address, ROOT_CARD, unsure=False)


def test_a_closed_courier_leaves_the_card_for_later(session):
    session.courier.close()
    with pytest.raises(TryLaterError):
        session.post(a_round(1))


def test_many_threads_share_one_login(new):
    def start(number):
        address = replace(new.address, session=f"s{number}")
        return new.courier.post(address, ROOT_CARD, unsure=False).thread

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(start, range(16)))) == 16
    assert [call.path for call in new.calls("GET")] == LOGIN


def test_an_archived_thread_is_reopened_for_an_edit(session):
    receipt = session.post(a_round(1))
    session.discord.archive(receipt.thread)
    session.edit(a_round(1, title="Closed"), receipt)
    assert session.peer.messages()[1].startswith("Closed")


def test_a_locked_thread_blocks(session):
    receipt = session.post(a_round(1))
    session.discord.archive(receipt.thread, locked=True)
    with pytest.raises(BlockedError, match="locked"):
        session.edit(a_round(2), receipt)
    with pytest.raises(BlockedError, match="locked"):
        session.post(FINAL)


@pytest.mark.parametrize(("delay", "ephemeral"), [(0, True), (3600, False)])
def test_an_apology_takes_the_interaction_or_else_a_direct_message(new, delay, ephemeral):
    ann, backend = new.peer.member("ann"), new.peer.backend
    interaction = new.discord.act(
        backend.new_interaction, 2, new.peer.channel.id, ann.id, ann.guild.id
    )
    interaction.responded = True
    new.discord.pass_time(delay)
    handle = str(ReplyTo("discord", str(ann.id), interaction.token, str(backend.application_id)))
    new.courier.apologise(replace(new.address, reply_url=handle), "No *thread*.")
    assert new.peer.private("ann") == ["No *thread*."]
    assert (ann.id not in backend.dm_channels) == ephemeral


def test_a_private_cards_files_go_through_the_interaction(session):
    ann, backend = session.peer.member("ann"), session.peer.backend
    interaction = session.discord.act(
        backend.new_interaction, 2, session.peer.channel.id, ann.id, ann.guild.id
    )
    interaction.responded = True
    handle = str(ReplyTo("discord", str(ann.id), interaction.token, str(backend.application_id)))
    tokens = SimpleNamespace(latest=lambda *_where: handle)
    with closing(DiscordCourier(session.discord.settings(), tokens=tokens)) as courier:
        courier.post(session.address, FINAL.but(only_for=session.peer.person("ann")), unsure=False)
    sent = [call for call in session.calls("POST") if call.path.startswith("/webhooks/")]
    assert [[file.filename for file in call.files] for call in sent] == [[], ["a.json", "b.md"]]
    assert all(discord.MessageFlags._from_value(call.body["flags"]).ephemeral for call in sent)
    assert session.stored() == []


def test_an_apology_that_cannot_be_made_is_given_up(new):
    new.discord.refuse("POST", MESSAGES, 403, 50007)
    address = replace(new.address, reply_url=f"{new.peer.member('ann').id}//")
    new.courier.apologise(address, "Sorry.")
    assert new.peer.private("ann") == []


def attach(session, content, *, with_message=True):
    peer = session.peer
    message = peer.do(peer.member("ann").send, peer.channel, attachments=[("my spec.md", content)])
    source = (message.channel.id, message.id) if with_message else ()
    handle = " ".join(map(str, (message.attachments[0].url, *source)))
    return message, Attachment(name="my spec.md", size=1, handle=handle)


@pytest.mark.parametrize("with_message", [True, False])
def test_a_file_is_downloaded_days_later_without_the_token(new, with_message):
    _message, attachment = attach(new, b"\xff\xfespec", with_message=with_message)
    assert new.courier.download(attachment) == b"\xff\xfespec"
    new.discord.pass_time(2 * 86_400)
    assert new.courier.download(attachment) == b"\xff\xfespec"
    assert ["Authorization" in each.headers for each in new.discord.downloads] == [False] * 3


def test_a_file_that_is_gone_or_too_large_is_refused(new):
    message, attachment = attach(new, b"x" * (ATTACHMENT_BYTES + 1))
    with pytest.raises(InputError, match="too large"):
        new.courier.download(attachment)
    new.peer.do(new.peer.member("ann").delete, message)
    new.discord.pass_time(2 * 86_400)
    with pytest.raises(InputError, match="Attach it again"):
        new.courier.download(attachment)


def test_no_other_server_is_asked_for_a_file(new):
    with DiscordPeer() as other:
        _message, elsewhere = attach(Session(other, None), b"x")
        with pytest.raises(InputError, match="not stored on Discord"):
            new.courier.download(elsewhere)
        new.discord.fail("reply", response=Response(302, "", {"Location": other.discord.url}))
        assert new.courier.download(attach(new, b"ours")[1]) == b"ours"
        assert other.discord.downloads == []


def converse(session):
    peer = session.peer
    first = peer.do(peer.member("ann").send, peer.channel, "The **export** is slow")
    make = peer.backend.create_thread
    peer.thread = peer.do(make, peer.channel.id, "Slow", first.author.id, message_id=first.id).id
    peer.say("@ann the CSV one?", by="bob")
    return first


def test_a_thread_is_read_from_the_message_it_hangs_from(new):
    converse(new)
    new.courier.post(replace(new.address, thread=str(new.peer.thread)), ROOT_CARD, unsure=False)
    handle = f"{new.peer.thread}/"
    remarks = new.courier.read_conversation(new.peer.place, handle)
    assert [each.person for each in remarks] == [new.peer.person(n).id for n in ("ann", "bob")]
    assert len({each.link for each in remarks}) == 2
    assert [each.but(person="", link="") for each in remarks] == [
        Remark(author="ann", text="The export is slow"),
        Remark(author="bob", text="@ann the CSV one?"),
    ]


def test_a_channel_is_read_up_to_the_chosen_message(new):
    peer = new.peer
    hook = peer.do(new.discord.guild.create_webhook, peer.channel, "Pager")
    peer.do(hook.send, embed=discord.Embed(title="Alert", description="Disk full"))
    chosen = converse(new)
    peer.do(peer.member("bob").send, peer.channel, "lunch?")
    handle = f"{peer.channel.id}/{chosen.id}"
    remarks = new.courier.read_conversation(peer.place, handle)
    assert [remark.text for remark in remarks] == ["Alert\nDisk full", "The export is slow"]


def test_a_hidden_conversation_says_why():
    with a_session(message_content=False) as session:
        handle = f"{converse(session).id}/"
        with pytest.raises(InputError, match="Message Content"):
            session.courier.read_conversation(session.peer.place, handle)


def test_a_confidential_card_goes_directly_or_nowhere(session):
    bob = session.peer.person("bob")
    card = a_round(2).but(only_for=bob, confidential=True)
    session.edit(card, session.post(card))
    direct = session.stored(session.peer.backend.dm_channels[int(bob.id)])
    assert direct
    assert "custom_id" not in str([each.components for each in direct])
    session.discord.refuse("POST", MESSAGES, 403, 50007)
    session.post(card.but(key="other"))
    assert session.stored() == []


def test_refusals_are_sorted_by_what_would_lift_them(session):
    expected = {
        (401, 0): BlockedError,
        (403, 50013): BlockedError,
        (403, 160005): BlockedError,
        (400, 160006): BlockedError,
        (404, 0): BlockedError,
        (400, 40004): TryLaterError,
        (408, 0): TryLaterError,
        (404, 10003): UndeliverableError,
        (400, 200000): UndeliverableError,
        (400, 50035): UndeliverableError,
    }
    for refusal, kind in expected.items():
        session.discord.refuse("POST", MESSAGES, *refusal)
        with pytest.raises(kind) as caught:
            session.post(ROOT_CARD)
        assert caught.type is kind


def test_a_card_that_grows_too_long_gets_its_whole_text_once(session):
    receipt = session.post(Card(key="c", title="Short"))
    huge = note(spans("word " * 20_000)).but(key="c")
    session.edit(huge, session.edit(huge, receipt))
    assert session.peer.files() == {"whole-text.txt": huge.text}
    assert len(session.stored()) <= 9


def test_the_proxy_variables_are_honoured(new, monkeypatch):
    monkeypatch.setenv("http_proxy", new.discord.url)
    monkeypatch.setenv("no_proxy", "")
    settings = new.discord.settings(discord_api_url="http://localhost:1/api/v10")
    with closing(DiscordCourier(settings)) as courier:
        assert courier.post(new.address, ROOT_CARD, unsure=False).thread
    monkeypatch.setenv("no_proxy", "localhost")
    assert proxy_for(settings.discord_api_url) is None
