"""Telling a question about what was decided from a request that ends in a question mark."""

import re
from typing import Literal

from core.base.people import Person, Place
from core.base.values import Value
from core.base.words import normalise, visible
from core.state.events import Started

QUESTION_CHARS = 500

Kind = Literal["record", "either", "request"]
"""`either` is answered if a decision answers it, and otherwise starts a session."""

_LEAD_IN = re.compile(
    r"^(?:\W|(?:hey|hi|so|and|but|ok|wait|sorry|please|btw|quick question|question|remind (?:me|us)"
    r"|(?:can|could) (?:you|someone|anyone) (?:please )?(?:remind|tell) (?:me|us)"
    r"|(?:do you|does anyone|anyone) (?:know|remember|recall))\b)*+"
)
_ASKS = r"(?:why|what|who|whom|whose|when|where|which|how)\b"
_OPENS = re.compile(
    rf"(?:(?:if|once|after|before|for|in|on|at|with|by|to|under|during)\b.{{0,120}}?\b)?(?:{_ASKS}"
    r"|(?:did|do|does|is|are|was|were|have|has|had|will|would|can|may|must)(?:n?'?t)?\b)"
)
_SETTLED = (
    r"\b(?:decided?|decisions?|agreed?|cho(?:o?se|sen)|pick(?:ed)?|settled?|voted?|(?:go|went) with"
    r"|reject(?:ed)?|rul(?:e|ed) out|turn(?:ed)? down|land(?:ed)? on|end(?:ed)? up|opt(?:ed)?"
    r"|object(?:ed)?|disagreed?|dissent(?:ed)?|against|approved?|reason(?:ing)?|rationale|verdict)\b"
)
_PAST = re.compile(
    rf"(?:{_ASKS}[\w' -]{{0,40}}? )?(?:did|had)(?:n'?t| not)? (?:we|you|they|the team)\b"
    rf"|(?:{_ASKS}[\w' -]{{0,40}}?)?\b(?:did|was|were|have|has|had)(?:n'?t)?\b.{{0,80}}{_SETTLED}"
    rf"|who\b.{{0,20}}{_SETTLED}|{_ASKS}.{{0,40}}\bwe (?:decided|agreed|chose|picked|went with)\b"
    r"|why (?:are|aren'?t|do) we (?:not )?(?:use|using|go(?:ing)? with)\b"
    r"|(?:what(?:'s| is| are) (?:the|our)|is there (?:a|any)|any) decisions?\b"
)
_PROPOSES = re.compile(
    r"\b(?:should|shall|could|might)\b|^(?:can|will|would) (?:we|you|someone|somebody|it)\b"
    r"|^(?:what if|what about|how about|how to|how (?:can|would) (?:we|i)|why don'?t (?:we|you))\b"
    r"|^(?:how (?:do|will) (?:we|i|you)|why not) (?:add|build|make|improve|fix|speed|reduce|get"
    r"|implement|create|decide|design|set up|let|move|migrate)\b"
    r"|^(?:is it|any) (?:possible|chance|worth)|\b(?:best|better|a|any) way\b"
    r"|\b(?:we|i) (?:need|want)\b"
)
_ZH_ASKS = re.compile(r"为什么|为何|为啥|什么|谁|哪|怎么|多少|多久|吗|是否|有没有")
_ZH_PAST = re.compile(r"当时|当初|(?:决定|定|选|选择|讨论)[了的过]|谁(?:决定|反对)|为[什何啥]么?没")
_ZH_PROPOSES = re.compile(r"应该|能不能|能否|可以|要不要|如何|帮|添加|增加")


class Inquiry(Value):
    """A question to the record, or a search, that waits for a worker."""

    place: Place
    person: Person
    text: str
    language: str
    at: float = 0
    thread: str = ""
    direct: bool = False
    reply_url: str = ""
    search: bool = False
    otherwise: Started | None = None
    """The session to start if no decision answers it."""
    picked: tuple[str, ...] | None = None
    """The model's choice, kept so that a post that is tried again costs no second call."""


def kind_of(text: str) -> Kind:
    if len(text) > QUESTION_CHARS:
        return "request"
    said = normalise(visible(text)).replace("’", "'")
    said = _LEAD_IN.sub("", said)
    marked = said.rstrip("! ").endswith("?")
    # "Why did we drop CSV? Bring it back." goes on to ask for something.
    if re.search(r"\? ?\w", said) and not marked:
        return "request"
    if _ZH_ASKS.search(said):
        asks = marked or re.search(r"为[什何啥]|^谁|(?:[吗呢]|来着|什么)$", said)
        if not asks or (
            _ZH_PROPOSES.search(said) and not re.search("当时|当初|决定[了的过]", said)
        ):
            return "request"
        return "record" if _ZH_PAST.search(said) else "either"
    # Without its mark, "when a payment was rejected, send an email" is no question.
    clause = not marked and re.match(r"(?:when|where) (?!(?:did|was|were|have|has)\b)|have ", said)
    past, proposes = _PAST.match(said), _PROPOSES.search(said)
    if past and not clause and not (proposes and proposes.start() < past.end()):
        return "record"
    last = re.split(r"[.:;—] | - ", said)[-1]
    is_question = _OPENS.match(said) or _OPENS.match(last) if marked else re.match(r"why\b", said)
    return "either" if is_question and not (proposes or _PROPOSES.search(last)) else "request"
