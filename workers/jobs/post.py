"""Delivering a session's cards: new ones in order and once, edits merged."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from core.base.limits import InputError
from core.cards.parts import ROOT, Card, Receipt, note, spans
from core.locales import _, speaking
from core.state.effects import Read, Think
from core.state.events import Unreachable
from core.state.options import DAY
from core.state.session import Session
from workers import inbox
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.delivery.base import Address
from workers.monitoring.metrics import Counters
from workers.runtime import Runtime
from workers.store.backoff import Backoff, Lane
from workers.store.errors import StoreError
from workers.store.indexes import thread_of
from workers.store.queues import Job

EDIT_GAP = 1.2
"""Seconds between edits of one card. Slack allows about fifty edits a minute."""
TURN_SECONDS = 1
"""After this long, a session with more to send goes to the back of the queue."""
SIGN_SECONDS = {"slack": 100, "discord": 8}
"""How soon the sign of work is renewed. Slack shows it for two minutes, Discord for ten seconds."""
APOLOGY_TRIES = 5
CRASHES_BORNE = 3

log = logging.getLogger(__name__)


def post(runtime: Runtime, ref: str, platform: str) -> None:
    store = runtime.store
    again = partial(store.queues.add, Job(f"post-{platform}", "post", (ref, platform)))
    with store.hold(ref, "post", again) as held:
        session = store.load(ref) if held else None
        if session is None or session.unreachable:
            return
        with speaking(session.language):
            has_more = _Delivery(runtime, session).run()
    if has_more:
        again()
    elif session.status == "closed" and not session.undelivered():
        inbox.advance(runtime, ref)


class _Delivery:
    def __init__(self, runtime: Runtime, session: Session) -> None:
        self._runtime, self._session, self._store = runtime, session, runtime.store
        self._courier = runtime.courier(session.place.platform)
        self._backoff = Backoff(runtime.store, session)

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

    def run(self) -> bool:
        """Take one turn. Returns whether it ran out with cards that could go at once."""
        session, began = self._session, time.monotonic()
        due = session.undelivered()
        new = [card for card in due if card.key not in session.receipts]
        changed = [card for card in due if card.key in session.receipts]
        lanes: dict[Lane, list[Card]] = {"posts": new, "edits": changed}
        for lane, cards in lanes.items():
            if not cards or self._backoff.holds(lane):
                continue
            for card in cards:
                if not self._send(lane, card):
                    break
                if time.monotonic() - began >= TURN_SECONDS:
                    return bool(session.undelivered())
            if lane == "posts" and self._store.leases.is_wanted(session.ref, "post"):
                # This job will run again at once, and a new card matters more than an edit.
                break
        self._keep_sign(posted=bool(new))
        return False

    def _keep_sign(self, *, posted: bool) -> None:
        """While the model works, the platform's own sign says so. It is not worth a second try."""
        session, now = self._session, time.time()
        root = session.receipts.get(ROOT)
        if root is None or session.cards.keys() - session.receipts.keys():
            return
        working = any(isinstance(effect, Think | Read) for effect in session.pending.values())
        working = working and session.status != "closed"
        lasts, since = SIGN_SECONDS[session.place.platform], 0 if posted else root.signed_at
        if now - since >= lasts if working else since:
            with suppress(TryLaterError, UndeliverableError):
                self._courier.show_working(self._address, working=working)
            since = now
        signed_at = since if working else 0
        if signed_at != root.signed_at:
            # A receipt that was never edited is taken for a new post, and claims the thread.
            kept = root.but(signed_at=signed_at, edited_at=root.edited_at or 1)
            self._store.add_receipt(session, ROOT, kept)
        if working:
            self._store.wake(session.ref, signed_at + lasts - now)

    def _send(self, lane: Lane, card: Card) -> bool:
        """Returns whether the next card may follow."""
        try:
            if lane == "posts":
                self._post(card)
            elif wait := self._too_soon(card):
                self._store.wake(self._session.ref, wait)
                return True
            else:
                self._edit(card)
        except (TryLaterError, BlockedError) as error:
            self._wait(lane, error)
            return False
        except (UndeliverableError, InputError) as error:
            self._give_up(card, str(error))
            return False
        self._backoff.end(lane)
        return True

    def _wait(self, lane: Lane, error: TryLaterError | BlockedError) -> None:
        session, backoff = self._session, self._backoff
        if not backoff.extend(lane, error):
            return
        if session.status == "closed" and backoff.lasted(lane) > DAY:
            # It is kept only for its last words, and must not be kept for ever.
            inbox.submit(self._runtime, session.ref, Unreachable(cause=str(error)))
        elif not backoff.told:
            promise = _("Nothing is lost: I will keep trying, and post as soon as I can.")
            with suppress(TryLaterError, UndeliverableError):
                self._courier.apologise(self._address, f"{error} {promise}")
                backoff.note_told()

    def _post(self, card: Card) -> None:
        session = self._session
        tries = self._store.attempt(session.ref, card.key)
        receipt = self._post_or_explain(card, unsure=tries > 0)
        self._store.add_receipt(session, card.key, receipt)
        asks = session.round and session.round.sheets[-1].key == card.key
        if session.last_actor and (asks or card.files):
            counters = Counters()
            counters.time_turn(time.time() - session.active_at)
            counters.save(self._store)

    def _give_up(self, card: Card, cause: str) -> None:
        """The starter hears why first, since nothing more is sent for an unreachable session."""
        session = self._session
        log.warning("undeliverable", extra={"session": session.id})
        try:
            self._courier.apologise(self._address, cause)
        except TryLaterError as error:
            if self._store.attempt(session.ref, f"apology:{card.key}") + 1 < APOLOGY_TRIES:
                self._backoff.extend("posts", error)
                return
        except UndeliverableError:
            log.warning("starter not reached", extra={"session": session.id})
        inbox.submit(self._runtime, session.ref, Unreachable(cause=cause))

    def _post_or_explain(self, card: Card, *, unsure: bool) -> Receipt:
        """If only this card is refused, as by a content filter, the thread hears of it."""
        try:
            with self._crashes_sorted(card):
                return self._courier.post(self._address, card, unsure=unsure)
        except BlockedError:
            raise
        except UndeliverableError as error:
            if card.only_for:
                return Receipt(revision=card.revision)
            if card.key == ROOT:
                raise
            apology = note(spans(_("I could not post a message here. {why}", why=error)))
            stand_in = apology.but(key=card.key, revision=card.revision)
            return self._courier.post(self._address, stand_in, unsure=unsure)

    def _too_soon(self, card: Card) -> float:
        return max(0, self._session.receipts[card.key].edited_at + EDIT_GAP - time.time())

    def _edit(self, card: Card) -> None:
        posted = self._session.receipts[card.key]
        try:
            with self._crashes_sorted(card):
                receipt = self._courier.edit(self._address, card, posted)
        except BlockedError:
            raise
        except (UndeliverableError, InputError):
            receipt = posted.but(revision=card.revision)
        receipt = receipt.but(edited_at=time.time(), signed_at=posted.signed_at)
        self._store.add_receipt(self._session, card.key, receipt)

    @contextmanager
    def _crashes_sorted(self, card: Card) -> Iterator[None]:
        """A card that the courier keeps crashing on must not hold up the thread for ever."""
        try:
            yield
        except (TryLaterError, UndeliverableError, InputError, StoreError):
            raise
        except Exception:
            session = self._session
            log.exception("courier crashed", extra={"session": session.id})
            if self._store.attempt(session.ref, f"crash:{card.key}") + 1 < CRASHES_BORNE:
                raise TryLaterError("The courier crashed.", 0.25) from None
            raise UndeliverableError(_("A fault of mine kept me from handling that.")) from None
