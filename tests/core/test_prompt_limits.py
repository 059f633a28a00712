"""A limit that code checks is told to the model first, since a re-prompt doubles the wait."""

import re

import pytest

from core.analyses.base import schema_of
from core.analyses.decisions import FindDecisions, ReviewAnswers
from core.analyses.followups import Reword
from core.analyses.gate import Gate
from core.analyses.proposals import MOST_OPTIONS
from core.flows.brainstorm.analyses.conflicts import FindConflicts
from core.flows.brainstorm.analyses.questions import AskAsRole, FrameTopic
from core.flows.interview.analyses.assessment import LookUp, ScoreAnswer
from core.flows.interview.analyses.components import MOST_COMPONENTS, ListComponents
from core.flows.interview.analyses.design import MOST_ALTERNATIVES, PlanDesign
from core.flows.interview.analyses.questions import WordQuestion

MOST = {PlanDesign: MOST_ALTERNATIVES} | dict.fromkeys(
    (
        *(Gate, FindDecisions, ReviewAnswers, Reword),
        *(FrameTopic, AskAsRole, FindConflicts),
        *(ListComponents, WordQuestion, ScoreAnswer, LookUp),
    ),
    MOST_OPTIONS,
)


@pytest.mark.parametrize("analysis", MOST, ids=lambda analysis: analysis.name)
def test_the_model_is_told_how_many_options_a_question_may_have(analysis):
    told = rf"2-{MOST[analysis]}\s[\w\s,]*(options|alternatives)"
    assert re.search(told, analysis.instructions)


def test_the_model_is_told_how_many_components_an_idea_may_have():
    components = schema_of(ListComponents.reply_type, "")["properties"]["components"]
    assert str(MOST_COMPONENTS) in components["description"]
