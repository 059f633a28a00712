"""Reading a brainstorm's request, and checking its guidance."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.flows.brainstorm.guidance import Guidance, faults
from core.flows.brainstorm.statements import is_tentative
from core.flows.brainstorm.topic import Request, read_request
from core.state.brainstorm import Outcome
from tests.core.table import Table
from tests.core.test_brainstorm import brainstorm, finish


@pytest.fixture(scope="module")
def guide():
    artifact = finish(brainstorm(Table())).session.artifact
    return Guidance(artifact, Outcome.model_validate(artifact.data.brainstorm))


@pytest.mark.parametrize(
    "text",
    [
        "GOAL: sell tea SCOPE: web CONTEXT: small shop",
        "goal: sell tea\r\nscope: web\r\ncontext: small shop\r\n",
        "*Scope:* web, *Goal:* sell tea, *Context:* small shop",
        "目标：sell tea；范围：web；背景：small shop",
    ],
)
def test_a_structured_request_is_read_however_it_is_typed(text):
    assert read_request(text) == Request(goal="sell tea", scope="web", context="small shop")


@pytest.mark.parametrize("text", ["add a field named scope: text", "SCOPE: web", "GOAL:"])
def test_other_requests_are_free_text(text):
    assert read_request(text) == Request(goal=text)


@pytest.mark.parametrize(
    ("answer", "tentative"),
    [
        ("T.B.D.", True),
        ("待定", True),
        ("用缓存？再说", True),
        ("/a?b=1", False),
        ("等待定时任务", False),
    ],
)
def test_tentative_answers(answer, tentative):
    assert is_tentative(answer) == tentative


def test_each_check_can_fail(guide):
    text, decisions, outcome = guide.markdown(), guide.artifact.data.decisions, guide.outcome
    assert list(faults(text, decisions, outcome)) == []
    for slip in ("Why?", "Owner TBD"):
        assert list(faults(f"{slip}\n{text}", decisions, outcome)) == [
            f"This is not a statement: {slip}"
        ]
    untraced = ["D-001 does not trace to a ballot."]
    assert list(faults(text, (decisions[0].but(votes=()), *decisions[1:]), outcome)) == untraced
    assert list(faults(text.replace("| D-001 |", "| |"), decisions, outcome)) == untraced
    assert list(faults(text, decisions[:-1], outcome)) == [
        "The conflict in D-005, D-008 is not resolved."
    ]


PIECES = ["?", "？", "TBD", "tb", "d", "t.b.d", "待定", "\n## ", "|", " ", "a", "; ", "¿"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(words=st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_the_checks_hold_whatever_people_write(guide, words):
    data = guide.artifact.data
    first = data.decisions[0]
    votes = (first.votes[0].but(person=words, choice="Another"),)
    first = first.but(area=words, choice=words, reasoning=words, decided_by=words, votes=votes)
    data = data.but(
        decisions=(first, *data.decisions[1:]),
        title=words,
        topic=f"GOAL: x SCOPE: {words}",
        decider=words,
        unresolved=(words,),
    )
    markdown = Guidance(guide.artifact.but(data=data), guide.outcome).markdown()
    assert list(faults(markdown, data.decisions, guide.outcome)) == []
