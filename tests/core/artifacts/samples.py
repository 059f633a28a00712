"""Artifacts for tests: one with only the contract's keys, and one with everything."""

from core.state.artifact import Artifact

BARE = {
    "slug": "export-reports",
    "skill": "clarify",
    "scope": {"files": 2, "stories": 1, "complexity": "small"},
    "route_hint": "quickfix",
    "prev": [],
    "data": {
        "topic": "export reports",
        "input_summary": "Let the café’s managers export reports.",
        "decisions": [
            {"area": "Format", "choice": "CSV", "reasoning": "Opens anywhere.", "source": "gemini"}
        ],
        "constraints": [],
    },
}

_CHANNEL = {
    "id": "D-001",
    "area": "Channel",
    "question": "How should customers hear of a failed payment?",
    "choice": "Email",
    "reasoning": "Every customer has an address.",
    "source": "user",
    "options": [
        {"label": "Email", "tradeoff": "cheap, but slow to be read"},
        {"label": "SMS", "tradeoff": "fast, but costs per message"},
    ],
    "rejected": ["SMS"],
    "votes": [
        {"person": "Ana", "choice": "Email"},
        {"person": "Bo", "choice": "SMS", "reason": "mail goes unread"},
        {"person": "Cy", "choice": "Email"},
    ],
    "decided_by": "Ana",
    "rule": "majority",
    "link": "https://example.com/thread/1",
    "topic": "integrations",
    "supersedes": "s0/D-002",
    "history": [{"choice": "Push", "decided_by": "Di"}],
}


def _decision(number, area, choice, **more):
    keys = {"id": f"D-00{number}", "area": area, "choice": choice, "reasoning": ""}
    return keys | {"source": "user", "decided_by": "Ana"} | more


FULL = Artifact.model_validate(
    BARE
    | {
        "slug": "notify-failed-payments",
        "scope": {"files": 6, "stories": 2, "complexity": "medium"},
        "route_hint": "standard",
        "prev": ["research.json"],
        "data": {
            "topic": "add notifications for failed payments",
            "title": "Notify failed payments",
            "input_summary": "Tell customers when a payment fails.",
            "motivation": "Subscriptions lapse unnoticed.",
            "date": "2026-03-04T10:00:00+00:00",
            "version": 2,
            "decider": "Ana",
            "decisions": [
                _CHANNEL,
                _decision(2, "Retries", "Three", source="gemini", decided_by=""),
                _decision(3, "Audience", "Account owners", topic="purpose"),
                _decision(4, "Target", "Churn halves", topic="done", rule="accepted"),
                _decision(5, "Sender", "billing", superseded_by="s9/D-001"),
            ],
            "constraints": [
                {"type": "stack", "value": "Django 5", "source": "detected"},
                {"type": "requirement", "value": "No card numbers in mail", "source": "user"},
            ],
            "scenarios": ["An owner updates the card from the mail."],
            "success_criteria": ["Mail is sent within a minute."],
            "assumptions": ["Stripe reports failures."],
            "unresolved": ["Who writes the copy?"],
            "coverage": {"data": "clear", "failures": "missing", "quality": "partial"},
            "relied_on": [
                {"name": "s0/D-001", "request": "send mail", "area": "Mailer", "choice": "SES"}
            ],
            "handovers": [
                {"previous": "Di", "next": "Ana", "at": "2026-03-03T09:00:00Z", "taken_over": True}
            ],
            "routing_decision": {"intent": "notify", "route": "billing", "why": "they own it"},
            "next_step": "/scout notify-failed-payments",
            "summarised": True,
        },
    }
)

_FIXED = {"slug", "skill", "complexity", "route_hint", "source", "type", "rule", "coverage"}
_FIXED |= {"date", "language", "link", "at"}


def saying(text):
    """`FULL`, with `text` in every field that people or a model can write."""

    def fill(value, inside=""):
        if isinstance(value, dict):
            fixed = _FIXED | ({"topic"} if inside == "decisions" else set())
            return {key: item if key in fixed else fill(item, key) for key, item in value.items()}
        if isinstance(value, tuple):
            return [fill(item, inside) for item in value]
        return text if isinstance(value, str) and value else value

    return Artifact.model_validate(fill(FULL.model_dump()))
