"""Reading what a request refers to. Whatever cannot be read is a warning."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath
from typing import TypeVar

from core.channel import Binding, Channel
from core.channel_commands import binding_lines, merged
from core.context.documents import read_document, read_text
from core.context.material import Project
from core.context.project import project_from_files
from core.context.research import read_research
from core.context.secrecy import is_secret
from core.effects import Bind, Gather
from core.events import Done, Gathered
from core.limits import ATTACHMENT_BYTES, DOCUMENT_CHARS, InputError
from core.locales import _
from core.people import Attachment, Place
from core.session import Session
from workers.delivery.base import TryLaterError, UndeliverableError
from workers.jobs.patience import patiently
from workers.runtime import Runtime
from workers.sources.folder import read_folder
from workers.sources.github import read_repository
from workers.store.decision_log import recall

T = TypeVar("T")

QUERY_CHARS = 2_000


def gather(runtime: Runtime, session: Session, wanted: Gather) -> Gathered:
    place, warnings = session.place, []

    def attempt(read: Callable[[], T], failure: str = "{cause}") -> T | None:
        try:
            return patiently(read)
        except (InputError, TryLaterError, UndeliverableError) as error:
            warnings.append(failure.replace("{cause}", str(error)))
            return None

    def read(file: Attachment, reader: Callable[[str, bytes], T]) -> Callable[[], T]:
        return lambda: reader(file.name, _bytes_of(runtime, place, file))

    documents = [attempt(read(file, read_document)) for file in wanted.attachments]
    research = conversation = None
    if wanted.research:
        going_on = "{cause} " + _("I am going on without the research.")
        research = attempt(read(wanted.research, read_research), going_on)
    if wanted.conversation:
        conversation = attempt(
            lambda: runtime.courier(place.platform).read_conversation(place, wanted.conversation),
            _("I could not read the conversation.") + " {cause}",
        )
    about = [session.request, *(document.text for document in documents if document)]
    about += [remark.text for remark in reversed(conversation or ())]
    query = "\n".join(about)[:QUERY_CHARS]
    project = attempt(lambda: _project(runtime, place, wanted, query))
    return Gathered(
        effect=wanted.id,
        project=project.but(warnings=()) if project and _says_anything(project) else None,
        documents=tuple(filter(None, documents)),
        research=research,
        conversation=tuple(conversation or ()),
        earlier=recall(runtime.store.redis, place, query) if len(about) > 1 else (),
        warnings=(*warnings, *(project.warnings if project else ())),
    )


def bind(runtime: Runtime, session: Session, wanted: Bind) -> Done:
    files = {}
    for file in wanted.attachments:
        if is_secret(file.name):
            raise InputError(
                _("{name} looks as if it holds secrets, so I will not keep it.", name=file.name)
            )
        data = patiently(partial(_bytes_of, runtime, session.place, file))
        packed = PurePath(file.name).suffix.lower() in (".docx", ".pdf")
        files[file.name] = (
            read_document(file.name, data).text if packed else read_text(file.name, data)
        )
    if sum(map(len, files.values())) > DOCUMENT_CHARS:
        raise InputError(
            _("A project's files hold at most {limit:,} characters.", limit=DOCUMENT_CHARS)
        )

    def change(channel: Channel) -> None:
        channel.binding = merged(channel.binding, wanted.binding.but(files=files))

    binding = runtime.store.change_channel(session.place, change).binding
    project = _bound_project(runtime, binding, "")
    warnings = (f"⚠ {warning}" for warning in project.warnings)
    return Done(
        effect=wanted.id, detail="\n".join((*binding_lines(binding), *project.stack, *warnings))
    )


def _project(runtime: Runtime, place: Place, wanted: Gather, query: str) -> Project | None:
    if wanted.folder and place.platform == "terminal":
        return read_folder(Path(wanted.folder), query, _cache(runtime))
    if wanted.bound_project:
        return _bound_project(runtime, runtime.store.channel(place).binding, query)
    return None


def _bound_project(runtime: Runtime, binding: Binding, query: str) -> Project:
    project = project_from_files(binding.files, query) if binding.files else Project()
    if binding.repository:
        remote = read_repository(binding.repository, query, runtime.settings, _cache(runtime))
        project = remote.but(
            stack=tuple(dict.fromkeys((*remote.stack, *project.stack))),
            notes=(*project.notes, *remote.notes),
            files=(*project.files, *remote.files),
            warnings=(*project.warnings, *remote.warnings),
        )
    return project.but(description=binding.description or project.description)


def _says_anything(project: Project) -> bool:
    return project.but(warnings=(), name="") != Project()


def _cache(runtime: Runtime) -> Path:
    return runtime.settings.clarify_data_dir / "cache"


def _bytes_of(runtime: Runtime, place: Place, file: Attachment) -> bytes:
    if not file.handle:
        raise InputError(_("No file named {name} is attached.", name=file.name))
    if place.platform != "terminal":
        return runtime.courier(place.platform).download(file)
    try:
        with Path(file.handle).open("rb") as stream:
            return stream.read(ATTACHMENT_BYTES + 1)
    except OSError as error:
        raise InputError(
            _("Cannot read {name}: {why}.", name=file.name, why=error.strerror)
        ) from None
