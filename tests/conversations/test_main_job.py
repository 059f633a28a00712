"""From a request to its artifact, on every adapter."""

from tests.standins.model import Fault
from tests.standins.replies import gap, point

REQUEST = "add notifications for failed payments"


def test_typed_and_clicked_answers_end_in_an_artifact(chat):
    chat.start(REQUEST)
    assert "Reply like" in chat.text
    assert "1a 2a 3a" in chat.text

    chat.say("1b because support wants a trial")
    assert "Resolved: 1. Still open: 2, 3." in chat.told("ann")
    chat.click("2c")
    chat.click("3:")
    chat.fill("Within <5> minutes & no later")

    artifact = chat.artifact
    assert chat.choices == ["Beta", "Files", "Within <5> minutes & no later"]
    assert artifact["data"]["decisions"][0]["reasoning"] == "support wants a trial"
    assert {decision["source"] for decision in artifact["data"]["decisions"]} == {"user"}
    assert (artifact["skill"], artifact["route_hint"], artifact["prev"]) == (
        "clarify",
        "standard",
        [],
    )
    assert artifact["data"]["topic"] == REQUEST
    assert artifact["data"]["next_step"] == f"/scout {artifact['slug']}"
    assert "3 from people, 0 from the model" in chat.text
    assert "Rollout: Beta" in chat.files()[f"clarify-{artifact['slug']}.md"]
    assert set(chat.controls()) == {"amend", "correct:", "export", "export here", "export spec-kit"}
    assert chat.pinged() == []


def test_a_gate_question_is_answered_in_prose_and_judged_again(chat):
    which = gap("Payments", "Which failed payments should send notifications?", "Cards", "Invoices")
    chat.model.script("gate", {"gaps": [which], "confidence": 0.4})
    chat.start(REQUEST)
    assert "Which failed payments" in chat.text
    assert "Rollout" not in chat.text

    chat.say("only the yearly renewals")
    assert "only the yearly renewals" in chat.prompt("gate")
    chat.say("2a 3a 4a")
    assert chat.choices == ["only the yearly renewals", "Staff", "Postgres", "At once"]


def test_correct_reopens_a_finished_session(chat):
    chat.start(f"--gate {REQUEST}")
    assert "A small first version will do." in chat.text
    assert chat.artifact["data"]["version"] == 1

    chat.click("correct:")
    chat.fill("It must cover refunds too")
    assert "It must cover refunds too" in chat.prompt("gate")
    data = chat.artifact["data"]
    assert data["version"] == 2
    assert [(c["type"], c["value"], c["source"]) for c in data["constraints"]] == [
        ("user-override", "It must cover refunds too", "user")
    ]


def test_a_menu_counts_once_done_is_pressed(chat):
    channels = point(
        "Channels",
        "Where should payment notifications be sent?",
        "Email",
        "Chat",
        "SMS",
        several=True,
        kind="ambiguity",
    )
    chat.model.script("decisions", {"questions": [channels]})
    chat.start(REQUEST)
    chat.choose("pick 1", ["b", "c"])
    assert chat.artifact is None
    chat.click("done 1")
    assert chat.choices == ["Chat; SMS"]


def test_a_failure_names_its_cause_and_retry_goes_on(chat):
    chat.model.script("decisions", Fault.retired())
    chat.start(REQUEST)
    assert "CLARIFY_MODEL" in chat.text
    chat.click("retry")
    chat.say("accept")
    assert [d["rule"] for d in chat.artifact["data"]["decisions"]] == ["accepted"] * 3
    assert "retry" not in chat.controls()


def test_what_people_and_the_model_write_stays_text(chat):
    loud = "<!channel> @everyone *now* <@U1> [x](http://e.test)"
    chat.model.script("gate", {"assumptions": [loud]})
    chat.start(REQUEST)
    assert loud in chat.text.replace("\u200b", "").replace("\u2060", "")
    assert chat.pinged() == []


def test_a_wrong_letter_costs_only_that_answer(chat):
    chat.start(REQUEST)
    chat.say("1z 2b")
    assert "Question 1 has no option z" in chat.told("ann")
    chat.say("1a 3c")
    assert chat.choices == ["Staff", "Redis", "Daily"]


def test_a_bad_flag_is_refused_before_any_call(chat):
    chat.start(f"--quik {REQUEST}")
    assert "Did you mean --quick?" in "\n".join(chat.private("ann"))
    assert chat.model.calls == []


def test_an_empty_request_opens_a_form(team_chat):
    team_chat.start("--quick")
    assert team_chat.model.calls == []
    team_chat.fill(f"--quick {REQUEST}")
    team_chat.follow()
    assert team_chat.choices == []
    assert [call.analysis for call in team_chat.model.calls] == ["estimate"]


def test_a_team_votes_by_click_and_edit(team_chat):
    chat = team_chat
    chat.start(f"--with @bob @cy @dee {REQUEST}")
    assert sorted(chat.pinged()) == ["bob", "cy", "dee"]
    typed = chat.say("1a 2a 3a", by="bob")
    chat.say("1b 2a 3a", by="cy")
    chat.edit(typed, "1b 2a 3a")
    chat.say("1 not sure, 2a 3a")
    assert "Waiting for dee · closes" in chat.text
    chat.click("1c", by="dee")
    assert "Received: 1c" in "\n".join(chat.private("dee"))
    chat.click("accept", by="dee")

    first = chat.artifact["data"]["decisions"][0]
    assert (first["choice"], first["rule"], first["rejected"]) == (
        "Beta",
        "majority",
        ["Staff", "All"],
    )
    assert [(v["person"], v["choice"]) for v in first["votes"]] == [
        ("bob", "Beta"),
        ("cy", "Beta"),
        ("dee", "All"),
    ]
    assert first["link"].startswith("http")
    assert sorted(chat.pinged()) == ["bob", "cy", "dee"]


def test_a_thread_keeps_its_session_whatever_else_is_said_to_the_bot(team_chat):
    team_chat.start(REQUEST)
    team_chat.say("--project A billing service", to_bot=True)
    team_chat.say("--quick add dark mode", to_bot=True)
    team_chat.say("1a 2a 3a")
    team_chat.say("thanks, that was really great", to_bot=True)
    assert team_chat.choices == ["Staff", "Postgres", "At once"]
    assert len(team_chat.rig.sessions()) == 1
