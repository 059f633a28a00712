"""Measures every target, as a Markdown table: `python -m tests.benchmarks [PART ...]`."""

import argparse
import os
import tempfile
from pathlib import Path

from tests.benchmarks import gather, history, latency, load, patterns, search

PARTS = {
    "floor": latency.against_the_floor,
    "first": latency.first_card,
    "ahead": latency.thinking_ahead,
    "load": load.worker_processes,
    "stored": latency.a_full_store,
    "history": history.embedded_start,
    "chat": latency.terminal_start,
    "memory": load.memory,
    "search": search.decision_search,
    "gather": gather.gathering,
    "linear": patterns.linearity,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(sorted(unknown))}")
    print(f"{os.cpu_count()} cores; load average {os.getloadavg()[0]:.2f} at the start.\n")
    print("| Measure | Target | Result | From |\n|---|---|---|---|")
    for name in parts:
        with tempfile.TemporaryDirectory() as scratch:
            for row in PARTS[name](Path(scratch, name)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
