"""The research artifact that `--research` starts from."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from core.base.limits import DOCUMENT_CHARS, InputError
from core.base.words import clip
from core.context.documents import check_size, cleaned, too_long
from core.context.secrecy import redact
from core.locales import _
from core.state.material import Citation, Claim, Finding, Research, ResearchConflict

T = TypeVar("T")

FILE_BYTES = 2 * 2**20
ENTRIES = 50
"""Of findings, of conflicts and of gaps."""
CLAIMS = 10
SOURCES = 5
TEXT_CHARS = 1_000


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
    if len(data) > FILE_BYTES:
        raise too_long(name)
    found = _validated(name, data)
    trim = _Trimmer()
    said = [e for e in found.synthesized_findings if e.theme or e.key_insight or e.claims]
    findings = tuple(_finding(each, trim) for each in trim.first(said, ENTRIES))
    cited = {url for each in findings for claim in each.claims for url in claim.sources}
    citations = sorted(found.citations, key=lambda each: each.url not in cited)[: 4 * ENTRIES]
    research = Research(
        name=name,
        findings=findings,
        conflicts=tuple(_conflict(each, trim) for each in trim.first(found.conflicts, ENTRIES)),
        gaps=tuple(map(trim, trim.first(list(filter(None, found.gaps)), ENTRIES))),
        citations=tuple(Citation(url=trim(c.url), title=trim(c.title)) for c in citations),
    )
    warning = _(
        "{name} is long, so I kept {kept:,} of its {count:,} findings and shortened what ran over.",
        name=name,
        kept=len(findings),
        count=len(said),
    )
    return research.but(warnings=(warning,)) if trim.cut else research


class _Trimmer:
    """Bounds texts and lists, and remembers whether anything was lost."""

    cut = False

    def __call__(self, text: str) -> str:
        self.cut |= len(text) > TEXT_CHARS
        return clip(redact(text), TEXT_CHARS)

    def first(self, entries: Sequence[T], count: int) -> Sequence[T]:
        self.cut |= len(entries) > count
        return entries[:count]


def _validated(name: str, data: bytes) -> _Data:
    try:
        artifact = cleaned(json.loads(data))
        size = len(json.dumps(artifact, ensure_ascii=False, separators=(",", ":")))
    except UnicodeDecodeError:
        raise InputError(_("{name} is not UTF-8. Save it as UTF-8.", name=name)) from None
    except (ValueError, RecursionError) as error:
        raise InputError(_("{name} is not valid JSON: {why}.", name=name, why=error)) from None
    if size > DOCUMENT_CHARS:
        raise too_long(name)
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


def _finding(found: _Finding, trim: _Trimmer) -> Finding:
    claims = (
        Claim(
            text=trim(each.claim),
            sources=tuple(map(trim, trim.first(each.source_urls, SOURCES))),
            confidence=trim(each.confidence),
        )
        for each in trim.first(found.claims, CLAIMS)
    )
    return Finding(theme=trim(found.theme), insight=trim(found.key_insight), claims=tuple(claims))


def _conflict(found: _Conflict, trim: _Trimmer) -> ResearchConflict:
    sides = (found.gemini_claim, found.claude_claim)
    positions = tuple(trim(side.claim) for side in sides if side)
    return ResearchConflict(topic=trim(found.topic or found.subject), positions=positions)
