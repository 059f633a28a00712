"""Sessions on both platforms while everything fails: `python -m tests.faults.storm`.

The seed fixes what people do, which faults strike and after which action. It cannot fix how the
processes interleave.
"""

import argparse
import itertools
import random
import shutil
import signal
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.faults.cluster import PATIENCE, Cluster
from tests.faults.discord_venue import DiscordVenue
from tests.faults.drill import kill_a_busy_worker
from tests.faults.story import FEWEST_ACTIONS, Story
from tests.faults.venues import Dice, SlackVenue
from tests.rig import wait_until
from tests.standins.model import Fault, ModelStandIn

BLOWS = (
    "SIGKILL worker",
    "SIGKILL slack",
    "SIGKILL discord",
    "SIGTERM worker",
    "SIGTERM bot",
    "Redis restarted",
    "Redis full",
)
EMBEDDED_BLOWS = ("SIGKILL run", "SIGTERM run")
KINDS = ("solo", "team", "doomed", "solo", "team", "solo", "solo", "team", "solo", "solo")
MODEL_FAULTS = {"429": Fault.rate_limit(), "5xx": Fault.server_error(), "hang": Fault.hang()}
SETTINGS = {"CLARIFY_MODEL_TIMEOUT": 4, "CLARIFY_THREADS": 8}
RESUME_SECONDS = 30
CRASHES = ("job crashed", "effect crashed", "courier crashed", "step failed", "event unreadable")


@dataclass(frozen=True)
class Weather:
    sessions: int
    seed: int
    at_once: int = 16
    rounds_of_blows: int = 1
    spoilt_share: float = 0.05
    """Of all calls to the model and to the platforms."""
    hang_seconds: float = 2
    longest_outage: float = 2
    embedded: bool = False
    """One `clarify run` on the embedded store, in place of four processes on Redis."""
    socket_mode: bool = False
    module: str = "bot"

    @property
    def blows(self):
        return (EMBEDDED_BLOWS if self.embedded else BLOWS) * self.rounds_of_blows

    def __str__(self):
        store = "the embedded store" if self.embedded else "Redis"
        transport = "Socket Mode" if self.socket_mode else "HTTP"
        return f"{self.sessions} sessions on {store}, Slack by {transport}, seed {self.seed}"


@dataclass
class Report:
    counts: Counter = field(default_factory=Counter)
    breaches: list[str] = field(default_factory=list)


class Saboteur:
    """Strikes just after chosen actions, and restarts what it stops, as a supervisor would."""

    def __init__(self, cluster, weather, actions, report):
        self._cluster, self._report, self._lock = cluster, report, threading.Lock()
        chance, blows = random.Random(weather.seed), weather.blows
        self._plan = {
            action: (blow, chance.uniform(0, 0.1), chance.random(), weather.longest_outage)
            for action, blow in zip(chance.sample(range(actions), len(blows)), blows, strict=True)
        }
        self._actions, self._redis_turn = itertools.count(), threading.Lock()
        self._hands, self._strikes = ThreadPoolExecutor(len(blows)), []

    def before_action(self):
        with self._lock:
            if plan := self._plan.get(next(self._actions)):
                self._strikes.append(self._hands.submit(self._strike, *plan))

    def finish(self):
        self._hands.shutdown()
        for strike in self._strikes:
            strike.result()

    def _strike(self, blow, delay, luck, longest_outage):
        time.sleep(delay)
        first, second = blow.split()
        if first == "Redis":
            self._stop_redis(second, 0.5 + luck * (longest_outage - 0.5))
        else:
            roles = ("slack", "discord") if second == "bot" else (second,)
            victims = [process for process in self._cluster.processes if process.role in roles]
            self._restart(victims[int(luck * len(victims))], signal.Signals[first])
        with self._lock:
            self._report.counts[blow] += 1

    def _stop_redis(self, how, seconds):
        cluster = self._cluster
        with self._redis_turn:
            cluster.fill_redis() if how == "full" else cluster.redis.kill()
            time.sleep(seconds)
            cluster.free_redis() if how == "full" else cluster.redis.start()

    def _restart(self, process, how):
        def is_back():
            if not process.alive and "Cannot reach Redis" in process.output:
                process.start()
            return process.is_ready

        with process.turn:
            status = process.stop(how)
            if status != (0 if how == signal.SIGTERM else -how):
                self._report.breaches.append(f"{process.role} left with {status} on {how.name}")
            process.start()
            wait_until(is_back, f"{process.role} to come back", PATIENCE)


def storm(folder, weather):
    folder.mkdir(parents=True, exist_ok=True)
    report, seed, share = Report(), weather.seed, weather.spoilt_share
    dice = {name: Dice(f"{seed}/{name}", share) for name in ("Slack", "Discord")}
    dice["model"] = Dice(f"{seed}/model", 2 * share, tuple(MODEL_FAULTS))
    with (
        ModelStandIn(delay=0.2) as model,
        SlackVenue(dice["Slack"], weather.hang_seconds, weather.socket_mode) as slack,
        # Where Redis fails, a typed vote may rightly be refused.
        DiscordVenue(
            dice["Discord"], weather.hang_seconds, typed_votes=weather.embedded
        ) as discord,
        Cluster(
            folder, model.env | slack.env | discord.env | SETTINGS, embedded=weather.embedded
        ) as cluster,
    ):
        stories = [
            Story(number, KINDS[number // 2 % len(KINDS)], (slack, discord)[number % 2], seed)
            for number in range(weather.sessions)
        ]
        model.always("*", lambda _call: MODEL_FAULTS.get(dice["model"].roll(early=True), {}))
        roles = ("run",) if weather.embedded else ("slack", "discord", "worker", "worker")
        slack.connect(cluster.launch(*roles, module=weather.module)[0])
        discord.wait_for_login()
        actions = sum(FEWEST_ACTIONS[story.kind] for story in stories)
        saboteur = Saboteur(cluster, weather, actions, report)
        with ThreadPoolExecutor(weather.at_once) as people:
            plays = [people.submit(story.play, saboteur.before_action) for story in stories]
        saboteur.finish()
        _judge(folder, cluster, dict(zip(stories, plays, strict=True)), report)
    for name, thrown in dice.items():
        report.counts.update({f"{name}: {fault}": n for fault, n in thrown.dealt.items()})
    return report


def _judge(folder, cluster, plays, report):
    dead = [process for process in cluster.processes if not process.alive]
    report.breaches += [f"{process.log.name}: it has exited" for process in dead]
    sessions = cluster.sessions_at_rest()
    for story, play in plays.items():
        try:
            play.result()
            story.check(sessions)
        except AssertionError as error:
            report.breaches.append(f"{story}: {error}")
            (folder / f"{story.word}.txt").write_text(story.evidence(sessions))
        else:
            report.counts["deleted threads" if story.kind == "doomed" else "finished"] += 1
        report.counts.update(story.counts)
    for process in cluster.processes:
        log = process.log.read_text()
        report.breaches += [f"{process.log.name}: {crash}" for crash in CRASHES if crash in log]


def _reported_storm(folder, weather):
    began = time.monotonic()
    report = storm(folder, weather)
    counts = (f"{count:>7,}  {what}" for what, count in sorted(report.counts.items()))
    print("\n".join((f"{weather}, {time.monotonic() - began:.0f} s", *counts)), flush=True)
    return [f"{folder.name}: {breach}" for breach in report.breaches]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sessions", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder for the logs and the stores")
    wanted = parser.parse_args()
    # Hangs outlast the couriers' time-outs, and some outages outlast the leases.
    harsh = partial(Weather, seed=wanted.seed, hang_seconds=17, longest_outage=14)
    few, even = wanted.sessions * 3 // 10, wanted.seed % 2 == 0
    many = wanted.sessions - few
    # Two seeds in a row try each store with each of Slack's transports.
    shared = harsh(many, rounds_of_blows=max(1, many // 35), socket_mode=even)
    alone = harsh(few, rounds_of_blows=max(1, few // 15), socket_mode=not even, embedded=True)
    folder = wanted.keep or Path(tempfile.mkdtemp(prefix="clarify-storm-"))
    # Said first, since a run may also end in an exception.
    print(f"The logs and the stores are in {folder}, and stay there if the run fails.", flush=True)
    with ThreadPoolExecutor() as aside:
        # Side by side, since a storm mostly waits.
        on_redis = aside.submit(_reported_storm, folder / "redis", shared)
        breaches = _reported_storm(folder / "embedded", alone)
        drill = kill_a_busy_worker(folder / "drill", slow_seconds=45)
        breaches += on_redis.result()
    print(f"A live call of 45 s was made {drill.calls_while_alive} time(s).")
    print(f"After SIGKILL, it resumed in {drill.call_resumed_after:.1f} s,", end=" ")
    print(f"and a post in {drill.post_resumed_after:.1f} s.")
    if drill.calls_while_alive != 1:
        breaches.append("a live call was repeated")
    if max(drill.call_resumed_after, drill.post_resumed_after) > RESUME_SECONDS:
        breaches.append(f"work took over {RESUME_SECONDS} s to resume")
    print("\n".join(breaches) or "Every invariant held.")
    if breaches:
        raise SystemExit(f"See {folder}. Each failed session has a text file beside the logs.")
    if not wanted.keep:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
