"""The artifact of a session as it now stands."""

from datetime import UTC, datetime

from core.artifacts.outline import Outline
from core.base.slugs import slugify_topic
from core.base.words import clip, likeness
from core.locales import _
from core.state.artifact import (
    Artifact,
    Data,
    Decision,
    ResearchUse,
    RoutingDecision,
    Spec,
    scope_of,
)
from core.state.session import Session

SLUG_CHARS = 40
TITLE_CHARS = 120


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def free_slug(wanted: str, taken: tuple[str, ...]) -> str:
    slug, number = wanted, 1
    while slug in taken:
        number += 1
        suffix = f"-{number}"
        slug = wanted[: SLUG_CHARS - len(suffix)].rstrip("-") + suffix
    return slug


def build_artifact(session: Session) -> Artifact:
    progress, material, options = session.progress, session.material, session.options
    slug = _slug(session)
    unresolved = tuple(dict.fromkeys((*progress.unresolved, *progress.spec_open)))
    spec = progress.spec or Spec()
    files = sum(plan.action != "reuse" for plan in spec.files) or progress.files
    scope = scope_of(files, progress.stories)
    quick = scope.complexity == "small" and not unresolved
    research, earlier = material.research, {old.name: old for old in material.earlier}
    data = Data(
        topic=session.request or material.documents[0].name,
        input_summary=progress.summary or session.title,
        decisions=tuple(_dated(session, made) for made in progress.decisions),
        constraints=tuple(progress.constraints),
        session_id=session.id,
        version=session.artifact.data.version + 1 if session.artifact else 1,
        mode=options.mode,
        language=session.language,
        title=clip(progress.title, TITLE_CHARS) or session.title,
        date=iso_time(session.now),
        decider=session.people[session.decider],
        handovers=tuple(session.handovers),
        motivation=progress.motivation,
        spec=spec if spec.statements else None,
        scenarios=tuple(map(Outline.told, spec.acceptance)) or tuple(progress.scenarios),
        success_criteria=tuple(progress.success_criteria),
        assumptions=tuple(progress.assumptions),
        unresolved=unresolved,
        no_preference=tuple(progress.no_preference),
        code_facts=tuple(progress.code_facts),
        coverage=dict(progress.coverage),
        relied_on=tuple(earlier[name] for name in progress.relied_on),
        routing_decision=_routing(session, quick=quick),
        next_step=(options.quickfix_step if quick else options.next_step).replace("{slug}", slug),
        summarised=bool(material.summaries),
        research=research
        and ResearchUse(findings=len(research.findings), conflicts=len(research.conflicts)),
    )
    return Artifact(
        slug=slug,
        scope=scope,
        route_hint="quickfix" if quick else "standard",
        prev=(research.name,) if research else (),
        data=data,
    )


def _slug(session: Session) -> str:
    """A plain request gives its own. A heading or "sum up this thread" says nothing of the work."""
    title, written, material = session.title, session.progress.title, session.material
    if written and session.artifact:
        return session.artifact.slug
    indirect = material.conversation or material.documents or title != session.request.strip()
    if written and indirect and not likeness(title, written):
        title = written
    return free_slug(slugify_topic(title), session.taken_slugs)


def _dated(session: Session, made: Decision) -> Decision:
    """A decision that an earlier version already held keeps that version's date."""
    if before := session.artifact:
        for old in before.data.decisions:
            if (old.id, old.choice) == (made.id, made.choice):
                return made.but(date=old.date or before.data.date)
    return made.but(date="")


def _routing(session: Session, *, quick: bool) -> RoutingDecision:
    progress = session.progress
    destinations = {to.name: to.description for to in session.options.destinations}
    if progress.destination in destinations:
        route, why = progress.destination, destinations[progress.destination]
    elif quick:
        route, why = "quickfix", _("The work is small and nothing is unresolved.")
    elif progress.unresolved or progress.spec_open:
        route, why = "standard", _("Some points are unresolved.")
    else:
        route, why = "standard", _("The work spans several files or stories.")
    return RoutingDecision(
        intent=progress.intent or session.title,
        route=route,
        why=why,
        assumptions=tuple(progress.assumptions) or None,
        alternatives=progress.other_readings or None,
    )
