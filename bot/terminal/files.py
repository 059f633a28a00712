"""A session's files in the output folder."""

from pathlib import Path
from tempfile import TemporaryFile

from core.artifacts.build import free_slug
from core.artifacts.exports import read_artifact
from core.cards import File
from core.flows.brainstorm.topic import WORKFLOWS
from core.limits import InputError
from core.session import Session


def check_writable(out: Path) -> None:
    """Refuse now what would otherwise fail only after every question was answered."""
    try:
        nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        cause = f"I cannot write files in {out}: {error.strerror}."
        raise InputError(f"{cause} Name another folder with --out.") from None


def taken_slugs(out: Path) -> tuple[str, ...]:
    ours = (path.stem.removeprefix(".clarify-") for path in out.glob(".clarify-*.*"))
    return tuple(sorted({*ours, *(path.stem for path in out.glob("deep-interview/*.md"))}))


def write_files(out: Path, session: Session, files: tuple[File, ...]) -> list[Path]:
    """If another session has taken the name since this one began, the files get a new one."""
    slug = session.artifact.slug if session.artifact else ""
    others = tuple(name for name in taken_slugs(out) if name.startswith(slug[:30]))
    new_slug = free_slug(slug, tuple(name for name in others if not _owns(session, out, name)))
    written = []
    for file in files:
        shared = file.path.startswith(WORKFLOWS)
        path = out / (file.path if shared else file.path.replace(f"{slug}.", f"{new_slug}."))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(file.content, encoding="utf-8", newline="")
        written.append(path)
    return written


def _owns(session: Session, out: Path, slug: str) -> bool:
    path = out / f".clarify-{slug}.json"
    try:
        return read_artifact(path.name, path.read_bytes()).data.session_id == session.id
    except (OSError, InputError):
        return False
