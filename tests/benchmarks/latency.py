"""How long one person waits."""

import json
import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from tests.benchmarks.rows import Row
from tests.benchmarks.stage import QUESTIONS, REQUEST, RESULT, open_stage
from tests.faults.cluster import bare_environment
from tests.standins.model import ModelStandIn
from tests.standins.replies import reply_to
from workers.store import keys

WARM_UP, SAMPLES = 5, 60
BURST, SENDERS = 400, 16
MODEL_SECONDS, READING_SECONDS = 2, 3
PACE, PLAIN_CHARS, FIRST_CARD_CHARS = 100, 900, {"gate": 600, "decisions": 1_900}
NO_GUESSES = {"CLARIFY_THINK_AHEAD": 0}


def against_the_floor(folder):
    """The floor and Clarify take turns, so that both meet the same noise."""
    with open_stage(folder / "floor") as floor, open_stage(folder / "ours", NO_GUESSES) as ours:
        floor.launch("slack", "worker", module="tests.benchmarks.floor")
        ours.launch("slack", "worker")
        samples = []
        for _ in range(WARM_UP + SAMPLES):
            bare = floor.command()
            posted = floor.wait_for(bare, REQUEST)
            time.sleep(0.02)
            session = ours.command()
            asked = ours.wait_for(session, QUESTIONS)
            time.sleep(0.1)
            turn = ours.wait_for(ours.answer(session, "1b 2b 3b"), RESULT)
            acks = (bare.acknowledged_after, session.acknowledged_after)
            samples.append((*acks, posted, asked, turn))
            time.sleep(0.1)
        floor_ack, ack, floor_post, asked, turn = map(median, zip(*samples[WARM_UP:], strict=True))
        floor_p99, p99 = _burst_p99(floor, REQUEST), _burst_p99(ours, QUESTIONS)
    yield Row.ratio("Acknowledging a command, median, against the floor", ack, floor_ack, most=1.5)
    detail = f"the floor's is {floor_p99 * 1000:.0f} ms"
    yield Row(f"The same, p99 with {SENDERS} senders", p99 * 1000, " ms", detail, most=500)
    name = "Last answer to next card, instant model, against the floor's command-to-post"
    yield Row.ratio(name, turn, floor_post, most=10)
    yield Row.ratio("Command to first question, against the same", asked, floor_post, most=10)


def first_card(folder):
    """The replies are padded to the sizes that a strong model wrote in the evaluation."""

    def padded(size):
        return lambda call: json.dumps(reply_to(call)).ljust(size)

    with open_stage(folder, NO_GUESSES) as stage:
        stage.launch("slack", "worker")
        _asked(stage)
        stage.model.pace = PACE
        for analysis, size in FIRST_CARD_CHARS.items():
            stage.model.always(analysis, padded(size))
        waited = median(stage.wait_for(stage.command(), QUESTIONS) for _ in range(3))
    name = f"Command to first card at {PACE} tokens a second, against a plain prompt's reply"
    yield Row.ratio(name, waited, PLAIN_CHARS / 4 / PACE, most=3)


def thinking_ahead(folder):
    with open_stage(folder) as stage:
        stage.launch("slack", "worker")
        stage.wait_for(stage.answer(_asked(stage), "accept"), RESULT)
        stage.model.delay = MODEL_SECONDS

        def turn(number):
            time.sleep(0.7 * number)
            session = _asked(stage)
            time.sleep(READING_SECONDS)
            return stage.wait_for(stage.answer(session, "1a 2a 3a"), RESULT)

        with ThreadPoolExecutor(15) as people:
            waited = median(people.map(turn, range(15)))
    name = "The same with a 2 s model, after 3 s of reading, against the model's delay"
    yield Row.ratio(name, waited, MODEL_SECONDS, most=0.1)


def a_full_store(folder):
    with open_stage(folder / "few") as few, open_stage(folder / "many") as many:
        for stage, count in ((few, 1_000), (many, 100_000)):
            stage.launch("slack", "worker")
            _fill(stage, count)
        samples = [[_answer_time(stage) for stage in (few, many)] for _ in range(WARM_UP + 40)]
    small, large = map(median, zip(*samples[WARM_UP:], strict=True))
    yield Row.ratio("An answer with 100,000 sessions stored, against 1,000", large, small, most=1.2)


def terminal_start(folder):
    folder.mkdir()
    bare = ["-c", "import google.genai; print('imported', flush=True)"]
    chat = ["-m", "bot", "chat", "--no-project", REQUEST]
    with ModelStandIn() as model:
        samples = []
        for run in range(8):
            env = bare_environment() | model.env | {"CLARIFY_DATA_DIR": str(folder / str(run))}
            runs = ((bare, "imported"), (chat, "at launch"))
            samples.append([_time_until(*each, env, folder) for each in runs])
    imported, asked = map(median, zip(*samples[1:], strict=True))
    name = "`clarify chat` to its first question, against `import google.genai`"
    yield Row.ratio(name, asked, imported, most=2.5)


def _asked(stage):
    session = stage.command()
    stage.wait_for(session, QUESTIONS)
    time.sleep(0.1)
    return session


def _answer_time(stage):
    seconds = stage.wait_for(stage.answer(_asked(stage), "1b 2b 3b"), RESULT)
    time.sleep(0.05)
    return seconds


def _burst_p99(stage, last_post):
    with ThreadPoolExecutor(SENDERS) as senders:
        burst = list(senders.map(lambda _: stage.command(), range(BURST)))
    for sent in burst:
        stage.wait_for(sent, last_post)
    return sorted(sent.acknowledged_after for sent in burst)[math.ceil(0.99 * BURST) - 1]


def _fill(stage, count):
    """Open sessions, cut down to their first card, each with its index entries and a timer."""
    stage.wait_for(stage.command(), QUESTIONS)
    store = stage.cluster.store
    (real,) = stage.cluster.sessions()
    small = real.model_copy(update={"id": "ID-HERE", "asked": {}, "round": None, "cards": {}})
    document, head = small.model_dump_json(), store.head(real.ref).model_dump_json()
    for first in range(0, count, 1_000):
        ids = [f"{number:012x}" for number in range(first, first + 1_000)]
        refs = {each: f"{real.place.scope}:{each}" for each in ids}
        values = {}
        for each, ref in refs.items():
            values[keys.session(ref, "document")] = document.replace("ID-HERE", each)
            values[keys.session(ref, "head")] = head
            values[keys.thread(real.place, each)] = each
        store.redis.mset(values)
        store.redis.zadd(keys.channel(real.place, "open"), dict.fromkeys(ids, real.active_at))
        store.redis.zadd(store.due, dict.fromkeys(refs.values(), real.idle_until))


def _time_until(arguments, text, env, folder):
    """With no input, a child that never says `text` ends rather than waits."""
    began, pipe, closed = time.perf_counter(), subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, *arguments], env=env, cwd=folder, stdin=closed, stdout=pipe, text=True
    ) as child:
        assert any(text in line for line in child.stdout), f"{arguments} never said {text}"
        seconds = time.perf_counter() - began
        child.kill()
    return seconds
