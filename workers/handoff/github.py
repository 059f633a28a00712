"""Hands an artifact off as a GitHub issue, or as a comment on one.

Calls go through githubkit's plain `arequest`, which leaves its huge generated models unimported.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import quote

from githubkit import GitHub
from githubkit.exception import RateLimitExceeded, RequestError, RequestFailed

from core.artifacts.exports import export
from core.artifacts.outline import Outline
from core.base.plain import plain
from core.base.words import clip
from core.locales import _, speaking
from core.state.artifact import Artifact
from core.state.options import Issue
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import retry_after
from workers.base.settings import Settings

TIMEOUT = 30
"""For a whole attempt, with its search: a time-out on each read would let a reply drip for ever."""
# GitHub takes 65,536; the rest is room for the marker and the notice of a cut.
BRIEF_CHARS = 64_000
PAGE_SIZE = 100
# A retry comes soon after the attempt, so what that made is among the newest issues.
PAGES_SEARCHED = 10
# GitHub closes an issue to comments at 2,500.
COMMENT_PAGES = 26
# What GitHub asks for when a rate limit names no delay.
RATE_LIMIT_WAIT = 60

# The places where an invisible character keeps GitHub from seeing a mention or a reference.
_REFERENCE = re.compile(
    r"""
      (?<![a-z0-9])@(?=\w)(?!(?<=discord\.com/channels/@)me/\d)
    | (?:\#|(?<![a-z0-9])gh-)(?=\d)
    | (?P<address>(?:https?://)?(?:www\.)?github\.com)(?P<thread>/[\w.\\-]+/[\w.\\-]+/{0}/\d)
    | /{0}/(?=\d)
    """.format("(?:issues|pull|discussions)"),
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_WORD_JOINER = "\u2060"


def open_issue(settings: Settings, repo: str, artifact: Artifact, *, key: str, unsure: bool) -> str:
    """Make one attempt, and return the issue's URL.

    With `unsure`, an earlier attempt with this `key` may have made the issue already.
    """
    repository, marker = Repository(settings, repo), _marker(key)

    async def work() -> Any:
        if unsure:
            # Listed, since the search index lags behind a new issue.
            newest = {"state": "all", "sort": "created", "direction": "desc"}
            async for issue in repository.listed("/issues", PAGES_SEARCHED, newest):
                if "pull_request" not in issue and marker in (issue["body"] or "").splitlines():
                    return issue
        fields = {"title": title_of(artifact), "body": f"{marker}\n\n{brief(artifact)}"}
        return await repository.call("POST", "/issues", json=fields)

    return attempt(work)


def put_on_issue(settings: Settings, issue: Issue, artifact: Artifact) -> str:
    """Write or rewrite the session's one comment on the issue, and return its URL."""
    repository, marker = Repository(settings, issue.repository), _marker(artifact.data.session_id)
    path, fields = f"/issues/{issue.number}/comments", {"body": f"{marker}\n\n{brief(artifact)}"}

    async def work() -> Any:
        # Oldest first, so that somebody's later copy of it is left alone.
        async for comment in repository.listed(path, COMMENT_PAGES, {}):
            if (comment["body"] or "").startswith(marker):
                own = f"/issues/comments/{int(comment['id'])}"
                return await repository.call("PATCH", own, json=fields)
        return await repository.call("POST", path, json=fields)

    return attempt(work)


def attempt(work: Callable[[], Awaitable[Any]]) -> str:
    """The URL of what `work` made or found."""

    async def in_time() -> str:
        async with asyncio.timeout(TIMEOUT):
            return str((await work())["html_url"])

    try:
        return asyncio.run(in_time())
    except TimeoutError:
        # A search made at once could miss an issue that GitHub is still making.
        message = _("GitHub did not answer in time. Retry looks for the issue before it makes one.")
        raise UndeliverableError(message) from None
    except (ValueError, LookupError, TypeError):
        message = _("The answer did not come from GitHub's API. Check GITHUB_API_URL.")
        raise TryLaterError(message) from None


def title_of(artifact: Artifact) -> str:
    return clip(_inert(Outline(artifact).title), 256)


def _marker(key: str) -> str:
    return f"<!-- clarify:{quote(key, safe=':/')} -->"


def brief(artifact: Artifact) -> str:
    text = _inert(export(artifact, "markdown"))
    if len(text) <= BRIEF_CHARS:
        return text
    with speaking(artifact.data.language):
        notice = _("Cut here to fit GitHub's limit. The whole brief is in the session's thread.")
    whole_lines = text[:BRIEF_CHARS].rpartition("\n")[0]
    return f"{whole_lines}\n\n> {notice}\n"


def _inert(text: str) -> str:
    def defuse(found: re.Match[str]) -> str:
        if found["address"]:
            # This host leads to the same page, and leaves no cross-reference there.
            return f"https://redirect.github.com{found['thread']}"
        return found[0] + _WORD_JOINER

    return _REFERENCE.sub(defuse, plain(text))


class Repository:
    def __init__(self, settings: Settings, name: str, *, for_code: bool = False) -> None:
        if name.lower() not in map(str.lower, settings.clarify_github_repos):
            message = _(
                "{repo} is not an allowed repository. "
                "The operator can add it to CLARIFY_GITHUB_REPOS.",
                repo=name,
            )
            raise UndeliverableError(message)
        token = settings.github_token.get_secret_value().strip() if settings.github_token else ""
        if not re.fullmatch(r"[!-~]+", token):
            message = _("Set GITHUB_TOKEN to a token that may write issues in {repo}.", repo=name)
            raise UndeliverableError(message)
        self._name, self._for_code = name, for_code
        self._github = GitHub(
            token,
            base_url=settings.github_api_url,
            timeout=None,
            auto_retry=False,
            http_cache=False,
            # A moved repository is no longer the one that was allowed.
            follow_redirects=False,
        )

    async def listed(self, path: str, pages: int, query: dict[str, str]) -> AsyncIterator[Any]:
        for page in range(1, pages + 1):
            items = await self.call(
                "GET", path, params={**query, "per_page": PAGE_SIZE, "page": page}
            )
            for item in items:
                yield item
            if len(items) < PAGE_SIZE:
                return

    async def call(self, method: str, path: str, **arguments: Any) -> Any:
        try:
            response = await self._github.arequest(
                method, f"/repos/{self._name}{path}", **arguments
            )
        except RequestFailed as error:
            raise self._refusal(error) from None
        except RequestError:
            message = _("GitHub could not be reached. Check the network and GITHUB_API_URL.")
            raise TryLaterError(message) from None
        if response.status_code >= 300:
            message = _(
                "{repo} has moved. Use its new name, here and in CLARIFY_GITHUB_REPOS.",
                repo=self._name,
            )
            raise UndeliverableError(message)
        return response.json()

    def _refusal(self, error: RequestFailed) -> Exception:
        status = error.response.status_code
        limited = _("GitHub's rate limit was reached. Try again later.")
        if isinstance(error, RateLimitExceeded):
            return TryLaterError(limited, error.retry_after.total_seconds())
        if status == 429 or (status == 403 and "rate limit" in error.response.text.lower()):
            return TryLaterError(limited, RATE_LIMIT_WAIT)
        if status >= 500 or status == 408:
            message = _("GitHub is having trouble (HTTP {status}). Try again later.", status=status)
            return TryLaterError(message, retry_after(error.response.headers) or 1)
        if status == 401:
            message = _("GitHub refused the token. Set GITHUB_TOKEN to one that has not expired.")
        elif self._for_code:
            message = _(
                "GitHub refused the pull request (HTTP {status}). {repo} needs a first commit, and "
                "GITHUB_TOKEN needs write access to its contents and pull requests.",
                status=status,
                repo=self._name,
            )
        elif status in {403, 404}:
            message = _(
                "The token may not write issues in {repo}, or there is no such repository. "
                "Check the name, and give GITHUB_TOKEN write access to its issues.",
                repo=self._name,
            )
        elif status == 410:
            message = _("Issues are off in {repo}. Turn them on in its settings.", repo=self._name)
        else:
            message = _(
                "GitHub refused the issue (HTTP {status}). Export the brief and file it by hand.",
                status=status,
            )
        return UndeliverableError(message)
