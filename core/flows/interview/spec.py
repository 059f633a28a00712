"""What a finished interview leaves: the spec, and its part of the artifact."""

from typing import Any

from core.artifacts.markdown import render
from core.artifacts.outline import Outline
from core.flows.interview import scoring, wording, writing
from core.flows.interview.analyses.design import design_decisions
from core.flows.interview.lenses import lenses
from core.state.artifact import Artifact
from core.state.interview import InterviewProgress
from core.state.session import Session

_OPEN_FENCE = "```mermaid\n"


def status(session: Session, state: InterviewProgress) -> str:
    passed = scoring.converged(state, session.options.threshold)
    return "PASSED" if passed else "BELOW_THRESHOLD_EARLY_EXIT"


def record(session: Session, state: InterviewProgress) -> dict[str, Any]:
    """`data.interview`."""
    parts = state.model_dump(mode="json", include={"components", "facts", "entities", "turns"})
    return {
        "status": status(session, state),
        "type": "brownfield" if state.brownfield else "greenfield",
        "threshold": session.options.threshold,
        "ambiguity": state.ambiguity,
        "rounds": parts.pop("turns"),
        **parts,
    }


def document(session: Session, state: InterviewProgress, artifact: Artifact) -> str:
    draft, decisions = state.draft, design_decisions(session)
    assert draft is not None
    passed = scoring.converged(state, session.options.threshold)
    all_lenses = lenses(state, draft.diagrams, has_approach=passed or bool(decisions))
    non_goals = set(map(writing.constraint_of, state.settled("non_goal")))
    text = render(
        "interview.md.j2",
        data=artifact.data,
        outline=Outline(artifact),
        interview=record(session, state),
        state=state,
        draft=draft,
        constraints=[
            each.value
            for each in artifact.data.constraints
            if each.type != "stack" and each not in non_goals
        ],
        design=decisions,
        lenses=all_lenses,
        proposed={boundary.fact: boundary.decider for boundary in draft.deciders},
        risks=dict.fromkeys((*artifact.data.unresolved, *wording.soft_spots(state), *draft.risks)),
        scoring=scoring,
        wording=wording,
    )
    # The template escapes every value, so it leaves its fences empty and no value can open one.
    first, *rest = text.split(_OPEN_FENCE)
    diagrams = (lens.diagram for lens in all_lenses if lens.diagram)
    filled = (f"{diagram}\n{after}" for diagram, after in zip(diagrams, rest, strict=True))
    return _OPEN_FENCE.join((first, *filled))
