"""One session in the storm: what its people do, and what must be true of it afterwards."""

import random
import time
from collections import Counter
from datetime import UTC, datetime
from itertools import groupby

from tests.faults.cluster import PATIENCE

OPTIONS = {
    1: {"a": "Staff", "b": "Beta", "c": "All"},
    2: {"a": "Postgres", "b": "Redis", "c": "Files"},
    3: {"a": "At once", "b": "Hourly", "c": "Daily"},
}
FEWEST_ACTIONS = {"solo": 4, "team": 7, "doomed": 1}


class Story:
    """People repeat what was not acknowledged, and never what was.

    A `solo` session has one person, a `team` session two voters, and a `doomed` one's thread is
    deleted just as the bot first posts in it. Any sooner, and a bot that had lost the reply to
    its opening message would rightly post that again. Any later, and it might have nothing to say.
    """

    def __init__(self, number, kind, venue, seed):
        self.kind, self.venue, self.word = kind, venue, f"ledger{number}x"
        self.counts = Counter()
        self._diary = []
        self._chance = chance = random.Random(f"{seed}/{number}")
        self._starter = f"ann{number}"
        self._voters = [self._starter, f"bob{number}"] if kind == "team" else [self._starter]
        self._room = venue.room(self._voters)
        self._picks = {question: chance.choice("abc") for question in OPTIONS}

    def __str__(self):
        return f"{self.word} ({self.kind}, {self.venue.name})"

    def play(self, before_each_action):
        venue, room, self._announce = self.venue, self._room, before_each_action
        flags = "".join(f"--with @{name} " for name in self._voters[1:])
        request = f"{flags}add {self.word} notifications for failed payments"
        self._announce()
        command = venue.command(room, self._starter, request)
        if self.kind == "doomed":
            venue.doom(room)
            self._until(lambda: self._deliver(command) or self._heard_why(), "the start")
            self._until(self._heard_why, "word why")
            return
        self._until(lambda: self._deliver(command) or venue.find_thread(room), "the start")
        self._until(lambda: venue.find_thread(room), "the thread")
        self._until(lambda: venue.offers(room, "3a") or self._retry(), "the questions")
        answers = [(by, question) for by in self._voters for question in OPTIONS]
        self._chance.shuffle(answers)
        self._change_of_mind(*answers[0])
        for by, question in answers[1:]:
            self._answer(by, question)
        self._until(lambda: venue.artifact(room) or self._retry(), "the artifact")

    def check(self, sessions):
        """`sessions` are all that are stored, once the workers have come to rest."""
        venue, room = self.venue, self._room
        ours = self._among(sessions)
        if self.kind == "doomed":
            assert [bool(session.unreachable) for session in ours] in ([], [True]), "not given up"
            return
        assert [session.status for session in ours] == ["finished"], "not one finished session"
        decisions = venue.artifact(room)["data"]["decisions"]
        wanted = [OPTIONS[question][letter] for question, letter in self._picks.items()]
        chosen = [made["choice"] for made in decisions]
        assert chosen == wanted, f"an answer was lost: {chosen}, not {wanted}"
        for made in decisions if self.kind == "team" else ():
            votes = sorted((vote["person"], vote["choice"]) for vote in made["votes"])
            assert votes == [(name, made["choice"]) for name in self._voters], "a vote was lost"

        parts = venue.parts(room, ours[0])
        assert len(set(parts)) == len(parts), f"something was posted twice: {parts}"
        public = [card.key for card in ours[0].cards.values() if not card.only_for]
        shown = [key for key, _parts in groupby(key for key, _part in parts) if key in public]
        assert shown == public, f"cards are missing or out of order: {shown}"
        self.counts["messages"] = len(parts)

    def evidence(self, sessions):
        """What its people did, with times as in the logs, and then what is stored of it."""
        documents = (each.model_dump_json(indent=1) for each in self._among(sessions))
        return "\n".join((*self._diary, *documents))

    def _among(self, sessions):
        channel = self.venue.channel_of(self._room)
        return [each for each in sessions if each.place.channel == channel]

    def _note(self, what):
        self._diary.append(f"{datetime.now(UTC):%FT%T.%fZ} {what}")

    def _heard_why(self):
        return any("deleted" in text for text in self.venue.told(self._room, self._starter))

    def _change_of_mind(self, by, question):
        """The first thought arrives after the second."""
        other = self._chance.choice(sorted({*"abc"} - {self._picks[question]}))
        stale = self._action(by, f"{question}{other}")
        self._answer(by, question)
        self._deliver(stale)
        self.counts["reordered events"] += 1

    def _answer(self, by, question):
        def acknowledged():
            if self.venue.artifact(self._room):
                return True
            saved = self._deliver(self._action(by, f"{question}{self._picks[question]}"))
            self.counts["acknowledged answers" if saved else "unacknowledged answers"] += 1
            return saved or self._retry()

        self._announce()
        self._until(acknowledged, f"{by}'s answer to {question}")

    def _action(self, by, says):
        clicks = self._chance.random() < 0.5 or (self.kind == "team" and not self.venue.typed_votes)
        click = clicks and self.venue.click(self._room, by, says)
        self._note(f"{by} {'clicks' if click else 'types'} {says}")
        return click or self.venue.typed(self._room, by, says)

    def _deliver(self, action):
        copies = self._chance.choice((1, 1, 2))
        self.counts["duplicated events"] += copies - 1
        self._note(f"delivering {copies} of {action.by}'s action")
        acknowledged = self.venue.deliver(action, copies)
        self._note("acknowledged" if acknowledged else "not acknowledged")
        return acknowledged

    def _retry(self):
        if self.venue.offers(self._room, "retry"):
            self.counts["presses of Retry"] += 1
            if click := self.venue.click(self._room, self._starter, "retry"):
                self._deliver(click)
            time.sleep(2)

    def _until(self, condition, what):
        deadline = time.monotonic() + 2 * PATIENCE
        self._note(f"waiting for {what}")
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            time.sleep(0.3)
