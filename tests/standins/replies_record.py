"""The stand-in model's choice among past decisions."""

from core.channels.memory import query_words
from tests.standins.replies import section


def ask_record(call):
    """The search's first, if it is about much of what was asked."""
    asked = set(query_words(section(call.prompt, "question")))
    first = set(query_words(section(call.prompt, "decisions").partition("\n")[0]))
    shared = asked & first
    # With no word in common, it was found by a search word, which only a model could judge.
    return {"answering": [1] if not shared or 3 * len(shared) >= len(asked) else []}


REPLIES = {"ask_record": ask_record}
