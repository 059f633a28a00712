import pytest

from tests.core.table import Table


@pytest.fixture
def table():
    return Table()
