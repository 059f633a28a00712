"""Answering a question to the record, or a search that spans a person's channels."""

import logging
import time
from contextlib import suppress
from functools import partial

from core.analyses.record import MOST_PICKED, AskRecord
from core.base import refs
from core.base.limits import InputError
from core.base.people import Place
from core.base.words import clip
from core.cards.parts import ROOT, Card, note, spans
from core.channels import answers
from core.channels.memory import Logged
from core.channels.questions import Inquiry
from core.locales import _, speaking
from workers.base.errors import TryLaterError, UndeliverableError
from workers.delivery.base import Address
from workers.jobs.budget import charge, start_session
from workers.jobs.think import ask_aside
from workers.models.base import ModelError
from workers.runtime import Runtime
from workers.store import backoff, inquiries
from workers.store.errors import StoreError

CANDIDATES = 40
CHANNEL_TRIES, POST_SECONDS = 3, 7 * 60
"""Past these, the asker is told what holds the answer up, if they can be."""

log = logging.getLogger(__name__)


def answer(runtime: Runtime, ref: str) -> None:
    store = runtime.store
    with store.hold(ref, "answer") as held:
        if not held:
            return
        if asked := inquiries.load(store, ref):
            tries = store.attempt(ref, "answer")
            try:
                with speaking(asked.language):
                    _reply(runtime, ref, asked, tries)
            except TryLaterError as error:
                store.put_off(ref, backoff.pause(time.time() - asked.at, error.delay))
                return
        inquiries.finish(store, ref)


def _reply(runtime: Runtime, ref: str, asked: Inquiry, tries: int) -> None:
    place = asked.place
    # Given no thread, Discord's courier would open one. There, a channel can stand for it.
    thread = asked.thread or (place.channel if place.platform == "discord" else "")
    address = Address(refs.digest(ref), place, thread, "", asked.direct, asked.reply_url)
    try:
        card = _card(runtime, ref, asked)
    except StoreError:
        raise
    except (TryLaterError, UndeliverableError) as error:
        if isinstance(error, TryLaterError) and tries < CHANNEL_TRIES:
            raise
        why = _("I could not find out which channels you are in.")
        card = None if _start(runtime, asked) else note(spans(f"{why} {error}"))
    except Exception:
        log.exception("answer crashed")
        card = note(spans(_("A fault of mine kept me from handling that.")))
    courier = runtime.courier(place.platform)
    try:
        if card:
            courier.post(address, card.but(key=ROOT, revision=tries + 1), unsure=tries > 0)
    except (TryLaterError, UndeliverableError, InputError) as error:
        if isinstance(error, TryLaterError) and time.time() < asked.at + POST_SECONDS:
            raise
        log.warning("answer not posted", extra={"reason": str(error)})
        with suppress(TryLaterError, UndeliverableError):
            courier.apologise(address, str(error))


def _card(runtime: Runtime, ref: str, asked: Inquiry) -> Card | None:
    """None if the question has started a session instead."""
    store, places = runtime.store, _places(runtime, asked)
    if asked.search:
        return answers.search_card(asked.text, store.search_all(places, asked.text, answers.FOUND))
    if (picked := asked.picked) is None:
        found = store.search_all(places, asked.text, CANDIDATES)
        try:
            picked = _pick(runtime, asked, found) if found else ()
        except ModelError as error:
            if _start(runtime, asked):
                return None
            # Read again: one may have been forgotten while the model was being waited for.
            found = store.logged(places, [entry.name for entry in found])
            return answers.closest_card(asked, found, str(error))
        if picked is None and not asked.otherwise:
            return answers.closest_card(asked, found)
        inquiries.save(store, ref, asked.but(picked=picked or ()))
    found = store.logged(places, picked or ())
    successors = [entry.superseded_by for entry in found if entry.superseded_by]
    found += [entry for entry in store.logged(places, successors) if entry not in found]
    return None if not found and _start(runtime, asked) else answers.answer_card(asked, found)


def _places(runtime: Runtime, asked: Inquiry) -> list[Place]:
    """Never remembered: someone who has just left a channel must not see into it."""
    if not asked.direct:
        return [asked.place]
    joined = runtime.courier(asked.place.platform).channels_of(asked.place, asked.person.id)
    return list(dict.fromkeys([asked.place, *joined]))


def _pick(runtime: Runtime, asked: Inquiry, found: list[Logged]) -> tuple[str, ...] | None:
    """None if the model is too small to judge."""
    if runtime.settings.small_model:
        return None
    analysis = AskRecord(question=asked.text, candidates=tuple(map(_described, found)))
    reply = ask_aside(runtime, analysis, partial(charge, runtime, asked.place, asked.person))
    return tuple(found[number - 1].name for number in dict.fromkeys(reply.answering))[:MOST_PICKED]


def _described(entry: Logged) -> str:
    parts = {
        "For": entry.request,
        "Asked": entry.question or entry.area,
        "Chosen": entry.meaning or entry.choice,
        "Offered": "; ".join(entry.offered),
        "Rejected": "; ".join(option.label for option in entry.rejected),
        "Why": entry.reasoning,
        "Date": entry.date,
    }
    return " | ".join(f"{label}: {clip(text, 200)}" for label, text in parts.items() if text)


def _start(runtime: Runtime, asked: Inquiry) -> bool:
    if started := asked.otherwise:
        with suppress(InputError):
            earlier = runtime.store.recall(asked.place, asked.text)
            return bool(start_session(runtime, started.but(earlier=earlier), started.session))
    return False
