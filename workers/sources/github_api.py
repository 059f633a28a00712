"""Reading from GitHub: the latest commits with an archive of the newest, or an issue."""

import stat
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from math import ceil
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from githubkit import GitHub
from githubkit.exception import RateLimitExceeded, RequestError, RequestFailed

from core.base.limits import InputError
from core.context.project import COMMITS
from core.context.snapshot import Snapshot
from core.locales import _
from workers.base.settings import Settings
from workers.sources.listing import list_files
from workers.sources.snapshot import SnapshotCache, take_snapshot

ARCHIVE_BYTES = 100 * 2**20
_DOWNLOAD_SECONDS = 60
_WAIT_SECONDS = 15
_PAGE_SIZE = 100
_COMMENT_PAGES = 3


def fetch_snapshot(repo: str, settings: Settings, cache: SnapshotCache, pin: str) -> Snapshot:
    try:
        with _client(settings, follow_redirects=True) as github:
            return _fetch(github, repo, cache, pin)
    except RequestError as error:
        raise InputError(_cause(error)) from error
    except BadZipFile as error:
        raise InputError(_("GitHub sent a damaged archive.")) from error


def fetch_issue(repo: str, number: int, settings: Settings) -> tuple[Any, list[Any]]:
    """The issue and its latest comments, oldest first."""
    path, comments = f"/repos/{repo}/issues/{number}", []
    try:
        # An issue that has moved may now be in a repository that is not allowed.
        with _client(settings, follow_redirects=False) as github:
            reply = github.request("GET", path)
            if reply.status_code >= 300:
                raise InputError(_("It has moved. Use its new address."))
            issue = reply.json()
            for page in range(1, ceil(issue["comments"] / _PAGE_SIZE) + 1)[-_COMMENT_PAGES:]:
                wanted = {"per_page": _PAGE_SIZE, "page": page}
                comments += github.request("GET", f"{path}/comments", params=wanted).json()
    except RequestError as error:
        if isinstance(error, RequestFailed) and error.response.status_code in (404, 410):
            why = _("It does not exist, or it needs a GITHUB_TOKEN that can read issues.")
            raise InputError(why) from error
        raise InputError(_cause(error)) from error
    except (ValueError, LookupError, TypeError):
        why = _("The answer did not come from GitHub's API. Check GITHUB_API_URL.")
        raise InputError(why) from None
    return issue, comments


def _client(settings: Settings, *, follow_redirects: bool) -> GitHub[Any]:
    return GitHub(
        settings.github_token.get_secret_value() if settings.github_token else None,
        base_url=settings.github_api_url,
        timeout=_WAIT_SECONDS,
        http_cache=False,
        # Its retry would sleep until the rate limit lifts, for up to an hour.
        auto_retry=False,
        follow_redirects=follow_redirects,
    )


def _fetch(github: GitHub[Any], repo: str, cache: SnapshotCache, pin: str) -> Snapshot:
    # Plain requests: the typed `rest` methods load thousands of generated models.
    wanted = {"per_page": str(COMMITS)} | ({"sha": pin} if pin else {})
    commits = github.request("GET", f"/repos/{repo}/commits", params=wanted).json()
    head = commits[0]["sha"]
    if (cached := cache.get(head)) and not cached.unfinished:
        return cached
    messages = [commit["commit"]["message"] for commit in commits]
    with tempfile.TemporaryFile() as download:
        try:
            _download(github, f"/repos/{repo}/zipball/{head}", download)
        except (InputError, RequestError):
            if cached:
                return cached
            raise
        with ZipFile(download) as archive:
            tree = _Archive(archive)
            snapshot = take_snapshot(tree, list_files(tree), head, messages, cached)
    cache.put(snapshot)
    return snapshot


def _download(github: GitHub[Any], path: str, into: IO[bytes]) -> None:
    """GitHub redirects to another host, and the HTTP client drops the token on the way."""
    deadline = time.monotonic() + _DOWNLOAD_SECONDS
    for chunk in github.request("GET", path, stream=True).iter_bytes():
        into.write(chunk)
        if into.tell() > ARCHIVE_BYTES or time.monotonic() > deadline:
            raise InputError(
                _(
                    "Its download is past the limit of {size} MiB or {seconds} seconds. "
                    "Attach its manifests and README instead.",
                    size=ARCHIVE_BYTES // 2**20,
                    seconds=_DOWNLOAD_SECONDS,
                )
            )


def _cause(error: RequestError[Any]) -> str:
    if isinstance(error, RateLimitExceeded):
        return _(
            "GitHub's rate limit lifts in about {minutes} min. Setting GITHUB_TOKEN raises it.",
            minutes=max(1, round(error.retry_after.total_seconds() / 60)),
        )
    if not isinstance(error, RequestFailed):
        return _("GitHub did not answer.")
    match error.response.status_code:
        case 401:
            return _("GitHub rejected GITHUB_TOKEN. It may have expired.")
        case 403 | 404:
            return _("It does not exist, or it needs a GITHUB_TOKEN that can read its contents.")
        case 409:
            return _("It has no commits yet.")
        case status:
            return _("GitHub answered with status {status}.", status=status)


class _Archive:
    """Read in place: nothing in it is ever written to a path of its choosing."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members: dict[str, ZipInfo] = {}
        self._names: dict[str, set[str]] = defaultdict(set)
        for member in archive.infolist():
            if member.is_dir() or stat.S_ISLNK(member.external_attr >> 16):
                continue
            # Everything is inside one folder, named after the commit.
            *folders, name = member.filename.split("/")[1:] or [member.filename]
            here = ""
            for folder in folders:
                self._names[here].add(folder + "/")
                here += folder + "/"
            self._names[here].add(name)
            self._members[here + name] = member

    def names(self, folder: str) -> Iterable[str]:
        return sorted(self._names[folder])

    def size(self, path: str) -> int:
        return self._members[path].file_size

    def read(self, path: str, limit: int) -> bytes:
        if path not in self._members:
            raise FileNotFoundError(path)
        with self._archive.open(self._members[path]) as file:
            return file.read(limit)
