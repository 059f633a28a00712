from contextlib import closing
from dataclasses import replace

import pytest

from core.base.limits import ATTACHMENT_BYTES, InputError
from core.base.people import Attachment, Person, Remark
from core.cards.parts import ROOT, File, note, spans
from tests.peers.slack import SlackPeer
from tests.rig import settings_from
from tests.standins.http import Response, StandIn
from tests.standins.slack_workspace import BOT_USER
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.delivery.base import Address
from workers.delivery.slack.api import SlackApi
from workers.delivery.slack.courier import SlackCourier

FILES = (
    File(name="brief.md", path="brief.md", content="# Brief\n" + "决定 <!here>\n" * 1500),
    File(name="clarify-x.json", path=".clarify-x.json", content='{"slug": "x"}'),
)


def card(text, key="round", **fields):
    return note(spans(text)).but(key=key, **fields)


@pytest.fixture
def peer():
    with SlackPeer() as peer:
        yield peer


@pytest.fixture
def slack(peer):
    return peer.slack


@pytest.fixture
def courier(peer):
    with closing(SlackCourier(settings_from(peer.env))) as courier:
        yield courier


@pytest.fixture
def unopened(peer):
    return Address("s1", peer.place, "", "Payments")


@pytest.fixture
def address(peer, courier, unopened):
    peer.thread = courier.post(unopened, card("Root", ROOT), unsure=False).thread
    return replace(unopened, thread=peer.thread)


def test_the_root_opens_the_thread_and_receipts_link_to_messages(peer, slack, courier, address):
    receipt = courier.post(address, card("Question", revision=3), unsure=False)
    assert peer.messages() == ["Root", "Question"]
    assert (receipt.revision, receipt.thread) == (3, slack.posts[0].ts)
    digits = slack.posts[1].ts.replace(".", "")
    assert receipt.link == (
        f"https://example.slack.com/archives/{peer.channel.id}/p{digits}"
        f"?thread_ts={peer.thread}&cid={peer.channel.id}"
    )
    assert len(slack.called("auth.test")) == 1


def test_a_long_root_goes_on_in_its_thread(peer, courier, unopened):
    courier.post(unopened, card("x" * 40_000, ROOT), unsure=False)
    peer.follow()
    assert len(peer.channel.top_level()) == 1
    assert "".join(peer.messages()).replace("\n", "") == "x" * 40_000


def test_a_public_channel_is_joined(peer, courier, unopened):
    peer.channel.members.clear()
    courier.post(unopened, card("Root", ROOT), unsure=True)
    assert BOT_USER in peer.channel.members
    assert len(peer.channel.messages) == 1


@pytest.mark.parametrize("kind", ["private_channel", "im", "mpim"])
def test_a_closed_conversation_is_explained(peer, slack, courier, kind):
    ann = peer.person("ann").id
    peer.channel = slack.channel(kind, {ann})
    url = slack.response_url(ann, peer.channel.id)
    address = Address("s1", peer.place, "", "Payments", reply_url=f"{url}#{ann}")
    with pytest.raises(UndeliverableError, match="/invite") as refusal:
        courier.post(address, card("Root", ROOT), unsure=False)
    courier.apologise(address, str(refusal.value))
    assert peer.private("ann") == [str(refusal.value)]
    assert not slack.posts


def test_an_apology_outlasts_the_response_url(peer, slack, courier, unopened):
    ann = peer.person("ann").id
    url = slack.response_url(ann, peer.channel.id, uses=0)
    courier.apologise(replace(unopened, reply_url=f"{url}#{ann}"), "Sorry")
    courier.apologise(unopened, "Nobody to tell")
    assert peer.private("ann") == ["Sorry"]
    assert len(slack.posts) == 1


@pytest.mark.parametrize(
    ("fault", "delay"), [("429", 30), ("5xx", 1), ("internal_error", 1), ("hang", 1)]
)
def test_passing_faults_ask_for_another_try(peer, slack, courier, address, fault, delay):
    slack.retry_after, slack.hang_seconds = 30, 0
    slack.fail("chat.postMessage", fault)
    with pytest.raises(TryLaterError) as error:
        courier.post(address, card("Question"), unsure=False)
    assert error.value.delay == delay
    courier.post(address, card("Question"), unsure=True)
    assert peer.messages() == ["Root", "Question"]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("team_added_to_org", "passing"),
        ("update_failed", "passing"),
        ("external_channel_migrating", "passing"),
        ("org_login_required", "passing"),
        ("token_revoked", "blocked"),
        ("channel_not_found", "blocked"),
        ("is_inactive", "blocked"),
        ("ekm_access_denied", "blocked"),
        ("restricted_action_thread_locked", "blocked"),
        ("restricted_action_non_threadable_channel", "final"),
        ("msg_too_long", "final"),
    ],
)
def test_a_refusal_says_whether_the_card_can_still_go(slack, courier, address, code, kind):
    receipt = courier.post(address, card("Question"), unsure=False)
    slack.fail("chat.update", code)
    with pytest.raises((TryLaterError, UndeliverableError)) as error:
        courier.edit(address, card("Changed", revision=1), receipt)
    assert isinstance(error.value, TryLaterError) == (kind == "passing")
    assert isinstance(error.value, BlockedError) == (kind == "blocked")


def test_a_result_is_looked_for_without_its_thread(courier, address, unopened):
    courier.post(address, card("Done", "v2", files=FILES), unsure=False)
    assert courier.posted_result(unopened, "v2") == FILES[1].content.encode()
    assert courier.posted_result(replace(address, thread="1.0"), "v2") is None


def test_a_hang_times_out(peer, slack):
    slack.fail("auth.test", "hang")
    with pytest.raises(TryLaterError, match="TimeoutError"):
        SlackApi(settings_from(peer.env), timeout=0.05).auth_test()


@pytest.mark.parametrize(("method", "after"), [("upload", 1), ("files.completeUploadExternal", 0)])
def test_an_upload_whose_reply_is_lost_is_shared_once(peer, slack, courier, address, method, after):
    slack.fail(method, "lost", after=after)
    with pytest.raises(TryLaterError):
        courier.post(address, card("Done", files=FILES), unsure=False)
    courier.post(address, card("Done", files=FILES), unsure=True)
    assert len(slack.called("files.completeUploadExternal")) == 1
    assert peer.files() == {file.name: file.content for file in FILES}


def test_a_root_is_found_again_in_a_busy_channel(peer, slack, courier, unopened):
    slack.page_size = 2
    receipt = courier.post(unopened, card("Root", ROOT), unsure=False)
    for _ in range(5):
        slack.add(peer.channel, user=peer.person("ann").id, text="other talk")
    assert courier.post(unopened, card("Root", ROOT), unsure=True) == receipt


def test_a_root_deleted_before_its_reply_came_is_posted_again(peer, slack, courier, unopened):
    slack.fail("chat.postMessage", "lost")
    with pytest.raises(TryLaterError):
        courier.post(unopened, card("Root", ROOT), unsure=False)
    (deleted,) = peer.channel.messages
    peer.channel.delete_thread(deleted)
    receipt = courier.post(unopened, card("Root", ROOT), unsure=True)
    assert list(peer.channel.messages) == [receipt.thread] != [deleted]


def test_a_thousand_people_are_pinged_once(peer, courier, address):
    people = tuple(peer.person(f"p{n}") for n in range(1000))
    receipt = courier.post(address, card("Vote", notify=people, files=FILES), unsure=False)
    courier.edit(address, card("1 voted", revision=1, notify=people[1:], files=FILES), receipt)
    assert peer.pinged() == [person.name for person in people]
    assert peer.messages()[1].startswith("@p0 @p1 ")
    assert peer.messages()[1].endswith("1 voted")
    assert len(peer.slack.called("files.completeUploadExternal")) == 1


def test_a_reply_that_strays_from_a_deleted_thread_is_withdrawn(peer, slack, courier, address):
    slack.ignores_missing_threads = True
    peer.channel.delete_thread(peer.thread)
    with pytest.raises(UndeliverableError, match="thread was deleted"):
        courier.post(address, card("Next"), unsure=False)
    assert not peer.channel.messages


def test_an_archived_channel_is_undeliverable(peer, courier, address):
    peer.channel.archived = True
    with pytest.raises(UndeliverableError, match="archived"):
        courier.post(address, card("Question"), unsure=False)


@pytest.mark.parametrize(
    "method", ["files.getUploadURLExternal", "upload", "files.completeUploadExternal"]
)
def test_a_refused_upload_becomes_text_once(peer, slack, courier, address, method):
    slack.fail(method, "file_uploads_disabled")
    slack.fail("chat.postMessage", "lost", after=1)
    with pytest.raises(TryLaterError):
        courier.post(address, card("Done", files=FILES), unsure=False)
    courier.post(address, card("Done", files=FILES), unsure=True)
    text = "\n".join(peer.messages())
    assert (text.count("决定 <!here>"), text.count('clarify-x.json\n{"slug": "x"}')) == (1500, 1)
    assert (peer.files(), peer.pinged()) == ({}, [])


@pytest.mark.parametrize("fault", ["429", "5xx", "team_added_to_org", "token_revoked"])
def test_a_private_card_reaches_its_one_person_after_a_fault(peer, slack, courier, address, fault):
    private = card("Only you", only_for=peer.person("bob"))
    slack.fail("chat.postEphemeral", fault)
    with pytest.raises((TryLaterError, BlockedError)):
        courier.post(address, private, unsure=False)
    assert courier.post(address, private, unsure=True).thread == peer.thread
    assert (peer.private("bob"), peer.messages()) == (["Only you"], ["Root"])


def test_a_private_card_does_not_follow_someone_out_of_the_channel(slack, courier, address):
    outsider = Person(id=slack.user("eve"), name="eve")
    courier.post(address, card("Secret", only_for=outsider), unsure=False)
    assert (len(slack.posts), slack.ephemeral[outsider.id]) == (1, [])


def attached(slack, content, mimetype="text/plain"):
    file = slack.file("spec.md", content, mimetype)
    return Attachment(name="spec.md", size=0, handle=file["id"])


@pytest.mark.parametrize("mimetype", ["text/plain", "text/html"])
def test_a_file_is_downloaded_through_slacks_own_redirects(slack, courier, mimetype):
    moved, file = attached(slack, b"# Spec", mimetype), attached(slack, b"# Spec", mimetype)
    slack.redirects[file.handle] = slack.files[moved.handle]["url_private_download"]
    assert courier.download(file) == b"# Spec"


def test_files_that_cannot_be_read_name_the_cause(slack, courier):
    assert len(courier.download(attached(slack, b"x" * ATTACHMENT_BYTES))) == ATTACHMENT_BYTES
    with pytest.raises(InputError, match="too large"):
        courier.download(attached(slack, b"x" * (ATTACHMENT_BYTES + 1)))
    with pytest.raises(InputError, match="file_not_found"):
        courier.download(Attachment(name="gone.md", size=1, handle="F0"))
    behind_sign_in = attached(slack, b"# Spec")
    del slack.contents[behind_sign_in.handle]
    with pytest.raises(InputError, match="lacks a permission"):
        courier.download(behind_sign_in)


class OtherHost(StandIn):
    visited = False

    def handle(self, request):
        self.visited = True
        return Response()


def test_the_token_stays_with_slack(slack, courier):
    redirected, external = attached(slack, b"a"), attached(slack, b"b")
    with OtherHost() as other:
        slack.redirects[redirected.handle] = other.url
        slack.files[external.handle]["url_private_download"] = other.url
        for file in (redirected, external):
            with pytest.raises(InputError, match="outside Slack"):
                courier.download(file)
    assert not other.visited


def test_a_conversation_is_read_in_order_with_names(peer, slack, courier):
    slack.page_size = 2
    ann, bob = peer.person("ann").id, peer.person("bob").id
    alert = {"bot_id": "B2", "username": "monitor", "attachments": [{"fallback": "Payments fail"}]}
    thread = slack.add(peer.channel, text="", **alert)["ts"]
    for user, text in [(ann, "@bob is it A & B?"), (bob, "only A"), (ann, "ok")]:
        peer.payloads.message(peer.channel, user, text, thread)
    slack.add(peer.channel, thread, bot_id="B2", bot_profile={"name": "pager"}, text="Worse")
    slack.add(peer.channel, thread, user=BOT_USER, bot_id="B1", text="A card of ours")
    spec = slack.file("spec.md", b"# Spec")["id"]
    slack.add(peer.channel, thread, user=bob, text="", files=[{"id": spec}])
    mention, _ = peer.payloads.message(peer.channel, ann, "@clarify fix it", thread)
    remarks = courier.read_conversation(peer.place, f"{thread}:{mention['ts']}")
    assert [bool(each.person) for each in remarks[:3]] == [False, True, True]
    assert len({each.link for each in remarks}) == len(remarks)
    assert [each.but(person="", link="") for each in remarks] == [
        Remark(author="monitor", text="Payments fail"),
        Remark(author="ann", text="@bob is it A & B?"),
        Remark(author="bob", text="only A"),
        Remark(author="ann", text="ok"),
        Remark(author="pager", text="Worse"),
        Remark(
            author="bob", text="", attachments=(Attachment(name="spec.md", size=6, handle=spec),)
        ),
    ]
    with pytest.raises(InputError, match="deleted"):
        courier.read_conversation(peer.place, "1.0")
