"""A project's layout in a few lines."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection

from core.base.words import clip

TREE_CHARS = 1_500
_NAMES_PER_FOLDER = 14
_NAME_CHARS = 40


def outline(paths: Collection[str]) -> str:
    """A line for each folder, nearest the root first. Only the model reads it."""
    files: dict[str, list[str]] = defaultdict(list)
    folders: dict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(paths):
        *parents, name = path.split("/")
        here = ""
        for parent in parents:
            folders[here][parent] += 1
            here += parent + "/"
        files[here].append(name)
    lines: list[str] = []
    unlisted = len(paths)
    room = TREE_CHARS - 50
    waiting = deque([""])
    while waiting:
        here = waiting.popleft()
        largest = folders[here].most_common(_NAMES_PER_FOLDER)
        named = files[here][: max(_NAMES_PER_FOLDER - len(largest), _NAMES_PER_FOLDER // 2)]
        entries = [f"{clip(name, _NAME_CHARS)}/ ({count})" for name, count in largest]
        entries += [clip(name, _NAME_CHARS) for name in named]
        if more := len(folders[here]) + len(files[here]) - len(entries):
            entries.append(f"+{more} more")
        line = f"{here or './'}: {', '.join(entries)}"
        if entries and len(line) < room:
            lines.append(line)
            room -= len(line) + 1
            unlisted -= len(named)
            waiting.extend(f"{here}{name}/" for name, _count in largest)
    if unlisted:
        lines.append(f"({unlisted:,} of {len(paths):,} files not listed)")
    return "\n".join(lines)
