"""Text that steers neither a terminal nor a program that watches one.

The screen, error messages and every export pass through here.
"""

import re

DONE_MARKER = "<deep-interview-done/>"
"""Hooks take this for the end of an interview, so only Clarify itself may print it."""

# Controls but tab and newline, and the codes that reorder or hide text. Joiners and the
# direction marks stay, as emoji and right-to-left writing need them.
_STEERING = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u206f\ufff9-\ufffb\ufffe\uffff"
# The colours of a pasted log go whole.
_CODE = re.compile(rf"\x1b\[[\d;]*+m|[{_STEERING}]")
_LINE_END = re.compile(r"\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
_MARKER = re.compile(r"<(?=/?deep-interview)", re.IGNORECASE)
_UNSAFE_IN_JSON = re.compile(rf"[{_STEERING}\u2028\u2029]|{_MARKER.pattern}", re.IGNORECASE)


def plain(text: str) -> str:
    whole = _HALF_CHARACTER.sub("\ufffd", text)
    # Markers go last, since dropping a code can join the halves of one.
    return _MARKER.sub("‹", _CODE.sub("", _LINE_END.sub("\n", whole)))


def plain_json(document: str) -> str:
    """The same value exactly, with `\\u` escapes for whatever `plain` would change."""
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", document)
