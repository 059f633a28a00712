"""Reading talk: whose words count for what, and that a mention is never left unanswered."""

import pytest

from core.base.people import Remark
from core.parsing.talk import is_question
from core.state.effects import Gather
from core.state.events import Gathered
from core.state.material import Excerpt, Project
from tests.standins.replies import gap, section
from tests.standins.replies_talk import ANSWER
from workers.models.base import ModelError

REQUEST = "add notifications for failed payments"
VOTE = f"--with @bob @cy @dee {REQUEST}"
RULE = "args must never be in the payload"


def private(table, name):
    cards = table.session.cards.values()
    return "\n".join(card.text for card in cards if card.only_for and card.only_for.name == name)


def picks(table, number):
    return {ballot.person: "".join(ballot.picks) for ballot in table.session.asked[number].choices}


def heard(message, quote, number, letter):
    return {"message": message, "quote": quote, "number": number, "letters": [letter]}


def test_a_busy_thread_costs_few_calls_and_all_of_it_is_read(table):
    table.start(VOTE)
    for index in range(40):
        table.say(f"remark {index}.", by=("bob", "cy", "dee", "eve")[index % 4])
    table.wait(300)
    calls = table.model.calls_to("prose")
    assert len(calls) <= 4
    read = [row for c in calls for row in section(c.prompt, "thread").split("\n") if row[1] != "-"]
    assert len(read) == 40


def test_several_people_can_be_asked_at_once(table):
    table.start(VOTE).say("morning", by="eve")
    table.model.script("prose", {"answers": [heard(1, "daily", 3, "c"), heard(2, "hour", 3, "b")]})
    table.say("daily I guess", by="bob")
    table.say("every hour for me", by="cy")
    table.wait(60)
    table.say("yes", by="dee")
    table.say("yes", by="cy")
    table.say("no", by="bob")
    assert picks(table, 3) == {"cy": "b"}


def test_words_are_not_put_in_the_wrong_mouth(table):
    table.start(VOTE).say("morning", by="eve")
    wrong = {
        "answers": [heard(2, "daily", 3, "c")],
        "requirements": [{"message": 2, "quote": RULE}],
    }
    table.model.always("prose", wrong)
    table.say(f"daily, and {RULE}", by="bob")
    table.say("no idea", by="cy")
    table.wait(60)
    assert (table.session.talk.proposals, table.session.talk.points) == ({}, [])


def test_a_yes_to_a_colleague_confirms_nothing(table):
    table.model.script("prose", {"commands": ["forget"]})
    table.start(VOTE).say("bin all this", addressed=True)
    table.say("bob, are you around?")
    table.say("yes")
    table.say("accept")
    assert table.session.status == "active"


def test_a_request_lapses_with_its_round(table):
    table.model.script("prose", {"commands": ["undo"]})
    table.start(REQUEST).say("start over", addressed=True)
    card = table.session.talk.proposals["ann"].card
    table.say("accept", card=table.session.asked[1].card)
    table.say("yes", card=card)
    assert table.finished


def test_taking_back_a_plus_one_restores_the_earlier_vote(table):
    table.start(VOTE).say("2a", by="cy")
    table.say("2: the ledger", by="bob")
    table.model.script("prose", {"answers": [heard(1, "what he said", 2, "d")]})
    table.say("what he said", by="cy")
    assert picks(table, 2)["cy"] == "d"
    table.say("take back 2", by="cy")
    assert picks(table, 2)["cy"] == "a"


@pytest.mark.parametrize(
    "reading", [{"answers": [{"number": 1, "letters": ["a"]}]}, {"commands": ["overrule 1a"]}]
)
def test_a_model_cannot_give_a_permission(table, reading):
    text = "May we send these notifications to customers?"
    table.model.script(
        "gate", {"gaps": [gap("Sending", text, "Send", "Hold", unresolved="authority")]}
    )
    table.model.script("prose", reading)
    table.start(REQUEST).say("whatever you think best", addressed=True)
    table.say("yes")
    assert table.session.asked[1].answerable


@pytest.mark.parametrize("before", [[], ["stop"], ["accept"]])
def test_a_question_is_answered_in_any_state_and_changes_none(table, before):
    table.start(REQUEST)
    for text in before:
        table.say(text)
    was = table.session
    table.say("why did it go with a?", by="bob", addressed=True)
    assert table.last == ANSWER
    assert (table.session.status, table.session.progress) == (was.status, was.progress)


@pytest.mark.parametrize("command", ["accept", "stop"])
def test_a_question_outlives_the_end_of_the_round(table, command):
    table.start(REQUEST)
    result, table._result = table._result, lambda effect: Gathered(effect="none")
    table.say("why a?", by="bob", addressed=True)
    (call,), table._result = table.session.pending.values(), result
    table.say(command)
    table.happen(result(call))
    assert table.last == ANSWER


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ({"sources": [{"text": "", "path": "pay.py", "quote": "def notify"}]}, "pay.py:8"),
        ({"sources": [{"text": "", "path": "pay.py", "quote": "def hook"}]}, "I don't know"),
        ({"reply": "See pay/hooks.py."}, "I don't know"),
        ({"reply": "D-009 says so."}, "I don't know"),
        (ModelError("setup", "The model is down."), "The model is down."),
    ],
)
def test_an_answer_has_checked_sources_or_is_not_given(table, reply, shown):
    project = Project(files=(Excerpt(path="pay.py", text="import os\ndef notify():", line=7),))
    table.gathered = Gathered(effect="gather", project=project)
    table.model.always("prose", reply)
    table.start(REQUEST, errand=Gather()).say("is there a hook?", by="bob", addressed=True)
    assert shown in table.last


def test_the_model_is_told_no_blind_ballot(table):
    table.start(f"--blind {VOTE}").say("1b because staff never pay", by="bob")
    table.say("how did bob vote?", by="cy", addressed=True)
    assert "never pay" not in table.prompt("prose")
    assert "bob: " not in table.prompt("prose")


@pytest.mark.parametrize(
    ("replies", "stands"),
    [
        (["accept"], True),
        (["strike P1", "accept"], False),
        (["accept", "strike P1"], False),
        (["accept", "undo", "accept"], True),
    ],
)
def test_the_decider_has_the_last_word_on_a_requirement(table, replies, stands):
    table.model.script("prose", {"requirements": [{"quote": RULE}]})
    table.start(REQUEST).say(f"fyi {RULE}", by="sam")
    table.say("strike P1", by="bob")
    for reply in replies:
        table.say(reply)
    assert [known.author for known in table.session.artifact.data.constraints] == ["sam"] * stands


def test_a_requirement_that_the_decider_never_saw_is_left_open(table):
    table.model.script("prose", {"requirements": [{"quote": RULE}]})
    table.start(f"--with @bob {REQUEST}").say("accept")
    table.say(f"fyi {RULE}", by="sam")
    table.say("accept", by="bob")
    data = table.session.artifact.data
    assert (data.constraints, RULE in "".join(data.unresolved)) == ((), True)
    table.say("keep P1")
    data = table.session.artifact.data
    assert ([known.value for known in data.constraints], data.unresolved) == ([RULE], ())


@pytest.mark.parametrize(
    ("second", "recorded"),
    [
        ({"message": 2, "person": "bob", "quote": "+1"}, True),
        ({"message": 2, "person": "cy", "quote": "+1"}, False),
        ({"message": 3, "person": "cy", "quote": "+1"}, False),
        ({"message": 9, "person": "bob", "quote": "+1"}, False),
        ({"message": 1, "person": "ann", "quote": "flag"}, False),
    ],
)
def test_an_agreement_needs_two_people_who_really_said_so(table, second, recorded):
    talk = {"ann": "we add a flag", "bob": "+1", "cy": "-1"}
    remarks = tuple(Remark(author=name, person=name, text=text) for name, text in talk.items())
    table.gathered = Gathered(effect="gather", conversation=remarks)
    voices = [{"message": 1, "person": "ann", "quote": "add a flag"}, second]
    point = {"status": "agreed", "area": "Flag", "statement": "Add a flag.", "voices": voices}
    table.model.always("recap", {"points": [point]})
    table.start(REQUEST, errand=Gather()).say("confirm", by="bob")
    assert table.session.progress.decisions == []
    table.say("confirm")
    assert bool(table.session.progress.decisions) is recorded


@pytest.mark.parametrize(
    ("text", "moves"), [("deadline Friday", True), ("deadline is tight", False)]
)
def test_the_deadline_command(table, text, moves):
    before = table.start(VOTE).session.round.deadline
    table.say(text)
    assert (table.session.round.deadline != before) is moves
    assert bool(private(table, "ann")) is moves


@pytest.mark.parametrize(
    ("text", "asks"),
    [("so why a", True), ("rq has hooks?", True), ("can you add SSO?", False), ("add SSO", False)],
)
def test_a_question_is_told_from_a_request(text, asks):
    assert is_question(text) is asks
