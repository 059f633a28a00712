"""A webhook receiver that checks Standard Webhooks signatures."""

import base64
import json
from collections import deque
from typing import Any

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from tests.standins.http import Request, Response, StandIn

SECRET = "whsec_" + base64.b64encode(b"the stand-in's signing secret").decode()


class WebhookStandIn(StandIn):
    def __init__(self, name: str = "billing", description: str = "The billing team") -> None:
        super().__init__()
        url = f"{self.url}/hooks/private-path"
        self.destination = {"name": name, "description": description, "url": url, "secret": SECRET}
        self.requests: list[Request] = []
        self.received: list[tuple[str, Any]] = []
        """The id and payload of each message that was taken, repeats included."""
        self._failures: deque[Response] = deque()
        self._lose_reply = False

    @property
    def env(self) -> dict[str, str]:
        return {"CLARIFY_WEBHOOKS": json.dumps([self.destination])}

    def fail(self, *responses: Response) -> None:
        """Answer the next requests with these, and take nothing."""
        self._failures.extend(responses)

    def lose_reply(self) -> None:
        """Take the next message, then drop the connection."""
        self._lose_reply = True

    def handle(self, request: Request) -> Response | None:
        self.requests.append(request)
        if self._failures:
            return self._failures.popleft()
        try:
            payload = Webhook(SECRET).verify(request.body, dict(request.headers))
        except WebhookVerificationError:
            return Response(401)
        self.received.append((request.headers["webhook-id"], payload))
        lost, self._lose_reply = self._lose_reply, False
        return None if lost else Response(204)
