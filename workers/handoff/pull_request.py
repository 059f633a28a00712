"""Hands an artifact off as a pull request that adds the spec and the decision record."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from core.artifacts.exports import export
from core.state.artifact import Artifact
from workers.base.settings import Settings
from workers.handoff.github import Repository, attempt, brief, title_of


def open_pull_request(
    settings: Settings, repo: str, artifact: Artifact, issues: Sequence[int] = ()
) -> str:
    """Make one attempt, and return the URL. It goes on from wherever an earlier one stopped.

    Each version has a branch of its own. A branch is only ever made, never moved.
    """
    repository, data = Repository(settings, repo, for_code=True), artifact.data
    branch = f"clarify/{data.session_id}-v{data.version}"

    async def work() -> Any:
        own = {"head": f"{repo.partition('/')[0]}:{branch}", "state": "all"}
        for pull in await repository.call("GET", "/pulls", params=own):
            if pull["head"]["ref"] == branch:
                return pull
        base = (await repository.call("GET", ""))["default_branch"]
        similar = await repository.call("GET", f"/git/matching-refs/heads/{branch}")
        if all(found["ref"] != f"refs/heads/{branch}" for found in similar):
            made = {"ref": f"refs/heads/{branch}", "sha": await _commit(repository, base, artifact)}
            await repository.call("POST", "/git/refs", json=made)
        # "Refs" links to an issue without closing it: the work is still to do.
        body = "".join(f"Refs #{number}\n\n" for number in issues) + brief(artifact)
        fields = {"title": title_of(artifact), "head": branch, "base": base, "body": body}
        return await repository.call("POST", "/pulls", json=fields)

    return attempt(work)


async def _commit(repository: Repository, base: str, artifact: Artifact) -> str:
    tip = (await repository.call("GET", f"/branches/{quote(base)}"))["commit"]
    # With the session's id, so that two requests of one name do not overwrite each other.
    name = f"{artifact.slug}-{artifact.data.session_id[:6]}"
    files = {f"specs/{name}/spec.md": "spec-kit", f"docs/decisions/{name}.md": "madr"}
    entries = [
        {"path": path, "mode": "100644", "type": "blob", "content": export(artifact, form)}
        for path, form in files.items()
    ]
    changes = {"base_tree": tip["commit"]["tree"]["sha"], "tree": entries}
    tree = await repository.call("POST", "/git/trees", json=changes)
    commit = {"message": title_of(artifact), "tree": tree["sha"], "parents": [tip["sha"]]}
    return str((await repository.call("POST", "/git/commits", json=commit))["sha"])
