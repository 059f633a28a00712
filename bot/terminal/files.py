"""A session's files in the output folder."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from core.artifacts.build import free_slug
from core.artifacts.exports import read_artifact
from core.base.limits import InputError
from core.cards.parts import File
from core.flows.brainstorm.topic import WORKFLOWS
from core.state.session import Session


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
    placed = _placed(out, session, files)
    for path, file in placed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(file.content, encoding="utf-8", newline="")
    return [path for path, _file in placed]


def delete_files(out: Path, session: Session) -> tuple[list[Path], list[Path]]:
    """Returns the session's files that were deleted, and those kept for somebody's changes."""
    files = [file for card in session.cards.values() for file in card.files]
    found = [(path, file) for path, file in _placed(out, session, files) if path.is_file()]
    # An editor or git may have changed the line ends, and nothing else.
    untouched = {
        path
        for path, file in found
        if path.read_bytes().splitlines() == file.content.encode().splitlines()
    }
    for path in untouched:
        path.unlink()
        with suppress(OSError):
            for folder in path.relative_to(out).parents[:-1]:
                (out / folder).rmdir()
    return sorted(untouched), sorted({path for path, _file in found} - untouched)


def _placed(out: Path, session: Session, files: Iterable[File]) -> list[tuple[Path, File]]:
    """If another session has taken the name since this one began, the files get a new one."""
    slug = session.artifact.slug if session.artifact else ""
    alike = tuple(name for name in taken_slugs(out) if name.startswith(slug[:30]))
    ours = next((name for name in alike if _owns(session, out, name)), free_slug(slug, alike))

    def path_of(file: File) -> str:
        shared = file.path.startswith(WORKFLOWS)
        return file.path if shared else file.path.replace(f"{slug}.", f"{ours}.")

    return [(out / path_of(file), file) for file in files]


def _owns(session: Session, out: Path, slug: str) -> bool:
    path = out / f".clarify-{slug}.json"
    try:
        return read_artifact(path.name, path.read_bytes()).data.session_id == session.id
    except (OSError, InputError):
        return False
