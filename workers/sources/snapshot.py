"""A project's text at one version, which serves any request and so is worth caching."""

import hashlib
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from pydantic import Field, ValidationError

from core.context.documents import read_text
from core.context.manifests import is_manifest
from core.context.material import Project
from core.context.project import is_essential, project_from_files
from core.context.relevance import SEARCHED_CHARS
from core.context.secrecy import holds_private_key
from core.limits import InputError
from core.locales import _
from core.values import Record
from workers.sources.listing import SECONDS, FileTree, Listing, could_not_open

FILE_BYTES = 512 * 1024
TOTAL_CHARS = 32_000_000
CACHED_PROJECTS = 20
_NAMED_REFUSALS = 3
# Binary or generated, by a name that says so.
_UNREAD_ENDINGS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".heic", ".mp3", ".mp4", ".mov"),
    *(".zip", ".gz", ".jar", ".whl", ".pdf", ".docx", ".xlsx", ".woff", ".woff2", ".ttf"),
    *(".pyc", ".so", ".o", ".a", ".dll", ".exe", ".class", ".db", ".sqlite", ".log"),
    *(".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map"),
)


class Snapshot(Record):
    version: str
    commits: tuple[str, ...]
    paths: list[str] = Field(default_factory=list)
    texts: dict[str, str] = Field(default_factory=dict)
    warnings: list[str] = Field(default_factory=list)

    def project(self, name: str, request: str) -> Project:
        project = project_from_files(
            self.texts, request, name=name, paths=self.paths, commits=self.commits
        )
        return project.but(warnings=(*self.warnings, *project.warnings))


def take_snapshot(
    tree: FileTree, listing: Listing, version: str, commits: tuple[str, ...]
) -> Snapshot:
    """The more files there are, the less of each is kept."""
    snapshot = Snapshot(version=version, commits=commits, warnings=list(listing.warnings))
    wanted = [path for path in listing.paths if not path.lower().endswith(_UNREAD_ENDINGS)]
    essential = set(filter(is_essential, wanted))
    wanted.sort(key=lambda path: path not in essential)
    unreadable: list[str] = []
    refusals: list[str] = []
    keys: set[str] = set()
    room, deadline = TOTAL_CHARS, time.monotonic() + SECONDS
    for done, path in enumerate(wanted):
        if room <= 0 or time.monotonic() > deadline:
            snapshot.warnings.append(
                _("This project is too large to read in full. I read {count:,} files.", count=done)
            )
            break
        try:
            text = _text_of(path, tree.read(path, FILE_BYTES + 1))
        except OSError:
            unreadable.append(path)
            continue
        except InputError as error:
            if path in essential:
                refusals.append(str(error))
            continue
        if holds_private_key(text):
            keys.add(path)
        elif text:
            share = min(SEARCHED_CHARS, room // (len(wanted) - done))
            snapshot.texts[path] = text if path in essential else text[:share]
            room -= len(snapshot.texts[path])
    snapshot.paths = [path for path in listing.paths if path not in keys]
    snapshot.warnings += refusals[:_NAMED_REFUSALS]
    if unreadable:
        snapshot.warnings.append(could_not_open(unreadable))
    return snapshot


def _text_of(path: str, data: bytes) -> str:
    if len(data) > FILE_BYTES:
        raise InputError(
            _("{name} is over {limit} KiB, so I left it out.", name=path, limit=FILE_BYTES // 1024)
        )
    if is_manifest(path):
        return read_text(path, data)
    # Nearly every file is UTF-8, and weighing encodings for thousands of files is slow.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    elif not data.startswith((b"\xff\xfe", b"\xfe\xff")) and not is_essential(path):
        return ""
    return read_text(path, data)


class SnapshotCache:
    """Keeps the latest snapshot of one source. A cache that fails only costs time."""

    def __init__(self, cache_dir: Path, source: str) -> None:
        digest = hashlib.sha256(ascii(source).encode()).hexdigest()[:32]
        self._file = cache_dir / f"{digest}.snapshot"

    def get(self, version: str) -> Snapshot | None:
        with suppress(OSError, ValidationError):
            snapshot = Snapshot.model_validate_json(self._file.read_bytes())
            if snapshot.version == version:
                return snapshot
        return None

    def put(self, snapshot: Snapshot) -> None:
        folder = self._file.parent
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            # Readable by its owner alone, and replaced in one step under other readers.
            with tempfile.NamedTemporaryFile(dir=folder, suffix=".snapshot", delete=False) as draft:
                draft.write(snapshot.model_dump_json().encode())
            Path(draft.name).replace(self._file)
            by_age = sorted(folder.glob("*.snapshot"), key=lambda file: file.stat().st_mtime)
            for old in by_age[:-CACHED_PROJECTS]:
                old.unlink()
