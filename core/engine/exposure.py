"""Taking a repository back out of a session, once outsiders can see its channel."""

import re

from core.analyses.digest import Digest
from core.cards.parts import spans
from core.flows.opening import digest_long_input
from core.locales import _
from core.state.material import Document, Project
from core.state.session import Session

_ISSUE = re.compile(r"[\w-]+/[\w.-]+#\d+")


def sources_held(session: Session) -> list[str]:
    """What the session holds that was read with the operator's GitHub token."""
    project = session.material.project
    code = [project.name] if project and project.name and (project.tree or project.excerpts) else []
    return [*code, *(file.name for file in session.material.documents if _is_issue(file))]


def withdraw(session: Session) -> None:
    """What has been asked and decided stays: whoever joins a channel sees its history."""
    if not (names := sources_held(session)):
        return
    material = session.material
    if material.project and material.project.name:
        material.project = Project(description=material.project.description)
        for progress in session.all_progress:
            progress.code_facts = []
            progress.constraints = [c for c in progress.constraints if c.source != "detected"]
    if any(map(_is_issue, material.documents)):
        material.documents = [
            file.but(text=file.title) if _is_issue(file) else file for file in material.documents
        ]
        material.summaries = {}
        session.cancel(Digest)
        digest_long_input(session)
    news = _("I am going on without {names}: {why}", names=", ".join(names), why=why_not())
    session.say(spans(f"⚠ {news}"))


def why_not() -> str:
    return _(
        "Guests or people from other organisations can see this channel. Use one without them, "
        "or ask whoever runs this bot to add this one to CLARIFY_GUEST_CHANNELS."
    )


def _is_issue(file: Document) -> bool:
    """Whose text is still held. No file's name has this form."""
    return bool(_ISSUE.fullmatch(file.name)) and file.text != file.title
