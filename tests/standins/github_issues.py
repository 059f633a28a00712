"""A stand-in for the issues, comments and pull requests of one GitHub repository."""

import re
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
        self.comments: list[dict[str, Any]] = []
        self.pulls: list[dict[str, Any]] = []
        self.default_branch = "trunk"
        self.branches = {"trunk": "c0"}
        self.objects: dict[str, Any] = {"t0": {"README.md": "Shop"}, "c0": {"tree": "t0"}}
        """By id: a tree's files, or a commit."""
        self.requests: list[Request] = []
        self._failures: deque[Response] = deque()
        self._writes_until_loss = 0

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

    def lose_reply(self, after: int = 0) -> None:
        """Carry out the next write, or the one `after` so many, then drop the connection."""
        self._writes_until_loss = after + 1

    def comment(self, number: int, body: str, by: str = "dee") -> dict[str, Any]:
        serial = len(self.comments) + 1
        url = f"{self.issues[number - 1]['html_url']}#issuecomment-{serial}"
        made = {"id": serial, "issue": number, "html_url": url, "body": body, "user": {"login": by}}
        self.comments.append(made)
        return made

    def files_on(self, branch: str) -> dict[str, str]:
        return self.objects[self.objects[self.branches[branch]]["tree"]]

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
        inside = re.fullmatch(rf"/repos/{self.repo}(?:/(.*))?", request.path, re.IGNORECASE)
        if not inside:
            return refusal(404, "Not Found")
        parts = inside[1].split("/") if inside[1] else []
        if request.method == "GET":
            return self._read(parts, request.query)
        response = self._write(request.method, parts, request.json())
        self._writes_until_loss -= 1
        return response if self._writes_until_loss else None

    def _read(self, parts: list[str], query: dict[str, str]) -> Response:
        states = {"open", "closed"} if query.get("state") == "all" else {query.get("state", "open")}
        match parts:
            case []:
                return Response(200, {"default_branch": self.default_branch})
            case ["issues"]:
                return _page([it for it in self.issues[::-1] if it["state"] in states], query)
            case ["issues", number, *rest] if int(number) <= len(self.issues):
                comments = [it for it in self.comments if it["issue"] == int(number)]
                issue = self.issues[int(number) - 1] | {"comments": len(comments)}
                return _page(comments, query) if rest else Response(200, issue)
            case ["pulls"]:
                own = (it for it in self.pulls if it["head"]["label"] == query["head"])
                return _page([it for it in own if it["state"] in states], query)
            case ["branches", name] if name in self.branches:
                tree = {"sha": self.objects[self.branches[name]]["tree"]}
                tip = {"sha": self.branches[name], "commit": {"tree": tree}}
                return Response(200, {"commit": tip})
            case ["git", "matching-refs", "heads", *start]:
                names = (name for name in self.branches if name.startswith("/".join(start)))
                return Response(200, [{"ref": f"refs/heads/{name}"} for name in names])
        return refusal(404, "Not Found")

    def _write(self, method: str, parts: list[str], fields: dict[str, Any]) -> Response:
        if not 0 < len(fields.get("title", "-")) <= 256 or len(fields.get("body", "")) > 65_536:
            return refusal(422, "Validation Failed")
        match method, parts:
            case "POST", ["issues"]:
                return Response(201, self.add(fields["title"], fields["body"]))
            case "POST", ["issues", number, "comments"] if int(number) <= len(self.issues):
                return Response(201, self.comment(int(number), fields["body"], by="clarify"))
            case "PATCH", ["issues", "comments", serial]:
                self.comments[int(serial) - 1] |= fields
                return Response(200, self.comments[int(serial) - 1])
            case "POST", ["git", "trees"]:
                added = {entry["path"]: entry["content"] for entry in fields["tree"]}
                return self._keep(self.objects.get(fields.get("base_tree"), {}) | added)
            case "POST", ["git", "commits"]:
                return self._keep(fields)
            case "POST", ["git", "refs"]:
                if (name := fields["ref"].removeprefix("refs/heads/")) in self.branches:
                    return refusal(422, "Reference already exists")
                self.branches[name] = fields["sha"]
                return Response(201, fields)
            case "POST", ["pulls"]:
                return self._open_pull(fields)
        return refusal(404, "Not Found")

    def _keep(self, content: dict[str, Any]) -> Response:
        self.objects[sha := f"o{len(self.objects)}"] = content
        return Response(201, {"sha": sha})

    def _open_pull(self, fields: dict[str, Any]) -> Response:
        head = {"ref": fields["head"], "label": f"{self.repo.partition('/')[0]}:{fields['head']}"}
        is_open = any((it["head"], it["state"]) == (head, "open") for it in self.pulls)
        if is_open or not {fields["head"], fields["base"]} <= self.branches.keys():
            return refusal(422, "Validation Failed")
        url = f"https://github.example/{self.repo}/pull/{len(self.pulls) + 1}"
        self.pulls.append(fields | {"head": head, "state": "open", "html_url": url})
        return Response(201, self.pulls[-1])


def _page(items: list[dict[str, Any]], query: dict[str, str]) -> Response:
    size = min(100, int(query.get("per_page", 30)))
    start = (int(query.get("page", 1)) - 1) * size
    return Response(200, items[start : start + size])
