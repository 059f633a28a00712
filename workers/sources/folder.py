"""Project context from a folder on this machine."""

import hashlib
import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from core.context.project import project_of
from core.context.snapshot import Snapshot
from core.locales import _
from core.state.material import Project
from workers.sources import git
from workers.sources.listing import ENTRIES, list_files
from workers.sources.snapshot import SnapshotCache, changed, take_snapshot

_STORE = re.compile(r"chat/|folder-\w+/")


def read_folder(folder: Path, request: str, cache_dir: Path) -> Project:
    """Whatever cannot be gathered becomes a warning."""
    try:
        snapshot = folder_snapshot(folder, cache_dir)
        return project_of(snapshot, request, folder.resolve().name if snapshot.paths else "")
    except Exception as error:  # Context is a help, so no failure here may stop a session.
        why = error.strerror if isinstance(error, OSError) else error
        return Project(warnings=(_("I could not read {path}: {why}", path=folder, why=why),))


def folder_snapshot(folder: Path, cache_dir: Path, pin: str = "") -> Snapshot:
    """The folder as it is, or as it was at `pin`. InputError if that version is no longer held."""
    root = folder.resolve()
    cache = SnapshotCache(cache_dir, str(root))
    if pin and (snapshot := cache.get(pin)):
        return snapshot
    tree = _Folder(root, cache_dir.resolve())
    checkout = git.Checkout(root)
    listing = list_files(tree, checkout)
    subjects = checkout.subjects() if listing.paths else []
    present = tree.fingerprint(listing.paths, subjects)
    if pin and pin != present:
        raise changed()
    if not listing.paths:
        return listing
    # One with warnings is taken again: their cause may have passed, or their language differ.
    if not (snapshot := cache.get(present)) or snapshot.warnings:
        snapshot = take_snapshot(tree, listing, present, subjects, snapshot)
        cache.put(snapshot)
    return snapshot


class _Folder:
    """Paths are joined as strings, since pathlib would double the time for a large tree."""

    def __init__(self, root: Path, cache_dir: Path) -> None:
        self._root = f"{root}{os.sep}"
        self._cache_dir = cache_dir

    def names(self, folder: str) -> list[str]:
        here = Path(self._root + folder)
        with os.scandir(here) as entries:
            names = [
                entry.name + "/" * entry.is_dir()
                for entry in islice(entries, ENTRIES + 1)
                if entry.is_file(follow_symlinks=False) or entry.is_dir(follow_symlinks=False)
            ]
        # A data folder is the one in use, or any other that holds a store.
        stores = [
            name for name in names if _STORE.fullmatch(name) and (here / name / "lock").exists()
        ]
        if not stores and here not in (self._cache_dir, self._cache_dir.parent):
            return names
        # Where the project's root is the data folder too, only our own parts are left out.
        ours = {*stores, "eval/", self._cache_dir.name + "/"}
        return [] if folder else [name for name in names if name not in ours]

    def size(self, path: str) -> int:
        with suppress(OSError):
            return os.lstat(self._root + path).st_size
        return 0

    def read(self, path: str, limit: int) -> bytes:
        with open(self._root + path, "rb") as file:  # noqa: PTH123
            return file.read(limit)

    def fingerprint(self, paths: list[str], subjects: list[str]) -> str:
        """Changes with any edit, committed or not."""
        digest = hashlib.sha256(ascii(subjects).encode())
        for path in paths:
            with suppress(OSError):
                stat = os.lstat(self._root + path)
                digest.update(
                    f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}\0".encode()
                )
        return digest.hexdigest()[:40]
