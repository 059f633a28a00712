"""Times gathering from 2,000 and 20,000 files: `python -m tests.benchmarks.gather`."""

import random
import subprocess
import tempfile
import time
from pathlib import Path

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


def main() -> None:
    uncached = []
    for count in (2_000, 20_000):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "shop")
            build_repository(root, count)
            caches = [Path(scratch, f"cache{run}") for run in range(RUNS)]
            uncached.append(min(gather_seconds(root, cache) for cache in caches))
            cached = min(gather_seconds(root, cache) for cache in caches)
        print(f"{count:>6,} files: {uncached[-1]:.2f} s, and {cached:.2f} s from the cache")
    print(f"Ratio: {uncached[1] / uncached[0]:.1f} (best of {RUNS} runs each)")


if __name__ == "__main__":
    main()
