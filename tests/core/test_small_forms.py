"""The short forms, with scripted replies. Nothing here loads a model."""

import json
import sys

import pytest

from core.analyses.briefing import Briefing
from core.analyses.decisions import FindDecisions, ReviewAnswers
from core.analyses.digest import Digest
from core.analyses.estimate import Estimate
from core.analyses.followups import Explain, Reword, RunOff, Split
from core.analyses.gate import Gate
from core.analyses.precedents import ComparePrecedents
from core.analyses.prose import ReadProse
from core.base.people import Person, Remark, Utterance
from core.state.artifact import Decision
from core.state.effects import About
from core.state.material import Project
from core.state.questions import Option, Question
from workers.models.base import Completion, ModelError
from workers.models.consult import consult
from workers.models.local.engine import messages
from workers.models.local.forms import small_form
from workers.models.local.forms.requests import EXAMPLES
from workers.models.local.model import LocalModel
from workers.monitoring.metrics import Counters

BRIEFING = Briefing(request="Let people export the monthly report as PDF")
PLANNING = FindDecisions(briefing=BRIEFING)
FORMAT = Question(
    area="Format",
    text="Which format should the export use?",
    options=(Option(label="CSV file"), Option(label="PDF file")),
)
SIZE = {"files": 3, "stories": 1}
GOOD = {
    "question": "Who should be able to export the report?",
    "topic": "Access",
    "usual": "Managers only",
    "others": ["Everyone"],
    "why": "It holds salaries.",
}
BLAMING = GOOD | {"question": "You failed to say who the report is for, so who is it?"}
PAPER = {
    "topic": "Paper",
    "question": "Which paper size should the PDF have?",
    "usual": "Letter",
    "others": ["A4"],
    "why": "Letter suits the office printers.",
}
STRAY = {
    "topic": "Pets",
    "question": "Which animal do you like best?",
    "usual": "Cats",
    "others": ["Dogs"],
    "why": "They are quiet.",
}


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
    said = Utterance(person=Person(id="ann", name="ann"), at=0, text=text)
    return ReadProse(briefing=BRIEFING, questions={4: FORMAT}, talk=(said,))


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
def test_a_prompt_stays_short(analysis):
    assert len(small_form(analysis).request().prompt) < 5_000


def test_the_short_forms_open_alike_so_that_the_engine_reads_that_once():
    turns = [messages(small_form(each).request().model_dump()) for each in analyses(BRIEFING)[:3]]
    assert turns[0][:5] == turns[1][:5] == turns[2][:5]
    assert [turn["role"] for turn in turns[0]] == ["system", *["user", "assistant"] * 2, "user"]


def test_the_examples_pass_the_checks_that_replies_must():
    for prompt, reply in EXAMPLES:
        plan = Replies(reply).to(FindDecisions(briefing=Briefing(request=prompt)))
        picks = [point.as_question().labels(point.recommended) for point in plan.questions]
        assert picks == [asked["usual"] for asked in reply["questions"]]


def test_a_small_model_sees_the_answers_without_their_questions(table):
    table.start("export the monthly report").say("1a")
    table.say("accept")
    request = small_form(Gate.of(table.session, About())).request()
    assert all(choice in request.prompt for choice in table.choices)
    assert "?" not in request.prompt
    assert "questions" not in request.reply_schema["properties"]


def test_the_gates_question_does_not_wait_for_a_round():
    (gap,) = Replies(look(GOOD)).to(Gate(briefing=BRIEFING, mode="default")).gaps
    assert gap.stands_alone


@pytest.mark.parametrize(
    ("change", "recommended"),
    [
        ({}, "Letter"),
        ({"others": ["letter", "A4"]}, "Letter"),
        ({"question": "Which paper does the report go on today?"}, ""),
        ({"question": "How many pages should the report have?"}, ""),
    ],
)
def test_the_models_own_pick_is_recommended_unless_it_is_a_fact_or_an_amount(change, recommended):
    (point,) = Replies({"questions": [PAPER | change]}).to(PLANNING).questions
    assert point.as_question().labels(point.recommended) == recommended


@pytest.mark.parametrize(
    "unfit",
    [
        STRAY,
        BLAMING | {"topic": "Readers", "usual": "Staff", "others": ["Clients"]},
        PAPER | {"why": "The trial would end unnoticed."},
        PAPER | {"others": ["A4", "Close the account"]},
        GOOD | {"topic": "Roles", "question": "Which roles get the export button?"},
    ],
    ids=["off topic", "blaming", "copied", "borrowed option", "same options"],
)
def test_an_unfit_question_is_dropped_without_a_reprompt(unfit):
    model = Replies({"questions": [GOOD, unfit]})
    assert [point.question for point in model.to(PLANNING).questions] == [GOOD["question"]]
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("goal", "kept"), [("Offer single sign-on (SSO).", 2), ("Offer a sign-on trial of SSO.", 1)]
)
def test_a_question_may_use_the_plain_words_of_a_sound_goal(goal, kept):
    jargon = PAPER | {"question": "Which protocol should SSO use?"}
    plain = GOOD | {"question": "Who should get single sign-on?"}
    planning = FindDecisions(briefing=Briefing(request="we need SSO"))
    assert len(Replies({"goal": goal, "questions": [jargon, plain]}).to(planning).questions) == kept


def test_what_is_decided_is_not_asked_again_under_its_heading():
    made = Decision(area="access", choice="Finance", reasoning="", source="user")
    later = FindDecisions(briefing=BRIEFING.but(decided=(made,)))
    (point,) = Replies({"questions": [GOOD, PAPER]}).to(later).questions
    assert point.area == "Paper"


@pytest.mark.parametrize(
    ("message", "found", "counts"),
    [
        ("csv is fine by me", {"letters": ["a"]}, True),
        ("the second one", {"letters": ["b"]}, True),
        ("I would go with a", {"letters": ["a"]}, True),
        ("I need a coffee", {"letters": ["a"]}, False),
        ("any file will do", {"letters": ["b"]}, False),
        ("csv is fine by me", {"letters": ["b"]}, False),
        ("plain text please", {"own_words": "plain text"}, True),
        ("back in ten minutes", {"own_words": "A spreadsheet", "unsure": True}, False),
    ],
)
def test_an_answer_counts_only_if_the_message_bears_it_out(message, found, counts):
    reply = {"answers": [{"number": 4} | found], "requirements": [{"quote": message}]}
    reading = Replies(reply).to(prose(message))
    assert (bool(reading.answers), reading.requirements) == (counts, ())


ONLY_WHAT_IS_ASKED = """
import json, sys
wanted = json.loads(input())["reply_schema"]["properties"]["questions"]["items"]["required"]
text = json.dumps({"questions": [{name: json.loads(sys.argv[1])[name] for name in wanted}]})
print(json.dumps({"text": text, "input_tokens": 1, "output_tokens": 1}))
"""


@pytest.mark.parametrize(("tiny", "recommended"), [(False, ("a",)), (True, ())])
def test_a_tiny_model_is_asked_for_no_recommendation(tiny, recommended):
    command = [sys.executable, "-S", "-c", ONLY_WHAT_IS_ASKED, json.dumps(PAPER)]
    model = LocalModel("any", command, 60, tiny=tiny)
    (point,) = consult(model, PLANNING, Counters(), small=True).questions
    assert point.recommended == recommended


def test_a_lone_stray_question_is_asked_for_again():
    (gap,) = Replies(look(STRAY), look(GOOD)).to(Gate(briefing=BRIEFING)).gaps
    assert gap.question == GOOD["question"]


def test_the_summary_is_in_peoples_own_words():
    estimate = Estimate(briefing=BRIEFING.but(corrections=("Weekly too.",)))
    assert Replies(SIZE).to(estimate).summary == f"{BRIEFING.request} Weekly too."


def test_the_gate_shows_the_models_question_without_a_doubled_option():
    gate = Gate(briefing=BRIEFING)
    doubled = GOOD | {"others": ["Everyone", "everyone"]}
    verdict = gate.verdict(Replies(look(doubled)).to(gate))
    assert verdict.clarifying_question == GOOD["question"]
    assert verdict.options == ("Managers only", "Everyone")


def test_with_no_question_the_gate_assumes_only_the_request():
    gate = Gate(briefing=BRIEFING)
    verdict = gate.verdict(Replies(look()).to(gate))
    assert (verdict.decision, verdict.default_assumption) == ("proceed", BRIEFING.request)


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


def test_text_stopped_at_its_limit_is_marked():
    (point,) = Replies({"questions": [GOOD | {"why": "x" * 200}]}).to(PLANNING).questions
    assert point.why[-1] == "…"


def test_an_analysis_with_no_short_form_gets_less_material_and_a_bounded_reply():
    review = ReviewAnswers(briefing=FULL, waiting=(), uncovered=())
    request = small_form(review).request()
    assert len(request.prompt) < 5_000
    assert request.reply_schema["properties"]["questions"]["maxItems"] == 2
    assert "maxItems" not in review.request().reply_schema["properties"]["questions"]


def test_a_refinement_costs_no_call():
    model = Replies()
    assert model.to(ReviewAnswers(briefing=BRIEFING)).questions == ()
    assert model.requests == []
