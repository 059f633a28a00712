"""People's files as documents, whatever their kind."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path, PurePath

from core.analyses.picture import Transcribe
from core.base.limits import ATTACHMENT_BYTES, InputError
from core.base.people import Attachment, Place
from core.base.words import clip
from core.context.documents import PICTURE_SUFFIXES, check_kind, suffix_of
from core.context.formats import too_large
from core.context.secrecy import redact
from core.locales import _, speaking
from core.state.material import Document
from core.state.session import Session
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import patiently
from workers.jobs.budget import charge_call
from workers.jobs.think import ask_aside
from workers.models import failures
from workers.models.base import ModelError
from workers.runtime import Runtime
from workers.sources import parsing

AT_ONCE = 3
_ABOUT_THIS_PICTURE = {"unsupported", "blocked", "cut_off", "bad_json", "length"}
"""Retry would not help with these, so they only cost the one picture."""


def read_all(
    runtime: Runtime, session: Session, files: Sequence[Attachment]
) -> tuple[list[Document], list[str]]:
    """The documents, and a warning for all that was not read. Raises `ModelError`."""

    def attempt(file: Attachment) -> Document | str:
        with speaking(session.language):
            try:
                return patiently(partial(_read, runtime, session, file))
            except (InputError, TryLaterError, UndeliverableError, ModelError) as error:
                if isinstance(error, ModelError) and error.kind not in _ABOUT_THIS_PICTURE:
                    raise
                if file.name in str(error):
                    return str(error)
                return _("I could not read {name}. {cause}", name=file.name, cause=error)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        results = list(pool.map(attempt, files))
    documents, warnings = [], []
    for result in results:
        if isinstance(result, str):
            warnings.append(result)
        else:
            text, title = redact(result.text), redact(result.title)
            documents.append(result.but(text=text, title=title, warnings=()))
            warnings += result.warnings
    return documents, warnings


def bytes_of(runtime: Runtime, place: Place, file: Attachment) -> bytes:
    if not file.handle:
        raise InputError(_("No file named {name} is attached.", name=file.name))
    if file.size > ATTACHMENT_BYTES:
        raise too_large(file.name)
    if place.platform != "terminal":
        return runtime.courier(place.platform).download(file)
    try:
        with Path(file.handle).open("rb") as stream:
            return stream.read(ATTACHMENT_BYTES + 1)
    except OSError as error:
        raise InputError(
            _("Cannot read {name}: {why}.", name=file.name, why=error.strerror)
        ) from None


def _read(runtime: Runtime, session: Session, file: Attachment) -> Document:
    check_kind(file.name)
    if suffix_of(file.name) in PICTURE_SUFFIXES:
        return _transcribe(runtime, session, file)
    data = bytes_of(runtime, session.place, file)
    return parsing.read_document(file.name, data, session.language)


def _transcribe(runtime: Runtime, session: Session, file: Attachment) -> Document:
    if (back_end := runtime.settings.back_end) not in ("gemini", "vertex", "openai"):
        raise failures.no_pictures(f"{back_end}:")
    data = bytes_of(runtime, session.place, file)
    jpeg, moves = parsing.read_picture(file.name, data, session.language)
    analysis = Transcribe(jpeg=jpeg, about=clip(session.request, 1_000))
    reply = ask_aside(runtime, analysis, partial(charge_call, runtime, session))
    if not reply.seen:
        raise failures.no_pictures(runtime.settings.model_name)
    first_frame = _("I read only the first frame of {name}.", name=file.name)
    return Document(
        name=file.name,
        title=clip(" ".join(reply.title.split()), 200) or PurePath(file.name).stem,
        text=f"{reply.description}\n\n{reply.transcription}".strip(),
        warnings=(first_frame,) if moves else (),
    )
