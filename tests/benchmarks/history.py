"""What 10,000 finished sessions cost the embedded store, in a process of its own (Linux only)."""

import json
import subprocess
import sys
from statistics import median
from urllib.parse import quote

from core.cards.parts import Receipt
from tests.benchmarks.rows import Row
from tests.core.table import Table
from workers.store import keys
from workers.store.embedded import open_embedded

SESSIONS = 10_000
_START = r"""
import json, re, sys, time
from pathlib import Path
from core.base.people import Place
from workers.store.decision_log import recall
from workers.store.embedded import open_embedded

store = open_embedded(Path(sys.argv[1]))
started = time.process_time()
place = Place(platform="slack", workspace="T1", channel="C1")
found = store.listed(place, "finished", 5), recall(store.redis, place, "failed payments")
peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
print(json.dumps([started, peak, all(found)]))
"""


def embedded_start(folder):
    _fill(folder / "full")
    runs = [(_start(folder / "full"), _start(folder / "empty")) for _ in range(5)]
    assert all(full[2] and not empty[2] for full, empty in runs)
    full, empty = (median(run[0] for run in each) for each in zip(*runs, strict=True))
    what = f"the embedded store with {SESSIONS:,} finished sessions"
    yield Row.ratio(f"CPU time to start {what}, against an empty one", full, empty, most=2)
    peak = max(full[1] for full, _empty in runs)
    yield Row(f"Memory of {what}", peak, " MiB", "after a list and a recall", most=200)


def _fill(folder):
    """Every session has the same words, which is the worst case for the search index."""
    table = Table().start("add notifications for failed payments")
    table.say("accept")
    session = table.session
    session.receipts = {key: Receipt(revision=it.revision) for key, it in session.cards.items()}
    document = session.model_dump_json()
    folder.mkdir(parents=True)
    for session_id in (f"{number:012x}" for number in range(SESSIONS)):
        name = quote(keys.session(f"{session.place.scope}:{session_id}", "document"), safe="")
        (folder / f"{name}.json").write_text(document.replace(session.id, session_id), "utf-8")
    open_embedded(folder).close()


def _start(folder):
    return json.loads(subprocess.check_output([sys.executable, "-c", _START, folder]))
