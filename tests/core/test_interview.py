"""Whole interviews, through `step`."""

import json
import re
from itertools import count

import pytest

from core.engine.foresight import calls_after, likely_outcomes
from core.engine.overview import status_card
from core.state.artifact import Precedent
from core.state.effects import Gather
from core.state.events import Gathered
from core.state.material import Excerpt, Project
from core.state.options import DAY, Destination, Options
from tests.core.table import Table
from tests.standins import replies_interview as standin
from tests.standins.replies import proposal, section
from tests.standins.replies_interview import scored
from workers.models.base import Completion, ModelError

IDEA = "a habit tracker for teams"
CORE, ADMIN = "Core workflow", "Administration"
ROUND = "interview_round"
PROJECT = Project(name="app", files=(Excerpt(path="app/auth.py", text="def login(): ..."),))
DOWN = ModelError("unavailable", "The model is down.")


class Interview(Table):
    project = None

    def open(self, flags="", *, parts=(), **fields):
        """Start, and confirm Round 0."""
        if parts:
            listed = [{"name": name, "summary": "A part."} for name in parts]
            self.model.always(
                "interview_components",
                lambda call: {"components": listed, "question": standin.question(call, parts[0])},
            )
        self.start(f"--deep {flags} {IDEA}", errand=Gather(), **fields)
        self.say("accept")
        return self

    def _result(self, effect):
        if isinstance(effect, Gather):
            return Gathered(effect=effect.id, project=self.project)
        return super()._result(effect)

    def answer(self, times=1, letter="b", by="ann"):
        for _ in range(times):
            self.say(f"{len(self.session.asked)}{letter}", by=by)

    def finish(self):
        for _ in range(40):
            if not self.finished:
                self.say("accept")
        assert self.finished

    def never_clear(self):
        self.model.always(ROUND, lambda call: standin.assessment(call) | {"scores": unclear(call)})

    @property
    def state(self):
        return self.session.progress.interview

    @property
    def progress(self):
        return self.session.cards["interview"].text

    @property
    def spec(self):
        return self.files[f"deep-interview/{self.session.artifact.slug}.md"]

    def part_of_spec(self, heading):
        return self.spec.partition(f"\n## {heading}\n")[2].partition("\n## ")[0].strip()


def unclear(call):
    return [scored(name, 0.6) for name in standin.components_in(call)]


def fact(text, kind="fact", **more):
    return {"text": text, "kind": kind, **more}


NO_APP = fact("No app.", "non_goal", decider="Is it installed?")


@pytest.fixture
def table():
    return Interview()


@pytest.mark.parametrize("idea", [IDEA, "做一个团队习惯打卡工具", "x", "???"])
def test_accept_alone_converges(table, idea):
    table.start(f"--deep {idea}")
    table.finish()
    interview = table.session.artifact.data.interview
    assert interview["status"] == "PASSED"
    assert [each["n"] for each in interview["rounds"]] == [1, 2, 3, 4, 5, 6]
    assert not table.model.calls_to("interview_question")


def test_three_components_converge_and_end_in_a_spec(table):
    table.open(parts=("Habits", "Streaks", "Reports"))
    assert "Round 1 · Habits / scope · ambiguity 100%\nWhy now:" in table.last
    table.answer(9)
    assert "Continue, or go on?" in table.last
    table.finish()
    data = table.session.artifact.data
    rounds = data.interview["rounds"]
    assert [each["component"] for each in rounds] == ["Habits", "Streaks", "Reports"] * 3
    # Scope 0.95 and the rest 0.55: 1 - (0.171 + 0.451). Then intent too, and the rest 0.75.
    assert [each["ambiguity"] for each in rounds] == [1, 1, *[0.378] * 3, *[0.16] * 3, 0.05]
    assert rounds[0]["scores"] == dict.fromkeys(standin.WEIGHTS, 0.55) | {"scope": 0.95}
    assert [each["stance"] for each in rounds][3:6] == ["contrarian", "clarify", "simplifier"]
    assert ", ".join(re.findall(r"^## (.*)", table.spec, re.MULTILINE)) == (
        "Metadata, Clarity Breakdown, Goal, Constraints, Non-Goals, Acceptance Criteria, "
        "Assumptions, Approach & Design Decisions, Topology, Diagrams, Risks, Technical Context, "
        "Ontology, Ontology Convergence, Transcript"
    )
    assert table.part_of_spec("Non-Goals").startswith("- No mobile app. | decider: Would it")
    assert table.part_of_spec("Diagrams").startswith("| Lens | Trigger FACT | Status |")
    assert (table.spec.count("| drawn |"), table.spec.count("| trigger FALSE: ")) == (5, 1)
    assert (len(data.success_criteria), len(data.scenarios), data.unresolved) == (3, 1, ())
    assert "Recommended: export spec-kit" in table.last


def test_round_zero_adds_merges_and_defers(table):
    table.start(f"--deep {IDEA}")
    assert "ambiguity is 15% or less" in table.text
    assert "I treat this as new" in table.text
    for edit in ("add: Billing", "add: Reports", "merge 1 and 2", "defer 9", "defer 1, 2, 3"):
        table.say(edit)
    assert "numbered 1 to 3" in table.text
    assert "has to stay" in table.text
    table.say("split billing in two")
    assert section(table.prompt("interview_components"), "change") == "split billing in two"
    table.say("defer 2")
    table.finish()
    assert "Billing: deferred" in table.progress
    assert {turn.component for turn in table.state.turns} == {f"{CORE} + {ADMIN}", "Reports"}
    assert "| Billing | deferred |" in table.part_of_spec("Topology")


def test_a_threshold_of_three_tenths(table):
    table.model.always(ROUND, {"scores": [scored("Sync", 0.7)], "facts": [NO_APP]})
    table.open("--threshold 0.3", parts=["Sync"]).answer()
    assert "Ambiguity is 30%; we aim for 30%" in table.last
    assert "Sync / intent (0.70): More on intent." in table.last
    table.say("continue")
    assert "Round 2" in table.last


def test_a_missing_boundary_test_holds_scope_down_and_is_asked_for(table):
    clear = {"scores": [scored("Sync", 1)], "facts": [fact("No app.", "non_goal")]}
    bounded = clear | {"facts": [], "deciders": [{"fact": 1, "decider": "Is it installed?"}]}
    table.model.script(ROUND, clear, bounded)
    table.open(parts=["Sync"]).answer()
    assert table.state.ambiguity == 0.027  # 0.18 x 0.15
    assert "All that is missing is something to leave out" in table.last
    table.answer()
    assert (table.state.ambiguity, table.session.offer.tag) == (0, "converged")


def test_a_reversal_raises_ambiguity_until_it_is_replaced(table):
    kept = [fact("Keep 30 days.", "constraint"), NO_APP]
    reversal = [fact("Keep for ever.", "constraint", contradicts=1)]
    table.model.script(
        ROUND,
        {"scores": [scored("Sync", 0.8)], "facts": kept},
        {"scores": [scored("Sync", 0.8, constraints=0.3)], "facts": reversal},
        {"scores": [scored("Sync", 1)], "facts": []},
    )
    table.open(parts=["Sync"]).answer(2)
    assert "Open dispute: Keep 30 days." in table.progress
    assert "20% → 27%" in table.progress
    table.say("skip 3")
    assert "conflicts with “Keep 30 days.”" in table.last
    table.answer(letter="a")
    assert [turn.ambiguity for turn in table.state.turns] == [0.2, 0.27, 0.27, 0]
    table.finish()
    assert table.part_of_spec("Constraints") == "- Keep for ever."
    assert "No longer holds: “Keep 30 days.”" in table.spec


def test_a_split_vote_is_an_open_dispute_until_its_run_off(table):
    table.model.script(ROUND, {"scores": [scored("Sync", 0.95)], "facts": []})
    table.open("--with @bob", parts=["Sync"])
    for voter, letter in zip(["bob", "ann"] * 2, "bbab", strict=True):
        table.answer(letter=letter, by=voter)
    assert "Ambiguity 10%; we aim for 15%" in table.progress
    assert "cannot yet go below: 10%" in status_card(table.session).text
    assert "is split" in table.progress
    for voter in ("bob", "ann"):
        table.answer(by=voter)
    assert "dispute" not in table.progress


def test_enough_works_from_round_three_and_invents_no_approach(table):
    table.open().answer()
    table.say("enough")
    assert "works from round 3" in table.last
    table.answer()
    table.say("let's go")
    assert "Not clear enough yet: ambiguity is 37.8%" in table.text
    assert "Status: BELOW_THRESHOLD_EARLY_EXIT" in table.spec
    assert table.part_of_spec("Approach & Design Decisions") == "No approach was decided."
    assert f"{CORE} / intent (0.55): More on intent." in table.part_of_spec("Risks")
    assert "Recommended: more interviewing" in table.last
    table.say("more interviewing", by="bob")
    assert table.finished
    table.say("more interviewing")
    assert "Round 3" in table.last
    table.finish()
    assert "Status: PASSED" in table.spec


def test_enough_keeps_an_answer_whose_scoring_failed(table):
    table.open().answer(2)
    table.model.script(ROUND, DOWN)
    table.answer()
    table.say("enough")
    assert "Answered but not scored" in table.part_of_spec("Risks")
    assert len(table.state.turns) == 3


@pytest.mark.parametrize(
    ("words", "then"),
    [("accept", "Design decision"), ("write spec", "ended early"), ("ten more", "Round 21")],
)
def test_round_ten_asks_and_round_twenty_is_the_limit(table, words, then):
    table.never_clear()
    table.open().answer(10)
    assert "10 rounds so far. Go on?" in table.last
    table.say("go on")
    table.answer(10)
    assert "Round 20 is the limit" in table.last
    table.say(words)
    assert then in table.last


def test_stop_resume_undo_skip_and_status(table):
    table.open().answer(2)
    table.say("stop")
    table.wait(5 * DAY)
    assert not table.files
    table.say("resume")
    table.say("undo")
    assert len(table.state.turns) == 1
    table.say("skip 2")
    assert "A: skipped" in table.prompt(ROUND)
    assert table.state.turns[1].skipped
    table.say("status")
    assert "0.55 × 0.27 = 0.149 intent" in table.last
    assert "Ontology" not in table.progress
    assert "Ontology stability: 100% (stable: User, Item)" in status_card(table.session).text
    assert "User (actor): name; owns Item" in table.prompt(ROUND)


def test_amend_and_correct_issue_the_spec_again(table):
    table.open().finish()
    table.say("amend D-001")
    table.answer()
    assert table.session.artifact.data.version == 2
    assert "Handle guests in full" in table.part_of_spec("Goal")
    assert "Handle guests simply" not in table.spec

    known = next(each for each in table.state.settled("non_goal"))
    table.model.script(ROUND, {"facts": [fact("An app too.", contradicts=known.number)]})
    table.say("correct: we do want an app")
    assert "First, the main parts" in table.last
    table.say("accept")
    assert "we do want an app" in section(table.prompt(ROUND), "latest")
    assert (len(table.state.turns), table.state.target.reason) == (6, "non_goal")


def wants_a_fact(*dimensions):
    wanted = {name: {"score": 0.5, "look_up": f"the {name} of login"} for name in dimensions}
    return {"scores": [scored("Sync", 0.6, **wanted)]}


def test_a_look_up_asks_nobody_and_is_no_requirement(table):
    table.project = PROJECT
    found = [{"text": "Login is by token.", "source": path} for path in ("app/auth.py", "no.py")]
    table.model.script(ROUND, wants_a_fact("context"))
    table.model.script("interview_lookup", {"findings": found})
    table.open(parts=["Sync"]).answer()
    assert "The idea changes your project" in table.text
    assert "Round 2" in table.last
    assert not table.model.calls_to("interview_search")
    assert [(t.stance, t.answer) for t in table.state.turns][1:] == [("fact-ground", "")]
    looked_up = table.state.facts[-1]
    criterion = {"component": "Sync", "text": "A token logs in.", "facts": [looked_up.number]}
    table.model.always("interview_spec", {"criteria": [criterion]})
    table.finish()
    assert "from-code: Login is by token. (`app/auth.py`)" in table.spec
    assert "no.py" not in table.spec
    assert "A token logs in" not in table.spec


def test_the_web_is_searched_three_times_at_most_and_may_fail(table):
    complete = table.model.complete
    table.model.complete = lambda request: Completion(
        complete(request).text, sources=("https://example.com/limits",) * request.web_search
    )
    table.model.script("interview_search", DOWN)
    table.model.always("interview_lookup", DOWN)
    table.model.script(ROUND, *map(wants_a_fact, ("intent", "outcome", "success", "context")))
    table.open(parts=["Sync"], options=Options(web_search=True)).answer(4)
    assert [call.web_search for call in table.model.calls_to("interview_search")] == [True] * 3
    assert "The web search failed" in table.text
    assert "[from-research] The usual limit" in table.text
    assert "Round 5" in table.last


def test_design_decisions_come_in_dependency_order(table):
    table.project = PROJECT
    forced = [{"text": "Sessions are tokens.", "source": "app/auth.py"}]
    table.model.script("interview_design", {"forced": forced})
    destinations = (Destination(name="github", description="Opens an issue."),)
    table.open(options=Options(destinations=destinations)).answer(6)
    table.say("go on")
    assert re.match(r"Design decision · 2 left\n7. Where does", table.last)
    table.say("accept")
    assert re.match(r"Design decision · 1 left\n8. ", table.last)
    table.say("accept")
    table.say("continue")
    assert "Storage: Where" in section(table.prompt("interview_design"), "design")
    table.say("go on")
    assert "from-code: Sessions are tokens." in table.part_of_spec("Technical Context")
    assert "Storage: Postgres" in table.part_of_spec("Approach & Design Decisions")
    assert "Recommended: send github hands it off. Opens an issue." in table.last


def test_an_unexpected_design_choice_replans_what_depends_on_it(table):
    table.open().answer(6)
    table.say("go on")
    table.answer()
    assert "-> Files" in section(table.prompt("interview_design"), "design")


def test_an_earlier_decision_is_settled_before_the_spec(table):
    old = Precedent(name="s1/D-001", request="guests", area="Guests", choice="No guests")
    clash = {"earlier": old.name, "decision": "D-001", "instead": "Guests"}
    table.open(earlier=(old,)).answer(2)
    table.model.script("precedents", {"contradictions": [clash]})
    table.say("enough")
    assert "Keep that, or supersede it?" in table.last
    table.say("accept")
    assert f"{CORE}: No guests." in table.part_of_spec("Goal")
    assert "guests in full" not in table.spec


def test_the_review_asks_again_and_lists_what_stays_wrong(table):
    table.model.script(ROUND, {"facts": [fact("No export.", "non_goal"), NO_APP]})
    vague = {"component": CORE, "text": "It is fast.", "facts": [1]}
    draft = {"criteria": [vague], "goal": "TBD", "deciders": [], "contradictions": ["1 or 2"]}
    table.model.always("interview_spec", draft)
    table.open().finish()
    assert len(table.model.calls_to("interview_spec")) == 3
    assert table.session.artifact.data.unresolved == (
        "Possible contradiction: 1 or 2",
        "Too vague to test: It is fast.",
        "Holds a placeholder: TBD",
        f"No acceptance criterion covers: {ADMIN}",
        "No boundary test for: No export.",
    )


def test_coverage_steers_the_questions_and_a_repeat_is_dropped(table):
    table.open()
    first = table.session.asked[1].question.text
    again = proposal("Again", first.replace("Should", "Must"), "This", "That", topic="data")
    aimed = again | {"component": ADMIN, "aim": "scope", "stance": "clarify"}
    table.model.script(ROUND, {"question": aimed, "coverage": {"not_applicable": ["terms"]}})
    table.answer()
    assert "Again" not in table.text
    assert section(table.prompt("interview_question"), "uncovered") == (
        "behaviour, data, interaction, quality, integrations, failures, limits, done"
    )


def test_thinking_ahead_hits_however_the_answer_is_given():
    prompts = set()
    for by, reply in (("ann", "accept"), ("bob", "2a")):
        table = Interview().open()
        table.say("accept")
        (guessed,) = calls_after(table.session, likely_outcomes(table.session)[0]).values()
        table.say(f"decider @{by}")
        table.say(reply, by=by)
        prompts |= {table.prompt(ROUND), guessed.prompt()}
    assert len(prompts) == 1


def size(calls):
    return sum(len(call.instructions) + len(call.prompt) for call in calls)


def test_ten_rounds_stay_within_their_calls_and_characters(table):
    rounds = count(1)

    def sometimes_misses(call):
        reply = standin.assessment(call, gain=0.1)
        if next(rounds) % 4 == 0:
            reply["question"]["aim"] = "non_goal"
        return reply

    table.model.always(ROUND, sometimes_misses)
    table.open(parts=("Habits", "Streaks", "Reports")).answer(9)
    table.say("continue")
    table.answer()
    in_rounds = table.model.calls[2:]
    assert len(table.model.calls_to("interview_question")) >= 2
    assert len(in_rounds) <= 13
    table.finish()
    calls = table.model.calls
    schemas = sum(len(json.dumps(call.schema)) for call in calls)
    print(f"{len(in_rounds)} of {len(calls)} calls, {size(calls)} characters, schemas {schemas}")
    assert (table.finished, len(table.state.turns)) == (True, 10)
    assert size(table.model.calls) <= 60_000


def test_prompts_keep_their_budget_at_round_twenty_with_long_answers(table):
    table.never_clear()
    table.open()
    for number in range(1, 21):
        table.say(f"{number}: " + f"answer{number} goes on and on " * 1_000)
        if number == 10:
            table.say("go on")
    table.say("accept")
    table.finish()
    assert len(table.state.turns) == 20
    first_tries = [call for call in table.model.calls if "<rejected_reply>" not in call.prompt]
    print(longest := max(size([call]) for call in first_tries), "characters")
    assert longest < 20_000
