"""`clarify backup` and `clarify restore`."""

import json
import stat
import time
from contextlib import closing, contextmanager

import pytest

from core.state.channel import Term
from core.state.events import Said, Started
from tests.bot.operating import clarify
from tests.conversations.conftest import Chat, open_chat
from tests.peers.slack import SlackPeer
from tests.rig import Rig, settings_from
from workers import inbox
from workers.backup import archive
from workers.runtime import Runtime
from workers.store.connect import open_store

REQUEST = "add notifications for failed payments"
TERM = Term(phrase="bounce", means="a failed payment")


@contextmanager
def runtime_on(env, folder="chat"):
    settings = settings_from(env)
    with closing(Runtime(settings, open_store(settings, folder=folder))) as runtime:
        yield runtime


def contents(env, folder="chat"):
    with runtime_on(env, folder) as runtime:
        store = runtime.store
        sessions = {ref: store.load(ref) for ref in store.sessions()}
        for session in sessions.values():
            session.reply_url = session.reply_url.partition("#")[2]
        return sessions | {place.key: store.channel(place) for place in store.channels()}


def succeed(*arguments, env):
    result = clarify(*arguments, env=env)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def peer():
    with SlackPeer() as opened:
        yield opened


@pytest.fixture
def working(peer):
    @contextmanager
    def on(env):
        with Rig(env["CLARIFY_DATA_DIR"], peer.env | env) as rig:
            peer.connect(rig)
            rig.settle()
            yield Chat(peer, rig)
            peer.disconnect()

    return on


@pytest.fixture
def here(tmp_path):
    return {"CLARIFY_DATA_DIR": tmp_path / "here"}


@pytest.fixture
def there(tmp_path):
    return {"CLARIFY_DATA_DIR": tmp_path / "there"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "clarify.backup"


def test_everything_goes_to_redis_and_back(working, here, there, file, redis_server, tmp_path):
    with working(here) as chat:
        chat.rig.store.change_channel(chat.place, lambda channel: channel.define(TERM))
        chat.start(REQUEST)
        chat.say("1b 2b 3: 五分钟之内\u2028")
        chat.start("let admins export invoices")
        chat.say("1c")
    with open_chat("terminal", tmp_path) as terminal:
        terminal.start(REQUEST)
        folder = f"folder-{terminal.place.workspace}"
    (tmp_path / "data/chat").rename(tmp_path / "here" / folder)
    before = contents(here), contents(here, folder)
    assert list(map(len, before)) == [3, 1]

    redis = there | {"REDIS_URL": redis_server.url}
    assert "3 sessions and 1 channel " in succeed("backup", file, env=here)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "3 sessions and 1 channel " in succeed("restore", file, env=redis)
    assert contents(redis) == before[0] | before[1]
    assert "Already there: 4" in succeed("restore", file, env=redis)
    succeed("backup", file, env=redis)
    succeed("restore", file, env=there)
    assert (contents(there), contents(there, folder)) == before

    with working(redis) as chat:
        chat.say("2a 3a")
        assert chat.choices[0] == "All"
        chat.start("--search 分钟")
        assert "五分钟之内" in "\n".join(chat.private("ann"))


def test_actions_that_were_saved_but_not_yet_folded_are_carried(
    peer, working, here, there, file, redis_server, store_env
):
    source, ann = here | {"REDIS_URL": f"{redis_server.url}/1"}, peer.person("ann")
    with working(source) as chat:
        chat.start(REQUEST)
        ref = chat.rig.session.ref
    with runtime_on(source) as runtime:
        for text in ("1a", "1b 2b 3b"):
            inbox.save(runtime, ref, Said(person=ann, text=text, at=time.time()))
        new = Started(session="abc", place=peer.place, person=ann, text="export invoices")
        inbox.save(runtime, f"{peer.place.scope}:abc", new)

    assert "2 sessions" in succeed("backup", file, env=source)
    for _twice in range(2):
        succeed("restore", file, env=there | store_env)
    with working(there | store_env) as chat:
        assert chat.choices == ["Beta", "Redis", "Hourly"]
        assert len(chat.rig.store.load(ref).asked[1].earlier_ballots) == 1
        assert chat.rig.store.load(f"{peer.place.scope}:abc").round


def test_what_has_changed_since_is_kept_unless_told_otherwise(working, here, file, store_env):
    env = here | store_env
    with working(env) as chat:
        chat.rig.store.change_channel(chat.place, lambda channel: channel.define(TERM))
        chat.start(REQUEST)
    old = contents(env)
    succeed("backup", file, env=env)
    with working(env) as chat:
        chat.rig.store.change_channel(chat.place, lambda c: c.define(TERM.but(means="a refund")))
        chat.say("accept")
    new = contents(env)

    said = succeed("restore", file, env=env)
    assert all(name in said for name in (*old, "--overwrite"))
    assert contents(env) == new
    succeed("restore", file, "--overwrite", env=env)
    assert contents(env) == old
    with working(env) as chat:
        chat.start("--search rollout")
        assert "Rollout: Staff" in chat.private("ann")[-1], "the posted result stands"


def test_a_thread_stays_with_its_newest_session(working, here, there, file, redis_server):
    with working(here) as chat:
        chat.start(f"--quick {REQUEST}")
        first = chat.rig.session
        chat.say("let admins export their invoices", to_bot=True)
        newest = chat.rig.session
    assert newest.id != first.id
    redis = there | {"REDIS_URL": redis_server.url}
    with runtime_on(redis) as runtime:
        runtime.store.put(newest)
        succeed("backup", file, env=here)
        assert "Restored 1 session " in succeed("restore", file, env=redis)
        assert runtime.store.in_thread(newest.place, newest.thread) == newest.ref


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    with open_chat("slack", folder) as chat:
        chat.start(f"--quick {REQUEST}")
        chat.start(REQUEST)
    succeed("backup", folder / "backup", env={"CLARIFY_DATA_DIR": folder / "data"})
    return folder / "backup"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "not a Clarify backup"),
        (lambda data: data[:-200], "Line 3"),
        (lambda data: data[: data.rindex(b'{"sha256')], "cut short"),
        (lambda data: data.replace(b"payments", b"refunds"), "changed"),
        (lambda data: data + data, "changed"),
        (lambda data: data.replace(b'backup":2', b'backup":3'), "newer Clarify"),
    ],
)
def test_a_damaged_file_changes_nothing(sample, spoil, cause, there, file):
    file.write_bytes(spoil(sample.read_bytes()))
    result = clarify("restore", file, env=there)
    assert (result.exit_code, cause in result.stderr) == (2, True), result.output
    assert not there["CLARIFY_DATA_DIR"].exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "newer Clarify"),
        ({"status": "lost"}, "Line 3"),
        ({"id": "a:b"}, "Line 3"),
        ({"place": {"platform": "terminal", "workspace": "a/../b", "channel": "c"}}, "Line 3"),
    ],
)
def test_a_bad_last_record_changes_nothing(sample, change, cause, there, file):
    records = [record for _number, record in archive.read(sample)]
    records[-1]["document"] |= change
    archive.write(file, records)
    result = clarify("restore", file, env=there)
    assert (result.exit_code, cause in result.stderr) == (2, True), result.output
    assert not there["CLARIFY_DATA_DIR"].exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_line_ends_spacing_and_encoding_do_not_matter(sample, there, file, encoding):
    lines = (json.dumps(json.loads(line)) for line in sample.read_text().splitlines())
    file.write_bytes("\r\n\r\n".join(lines).encode(encoding))
    succeed("restore", file, env=there)
    assert contents(there) == contents({"CLARIFY_DATA_DIR": sample.parent / "data"})


def test_a_backup_that_fails_leaves_the_last_one(sample, here, there, file):
    file.write_bytes(sample.read_bytes())
    succeed("restore", file, env=here)
    with runtime_on(here):
        assert "Another Clarify" in clarify("backup", file, env=here).stderr
        assert "Another Clarify" in clarify("restore", file, env=here).stderr
    assert "store is empty" in clarify("backup", file, env=there).stderr
    assert file.read_bytes() == sample.read_bytes()
    assert list(file.parent.glob(".*")) == []


def test_other_files_are_not_replaced(here, file):
    file.write_text("notes")
    assert "not a backup" in clarify("backup", file, env=here).stderr
    assert file.read_text() == "notes"
    assert "no folder" in clarify("backup", file.parent / "a" / "b", env=here).stderr
    assert "no backup" in clarify("restore", file.parent / "a", env=here).stderr
