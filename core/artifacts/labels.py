"""What people read for the artifact's fixed values, in the language being spoken."""

from core.locales import _
from core.state.artifact import Decision, Rule, Topic, Vote
from core.state.questions import wish

REASONS_NAMED = 10


def topic_label(topic: Topic) -> str:
    return {
        "purpose": _("users and purpose"),
        "behaviour": _("behaviour"),
        "data": _("data"),
        "interaction": _("interaction"),
        "quality": _("quality attributes"),
        "integrations": _("integrations"),
        "failures": _("failure cases"),
        "limits": _("limits and trade-offs"),
        "terms": _("terms"),
        "done": _("how we know it is done"),
    }[topic]


def rule_label(rule: Rule) -> str:
    return {
        "decider": _("decider's choice"),
        "accepted": _("accepted the recommendation"),
        "majority": _("majority vote"),
        "plurality": _("most votes"),
        "approval": _("approval vote"),
        "run-off": _("run-off vote"),
        "consensus": _("a write-in that every voter chose"),
        "tie-break": _("tie-break"),
        "ruling": _("decider's ruling"),
        "overrule": _("overruled the vote"),
        "delegated": _("delegated"),
        "agreed": _("agreed in the thread"),
        "recommendation": _("the model's recommendation"),
    }[rule]


def complexity_label(complexity: str) -> str:
    return {"small": _("small"), "medium": _("medium"), "large": _("large")}[complexity]


def constraint_label(kind: str) -> str:
    return {
        "stack": _("Stack"),
        "requirement": _("Requirement"),
        "scope": _("Scope"),
        "user-override": _("Override"),
    }[kind]


def action_label(action: str) -> str:
    return {"change": _("Change"), "new": _("Add"), "reuse": _("Reuse")}[action]


def source_label(source: str) -> str:
    named = {"request": _("the request"), "discussion": _("the thread"), "research": _("research")}
    return named.get(source, source)


def wish_of(vote: Vote) -> str:
    return wish(vote.choice, vote.unwanted)


def reason(decision: Decision) -> str:
    """Empty if there is none. The first release wrote "Chosen by …" then."""
    placeholder = decision.reasoning == _("Chosen by {name}.", name=decision.decided_by)
    if decision.reasoning_by == "nobody" or placeholder:
        return ""
    if decision.reasoning_by == "model" and decision.reasoning:
        return _("{reason} (the model's reason)", reason=decision.reasoning)
    if decision.reason_from:
        return f"“{decision.reasoning}” ({decision.reason_from})"
    whole = f"; {decision.reasoning}; "
    backers = (it for it in decision.votes if it.reason and not decision.opposes(it))
    given = [it for it in backers if f"; {it.reason}; " in whole]
    if set("; ".join(it.reason for it in given).split("; ")) == set(decision.reasoning.split("; ")):
        return "; ".join(f"“{it.reason}” ({it.person})" for it in given[:REASONS_NAMED])
    return decision.reasoning


def standing(decision: Decision) -> str:
    """Who stands behind a decision. `source` rules, as every artifact has that key."""
    if decision.source == "gemini":
        return _("Only the model's recommendation; nobody confirmed it")
    if decision.source == "default":
        return _("A default; nobody chose it")
    if decision.rule == "agreed" and decision.decided_by:
        return _("Agreed in the thread, and let stand by {person}", person=decision.decided_by)
    counted = decision.rule in ("majority", "plurality", "approval", "run-off")
    if counted and len(decision.votes) == 1:
        return _("Only {person} answered", person=decision.votes[0].person)
    rule = rule_label(decision.rule)
    if decision.decided_by:
        return _("Decided by {person} ({rule})", person=decision.decided_by, rule=rule)
    return _("Decided by a person ({rule})", rule=rule)
