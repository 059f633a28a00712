"""An artifact in the formats that people and other tools read, and back from its file."""

import json
from typing import Any

from pydantic import ValidationError

from core.artifacts.markdown import render
from core.artifacts.outline import Outline
from core.artifacts.spreadsheet import to_csv
from core.base.limits import InputError
from core.base.words import clip
from core.locales import _, speaking
from core.state.artifact import FORMAT_VERSION, Artifact

FORMATS = {"markdown": ".md", "madr": ".madr.md", "spec-kit": ".spec.md", "csv": ".csv"}
"""Each format, and the suffix of its file."""


def export(artifact: Artifact, format: str) -> str:  # noqa: A002
    if format not in FORMATS:
        message = _(
            "There is no format “{name}”. Choose from: {formats}.",
            name=clip(format, 40),
            formats=", ".join(FORMATS),
        )
        raise InputError(message)
    with speaking(artifact.data.language):
        if format == "csv":
            return to_csv(artifact)
        outline = Outline(artifact)
        return render(f"{format}.md.j2", artifact=artifact, data=artifact.data, outline=outline)


def artifact_schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | Artifact.model_json_schema()


def read_artifact(name: str, data: bytes) -> Artifact:
    match document := _read_json(name, data):
        case {"data": {"format_version": int(version)}} if version > FORMAT_VERSION:
            message = _(
                "{name} has format version {version}, and this Clarify reads up to {known}. "
                "Upgrade Clarify.",
                name=name,
                version=version,
                known=FORMAT_VERSION,
            )
            raise InputError(message)
    try:
        return Artifact.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or _("top level")
        message = _(
            "{name} is not a Clarify artifact. At {place}: {fault}.",
            name=name,
            place=place,
            fault=first["msg"],
        )
        raise InputError(message) from None


def _read_json(name: str, data: bytes) -> object:
    try:
        return json.loads(data)
    except UnicodeDecodeError:
        raise InputError(_("{name} is not UTF-8 text. Save it as UTF-8.", name=name)) from None
    except (ValueError, RecursionError) as error:
        message = _(
            "{name} is not valid JSON ({fault}). An artifact is the clarify-….json file that a "
            "session ends with.",
            name=name,
            fault=error,
        )
        raise InputError(message) from None
