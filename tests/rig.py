"""A whole Clarify in this process: desk, store and workers, against the stand-in model."""

import time
from contextlib import ExitStack

from bot.desk.front import Desk
from tests.standins.model import ModelStandIn
from workers.base.settings import Settings
from workers.pool import Pool
from workers.runtime import Runtime
from workers.store import keys
from workers.store.connect import open_store

PATIENCE = 30


def settings_from(env):
    """Settings from `env` alone, whatever the machine's environment holds."""
    defaults = {
        name: field.get_default(call_default_factory=True)
        for name, field in Settings.model_fields.items()
    }
    return Settings.model_validate(defaults | {name.lower(): value for name, value in env.items()})


def wait_until(condition, what="the condition", patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.01)
    return result


def is_quiet(store):
    """Nothing is under way: every session waits for people, or for a timer."""
    changes = (each for place in store.channels() for each in store.channel(place).changes.values())
    if any(not change.told for change in changes):
        return False
    if store.redis.keys("clarify:*:inquiry"):
        return False
    unreadable = set()
    for ref in store.sessions():
        unfolded = store.redis.exists(keys.session(ref, "inbox"))
        if (session := store.readable(ref)) is None:
            unreadable.add(keys.session(ref, "inbox").encode())
            continue
        if unfolded:
            return False
        blocked = session.unreachable or store.redis.exists(keys.session(ref, "blocked"))
        posts = session.undelivered() and not blocked
        if (
            session.pending
            or session.status == "closed"
            or (posts and session.place.platform != "terminal")
        ):
            return False
    return set(store.redis.keys("clarify:*:session:*:inbox")) <= unreadable


class Rig:
    """`env` is settings by their variables' names. Without REDIS_URL the store is embedded."""

    def __init__(self, data_dir, env=None, *, model=None, crew=None):
        self._stack, self._crew = ExitStack(), crew
        self.model = model or self._stack.enter_context(ModelStandIn())
        base = {"CLARIFY_DATA_DIR": data_dir, "CLARIFY_THREADS": 3, "CLARIFY_THINK_AHEAD": False}
        self.settings = settings_from(base | self.model.env | (env or {}))

    def __enter__(self):
        self.store = open_store(self.settings)
        self.runtime = Runtime(self.settings, self.store)
        self._stack.callback(self.runtime.close)
        self.desk = Desk(self.runtime)
        self._stack.enter_context(Pool(self.runtime, self._crew)).grace = 2
        return self

    def __exit__(self, *_exception):
        self._stack.close()

    def settle(self):
        # Twice, because one session's work may be an event for another.
        wait_until(lambda: is_quiet(self.store) and is_quiet(self.store), "the workers")

    def sessions(self):
        found = filter(None, map(self.store.readable, self.store.sessions()))
        return sorted(found, key=lambda session: session.started_at)

    @property
    def session(self):
        """The newest session."""
        return self.sessions()[-1]
