"""A topic that already has guidance: regenerate it, update chosen sections, or cancel."""

from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from core.artifacts.build import free_slug
from core.base.slugs import same_topic, slugify_topic
from core.base.words import clip, normalise
from core.cards.parts import Card, link, section
from core.flows.brainstorm.topic import read_request
from core.locales import _, line
from core.rounds.asking import ask, offer
from core.state.artifact import Constraint, Decision, FullName, Precedent
from core.state.brainstorm import BrainstormProgress, Claim, EarlierGuidance, Prose, Replaced
from core.state.questions import Option, Question
from core.state.roles import CASTING, CONFLICTS, INTENT, phase_name
from core.state.session import Session

SECTIONS = "sections"


def on_this_topic(session: Session) -> EarlierGuidance | None:
    """The newest with this slug, preferring one that is worded alike."""
    slug = slugify_topic(session.title)
    found = (old for old in session.material.guidance if old.slug == slug)
    return min(found, key=lambda old: _worded_otherwise(session, old), default=None)


def folder_slug(session: Session) -> str:
    """While the choice about earlier guidance is open, that guidance's."""
    state = session.progress.brainstorm or BrainstormProgress()
    return (state.earlier.folder if state.earlier else state.folder) or slugify_topic(session.title)


def free_folder(session: Session) -> str:
    taken = tuple(old.folder for old in session.material.guidance)
    return free_slug(slugify_topic(session.title), taken)


def _worded_otherwise(session: Session, old: EarlierGuidance) -> bool:
    return bool(old.artifact and not same_topic(session.title, old.artifact.data.title))


def binding(
    recalled: tuple[Precedent, ...], guidance: tuple[EarlierGuidance, ...]
) -> tuple[Precedent, ...]:
    """Guidance that is about to be redone must not keep its own questions from being asked."""
    redone = {old.artifact.data.session_id for old in guidance if old.artifact}
    return tuple(old for old in recalled if FullName.read(old.name).session not in redone)


def offer_choices(session: Session, earlier: EarlierGuidance) -> None:
    choices = {"regenerate": _("Regenerate"), "update": _("Update sections"), "cancel": _("Cancel")}
    lines = [line("See {where}", where=link(earlier.where, earlier.where)) if earlier.where else ()]
    if earlier.artifact and earlier.outcome:
        data = earlier.artifact.data
        lines += [
            line("“{title}”, finished on {day}.", title=data.title, day=data.date[:10]),
            line("I can start afresh, or ask again about the sections that you choose."),
        ]
    else:
        del choices["update"]
        lines.append(
            line("Its JSON record is gone, so I cannot update sections; I can only replace it all.")
        )
    if _worded_otherwise(session, earlier):
        choices = {"keep both": _("Keep both"), **choices}
        lines.append(line("If yours is another topic, `keep both` leaves that guidance alone."))
    card = Card(title=_("This topic already has guidance"), sections=(section(*lines),))
    offer(session, "guidance", card, choices, recommended=next(iter(choices)))


def ask_which_sections(session: Session, earlier: EarlierGuidance) -> None:
    assert earlier.artifact is not None
    assert earlier.outcome is not None
    decisions, roles = earlier.artifact.data.decisions, earlier.outcome.selected_roles
    phases = (INTENT, *roles, CASTING, CONFLICTS)
    options = tuple(
        Option(
            label=phase_name(phase),
            tradeoff=clip("; ".join(d.choice for d in decisions if d.phase == phase), 150),
            value=phase,
        )
        for phase in phases
    )
    question = Question(
        area=_("Sections"),
        text=_("Which sections should I ask about again? The others keep their decisions."),
        options=options,
        recommended=tuple(ascii_lowercase[1 : len(roles) + 1]) or ("a",),
        max_picks=len(options),
        tag=SECTIONS,
        fixed=True,
        recorded=False,
    )
    ask(session, [question], title=_("Update the guidance"), audience="decider")


def regenerate(state: BrainstormProgress) -> None:
    assert state.earlier is not None
    state.folder = state.earlier.folder
    if state.earlier.artifact:
        data = state.earlier.artifact.data
        state.replaced = _replaced(data.session_id, data.decisions)
    state.earlier = None


def update(session: Session, state: BrainstormProgress, redo: set[str]) -> None:
    """Carry over all that lies outside the sections to `redo`, with its votes."""
    assert state.earlier is not None
    artifact, outcome, progress = state.earlier.artifact, state.earlier.outcome, session.progress
    assert artifact is not None
    assert outcome is not None
    resolved_by = {conflict.resolution: conflict for conflict in outcome.conflicts}
    new_ids: dict[str, str] = {}
    for old in artifact.data.decisions:
        conflict = resolved_by.get(old.id)
        sources = conflict.decisions if conflict else ()
        if old.phase in redo or not all(source in new_ids for source in sources):
            continue
        new_ids[old.id] = progress.record(old.but(supersedes="")).id
        if conflict:
            renumbered = tuple(new_ids[source] for source in sources)
            state.conflicts.append(conflict.but(decisions=renumbered, resolution=new_ids[old.id]))
    for constraint in (*artifact.data.constraints, *_not_repeated(session, artifact.data.topic)):
        if constraint.source != "detected":
            progress.constrain(constraint)
    if CASTING not in redo:
        session.options = session.options.but(count=outcome.count)
    dropped = (old for old in artifact.data.decisions if old.id not in new_ids)
    state.replaced = _replaced(artifact.data.session_id, dropped)
    state.kept = _kept(outcome.guidance, new_ids, goals=INTENT not in redo)
    state.waiting = {phase: [] for phase in (INTENT, *outcome.selected_roles) if phase not in redo}
    state.roles = [] if CASTING in redo else list(outcome.selected_roles)
    state.keywords, state.challenges = outcome.keywords, outcome.challenges
    state.framed_after = None if INTENT in redo else len(progress.corrections)
    state.folder, state.earlier = state.earlier.folder, None


def _not_repeated(session: Session, earlier_request: str) -> Iterator[Constraint]:
    """The earlier request's SCOPE and CONTEXT, on which the kept decisions rest."""
    old, new = read_request(earlier_request), read_request(session.request)
    if old.scope and not new.scope:
        yield Constraint(type="scope", value=_("Scope: {scope}", scope=old.scope), source="user")
    if old.context and not new.context:
        value = _("Context: {context}", context=old.context)
        yield Constraint(type="scope", value=value, source="user")


def with_kept_wording(state: BrainstormProgress, new: Prose) -> Prose:
    if (kept := state.kept) is None:
        return new
    impacts = {impact.decision: impact for impact in (*new.impacts, *kept.impacts)}
    return new.but(
        positioning=kept.positioning or new.positioning,
        objectives=kept.objectives or new.objectives,
        success_criteria=kept.success_criteria or new.success_criteria,
        impacts=tuple(impacts.values()),
    )


def supersede(session: Session, state: BrainstormProgress) -> None:
    """Link each new decision to the one that said otherwise about the same thing."""
    replaced = {(old.phase, normalise(old.area)): old for old in state.replaced}
    for new in session.progress.decisions:
        old = replaced.pop((new.phase, normalise(new.area)), None)
        if old and old.choice != new.choice and not new.supersedes:
            session.progress.replace(new.but(supersedes=old.name))
    state.replaced = []


def _replaced(session_id: str, decisions: Iterable[Decision]) -> list[Replaced]:
    return [
        Replaced(
            name=str(FullName(session_id, old.id)),
            phase=old.phase,
            area=old.area,
            choice=old.choice,
        )
        for old in decisions
        if not old.superseded_by
    ]


def _kept(old: Prose, new_ids: dict[str, str], *, goals: bool) -> Prose:
    def standing(claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
        if not (goals and all(cited in new_ids for claim in claims for cited in claim.decisions)):
            return ()
        return tuple(c.but(decisions=tuple(map(new_ids.get, c.decisions))) for c in claims)

    return Prose(
        positioning=old.positioning if goals else "",
        objectives=standing(old.objectives),
        success_criteria=standing(old.success_criteria),
        impacts=tuple(
            impact.but(decision=new_ids[impact.decision])
            for impact in old.impacts
            if impact.decision in new_ids
        ),
        considerations=(),
        integration_points=(),
        risks=(),
        next_steps=(),
    )
