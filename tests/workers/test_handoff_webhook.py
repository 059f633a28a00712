import json
from types import SimpleNamespace

import pytest

from tests.core.artifacts.samples import FULL, saying
from tests.standins.http import DRIP, Response
from tests.standins.webhook import SECRET, WebhookStandIn
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import patiently
from workers.base.settings import Webhook
from workers.handoff.webhook import send_webhook


@pytest.fixture
def receiver():
    with WebhookStandIn() as receiver:
        yield receiver


def send(receiver, artifact=FULL, **changes):
    send_webhook(Webhook(**receiver.destination | changes), artifact, key="s1-v1")


def failure(kind, receiver, **changes):
    with pytest.raises(kind, match="billing") as raised:
        send(receiver, **changes)
    assert not any(secret in str(raised.value) for secret in (SECRET, "127.0.0.1", "private-path"))
    return raised.value


def test_the_artifact_arrives_signed(receiver):
    artifact = saying("导出")
    send(receiver, artifact)
    event = {"type": "clarify.artifact", "timestamp": "2026-03-04T10:00:00+00:00"}
    assert receiver.received == [("s1-v1", event | {"data": json.loads(artifact.to_json())})]


def test_a_repeat_after_a_lost_reply_is_the_same_message(receiver):
    receiver.lose_reply()
    failure(TryLaterError, receiver)
    send(receiver)
    first, second = receiver.received
    assert first == second


@pytest.mark.parametrize(
    ("status", "wait", "delay"),
    [(429, "7", 7), (503, "12", 12), (500, "soon", 1), (429, "Mon, 01 Jan 2001 00:00:00 GMT", 1)],
)
def test_passing_trouble_is_one_attempt_with_the_servers_delay(receiver, status, wait, delay):
    receiver.fail(Response(status, headers={"Retry-After": wait}))
    assert failure(TryLaterError, receiver).delay == delay
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(("status", "cause"), [(403, "HTTP 403"), (410, "410"), (307, "redirect")])
def test_a_refusal_or_a_redirect_is_final(receiver, status, cause):
    receiver.fail(Response(status, SECRET, {"Location": receiver.destination["url"]}))
    assert cause in str(failure(UndeliverableError, receiver))
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(
    ("secret", "cause"), [("whsec_b3RoZXI=", "HTTP 401"), ("whsec_", "base64"), ("密钥", "base64")]
)
def test_a_wrong_secret_is_named(receiver, secret, cause):
    assert cause in str(failure(UndeliverableError, receiver, secret=secret))
    assert receiver.received == []


def test_a_reply_that_never_ends_is_given_up_and_not_sent_again(receiver, monkeypatch):
    monkeypatch.setattr("workers.handoff.webhook.TIMEOUT", 1)
    receiver.fail(DRIP)
    with pytest.raises(UndeliverableError, match="may have got"):
        patiently(lambda: send(receiver))
    assert receiver.received == []


def test_retries_share_one_allowance_of_time(receiver, monkeypatch):
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept))
    monkeypatch.setattr("tenacity.time", clock)
    monkeypatch.setattr("tenacity.nap.time", clock)
    receiver.fail(*[Response(503, headers={"Retry-After": "60"})] * 4)
    with pytest.raises(TryLaterError):
        patiently(lambda: send(receiver))
    assert slept == [60]
