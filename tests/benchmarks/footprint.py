"""Redis connections and memory under load: python -m tests.benchmarks.footprint (Linux only)."""

import re
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from tests.bot.operating import CLARIFY, running
from tests.peers.slack import SlackPeer
from tests.rig import is_quiet, settings_from, wait_until
from tests.standins.model import ModelStandIn
from tests.standins.redis_server import RedisServer
from workers.store.connect import open_store
from workers.store.indexes import thread_of

SESSIONS, SENDERS, MODEL_SECONDS = 200, 16, 2


def measure(roles, folder):
    with ExitStack() as stack:
        server = stack.enter_context(RedisServer(folder))
        model = stack.enter_context(ModelStandIn(MODEL_SECONDS))
        peer = stack.enter_context(SlackPeer())
        store = stack.enter_context(closing(open_store(settings_from({"REDIS_URL": server.url}))))
        processes = {}
        for role in roles:
            (folder / role).mkdir()
            env = {"REDIS_URL": f"{server.url}?client_name={role}", "PORT": 0}
            started = running([*CLARIFY, role], model.env | peer.env | env, folder / role)
            processes[role] = stack.enter_context(started)
        listener, *_workers = [process.url() for process in processes.values()]
        peer.connect_to(listener, lambda: None)

        def report(when):
            clients = Counter(client["name"] for client in store.redis.client_list())
            for role, process in processes.items():
                status = Path(f"/proc/{process.popen.pid}/status").read_text()
                peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
                print(f"{role:7}{when:8}{clients[role]:4} connections {peak:5.0f} MiB at peak")

        def send(payloads):
            with ThreadPoolExecutor(SENDERS) as senders:
                list(senders.map(peer.deliver, payloads))
            wait_until(lambda: is_quiet(store), "the workers", patience=600)

        report("idle")
        people = (peer.person(f"person{number}") for number in range(SESSIONS))
        send([peer.payloads.command(peer.channel, it.id, f"add report {it.id}") for it in people])
        answers = (
            peer.payloads.message(peer.channel, session.decider, "accept", thread_of(session))
            for session in map(store.load, store.sessions())
        )
        send([event for _message, events in answers for event in events])
        report("loaded")
        finished = sum(store.load(ref).status == "finished" for ref in store.sessions())
        held = sum(store.redis.memory_usage(key, 0) or 0 for key in store.redis.scan_iter())
        print(f"{finished} finished sessions, {held / SESSIONS / 1024:.0f} KiB of Redis each\n")


if __name__ == "__main__":
    for roles in (("slack", "worker"), ("run",)):
        with tempfile.TemporaryDirectory() as scratch:
            measure(roles, Path(scratch))
