"""The listener, over HTTP and Socket Mode, in front of a desk that only records."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from bot.desk.origin import UNSAVED, Form, Message
from bot.slack.service import SlackService
from core.base.limits import InputError
from core.cards.parts import Button, Card, File, Menu, MenuItem, PersonMenu, note, spans
from tests.peers.slack import Running, SlackPeer
from tests.rig import settings_from, wait_until
from tests.standins.slack_blocks import shown
from tests.standins.slack_payloads import send, signed
from tests.standins.slack_workspace import BOT_USER
from workers.delivery.slack import directory, render

ITEMS = tuple(MenuItem(label=letter, value=letter) for letter in "abc")
ROUND = note(
    spans("Which?"),
    controls=(
        Button(label="1a", says="1a"),
        Menu(label="One", says="2", items=ITEMS),
        Menu(label="Some", says="3", items=ITEMS, max_picks=2),
        PersonMenu(label="Ask", says="ask 1"),
    ),
).but(key="round")

both_modes = pytest.mark.parametrize("peer", [False, True], ids=["http", "socket"], indirect=True)


class RecordingDesk:
    def __init__(self):
        self.heard = []
        self.reply = None
        self.threads = set()

    def command(self, *arguments):
        self.heard.append(arguments)
        return self.reply

    message = click = submit = command

    def listens(self, place, thread):
        return thread in self.threads

    def home(self, scope, person_id, can_see):
        self.heard.append((scope, person_id, can_see))
        return Card(title="Waiting for you")


def settings_for(peer, **changes):
    return settings_from(peer.env | changes)


@pytest.fixture
def desk():
    return RecordingDesk()


@pytest.fixture
def peer(request, desk):
    with SlackPeer(socket_mode=getattr(request, "param", False)) as peer:
        (message,) = render.messages("s1", ROUND)
        peer.thread = peer.slack.add(peer.channel, user=BOT_USER, bot_id="B1", **message)["ts"]
        desk.threads.add(peer.thread)
        for name in ("ann", "bob", "last"):
            peer.person(name)
        peer.slack.page_size = 3
        peer.connect(SimpleNamespace(desk=desk, settings=settings_for(peer), settle=lambda: None))
        # Once the second page is asked for, the first, with Ann and Bob, has been read.
        wait_until(lambda: len(peer.slack.called("users.list")) == 2)
        peer.slack.calls.clear()
        yield peer


@both_modes
def test_a_command_is_translated_with_no_call_to_slack(peer, desk):
    peer.start("--with @bob @clarify fix A & <B>")
    ((origin, message),) = desk.heard
    assert (origin.place, origin.person) == (peer.place, peer.person("ann"))
    assert (origin.thread, origin.direct) == ("", False)
    assert message == Message("--with @bob fix A & <B>", "", (peer.person("bob"),), addressed=True)
    assert not peer.slack.calls


@both_modes
def test_clicks_and_menus_are_translated_with_no_call_to_slack(peer, desk):
    peer.click("1a", by="bob")
    peer.choose("2", ["b"])
    peer.choose("3", ["a", "c"])
    peer.choose("3", [])
    peer.choose("ask 1", ["bob"])
    assert [heard[1:] for heard in desk.heard] == [
        ("clarify:s1:round:button:1a", [], ()),
        ("clarify:s1:round:menu:2", ["b"], ()),
        ("clarify:s1:round:menu:3", ["a", "c"], ()),
        ("clarify:s1:round:menu:3", [], ()),
        ("clarify:s1:round:person:ask 1", [], (peer.person("bob"),)),
    ]
    origins = [heard[0] for heard in desk.heard]
    assert {origin.thread for origin in origins} == {peer.thread}
    assert len({origin.event_id for origin in origins}) == 5
    assert sorted(origins, key=lambda origin: origin.at) == origins
    assert not peer.slack.calls


@both_modes
def test_the_acknowledgement_waits_for_the_desk_but_not_for_slack(peer, desk):
    released, settle = threading.Event(), peer.settle
    peer.slack.chaos = lambda method: None if released.wait(30) else "5xx"
    desk.reply = note(spans("Saved"))
    payloads = [peer.click_payload("1a"), peer.click_payload("ask 1", values=["stranger"])]
    stranger = peer.person("stranger")
    peer.connect_to(peer.url, lambda: None)
    peer.deliver(*payloads)
    assert [heard[3] for heard in desk.heard] == [(), (stranger.but(name=stranger.id),)]
    released.set()
    settle()
    assert peer.private("ann") == ["Saved", "Saved"]


@pytest.mark.parametrize("method", ["response_url", "chat.postEphemeral"])
def test_what_was_not_saved_is_acknowledged_only_once_the_person_knows(peer, desk, method):
    desk.reply = note(spans("Not saved")).but(key=UNSAVED)
    _, (typed,) = peer.payloads.message(peer.channel, peer.person("ann").id, "1a", peer.thread)
    request = signed(peer.click_payload("1a") if method == "response_url" else typed)
    peer.slack.fail(method, "5xx")
    assert [send(peer.url, *request)[0] for _ in range(2)] == [500, 200]
    assert peer.private("ann") == ["Not saved"]


@both_modes
def test_actions_are_saved_concurrently(peer, desk):
    together = threading.Barrier(8, timeout=15)
    desk.command = lambda origin, message: note(spans(f"{together.wait()}"))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(peer.start, "abcdefgh"))
    assert sorted(peer.private("ann")) == list("01234567")


@both_modes
def test_both_deliveries_of_a_mention_and_their_retries_are_alike(peer, desk):
    ann = peer.person("ann")
    said, events = peer.payloads.message(
        peer.channel, ann.id, "@clarify: ask @bob", peer.thread, {"spec.md": b"# Spec"}
    )
    peer.deliver(*events)
    peer.deliver(*events, retry=1)
    origin, message = desk.heard[0]
    assert desk.heard == [(origin, message)] * 4
    assert origin.event_id == f"T1:{peer.channel.id}:{said['ts']}"
    assert (origin.person, origin.thread, origin.at) == (ann, peer.thread, float(said["ts"]))
    assert (message.text, message.mentions) == ("ask @bob", (peer.person("bob"),))
    assert (message.addressed, message.conversation) == (True, f"{peer.thread}:{said['ts']}")
    assert [(file.name, file.size) for file in message.attachments] == [("spec.md", 6)]


def act_every_way(peer, desk, name):
    user = peer.person(name).id
    desk.reply = Form("answer", "Answer", "Your answer")
    peer.click("1a", by=name)
    desk.reply = None
    peer.fill("CSV", by=name)
    peer.start("add alerts", by=name)
    peer.deliver(peer.payloads.shortcut(peer.channel, user, peer.say("1a", by=name)))
    return {(origin.person.name, origin.guest, origin.time_zone) for origin, *_ in desk.heard}


@pytest.mark.parametrize(
    ("account", "guest"),
    [
        ({}, False),
        ({"is_restricted": True}, True),
        ({"is_ultra_restricted": True}, True),
        ({"is_stranger": True}, True),
        ({"team_id": "T2"}, True),
        ({"team_id": "T2", "enterprise_user": {"enterprise_id": "E2"}}, True),
    ],
)
def test_a_person_has_one_name_zone_and_standing_however_they_act(peer, desk, account, guest):
    shown_as = {"display_name": "", "real_name": "Cy  Young"}
    peer.slack.user("cy", profile=shown_as, tz="Asia/Tokyo", **account)
    assert act_every_way(peer, desk, "cy") == {("Cy Young", guest, "Asia/Tokyo")}
    assert len(peer.slack.called("users.info")) == 1


@pytest.mark.parametrize(("name", "guest"), [("ann", False), ("newcomer", True)])
def test_when_look_ups_fail_the_roster_vouches_and_nothing_else_does(peer, desk, name, guest):
    peer.slack.fail("users.info", "5xx", times=20)
    assert act_every_way(peer, desk, name) == {(name, guest, "")}


def test_on_a_grid_only_other_organisations_are_outsiders(peer, desk):
    peer.slack.enterprise = "E1"
    peer.connect(SimpleNamespace(desk=desk, settings=settings_for(peer), settle=lambda: None))
    for grid in ("E1", "E2"):
        user = peer.slack.user(grid, team_id="T2", enterprise_user={"enterprise_id": grid})
        _, events = peer.payloads.message(peer.channel, user, "@clarify hi", user_team="T2")
        peer.deliver(events[0])
    assert [origin.guest for origin, _ in desk.heard] == [False, True]


def test_a_message_from_another_team_is_a_guests_whatever_was_known(peer, desk):
    ann = peer.person("ann").id
    peer.deliver(*peer.payloads.message(peer.channel, ann, "1a", peer.thread, user_team="T2")[1])
    assert desk.heard[0][0].guest


def test_a_request_outlasts_a_failed_look_up_and_a_slow_one(peer, desk):
    peer.slack.fail("users.info", "5xx")
    peer.slack.chaos = lambda method: time.sleep(0.6)
    peer.start("add alerts", by="newcomer")
    assert not desk.heard[0][0].guest


def test_a_member_who_is_made_a_guest_is_noticed_at_a_later_request(peer, desk, monkeypatch):
    peer.slack.users[peer.person("ann").id]["is_restricted"] = True
    monkeypatch.setattr(directory, "_FRESH_SECONDS", 0)
    peer.start("add alerts")
    assert desk.heard[0][0].guest


@pytest.mark.parametrize("fault", ["5xx", "hang"])
def test_an_answer_counts_even_if_its_author_cannot_be_named(peer, desk, fault):
    peer.slack.fail("users.info", fault)
    peer.say("1a", by="cy")
    peer.say("2b", by="cy", to_bot=True)
    assert [heard[0].person.name for heard in desk.heard[:2]] == [peer.person("cy").id, "cy"]


def test_half_an_emoji_is_mended_in_words_names_and_file_names(peer, desk):
    user = peer.slack.user("cy", profile={"display_name": "Cy \ud83d"})
    files = {"a\ud83d.md": b"x"}
    peer.deliver(*peer.payloads.message(peer.channel, user, "1a \ud83d", peer.thread, files)[1])
    ((origin, message),) = desk.heard
    assert (origin.person.name, message.text) == ("Cy \ufffd", "1a \ufffd")
    assert message.attachments[0].name == "a\ufffd.md"


def test_a_deleted_reply_is_a_later_action_by_its_author(peer, desk):
    said = peer.say("1a", by="bob")
    peer.delete(said)
    (before, _), (after, message) = desk.heard
    assert message == Message("", id=said["ts"], deleted=True)
    assert (after.person, after.thread) == (before.person, peer.thread)
    assert after.event_id != before.event_id
    assert after.at > before.at


def test_deleting_a_direct_request_starts_nothing(peer, desk):
    peer.channel, peer.thread = peer.slack.direct_channel(peer.person("ann").id), ""
    peer.delete(peer.say("add alerts"))
    assert len(desk.heard) == 1


def test_a_forward_is_material_with_its_files_and_addresses_nobody(peer, desk):
    ann, bob = peer.person("ann").id, peer.person("bob").id
    nameless = {"id": peer.slack.file("spec.md", b"# Spec")["id"], "file_access": "check_file_info"}
    share = {"is_share": True, "text": f"<@{BOT_USER}> 1a <@{bob}>", "files": [nameless]}
    _, events = peer.payloads.message(
        peer.channel, ann, "", peer.thread, blocks=[], attachments=[share | {"fallback": "1a"}]
    )
    peer.slack.fail("files.info", "5xx")
    assert [send(peer.url, *signed(events[0]))[0] for _ in range(2)] == [500, 200]
    ((_, message),) = desk.heard
    assert (message.text, message.forwarded) == ("", "1a @bob")
    assert (message.addressed, message.mentions) == (False, ())
    assert [(file.name, file.size) for file in message.attachments] == [("spec.md", 6)]


def test_a_command_drops_struck_words_and_keeps_other_marks(peer, desk):
    peer.start("lint ~*.js~ *.py and src/*")
    assert desk.heard[0][1].text == "lint *.py and src/*"


def test_bots_are_not_among_the_people_mentioned(peer, desk):
    peer.slack.user("deploys", is_bot=True)
    peer.say("with @deploys @bob @here")
    assert desk.heard[0][1].text == "with @deploys @bob @here"
    assert desk.heard[0][1].mentions == (peer.person("bob"),)


def test_unrelated_talk_and_bots_cost_nothing(peer, desk):
    ann, say = peer.person("ann").id, peer.payloads.message
    other, events = say(peer.channel, ann, "lunch?")
    events += say(peer.channel, ann, "1a", other["ts"])[1]
    events += say(peer.channel, "UOTHER", "@clarify 1a", peer.thread, bot_id="B2")[1]
    events += say(peer.channel, "USLACKBOT", "1a", peer.thread)[1]
    events += say(peer.channel, ann, "joined", peer.thread, subtype="channel_join")[1]
    peer.deliver(*events)
    assert (desk.heard, peer.slack.calls) == ([], [])


def test_a_reply_also_sent_to_the_channel_counts(peer, desk):
    ann = peer.person("ann").id
    _, events = peer.payloads.message(
        peer.channel, ann, "1a", peer.thread, subtype="thread_broadcast"
    )
    peer.deliver(*events)
    ((origin, message),) = desk.heard
    assert (origin.thread, message.text, message.addressed) == (peer.thread, "1a", False)


def test_each_edit_is_a_later_action_on_the_same_message(peer, desk):
    said = peer.say("1a")
    peer.edit(said, "1b")
    peer.edit(said, "@clarify 1c")
    peer.edit(said, "@clarify 1c")
    origins, messages = zip(*desk.heard, strict=True)
    assert [(m.text, m.edited) for m in messages] == [("1a", False), ("1b", True), ("1c", True)]
    assert {message.id for message in messages} == {said["ts"]}
    assert len({origin.event_id for origin in origins}) == 3
    assert origins[0].at < origins[1].at < origins[2].at


def test_a_mention_in_the_channel_is_its_own_thread(peer, desk):
    peer.thread, desk.reply = "", note(spans("Noted"))
    said = peer.say("add alerts", to_bot=True)
    peer.edit(said, "@clarify add more alerts")
    assert {(o.thread, m.text, m.conversation) for o, m in desk.heard} == {
        (said["ts"], "add alerts", "")
    }
    assert "thread_ts" not in peer.slack.ephemeral[peer.person("ann").id][0]


def test_a_direct_message_is_addressed_and_has_no_thread(peer, desk):
    peer.channel, peer.thread = peer.slack.direct_channel(peer.person("ann").id), ""
    desk.reply = note(spans("Hello"))
    peer.say("add alerts")
    ((origin, message),) = desk.heard
    assert (origin.direct, origin.thread, message.addressed) == (True, "", True)
    assert peer.private("ann") == ["Hello"]


@both_modes
def test_a_form_takes_text_and_files_and_remembers_where_it_opened(peer, desk):
    desk.reply = Form("topic:--deep", "What is to be clarified, exactly?", "Topic", "x", True)
    peer.start("--deep")
    desk.reply = note(spans("Started"))
    peer.fill("", files={"spec.md": b"# Spec"})
    origin, form_id, message = desk.heard[1]
    assert (origin.place, origin.person, origin.thread) == (peer.place, peer.person("ann"), "")
    assert (form_id, message.text, message.attachments[0].name) == ("topic:--deep", "", "spec.md")
    assert peer.private("ann") == ["Started"]


def test_a_form_from_a_click_belongs_to_the_thread(peer, desk):
    desk.reply = Form("answer", "Answer", "Your answer", "x" * 4000)
    peer.click("1a")
    desk.reply = None
    peer.fill("A & <B>")
    assert (desk.heard[1][0].thread, desk.heard[1][2].text) == (peer.thread, "A & <B>")


def test_a_form_that_comes_too_late_is_explained(peer, desk):
    desk.reply = Form("answer", "Answer", "Your answer")
    late = peer.slack.trigger(peer.person("ann").id, lasts=0)
    peer.deliver(peer.click_payload("1a") | {"trigger_id": late})
    assert "did not open the form" in peer.private("ann")[0]


def test_a_long_reply_with_files_outlasts_the_response_url_and_a_rate_limit(peer, desk):
    file = File(name="a.csv", path="a.csv", content="y" * 9000)
    desk.reply = note(spans("x" * 40_000)).but(files=(file,))
    peer.slack.retry_after = 0
    peer.slack.fail("chat.postEphemeral", "429")
    peer.click("1a")
    text = "".join(peer.private("ann"))
    assert (text.count("x"), text.count("y")) == (40_000, 9000)


def test_clarify_this_brings_the_message_and_its_thread(peer, desk):
    root, _ = peer.payloads.message(peer.channel, peer.person("bob").id, "@cy wants exports")
    reply, _ = peer.payloads.message(peer.channel, peer.person("ann").id, "do that", root["ts"])
    for message in (root, reply):
        peer.deliver(peer.payloads.shortcut(peer.channel, peer.person("ann").id, message))
    assert [(m.text, m.forwarded) for _, m in desk.heard] == [
        ("", "@cy wants exports"),
        ("do that", ""),
    ]
    assert {(o.person.name, o.thread, m.conversation) for o, m in desk.heard} == {
        ("ann", root["ts"], root["ts"])
    }


def test_home_shows_only_channels_that_the_person_is_in(peer, desk):
    slack, ann = peer.slack, peer.person("ann").id
    slack.page_size = 1
    hers = slack.channel("private_channel", {ann, BOT_USER})
    not_hers = slack.channel("private_channel", {BOT_USER})
    for tab in ("messages", "home"):
        peer.deliver(peer.payloads.event({"type": "app_home_opened", "user": ann, "tab": tab}))
    ((scope, person, can_see),) = desk.heard
    assert (scope, person) == ("slack:T1", ann)
    assert [can_see(c.id) for c in (peer.channel, hers, not_hers)] == [True, True, False]
    assert shown(slack.homes[ann]["blocks"]) == "Waiting for you"


def test_http_takes_only_what_slack_signed(peer, desk):
    command = peer.payloads.command(peer.channel, peer.person("ann").id, "add alerts")
    assert send(peer.url, *signed(command, secret="another"))[0] == 401
    assert send(peer.url, *signed(command, at=time.time() - 600))[0] == 401
    for junk in (b"\xff", b"{", b"[1]"):
        assert send(peer.url, junk, {"Content-Type": "application/json"})[0] in {400, 401}
    assert not desk.heard
    status, body = send(peer.url, *signed({"type": "url_verification", "challenge": "c"}))
    assert (status, json.loads(body)) == (200, {"challenge": "c"})


def test_what_was_not_saved_is_not_acknowledged(peer, desk, caplog):
    desk.message = lambda origin, message: int(message.text)
    _, (event,) = peer.payloads.message(peer.channel, peer.person("ann").id, "1a", peer.thread)
    assert send(peer.url, *signed(event))[0] == 500
    assert caplog.messages == ["action failed"]


@pytest.mark.parametrize("peer", [True], indirect=True)
def test_the_socket_is_renewed_on_request_and_closed_at_the_end(peer, desk):
    peer.slack.socket.refresh()
    peer.say("1a")
    assert desk.heard[0][1].text == "1a"
    peer.disconnect()
    peer.slack.socket.wait_until_closed()


def test_a_dead_address_is_tried_once_and_health_follows_the_socket(desk, caplog):
    with SlackPeer(socket_mode=True) as peer:
        service, link = SlackService(desk, settings_for(peer)), peer.slack.socket
        assert service.cut_off
        with Running(service) as running:
            assert not service.cut_off
            good, mended = link.url, threading.Event()
            dead = f"ws://127.0.0.1:{peer.slack.port}/api/link?ticket=TICKET"
            link.url = lambda: good() if mended.is_set() else dead
            wait_until(lambda: link.connections)
            link.connections[-1].close()
            wait_until(lambda: "no connection to Slack" in caplog.messages)
            assert service.cut_off
            mended.set()
            wait_until(lambda: not service.cut_off)
            peer.connect_to(running.url, running.drain)
            peer.start("add alerts")
    assert len(desk.heard) == 1
    assert not any("TICKET" in repr(vars(record)) for record in caplog.records)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"slack_bot_token": None}, "Set SLACK_BOT_TOKEN"),
        ({"slack_signing_secret": None}, "or SLACK_SIGNING_SECRET"),
        ({"slack_bot_token": "xoxb-wrong"}, "refused SLACK_BOT_TOKEN"),
        ({"slack_app_token": "xapp-wrong"}, "refused SLACK_APP_TOKEN"),
    ],
)
def test_bad_tokens_name_the_fix(desk, changes, named):
    with SlackPeer() as peer, pytest.raises(InputError, match=named):
        Running(SlackService(desk, settings_for(peer, **changes))).__enter__()


def test_an_outage_at_the_start_is_waited_out(desk):
    with SlackPeer() as peer:
        peer.slack.retry_after = 0
        peer.slack.fail("auth.test", "429", times=2)
        with Running(SlackService(desk, settings_for(peer))) as running:
            peer.connect_to(running.url, running.drain)
            peer.start("add alerts")
    assert len(desk.heard) == 1
