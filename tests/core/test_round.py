"""The question round with one decider."""

import pytest

from core.base.people import Person
from core.engine import step
from core.state.events import Said, Thought
from core.state.options import Options
from tests.standins.replies import point, proposal
from workers.models.base import ModelError

REQUEST = "add notifications for failed payments"
SUBJECTS = ["wording", "sender", "language", "retries", "digest", "mute", "audit"]


def points(count, **more):
    return [
        point(name, f"Which {name} suits the payments?", f"{name} one", f"{name} two", **more)
        for name in SUBJECTS[:count]
    ]


def test_step_leaves_its_session_alone(table):
    before = table.start(REQUEST).session
    stored = before.model_dump_json()
    after, effects = step(before, Said(person=Person(id="ann", name="ann"), text="accept", at=1), 2)
    assert before.model_dump_json() == stored
    assert len(after.progress.decisions) == 3
    assert [effect.analysis for effect in effects] == ["spec"]


def test_a_clear_request_gets_no_question(table):
    table.model.script("decisions", {"questions": points(1)})
    table.model.script("gate", {"files": 1, "stories": 1})
    table.start(REQUEST)
    assert table.session.asked == {}
    assert [(d.choice, d.source) for d in table.decisions] == [("wording one", "gemini")]
    assert table.session.artifact.route_hint == "quickfix"
    artifact = table.session.artifact
    assert artifact.data.next_step == f"/quickfix --context .clarify-{artifact.slug}.json"
    assert "0 from people, 1 from the model" in table.last


def test_a_lone_ambiguity_is_asked(table):
    table.model.script("decisions", {"questions": points(1, kind="ambiguity")})
    assert not table.start(REQUEST).finished


def test_an_answer_on_the_purpose_is_the_motivation(table):
    why = point("Why", "What stalls without it?", "Churn", "Audits", kind="", topic="purpose")
    table.model.script("decisions", {"motivation": "", "questions": [why]})
    table.start(REQUEST).say("b")
    assert table.session.artifact.data.motivation == "Audits"


def test_clarifications_come_first_and_numbers_go_on_across_rounds(table):
    questions = points(7)
    questions[6]["shape"] = "choice"
    table.model.script("decisions", {"questions": questions})
    table.start(REQUEST)
    assert table.last.startswith("1. Which audit")
    table.say("accept")
    assert "Round 2" in table.last
    assert "Reply like 6a 7a" in table.last
    table.say("6b 7b")
    assert len(table.decisions) == 7


def test_a_waiting_question_is_seen_whole_and_may_become_moot(table):
    table.model.script("decisions", {"questions": points(3)})
    table.model.script("review", {"moot": ["language"]})
    table.start(REQUEST, options=Options(round_size=2)).say("accept")
    assert "Which language suits the payments? language one / language two" in table.prompt(
        "review"
    )
    assert "(not chosen: wording two)" in table.prompt("review")
    assert table.choices == ["wording one", "sender one"]


def test_a_follow_up_is_asked_and_a_near_repeat_is_not(table):
    repeat = point(
        "Storage again",
        "Where do the stored records of failed payments notifications keep?",
        "A",
        "B",
    )
    table.model.script("decisions", {"later": ["wording"]})
    table.model.script("review", {"questions": [repeat, *points(1)]})
    table.start(REQUEST).say("accept")
    assert [asked.question.area for asked in table.session.asked.values()][3:] == ["wording"]


def test_the_spec_in_the_thread_says_what_was_not_covered(table):
    covered = ["purpose", "data", "interaction", "quality", "integrations", "limits"]
    table.model.script("spec", {"coverage": {"clear": covered, "not_applicable": ["terms"]}})
    table.start(REQUEST).say("accept")
    table.say("export here")
    assert "failure cases; how we know it is done" in table.last


def test_an_answer_can_change_in_its_round_and_after_it(table):
    table.model.script("decisions", {"questions": points(3)})
    table.start(REQUEST, options=Options(round_size=2))
    for reply in ("1a", "1b", "2a", "2b", "3a"):
        table.say(reply)
    assert table.choices == ["wording two", "sender two", "language one"]
    assert [was.choice for was in table.decisions[1].history] == ["sender one"]


def test_a_second_click_on_accept_does_not_reach_the_next_round(table):
    table.model.script("decisions", {"questions": points(3)})
    table.start(REQUEST, options=Options(round_size=2))
    card = table.session.round.sheets[0].key
    table.say("accept", card=card)
    table.say("accept", card=card)
    assert table.session.asked[3].outcome is None


@pytest.mark.parametrize(
    "reply", ["1b, skip 2, accept the rest", "skip 2\n1b\naccept", "1b skip 2 accept rest"]
)
def test_commands_may_stand_beside_answers(table, reply):
    table.start(REQUEST).say(reply)
    assert [(d.choice, d.rule) for d in table.decisions] == [
        ("Beta", "decider"),
        ("At once", "accepted"),
    ]
    [excluded] = table.session.artifact.data.constraints
    assert (excluded.type, excluded.source) == ("scope", "user")
    assert "Storage" in excluded.value


def test_explain_leaves_the_question_open(table):
    table.start(REQUEST).say("Explain 2.", by="bob")
    assert table.last.startswith("About question 2")
    assert table.session.asked[2].answerable


def test_undo_reopens_the_last_round_even_after_the_end(table):
    table.start(REQUEST).say("accept")
    table.say("undo")
    assert "Reply like 1a 2a 3a" in table.last
    table.say("1c 2c 3c")
    assert [(d.id, d.choice) for d in table.decisions] == [
        ("D-001", "All"),
        ("D-002", "Files"),
        ("D-003", "Daily"),
    ]


def test_undo_withdraws_the_next_round_and_its_numbers_stay_used(table):
    table.model.script("decisions", {"questions": points(3)})
    table.start(REQUEST, options=Options(round_size=2))
    for reply in ("1a 2a", "undo", "3b"):
        table.say(reply)
    assert "Question 3 is closed" in table.last
    table.say("1b 2b")
    table.say("4a")
    assert table.choices == ["wording two", "sender two", "language one"]


def test_a_poor_question_gets_smaller_and_then_asks_whether_it_applies(table):
    table.start(REQUEST).say("1a 2a 3 not sure")
    assert "The plain one" in table.last
    table.say("not sure")
    assert "apply to this work at all" in table.last
    table.say("5 no idea")
    assert "I will not guess" in table.last
    assert not table.finished
    table.say("5b")
    assert table.choices == ["Staff", "Postgres"]
    assert "Timing" in table.session.artifact.data.constraints[0].value


def test_close_escalates_what_nobody_answered_and_partial_answers_do_not(table):
    table.start(REQUEST).say("1b")
    table.say("2c", by="bob")
    assert table.model.calls_to("reword") == []
    table.say("close")
    table.say("4b")
    assert [(d.choice, d.decided_by) for d in table.decisions] == [
        ("Beta", "ann"),
        ("Files", "bob"),
        ("The rich one", "ann"),
    ]


def test_others_answers_are_shown_but_close_nothing(table):
    table.start(REQUEST).say("1b 2b 3b because it is cheap", by="bob")
    assert not table.finished
    assert "bob (3b): it is cheap" in table.text
    table.say("stop", by="bob")
    assert "Only the decider" in table.last


def test_talk_gets_no_reply_and_reaches_the_next_prompt(table):
    table.start(REQUEST)
    cards = len(table.session.cards)
    table.say("2d canvas is slow", by="bob")
    table.say("hmm, let me think")
    assert len(table.session.cards) == cards
    assert len(table.model.calls_to("prose")) == 2
    table.say("accept")
    assert "bob: 2d canvas is slow" in table.prompt("spec")


def test_prose_that_would_close_the_round_waits_for_a_yes(table):
    table.model.script(
        "prose",
        {"answers": [{"number": 1, "letters": ["b"]}, {"number": 2, "letters": ["b"]}]},
        *[{"answers": [{"number": 3, "letters": ["c"]}]}] * 2,
    )
    table.start(REQUEST).say("beta people first, and keep it in redis")
    assert "Resolved: 1, 2." in table.last
    table.say("once a day is plenty")
    table.say("no")
    assert not table.finished
    table.say("once a day is plenty")
    assert "3c Timing: Daily" in table.last
    table.say("Yes!")
    assert table.choices == ["Beta", "Redis", "Daily"]


def test_a_reading_is_dropped_once_its_question_is_answered_otherwise(table):
    table.model.script("prose", {"answers": [{"number": 3, "letters": ["c"]}]})
    table.start(REQUEST).say("1a 2a")
    table.say("once a day is plenty")
    table.say("3 not sure")
    table.model.script("prose", {"answers": []})
    table.say("yes")
    assert table.session.asked[3].outcome is None


def test_enough_infers_nothing(table):
    table.model.script("decisions", {"questions": points(3), "files": 1, "stories": 1})
    table.start(REQUEST, options=Options(round_size=2)).say("enough")
    assert not table.finished
    table.say("1a 2b")
    assert table.session.artifact.data.unresolved == ("Which language suits the payments?",)
    assert table.session.artifact.route_hint == "standard"


def test_stop_keeps_everything_and_resume_shows_what_is_open(table):
    table.start(REQUEST).say("1b")
    table.say("cancel")
    table.say("2a 3a")
    assert "stopped" in table.last
    table.say("resume", by="bob")
    assert table.session.status == "stopped"
    table.say("resume")
    assert "Reply like 2a 3a" in table.text
    table.say("2a 3a")
    assert table.choices == ["Beta", "Postgres", "At once"]


@pytest.mark.parametrize(
    ("question", "labels", "reason"),
    [
        ("Which payments count? And who is told about them?", ["A", "B"], "more than one thing"),
        ("Which payments count？And who is told about them?", ["A", "B"], "more than one thing"),
        ("You didn't specify the payments, so which are meant?", ["A", "B"], "blames the asker"),
        ("Which of the failed payments should be reported?", ["Cards", "cards."], "the same"),
        ("Which of the failed payments should be reported?", ["Cards"], "2 to 4 options"),
    ],
)
def test_a_faulty_question_is_asked_for_again_twice_and_then_dropped(
    table, question, labels, reason
):
    table.model.always("decisions", {"questions": [point("Bad", question, *labels), *points(2)]})
    table.start(REQUEST)
    assert len(table.model.calls_to("decisions")) == 3
    assert reason in table.prompt("decisions")
    assert question not in table.text
    assert len(table.session.asked) == 2


def test_with_no_question_left_the_session_fails_with_retry(table):
    short = point("Bad", "Payments?", "A")
    table.model.script("decisions", *[{"questions": [short]}] * 3)
    table.start(REQUEST)
    assert "retry" in table.last
    table.say("retry", by="bob")
    assert len(table.session.asked) == 3


def test_chinese_questions_are_checked_without_spaces(table):
    good = point("渠道", "支付失败后应该通过哪种渠道提醒用户？", "邮件", "短信", kind="ambiguity")
    blaming = point("目标", "你没有说目标是什么？", "增长", "留存")
    table.model.always("decisions", {"questions": [good, blaming]})
    table.start("为支付失败添加通知")
    assert [asked.question.area for asked in table.session.asked.values()] == ["渠道"]


def test_bad_json_is_named(table):
    table.model.always("estimate", "Sure! Here you go")
    assert "not the JSON" in table.start(f"--quick {REQUEST}").last


def test_calls_that_fail_together_get_one_card(table):
    table.model.script("digest", *[ModelError("quota", "The quota is used up.")] * 2)
    table.start(f"{REQUEST}\n{'It has totals. ' * 2_800}")
    assert len(table.session.failures) == 2
    assert table.text.count("The quota is used up.") == 1
    table.say("retry")
    assert len(table.session.asked) == 3


def test_a_reply_to_a_superseded_request_is_dropped(table):
    table.start(REQUEST)
    before = table.text
    table.happen(Thought(effect="long gone", reply={"questions": [proposal("x", "y", "z")]}))
    assert table.text == before


def test_an_assumption_that_an_answer_replaced_leaves_the_record(table):
    table.model.script("gate", {"assumptions": ["Only staff get it.", "It is in English."]})
    table.model.script("spec", {"replaced": [1]})
    table.start(REQUEST).say("1c 2a 3a")
    assert table.session.artifact.data.assumptions == ("It is in English.",)
