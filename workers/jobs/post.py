"""Delivering a session's cards: new ones in order and once, edits merged."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from core.cards import ROOT, Card, Receipt, note, spans
from core.events import Unreachable
from core.limits import InputError
from core.locales import _, speaking
from core.session import Session
from workers import inbox
from workers.delivery.base import Address, TryLaterError, UndeliverableError
from workers.metrics import Tallies
from workers.runtime import Runtime
from workers.store import keys
from workers.store.indexes import thread_of
from workers.store.queues import Errand

EDIT_GAP = 1.2
"""Seconds between edits of one card. Slack allows about fifty edits a minute."""
LONGEST_BACKOFF = 30
APOLOGY_TRIES = 5
CRASHES_BORNE = 3

log = logging.getLogger(__name__)


def post(runtime: Runtime, ref: str, platform: str) -> None:
    store = runtime.store
    again = partial(store.queues.add, Errand(f"post-{platform}", "post", (ref, platform)))
    with store.leases.hold(keys.lease(ref, "post"), again) as held:
        session = store.load(ref) if held else None
        if session is None or session.unreachable:
            return
        with speaking(session.language):
            _Delivery(runtime, session).run()
    if session.status == "closed" and not session.undelivered():
        inbox.fold(runtime, ref)


class _Delivery:
    def __init__(self, runtime: Runtime, session: Session) -> None:
        self._runtime, self._session, self._store = runtime, session, runtime.store
        self._courier = runtime.courier(session.place.platform)

    @property
    def _address(self) -> Address:
        session = self._session
        return Address(
            session=session.id,
            place=session.place,
            thread=thread_of(session),
            title=session.title,
            direct=session.direct,
            reply_url=session.reply_url,
        )

    def run(self) -> None:
        session = self._session
        new = [card for card in session.undelivered() if card.key not in session.receipts]
        if new and not self._paused("posts"):
            for card in new:
                if not self._post(card):
                    break
            if self._store.leases.is_wanted(keys.lease(session.ref, "post")):
                # This job will run again at once, and a new card matters more than an edit.
                return
        changed = [card for card in session.undelivered() if card.key in session.receipts]
        if changed and not self._paused("edits"):
            for card in changed:
                if not self._edit(card):
                    break

    def _post(self, card: Card) -> bool:
        session = self._session
        tries = self._store.attempt(session.ref, card.key)
        try:
            receipt = self._post_or_explain(card, unsure=tries > 0)
        except TryLaterError as error:
            self._pause("posts", max(error.delay, min(0.25 * 2 ** min(tries, 8), LONGEST_BACKOFF)))
            return False
        except (UndeliverableError, InputError) as error:
            self._give_up(card, str(error))
            return False
        self._store.add_receipt(session, card.key, receipt)
        asks = session.round and session.round.sheets[-1].key == card.key
        if session.last_actor and (asks or card.files):
            tallies = Tallies()
            tallies.time_turn(time.time() - session.active_at)
            tallies.save(self._store.redis)
        return True

    def _give_up(self, card: Card, cause: str) -> None:
        """The starter hears why first, since nothing more is sent for an unreachable session."""
        session = self._session
        log.warning("undeliverable", extra={"session": session.id})
        try:
            self._courier.apologise(self._address, cause)
        except TryLaterError as error:
            if self._store.attempt(session.ref, f"apology:{card.key}") + 1 < APOLOGY_TRIES:
                self._pause("posts", error.delay)
                return
        except UndeliverableError:
            log.warning("starter not reached", extra={"session": session.id})
        inbox.submit(self._runtime, session.ref, Unreachable(cause=cause))

    def _post_or_explain(self, card: Card, *, unsure: bool) -> Receipt:
        """If only this card is refused, as by a content filter, the thread hears of it."""
        try:
            with self._crashes_sorted(card):
                return self._courier.post(self._address, card, unsure=unsure)
        except UndeliverableError as error:
            if card.only_for:
                return Receipt(revision=card.revision)
            if card.key == ROOT:
                raise
            apology = note(spans(_("I could not post a message here. {why}", why=error)))
            stand_in = apology.but(key=card.key, revision=card.revision)
            return self._courier.post(self._address, stand_in, unsure=unsure)

    def _edit(self, card: Card) -> bool:
        session = self._session
        posted = session.receipts[card.key]
        if (wait := posted.edited_at + EDIT_GAP - time.time()) > 0:
            self._store.wake(session.ref, wait)
            return True
        try:
            with self._crashes_sorted(card):
                receipt = self._courier.edit(self._address, card, posted)
        except TryLaterError as error:
            self._pause("edits", error.delay)
            return False
        except (UndeliverableError, InputError):
            receipt = posted.but(revision=card.revision)
        self._store.add_receipt(session, card.key, receipt.but(edited_at=time.time()))
        return True

    @contextmanager
    def _crashes_sorted(self, card: Card) -> Iterator[None]:
        """A card that the courier keeps crashing on must not hold up the thread for ever."""
        try:
            yield
        except (TryLaterError, UndeliverableError, InputError):
            raise
        except Exception:
            session = self._session
            log.exception("courier crashed", extra={"session": session.id})
            if self._store.attempt(session.ref, f"crash:{card.key}") + 1 < CRASHES_BORNE:
                raise TryLaterError("The courier crashed.", 0.25) from None
            raise UndeliverableError(_("A fault of mine kept me from handling that.")) from None

    def _pause(self, what: str, seconds: float) -> None:
        ref = self._session.ref
        log.info("platform busy", extra={"session": self._session.id, "seconds": seconds})
        self._store.redis.set(keys.session(ref, f"pause:{what}"), 1, px=int(seconds * 1000) + 1)
        self._store.wake(ref, seconds)

    def _paused(self, what: str) -> bool:
        ref = self._session.ref
        left = self._store.redis.pttl(keys.session(ref, f"pause:{what}"))
        if left > 0:
            self._store.wake(ref, left / 1000)
        return left > 0
