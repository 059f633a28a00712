"""Work under way, a data folder and a backup, each written by the first release, must finish."""

import json
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

from core.state.session import FORMAT_VERSION
from tests.rig import settings_from
from tests.standins.webhook import WebhookStandIn
from tests.stored.test_stored_documents import holds
from tests.workers.workshop import open_workshop
from workers.backup.copying import restore
from workers.store import embedded, keys
from workers.store.decision_log import search
from workers.store.embedded import open_embedded
from workers.store.formats import read_session
from workers.store.indexes import thread_of

RELEASED = Path(__file__).parent / "format-1"
PENDING = sorted(RELEASED.glob("pending/*.json"))
FILES = sorted(RELEASED.glob("folder/*session*.json"))


@pytest.fixture(autouse=True)
def _soon_after_they_were_stored(monkeypatch):
    """Or they would expire, and their votes close, before they could go on."""
    latest = max(json.loads(path.read_bytes())["now"] for path in (*PENDING, *FILES))
    real, ahead = time.time, time.time() - latest - 1
    monkeypatch.setattr(time, "time", lambda: real() - ahead)


def finish(shop, ref):
    shop.ref = ref
    shop.fold()
    shop.work()
    for _turn in range(40):
        if not (session := shop.session) or not session.unfinished:
            return session
        assert not session.failures
        if session.options.vote:
            shop.say("2b 3b", by=session.decider)
        shop.say("close" if session.options.vote else "accept", by=session.decider)
        shop.work()
    raise AssertionError("It did not finish.")


def test_every_released_kind_of_effect_is_stored():
    effects = (e for path in PENDING for e in read_session(path.read_bytes()).pending.values())
    kinds = {"think", "gather", "bind", "learn", "supersede", "handoff"}
    assert {effect.kind for effect in effects} == kinds


@pytest.mark.parametrize("path", PENDING, ids=lambda path: path.stem)
def test_a_pending_effect_is_carried_out_and_its_session_finishes(tmp_path, path):
    stored = read_session(path.read_bytes())
    whole = json.loads(path.read_bytes()) | {"format_version": FORMAT_VERSION}
    whole["pending"].pop(whole["progress"]["gate"]["head_start"], None)
    assert holds(stored.model_dump(mode="json"), whole)
    with (
        WebhookStandIn("builder") as hook,
        open_workshop(tmp_path, {"CLARIFY_WEBHOOKS": [hook.destination]}) as shop,
    ):
        shop.redis.set(keys.session(stored.ref, "document"), path.read_bytes())
        session, channel = finish(shop, stored.ref), shop.store.channel(stored.place)
    if path.stem == "bind":
        assert channel.binding.description == "a shop for socks"
        return
    assert (session.status, session.pending, session.failures) == ("finished", {}, {})
    assert len(hook.received) == (path.stem == "handoff")
    assert [term.phrase for term in channel.glossary] == ["tenant"] * (path.stem == "learn")


@pytest.mark.parametrize("about", ["An issue in acme/shop.js.", "在 acme/shop.js 中创建 issue。"])
def test_a_hand_off_keeps_its_version_and_repository_and_a_taker_gets_no_more_rights(about):
    old = json.loads((RELEASED / "pending/handoff.json").read_bytes())
    old["options"]["destinations"].append({"name": "github", "description": about})
    sending = {"kind": "handoff", "id": "handoff-github-v3", "destination": "github"}
    old["failures"] = {sending["id"]: {"effect": sending, "cause": "It is down."}}
    old["handovers"] = [{"previous": "ann", "next": "bob", "at": "", "taken_over": True}]
    session = read_session(json.dumps(old | {"decider": "bob"}).encode())
    effect = session.failures[sending["id"]].effect
    assert (effect.version, effect.repository) == (3, "acme/shop.js")
    assert (session.keeper, session.heard_since) == (old["starter"], old["active_at"])


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(RELEASED / "folder", tmp_path / "chat"))


def test_a_data_folder_moves_in_whole_and_goes_on(folder):
    (folder / f"{FILES[0].stem}.tmp").write_text("left by a crash")
    with open_workshop(folder.parent, {}) as shop:
        assert [*folder.glob("*.json"), *folder.glob("*.tmp")] == []
        for stored in (read_session(file.read_bytes()) for file in FILES):
            assert shop.store.load(stored.ref) == stored
            assert shop.store.in_thread(stored.place, thread_of(stored)) == stored.ref
        assert search(shop.redis, stored.place, "postgres", 1)[0].choice == "Postgres"
        assert shop.store.channel(stored.place).binding.description == "a shop for socks"
        (vote,) = shop.store.listed(stored.place, "open", 10)
        assert finish(shop, vote.ref).artifact.data.decisions[0].choice == "Beta"


@pytest.mark.parametrize("step", [(embedded.DurableKeys, "merge"), (Path, "unlink")])
def test_a_move_that_is_interrupted_loses_nothing(folder, monkeypatch, step):
    calls, real = [], getattr(*step)

    def die_at_the_second(*arguments, **options):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(embedded, "MOVED_AT_ONCE", 1)
        patch.setattr(*step, die_at_the_second)
        with pytest.raises(KeyboardInterrupt):
            open_embedded(folder)
    with closing(open_embedded(folder)) as store:
        for stored in (read_session(file.read_bytes()) for file in FILES):
            which = "open" if stored.unfinished else "finished"
            assert store.listed(stored.place, which, 10) == [stored]
    assert list(folder.glob("*.json")) == []


def test_a_damaged_file_is_left_alone_and_stops_no_other(folder, caplog):
    (damaged := folder / FILES[0].name).write_text("{")
    with closing(open_embedded(folder)) as store:
        assert len(list(store.sessions())) == len(FILES) - 1
    assert damaged.read_text() == "{"
    assert [record.file for record in caplog.records] == [str(damaged)]


def test_a_backup_with_unfolded_events_is_restored_and_finishes(tmp_path, store_env):
    settings = settings_from({"CLARIFY_DATA_DIR": tmp_path} | store_env)
    assert restore(settings, RELEASED / "unfolded.backup").copied == {"session": 3, "channel": 1}
    with open_workshop(tmp_path, store_env) as shop:
        assert finish(shop, "slack:T1:0123456789ab").status == "finished"
        (vote,) = shop.store.listed(shop.session.place, "open", 10)
        assert len(finish(shop, vote.ref).artifact.data.decisions[0].votes) == 2
