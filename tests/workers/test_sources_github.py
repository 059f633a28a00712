import shutil

import pytest

from core.base.limits import InputError
from core.state.channel import Binding
from tests.standins.github_repo import GitHubRepo
from tests.standins.http import Response
from workers.base.settings import Settings
from workers.sources.bound import bound_snapshot, read_bound
from workers.sources.github import allowed_repository, read_repository

FILES = {
    "go.mod": "module shop",
    "pay/refund.go": "func Refund() {}",
    "pay/refund.gen": "refund",
    "pay/.gitignore": "*.gen",
    ".env": "refund",
}
ALLOWING = Settings(clarify_github_repos="Acme/Shop")


@pytest.fixture
def github():
    with GitHubRepo("acme/shop", FILES, token="right") as server:
        yield server


@pytest.fixture
def read(github, tmp_path):
    def read(repo="acme/shop", token="right"):
        settings = Settings(
            clarify_github_repos="Acme/Shop", github_api_url=github.url, github_token=token
        )
        return read_repository(repo, "refunds", settings, tmp_path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        " ACME/shop ",
        "github.com/acme/shop/",
        "https://www.github.com/acme/shop.git",
        "<https://github.com/acme/shop/tree/main/pay|shop>",
        "git@github.com:acme/shop.git",
    ],
)
def test_ways_to_name_a_repository(text):
    assert allowed_repository(text, ALLOWING) == "Acme/Shop"


@pytest.mark.parametrize(
    "text", ["", "shop", "acme/shop/../other", "acme/..", "https://example.com/acme/shop"]
)
def test_what_is_not_a_repository(text):
    with pytest.raises(InputError, match="not a GitHub repository"):
        allowed_repository(text, ALLOWING)


def test_a_repository_off_the_list_is_never_requested(github, read):
    with pytest.raises(InputError, match="CLARIFY_GITHUB_REPOS"):
        read("acme/shop2")
    assert github.requests == []


def test_a_private_repository_is_read_and_the_token_stays_with_the_api(github, read):
    project = read()
    assert project.warnings == ()
    assert (project.name, project.stack) == ("Acme/Shop", ("Language: Go (go.mod)",))
    assert project.tree == "./: pay/ (1), go.mod\npay/: refund.go"
    assert [file.text for file in project.files] == ["func Refund() {}"]
    [download] = github.downloads.requests
    assert "right" not in str(download.headers)


def test_each_commit_is_downloaded_once(github, read):
    assert read() == read()
    assert len(github.downloads.requests) == 1
    github.commit("Refund in part\n\nBecause people ask.", {"pay/refund.go": "func RefundPart()"})
    project = read()
    assert project.commits == ("Refund in part", "Start the project")
    assert project.files[0].text == "func RefundPart()"


@pytest.mark.parametrize(
    ("token", "failure", "cause"),
    [
        (None, None, "needs a GITHUB_TOKEN"),
        ("wrong", None, "rejected GITHUB_TOKEN"),
        ("right", Response(429, {}, {"Retry-After": "600"}), "about 10 min"),
        ("right", Response(409, {}), "no commits"),
        ("right", Response(503, "down"), "status 503"),
        ("right", Response(200, "<html>"), "could not read Acme/Shop"),
    ],
)
def test_a_failure_is_a_warning_with_its_cause(github, read, token, failure, cause):
    github.failure = failure
    [warning] = read(token=token).warnings
    assert cause in warning
    assert len(github.requests) == 1


def test_a_channels_pin_gives_the_same_code_after_a_push(github, tmp_path):
    settings = Settings(
        clarify_github_repos="Acme/Shop", github_api_url=github.url, github_token="right"
    )
    binding, cache = Binding(repository="acme/shop", files={"plan.md": "refunds"}), tmp_path / "c"
    seen = read_bound(binding, "refunds", settings, cache)
    github.commit("Refund in part", {"pay/refund.go": "func RefundPart()"})
    github.requests.clear()
    first = bound_snapshot(binding, settings, cache, seen)
    assert not github.requests
    assert [first.open(path).text for path in ("plan.md", "refund.go")] == [
        "refunds",
        "func Refund() {}",
    ]
    with pytest.raises(InputError, match="CLARIFY_GITHUB_REPOS"):
        bound_snapshot(binding, Settings(github_api_url=github.url), cache, seen)
    with pytest.raises(InputError, match="has changed"):
        bound_snapshot(binding.but(files={}), settings, cache, seen)
    shutil.rmtree(cache)
    assert bound_snapshot(binding, settings, cache, seen) == first


def test_the_download_is_bounded(read, monkeypatch):
    monkeypatch.setattr("workers.sources.github_api.ARCHIVE_BYTES", 100)
    [warning] = read().warnings
    assert "past the limit" in warning


def test_a_reading_that_runs_out_of_time_is_used_and_carried_on(github, read, monkeypatch):
    monkeypatch.setattr("workers.sources.snapshot.SECONDS", -1)
    first = read()
    assert (first.stack, first.files) == (("Language: Go (go.mod)",), ())
    assert "refund.go" in first.tree
    assert "too large to read in full" in first.warnings[0]
    with monkeypatch.context() as patch:
        patch.setattr("workers.sources.github_api.ARCHIVE_BYTES", 100)
        assert read() == first
    second = read()
    assert (second.stack, second.warnings) == (first.stack, ())
    assert [file.text for file in second.files] == ["func Refund() {}"]
