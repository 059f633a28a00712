"""A brainstorm from its request to its guidance, through `step` alone."""

import json
import re

import pytest

from core.engine.foresight import calls_after, likely_outcomes
from core.rounds.standing import answerable
from core.state.artifact import Precedent
from core.state.brainstorm import EarlierGuidance
from core.state.options import Options
from tests.core.table import Table
from tests.standins import replies_brainstorm as standin
from tests.standins.replies import gap, section
from workers.models.base import ModelError

TOPIC = "build a clinic booking platform"
SLUG = "build-clinic-booking-platform"
PASSED = "The guidance passed its checks"


@pytest.fixture
def table():
    return Table()


def brainstorm(table, *replies, flags="--count 2", topic=TOPIC, **fields):
    """With two roles: 1-3 intent, 4 roles, 5-7 and 8-10 per role, 11 the conflict."""
    table.start(f"--brainstorm {flags} {topic}", **fields)
    for reply in replies:
        table.say(reply)
    return table


def finish(table):
    for _round in range(30):
        if table.finished:
            return table
        table.say("accept")
    raise AssertionError(table.last)


def file(table, name):
    return next(text for path, text in table.files.items() if path.endswith(name))


def guidance(table):
    return file(table, "guidance-specification.md")


def body(table):
    return guidance(table).partition("## Appendix")[0]


def open_areas(table):
    return [asked.question.area for asked in answerable(table.session)]


def outcome(table):
    return table.session.artifact.data.brainstorm


@pytest.mark.parametrize(
    ("topic", "count"),
    [
        (TOPIC, 1),
        (TOPIC, 9),
        ("构建实时协作平台，支持多人同时编辑文档", 3),
        ("How do we fix the TBD list?", 2),
        ("hi", 2),
        ("ऑनलाइन बुकिंग मंच", 2),
        ("TBD", 2),
        ("https://example.com/a/very/long/path?with=query", 2),
        ("🚀", 2),
        ("Créer une plateforme de réservation", 2),
        ("リアルタイム共同編集を作る", 2),
    ],
)
def test_accept_alone_reaches_the_guidance(table, topic, count):
    finish(brainstorm(table, flags=f"--count {count}", topic=topic))
    assert len(outcome(table)["selected_roles"]) == count
    assert len(table.session.asked[4].question.options) == min(count + 2, 9)
    assert len(table.decisions) == 4 + 3 * count + (count > 1)
    assert "⚠" not in table.text
    assert not re.search(r"[?？]|TBD", guidance(table).rpartition("\n## ")[0])


def test_the_files_and_the_artifact(table):
    request = "GOAL: Build a clinic booking platform SCOPE: web only CONTEXT: 200 clinics"
    finish(brainstorm(table, topic=request, taken_slugs=(SLUG,)))
    folder, data = f".workflow/WFS-{SLUG}", table.session.artifact.data
    assert set(table.files) == {
        f".clarify-{SLUG}-2.json",
        f".clarify-{SLUG}-2.md",
        f"{folder}/.brainstorming/guidance-specification.md",
        f"{folder}/workflow-session.json",
    }
    assert json.loads(file(table, "workflow-session.json")) == {
        "session_id": f"WFS-{SLUG}",
        "type": "brainstorming",
        "topic": request,
        "selected_roles": ["system-architect", "product-manager"],
        "phase_completed": "artifacts",
        "timestamp": data.date,
        "count_parameter": 2,
    }
    assert re.findall("^## (.*)", guidance(table), re.MULTILINE) == [
        "Metadata",
        "Positioning and goals",
        "System architect",
        "Product manager",
        "Resolved conflicts",
        "Integration points",
        "Risks and mitigations",
        "Next steps",
        "Appendix: decision record",
    ]
    assert "- Scope: web only" in body(table)
    assert "**CONFIRMED** The first release serves the chosen users. (D-001)" in body(table)
    assert "Resolves: D-005, D-008 (hidden dependency)" in body(table)
    assert "| Decision ID | Category | Question | Selected | Phase | Rationale |" in guidance(table)
    assert data.success_criteria == ("The chosen measure rises within a quarter.",)
    assert (len(data.scenarios), data.coverage["purpose"]) == (1, "clear")
    assert table.session.artifact.scope.complexity == "large"


def test_the_checklist_follows_the_phases(table):
    brainstorm(table, "accept", "4bd", "close", "accept")
    expected = "✓ Intent · ✓ Roles · ✓ Product manager · ▸ Data architect · ○ Conflicts"
    assert expected in table.session.cards["root"].text


def test_the_gate_stops_only_for_authority(table):
    vague = gap("Clinics", "Which kind of clinic is the booking for?", "Dental", "General")
    spend = gap("Spending", "May I buy servers for the booking platform?", "Yes", "No")
    table.model.script("gate", {"gaps": [vague, spend | {"unresolved": "authority"}]})
    brainstorm(table)
    assert open_areas(table) == ["Spending"]
    table.say("1a")
    assert "## Other decisions\n\n- **SELECTED** D-001 Spending: Yes" in body(finish(table))
    assert "Which kind of clinic" not in table.text


@pytest.mark.parametrize("reply", ["4acd", "4a 4c 4d", "4a,c,d"])
def test_every_roles_questions_are_written_as_soon_as_roles_are_chosen(table, reply):
    brainstorm(table, "1b 2a 3a", reply, "close", flags="")
    calls = table.model.calls_to("brainstorm_role")
    asked_as = [section(call.prompt, "role").partition(":")[0] for call in calls]
    assert asked_as == ["system-architect", "ux-expert", "data-architect"]
    assert all("Enterprises" in call.prompt for call in calls)
    made = len(table.model.calls)
    table.say("accept")
    assert (open_areas(table)[0], len(table.model.calls)) == ("First visits", made)


def test_thinking_ahead_guesses_the_very_calls_that_follow(table):
    brainstorm(table)
    for _round in range(5):
        guessed = calls_after(table.session, likely_outcomes(table.session)[0])
        real, result = [], table._result
        table._result = lambda effect, seen=real, result=result: (
            seen.append(effect) or result(effect)
        )
        table.say("accept")
        table._result = result
        assert list(guessed) == [call.id for call in real]
    assert [call.analysis for call in real] == ["brainstorm_guidance", "spec"]


def test_roles_are_never_chosen_without_a_person(table):
    table.model.script("write_in", {"proposes_nothing": True})
    brainstorm(table, "accept", "skip 4", "4: whatever you think")
    table.wait(3 * 24 * 3600)
    assert (table.session.status, open_areas(table)) == ("paused", ["Roles"])
    assert not table.model.calls_to("brainstorm_role")


def test_a_lone_choice_of_roles_does_not_make_later_rounds_votes(table):
    brainstorm(table, "accept", "accept")
    assert (table.session.options.vote, table.session.participants) == (False, [])


def test_role_voters_are_waited_for_even_after_an_overrule(table):
    brainstorm(table, "accept")
    table.say("4ab", by="bob")
    table.say("4ab", by="cy")
    table.say("overrule 4cd")
    table.say("accept")
    assert "Waiting for bob, cy" in table.text
    assert open_areas(table) == ["First visits", "Error recovery", "Screen readers"]


def test_poor_questions_go_back_to_the_model_and_near_repeats_are_dropped(table):
    def twofold(call):
        reply = standin.role(call)
        reply["questions"][0]["question"] = "Which architecture? And why?"
        return reply

    def echoing(call):
        first = table.model.calls_to("brainstorm_role")[0]
        return {"questions": standin.role(first)["questions"][:1] + standin.role(call)["questions"]}

    table.model.script("brainstorm_role", twofold, {}, echoing)
    brainstorm(table, "accept", "accept", "accept")
    assert "more than one thing" in table.model.calls_to("brainstorm_role")[1].prompt
    assert open_areas(table) == ["Price plans", "Rival products", "Launch markets"]


def test_a_failed_role_is_retried_alone(table):
    table.model.script("brainstorm_role", {}, ModelError("down", "The model is down."))
    brainstorm(table, "accept", "accept", "accept")
    assert "The model is down." in table.text
    table.say("retry")
    assert open_areas(table)[0] == "Price plans"
    assert len(table.model.calls_to("brainstorm_role")) == 3


def test_rounds_keep_to_the_round_size_and_conflicts_come_worst_first(table):
    def many(call):
        pairs = [(f"D-{a:03}", f"D-{b:03}") for a in (1, 5, 6, 7) for b in (8, 9, 10)]
        found = [standin.conflict(call, *pair, severity=1) for pair in pairs]
        return {"conflicts": [*found[:-1], found[-1] | {"severity": 3, "area": "Worst"}, found[0]]}

    table.model.script("brainstorm_conflicts", many)
    brainstorm(table, *["accept"] * 4, options=Options(round_size=10))
    assert (len(open_areas(table)), open_areas(table)[0]) == (10, "Worst")
    assert "D-007 Outside callers: A day (System architect), D-010" in table.last
    assert "System architect: Its schedule moves by a week. Product manager: Its" in table.last
    assert len(outcome(finish(table))["conflicts"]) == 12

    small = brainstorm(Table(), options=Options(round_size=2))
    assert open_areas(small) == ["Users", "Limits"]
    assert len(finish(small).decisions) == 11


def test_a_conflict_between_decisions_that_do_not_exist_is_never_shown(table):
    table.model.always(
        "brainstorm_conflicts",
        lambda call: {"conflicts": [standin.conflict(call, "D-005", "D-099")]},
    )
    brainstorm(table, *["accept"] * 4)
    assert "must list the ids" in table.prompt("brainstorm_conflicts")
    assert "I found no conflicts" in table.text
    assert "No conflicts were found" in body(table)


def test_a_real_conflict_is_not_lost_for_being_badly_put(table):
    def one_sided(call):
        found = standin.conflict(call, "D-005") | {"decisions": ["D-005", "D-008"]}
        return {"conflicts": [found]}

    table.model.always("brainstorm_conflicts", one_sided)
    brainstorm(table, *["accept"] * 4)
    assert "needs one effect for each" in table.prompt("brainstorm_conflicts")
    assert "retry" in table.last
    assert not table.finished


@pytest.mark.parametrize("dodge", ["skip 11", "11: TBD", "11: ask legal?"])
def test_a_conflict_cannot_be_left_open(table, dodge):
    brainstorm(table, *["accept"] * 4, dodge, "skip 12")
    assert not table.finished
    table.say("12c")
    assert table.choices[10:] == ["Keep the decisions as they are"]
    assert table.session.artifact.data.constraints == ()
    assert PASSED in table.last


def test_skips_and_doubtful_words_stay_out_of_the_statements(table):
    brainstorm(table, "1: tbd", "2a because the budget is TBD", "skip 3", "accept")
    for reply in ("5: Redis, maybe？", "6: serve /status?full=1", "7: a | b", "skip 8 9 10"):
        table.say(reply)
    assert PASSED in finish(table).last
    assert not re.search(r"(?i)[?？]|tbd", body(table))
    assert re.findall(r"DEFERRED\*\* (D-\d+)", body(table)) == ["D-001", "D-004"]
    assert "**SELECTED** D-005 Service outages: as worded in the appendix" in body(table)
    assert "**INFERRED** The first release serves" in body(table)
    assert "Nothing was decided for this role." in body(table)
    for words in ("/status?full=1", r"a \| b", "the budget is TBD", "Excluded: Success"):
        assert words in guidance(table)
    assert len(table.session.artifact.data.unresolved) == 2


def test_a_model_that_keeps_asking_in_the_guidance_loses_those_lines(table):
    def asking(call):
        reply = standin.guidance(call)
        reply["guidance"]["next_steps"].append("Who owns the launch? TBD")
        reply["guidance"]["objectives"].append({"text": "Invented.", "decisions": ["D-099"]})
        return reply

    table.model.always("brainstorm_guidance", asking)
    assert PASSED in finish(brainstorm(table)).last
    assert "Write statements only" in table.prompt("brainstorm_guidance")
    assert not re.search("Who owns|Invented", guidance(table))


def test_enough_at_the_roles_chooses_none(table):
    brainstorm(table, "accept", "enough")
    assert outcome(table)["selected_roles"] == []
    assert table.session.artifact.data.unresolved == ("No roles were chosen.",)
    assert PASSED in table.last


def test_enough_ends_with_the_open_round_and_names_what_was_not_asked(table):
    brainstorm(table, "accept", "accept", "enough")
    assert not table.finished
    table.say("5b 6b 7b")
    assert len(table.decisions) == 7
    assert "Not all questions were asked: Product manager." in body(table)


def test_undo_reopens_the_roles_and_the_last_round(table):
    brainstorm(table, "accept", "accept", "undo", "4cd", "close")
    assert open_areas(table)[0] == "First visits"
    finish(table).say("undo")
    table.say(f"{answerable(table.session)[0].number}b")
    assert outcome(table)["selected_roles"] == ["ux-expert", "data-architect"]
    assert (len(table.choices), table.choices[-1]) == (11, "The second choice")
    assert "Ownership: The second choice" in body(table)


def test_an_amendment_is_checked_for_conflicts_and_issued_again(table):
    finish(brainstorm(table))
    table.model.script(
        "brainstorm_conflicts",
        lambda call: {"conflicts": [standin.conflict(call, "D-005", "D-008")]},
    )
    table.say("amend D-005")
    table.say("12b")
    assert "which have changed since" in table.prompt("brainstorm_conflicts")
    table.say("13b")
    assert "Peak load: A vendor" in body(table)
    assert set(re.findall(r"Read with ([D\d, -]+),", body(table))) == {"D-012"}
    assert (table.session.artifact.data.version, PASSED in table.last) == (2, True)


def test_amending_a_resolution_away_reopens_its_conflict(table):
    finish(brainstorm(table)).say("amend D-011")
    table.say("12: TBD")
    assert open_areas(table) == ["Ownership"]
    table.say("13b")
    assert (table.choices[10:], PASSED in table.last) == (["The second choice"], True)


def test_amending_the_roles_asks_the_new_role(table):
    finish(brainstorm(table)).say("amend D-004")
    table.say("12ac")
    assert open_areas(table)[0] == "First visits"
    assert outcome(finish(table))["selected_roles"] == ["system-architect", "ux-expert"]
    assert "Price plans" in body(table).partition("## Other decisions")[2]


def test_a_correction_keeps_the_answers_and_rewrites_the_questions(table):
    brainstorm(table, "accept", "accept", "5b 6b 7b", "correct: only for dentists")
    assert "only for dentists" in table.prompt("brainstorm_role")
    assert open_areas(table) == ["Price plans", "Rival products", "Launch markets"]
    assert finish(table).choices[4] == "A vendor"
    table.say("correct: and for vets")
    assert (len(table.decisions), table.session.artifact.data.version) == (11, 2)
    assert "- and for vets" in body(table)


@pytest.mark.parametrize(("ruling", "choice"), [("11a", "A partner"), ("11b", "We do")])
def test_an_answer_that_contradicts_an_earlier_decision_is_raised(table, ruling, choice):
    old = Precedent(name="old/D-001", request="ops", area="Load", choice="A partner")
    clash = {"earlier": old.name, "instead": "We do", "decision": "D-005"}
    table.model.script("precedents", {}, {"contradictions": [clash]})
    brainstorm(table, *["accept"] * 4, earlier=(old,))
    assert "Keep that, or supersede it?" in table.last
    table.say(ruling)
    assert finish(table).choices[4] == choice
    assert re.search(rf"D-005 .*\] {choice}", table.prompt("brainstorm_guidance"))


def again(*replies, first=("1b 2b 3b", "accept", "5b 6b 7b", "8b 9b 10b", "11b")):
    done = brainstorm(Table(), *first, session="first")
    found = EarlierGuidance(slug=SLUG, artifact=done.session.artifact)
    return brainstorm(Table(), *replies, guidance=(found,))


def test_existing_guidance_can_be_left_alone():
    table = again("cancel")
    assert (table.session.status, table.files) == ("closed", {})
    assert [call.analysis for call in table.model.calls] == ["gate"]


def test_regenerated_guidance_supersedes_what_it_changes():
    table = finish(again("regenerate", "1a 2b 3b"))
    assert [d.supersedes for d in table.decisions[:2]] == ["first/D-001", ""]


def test_an_update_asks_only_the_chosen_sections():
    table = again("update", "1b")
    assert open_areas(table) == ["Peak load", "Service outages", "Outside callers"]
    kept = ["Enterprises", "The budget", "Revenue", "System architect; Product manager"]
    assert finish(table).choices == [
        *kept,
        *("A vendor", "In a month", "A week"),
        *("We do", "At launch", "A day"),
        "The first choice",
    ]
    assert not table.model.calls_to("brainstorm_intent")
    assert PASSED in table.last


def test_an_update_keeps_the_conflicts_that_it_does_not_touch():
    reworded = {"impacts": [{"decision": f"D-{n:03}", "text": "New."} for n in (*range(2, 12),)]}
    table = again("update", "1a")
    table.model.always(
        "brainstorm_guidance",
        lambda call: {"guidance": standin.guidance(call)["guidance"] | reworded},
    )
    finish(table)
    assert "D-008 Ownership: The second choice" in body(table)
    assert "Resolves: D-002, D-005" in body(table)
    assert body(table).count("Impact: New.") == 3
