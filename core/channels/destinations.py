"""The places on GitHub that a spec can go to, and what their buttons say."""

from core.locales import _
from core.state.options import GITHUB, Destination, Issue

PULL_REQUEST = "pull-request"


def comment_on(issue: Issue) -> Destination:
    """It takes the place of a new issue."""
    about = _("A comment on {issue}.", issue=issue)
    return Destination(name=GITHUB, description=about, issue=issue)


def pull_request_in(repository: str) -> Destination:
    about = _("A pull request in {repository}, with the spec as files.", repository=repository)
    return Destination(name=PULL_REQUEST, description=about, repository=repository)


def label(to: Destination) -> str:
    if to.name == PULL_REQUEST and to.repository:
        return _("Pull request in {name}", name=to.repository)
    if to.issue:
        return _("Post on {name}", name=to.issue)
    return _("Send to {name}", name=to.repository or to.name)
