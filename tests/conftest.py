import os
import shutil

import pytest
from hypothesis import settings

from tests.standins.redis_server import RedisServer
from workers.jobs import post

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def need(program):
    """Skip without the program, except in CI, where every test must run."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture
def redis_server(tmp_path):
    need("redis-server")
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture(params=["embedded", "redis"])
def store_env(request):
    """The settings of each kind of store."""
    if request.param == "embedded":
        return {}
    return {"REDIS_URL": request.getfixturevalue("redis_server").url}


@pytest.fixture(autouse=True)
def _edits_without_pause(monkeypatch):
    """Tests of the pause itself run real worker processes."""
    monkeypatch.setattr(post, "EDIT_GAP", 0)
