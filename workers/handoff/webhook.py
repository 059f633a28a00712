"""Hands an artifact off as a signed webhook, by the Standard Webhooks specification."""

import asyncio
import json
from datetime import UTC, datetime

import httpx2
from standardwebhooks.webhooks import EmptyWebhookSecretError
from standardwebhooks.webhooks import Webhook as Signer

from core.locales import _
from core.state.artifact import Artifact
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import retry_after
from workers.base.settings import Webhook

EVENT_TYPE = "clarify.artifact"
TIMEOUT = 20
"""For the whole exchange: a time-out on each read would let a reply drip for ever."""


def send_webhook(webhook: Webhook, artifact: Artifact, *, key: str) -> None:
    """Make one attempt. `key` is the message id, by which a receiver knows a repeat.

    No error repeats the URL or the receiver's words: either may hold a secret.
    """
    event = {
        "type": EVENT_TYPE,
        "timestamp": artifact.data.date,
        "data": json.loads(artifact.to_json()),
    }
    body = json.dumps(event, ensure_ascii=False).encode()
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": key,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": _signer(webhook).sign(key, now, body),
    }
    try:
        asyncio.run(_post(webhook, body, headers))
    except TimeoutError:
        # It may still be at work on this one, so only a person sends it again.
        message = _(
            "The destination {name} did not answer within {seconds} seconds. "
            "It may have got the hand-off: check there before you retry.",
            name=webhook.name,
            seconds=TIMEOUT,
        )
        raise UndeliverableError(message) from None
    except httpx2.HTTPError:
        message = _(
            "The destination {name} did not answer. "
            "Check that it is up, and its url in CLARIFY_WEBHOOKS.",
            name=webhook.name,
        )
        raise TryLaterError(message) from None


async def _post(webhook: Webhook, body: bytes, headers: dict[str, str]) -> None:
    async with (
        asyncio.timeout(TIMEOUT),
        httpx2.AsyncClient(timeout=None, follow_redirects=False) as client,
        # Streamed, so that a reply's body is never read, however long it is.
        client.stream("POST", str(webhook.url), content=body, headers=headers) as response,
    ):
        _check(webhook.name, response)


def _signer(webhook: Webhook) -> Signer:
    try:
        return Signer(webhook.secret.get_secret_value().strip())
    except (ValueError, EmptyWebhookSecretError):
        message = _(
            "The secret of {name} in CLARIFY_WEBHOOKS must be whsec_ followed by base64.",
            name=webhook.name,
        )
        raise UndeliverableError(message) from None


def _check(name: str, response: httpx2.Response) -> None:
    if response.is_success:
        return
    status = response.status_code
    if status in {408, 429} or status >= 500:
        message = _(
            "The destination {name} is busy or down (HTTP {status}). Try again later.",
            name=name,
            status=status,
        )
        raise TryLaterError(message, retry_after(response.headers) or 1)
    if status < 400:
        message = _(
            "The destination {name} answered with a redirect, which is not followed. "
            "Put its final url in CLARIFY_WEBHOOKS.",
            name=name,
        )
    else:
        message = _(
            "The destination {name} refused the hand-off (HTTP {status}). "
            "Check its url and secret in CLARIFY_WEBHOOKS.",
            name=name,
            status=status,
        )
    raise UndeliverableError(message)
