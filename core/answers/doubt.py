"""Whether a reply that the grammar could not read is worth a model's reading.

A needless reading costs one call, and a missed one loses a vote, so this leans to yes.
"""

import re
from collections.abc import Mapping

from core.answers import lexicon
from core.answers.choices import choices_at, names_an_option
from core.answers.shapes import Slot
from core.base.words import skip

_NO_PICK = re.compile(r"https?://\S++|\b[ap]\.m\b")
_NUMBERED = re.compile(rf"(?<![0-9a-z.:$]){lexicon.LABEL.pattern}")
_PARTICLE = re.compile(r" *+(?:[^\x00-\x7f]{1,3}|(?:is|to|ist|es|est|not|all but) )? *+")
_SPELLED = re.compile(
    r"\b(?:one|two|three|four|five|option|letter|pick|choose|vote|with) [b-h]\b|\boption a\b"
    r"|\b(?:first|second|third|fourth|last) (?:one|option)|\bthe (?:former|latter)\b"
    r"|\bmy vote\b|\bi vote\b|第[一二三四]个|选 ?[a-j](?![a-z])"
    r"|\b[0-9] ?[\u0370-\u06ff]\b"  # A letter from another keyboard.
)
_LONE_LETTER = re.compile(r"(?<![\w'./-])(?:[b-h](?![a-z0-9'/-]|\.[a-z])|a(?= *+(?:[^\w ]|$)))")
_SHORT = 60


def looks_like_an_answer(text: str, slots: Mapping[int, Slot]) -> bool:
    own = (line for line in text.splitlines() if not lexicon.QUOTE.match(line))
    lines = [lexicon.plain(_NO_PICK.sub(" ", line)).strip() for line in own]
    if any(_SPELLED.search(line) or _numbers_a_choice(line, slots) for line in lines):
        return True
    still_open = [slot for slot in slots.values() if slot.open]
    short = " ".join(lines)
    return len(short) <= _SHORT and any(
        names_an_option(short, slot) or (slot.options and _LONE_LETTER.search(short))
        for slot in still_open
    )


def _numbers_a_choice(line: str, slots: Mapping[int, Slot]) -> bool:
    for label in _NUMBERED.finditer(line):
        slot = slots.get(lexicon.number_in(label))
        if not slot:
            continue
        opens_line = label.start() < 4
        if lexicon.mark_of(label) not in ("", ",") and opens_line and line[label.end() :]:
            return True
        if line.endswith(("for ", "on ", "question "), 0, label.start()):
            return True
        for start in (label.end(), skip(_PARTICLE, line, label.end())):
            if any(slot.offers(choice.letters[:1]) for choice in choices_at(line, start, slot)):
                return True
        if opens_line and lexicon.EVERY_OPTION.match(line[label.end() :].lstrip()):
            return True
    return False
