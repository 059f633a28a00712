"""The spec that a session ends with, and changing a decision afterwards."""

import json

import pytest

from core.analyses.in_force import revisions
from core.analyses.spec import WriteSpec
from core.analyses.written import Written
from core.artifacts.exports import export, read_artifact
from core.channels.answers import search_card
from core.channels.destinations import comment_on
from core.channels.memory import index_words, precedents_in, query_words
from core.context.project import project_of
from core.context.snapshot import Snapshot
from core.engine import fold
from core.engine.foresight import calls_after, likely_outcomes
from core.state.artifact import Decision, Spec, Statement
from core.state.effects import About, Gather, HandOff, Read
from core.state.events import Gathered, Said, Thought
from core.state.interview import Fact, InterviewProgress
from core.state.options import Issue, Options
from core.state.progress import Progress
from tests.core.table import Table
from tests.standins.replies import point
from workers.models.base import ModelError

REQUEST = "add notifications for failed payments"
ALL = {"text": "It MUST follow the decisions.", "by": ["D-001", "D-002", "D-003"]}


def called(table):
    return [
        call.analysis for call in table.model.calls if call.analysis not in ("gate", "decisions")
    ]


def spec_of(table):
    return table.session.artifact.data.spec


def test_the_spec_takes_the_last_reviews_place_and_is_guessed(table):
    table.start(REQUEST)
    guessed = calls_after(table.session, likely_outcomes(table.session)[0])
    table.say("accept")
    assert called(table) == ["spec"]
    assert [analysis.prompt() for analysis in guessed.values()] == [table.prompt("spec")]
    assert "• Storage MUST be: Postgres" in table.text
    assert "/scout" not in table.text


def test_own_words_are_reviewed_first(table):
    table.start(REQUEST).say("1: only those in Spain\n2a 3a")
    assert called(table)[-2:] == ["review", "spec"]


def test_own_words_reject_no_option_since_they_may_restate_one(table):
    table.start(REQUEST).say("1a 2a\n3: daily would do, but hourly for large sums")
    *_, picked, worded = table.session.artifact.data.decisions
    assert (picked.rejected, worded.rejected) == (("Redis", "Files"), ())
    assert table.prompt("review").count("not chosen:") == 2
    assert "Rejected: Daily" not in export(table.session.artifact, "markdown")


def test_an_older_record_whose_own_words_rejected_everything_is_read_the_same_way(table):
    table.start(REQUEST).say("1a 2a\n3: daily would do, but hourly for large sums")
    stored = json.loads(table.session.artifact.to_json())
    worded = stored["data"]["decisions"][2]
    worded["rejected"] = [option["label"] for option in worded["options"]]
    older = read_artifact("older.json", json.dumps(stored).encode())
    assert export(older, "csv") == export(table.session.artifact, "csv")
    assert [len(entry.rejected) for entry in precedents_in(older).values()] == [2, 2, 0]


def test_picks_whose_labels_hold_a_semicolon_still_reject_the_rest():
    options = [{"label": label} for label in ("Warn; then stop", "Log", "Page")]
    made = {"area": "", "reasoning": "", "source": "user", "options": options}
    both = Decision(**made, choice="Warn; then stop; Log", rejected=["Page"])
    assert (both.picked, both.rejected) == (("Warn; then stop", "Log"), ("Page",))


def test_the_brief_holds_the_request_that_its_statements_cite(table):
    table.start(f"{REQUEST}\n# in Spain").say("accept")
    brief = export(table.session.artifact, "markdown")
    assert f"## The request, as it was made\n\n{REQUEST}" in brief
    assert "\n# in Spain" not in brief


def test_quick_states_the_request_in_its_one_call(table):
    wanted = ["It MUST notify.", "It MUST do so within 5 seconds."]
    table.model.script("estimate", {"title": "Payment notices", "requirements": wanted})
    table.start(f"--quick {REQUEST}")
    assert called(table) == ["estimate"]
    assert [each.assumed for each in spec_of(table).requirements] == [False, True]


@pytest.mark.parametrize(("minutes", "kept"), [(5, True), (50, False)])
def test_words_that_lean_on_the_question_are_spelt_out_with_their_figures(table, minutes, kept):
    meaning = f"At once, then every {minutes} minutes"
    table.model.script("spec", {"decisions": [{"id": "D-003", "words": "", "meaning": meaning}]})
    table.start(REQUEST).say("1a 2a\n3: the quick one and after it each 5 minutes")
    assert (f"Timing: {meaning}" in table.text) == kept
    assert "and after it each 5 minutes" in export(table.session.artifact, "markdown")


def test_a_statement_goes_with_the_forgotten_session_that_it_rested_on():
    theirs, shared = Statement(text="a", sources=("old/D-001",)), ("old/D-001", "request")
    spec = Spec(requirements=(theirs, Statement(text="b", sources=shared), Statement(text="c")))
    assert [(it.text, it.sources) for it in spec.without("old/").requirements] == [
        ("b", ("request",)),
        ("c", ()),
    ]


@pytest.mark.parametrize(
    ("text", "by", "sources", "assumed"),
    [
        ("It MUST notify.", ["request", "D-002"], ("request", "D-002"), False),
        ("It MUST notify.", [], (), True),
        ("It MUST notify.", ["D-009", "C-4", "discussion", "pay.py: def pay"], (), True),
        ("It MUST try 7 times.", ["request"], ("request",), True),
        ("It MUST try 3 times for 1000 people.", ["request"], ("request",), False),
    ],
)
def test_what_nobody_said_is_an_assumption(table, text, by, sources, assumed):
    table.model.script("spec", {"requirements": [{"text": text, "by": by}, ALL]})
    table.start(f"{REQUEST} of 1,000 people, with three tries").say("accept")
    first = spec_of(table).requirements[0]
    assert (first.sources, first.assumed) == (sources, assumed)
    assert (f"Assumed, since nobody said\n• {text}" in table.text) == assumed
    for name in ("markdown", "madr", "spec-kit"):
        assert (f"{text} **(assumption)**" in export(table.session.artifact, name)) == assumed


@pytest.mark.parametrize("by", [["D-001", "D-002"], ALL["by"]])
def test_a_decision_or_figure_that_the_model_drops_stands_in_peoples_words(table, by):
    table.model.always("spec", {"requirements": [ALL | {"by": by}]})
    table.start(REQUEST).say("1a 2a\n3: within 90 seconds")
    assert "No sentence has D-003" in table.prompt("spec")
    assert spec_of(table).requirements[-1].text == "Timing: within 90 seconds"


def test_reasons_are_peoples_own_or_labelled(table):
    filed = [{"id": "D-002", "words": "database, SQL,"}]
    table.model.script("spec", {"decisions": filed})
    table.start(REQUEST).say("1b because they expect bugs\n2a 3a")
    artifact, (own, accepted, silent) = table.session.artifact, table.decisions
    made = (own, accepted.but(reasoning_by="model"), silent.but(reasoning="Chosen by ann."))
    brief = export(artifact.but(data=artifact.data.but(decisions=made)), "markdown").splitlines()
    assert "Chosen by" not in "".join(brief)
    assert "- Why: “they expect bugs” (ann)" in brief
    assert "- Why: It is the simplest that would do. (the model's reason)" in brief
    assert table.decisions[1].search_words == ("database", "SQL")


class Checkout(Table):
    code = Snapshot.of_files(
        {"pay.py": "import x\ndef notify_failed_payments(): ...", "z/a.py": "a", "z/b.py": "b"}
    )

    def _result(self, effect):
        if isinstance(effect, Gather):
            return Gathered(effect=effect.id, project=project_of(self.code, REQUEST))
        if isinstance(effect, Read):
            return Gathered(effect=effect.id, looked=tuple(map(self.code.look, effect.looks)))
        return super()._result(effect)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_paths_are_checked_against_the_project_with_no_second_call(language):
    table = Checkout()
    named = {"z/a.py": "new", "b.py": "reuse", "z": "reuse", "no.py": "reuse", "n.py": "change"}
    files = [{"path": path, "action": action, "note": ""} for path, action in named.items()]
    quoted = {"path": "pay.py", "quote": "def notify_failed"}
    cited = {"text": "It MUST keep its name.", "shown_in": [quoted]}
    table.model.script("spec", {"files": files, "requirements": [cited, ALL]})
    table.start(REQUEST, errand=Gather(), options=Options(language=language)).say("accept")
    assert [(plan.path, plan.action) for plan in spec_of(table).files] == [
        ("z/a.py", "change"),
        ("z/b.py", "reuse"),
        ("z", "reuse"),
        ("n.py", "new"),
    ]
    assert spec_of(table).requirements[0].sources == ("pay.py:2",)
    assert called(table) == ["spec"]


def test_the_decisions_are_delivered_when_the_spec_fails_and_retry_writes_it(table):
    table.model.script("spec", ModelError("blocked", "The model refused."))
    table.start(REQUEST).say("accept")
    assert (table.finished, len(table.decisions), spec_of(table)) == (True, 3, None)
    assert "⚠ The model refused." in table.text
    table.say("retry")
    assert (table.finished, len(spec_of(table).requirements)) == (True, 4)
    assert not table.session.failures


@pytest.mark.parametrize(
    ("request_", "slug"),
    [("make it faster", "make-faster"), ("Problem statement\nIt is slow.", "speed-up-checkout")],
)
def test_only_a_request_that_names_no_work_loses_its_slug(table, request_, slug):
    table.model.script("spec", {"title": "Speed up checkout"})
    table.start(request_).say("accept")
    assert (table.session.artifact.slug, table.session.artifact.data.title) == (
        slug,
        "Speed up checkout",
    )


def test_the_whole_spec_can_be_read_in_the_thread(table):
    table.start(REQUEST).say("accept")
    table.say("export here")
    assert "Given it is live, when it is used, then it works" in table.last


def finish(table):
    for _ in range(40):
        if not table.finished:
            table.say("accept")
    return table.session.artifact.data


@pytest.mark.parametrize("flag", ["--gate", "--deep", "--brainstorm"])
def test_every_mode_hands_over_the_same_checked_spec(flag):
    table = Checkout()
    table.model.always("spec", {"files": [{"path": "n.py", "action": "change", "note": ""}]})
    data = finish(table.start(f"{flag} {REQUEST}", errand=Gather()))
    named = {source for each in data.spec.statements for source in each.sources}
    assert named - {"request"} == {made.id for made in data.decisions if made.phase != "roles"}
    assert data.scenarios == ("Given it is live, when it is used, then it works",)
    assert [each.text for each in data.spec.edge_cases] == ["A failure is reported."]
    assert [(plan.path, plan.action) for plan in data.spec.files] == [("n.py", "new")]
    assert called(table).count("spec") == 1
    assert export(table.session.artifact, "markdown").count("it is live") == 1


@pytest.mark.parametrize("flag", ["--gate", "--deep", "--brainstorm"])
def test_every_mode_delivers_without_a_spec_and_retries_it(table, flag):
    table.model.script("spec", ModelError("blocked", "The model refused."))
    assert finish(table.start(f"{flag} {REQUEST}")).spec is None
    files = set(table.files)
    table.say("retry")
    assert (table.finished, table.session.artifact.data.version) == (True, 2)
    assert spec_of(table).acceptance
    assert set(table.files) == files


def test_the_sides_of_a_resolved_conflict_need_not_be_required(table):
    finish(table.start(f"--brainstorm {REQUEST}"))
    conflict, analysis = (
        table.session.progress.brainstorm.conflicts[0],
        WriteSpec.of(table.session, About()),
    )
    assert table.prompt("spec").count(f"(revised by {conflict.resolution})") == 2
    needed = {made.id for made in analysis.uncovered(Written())}
    assert conflict.resolution in needed
    assert needed.isdisjoint(conflict.decisions)


def test_an_answer_that_an_interview_overturned_is_marked():
    facts = [
        Fact(number=1, text="30 days", decision="D-001", state="superseded", superseded_by=3),
        Fact(number=2, text="90 days", decision="D-002", state="superseded", superseded_by=3),
        Fact(number=3, text="90 days", decision="D-003"),
    ]
    assert list(revisions(Progress(interview=InterviewProgress(facts=facts)))) == [
        ("D-001", "D-003")
    ]


def test_a_figure_that_a_correction_overrode_is_not_forced_back(table):
    table.start(REQUEST).say("1a 2a\n3: within 90 seconds")
    table.model.always("spec", {"requirements": [ALL | {"by": [*ALL["by"], "C-1"]}]})
    table.say("correct: make that 20 seconds")
    assert not any("90" in each.text for each in finish(table).spec.statements)


def test_an_answer_that_settles_nothing_stays_open_and_is_no_requirement(table):
    reply = {"requirements": [ALL | {"by": ["D-001", "D-002"]}], "open": ["When? (D-003)"]}
    table.model.always("spec", reply)
    table.start(REQUEST).say("1a 2a\n3: legal has yet to tell us")
    assert (len(spec_of(table).requirements), finish(table).unresolved) == (1, ("When? (D-003)",))


@pytest.mark.parametrize(("coverage", "calls"), [({}, 2), ({"not_applicable": ["failures"]}, 1)])
def test_a_spec_that_is_silent_on_failure_is_asked_for_again(table, coverage, calls):
    table.model.script("spec", {"failures": [], "coverage": coverage})
    table.start(REQUEST).say("accept")
    assert called(table) == ["spec"] * calls


@pytest.mark.parametrize(
    ("words", "sources"), [("Old links may break", [("D-003",)]), ("that is fine", []), ("", [])]
)
def test_a_side_effect_is_unresolved_unless_people_accepted_it_in_words(words, sources):
    table, effect = Checkout(), "Links in earlier mails stop working."
    table.model.script("spec", {"side_effects": [{"text": effect, "accepted": words}]})
    table.start(REQUEST, errand=Gather()).say("1a 2a\n3: hourly, and old links may break")
    assert [it.sources for it in spec_of(table).edge_cases if it.text == effect] == sources
    assert (f"A side effect that nobody has confirmed: {effect}" in table.last) == (not sources)


@pytest.mark.parametrize(
    ("assumption", "kept"),
    [("An empty value gets the default set.", False), ("The default length is short.", True)],
)
def test_no_assumption_brings_back_an_option_that_was_passed_over(table, assumption, kept):
    asked = point("Chars", "Which rules apply?", "Split at commas", "Empty values get the default")
    table.model.script("decisions", {"questions": [asked]})
    table.model.always("spec", {"edge_cases": [{"text": assumption, "by": []}]})
    table.start(REQUEST).say("1: only split strings, with no other rule")
    assert (assumption in export(table.session.artifact, "markdown")) == kept


def test_what_is_not_covered_is_a_question_and_not_a_topic(table):
    gap = {"topic": "data", "question": "Does a notice give the amount?"}
    table.model.script("spec", {"gaps": [gap], "coverage": {"partial": ["terms"]}})
    table.start(REQUEST).say("accept")
    assert table.session.artifact.data.coverage["data"] == "partial"
    for name in ("markdown", "madr", "spec-kit"):
        text = export(table.session.artifact, name)
        assert ("- Does a notice give the amount?" in text, "Only in part" in text) == (True, False)


@pytest.mark.parametrize(("when", "assumed"), [("8 are asked for", False), ("it runs", True)])
def test_a_scenario_is_assumed_only_for_a_figure_that_it_did_not_put_in(table, when, assumed):
    guess, example = {"text": "It is UTF-8."}, {"given": "a term", "when": when, "then": "8 come"}
    table.model.script("spec", {"edge_cases": [guess], "acceptance": [example]})
    table.start(REQUEST).say("accept")
    assert spec_of(table).acceptance[0].assumed == assumed


def test_a_change_reopens_only_what_rested_on_it_and_tells_who_voted(table):
    table.start(f"{REQUEST} --with @bob")
    for person in ("bob", "ann"):
        table.say("1a 2a 3a", by=person)
    first, table.now = table.session.artifact.data.date, table.now + 86_400
    doubt = {"id": "D-003", "why": "Files cannot push.", "options": ["Every minute"]}
    table.model.script("dependents", {"dependents": [doubt]})
    table.say("amend D-002: no database here", card="v1")
    assert "ann reopened it: “no database here”" in table.text
    table.say("4c", by="bob")
    table.say("4c")
    assert "These rested on D-002" in table.text
    assert not table.finished
    table.say("accept", by="bob")
    table.say("accept")
    assert table.choices == ["Staff", "Files", "Every minute"]
    card = table.session.cards["v2"]
    assert "Storage: Postgres → Files" in card.text
    assert "“no database here”" in card.text
    assert "Now: Timing MUST be: Every minute" in card.text
    assert "No longer: Timing MUST be: At once" in card.text
    assert [person.name for person in card.notify] == ["bob"]
    assert [made.date for made in table.decisions] == [first, "", ""]


@pytest.mark.parametrize(
    ("before", "by", "sent"),
    [
        ((), "ann", []),
        (("send github",), "ann", [1, 2]),
        (("send github", "decider @bob"), "bob", [1]),
    ],
)
def test_a_new_version_updates_the_ticket_only_for_whoever_posted_there(table, before, by, sent):
    ticket = comment_on(Issue(repository="acme/shop", number=1))
    table.start(REQUEST, options=Options(destinations=(ticket,)))
    for text in ("accept", *before):
        table.say(text)
    for text in ("amend D-002", "4c"):
        table.say(text, by=by)
    assert table.session.artifact.data.version == 2
    assert [it.version for it in table.errands if isinstance(it, HandOff)] == sent
    assert ("acme/shop#1 still shows an earlier version" in table.text) == (by == "bob")


def test_own_words_are_found_by_the_options_offered_and_shown_with_their_meaning(table):
    filed = {"id": "D-003", "words": "", "meaning": "Within a minute"}
    table.model.script("spec", {"decisions": [filed]})
    table.start(REQUEST).say("1a 2a\n3: the quick one or nearly so")
    *_, entry = precedents_in(table.session.artifact).values()
    assert {*query_words("hourly"), *query_words("minute")} <= index_words(entry).keys()
    assert "Within a minute (“the quick one or nearly so”)" in search_card("", [entry]).text


def test_stopping_half_way_leaves_the_result_as_it_was(table):
    table.start(REQUEST).say("accept")
    before = table.session.artifact
    table.model.script("dependents", {"dependents": [{"id": "D-003", "why": "It follows."}]})
    for text in ("amend D-002", "4c", "stop"):
        table.say(text)
    assert (table.finished, table.session.artifact) == (True, before)
    assert tuple(table.session.progress.decisions) == before.data.decisions


def test_a_change_that_was_stopped_while_its_spec_was_written_can_be_made_again(table):
    table.start(REQUEST).say("accept")
    table.say("amend D-002")
    person = table.session.person("ann")
    _session, (call,) = fold(table.session, [Said(person=person, text="4c", at=1)], table.now)
    fold(table.session, [Thought(effect=call.id, reply={})], table.now)
    assert [call.analysis for call in table.session.pending.values()] == ["spec"]
    for text in ("stop", "amend D-002", "5c"):
        table.say(text)
    assert spec_of(table).requirements[2].text == "Storage MUST be: Files"


def test_amend_alone_offers_the_decisions(table):
    ways = point("Ways", "Which ways carry the payment notices?", "Email", "SMS", several=True)
    table.model.script("decisions", {"questions": [ways]})
    table.start(REQUEST).say("1ab")
    table.say("amend")
    assert "D-001 Ways: Email; SMS" in table.last
    table.say("amend D-001:", card="v1")
    assert "Why the change?" in table.text
