import pytest

from tests.conftest import need


@pytest.fixture(autouse=True)
def _redis_is_installed():
    need("redis-server")
