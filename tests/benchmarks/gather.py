"""Times gathering from 2,000 and 20,000 files: `python -m tests.benchmarks gather`."""

import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from tests.benchmarks.rows import Row
from workers.sources.folder import read_folder

REQUEST = "add notifications for failed payments"
WANTED = "billing/failed_payments.py"
RUNS = 3


def build_repository(root: Path, count: int) -> None:
    """Files of about 3 KB, 40 to a folder, under 100 ignore patterns."""
    chance = random.Random(count)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(5_000)]
    words += ["add", "failed", "payment", "notification"]
    files = {
        ".gitignore": "\n".join(f"*.tmp{number}\nbuild{number}/" for number in range(50)),
        "README.md": "# Shop\nAn online shop.",
        "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["django"]',
        WANTED: "def on_failed_payment(payment):\n    send_notification(payment.customer)\n",
    }
    for number in range(count - len(files)):
        lines = ("def {}_{}({}): return {}".format(*chance.choices(words, k=4)) for _ in range(70))
        files[f"src/area{number // 800}/part{number // 40}/module{number}.py"] = "\n".join(lines)
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    git = ["git", "-C", root, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for arguments in (["init", "-q"], ["add", "README.md"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)


def gather_seconds(root: Path, cache_dir: Path) -> float:
    start = time.perf_counter()
    project = read_folder(root, REQUEST, cache_dir)
    elapsed = time.perf_counter() - start
    assert not project.warnings, project.warnings
    assert project.files[0].path == WANTED
    return elapsed


def gathering(folder: Path) -> Iterator[Row]:
    """The best of a few runs each."""
    first, cached = [], []
    for count in (2_000, 20_000):
        root = folder / str(count) / "shop"
        build_repository(root, count)
        caches = [root.parent / f"cache{run}" for run in range(RUNS)]
        first.append(min(gather_seconds(root, cache) for cache in caches))
        cached.append(min(gather_seconds(root, cache) for cache in caches))
    yield Row.ratio("Gathering from 20,000 files, against 2,000", first[1], first[0], most=10)
    yield Row.ratio("The same from the cache", cached[1], cached[0], most=10)
