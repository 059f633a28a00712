"""GitHub issues as a request. A link gives a name and a number, and is itself never fetched."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from core.base.limits import InputError
from core.base.words import clip
from core.context.documents import storable
from core.context.secrecy import redact
from core.locales import _
from core.state.material import Document
from core.state.options import Issue
from workers.base.settings import Settings
from workers.sources.github import allowed_repository

MOST_ISSUES = 3
ISSUE_CHARS = 60_000
COMMENT_CHARS = 8_000
MARK = "<!-- clarify:"
"""Opens whatever Clarify itself has written on GitHub."""

_LINK = re.compile(
    r"(?<![\w./@=?&-])(?:https?://)?(?:www\.)?(?P<host>[\w.-]{1,100}(?::\d{1,5})?)/"
    r"(?P<name>[\w-]{1,39}/[\w.-]{1,100})/issues/0*(?P<number>[1-9]\d{0,9})(?!\w)(?:[/?#][!-~]*)?",
    re.IGNORECASE | re.ASCII,
)


def issues_in(text: str, settings: Settings) -> tuple[Issue, ...]:
    """Allowed or not."""
    hosts = {"github.com", urlsplit(settings.github_api_url).netloc.lower()}
    links = (found for found in _LINK.finditer(text) if found["host"].lower() in hosts)
    issues = (Issue(repository=it["name"].lower(), number=int(it["number"])) for it in links)
    return tuple(dict.fromkeys(issues))


def only_links(text: str) -> bool:
    return not re.search(r"\w", _LINK.sub("", text))


def is_allowed(issue: Issue, settings: Settings) -> bool:
    try:
        return bool(allowed_repository(issue.repository, settings))
    except InputError:
        return False


def read_issues(
    settings: Settings, issues: Sequence[Issue], barred: str = ""
) -> tuple[list[Document], list[str]]:
    """Those that could be read, and a warning for all that was not. `barred` is why none may be."""
    if barred and issues:
        return [], [_unread(issues, barred)]
    documents, warnings = [], []
    ordered = sorted(issues, key=lambda issue: not is_allowed(issue, settings))
    for issue in ordered[:MOST_ISSUES]:
        try:
            name = allowed_repository(issue.repository, settings)
            from workers.sources.github_api import fetch_issue

            document = _document(str(issue), *fetch_issue(name, issue.number, settings))
        except InputError as error:
            warnings.append(_unread([issue], str(error)))
        else:
            documents.append(document.but(warnings=()))
            warnings += document.warnings
    if rest := ordered[MOST_ISSUES:]:
        warnings.append(_unread(rest, _("A session reads {limit} issues.", limit=MOST_ISSUES)))
    return documents, warnings


def _unread(issues: Sequence[Issue], why: str) -> str:
    return _("I could not read {path}: {why}", path=clip(", ".join(map(str, issues)), 300), why=why)


def _document(name: str, issue: dict[str, Any], comments: list[dict[str, Any]]) -> Document:
    """Where not all fits, the latest comments are kept, since they overrule the earlier ones."""
    title, body = _clean(issue["title"]), _clean(issue["body"])
    opening = f"# {title}\n\n{clip(body, ISSUE_CHARS // 2)}"
    room, cut = ISSUE_CHARS - len(opening), len(body) > ISSUE_CHARS // 2
    cut |= issue.get("comments", 0) > len(comments)
    kept: list[str] = []
    for comment in reversed(comments):
        if (comment["body"] or MARK).startswith(MARK):
            continue
        author, text = (comment.get("user") or {}).get("login", "ghost"), _clean(comment["body"])
        said = f"Comment by {author}:\n{clip(text, COMMENT_CHARS)}"
        room -= len(said) + 2
        cut |= len(text) > COMMENT_CHARS or room < 0
        if room < 0:
            break
        kept.append(said)
    notice = _("{name} is long. I read its start and its latest comments.", name=name)
    text = "\n\n".join((opening, *reversed(kept)))
    return Document(name=name, title=title, text=text, warnings=(notice,) if cut else ())


def _clean(text: str | None) -> str:
    """Without a template's hints, or anything else that a reader of the page does not see."""
    shown = re.sub(r"(?ms)^ {0,3}<!--.*?(?:-->|\Z)", "", (text or "").replace("\r\n", "\n"))
    return redact(storable(shown)).strip()
