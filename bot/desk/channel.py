"""The commands that concern a channel rather than a session."""

import time
from collections.abc import Callable

from bot.desk import asking, listings
from bot.desk.origin import Message, Origin
from bot.desk.starting import check_files, id_of, may_use_the_project, operator_options
from core.base.limits import InputError
from core.base.words import clip, normalise
from core.cards.parts import ROOT, Card, link, note
from core.channels import answers, commands
from core.locales import _, language_of, line
from core.parsing.flags import Invocation
from core.state.channel import Binding, Change, Channel
from core.state.events import Said
from core.state.permissions import may
from workers import inbox
from workers.jobs.budget import charge_start
from workers.runtime import Runtime
from workers.sources.github import allowed_repository
from workers.store import changes

LISTED = 10


def answer(runtime: Runtime, origin: Origin, message: Message, asked: Invocation) -> Card | None:
    store, place, text = runtime.store, origin.place, asked.text
    match asked.command:
        case "list":
            sessions = store.listed(place, "open", 2 * LISTED)
            sessions += store.listed(place, "finished", LISTED // 2)
            return listings.list_card(sessions, store.blockage)
        case "resume":
            return resume(runtime, origin)
        case "search" if text and origin.direct and place.platform != "terminal":
            # Only the platform knows the person's channels, and a listener cannot wait for it.
            asking.submit(runtime, origin, asking.inquiry(runtime, origin, text).but(search=True))
            return None
        case "search" if text:
            return answers.search_card(text, store.search(place, text, answers.FOUND))
        case "search":
            raise InputError(_("Say what to look for, like: --search refund emails"))
        case "glossary":
            changed = store.change_channel(place, lambda it: commands.edit_glossary(it, text))
            return commands.glossary_card(changed)
        case "settings":
            news = _(
                "{name} changed this channel's settings: {text}",
                name=origin.person.name,
                text=clip(text, 300),
            )
            changed = _edit(runtime, origin, lambda it: commands.edit_settings(it, text), news)
            operator = operator_options(runtime.settings, changed)
            return commands.settings_card(Invocation().options(operator, changed.defaults))
        case "project":
            return _project(runtime, origin, message, text)
    return listings.help_card()


def resume(runtime: Runtime, origin: Origin, session_id: str = "") -> Card:
    unfinished = runtime.store.listed(origin.place, "open", LISTED)
    if session_id:
        unfinished = [session for session in unfinished if session.id == session_id]
    if not unfinished:
        return note(line("There is no unfinished session here."))
    if len(unfinished) > 1:
        return listings.which_card(unfinished)
    session = unfinished[0]
    said = Said(person=origin.person, text="resume", at=origin.at, guest=origin.guest)
    if session.status == "stopped" and not may(session, said, "steer"):
        return note(
            line("Only the decider, {name}, can do that.", name=session.people[session.decider])
        )
    runtime.store.claim_thread(session)
    inbox.submit(runtime, session.ref, said, origin.event_id)
    return note(line("Resumed: {title}", title=link(session.title, session.link_to(ROOT))))


def _project(runtime: Runtime, origin: Origin, message: Message, text: str) -> Card | None:
    store, place = runtime.store, origin.place
    if not (text or message.attachments):
        return commands.project_card(store.channel(place))
    if place.platform == "terminal":
        raise InputError(
            _("In a terminal the project is a folder. Name it with: clarify chat --project FOLDER")
        )
    if not may_use_the_project(origin):
        raise InputError(_("Guests and people from other organisations cannot do that."))
    if normalise(text) in ("clear", "none", "remove"):
        news = _("{name} unbound this channel's project.", name=origin.person.name)
        return commands.project_card(_edit(runtime, origin, _unbind, news))
    check_files(message.attachments)
    binding = commands.parse_binding(text)
    if binding.repository:
        binding = binding.but(repository=allowed_repository(binding.repository, runtime.settings))
    # Files and repositories take a while, and the channel should see the change: a worker does it.
    change = _new_change(runtime, origin, text).but(
        binding=binding, attachments=message.attachments
    )
    changes.submit(store, place, change)
    return None


def _edit(runtime: Runtime, origin: Origin, edit: Callable[[Channel], None], news: str) -> Channel:
    before = runtime.store.channel(origin.place)
    edit(after := before.model_copy(deep=True))
    if after == before or origin.direct:
        return runtime.store.change_channel(origin.place, edit)
    change = _new_change(runtime, origin, news).but(news=(news,))
    return changes.submit(runtime.store, origin.place, change, edit)


def _new_change(runtime: Runtime, origin: Origin, text: str) -> Change:
    charge_start(runtime, origin.place, origin.person)
    return Change(
        id=id_of(origin),
        by=origin.person.name,
        at=time.time(),
        language=runtime.store.channel(origin.place).defaults.language or language_of(text),
        thread=origin.thread,
        reply_url=origin.reply_url,
    )


def _unbind(channel: Channel) -> None:
    channel.binding = Binding()
