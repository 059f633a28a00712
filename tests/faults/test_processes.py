"""Restarts, crowds and outages, with real processes on a real Redis."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import pairwise

import pytest

from tests.faults import hasty
from tests.faults.cluster import PATIENCE, Cluster
from tests.peers.slack import SlackPeer
from tests.rig import Rig, settings_from, wait_until
from tests.standins.model import ModelStandIn
from tests.standins.slack_payloads import send, signed
from workers import inbox
from workers.runtime import Runtime
from workers.store import keys

REQUEST = "add notifications for failed payments"


@contextmanager
def deployed(folder, *roles, **options):
    with (
        SlackPeer() as slack,
        ModelStandIn() as model,
        Cluster(folder, slack.env | model.env, **options) as cluster,
    ):
        bot, *_others = cluster.launch(*roles, module=hasty.__name__)
        slack.connect_to(bot.url, cluster.settle)
        yield slack, cluster


@contextmanager
def all_killed(cluster):
    assert {process.stop() for process in cluster.processes} == {-signal.SIGKILL}
    yield
    for process in cluster.processes:
        process.start()
    for process in cluster.processes:
        process.wait_until_ready()


def pass_time(store, session, seconds):
    """Move its timers back, and the moment at which it was already due by just as much."""
    inbox.advance(Runtime(settings_from({}), store), session.ref)
    session = store.load(session.ref)
    session.round.deadline -= seconds
    session.round.notified = {who: at - seconds for who, at in session.round.notified.items()}
    store.redis.set(keys.session(session.ref, "document"), session.model_dump_json())
    store.redis.zadd(store.due, {session.ref: -seconds}, xx=True, incr=True)


def decisions(slack):
    (artifact,) = (text for name, text in slack.files().items() if name.endswith(".json"))
    return json.loads(artifact)["data"]["decisions"]


def test_answers_buttons_and_timers_outlive_every_process_and_redis(tmp_path):
    with deployed(tmp_path, "slack", "worker") as (slack, cluster):
        slack.start(REQUEST)
        slack.say("1b")
        old_button, threads = slack.click_payload("2c"), [slack.thread]
        for deadline in ("2h", "3h"):
            slack.start(f"--with @bob @cy --deadline {deadline} {REQUEST}")
            for voter in ("ann", "bob"):
                slack.say("1b 2b 3b", by=voter)
            threads.append(slack.thread)
        with all_killed(cluster):
            cluster.redis.kill()
            cluster.redis.start()
            # Two hours pass: the first vote's deadline, and the second's reminder.
            for session in cluster.sessions():
                if session.participants:
                    pass_time(cluster.store, session, 2 * 3600)
        wait_until(lambda: "A reminder" in slack.messages()[-1], "the reminder", PATIENCE)
        slack.say("status")
        assert sorted(slack.pinged()) == ["bob", "bob", "cy", "cy", "cy"]
        slack.thread = threads[1]
        assert [made["choice"] for made in decisions(slack)] == ["Beta", "Redis", "Hourly"]

        slack.thread = threads[0]
        slack.deliver(old_button)
        slack.say("3a")
        assert [made["choice"] for made in decisions(slack)] == ["Beta", "Files", "At once"]
        assert len(set(slack.messages())) == len(slack.messages())


def test_a_thousand_people_vote_at_once_through_two_bots(tmp_path):
    with deployed(tmp_path, "slack", "slack", "worker", redis_options=()) as (slack, cluster):
        slack.start(f"--vote {REQUEST}")
        votes = {f"voter{n}": "1b" if n % 4 else "1c" for n in range(1_000)}
        clicks = [signed(slack.click_payload(says, by)) for by, says in votes.items()]
        urls = [bot.url for bot in cluster.processes[:2]] * 500
        with ThreadPoolExecutor(64) as crowd:
            replies = crowd.map(lambda url, click: send(url, *click, PATIENCE), urls, clicks)
            assert {status for status, _body in replies} == {200}
        cluster.settle()

        (session,) = cluster.sessions()
        cast = session.asked[1].ballots.values()
        assert {session.people[b.person]: f"1{b.picks[0]}" for b in cast} == votes
        assert "750" in "\n".join(slack.messages())
        card = session.receipts[session.asked[1].card].messages[0].split()[0]
        edits = [edit.at for edit in slack.slack.edits if edit.ts == card]
        assert edits
        # A floor, which a slow machine only makes easier.
        assert all(later - earlier >= 1 for earlier, later in pairwise(edits))


@pytest.mark.parametrize("outage", ["down", "full"])
def test_people_are_told_when_their_action_was_not_saved(tmp_path, outage):
    with (
        SlackPeer() as slack,
        Cluster(tmp_path, slack.env) as cluster,
        Rig(tmp_path, cluster.env) as rig,
        ExitStack() as listening,
    ):
        slack.connect(rig)
        listening.callback(slack.disconnect)
        slack.start(REQUEST)
        cluster.redis.kill() if outage == "down" else cluster.fill_redis()
        slack.connect_to(slack.url, lambda: None)
        slack.say("1b", by="ann")
        slack.click("2b", by="bob")
        slack.start("add dark mode", by="cy")
        slack.say("lunch, anyone", by="dee")
        for name in ("ann", "bob", "cy"):
            (notice,) = wait_until(lambda name=name: slack.private(name), f"a notice for {name}")
            assert "not saved" in notice
        assert slack.private("dee") == []

        cluster.redis.start() if outage == "down" else cluster.free_redis()
        slack.connect_to(slack.url, cluster.settle)
        (session,) = cluster.sessions()
        assert not any(asked.ballots for asked in session.asked.values())
        slack.say("1c 2c 3c")
        assert [made["choice"] for made in decisions(slack)] == ["All", "Files", "Daily"]
