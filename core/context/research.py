"""The research artifact that `--research` starts from."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from core.context.documents import check_size
from core.context.material import Citation, Claim, Finding, Research, ResearchConflict
from core.limits import InputError
from core.locales import _


class _Part(BaseModel):
    model_config = ConfigDict(
        coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: field for key, field in value.items() if field is not None}
        return value


class _Claim(_Part):
    claim: str
    source_urls: tuple[str, ...] = ()
    confidence: str = ""


_AnyClaim = Annotated[
    _Claim, BeforeValidator(lambda value: {"claim": value} if isinstance(value, str) else value)
]


class _Finding(_Part):
    theme: str = ""
    key_insight: str = ""
    claims: tuple[_AnyClaim, ...] = ()


class _Conflict(_Part):
    topic: str = ""
    subject: str = ""
    gemini_claim: _AnyClaim | None = None
    claude_claim: _AnyClaim | None = None


class _Citation(_Part):
    url: str
    title: str = ""


class _Data(_Part):
    synthesized_findings: tuple[_Finding, ...]
    conflicts: tuple[_Conflict, ...] = ()
    gaps: tuple[str, ...] = ()
    citations: tuple[_Citation, ...] = ()


class _Artifact(_Part):
    data: _Data


def read_research(name: str, data: bytes) -> Research:
    check_size(name, data)
    found = _validated(name, data)
    return Research(
        name=name,
        findings=tuple(
            _finding(each)
            for each in found.synthesized_findings
            if each.theme or each.key_insight or each.claims
        ),
        conflicts=tuple(map(_conflict, found.conflicts)),
        gaps=tuple(filter(None, found.gaps)),
        citations=tuple(Citation(url=each.url, title=each.title) for each in found.citations),
    )


def _validated(name: str, data: bytes) -> _Data:
    try:
        artifact = json.loads(data)
    except UnicodeDecodeError:
        raise InputError(_("{name} is not UTF-8. Save it as UTF-8.", name=name)) from None
    except (ValueError, RecursionError) as error:
        raise InputError(_("{name} is not valid JSON: {why}.", name=name, why=error)) from None
    if not isinstance(artifact, dict) or artifact.get("skill") != "research":
        raise InputError(
            _('{name} is not a research file: its "skill" must be "research".', name=name)
        )
    try:
        return _Artifact.model_validate(artifact).data
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        place = "data.synthesized_findings" if place == "data" else place
        raise InputError(_("{name} has no {place}.", name=name, place=place))
    raise InputError(_("{name} has the wrong kind of value at {place}.", name=name, place=place))


def _finding(found: _Finding) -> Finding:
    claims = (
        Claim(text=each.claim, sources=each.source_urls, confidence=each.confidence)
        for each in found.claims
    )
    return Finding(theme=found.theme, insight=found.key_insight, claims=tuple(claims))


def _conflict(found: _Conflict) -> ResearchConflict:
    sides = (found.gemini_claim, found.claude_claim)
    return ResearchConflict(
        topic=found.topic or found.subject, positions=tuple(side.claim for side in sides if side)
    )
