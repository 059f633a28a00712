"""The few everyday words that mean something without a model."""

import re

from core.parsing.commands import bare, parse_command

_YES = r"yes|yep|yeah|y|confirm|是的?|对|确认"
_AGREES = re.compile(
    rf"(?:(?:{_YES}|ok(?:ay)?|sure|fine|right|correct|lgtm|(?:looks|sounds|all) (?:good|right|fine)"
    r"|(?:it |that )?matches|that's (?:right|correct)|好的?|可以|没问题)(?:[, ]++|$|(?<=[^ -~])))++"
)
_DISAGREES = re.compile(r"no|nope|n|not quite|wrong|不是?|不对|否")
_COURTESY = re.compile(
    r"\W*+(?:\d|谢|好|(?:thank|thx|cheers|great|nice|cool|perfect|awesome|ok(?:ay)?\b|looks good))",
    re.IGNORECASE,
)
_ANSWER = re.compile(
    r"(?<![\w.:/])\d{1,3}\W{0,2}[a-j]{1,4}\b|^\W*+\d{1,3}\s*+[:：]|^\W*+[a-j]\W*$|选", re.IGNORECASE
)
_ASKS = re.compile(
    r"\W*+(?:(?:so|and|but|hey|wait|btw|ok)\W++)*+"
    r"(?:why|what|which|who|where|how|does|did|is|are|was|were|has|为什么|谁|哪)\b",
    re.IGNORECASE,
)
_ASKS_FOR = re.compile(
    r"\W*+(?:(?:can|could|would|will) (?:you|we)\b(?! (?:tell|explain|show|remind))"
    r"|(?:how|what) about\b|please\b|能不能|可以帮|请(?!问))",
    re.IGNORECASE,
)


def is_question(text: str) -> bool:
    """It asks for information. "Can you add SSO?" asks for work."""
    asks = text.rstrip().endswith(("?", "？")) or _ASKS.match(text)
    return bool(asks) and not _ASKS_FOR.match(text)


def agrees(text: str) -> bool:
    return bool(_AGREES.fullmatch(bare(text[:200])))


def disagrees(text: str) -> bool:
    return bool(_DISAGREES.fullmatch(bare(text[:200])))


def is_courtesy(text: str) -> bool:
    return bool(_COURTESY.match(text))


def looks_like_answer(text: str) -> bool:
    """A guess, for when the session cannot be consulted."""
    return bool(_ANSWER.search(text[:500]) or parse_command(text) or agrees(text))
