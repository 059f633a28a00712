"""A store with no pool, whose jobs a test runs by hand, and a courier that only takes notes."""

import itertools
import json
import time
from collections import defaultdict, deque
from contextlib import closing, contextmanager
from contextvars import copy_context

from rq import Queue

from bot.desk.front import Desk
from bot.desk.origin import Message, Origin
from core.base.people import Person, Place
from core.cards.parts import Receipt
from core.state.events import Said
from tests.rig import settings_from
from tests.standins.model import ModelStandIn
from workers import inbox
from workers.jobs.tasks import RUNTIME
from workers.runtime import Runtime
from workers.store import keys
from workers.store.connect import open_store

PLACE = Place(platform="slack", workspace="T1", channel="C1")
REQUEST = "add notifications for failed payments"
QUEUES = ("fold", "fetch", "repository", "handoff", "think", "post-slack")
_SERIAL = itertools.count()


class Courier:
    """`faults` holds, for each method, what its next calls raise or run first; None is neither."""

    def __init__(self):
        self.signs = []
        self.faults = defaultdict(deque)
        self.tries, self.posts, self.edits, self.apologies = [], [], [], []

    def post(self, address, card, *, unsure):
        self.tries.append((card.key, unsure))
        self._suffer("post")
        self.posts.append(card)
        return Receipt(revision=card.revision, thread=address.session)

    def edit(self, address, card, posted):
        self._suffer("edit")
        self.edits.append(card)
        return posted.but(revision=card.revision)

    def show_working(self, address, *, working):
        self._suffer("show_working")
        self.signs.append(working)

    def apologise(self, address, text):
        self._suffer("apologise")
        self.apologies.append(text)

    def posted_result(self, address, key):
        return None

    def missed(self, session, thread):
        return []

    def has_outsiders(self, place):
        return False

    def close(self):
        pass

    def _suffer(self, method):
        fault = self.faults[method].popleft() if self.faults[method] else None
        if isinstance(fault, Exception):
            raise fault
        if fault:
            fault()


class Workshop:
    def __init__(self, runtime, model):
        self.runtime, self.model, self.store = runtime, model, runtime.store
        self.redis, self.courier = runtime.store.redis, Courier()
        runtime.courier = lambda platform: self.courier

    @property
    def session(self):
        return self.store.load(self.ref)

    def start(self, text=REQUEST):
        known = set(self.store.sessions())
        ann = Person(id="ann", name="ann")
        origin = Origin(PLACE, ann, f"start-{next(_SERIAL)}", time.time())
        assert Desk(self.runtime).command(origin, Message(text)) is None
        (self.ref,) = set(self.store.sessions()) - known

    def said(self, text, by="ann"):
        return Said(person=Person(id=by, name=by), text=text, at=time.time())

    def say(self, text, by="ann", event_id=""):
        return inbox.submit(self.runtime, self.ref, self.said(text, by), event_id)

    def fold(self):
        inbox.advance(self.runtime, self.ref)

    def take(self, *names):
        """The next job, taken off its queue and ready to call; or None."""
        queues = [self.store.queues[name] for name in (*names, "none")]
        taken = Queue.dequeue_any(queues, None, connection=self.redis, serializer="json")
        if not taken:
            return None
        job = taken[0]
        self.redis.delete(job.key)
        context = copy_context()
        context.run(RUNTIME.set, self.runtime)
        return lambda: context.run(job.func, *job.args)

    def work(self, *names):
        for _ in range(100):
            if not (job := self.take(*names or (*QUEUES, *self.store.queues.for_webhooks()))):
                return
            job()
        raise AssertionError("The jobs keep queueing each other.")

    def waiting(self, name):
        return self.store.queues[name].count

    def due_in(self):
        due = self.redis.zscore(self.store.due, self.ref)
        return None if due is None else due - time.time()

    def end_pauses(self):
        self.redis.delete(*(keys.session(self.ref, f"pause:{w}") for w in ("posts", "edits")))

    def counted(self, name, **labels):
        fields = ((json.loads(k), float(v)) for k, v in self.redis.hgetall(keys.METRICS).items())
        return sum(n for (what, has), n in fields if what == name and labels.items() <= has.items())


@contextmanager
def open_workshop(folder, env):
    with ModelStandIn() as model:
        base = {"CLARIFY_DATA_DIR": folder, "SLACK_BOT_TOKEN": "xoxb-unused", "CLARIFY_THREADS": 2}
        settings = settings_from(base | model.env | env)
        with closing(Runtime(settings, open_store(settings))) as runtime:
            yield Workshop(runtime, model)
