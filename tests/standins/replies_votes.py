"""Unscripted, a write-in is a new option in the voter's own words."""

import re


def write_in(call):
    words = re.search(r"<answer>\n(.*)\n</answer>", call.prompt, re.DOTALL)[1]
    return {"same_as": "", "label": words, "reason": ""}


REPLIES = {"write_in": write_in}
