"""A stand-in for the issues of one GitHub repository."""

import time
from collections import deque
from typing import Any

from tests.standins.http import Request, Response, StandIn

TOKEN = "ghp_standInSecret"


def refusal(status: int, message: str = "No.", headers: dict[str, str] | None = None) -> Response:
    return Response(status, {"message": message}, headers or {})


def rate_limit(seconds: int) -> Response:
    """The primary limit, which GitHub reports as a 403."""
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}
    return refusal(403, "API rate limit exceeded.", headers)


class GitHubStandIn(StandIn):
    def __init__(self, repo: str = "acme/shop") -> None:
        super().__init__()
        self.repo = repo
        self.issues: list[dict[str, Any]] = []
        self.requests: list[Request] = []
        self._failures: deque[Response] = deque()
        self._lose_reply = False

    @property
    def env(self) -> dict[str, str]:
        return {
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_API_URL": self.url,
            "CLARIFY_GITHUB_REPOS": self.repo,
        }

    def fail(self, *responses: Response) -> None:
        """Answer the next requests with these, and do nothing."""
        self._failures.extend(responses)

    def lose_reply(self) -> None:
        """Make the next issue, then drop the connection."""
        self._lose_reply = True

    def add(self, title: str, body: str | None = None) -> dict[str, Any]:
        number = len(self.issues) + 1
        url = f"https://github.example/{self.repo}/issues/{number}"
        issue = {"number": number, "html_url": url, "title": title, "body": body, "state": "open"}
        self.issues.append(issue)
        return issue

    def handle(self, request: Request) -> Response | None:
        self.requests.append(request)
        if self._failures:
            return self._failures.popleft()
        if request.headers.get("Authorization") not in {f"token {TOKEN}", f"Bearer {TOKEN}"}:
            return refusal(401, "Bad credentials")
        if request.path.lower() != f"/repos/{self.repo}/issues".lower():
            return refusal(404, "Not Found")
        return (
            self._list(request.query) if request.method == "GET" else self._create(request.json())
        )

    def _list(self, query: dict[str, str]) -> Response:
        state = query.get("state", "open")
        newest_first = [issue for issue in self.issues[::-1] if state in {"all", issue["state"]}]
        size = min(100, int(query.get("per_page", 30)))
        start = (int(query.get("page", 1)) - 1) * size
        return Response(200, newest_first[start : start + size])

    def _create(self, fields: dict[str, str]) -> Response | None:
        if not 0 < len(fields["title"]) <= 256 or len(fields["body"]) > 65_536:
            return refusal(422, "Validation Failed")
        issue = self.add(fields["title"], fields["body"])
        lost, self._lose_reply = self._lose_reply, False
        return None if lost else Response(201, issue)
