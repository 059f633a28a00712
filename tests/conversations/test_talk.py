"""The bot as a colleague in the thread: it answers, listens, and records what was really said."""

import re

import pytest

from tests.conversations.conftest import open_chat
from tests.conversations.test_looking import FILES, FOUND
from tests.core.test_recap import EXCEPT, FIRST, THREAD, agreed, voice
from tests.standins.github_repo import GitHubRepo
from tests.standins.replies import gap
from tests.standins.replies_talk import ANSWER

REQUEST = "add notifications for failed payments"
VOTE = f"--with @bob @cy @dee {REQUEST}"
SECRET = "job args must never be in the payload"


def argue(chat, *messages):
    """People talk in a thread that the bot has no part in yet."""
    peer, (first, text), *rest = chat.peer, *messages
    if hasattr(peer, "discord"):
        opener = peer.member(first).id
        peer.thread = peer.do(peer.backend.create_thread, peer.channel.id, "Talk", opener).id
        peer.say(text, by=first)
    else:
        peer.thread = peer.say(text, by=first)["ts"]
    for name, text in rest:
        peer.say(text, by=name)


def test_questions_are_answered_and_plain_requests_obeyed(team_chat):
    chat = team_chat
    chat.start(VOTE)
    chat.say("1b because staff never pay", by="bob")
    chat.say("who is ahead on 1?", by="cy", to_bot=True)
    assert ANSWER in chat.messages()[-1]
    assert "bob: Beta (reason: staff never pay)" in chat.prompt("prose")

    chat.model.script("prose", {"commands": ["deadline 5 days"]}, *[{"commands": ["skip 3"]}] * 2)
    chat.say("give us five more days", to_bot=True)
    assert chat.rig.session.round.deadline > chat.rig.session.now + 4 * 86_400
    chat.say("let's drop 3", by="bob", to_bot=True)
    assert "Only the decider" in chat.told("bob")
    chat.say("let's drop 3", to_bot=True)
    assert "leave this out: Timing" in chat.told("ann")
    assert chat.rig.session.asked[3].outcome is None
    chat.say("yes")
    assert chat.rig.session.asked[3].outcome.excluded


def test_a_finished_thread_stays_its_deciders(team_chat):
    chat = team_chat
    chat.start(REQUEST)
    chat.say("accept")
    chat.say("why did it go with a?", by="bob", to_bot=True)
    assert ANSWER in chat.messages()[-1]
    chat.model.script("prose", {"commands": ["amend D-003: 5 minutes"]})
    chat.say("change the timing decision to 5 minutes", to_bot=True)
    chat.say("yes")
    (first,) = chat.rig.sessions()
    assert first.artifact.data.decisions[2].choice == "5 minutes"

    chat.say("export the invoices as a spreadsheet", by="bob", to_bot=True)
    chat.say("amend D-001")
    number = chat.rig.sessions()[0].round.numbers[0]
    chat.say("1c", by="bob")
    chat.say(f"{number}b")
    first, second = chat.rig.sessions()
    assert first.artifact.data.decisions[0].choice == "Beta"
    assert second.asked[1].outcome.picks == ("c",)


def test_overheard_talk_is_counted_only_as_its_writer_meant_it(team_chat):
    chat = team_chat
    chat.start(VOTE)
    chat.say("2: keep them in the ledger", by="bob")
    ledger = {"message": 1, "quote": "+1 to that", "number": 2, "letters": ["d"]}
    chat.model.script("prose", {"answers": [ledger]})
    chat.say("+1 to that", by="cy")
    cy = chat.person("cy").id
    assert chat.rig.session.asked[2].ballots[cy].picks == ("d",)
    assert "take back 2" in chat.told("cy")
    chat.say("take back 2", by="cy")
    assert not chat.rig.session.asked[2].choices[1:]


def test_prose_that_looks_like_a_vote_is_asked_about(team_chat):
    chat = team_chat
    chat.start(VOTE)
    chat.model.script("prose", {"answers": [{"number": 3, "letters": ["c"]}]})
    chat.say("I think daily for 3", by="dee")
    assert "Count that as 3c?" in chat.told("dee")
    assert not chat.rig.session.asked[3].choices
    chat.say("yes", by="dee")
    assert [ballot.picks for ballot in chat.rig.session.asked[3].choices] == [("c",)]


def test_a_later_yes_counts_and_so_does_an_objection_after_the_close(team_chat):
    chat = team_chat
    chat.start(f"--with @bob {REQUEST}")
    chat.say("1a 2a", by="bob")
    chat.model.script(
        "prose",
        {"answers": [{"number": 3, "letters": ["c"]}]},
        {"confirms": [{"quote": "I said yes", "yes": True}]},
        {"views": [{"quote": "I object", "decision": "D-001"}]},
    )
    chat.say("I think daily for 3", by="bob")
    chat.say("I said yes, count it", by="bob", to_bot=True)
    assert "Counted." in chat.messages()[-1]
    chat.say("1a 2a 3c")
    chat.say("I object to Alpha", by="cy")
    first, _second, third = chat.artifact["data"]["decisions"]
    assert [(v["person"], v["reason"]) for v in first["late_views"]] == [
        ("cy", "I object to Alpha")
    ]
    assert [vote["person"] for vote in third["votes"]] == ["ann", "bob"]


def test_a_requirement_in_passing_becomes_a_constraint(team_chat):
    chat = team_chat
    chat.start(REQUEST)
    chat.model.script("prose", {"requirements": [{"message": 1, "quote": SECRET}]})
    chat.say(f"hard requirement from security: {SECRET}", by="sam")
    first, round_ = chat.messages()
    assert "Noted as a requirement from sam" in first
    assert f"unless ann strikes it:\nP1 sam: “{SECRET}”" in round_
    chat.say("accept")
    (constraint,) = chat.artifact["data"]["constraints"]
    assert (constraint["value"], constraint["author"]) == (SECRET, "sam")
    assert constraint["link"].startswith("http")


def test_a_mention_in_an_argument_opens_with_where_things_stand(team_chat):
    chat = team_chat
    flag = "Add a --shutdown-timeout flag."
    backers = [voice(1, "ann", "we add a --shutdown-timeout flag"), voice(2, "bob", "+1")]
    backers += [voice(3, "cy", "+1"), voice(4, "dee", "we have too many flags", stance="against")]
    sides = [voice(2, "bob", "30s by default", wants="30 s"), voice(3, "cy", "never", wants="None")]
    points = [
        {"status": "agreed", "area": "Flag", "statement": flag, "voices": backers},
        {"status": "disputed", "area": "Default", "statement": "Which default?", "voices": sides},
    ]
    chat.model.script("recap", {"points": points})
    argue(
        chat,
        ("ann", "decision, we add a --shutdown-timeout flag"),
        ("bob", "+1, 30s by default"),
        ("cy", "+1 but by default never time out"),
        ("dee", "no, we have too many flags"),
    )
    chat.say("sum up where we landed", to_bot=True)
    assert "Where things stand" in chat.text
    assert chat.rig.session.progress.decisions == []
    chat.click("confirm")
    assert {"bob", "cy"} <= set(chat.pinged())
    assert "dee" not in chat.pinged()
    for name in ("ann", "bob", "cy"):
        chat.say("1a", by=name)
    chat.say("accept")
    settled, disputed = chat.artifact["data"]["decisions"][:2]
    assert (settled["choice"], settled["rule"], disputed["choice"]) == (flag, "agreed", "30 s")
    assert [(vote["person"], vote["choice"] == flag) for vote in settled["votes"]] == [
        ("ann", True),
        ("bob", True),
        ("cy", True),
        ("dee", False),
    ]
    assert settled["link"].startswith("http")


def test_a_compromise_after_the_summary_is_recorded_and_can_be_found(team_chat):
    chat = team_chat

    def recap(call):
        said = dict(reversed(found) for found in re.findall(r"\[(\d+)\] (.+)", call.prompt))
        if "dee: works for me" not in said:
            return {"points": [FIRST]}
        backers = [("bob", "what if, except schools"), ("dee", "works for me")]
        voices = (voice(int(said[f"{who}: {words}"]), who, words) for who, words in backers)
        return {"points": [agreed(EXCEPT, *voices)]}

    chat.model.always("recap", recap)
    argue(chat, *THREAD)
    chat.say("sum up where we landed", to_bot=True)
    chat.say("what if, except schools", by="bob")
    chat.say("works for me", by="dee")
    chat.say("confirm")
    assert chat.rig.session.progress.decisions == []
    chat.say("confirm")
    chat.say("accept")
    made = chat.artifact["data"]["decisions"][0]
    assert (made["choice"], [vote["person"] for vote in made["votes"]]) == (EXCEPT, ["bob", "dee"])
    found = chat.rig.runtime.store.search_all([chat.rig.session.place], "schools", 1)
    assert [entry.choice for entry in found] == [EXCEPT]


@pytest.mark.parametrize("platform", ["slack", "discord"])
def test_a_question_about_the_code_is_looked_up_and_changes_nothing(platform, tmp_path):
    with GitHubRepo("acme/queue", FILES) as github:
        env = {"GITHUB_API_URL": github.url, "CLARIFY_GITHUB_REPOS": "acme/queue"}
        with open_chat(platform, tmp_path, env) as chat:
            chat.start("--project acme/queue")
            chat.start(VOTE)
            before = chat.rig.session
            reply = {"reply": "Yes, it posts them.", "sources": [FOUND]}
            chat.model.script("prose", {"look_up": [{"search": "on_failure"}]}, reply)
            chat.say("does it have failure webhooks? which file?", by="bob", to_bot=True)
            assert "queue/hooks.py:5" in chat.messages()[-1]
            after = chat.rig.session
            assert (after.progress, after.asked) == (before.progress, before.asked)


def test_a_question_about_an_earlier_session_is_answered_from_the_record(team_chat):
    chat = team_chat
    chat.start(REQUEST)
    chat.say("1b 2a 3a")
    chat.start("export the invoices")
    chat.say("did we choose beta before?", by="bob", to_bot=True)
    assert "Beta (decided by ann" in chat.prompt("prose")


def test_a_busy_thread_is_read_in_batches_and_no_words_are_put_in_a_mouth(team_chat):
    chat = team_chat
    chat.start(VOTE)
    invented = {"message": 1, "quote": "daily for me", "number": 3, "letters": ["c"]}
    chat.model.always("prose", {"answers": [invented], "requirements": [{"quote": SECRET}]})
    for index in range(6):
        chat.say(f"remark {index}.", by=("bob", "cy")[index % 2])
    talk = chat.rig.session.talk
    assert len(talk.unread) >= 3
    assert (talk.proposals, talk.points, chat.rig.session.asked[3].overheard) == ({}, [], {})


def test_prose_gives_no_permission(team_chat):
    chat = team_chat
    leave = gap("Sending", "May we message real customers?", "Yes", "No", unresolved="authority")
    chat.model.script("gate", {"gaps": [leave]})
    chat.model.script("prose", {"answers": [{"number": 1, "letters": ["a"]}]})
    chat.start(REQUEST)
    chat.say("whatever you think best", to_bot=True)
    assert "needs an explicit answer" in chat.told("ann")
    assert chat.rig.session.asked[1].answerable


def test_a_mention_in_the_midst_of_a_message_is_answered(team_chat):
    chat = team_chat
    chat.start(VOTE)
    bot = getattr(chat.peer, "bot_mention", "@clarify")
    chat.say(f"good point. {bot} who is ahead?", by="bob")
    assert ANSWER in chat.messages()[-1]
