"""What a backup leaves out, and what a restore must not bring back or decide again."""

import json
from contextlib import contextmanager

import pytest

from core.state.events import Started
from tests.bot.operating import clarify
from tests.rig import settings_from
from tests.workers.workshop import PLACE, open_workshop
from workers import inbox
from workers.backup.copying import back_up, restore
from workers.store import keys


class Site:
    """A store that is closed between uses, as the embedded one must be for a backup."""

    def __init__(self, folder, env):
        self.env, self.file = {"CLARIFY_DATA_DIR": folder / "data"} | env, folder / "backup"
        self.settings = settings_from(self.env)
        with open_workshop(folder / "data", env) as shop:
            shop.start()
            shop.work()
            self.ref = shop.ref

    @contextmanager
    def open(self):
        with open_workshop(self.env["CLARIFY_DATA_DIR"], self.env) as shop:
            shop.ref = self.ref
            yield shop

    def lose_everything(self):
        with self.open() as shop:
            shop.redis.delete(*shop.redis.keys("clarify:*"))

    def inbox(self, ref=None):
        with self.open() as shop:
            waiting = shop.redis.lrange(keys.session(ref or self.ref, "inbox"), 0, -1)
        return [json.loads(event)["kind"] for event in waiting]


@pytest.fixture
def site(tmp_path, store_env):
    return Site(tmp_path, store_env)


def test_an_open_session_hears_of_the_restore_first_and_once(site):
    with site.open() as shop:
        vote = shop.said("close")
        inbox.save(shop.runtime, site.ref, vote)
        new = Started(session="new", place=PLACE, person=vote.person, text="add dark mode")
        for event in (new, vote):
            inbox.save(shop.runtime, "slack:T1:new", event)
        shop.start("--quick export invoices")
        shop.work("think", "post-slack")
        finished = shop.session
    assert finished.status == "finished"
    back_up(site.settings, site.file)
    site.lose_everything()
    for _twice in range(2):
        restore(site.settings, site.file)
        assert site.inbox() == ["restored", "said"]
        assert site.inbox("slack:T1:new") == ["started", "restored", "said"]
        assert site.inbox(finished.ref) == []


def test_a_forgotten_session_stays_forgotten_even_in_a_store_made_from_a_backup(site, tmp_path):
    back_up(site.settings, site.file)
    with site.open() as shop:
        shop.say("forget")
        shop.work()
    assert restore(site.settings, site.file, overwrite=True).deleted == 1
    back_up(site.settings, tmp_path / "later")
    site.lose_everything()
    restore(site.settings, tmp_path / "later")
    assert "left out: 1" in clarify("restore", site.file, env=site.env).stdout
    with site.open() as shop:
        assert shop.session is None


@pytest.mark.parametrize(
    ("platform", "given", "kept"),
    [
        (
            "slack",
            "https://example.com/s3cret#U1",
            "#U1",
        ),
        ("discord", "7/8/s3cret", "7//"),
    ],
)
def test_a_backup_holds_no_reply_token(tmp_path, platform, given, kept):
    site, place = Site(tmp_path, {}), PLACE.but(platform=platform)
    with site.open() as shop:
        person = shop.said("").person
        for name, save in (("folded", inbox.submit), ("waiting", inbox.save)):
            start = Started(session=name, place=place, person=person, text="x", reply_url=given)
            save(shop.runtime, f"{place.scope}:{name}", start)
    back_up(site.settings, site.file)
    assert "s3cret" not in site.file.read_text()
    assert site.file.read_text().count(f'"reply_url":"{kept}"') == 2


@pytest.mark.parametrize(("stored", "mended"), [(b"{", True), (b'{"format_version":99}', False)])
def test_a_backup_names_what_it_cannot_read_and_keeps_the_last_good_copy(site, stored, mended):
    key = keys.session(site.ref, "document")
    back_up(site.settings, site.file)
    with site.open() as shop:
        shop.redis.set(key, stored)
        shop.start("export invoices")
    result = clarify("backup", site.file, env=site.env)
    assert (result.exit_code, site.ref in result.stderr) == (1, True)
    assert "export invoices" in site.file.read_text()
    restore(site.settings, site.file, overwrite=True)
    with site.open() as shop:
        assert shop.session.asked if mended else shop.redis.get(key) == stored


def test_a_restored_session_drops_what_it_held_of_a_forgotten_one(site):
    with site.open() as shop:
        shop.say("1: the quokka team\n2a 3a")
        shop.work()
        shop.start("show failed payments on the dashboard")
        shop.work()
        other = shop.session
    assert "quokka" in other.model_dump_json()
    back_up(site.settings, site.file)
    with site.open() as shop:
        shop.say("forget")
        shop.work()
    assert restore(site.settings, site.file, overwrite=True).copied["session"] == 1
    with site.open() as shop:
        inbox.advance(shop.runtime, other.ref)
        assert "quokka" not in shop.store.load(other.ref).model_dump_json()
