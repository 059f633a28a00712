"""The stand-in model's reply to each analysis, when a test has scripted none."""

import re
from functools import cache, reduce
from importlib import import_module
from operator import or_
from pathlib import Path

from core.base.words import content_words


def section(prompt, tag):
    found = re.search(rf"<{tag}>\n(.*?)\n</{tag}>", prompt, re.DOTALL)
    return found[1] if found else ""


def topic_of(call):
    """Enough of the request to pass the check that a question is not generic."""
    request = re.sub(r"[?？؟]", "", section(call.prompt, "request"))
    words = [word[:40] for word in request.split() if content_words(word)]
    return " ".join(words[:6]) or "this"


def is_chinese(call):
    return bool(re.search(r"[\u4e00-\u9fff]", topic_of(call)))


def proposal(area, question, *labels, why="It is the simplest that would do.", **more):
    """A question whose first option is the recommended one."""
    return {
        "area": area,
        "question": question,
        "options": list(labels),
        "tradeoffs": [f"What choosing {label} costs." for label in labels],
        "suggested": "a" if labels else "",
        "why": why,
        **more,
    }


def point(area, question, *labels, kind="technical", several=False, **more):
    shape = "ticks" if several else "approach" if kind == "technical" else "choice"
    return proposal(area, question, *labels, **{"shape": shape, "topic": "behaviour"} | more)


def gap(area, question, *labels, **more):
    defaults = {"unresolved": "referent", "ambiguity_type": "target_identifier"}
    defaults["shape"] = "choice" if len(labels) > 1 else "value"
    return proposal(area, question, *labels, description=f"{area} is open.", **defaults | more)


def gate(call):
    chinese = is_chinese(call)
    return {
        "intent": f"{topic_of(call)}.",
        "assumptions": ["先做一个小的版本。" if chinese else "A small first version will do."],
        "confidence": 0.9,
        "files": 4,
        "stories": 2,
        "basis": "The gaps have safe defaults.",
    }


def sizing(call):
    return {"summary": f"{topic_of(call)}.", "files": 4, "stories": 2}


def decisions(call):
    topic = topic_of(call)
    questions = [
        point(
            "Rollout", f"Who gets {topic} at launch, before anyone else?", "Staff", "Beta", "All"
        ),
        point(
            "Storage", f"Where does {topic} keep its stored records?", "Postgres", "Redis", "Files"
        ),
        point("Timing", f"How quickly must {topic} react to events?", "At once", "Hourly", "Daily"),
    ]
    return sizing(call) | {"motivation": "People are blocked without it.", "questions": questions}


def listed(call, tag):
    """The number, area and option labels of each question in a section."""
    blocks = re.findall(
        r"^(\d+)\. \[(.*?)\] .*((?:\n  [a-z]\) .*)*)", section(call.prompt, tag), re.M
    )
    return [(int(n), area, re.findall(r"[a-z]\) ([^:\n]*)", body)) for n, area, body in blocks]


def reword(call):
    text = "Picture {topic} on its first day: which {area} would you expect then?"
    return {
        "questions": [
            proposal(
                area, text.format(topic=topic_of(call), area=area), "The plain one", "The rich one"
            )
            for _number, area, _labels in listed(call, "questions")
        ]
    }


def run_off(call):
    return {
        "questions": [
            {
                "question": f"For {topic_of(call)}, what matters most about {area}?",
                "conditions": [f"If {label} matters most." for label in labels],
            }
            for _number, area, labels in listed(call, "split_votes")
        ]
    }


def prose(call):
    """Prose answers a lone open question, and is talk otherwise."""
    questions = listed(call, "questions")
    if len(questions) != 1:
        return {}
    return {"answers": [{"number": questions[0][0], "own_words": section(call.prompt, "message")}]}


def digest(call):
    text = section(call.prompt, "text")
    musts = [line.strip("-* ") for line in text.splitlines() if " must " in line]
    return {"summary": text[:300], "requirements": musts[:10]}


REPLIES = {
    "gate": gate,
    "decisions": decisions,
    "review": sizing,
    "estimate": sizing,
    "digest": digest,
    "picture": lambda call: {
        "seen": bool(call.pictures),
        "title": "Payment screen",
        "description": "A payment form with an error banner.",
        "transcription": "Your card was declined",
    },
    "precedents": lambda call: {"relied_on": [], "contradictions": []},
    "reword": reword,
    "run_off": run_off,
    "explain": lambda call: {"explanation": "It decides how much work the first version is."},
    "prose": prose,
}


@cache
def _all_replies():
    # Imported late because they build on the helpers above.
    files = Path(__file__).parent.glob("replies_*.py")
    others = (import_module(f"tests.standins.{file.stem}").REPLIES for file in files)
    return reduce(or_, others, REPLIES)


def reply_to(call):
    return _all_replies()[call.analysis](call)
