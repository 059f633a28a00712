"""The stand-in model's reading of talk."""

from core.parsing.talk import is_question
from tests.standins.replies import listed, section

ANSWER = "Nothing in the record or the code speaks against it."


def prose(call):
    """A question gets an answer, prose answers a lone open question, and the rest is talk."""
    message, questions = section(call.prompt, "message"), listed(call, "questions")
    standing = section(call.prompt, "standing")
    if standing and is_question(message):
        return {"reply": ANSWER}
    if standing.startswith("The session is finished"):
        return {"new_request": True}
    if message and len(questions) == 1:
        return {"answers": [{"number": questions[0][0], "own_words": message}]}
    return {}


REPLIES = {"prose": prose, "recap": lambda call: {"points": []}}
