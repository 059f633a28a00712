"""Reading what a request refers to. Whatever cannot be read is a warning."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from core.base.limits import ATTACHMENTS, InputError
from core.base.people import Attachment, Remark
from core.base.words import clip
from core.context.documents import DOCUMENT_SUFFIXES, suffix_of
from core.context.research import read_research
from core.locales import _
from core.state.effects import Gather, Read
from core.state.events import Gathered
from core.state.material import Project
from core.state.session import Session
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import patiently
from workers.jobs.attachments import bytes_of, read_all
from workers.jobs.audience import objection
from workers.runtime import Runtime
from workers.sources.bound import bound_snapshot, read_bound
from workers.sources.folder import folder_snapshot, read_folder
from workers.sources.issues import read_issues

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

    conversation: Sequence[Remark] = ()
    if wanted.conversation:
        read = runtime.courier(place.platform).read_conversation
        failure = _("I could not read the conversation.") + " {cause}"
        conversation = attempt(partial(read, place, wanted.conversation), failure) or ()
    earlier, left_out = _earlier_files(session, wanted, conversation)
    documents, unread = read_all(runtime, session, (*wanted.attachments, *earlier))
    binding = runtime.store.channel(place).binding if wanted.bound_project else None
    barred = ""
    if wanted.issues or (binding and binding.repository):
        guest = _("Guests and people from other organisations cannot do that.")
        barred = guest if wanted.for_guest else objection(runtime, place)
    issues, refused = read_issues(runtime.settings, wanted.issues, barred)
    documents = [*issues, *documents]
    warnings += [*refused, *unread, *left_out]
    research = None
    if file := wanted.research:
        going_on = "{cause} " + _("I am going on without the research.")
        research = attempt(
            lambda: read_research(file.name, bytes_of(runtime, place, file)), going_on
        )
        warnings += research.warnings if research else ()
    about = [session.request, *(document.text for document in documents)]
    about += [remark.text for remark in reversed(conversation)]
    query = "\n".join(about)[:QUERY_CHARS]
    project = None
    if wanted.folder and place.platform == "terminal":
        project = read_folder(Path(wanted.folder), query, cache_of(runtime))
    elif binding:
        project = attempt(
            lambda: read_bound(binding, query, runtime.settings, cache_of(runtime), barred)
        )
    return Gathered(
        effect=wanted.id,
        project=project.but(warnings=()) if project and _says_anything(project) else None,
        documents=tuple(documents),
        research=research and research.but(warnings=()),
        conversation=tuple(remark.but(attachments=()) for remark in conversation),
        earlier=runtime.store.recall(place, query) if len(about) > 1 else (),
        warnings=(*warnings, *(project.warnings if project else ())),
    )


def look_up(runtime: Runtime, session: Session, wanted: Read) -> Gathered:
    assert session.material.project is not None
    folder, seen, cache = session.material.folder, session.material.project, cache_of(runtime)
    if folder and session.place.platform == "terminal":
        snapshot = folder_snapshot(Path(folder), cache, seen.pin)
    else:
        binding = runtime.store.channel(session.place).binding
        snapshot = patiently(lambda: bound_snapshot(binding, runtime.settings, cache, seen))
    return Gathered(effect=wanted.id, looked=tuple(map(snapshot.look, wanted.looks)))


def _earlier_files(
    session: Session, wanted: Gather, conversation: Sequence[Remark]
) -> tuple[list[Attachment], list[str]]:
    """The conversation's latest files that the session has room for, and a word on the rest."""
    # Not by handle, which changes from one look at a message to the next.
    given = {(file.name, file.size) for file in (*wanted.attachments, wanted.research) if file}
    files = {
        (file.name, file.size): file
        for remark in conversation
        for file in remark.attachments
        if (file.name, file.size) not in given
    }
    readable = [file for file in files.values() if suffix_of(file.name) in DOCUMENT_SUFFIXES]
    room = ATTACHMENTS - max(session.material.attachments, len(wanted.attachments))
    taken = readable[-room:] if room > 0 else []
    reasons = (
        (
            [file for file in files.values() if file not in readable],
            _("I cannot read that kind of file"),
        ),
        (
            [file for file in readable if file not in taken],
            _("a session takes at most {limit} files", limit=ATTACHMENTS),
        ),
    )
    return taken, [
        _("I left out {name}: {why}.", name=clip(", ".join(f.name for f in left), 1_000), why=why)
        for left, why in reasons
        if left
    ]


def _says_anything(project: Project) -> bool:
    return project.but(warnings=(), name="", pin="", files_pin="") != Project()


def cache_of(runtime: Runtime) -> Path:
    return runtime.settings.clarify_data_dir / "cache"
