"""The functions that RQ's jobs name. They take ids, and find the rest in the store."""

from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cache

from rq import get_current_job

from core.base.limits import InputError
from workers import inbox
from workers.base.settings import load_settings
from workers.jobs import asking, effects, think
from workers.jobs import post as posting
from workers.jobs.channel import work_on_channel
from workers.jobs.upkeep import Upkeep
from workers.runtime import Runtime
from workers.store.connect import open_store

RUNTIME = ContextVar[Runtime]("runtime")
"""Set by our worker classes. Under any other, the first job opens one from the environment."""
_UNTIL_EXIT = ExitStack()


def _task(work: Callable[..., None]) -> Callable[..., None]:
    return lambda *ids: work(RUNTIME.get(None) or _kept_up(), *ids)


advance = _task(inbox.advance)
effect = _task(effects.run_effect)
post = _task(posting.post)
guess = _task(think.think_ahead)
channel = _task(work_on_channel)
answer = _task(asking.answer)


def open_runtime() -> Runtime:
    settings = load_settings()
    if settings.redis_url is None:
        raise InputError("`rq worker` needs REDIS_URL, as well as the bot's other settings.")
    return Runtime(settings, open_store(settings))


@cache
def _kept_up() -> Runtime:
    runtime, job = open_runtime(), get_current_job()
    _UNTIL_EXIT.enter_context(Upkeep(runtime, str(job and job.worker_name)).running())
    return runtime
