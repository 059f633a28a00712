"""A worker holds a slow model call and a slow post, until it is killed."""

import threading
import time
from dataclasses import dataclass

from tests.faults.cluster import PATIENCE, Cluster
from tests.peers.slack import SlackPeer
from tests.rig import wait_until
from tests.standins.model import ModelStandIn


@dataclass(frozen=True)
class Drill:
    calls_while_alive: int
    call_resumed_after: float
    post_resumed_after: float
    messages: list[str]


def kill_a_busy_worker(folder, slow_seconds, module="bot"):
    """`slow_seconds` is long enough for a lease that was not renewed to be found lapsed."""
    killed = threading.Event()
    with (
        SlackPeer() as peer,
        ModelStandIn() as model,
        Cluster(folder, peer.env | model.env | {"CLARIFY_MODEL_TIMEOUT": 600}) as cluster,
    ):
        model.script("decisions", lambda _call: killed.wait(600) and {})
        bot, holder = cluster.launch("slack", "worker", module=module)
        peer.connect_to(bot.url, lambda: None)
        peer.start("add notifications for failed payments")
        wait_until(lambda: model.calls_to("decisions") and peer.slack.posts, "the call", PATIENCE)
        peer.follow()
        began = time.monotonic()
        (standby,) = cluster.launch("worker", module=module)
        time.sleep(max(slow_seconds / 3, began + slow_seconds - time.monotonic()))
        calls = len(model.calls_to("decisions"))

        # The other worker steps aside, so that the post goes to the one that will die.
        holding = threading.Event()
        peer.slack.chaos = lambda method: _hang_once(method, holding)
        standby.stop()
        peer.say("status")
        wait_until(holding.is_set, "the post", PATIENCE)
        posts = len(peer.slack.posts)
        holder.stop()
        died = time.perf_counter()
        killed.set()
        standby.start()

        wait_until(lambda: len(model.calls_to("decisions")) > calls, "the call again", PATIENCE)
        call_resumed_after = time.perf_counter() - died
        cluster.settle()
        return Drill(calls, call_resumed_after, peer.slack.posts[posts].at - died, peer.messages())


def _hang_once(method, holding):
    if method != "chat.postMessage" or holding.is_set():
        return None
    holding.set()
    return "hang"
