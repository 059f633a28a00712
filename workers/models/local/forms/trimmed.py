"""An analysis with no short form: its own prompt with less material, and a reply that must end."""

from typing import Any, cast

from core.analyses.base import ReplyT
from core.analyses.briefing import Briefing
from core.base.limits import SMALL_MODEL_CHARS
from core.base.words import clip
from workers.models.local.forms.form import SECTION_CHARS, AnalysisT, SmallForm, SmallRequest

MOST_OBJECTS, MOST_TEXTS = 2, 4
LABEL_CHARS, PASSAGE_CHARS = 120, 400


class Trimmed(SmallForm[AnalysisT, ReplyT]):
    def request(self) -> SmallRequest:
        full = self.analysis.but(**{name: _cut(value) for name, value in self.analysis}).request()
        return SmallRequest(**dict(full) | {"reply_schema": _bounded(full.reply_schema)})

    def parse(self, text: str, sources: tuple[str, ...] = ()) -> ReplyT:
        return cast(ReplyT, self.analysis.parse(text, sources))


def _cut(field: object) -> object:
    match field:
        case Briefing():
            return field.but(request=_cut(field.request), room=SECTION_CHARS)
        case str():
            return clip(field, SMALL_MODEL_CHARS)
    return field


def _bounded(schema: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    match schema:
        case {"properties": parts}:
            return schema | {"properties": {k: _bounded(v, depth + 1) for k, v in parts.items()}}
        case {"items": item}:
            most = max(
                MOST_OBJECTS if "properties" in item else MOST_TEXTS, schema.get("minItems", 0)
            )
            return {"maxItems": most} | schema | {"items": _bounded(item, depth + 1)}
        case {"type": "string"} if "enum" not in schema:
            return {"maxLength": PASSAGE_CHARS if depth == 1 else LABEL_CHARS} | schema
        case {"type": "integer"}:
            return {"maximum": 99} | schema
    return schema
