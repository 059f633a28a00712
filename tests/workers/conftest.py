import pytest

from tests.workers.workshop import open_workshop


@pytest.fixture
def shop(tmp_path, store_env):
    with open_workshop(tmp_path / "data", store_env) as opened:
        yield opened
