"""The short forms, with scripted replies. Nothing here loads a model."""

import json

import pytest

from core.analyses.briefing import Briefing
from core.analyses.decisions import FindDecisions, ReviewAnswers
from core.analyses.digest import Digest
from core.analyses.estimate import Estimate
from core.analyses.followups import Explain, Reword, RunOff, Split
from core.analyses.gate import Gate
from core.analyses.precedents import ComparePrecedents
from core.analyses.prose import ReadProse
from core.base.people import Remark
from core.state.artifact import Decision
from core.state.effects import About
from core.state.material import Project
from core.state.questions import Ballot, Option, Question
from workers.models.base import Completion, ModelError
from workers.models.consult import consult
from workers.models.local.engine import messages
from workers.models.local.forms import small_form
from workers.monitoring.metrics import Counters

BRIEFING = Briefing(request="Let people export the monthly report as PDF")
FORMAT = Question(
    area="Format",
    text="Which format should the export use?",
    options=(Option(label="CSV file"), Option(label="PDF file")),
)
SIZE = {"task": "Export the monthly report.", "files": 3, "stories": 1}
GOOD = {
    "question": "Who should be able to export the report?",
    "topic": "Access",
    "options": ["Managers only", "Everyone"],
    "why": "It holds salaries.",
}
BLAMING = GOOD | {"question": "You failed to say who it is for, so who is it?"}


class Replies:
    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    def complete(self, request):
        self.requests.append(request)
        return Completion(json.dumps(self.replies.pop(0)))

    def to(self, analysis):
        return consult(self, analysis, Counters(), small=True)


def look(*questions, **more):
    return SIZE | {"questions": questions, "reason": "Access is open."} | more


def prose(text):
    message = Ballot(person="ann", at=0, text=text)
    return ReadProse(briefing=BRIEFING, questions={4: FORMAT}, message=message)


def analyses(briefing):
    return [
        Gate(briefing=briefing),
        FindDecisions(briefing=briefing),
        Estimate(briefing=briefing),
        Reword(briefing=briefing, questions={1: FORMAT}),
        RunOff(briefing=briefing, splits={1: Split(question=FORMAT, reasons=("why " * 900,))}),
        Explain(briefing=briefing, number=1, question=FORMAT),
        ComparePrecedents(briefing=briefing),
        prose("word " * 8_000),
        Digest(text="word " * 8_000, part=0, room=500, from_file=False, replaces_input=True),
    ]


LONG = "word " * 8_000
FULL = Briefing(
    capabilities=LONG,
    project=Project(description=LONG),
    conversation=(Remark(author="ann", text=LONG),),
    request=LONG,
    requirements=(LONG,),
    corrections=(LONG,),
    decided=(Decision(area="Format", choice=LONG, reasoning="", source="user"),),
)


@pytest.mark.parametrize("analysis", analyses(FULL), ids=lambda analysis: analysis.name)
def test_a_prompt_stays_short_and_its_examples_fit_its_reply(analysis):
    form = small_form(analysis)
    request = form.request()
    assert len(request.prompt) < 5_000
    assert bool(request.examples) == (analysis.name in ("gate", "decisions", "estimate"))
    for _prompt, reply in request.examples:
        assert list(json.loads(reply)) == request.reply_schema["required"]
        assert isinstance(form.parse(reply), analysis.reply_type)


def test_a_small_model_sees_the_answers_without_their_questions(table):
    table.start("export the monthly report").say("1a")
    table.say("accept")
    prompt = small_form(Gate.of(table.session, About())).request().prompt
    assert prompt.endswith("\nAnswered: " + "; ".join(table.choices))


def test_examples_reach_the_engine_as_earlier_turns():
    request = small_form(Estimate(briefing=BRIEFING)).request()
    turns = messages(request.model_dump())
    assert [turn["role"] for turn in turns] == ["system", *["user", "assistant"] * 3, "user"]
    assert turns[-1]["content"] == request.prompt


def test_the_gate_shows_the_models_question_without_a_doubled_option():
    gate = Gate(briefing=BRIEFING)
    doubled = GOOD | {"options": ["Managers only", "Everyone", "everyone"]}
    verdict = gate.verdict(Replies(look(doubled)).to(gate))
    assert verdict.clarifying_question == GOOD["question"]
    assert verdict.options == ("Managers only", "Everyone")


def test_with_no_question_the_gate_assumes_the_models_reading():
    gate = Gate(briefing=BRIEFING)
    verdict = gate.verdict(Replies(look()).to(gate))
    assert (verdict.decision, verdict.default_assumption) == ("proceed", SIZE["task"])


def test_scope_is_judged_only_against_stated_capabilities():
    assert "lacking" not in small_form(Gate(briefing=BRIEFING)).request().reply_schema["properties"]
    gate = Gate(briefing=BRIEFING.but(capabilities="send mail"))
    verdict = gate.verdict(Replies(look(lacking="Making files.")).to(gate))
    assert verdict.out_of_scope_reason == "Making files."


def test_a_reprompt_gives_the_reason_but_not_the_rejected_words():
    model = Replies(look(BLAMING), look(BLAMING), look(BLAMING))
    with pytest.raises(ModelError, match="nothing fit to show"):
        model.to(Gate(briefing=BRIEFING))
    first, second, third = model.requests
    assert "blames the asker" in second.prompt
    assert BLAMING["question"] not in second.prompt
    assert first.temperature < second.temperature < third.temperature


@pytest.mark.parametrize("design", [BLAMING | {"options": ["Now", "Later"]}, GOOD])
def test_one_good_question_costs_no_reprompt(design):
    model = Replies(SIZE | {"purpose": GOOD, "design": design})
    plan = model.to(FindDecisions(briefing=BRIEFING))
    assert [point.question for point in plan.questions] == [GOOD["question"]]
    assert len(model.requests) == 1


def test_text_stopped_at_its_limit_is_marked():
    assert Replies(SIZE | {"task": "x" * 200}).to(Estimate(briefing=BRIEFING)).summary[-1] == "…"


def test_an_analysis_with_no_short_form_gets_less_material_and_a_bounded_reply():
    review = ReviewAnswers(briefing=FULL, waiting=(), uncovered=())
    request = small_form(review).request()
    assert len(request.prompt) < 5_000
    assert request.reply_schema["properties"]["questions"]["maxItems"] == 2
    assert "maxItems" not in review.request().reply_schema["properties"]["questions"]
