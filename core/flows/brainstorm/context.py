"""Phase 0: what was known about the project before anybody was asked."""

from typing import Any

from core.state.session import Session


def context_of(session: Session) -> dict[str, Any]:
    """Empty where there was none. Files are named, not copied: this is posted in the thread."""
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
