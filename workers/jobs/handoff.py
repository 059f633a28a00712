"""Sending a finished session's artifact to a destination."""

from core.base.limits import InputError
from core.channels.destinations import PULL_REQUEST
from core.locales import _
from core.state.effects import HandOff
from core.state.events import Done
from core.state.options import GITHUB
from core.state.session import Session
from workers.base.retries import patiently
from workers.runtime import Runtime


def hand_off(runtime: Runtime, session: Session, effect: HandOff) -> Done:
    artifact, settings, store = session.artifact, runtime.settings, runtime.store
    if artifact is None or artifact.data.version != effect.version:
        raise InputError(_("Version {n} was replaced before it could be sent.", n=effect.version))
    key = f"{session.id}-v{artifact.data.version}"
    if webhook := {hook.name: hook for hook in settings.clarify_webhooks}.get(effect.destination):
        from workers.handoff.webhook import send_webhook

        patiently(lambda: send_webhook(webhook, artifact, key=key))
        return Done(effect=effect.id)
    if effect.destination not in (GITHUB, PULL_REQUEST):
        raise InputError(_("No destination is called {name}.", name=effect.destination))
    from workers.handoff.github import open_issue, put_on_issue
    from workers.handoff.pull_request import open_pull_request

    def open_once() -> str:
        if effect.issue:
            return put_on_issue(settings, effect.issue, artifact)
        repository = _repository(runtime, session, effect)
        if effect.destination == PULL_REQUEST:
            # A number in another repository would be a trace there that nobody agreed to.
            own = (to.issue for to in session.options.destinations if to.issue)
            issues = [it.number for it in own if it.repository.lower() == repository.lower()]
            return open_pull_request(settings, repository, artifact, issues)
        unsure = store.attempt(session.ref, effect.id) > 0
        return open_issue(settings, repository, artifact, key=key, unsure=unsure)

    return Done(effect=effect.id, detail=patiently(open_once))


def _repository(runtime: Runtime, session: Session, effect: HandOff) -> str:
    """The session's own, or the channel's if the decider has spelled its name out."""
    own = (to.repository for to in session.options.destinations if to.name == effect.destination)
    if effect.repository and effect.repository in own:
        return effect.repository
    bound = runtime.store.channel(session.place).binding.repository
    if not bound:
        raise InputError(_("This channel has no repository. Bind one with --project owner/repo."))
    if bound.casefold() != effect.repository:
        raise InputError(
            _("This channel's repository is now {name}. To file it there: send {name}", name=bound)
        )
    return bound
