"""A three-person vote, replayed through the real engine and the real Slack renderer.

replies.json holds what a model, Claude, answered to this session's prompts through `files:`.
long_vote.json holds five wordy questions, of the length that the first release showed.
"""

import json
from copy import deepcopy
from pathlib import Path

REQUEST = "--with @Bo @Cy move our API plans to usage-based billing"
LONG_VOTE = json.loads(Path(__file__).with_name("long_vote.json").read_text(encoding="utf-8"))


def replay(chat):
    """The bot's messages as Block Kit: while Cy has yet to vote, and at the end."""
    recorded = json.loads(Path(__file__).with_name("replies.json").read_text(encoding="utf-8"))
    for analysis, reply in recorded.items():
        # As text, so that the stand-in adds nothing of its own.
        chat.model.script(analysis, json.dumps(reply))
    for name in ("Ann", "Bo", "Cy"):
        chat.person(name)
    chat.start(REQUEST, by="Ann")
    chat.say("1a 2a 3a", by="Ann")
    chat.say("1a 2a 3b because a hard stop takes their prod down", by="Bo")
    during = blocks(chat)
    chat.say("1b 2a 3b", by="Cy")
    assert sorted(call.analysis for call in chat.model.calls) == sorted(recorded), (
        "The session now makes other calls. Record their replies through files:."
    )
    return during, blocks(chat)


def long_vote(chat):
    """Five wordy questions, with a write-in, a remark and one voter still to come."""
    chat.model.script("decisions", {"questions": LONG_VOTE})
    for name in ("Ann", "Bo", "Cy", "Dee", "Eli"):
        chat.person(name)
    chat.start("--with @Bo @Cy @Dee @Eli move our code changes to peer-review approvals", by="Ann")
    chat.say("1a 2a 3b 4a 5b", by="Bo")
    chat.say("2a 3c 4c 5b", by="Ann")
    chat.say("2b 4a 5b 3c because a blind merge takes our prod down and I get the call", by="Eli")
    chat.say("2c 3a", by="Cy")
    chat.say("1: rotating weekly duty with a back-up", by="Ann")
    chat.say("1: rotating weekly duty with a back-up", by="Cy")


def blocks(chat):
    return [[_named(chat, block) for block in deepcopy(it)] for it in chat.peer.blocks()]


def _named(chat, block):
    """Slack looks up the name behind a mention, and styles `verbatim` text too."""
    for element in block["elements"] if block["type"] == "context" else ():
        element.pop("verbatim", None)
    for part in block["elements"] if block["type"] == "rich_text" else ():
        for element in part["elements"]:
            if element["type"] == "user":
                element["user_id"] = chat.slack.name(element["user_id"])
    return block
