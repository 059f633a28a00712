"""Binding a channel's project, and announcing each change to a channel once."""

import logging
import time
from contextlib import suppress
from functools import partial

from core.base.limits import DOCUMENT_CHARS, InputError
from core.base.people import Place
from core.cards.parts import ROOT, note, spans
from core.channels.commands import binding_lines, merged
from core.context.documents import read_text, suffix_of
from core.context.secrecy import is_secret, redact
from core.locales import _, speaking
from core.state.channel import Binding, Change, Channel
from core.state.options import DAY
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.base.retries import patiently
from workers.delivery.base import Address
from workers.jobs.attachments import bytes_of
from workers.jobs.audience import objection
from workers.jobs.gather import cache_of
from workers.runtime import Runtime
from workers.sources.bound import read_bound
from workers.sources.parsing import read_document
from workers.store import backoff, changes

READINGS = 3
"""Reading that keeps crashing is given up after so many tries, so that the channel still hears."""

log = logging.getLogger(__name__)


def work_on_channel(runtime: Runtime, ref: str) -> None:
    store, place = runtime.store, Channel.place_in(ref)
    assert place is not None
    with store.hold(ref, "changes", partial(changes.queue, store, place)) as held:
        for change in store.stored_channel(place).changes.values() if held else ():
            if change.due <= time.time():
                with speaking(change.language):
                    _Attempt(runtime, place, change).run()


class _Attempt:
    def __init__(self, runtime: Runtime, place: Place, change: Change) -> None:
        self._runtime, self._place, self._change = runtime, place, change

    def run(self) -> None:
        # The next try is booked first, so that a crash needs no handling.
        tries, now = self._change.tries + 1, time.time()
        self._save(tries=tries, due=now + backoff.pause(now - self._change.at, backoff.BLOCKED_GAP))
        if self._change.binding:
            self._bind(self._change.binding)
        if self._announce() or now > self._change.at + DAY:
            self._runtime.store.change_channel(
                self._place, lambda channel: channel.changes.pop(self._change.id, None)
            )

    def _save(self, bound: Binding | None = None, /, **fields: object) -> None:
        self._change = change = self._change.but(**fields)

        def save(channel: Channel) -> None:
            channel.changes[change.id] = change
            if bound:
                channel.binding = merged(channel.binding, bound)

        self._runtime.store.change_channel(self._place, save)

    def _bind(self, binding: Binding) -> None:
        asker = _("Asked by {name}.", name=self._change.by)
        try:
            files, warnings = self._files()
        except (InputError, TryLaterError, UndeliverableError) as error:
            failure = (f"⚠ {error}", _("The channel's project is as it was."), asker)
            self._save(binding=None, news=failure)
            return
        binding = binding.but(files=files)
        whole = merged(self._runtime.store.channel(self._place).binding, binding)
        news = [_("This channel's project is set.") + f" {asker}", *binding_lines(whole)]
        self._save(binding, binding=None, news=(*news, *warnings), with_stack=True)

    def _files(self) -> tuple[dict[str, str], list[str]]:
        if self._change.attachments and self._change.tries > READINGS:
            raise InputError(_("A fault of mine kept me from handling that."))
        files: dict[str, str] = {}
        warnings: list[str] = []
        for file in self._change.attachments:
            if is_secret(file.name):
                raise InputError(
                    _("{name} looks as if it holds secrets, so I will not keep it.", name=file.name)
                )
            data = patiently(partial(bytes_of, self._runtime, self._place, file))
            if suffix_of(file.name) in (".docx", ".pdf", ".xlsx"):
                document = read_document(file.name, data, self._change.language)
                text = document.text
                warnings += (f"⚠ {warning}" for warning in document.warnings)
            else:
                text = read_text(file.name, data)
            if sum(map(len, files.values())) + len(text) > DOCUMENT_CHARS:
                raise InputError(
                    _("A project's files hold at most {limit:,} characters.", limit=DOCUMENT_CHARS)
                )
            files[file.name] = redact(text)
        return files, warnings

    def _announce(self) -> bool:
        """Returns whether there is no need to try again."""
        runtime, place, change = self._runtime, self._place, self._change
        lines = list(change.news)
        if change.with_stack and change.tries <= READINGS:
            binding = runtime.store.channel(place).binding
            barred = binding.repository and objection(runtime, place)
            if binding.repository and not barred:
                lines.append(_("Everyone in this channel will see questions drawn from its code."))
            project = read_bound(binding, "", runtime.settings, cache_of(runtime), barred)
            lines += (*project.stack, *(f"⚠ {warning}" for warning in project.warnings))
        card = note(*map(spans, lines)).but(key=ROOT, revision=1)
        # Given no thread, Discord's courier would open one. There, a channel can stand for it.
        thread = change.thread or (place.channel if place.platform == "discord" else "")
        address = Address(change.id, place, thread, title="", reply_url=change.reply_url)
        courier = runtime.courier(place.platform)
        try:
            courier.post(address, card, unsure=change.tries > 1)
        except TryLaterError as error:
            self._save(due=max(change.due, time.time() + error.delay))
            return False
        except (UndeliverableError, InputError) as error:
            log.warning("change not announced", extra={"reason": str(error)})
            if not change.told:
                with suppress(TryLaterError, UndeliverableError):
                    courier.apologise(address, f"{lines[0]} {error}")
                    self._save(told=True)
            return not isinstance(error, BlockedError)
        return True
