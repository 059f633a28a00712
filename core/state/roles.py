"""The roles that a brainstorm can look through, and the phases that its decisions belong to."""

import re
from typing import Literal, get_args

from core.base.words import clip, normalise
from core.locales import _

Role = str
"""One of the usual nine, or the name of one that somebody wrote in."""
UsualRole = Literal[
    "data-architect",
    "product-manager",
    "product-owner",
    "scrum-master",
    "subject-matter-expert",
    "system-architect",
    "test-strategist",
    "ui-designer",
    "ux-expert",
]
ROLES: tuple[Role, ...] = get_args(UsualRole)

# A decision's `phase` is one of these, a role, or empty if it came from the gate.
INTENT = "intent"
CASTING = "roles"
CONFLICTS = "conflicts"

REMITS: dict[Role, str] = {
    "data-architect": "data models, storage, consistency, retention, privacy and migration",
    "product-manager": "market, value, pricing, priorities, roadmap and measures of success",
    "product-owner": "the first release's scope, stories, acceptance and stakeholders",
    "scrum-master": "delivery cadence, team capacity, dependencies and impediments",
    "subject-matter-expert": "the domain's rules, regulations, standards and exceptions",
    "system-architect": "components, interfaces, scale, latency, resilience and security",
    "test-strategist": "what must be proven, test levels and data, and release gates",
    "ui-designer": "layout, visual language, components, states and screen sizes",
    "ux-expert": "journeys, onboarding, errors and recovery, accessibility and research",
}
"""For the model: what each role answers for."""


def phase_name(phase: str) -> str:
    """What people read for a role, or for any other phase."""
    return {
        INTENT: _("Intent"),
        CASTING: _("Roles"),
        CONFLICTS: _("Conflicts"),
        "data-architect": _("Data architect"),
        "product-manager": _("Product manager"),
        "product-owner": _("Product owner"),
        "scrum-master": _("Scrum master"),
        "subject-matter-expert": _("Subject-matter expert"),
        "system-architect": _("System architect"),
        "test-strategist": _("Test strategist"),
        "ui-designer": _("UI designer"),
        "ux-expert": _("UX expert"),
        "": _("Context"),
    }.get(phase, phase)


def phase_number(phase: str) -> int:
    return {"": 0, INTENT: 1, CASTING: 2, CONFLICTS: 4}.get(phase, 3)


def roles_named(choice: str) -> list[Role]:
    """The roles in the wording of a decision, in its order."""
    usual = {normalise(name): role for role in ROLES for name in (role, phase_name(role))}
    roles: dict[str, Role] = {}
    for entry in re.split("[;；]", choice):
        # A comma may be part of one role's name, unless it sets off a usual one.
        parts = re.split("[,，、]", entry)
        for part in parts if usual.keys() & map(normalise, parts) else [entry]:
            if name := clip(" ".join(part.split()), 80):
                # The capital also keeps a role apart from the other phases.
                role = usual.get(normalise(name)) or name[0].upper() + name[1:]
                roles.setdefault(normalise(role), role)
    return list(roles.values())[: len(ROLES)]
