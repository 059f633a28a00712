"""The stand-in's replies to the analyses of `clarify eval`."""

import re

from core.base.words import content_words
from tests.standins.replies import section, topic_of


def numbered(call, tag):
    lines = re.findall(r"^(\d+)\. (.*)", section(call.prompt, tag), re.M)
    return {int(number): text for number, text in lines}


def asks_for(question, detail):
    """Where it has all the words of the detail's description."""
    return set(content_words(detail.partition(" = ")[0])) <= set(content_words(question))


def baseline_interview(call):
    if section(call.prompt, "conversation"):
        return {"questions": []}
    return {"questions": [{"question": f"Who is {topic_of(call)} for?", "options": []}]}


def stakeholder(call):
    def answer(question):
        asked = (known for known in numbered(call, "details").values() if asks_for(question, known))
        return "; ".join(known.partition(" = ")[2] or "The usual" for known in asked)

    questions = numbered(call, "questions").items()
    return {"answers": [{"number": number, "answer": answer(text)} for number, text in questions]}


def judge(call):
    questions = numbered(call, "questions")
    texts = list(questions.values())
    return {
        "matches": [
            {"detail": number, "questions": [n for n, q in questions.items() if asks_for(q, text)]}
            for number, text in numbered(call, "details").items()
        ],
        "repeated": [n for n, text in questions.items() if text in texts[: n - 1]],
    }


def auditor(call):
    def findings():
        for number, detail in numbered(call, "details").items():
            value = detail.partition(" = ")[2] or "The usual"
            said, written = (
                value in section(call.prompt, tag) for tag in ("questions", "document")
            )
            yield {"detail": number, "revealed": said, "stated": written}

    return {"findings": list(findings()), "contradictions": [], "inventions": []}


REPLIES = {
    "auditor": auditor,
    "baseline_spec": lambda call: {"spec": f"Build {topic_of(call)}."},
    "baseline_gate": lambda call: {"needs_question": True},
    "baseline_interview": baseline_interview,
    "stakeholder": stakeholder,
    "judge": judge,
}
