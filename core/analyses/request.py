"""What is sent to a model."""

import hashlib
from typing import Any

from pydantic import Field

from core.base.values import Value


class ModelRequest(Value):
    """Self-contained, with no ids or times in it, so equal requests can share a reply."""

    instructions: str
    prompt: str
    reply_schema: dict[str, Any]
    """JSON Schema with no references. Its `title` names the analysis."""
    web_search: bool = False
    picture: str = Field(default="", exclude_if=lambda picture: not picture, repr=False)
    """A JPEG in Base64. With none, the digest is that of the text alone."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:24]
