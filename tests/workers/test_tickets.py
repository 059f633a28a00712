"""Reading an issue, commenting on it, and opening a pull request."""

import pytest

from core.artifacts.exports import export
from core.state.options import Issue
from tests.core.artifacts.samples import FULL
from tests.rig import settings_from
from tests.standins.github_issues import GitHubStandIn, refusal
from tests.standins.http import Response
from workers.base.errors import TryLaterError, UndeliverableError
from workers.handoff.github import put_on_issue
from workers.handoff.pull_request import open_pull_request
from workers.sources.issues import ISSUE_CHARS, issues_in, read_issues

ISSUE = Issue(repository="acme/shop", number=1)
SECOND = FULL.but(data=FULL.data.but(version=FULL.data.version + 1))


@pytest.fixture
def github():
    with GitHubStandIn() as github:
        github.add("Notify failed payments")
        github.settings = settings_from(github.env)
        yield github


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("https://github.com/acme/shop/issues/1", [ISSUE]),
        ("see (github.com/Acme/Shop/issues/1#issuecomment-9).", [ISSUE]),
        ("请看<https://www.github.com/acme/shop/issues/1/?x=1>，谢谢", [ISSUE]),
        ("https://github.com.example.org/acme/shop/issues/1", []),
        ("https://example.org/github.com/acme/shop/issues/1", []),
        ("https://github.com/acme/shop/issues/1x", []),
    ],
)
def test_a_link_gives_a_name_and_a_number(text, found):
    assert list(issues_in(text, settings_from({}))) == found


def test_a_long_issue_keeps_its_start_and_latest_comments_without_secrets(github):
    github.issues[0]["body"] = '<!-- Fill this in -->\r\nLog in with\r\npassword = "hunter2Xy9!q"'
    for number in range(450):
        github.comment(1, f"Remark {number}. " + "word " * 60)
    put_on_issue(github.settings, ISSUE, FULL)
    [document], [warning] = read_issues(github.settings, [ISSUE])
    assert len(document.text) <= ISSUE_CHARS
    assert document.text.startswith("# Notify failed payments\n\nLog in with")
    assert "Remark 449." in document.text
    assert not any(left in document.text for left in ("hunter2", "Remark 0.", "by clarify"))
    assert "is long" in warning


def test_an_issue_that_has_moved_or_is_missing_is_a_warning(github):
    github.fail(Response(301, {}, {"Location": f"{github.url}/repos/acme/secret/issues/1"}))
    documents, (moved, missing) = read_issues(github.settings, [ISSUE, ISSUE.but(number=7)])
    assert (documents, len(github.requests)) == ([], 2)
    assert "has moved" in moved
    assert "does not exist" in missing


def test_a_comment_is_made_once_and_a_copy_of_it_is_left_alone(github):
    for _ in range(120):
        github.comment(1, "+1")
    github.lose_reply()
    with pytest.raises(TryLaterError):
        put_on_issue(github.settings, ISSUE, FULL)
    own, first = github.comments[-1], github.comments[-1]["body"]
    copy = github.comment(1, first)
    renamed = FULL.but(data=FULL.data.but(title="Ask @dee"))
    assert put_on_issue(github.settings, ISSUE, renamed) == own["html_url"]
    assert (len(github.comments), copy["body"]) == (122, first)
    assert "@\u2060dee" in own["body"]


@pytest.mark.parametrize("writes", range(4))
def test_a_pull_request_is_opened_once_whichever_reply_is_lost(github, writes):
    github.lose_reply(after=writes)
    with pytest.raises(TryLaterError):
        open_pull_request(github.settings, "acme/shop", FULL)
    url = open_pull_request(github.settings, "acme/shop", FULL)
    [pull] = github.pulls
    assert (url, pull["base"], github.branches["trunk"]) == (pull["html_url"], "trunk", "c0")
    files = github.files_on(pull["head"]["ref"])
    assert set(files.values()) == {"Shop", export(FULL, "spec-kit"), export(FULL, "madr")}


def test_each_version_has_one_pull_request_even_if_that_is_closed(github):
    open_pull_request(github.settings, "acme/shop", FULL)
    github.pulls[0]["state"] = "closed"
    for artifact in (FULL, SECOND, SECOND):
        open_pull_request(github.settings, "acme/shop", artifact)
    assert len(github.pulls) == 2


def test_a_refused_pull_request_names_the_access_that_it_needs(github):
    github.fail(refusal(403))
    with pytest.raises(UndeliverableError, match="contents and pull requests"):
        open_pull_request(github.settings, "acme/shop", FULL)
