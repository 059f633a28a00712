"""What one person, or a long history, can cost everybody else."""

from contextlib import closing

import pytest

from core.base.people import Person
from tests.workers.workshop import PLACE, open_workshop
from workers.jobs.budget import charge
from workers.models.base import ModelError
from workers.store.disk import Disk
from workers.store.embedded import open_embedded


def test_one_person_can_spend_only_a_quarter_of_the_days_calls(tmp_path):
    with open_workshop(tmp_path, {"CLARIFY_DAILY_CALLS": 200}) as shop:
        for name in ("ann", "bob", "cy", "dee"):
            person = Person(id=name, name=name)
            for _call in range(50):
                charge(shop.runtime, PLACE, person)
            with pytest.raises(ModelError, match=f"{name} has used their 50"):
                charge(shop.runtime, PLACE, person)


def test_the_embedded_store_starts_without_reading_a_finished_session(tmp_path, monkeypatch):
    with open_workshop(tmp_path, {}) as shop:
        shop.start()
        shop.work()
        shop.say("accept")
        shop.work()
        shop.fold()
        ref, session = shop.ref, shop.session
    assert session.status == "finished"
    asked, read = [], Disk.read
    monkeypatch.setattr(Disk, "read", lambda disk, name: asked.append(name) or read(disk, name))
    [folder] = {file.parent for file in tmp_path.rglob("lock")}
    with closing(open_embedded(folder)) as store:
        assert not any(session.id.encode() in name for name in asked)
        assert store.load(ref).artifact == session.artifact
        assert any(session.id.encode() in name for name in asked)
