"""What a finished brainstorm hands over."""

import json
from pathlib import PurePosixPath
from typing import Any

from core.base.plain import plain_json
from core.cards.parts import File, Section, section, spans
from core.flows.brainstorm.analyses.record import state_of
from core.flows.brainstorm.earlier import folder_slug
from core.flows.brainstorm.guidance import Guidance, faults
from core.flows.brainstorm.topic import folder_of, guidance_path, workflow_id
from core.locales import line
from core.state.artifact import Artifact
from core.state.brainstorm import Outcome
from core.state.session import Session


def outcome_of(session: Session) -> Outcome:
    state = state_of(session)
    assert state.prose is not None
    return Outcome(
        session_id=workflow_id(folder_slug(session)),
        count=session.options.count,
        keywords=state.keywords,
        challenges=state.challenges,
        selected_roles=tuple(state.roles),
        conflicts=tuple(state.conflicts),
        guidance=state.prose,
    )


def context_of(session: Session) -> dict[str, Any]:
    """Phase 0, if there was one. Files are named, not copied: this is posted in the thread."""
    material, package = session.material, dict[str, Any]()
    if project := material.project:
        package |= {
            "project": project.name,
            "description": project.description,
            "stack": project.stack,
            "recent_commits": project.commits,
            "notes": [note.path for note in project.notes],
            "relevant_files": [file.path for file in project.files],
        }
    if material.research:
        package["research"] = material.research.name
    package["documents"] = [document.name for document in material.documents]
    found = {key: value for key, value in package.items() if value}
    # Every folder has a name, even an empty one.
    return found if found.keys() - {"project"} else {}


def files(session: Session, artifact: Artifact) -> tuple[File, ...]:
    slug, outcome = folder_slug(session), outcome_of(session)
    metadata = {
        "session_id": outcome.session_id,
        "type": "brainstorming",
        "topic": artifact.data.topic,
        "selected_roles": outcome.selected_roles,
        "phase_completed": "artifacts",
        "timestamp": artifact.data.date,
        "count_parameter": outcome.count,
    }
    contents = {
        guidance_path(slug): Guidance(artifact, outcome).markdown(),
        f"{folder_of(slug)}/workflow-session.json": _json(metadata),
    }
    if context := context_of(session):
        contents[f"{folder_of(slug)}/.process/context-package.json"] = _json(context)
    return tuple(
        File(name=PurePosixPath(path).name, path=path, content=content)
        for path, content in contents.items()
    )


def verdict(artifact: Artifact, outcome: Outcome) -> Section:
    """The result of checking the guidance, for the final card."""
    markdown = Guidance(artifact, outcome).markdown()
    if found := list(faults(markdown, artifact.data.decisions, outcome)):
        listed = (spans(f"⚠ {fault}") for fault in found)
        return section(line("The guidance does not pass its checks:"), *listed)
    return section(
        line(
            "The guidance passed its checks: statements only, every decision traces to a ballot, "
            "and no conflict is open."
        )
    )


def _json(value: dict[str, Any]) -> str:
    return plain_json(json.dumps(value, indent=2, ensure_ascii=False)) + "\n"
