"""Whole sessions with a back end that declines the optional analyses."""

import json
from functools import partial

import pytest

from core.base.people import Remark
from core.state.effects import Gather
from workers.models.consult import consult

REQUEST = "Let people export the monthly report"
FORMAT = {
    "topic": "Format",
    "question": "Which format should the report have?",
    "usual": "CSV file",
    "others": ["PDF file"],
    "why": "Any spreadsheet opens it.",
}


@pytest.fixture
def small(table, monkeypatch):
    monkeypatch.setattr("tests.core.table.consult", partial(consult, small=True))
    table.model.always("gate", json.dumps({"questions": []}))
    table.model.always("decisions", json.dumps({"questions": [FORMAT]}))
    table.model.always("prose", "{}")
    return table


def called(table):
    return [call.analysis for call in table.model.calls]


def test_it_finishes_without_a_spec(small):
    small.start(REQUEST).say("accept")
    assert (small.choices, small.session.artifact.data.spec) == (["CSV file"], None)
    assert called(small) == ["gate", "decisions"]


def test_an_earlier_thread_gets_no_recap(small):
    talk = tuple(Remark(author=name, person=name, text="Yes, do it.") for name in ("a", "b", "c"))
    small.gathered = small.gathered.but(conversation=talk)
    small.start(REQUEST, errand=Gather())
    assert small.session.talk.recap != "due"
    assert called(small) == ["gate", "decisions"]
    assert FORMAT["question"] in small.last


def test_the_decider_is_told_when_no_answer_is_found(small):
    small.start(REQUEST).say("whatever the accountants are used to")
    assert "I did not count that as an answer." in small.last
    assert "<thread>" not in small.model.calls_to("prose")[0].prompt


def test_talk_and_questions_to_the_bot_cost_no_call(small):
    small.start(REQUEST).say("we spoke about this at lunch yesterday", by="bob")
    small.wait(200)
    small.say("what do other companies do here?", addressed=True)
    assert "I don't know." in small.last
    assert called(small) == ["gate", "decisions"]
