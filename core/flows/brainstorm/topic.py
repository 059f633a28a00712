"""A brainstorm's request, which is free text or `GOAL: ... SCOPE: ... CONTEXT: ...`."""

import re

from core.base.slugs import slugify_topic
from core.base.values import Value
from core.base.words import clip

TITLE_CHARS = 200
WORKFLOWS = ".workflow/WFS-"
"""With a topic's slug, its folder: one for the topic, however many sessions it has had."""

_PARTS = {"目标": "goal", "范围": "scope", "背景": "context", "上下文": "context"}
_LABEL = re.compile(
    r"[*_]{0,3}(?<![A-Za-z])(goal|scope|context|目标|范围|背景|上下文)[*_]*+[ \t]*+[:：][*_]*",
    re.IGNORECASE,
)


class Request(Value):
    goal: str
    scope: str = ""
    context: str = ""

    @property
    def title(self) -> str:
        return clip(self.goal.partition("\n")[0].strip(), TITLE_CHARS)

    @property
    def slug(self) -> str:
        """Empty where the topic is in a file that has yet to be read."""
        return slugify_topic(self.title) if self.title else ""


def read_request(text: str) -> Request:
    """Labels count only where the text starts with one; elsewhere they are ordinary words."""
    before, *pieces = _LABEL.split(text)
    parts: dict[str, str] = {}
    for label, body in zip(pieces[::2], pieces[1::2], strict=True):
        name = _PARTS.get(label, label.lower())
        parts[name] = " ".join(filter(None, (parts.get(name), body.strip(" \t\r\n,;|，；"))))
    if before.strip(' \t\r\n"“') or not parts.get("goal"):
        return Request(goal=text.strip())
    return Request(**parts)


def workflow_id(slug: str) -> str:
    return f"WFS-{slug}"


def folder_of(slug: str) -> str:
    return WORKFLOWS + slug


def guidance_path(slug: str) -> str:
    return f"{folder_of(slug)}/.brainstorming/guidance-specification.md"
