"""The places on GitHub that a spec can go to, and what their buttons say."""

from core.locales import _
from core.state.options import GITHUB, Destination

PULL_REQUEST = "pull-request"


def comment_on(issue: str) -> Destination:
    """`issue` is `owner/name#12`. It takes the place of a new issue."""
    about = _("A comment on {issue}.", issue=issue)
    return Destination(name=GITHUB, description=about, repository=issue)


def pull_request_in(repository: str) -> Destination:
    about = _("A pull request in {repository}, with the spec as files.", repository=repository)
    return Destination(name=PULL_REQUEST, description=about, repository=repository)


def label(to: Destination) -> str:
    if to.name == PULL_REQUEST and to.repository:
        return _("Pull request in {name}", name=to.repository)
    if "#" in to.repository:
        return _("Post on {name}", name=to.repository)
    return _("Send to {name}", name=to.repository or to.name)
