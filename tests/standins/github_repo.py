"""GitHub's commit list and archive download, each on its own origin as in the real service."""

import hashlib
import io
import re
import zipfile
from typing import Self

from tests.standins.http import Request, Response, StandIn


class GitHubRepo(StandIn):
    """Serves one repository. Give `url` as `github_api_url`; a `token` makes it private."""

    def __init__(self, name: str, files: dict[str, str | bytes], token: str = "") -> None:
        super().__init__()
        self.name = name
        self.token = token
        self.files: dict[str, str | bytes] = {}
        self.commits: list[dict] = []
        self.versions: dict[str, dict[str, str | bytes]] = {}
        self.requests: list[Request] = []
        self.failure: Response | None = None
        """When set, the reply to every request to the API."""
        self.downloads = _Downloads(self)
        self.commit("Start the project", files)

    def commit(self, message: str, files: dict[str, str | bytes]) -> None:
        self.files |= files
        sha = hashlib.sha1(repr((self.commits, message, files)).encode()).hexdigest()
        self.commits.insert(0, {"sha": sha, "commit": {"message": message}})
        self.versions[sha] = dict(self.files)

    def handle(self, request: Request) -> Response:
        self.requests.append(request)
        if self.failure:
            return self.failure
        given = request.headers.get("Authorization", "").rpartition(" ")[2]
        if self.token and given and given != self.token:
            return Response(401, {"message": "Bad credentials"})
        route = re.fullmatch(r"/repos/([^/]+/[^/]+)/(commits|zipball/\w+)", request.path)
        if not route or route[1].lower() != self.name.lower() or (self.token and not given):
            return Response(404, {"message": "Not Found"})
        if route[2] == "commits":
            shas = [commit["sha"] for commit in self.commits]
            if (start := request.query.get("sha", shas[0])) not in shas:
                return Response(404, {"message": "Not Found"})
            count = int(request.query.get("per_page", 30))
            return Response(200, self.commits[shas.index(start) :][:count])
        return Response(302, headers={"Location": f"{self.downloads.url}/{route[2]}"})

    def __enter__(self) -> Self:
        self.downloads.__enter__()
        return super().__enter__()

    def __exit__(self, *exception: object) -> None:
        try:
            super().__exit__(*exception)
        finally:
            self.downloads.__exit__(*exception)


class _Downloads(StandIn):
    def __init__(self, repo: GitHubRepo) -> None:
        super().__init__()
        self.repo = repo
        self.requests: list[Request] = []

    def handle(self, request: Request) -> Response:
        self.requests.append(request)
        sha = request.path.rpartition("/")[2]
        files = self.repo.files if sha == self.repo.commits[0]["sha"] else self.repo.versions[sha]
        top = f"{self.repo.name.replace('/', '-')}-{sha[:7]}/"
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.mkdir(top)
            for path, content in files.items():
                archive.writestr(top + path, content)
        return Response(200, packed.getvalue(), {"Content-Type": "application/zip"})
