"""An analysis with no short form: its own prompt with less material, and a reply that must end."""

from typing import Any, cast

from core.analyses.base import Analysis, ReplyT
from core.analyses.briefing import Briefing
from core.base.limits import SMALL_MODEL_CHARS
from core.base.words import clip
from workers.models.local.forms.form import SECTION_CHARS, SmallForm, SmallRequest

LIMITS = {"string": ("maxLength", 100), "array": ("maxItems", 2), "integer": ("maximum", 99)}


class Trimmed(SmallForm[Analysis[Any], ReplyT]):
    def request(self) -> SmallRequest:
        briefings = {
            field: _shortened(value) for field, value in self.analysis if type(value) is Briefing
        }
        full = self.analysis.but(**briefings).request()
        return SmallRequest(**dict(full) | {"reply_schema": _bounded(full.reply_schema)})

    def parse(self, text: str, sources: tuple[str, ...] = ()) -> ReplyT:
        return cast(ReplyT, self.analysis.parse(text, sources))


def _shortened(briefing: Briefing) -> Briefing:
    return briefing.but(
        sections={
            tag: clip(text, SMALL_MODEL_CHARS if tag == "request" else SECTION_CHARS)
            for tag, text in briefing.sections.items()
        }
    )


def _bounded(schema: dict[str, Any]) -> dict[str, Any]:
    schema = dict(schema)
    if "items" in schema:
        schema["items"] = _bounded(schema["items"])
    if "properties" in schema:
        schema["properties"] = {key: _bounded(part) for key, part in schema["properties"].items()}
    if schema.get("type") in LIMITS and "enum" not in schema:
        keyword, limit = LIMITS[schema["type"]]
        schema.setdefault(keyword, max(limit, schema.get("minItems", 0)))
    return schema
