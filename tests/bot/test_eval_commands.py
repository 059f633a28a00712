"""`clarify eval`, through the real SDK against the stand-in model."""

import json
import re

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.eval.baseline import PlainGate
from bot.eval.models import Respondent
from bot.eval.running import Runner
from tests.standins.model import Call, Fault, ModelStandIn
from tests.standins.replies import gap, reply_to, section
from workers.models.base import ModelError

VAGUE = {"id": "vague", "request": "Improve the export", "needs_question": True, "note": "SECRET"}
CLEAR = {"id": "clear", "request": "Rename export to <b>dump</b>", "needs_question": False}
ALERTS = {
    "id": "alerts",
    "request": "Add price alerts",
    "details": [
        {"description": "Stored records", "importance": 3, "options": ["In a shoebox"]},
        {"description": "Budget", "importance": 1, "value": "Twelve euros"},
    ],
}
SEARCH = {"request": "Add fuzzy search", "asked_about": ["launch"]}
WHICH = gap("Export", "Which export should be improved before the others?", "CSV", "PDF")
REFEREES = ("stakeholder", "judge", "auditor")


@pytest.fixture
def model():
    with ModelStandIn() as standin:
        yield standin


@pytest.fixture
def run(model, tmp_path):
    env = model.env | {"CLARIFY_MODEL": "openai:m", "CLARIFY_DATA_DIR": str(tmp_path / "data")}

    def run(command, rows, *flags, **settings):
        file = tmp_path / "rows.jsonl"
        file.write_text("\n".join(map(json.dumps, rows)))
        arguments = ["eval", command, str(file), *map(str, flags)]
        return CliRunner().invoke(app, arguments, env=env | settings, catch_exceptions=False)

    return run


@pytest.fixture
def figures(run):
    def figures(*arguments):
        result = run(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return figures


def asks_if_vague(call):
    return {"gaps": [WHICH]} if "Improve" in section(call.prompt, "request") else {}


def plain_round(*questions):
    return {"questions": [{"question": text, "options": options} for text, *options in questions]}


def test_the_gate_is_scored_beside_the_baseline_and_sees_no_labels(figures, model):
    model.always("gate", asks_if_vague)
    found = figures("gate", [VAGUE, CLEAR])
    assert (found["rows"], found["accuracy"], found["balanced_accuracy"]) == (2, 1, 1)
    assert found["baseline"]["balanced_accuracy"] == 0.5
    assert (found["calls"], found["baseline"]["calls"], found["warnings"]) == (2, 2, [])
    assert found["input_tokens"] > found["baseline"]["input_tokens"] > 0
    assert found["results"][0]["clarify"]["question"] == WHICH["question"]
    assert not any(re.search("SECRET|vague|needs_question", call.prompt) for call in model.calls)


def test_a_gate_that_always_asks_gets_a_warning_and_its_misses_listed(run, model):
    model.always("gate", {"gaps": [WHICH]})
    report = run("gate", [VAGUE, CLEAR]).stdout
    assert "| Balanced accuracy | 0.500 | 0.500 |" in report
    assert "100% of the requests labelled clear" in report
    misses = report.partition("## Misses")[2]
    assert r"Rename export to \<b>dump\</b>" in misses
    assert WHICH["question"] in misses
    assert "Improve the" not in misses


def test_reprompts_are_counted_and_failures_are_wrong(figures, model):
    model.always("gate", lambda call: "not JSON" if "Rename" in call.prompt else {"gaps": [WHICH]})
    found = figures("gate", [VAGUE, CLEAR])
    assert (found["accuracy"], found["failures"], found["calls"]) == (0.5, 1, 4)
    assert found["reprompts"] == {"bad_json": 2}


def test_a_second_run_asks_only_what_failed_or_changed(figures, model, monkeypatch):
    def asked_by(*flags):
        model.calls.clear()
        figures("gate", [CLEAR], *flags)
        return sorted(call.analysis for call in model.calls)

    model.script("gate", Fault.blocked())
    assert asked_by() == ["baseline_gate", "gate"]
    assert asked_by() == ["gate"]
    assert asked_by() == []
    monkeypatch.setattr(PlainGate, "instructions", "Is it vague?")
    assert asked_by() == ["baseline_gate"]
    assert asked_by("--fresh") == asked_by("--model", "openai:other") == ["baseline_gate", "gate"]


def test_an_interruption_stops_the_calls_and_says_how_to_go_on():
    def interrupted(row):
        raise KeyboardInterrupt

    respondent = Respondent("m", model=None)
    with pytest.raises(ModelError, match="run again"):
        Runner([respondent]).both([1, 2], interrupted, str, dict)
    assert respondent.stopped.is_set()


def test_what_would_fail_on_every_row_gives_no_figures(run, model):
    unopened = run("gate", [VAGUE], "--model", "gemini:g", GEMINI_API_KEY="")
    assert (unopened.exit_code, unopened.stdout) == (2, "")
    assert "GEMINI_API_KEY" in unopened.stderr
    model.always("*", Fault.bad_key())
    refused = run("interview", [ALERTS])
    assert (refused.exit_code, refused.stdout) == (1, "")


def test_the_report_goes_to_its_file_but_never_over_the_rows(run, tmp_path):
    report = tmp_path / "new" / "report.md"
    assert run("gate", [VAGUE], "--report", report).stdout == ""
    assert "Improve the export" in report.read_text()
    assert run("gate", [VAGUE], "--report", tmp_path / "rows.jsonl").exit_code == 2


def test_interviews_are_scored_on_what_was_asked(figures, model, tmp_path):
    found = figures("interview", [ALERTS, SEARCH, CLEAR], "--transcripts", tmp_path / "t")
    assert (found["rows"], found["skipped"]) == (2, 1)
    assert found["recovered"] == {"found": 2, "details": 3, "share": 2 / 3}
    assert (found["questions"], found["mean_rounds"], found["failures"]) == (6, 1, 0)
    assert found["baseline"]["recovered"]["found"] == 0
    tested = [call for call in model.calls if call.analysis not in REFEREES]
    arms = (found, found["baseline"])
    assert sum(arm["calls"] + arm["document"]["calls"] for arm in arms) == len(tested)
    assert any("In a shoebox" in call.prompt for call in tested)
    assert not any(re.search("Budget|Twelve", call.prompt) for call in tested)
    [transcript] = (tmp_path / "t").glob("*alerts.default.txt")
    story = r"> Add price alerts.*Postgres.*> \d: In a shoebox.*> accept.*Clarified"
    assert re.search(story, transcript.read_text(), re.DOTALL)


def test_the_final_documents_are_scored_after_the_last_round_is_answered(figures, model, tmp_path):
    def audit(call):
        return {} if "MUST" in call.prompt else {"inventions": ["a", "b"], "contradictions": ["c"]}

    model.always("auditor", audit)
    model.always("baseline_interview", plain_round(("What budget is there?",)))
    found = figures("interview", [ALERTS], "--rounds", 1, "--transcripts", tmp_path)
    ours, plain = found["document"], found["baseline"]["document"]
    assert ours["stated"] == {"found": 1, "details": 2, "share": 0.5}
    assert ours["stated_of_revealed"] == {"found": 1, "details": 1, "share": 1}
    assert plain["stated_of_revealed"] == {"found": 0, "details": 1, "share": 0}
    assert [(it["contradictions"], it["unmarked_inventions"]) for it in (ours, plain)] == [
        (0, 0),
        (1, 2),
    ]
    assert (found["calls"], ours["calls"], plain["calls"]) == (2, 1, 1)
    assert len({section(call.prompt, "document") for call in model.calls_to("auditor")}) == 2
    assert "A: Twelve euros" in model.calls_to("baseline_spec")[0].prompt
    assert "MUST be: In a shoebox" in (tmp_path / "001-alerts.default.md").read_text()
    assert (tmp_path / "001-alerts.baseline.md").read_text() == "Build Add price alerts."


def test_the_baseline_has_the_same_stakeholder_rounds_and_judge(figures, model):
    model.script("baseline_interview", plain_round(("What matters?", "Budget", "Speed")))
    model.always("baseline_interview", plain_round(("Where do stored records go?",)))
    found = figures("interview", [ALERTS])["baseline"]
    assert found["by_round"] == [0.5, 1, 1]
    assert (found["questions"], found["repeated_questions"], found["calls"]) == (3, 1, 3)
    assert "A: Twelve euros" in model.calls_to("baseline_interview")[1].prompt
    assert len({call.instructions for call in model.calls_to("judge")}) == 1
    assert not any(re.search("(?i)baseline|clarify", c.prompt) for c in model.calls_to("judge"))


def test_the_gates_question_uses_up_a_round(figures, model):
    model.script("gate", {"gaps": [WHICH]})
    row = VAGUE | {"asked_about": ["stored records"]}
    assert figures("interview", [row], "--rounds", 1)["by_round"] == [0]
    assert figures("interview", [row], "--rounds", 2)["by_round"] == [0, 1]


@pytest.mark.parametrize("mode", ["default", "deep", "brainstorm"])
def test_every_mode_is_driven_to_its_end(figures, mode):
    found = figures("interview", [ALERTS], "--mode", mode, "--rounds", 40)
    assert found["failures"] == 0
    assert 1 <= found["mean_rounds"] < 40


def test_a_failed_session_keeps_what_it_had_found(run, model):
    model.always("review", Fault.blocked())
    report = run("interview", [ALERTS]).stdout
    assert "| Details recovered | 50.0% (1 of 2) | 0.0% (0 of 2) |" in report
    assert "| Failures | 1 | 0 |" in report
    assert "Missed: Budget (importance 1); the baseline missed it too." in report


def test_a_row_that_cannot_be_judged_is_left_out_of_both_arms(figures, run, model):
    astray = {"matches": [{"detail": 1, "questions": [99]}]}
    model.always(
        "judge",
        lambda call: astray if "Postgres" in call.prompt and "Budget" in call.prompt else {},
    )
    found = figures("interview", [ALERTS, SEARCH])
    assert (found["rows"], found["baseline"]["recovered"]["details"]) == (1, 1)
    assert "left out" in found["warnings"][0]
    assert run("interview", [ALERTS]).exit_code == 1


def unanswered(folder):
    requests = {
        path: path.with_name(f"{path.name[:-11]}.reply.json") for path in folder.glob("*.md")
    }
    return {request: reply for request, reply in requests.items() if not reply.exists()}


def answer(request, reply):
    text = request.read_text()
    schema = json.loads(text.rpartition("```json")[2].strip("`\n"))
    call = Call(schema["title"], "", text.partition("# Prompt")[2], schema)
    reply.write_text(json.dumps(reply_to(call)))


@pytest.mark.parametrize(
    ("command", "rows", "passes"),
    [
        ("gate", [VAGUE, CLEAR], [4]),
        # The gate; the first round; answers; second thoughts; the spec; two judgements.
        # The baseline has no gate, so it is done a pass sooner.
        ("interview", [ALERTS, SEARCH], [4, 4, 4, 4, 4, 4, 2]),
    ],
)
def test_files_are_answered_in_few_passes(run, figures, tmp_path, command, rows, passes):
    folder = tmp_path / "batch"
    for expected in passes:
        result = run(command, rows, "--model", f"files:{folder}", "--json")
        assert (result.exit_code, result.stdout) == (3, "")
        assert f"Pending requests: {expected} in {folder}" in result.stderr
        assert len(unanswered(folder)) == expected
        for request, reply in unanswered(folder).items():
            answer(request, reply)
    offline, online = figures(command, rows, "--model", f"files:{folder}"), figures(command, rows)
    measure = "confusion" if command == "gate" else "recovered"
    assert (offline[measure], offline["calls"]) == (online[measure], online["calls"])


def test_another_model_can_referee(run, model, tmp_path):
    result = run("interview", [ALERTS], "--judge", f"files:{tmp_path}", "--stakeholder", "openai:s")
    assert result.exit_code == 3
    assert (len(model.calls_to("stakeholder")), model.calls_to("judge")) == (2, [])
    assert len(unanswered(tmp_path)) == 2
