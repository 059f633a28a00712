"""Taking a snapshot of a tree of files, and keeping it under its pin."""

import hashlib
import math
import os
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from core.base.limits import InputError
from core.base.words import fair_share
from core.context.documents import read_text
from core.context.project import is_essential, subjects_of
from core.context.snapshot import Snapshot
from core.locales import _
from workers.sources.listing import SECONDS, FileTree, could_not_open

FILE_BYTES = 512 * 1024
TOTAL_CHARS = 32_000_000
CACHED_SNAPSHOTS = 40
CACHED_SECONDS = 30 * 24 * 3600
_NAMED_REFUSALS = 3
# Binary or generated, by a name that says so.
_UNREAD_ENDINGS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".heic", ".mp3", ".mp4", ".mov"),
    *(".zip", ".gz", ".jar", ".whl", ".pdf", ".docx", ".xlsx", ".woff", ".woff2", ".ttf"),
    *(".pyc", ".so", ".o", ".a", ".dll", ".exe", ".class", ".db", ".sqlite", ".log"),
    *(".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map"),
)


def take_snapshot(
    tree: FileTree, listing: Snapshot, pin: str, commits: Iterable[str], begun: Snapshot | None
) -> Snapshot:
    """Files are kept whole, unless there is so much that the longest must be cut.

    `begun` is an earlier reading of this version, which is carried on.
    """
    snapshot = Snapshot(pin=pin, commits=subjects_of(commits), warnings=list(listing.warnings))
    snapshot.unfinished = listing.unfinished
    if begun:
        snapshot.texts = {path: begun.texts[path] for path in listing.paths if path in begun.texts}
        snapshot.cut = begun.cut
    wanted = [path for path in listing.paths if not path.lower().endswith(_UNREAD_ENDINGS)]
    essential = set(filter(is_essential, wanted))
    wanted.sort(key=lambda path: path not in essential)
    share = fair_share([n for n in map(tree.size, wanted) if n <= FILE_BYTES], TOTAL_CHARS)
    unreadable: list[str] = []
    refusals: list[str] = []
    withheld: set[str] = set()
    deadline = math.inf
    for done, path in enumerate(wanted):
        if path in snapshot.texts:
            continue
        if time.monotonic() > deadline:
            snapshot.unfinished = True
            snapshot.warnings.append(
                _("This project is too large to read in full. I read {count:,} files.", count=done)
            )
            break
        try:
            text = _text_of(path, tree.read(path, FILE_BYTES + 1))
        except OSError:
            unreadable.append(path)
        except InputError as error:
            if path in essential:
                refusals.append(str(error))
        else:
            if not snapshot.add(path, text, None if path in essential else share):
                withheld.add(path)
            elif deadline == math.inf:
                # Not before, since the first file waits for the scanner to load.
                deadline = time.monotonic() + SECONDS
    snapshot.paths = [path for path in listing.paths if path not in withheld]
    snapshot.warnings += refusals[:_NAMED_REFUSALS]
    if unreadable:
        snapshot.warnings.append(could_not_open(unreadable))
    return snapshot


def _text_of(path: str, data: bytes) -> str:
    if len(data) > FILE_BYTES:
        raise InputError(
            _("{name} is over {limit} KiB, so I left it out.", name=path, limit=FILE_BYTES // 1024)
        )
    return read_text(path, data)


def changed() -> InputError:
    return InputError(_("The project has changed since I first read it."))


class SnapshotCache:
    """One source's snapshots, by pin. Those longest unused are deleted."""

    def __init__(self, cache_dir: Path, source: str) -> None:
        self._folder, self._source = cache_dir, source

    def get(self, pin: str) -> Snapshot | None:
        with suppress(OSError, ValidationError):
            snapshot = Snapshot.model_validate_json(self._file(pin).read_bytes())
            with suppress(OSError):
                os.utime(self._file(pin))
            return snapshot
        return None

    def put(self, snapshot: Snapshot) -> None:
        folder = self._folder
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            # Readable by its owner alone, and replaced in one step under other readers.
            with tempfile.NamedTemporaryFile(dir=folder, suffix=".pinned", delete=False) as draft:
                draft.write(snapshot.model_dump_json().encode())
            Path(draft.name).replace(self._file(snapshot.pin))
            used = sorted((file.stat().st_mtime, file) for file in folder.glob("*.pinned"))
            stale = [file for at, file in used if at < time.time() - CACHED_SECONDS]
            spare = [file for _at, file in used[:-CACHED_SNAPSHOTS]]
            # The first release's `.snapshot` files hold text that was never redacted.
            for file in {*stale, *spare, *folder.glob("*.snapshot")}:
                file.unlink(missing_ok=True)

    def _file(self, pin: str) -> Path:
        digest = hashlib.sha256(ascii((self._source, pin)).encode()).hexdigest()[:32]
        return self._folder / f"{digest}.pinned"
