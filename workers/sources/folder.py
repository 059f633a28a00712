"""Project context from a folder on this machine."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core.context.material import Project
from core.locales import _
from workers.sources import git
from workers.sources.listing import list_files
from workers.sources.snapshot import SnapshotCache, take_snapshot


def read_folder(folder: Path, request: str, cache_dir: Path) -> Project:
    """Whatever cannot be gathered becomes a warning."""
    try:
        return _gather(folder.resolve(), request, cache_dir.resolve())
    except Exception as error:  # Context is a help, so no failure here may stop a session.
        why = error.strerror if isinstance(error, OSError) else error
        return Project(warnings=(_("I could not read {path}: {why}", path=folder, why=why),))


def _gather(root: Path, request: str, cache_dir: Path) -> Project:
    tree = _Folder(root, cache_dir)
    if not any(name == ".agents/" or not name.startswith(".") for name in tree.names("")):
        return Project()
    checkout = git.checkout_of(root)
    listing = list_files(tree, git.outer_ignore_rules(root, checkout) if checkout else ())
    if not listing.paths:
        return Project(warnings=tuple(listing.warnings))
    history = git.history(root) if checkout else git.History()
    if not history.head:
        # Never cached: outside a repository these could be anyone's private files.
        return take_snapshot(tree, listing, "", ()).project(root.name, request)
    version = f"{history.head} {tree.fingerprint(listing.paths)}"
    cache = SnapshotCache(cache_dir, str(root))
    if not (snapshot := cache.get(version)):
        snapshot = take_snapshot(tree, listing, version, history.subjects)
        if not snapshot.warnings:
            cache.put(snapshot)
    return snapshot.project(root.name, request)


class _Folder:
    """Paths are joined as strings, since pathlib would double the time for a large tree."""

    def __init__(self, root: Path, cache_dir: Path) -> None:
        self._root = f"{root}{os.sep}"
        self._cache_dir = cache_dir

    def names(self, folder: str) -> Iterator[str]:
        with os.scandir(self._root + folder) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    yield entry.name
                elif entry.is_dir(follow_symlinks=False) and Path(entry) != self._cache_dir:
                    yield entry.name + "/"

    def read(self, path: str, limit: int) -> bytes:
        with open(self._root + path, "rb") as file:  # noqa: PTH123
            return file.read(limit)

    def fingerprint(self, paths: list[str]) -> str:
        """Changes with any edit, committed or not."""
        digest = hashlib.sha256()
        for path in paths:
            with suppress(OSError):
                stat = os.lstat(self._root + path)
                digest.update(
                    f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}\0".encode()
                )
        return digest.hexdigest()
