"""A brainstorm's folder on disk: the guidance already there, and the marker while it runs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core.artifacts.exports import read_artifact
from core.base.limits import InputError
from core.base.slugs import slugify_topic
from core.flows.brainstorm.earlier import binding, folder_slug
from core.flows.brainstorm.topic import folder_of, guidance_path, read_request, workflow_id
from core.state.artifact import Artifact
from core.state.brainstorm import EarlierGuidance
from core.state.events import Started
from core.state.session import Session

MARKER = ".active-brainstorming"


def with_guidance_on_disk(out: Path, started: Started) -> Started:
    """The folder comes first, as that is what would be overwritten. The store fills in."""
    if started.options.mode != "brainstorm":
        return started
    wanted, found = read_request(started.text).slug, []
    for path in sorted(out.glob(guidance_path(f"{_stem(wanted)}*"))):
        folder = path.parents[1].name.removeprefix("WFS-")
        stored = (old.artifact for old in started.guidance if old.folder == folder)
        newest = max(_records(out, folder), key=_recency, default=None) or next(stored, None)
        slug = slugify_topic(newest.data.title) if newest else folder
        found.append(EarlierGuidance(slug=slug, where=str(path), artifact=newest))
    guidance = (*found, *started.guidance)
    # Of another topic's guidance, all that matters is that its folder is taken.
    redone = tuple(old for old in guidance if wanted in ("", old.slug))
    return started.but(guidance=guidance, earlier=binding(started.earlier, redone))


def mark(out: Path, session: Session) -> None:
    """The marker lists the topic's unfinished sessions, and goes with the last of them."""
    topic_is_known = session.request or session.progress.stage != "opening"
    if session.options.mode != "brainstorm" or not topic_is_known:
        return
    ours = out / folder_of(folder_slug(session)) / MARKER
    # A choice about earlier guidance can move the session to another folder.
    others = out.glob(f"{folder_of(_stem(slugify_topic(session.title)))}*/{MARKER}")
    for marker in {ours, *others}:
        _list(marker, session.id, active=session.unfinished and marker == ours)


def _list(marker: Path, session_id: str, *, active: bool) -> None:
    listed = set(marker.read_text("utf-8-sig", "replace").split()) if marker.exists() else set()
    running = listed | {session_id} if active else listed - {session_id}
    if running and running != listed:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_text("".join(f"{name}\n" for name in sorted(running)), encoding="utf-8")
    elif listed and not running:
        marker.unlink()
        with suppress(OSError):
            marker.parent.rmdir()
            marker.parents[1].rmdir()


def _stem(slug: str) -> str:
    """What a slug shares with its numbered forms."""
    return re.sub(r"-\d*$", "", slug[:30])


def _records(out: Path, folder: str) -> Iterator[Artifact]:
    for path in out.glob(f".clarify-{_stem(folder)}*.json"):
        with suppress(OSError, InputError):
            artifact = read_artifact(path.name, path.read_bytes())
            if (artifact.data.brainstorm or {}).get("session_id") == workflow_id(folder):
                yield artifact


def _recency(artifact: Artifact) -> tuple[str, int, str]:
    """Within one second, the higher number in the name is the later."""
    return artifact.data.date, len(artifact.slug), artifact.slug
