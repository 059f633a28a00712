"""Handing a question about past decisions to a worker."""

import time

from bot.desk.origin import Message, Origin
from bot.desk.starting import id_of, prepare
from core.base.limits import InputError
from core.channels.questions import Inquiry, kind_of
from core.locales import _, language_of
from core.parsing.flags import Invocation
from core.state.options import HOUR
from workers.runtime import Runtime
from workers.sources.issues import issues_in
from workers.store import inquiries

QUESTIONS_PER_START = 4


def takes(runtime: Runtime, origin: Origin, message: Message, asked: Invocation) -> bool:
    """Whether this goes to the record rather than to a new session."""
    more = asked != Invocation(text=asked.text) or message.attachments or message.forwarded
    kind = kind_of(asked.text)
    if more or kind == "request" or origin.place.platform == "terminal":
        return False
    if kind == "record":
        submit(runtime, origin, inquiry(runtime, origin, asked.text))
        return True
    may_answer = origin.direct or runtime.store.search(origin.place, asked.text, 1)
    if not may_answer or issues_in(asked.text, runtime.settings):
        return False
    # Without copies of decisions, which `forget` would not reach here.
    otherwise = prepare(runtime, origin, message, asked).but(earlier=())
    submit(runtime, origin, inquiry(runtime, origin, asked.text).but(otherwise=otherwise))
    return True


def inquiry(runtime: Runtime, origin: Origin, text: str) -> Inquiry:
    return Inquiry(
        place=origin.place,
        person=origin.person,
        text=text,
        language=runtime.store.channel(origin.place).defaults.language or language_of(text),
        at=time.time(),
        thread=origin.thread,
        direct=origin.direct,
        reply_url=origin.reply_url,
    )


def submit(runtime: Runtime, origin: Origin, asked: Inquiry) -> None:
    store, scope = runtime.store, origin.place.scope
    ref = inquiries.ref_of(scope, id_of(origin))
    if store.has_seen(ref, origin.event_id):
        return
    limit = QUESTIONS_PER_START * runtime.settings.clarify_sessions_per_hour
    if not store.spend(scope, f"questions:{origin.person.id}", limit=limit, window=HOUR):
        raise InputError(
            _("You can ask {limit} questions an hour. Please try again later.", limit=limit)
        )
    inquiries.submit(store, ref, asked, origin.event_id)
