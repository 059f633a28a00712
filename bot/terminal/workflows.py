"""A brainstorm's folder on disk: the guidance already there, and the marker while it runs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core.artifacts.contract import Artifact
from core.artifacts.exports import read_artifact
from core.events import Started
from core.flows.brainstorm.earlier import binding
from core.flows.brainstorm.state import EarlierGuidance
from core.flows.brainstorm.topic import folder_of, guidance_path, read_request
from core.limits import InputError
from core.session import Session
from core.slugs import slugify_topic

MARKER = ".active-brainstorming"


def with_guidance_on_disk(out: Path, started: Started) -> Started:
    """The folder comes first, as that is what would be overwritten. The store fills in."""
    if started.options.mode != "brainstorm":
        return started
    found = []
    for path in out.glob(guidance_path(read_request(started.text).slug or "*")):
        slug = path.parents[1].name.removeprefix("WFS-")
        stored = (old.artifact for old in started.guidance if old.slug == slug)
        newest = max(_records(out, slug), key=_recency, default=None) or next(stored, None)
        found.append(EarlierGuidance(slug=slug, where=str(path), artifact=newest))
    guidance = (*found, *started.guidance)
    return started.but(guidance=guidance, earlier=binding(started.earlier, guidance))


def mark(out: Path, session: Session) -> None:
    """The marker lists the topic's unfinished sessions, and goes with the last of them."""
    topic_is_known = session.request or session.progress.stage != "opening"
    if session.options.mode != "brainstorm" or not topic_is_known:
        return
    marker = out / folder_of(slugify_topic(session.title)) / MARKER
    listed = set(marker.read_text(encoding="utf-8").split()) if marker.exists() else set()
    running = listed | {session.id} if session.unfinished else listed - {session.id}
    if running and running != listed:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_text("".join(f"{name}\n" for name in sorted(running)), encoding="utf-8")
    elif not running and marker.exists():
        marker.unlink()
        with suppress(OSError):
            marker.parent.rmdir()
            marker.parents[1].rmdir()


def _records(out: Path, slug: str) -> Iterator[Artifact]:
    for path in out.glob(f".clarify-{slug[:30].rstrip('-')}*.json"):
        with suppress(OSError, InputError):
            artifact = read_artifact(path.name, path.read_bytes())
            if artifact.data.brainstorm and slugify_topic(artifact.data.title) == slug:
                yield artifact


def _recency(artifact: Artifact) -> tuple[str, int, str]:
    """Within one second, the higher number in the name is the later."""
    return artifact.data.date, len(artifact.slug), artifact.slug
