"""The research artifact that `--research` starts from."""

import json
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_serializer,
    model_validator,
)

from core.base.limits import DOCUMENT_CHARS, InputError
from core.base.words import clip
from core.context.documents import check_size, cleaned, too_long
from core.context.secrecy import redact
from core.locales import _
from core.state.material import Research

FILE_BYTES = 2 * 2**20
ENTRIES = 50
"""Of findings, of conflicts and of gaps."""
CLAIMS = 10
SOURCES = 5
TEXT_CHARS = 1_000
_MOST = {"claims": CLAIMS, "sources": SOURCES, "citations": 4 * ENTRIES}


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
    text: str = Field(alias="claim")
    sources: tuple[str, ...] = Field((), alias="source_urls")
    confidence: str = ""


_AnyClaim = Annotated[
    _Claim, BeforeValidator(lambda value: {"claim": value} if isinstance(value, str) else value)
]


class _Finding(_Part):
    theme: str = ""
    insight: str = Field("", alias="key_insight")
    claims: tuple[_AnyClaim, ...] = ()


class _Conflict(_Part):
    topic: str = ""
    subject: str = ""
    gemini_claim: _AnyClaim | None = None
    claude_claim: _AnyClaim | None = None

    @model_serializer
    def _as_kept(self) -> dict[str, Any]:
        sides = filter(None, (self.gemini_claim, self.claude_claim))
        return {"topic": self.topic or self.subject, "positions": tuple(it.text for it in sides)}


class _Citation(_Part):
    url: str
    title: str = ""


class _Data(_Part):
    findings: tuple[_Finding, ...] = Field(alias="synthesized_findings")
    conflicts: tuple[_Conflict, ...] = ()
    gaps: tuple[str, ...] = ()
    citations: tuple[_Citation, ...] = ()


class _Artifact(_Part):
    data: _Data


def read_research(name: str, data: bytes) -> Research:
    check_size(name, data)
    if len(data) > FILE_BYTES:
        raise too_long(name)
    found, trim = _validated(name, data), _Trimmer()
    found.findings = tuple(it for it in found.findings if it.theme or it.insight or it.claims)
    found.gaps = tuple(filter(None, found.gaps))
    claims = (claim for each in found.findings[:ENTRIES] for claim in each.claims[:CLAIMS])
    cited = {url for claim in claims for url in claim.sources[:SOURCES]}
    found.citations = tuple(sorted(found.citations, key=lambda each: each.url not in cited))
    research = Research(name=name, **trim(found.model_dump()))
    warning = _(
        "{name} is long, so I kept {kept:,} of its {count:,} findings and shortened what ran over.",
        name=name,
        kept=len(research.findings),
        count=len(found.findings),
    )
    return research.but(warnings=(warning,)) if trim.cut else research


class _Trimmer:
    """Bounds texts and lists, and remembers whether anything was lost."""

    cut = False

    def __call__(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self(part, key) for key, part in value.items()}
        if isinstance(value, str):
            self.cut |= len(value) > TEXT_CHARS
            return clip(redact(value), TEXT_CHARS)
        most = _MOST.get(name, ENTRIES)
        self.cut |= len(value) > most and name != "citations"
        return [self(entry) for entry in value[:most]]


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
