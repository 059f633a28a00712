"""Sending a finished session's artifact to a destination."""

from core.effects import HandOff
from core.events import Done
from core.limits import InputError
from core.locales import _
from core.session import Session
from workers.jobs.patience import patiently
from workers.runtime import Runtime

GITHUB = "github"


def hand_off(runtime: Runtime, session: Session, effect: HandOff) -> Done:
    artifact, settings, store = session.artifact, runtime.settings, runtime.store
    assert artifact is not None
    key = f"{session.id}-v{artifact.data.version}"
    if webhook := {hook.name: hook for hook in settings.clarify_webhooks}.get(effect.destination):
        from workers.handoff.webhook import send_webhook

        patiently(lambda: send_webhook(webhook, artifact, key=key))
        return Done(effect=effect.id)
    if effect.destination != GITHUB:
        raise InputError(_("No destination is called {name}.", name=effect.destination))
    if not (repository := store.channel(session.place).binding.repository):
        raise InputError(_("This channel has no repository. Bind one with --project owner/repo."))

    def open_once() -> str:
        from workers.handoff.github import open_issue

        unsure = store.attempt(session.ref, effect.id) > 0
        return open_issue(settings, repository, artifact, key=key, unsure=unsure)

    return Done(effect=effect.id, detail=patiently(open_once))
