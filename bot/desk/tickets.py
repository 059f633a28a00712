"""A request that links to GitHub issues."""

from core.channels.destinations import PULL_REQUEST, comment_on, pull_request_in
from core.state.effects import Gather
from core.state.events import Started
from core.state.options import GITHUB
from workers.base.settings import Settings
from workers.sources.issues import is_allowed, issues_in, only_links


def with_tickets(started: Started, settings: Settings, *, guest: bool) -> Started:
    """A worker reads them, or says why not. The spec goes back to the first that may be read."""
    if not (issues := issues_in(started.text, settings)):
        return started
    gather = started.gather if isinstance(started.gather, Gather) else Gather()
    started = started.but(gather=gather.but(issues=issues, for_guest=guest))
    allowed = [issue for issue in issues if is_allowed(issue, settings)]
    if guest or not allowed:
        return started
    others = [to for to in started.options.destinations if to.name != GITHUB]
    if all(to.name != PULL_REQUEST for to in others):
        others.append(pull_request_in(allowed[0].repository))
    options = started.options.but(destinations=(comment_on(allowed[0]), *others))
    # With no words of its own, a session takes its title and language from the issue.
    bare = allowed == list(issues) and only_links(started.text)
    return started.but(options=options, text="" if bare else started.text)
