"""Turning a request into a session."""

from bot.desk.origin import Message, Origin
from bot.desk.tickets import with_tickets
from core.base import refs
from core.base.limits import ATTACHMENT_BYTES, ATTACHMENTS, TEXT_CHARS, VOTERS, InputError
from core.base.people import Attachment
from core.base.refs import digest
from core.base.words import normalise
from core.channels.destinations import PULL_REQUEST, pull_request_in
from core.context.formats import too_large
from core.flows.brainstorm.earlier import binding
from core.flows.brainstorm.topic import read_request
from core.locales import _
from core.parsing.flags import Invocation
from core.state.channel import Channel
from core.state.effects import Gather
from core.state.events import Started
from core.state.options import DAY, GITHUB, Destination, Options
from core.state.permissions import ALLOWED, outside_a_session
from workers.base.settings import Settings
from workers.runtime import Runtime

SESSION_ID_CHARS = 12


def check_limits(message: Message) -> None:
    if (length := len(message.text) + len(message.forwarded)) > TEXT_CHARS:
        raise InputError(
            _(
                "That is {length:,} characters long; the limit is {limit:,}. Nothing was saved.",
                length=length,
                limit=TEXT_CHARS,
            )
        )


def check_files(files: tuple[Attachment, ...]) -> None:
    if len(files) > ATTACHMENTS:
        raise InputError(_("A session takes at most {limit} files.", limit=ATTACHMENTS))
    for file in files:
        if file.size > ATTACHMENT_BYTES:
            raise too_large(file.name)


def may_use_the_project(origin: Origin) -> bool:
    return bool(outside_a_session(guest=origin.guest) & ALLOWED["use the project"])


def operator_options(settings: Settings, channel: Channel) -> Options:
    destinations = [
        Destination(name=h.name, description=h.description) for h in settings.clarify_webhooks
    ]
    if repository := channel.binding.repository:
        about = _("An issue in {repository}.", repository=repository)
        destinations.append(Destination(name=GITHUB, description=about, repository=repository))
        if all(to.name != PULL_REQUEST for to in destinations):
            destinations.append(pull_request_in(repository))
    return Options(
        threshold=settings.clarify_threshold,
        idle_limit=settings.clarify_idle_days * DAY,
        small_model=settings.small_model,
        web_search=settings.clarify_web_search,
        next_step=settings.clarify_next_step,
        quickfix_step=settings.clarify_quickfix_step,
        destinations=tuple(destinations),
    )


def id_of(origin: Origin) -> str:
    return digest(origin.place.key, origin.event_id)[:SESSION_ID_CHARS]


def prepare(
    runtime: Runtime, origin: Origin, message: Message, asked: Invocation, *, folder: str = ""
) -> Started:
    """Everything that the store knows about the request. What takes longer is left to a worker."""
    check_files(message.attachments)
    if len(asked.participants) > VOTERS:
        raise InputError(_("A session takes at most {limit:,} voters.", limit=VOTERS))
    channel = runtime.store.channel(origin.place)
    research = research_file(asked.research, message.attachments)
    reading = Gather(
        attachments=tuple(file for file in message.attachments if file != research),
        research=research,
        conversation=message.conversation,
        folder=folder,
        bound_project=any(
            (channel.binding.description, channel.binding.repository, channel.binding.files)
        ),
    )
    options = asked.options(operator_options(runtime.settings, channel), channel.defaults)
    options = options.but(time_zone=origin.time_zone)
    if not may_use_the_project(origin):
        options = options.but(destinations=())
        reading = reading.but(for_guest=reading.bound_project)
    before = runtime.store.in_thread(origin.place, origin.thread) if origin.thread else None
    guidance = (
        runtime.store.guidance(origin.place, read_request(asked.text).slug)
        if options.mode == "brainstorm"
        else ()
    )
    started = Started(
        session=id_of(origin),
        place=origin.place,
        person=origin.person,
        text=asked.text,
        options=options,
        thread=origin.thread,
        follows=refs.id_of(before) if before and refs.id_of(before) != id_of(origin) else "",
        direct=origin.direct,
        reply_url=origin.reply_url,
        participants=asked.participants,
        capabilities=channel.binding.capabilities,
        glossary=tuple(channel.glossary),
        earlier=binding(runtime.store.recall(origin.place, asked.text), guidance),
        guidance=guidance,
        gather=reading if reading != Gather() else None,
    )
    return with_tickets(started, runtime.settings, guest=not may_use_the_project(origin))


def research_file(name: str, files: tuple[Attachment, ...]) -> Attachment | None:
    """A name stands for an attachment, never for a path. Without a handle it earns a warning."""
    if not name:
        return None
    named = [file for file in files if normalise(file.name) == normalise(name)]
    only_json = [file for file in files if file.name.lower().endswith(".json")]
    return next(iter(named or only_json), Attachment(name=name, size=0, handle=""))
