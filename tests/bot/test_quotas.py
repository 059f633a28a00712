"""The daily budget and the hourly limit, as people meet them."""

import time
from types import SimpleNamespace

import pytest

from core.state.options import DAY, HOUR
from tests.conversations.conftest import open_chat
from workers.store import documents

REQUEST = "add notifications for failed payments"

pytestmark = pytest.mark.parametrize("platform", ["slack", "discord"])


@pytest.fixture
def clock(monkeypatch):
    """The store's clock stands still, so that no quota is renewed by chance."""
    held = SimpleNamespace(now=time.time())
    monkeypatch.setattr(documents, "time", SimpleNamespace(time=lambda: held.now))
    return held


def test_a_spent_budget_is_explained_and_the_session_goes_on_next_day(platform, tmp_path, clock):
    clock.now -= DAY
    with open_chat(platform, tmp_path, {"CLARIFY_DAILY_CALLS": 1}) as chat:
        chat.start(f"--quick {REQUEST}")
        chat.start("--quick let admins export invoices")
        for fact in ("1 model calls for today", "midnight UTC", "CLARIFY_DAILY_CALLS"):
            assert fact in chat.text
        assert (len(chat.model.calls), chat.artifact) == (1, None)
        clock.now += DAY
        chat.click("retry")
        assert chat.artifact["data"]["topic"] == "let admins export invoices"


def test_the_hourly_limit_holds_one_person_for_one_hour(platform, tmp_path, clock):
    clock.now -= HOUR
    with open_chat(platform, tmp_path, {"CLARIFY_SESSIONS_PER_HOUR": 2}) as chat:
        for _attempt in range(3):
            chat.start(f"--quick {REQUEST}")
        assert "You can start 2 sessions an hour" in "\n".join(chat.private("ann"))
        assert len(chat.rig.sessions()) == 2
        chat.start(f"--quick {REQUEST}", by="bob")
        clock.now += HOUR
        chat.start(f"--quick {REQUEST}")
        assert len(chat.rig.sessions()) == 4
