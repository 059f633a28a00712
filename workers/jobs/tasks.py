"""The functions that RQ's jobs name. They take ids, and find the rest in the store."""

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


def advance(ref: str) -> None:
    inbox.advance(_runtime(), ref)


def effect(ref: str, effect_id: str) -> None:
    effects.run_effect(_runtime(), ref, effect_id)


def post(ref: str, platform: str) -> None:
    posting.post(_runtime(), ref, platform)


def guess(ref: str) -> None:
    think.think_ahead(_runtime(), ref)


def channel(ref: str) -> None:
    work_on_channel(_runtime(), ref)


def answer(ref: str) -> None:
    asking.answer(_runtime(), ref)


def open_runtime() -> Runtime:
    settings = load_settings()
    if settings.redis_url is None:
        raise InputError("`rq worker` needs REDIS_URL, as well as the bot's other settings.")
    return Runtime(settings, open_store(settings))


def _runtime() -> Runtime:
    return RUNTIME.get(None) or _kept_up()


@cache
def _kept_up() -> Runtime:
    runtime, job = open_runtime(), get_current_job()
    _UNTIL_EXIT.enter_context(Upkeep(runtime, str(job and job.worker_name)).running())
    return runtime
