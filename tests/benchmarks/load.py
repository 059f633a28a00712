"""Two hundred sessions started at once. Peak memory is read from Linux's /proc."""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.rows import Row
from tests.benchmarks.stage import QUESTIONS, open_stage

SESSIONS, SENDERS, THREADS, MODEL_SECONDS = 200, 16, 32, 2
CALLS_BEFORE_A_QUESTION = 2
"""The gate and the decisions, in turn."""
ENV = {"CLARIFY_THREADS": THREADS}


def worker_processes(folder):
    seconds = []
    for workers in (1, 2):
        with open_stage(folder / str(workers), ENV) as stage:
            stage.launch("slack", *["worker"] * workers)
            seconds.append(_rush(stage))
    ideal = math.ceil(SESSIONS * CALLS_BEFORE_A_QUESTION / THREADS) * MODEL_SECONDS
    name = "200 sessions to their first question, one worker, against the ideal"
    yield Row.ratio(name, seconds[0], ideal, most=1.25)
    yield Row.ratio("Throughput with a second worker", *seconds, least=1.5)


def memory(folder):
    for store in ("Redis", "the embedded store"):
        with open_stage(folder / store.split()[-1], ENV, embedded=store != "Redis") as stage:
            (process,) = stage.launch("run")
            seconds = _rush(stage)
            status = Path(f"/proc/{process.pid}/status").read_text()
        peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
        name = f"Peak memory of `clarify run` under that load, on {store}"
        yield Row(name, peak, " MiB", f"the load took {seconds:.1f} s", most=200)


def _rush(stage):
    """The seconds from the first command to the last session's first question."""
    with ThreadPoolExecutor(SENDERS) as senders:
        for sent in list(senders.map(lambda _: stage.command(), range(8))):
            stage.wait_for(sent, QUESTIONS)
        stage.model.delay = MODEL_SECONDS
        rush = list(senders.map(lambda _: stage.command(), range(SESSIONS)))
    last = max(sent.at + stage.wait_for(sent, QUESTIONS) for sent in rush)
    return last - min(sent.at for sent in rush)
