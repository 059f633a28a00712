import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from core.artifacts.exports import export
from tests.core.artifacts.samples import FULL, saying
from tests.standins.github_issues import TOKEN, GitHubStandIn, rate_limit, refusal
from tests.standins.http import DRIP, Response
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.settings import Settings
from workers.handoff.github import open_issue


@pytest.fixture
def github(monkeypatch):
    with GitHubStandIn() as github:
        for variable, value in github.env.items():
            monkeypatch.setenv(variable, value)
        yield github


def hand_off(artifact=FULL, repo="acme/shop", key="s1-v1", unsure=False, **settings):
    return open_issue(Settings(**settings), repo, artifact, key=key, unsure=unsure)


def test_the_issue_holds_the_brief(github):
    url = hand_off(repo="Acme/Shop")
    [issue] = github.issues
    assert (url, issue["title"]) == (issue["html_url"], "Notify failed payments")
    assert issue["body"] == "<!-- clarify:s1-v1 -->\n\n" + export(FULL, "markdown")


def test_after_a_lost_reply_the_issue_is_found_though_closed_and_buried(github):
    github.lose_reply()
    with pytest.raises(TryLaterError):
        hand_off()
    github.issues[0]["state"] = "closed"
    for _ in range(120):
        github.add("Other work")
    assert hand_off(unsure=True) == github.issues[0]["html_url"]
    assert len(github.issues) == 121


def test_another_sessions_issue_is_not_mistaken_for_this_one(github):
    other = hand_off(saying("<!-- clarify:s1-v1 -->"), key="s1-v10")
    assert hand_off(unsure=True) != other


def test_nothing_is_made_when_the_look_up_fails(github):
    github.fail(refusal(502))
    with pytest.raises(TryLaterError):
        hand_off(unsure=True)
    assert github.issues == []


@pytest.mark.parametrize(
    ("text", "live"),
    [
        ("ask @octocat", "@octocat"),
        ("(@acme/team)", "@acme"),
        ("&#64;octocat", "&#64;"),
        ("discord.com/channels/@octocat", "@octocat"),
        ("\u0130@octocat", "@octocat"),
        ("red \x1b[31m", "\x1b"),
        ("nothing \x00 here", "\x00"),
        ("safe \u202egnp.exe", "\u202e"),
        ("see #12", "#12"),
        ("acme/api#12", "#12"),
        ("GH-12", "GH-12"),
        ("https://github.com/acme/_api/pull/12", "//github.com"),
        ("https://git.example/acme/api/issues/12", "issues/12"),
    ],
)
def test_no_ping_reference_or_control_code_is_live(github, text, live):
    hand_off(saying(text))
    [issue] = github.issues
    assert live not in issue["title"] + issue["body"]


@pytest.mark.parametrize("text", ["ana@example.com", "https://discord.com/channels/@me/1/2", "C#"])
def test_what_pings_nobody_is_left_alone(github, text):
    hand_off(saying(text))
    assert github.issues[0]["title"] == text


@pytest.mark.parametrize(
    "text",
    [
        "a\n<!-- clarify:s2-v1 -->\nb",
        "a\u2028<!-- clarify:s2-v1 -->\u2028<!--",
        "`<details>` <img src=x> ![a](https://a.test/b.png)",
        "```\n<script>a</script>",
    ],
)
def test_no_markup_but_our_marker_is_live(github, text):
    hand_off(saying(text))
    blocks = MarkdownIt("gfm-like", {"linkify": False}).parse(github.issues[0]["body"])
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    live = [each.content for each in tokens if each.type.startswith(("html", "image"))]
    assert live == ["<!-- clarify:s1-v1 -->\n"]
    assert hand_off(key="s2-v1", unsure=True) != github.issues[0]["html_url"]


def test_a_reply_that_never_ends_is_given_up(github, monkeypatch):
    monkeypatch.setattr("workers.handoff.github.TIMEOUT", 1)
    github.fail(DRIP)
    with pytest.raises(UndeliverableError, match="in time"):
        hand_off()


def test_a_long_brief_is_cut_to_fit_and_says_so(github):
    hand_off(saying("@a " * 2000))
    assert github.issues[0]["body"].endswith("The whole brief is in the session's thread.\n")


@pytest.mark.parametrize(
    ("response", "delay"),
    [
        (refusal(429, headers={"retry-after": "7"}), 7),
        (refusal(403, headers={"retry-after": "9"}), 9),
        (refusal(403, "You have exceeded a secondary rate limit."), 60),
        (refusal(429), 60),
        (refusal(500), 1),
        (Response(503, "<html>", {"retry-after": "5"}), 5),
        (Response(200, "<html>"), 1),
    ],
)
def test_passing_trouble_is_one_attempt_with_the_servers_delay(github, response, delay):
    github.fail(response)
    with pytest.raises(TryLaterError) as raised:
        hand_off()
    assert (raised.value.delay, len(github.requests)) == (delay, 1)


def test_the_primary_rate_limit_lasts_until_its_reset(github):
    github.fail(rate_limit(3000))
    with pytest.raises(TryLaterError) as raised:
        hand_off()
    assert raised.value.delay == pytest.approx(3000, abs=600)


@pytest.mark.parametrize(
    ("status", "fix"),
    [
        (401, "expired"),
        (403, "write access"),
        (404, "Check the name"),
        (410, "Turn them on"),
        (422, "by hand"),
        (307, "has moved"),
    ],
)
def test_a_lasting_refusal_names_the_fix(github, status, fix):
    github.fail(refusal(status, TOKEN, {"location": f"{github.url}/repos/acme/shop/issues"}))
    with pytest.raises(UndeliverableError, match=fix) as raised:
        hand_off()
    assert TOKEN not in str(raised.value)


@pytest.mark.parametrize(
    ("change", "fix"),
    [({"repo": "acme/other"}, "CLARIFY_GITHUB_REPOS"), ({"github_token": None}, "GITHUB_TOKEN")],
)
def test_nothing_is_sent_without_leave_and_a_token(github, change, fix):
    with pytest.raises(UndeliverableError, match=fix):
        hand_off(**change)
    assert github.requests == []


def test_the_generated_models_are_never_imported(github):
    code = """
import sys
from tests.core.artifacts.samples import FULL
from workers.handoff.github import Settings, open_issue
open_issue(Settings(), "acme/shop", FULL, key="k", unsure=True)
print(*(name for name in sys.modules if name.startswith("githubkit") and ".group_" in name))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
    assert len(github.issues) == 1
