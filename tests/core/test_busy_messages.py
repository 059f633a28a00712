"""One message may do several things, and may come on the heels of another."""

import pytest

from core.base.people import Person
from core.engine import fold
from core.state.events import Said
from tests.core.test_overheard import brief, overhear, ticking
from tests.core.test_talk import REQUEST, VOTE, heard, picks, private
from tests.standins.replies import section
from workers.models.base import ModelError


def mention(table, text, by="ann", **reading):
    table.model.script("prose", reading)
    table.say(text, by=by, addressed=True)


def ruled(quote, number, letter):
    return heard(1, quote, number, letter) | {"final": True}


@pytest.mark.parametrize("command", ["wrap up", "close"])
def test_a_ruling_beside_a_wish_to_finish_is_carried_out_first(table, command):
    table.start(VOTE).say("1a 2a 3a", by="bob")
    mention(table, "daily, final. now finish", answers=[ruled("daily", 3, "c")], commands=[command])
    table.say("yes")
    assert table.choices == ["Staff", "Postgres", "Daily"]


def test_a_command_takes_the_place_of_a_ruling_on_the_same_question(table):
    table.start(VOTE)
    commands = ["overrule 2b 3b"]
    mention(table, "b for both, not daily", answers=[ruled("daily", 3, "c")], commands=commands)
    table.say("yes")
    assert table.session.asked[3].outcome.picks == ("b",)


def test_a_ruling_on_one_tick_leaves_the_others(table):
    ticking(table)
    mention(table, "mute is in, final", answers=[ruled("mute is in", 1, "c")])
    table.say("yes")
    assert table.choices == ["Group; Resend; Mute"]


def test_a_yes_that_repeats_the_ruling_keeps_its_reason(table):
    table.start(VOTE).say("3a", by="bob")
    mention(table, "daily, it is cheap", commands=["overrule 3c because it is cheap"])
    yes = {"message": 1, "quote": "right", "yes": True}
    mention(table, "right, daily it is", confirms=[yes], answers=[ruled("daily", 3, "c")])
    assert table.session.asked[3].outcome.reason == "it is cheap"
    assert "Why?" not in table.text


def test_what_one_message_earns_comes_as_one_reply(table):
    table.start(VOTE)
    before = len(table.session.cards)
    mention(table, "daily. who else?", "bob", answers=[heard(1, "daily", 3, "c")], reply="Nobody.")
    assert len(table.session.cards) == before + 1
    assert "3c Timing: Daily" in table.last
    assert table.last.endswith("Nobody.")


def test_a_private_reply_is_not_joined_to_a_public_one(table):
    table.start(f"--blind {VOTE}")
    mention(table, "daily. who else?", "bob", answers=[heard(1, "daily", 3, "c")], reply="Nobody.")
    assert "3c" in private(table, "bob")
    assert table.last == "Nobody."


def test_a_mention_is_answered_with_the_talk_before_it_counted(table):
    table.start(VOTE).say("morning", by="eve")
    table.say("well, I guess it is 3c for me", by="bob")
    table.model.script("prose", {"answers": [heard(1, "3c", 3, "c")]})
    table.say("has bob voted?", addressed=True)
    assert "bob: Daily" in section(table.prompt("prose"), "standing")


def test_a_mention_is_answered_though_the_talk_before_it_cannot_be_read(table):
    table.start(VOTE).say("morning", by="eve")
    table.say("hm", by="bob")
    table.model.script("prose", *[ModelError("server", "Down.")] * 2, {"reply": "Not yet."})
    table.say("has bob voted?", addressed=True)
    assert table.last == "Not yet."


@pytest.mark.parametrize(("by", "calls"), [("bob", 1), ("cy", 2)])
def test_only_one_persons_mentions_are_read_in_turn(table, by, calls):
    first = Said(person=Person(id="bob", name="bob"), text="why?", at=table.now, addressed=True)
    second = first.but(person=Person(id=by, name=by), text="and how?", at=table.now + 1)
    _session, effects = fold(table.start(VOTE).session, [first, second], table.now + 1)
    assert len(effects) == calls


def test_the_last_ballot_waits_for_a_mention_that_is_being_read(table):
    table.start(f"--with @bob {REQUEST}").say("1a 2a 3a", by="bob")
    bob, ann = (Person(id=name, name=name) for name in ("bob", "ann"))
    change = Said(person=bob, text="make mine daily", at=table.now, addressed=True)
    session, _effects = fold(table.session, [change], table.now)
    last = Said(person=ann, text="1a 2a 3a", at=table.now + 1)
    session, _effects = fold(session, [last], table.now + 1)
    assert session.asked[3].outcome is None


def test_a_condition_stays_beside_its_vote(table):
    table.start(VOTE).say("accept")
    answer = heard(1, "3c", 3, "c") | {"own_words": "as long as refunds go out at once"}
    overhear(table, "Hm. 3c as long as refunds go out at once", "bob", answers=[answer])
    table.say("3c")
    table.say("close")
    assert "“3c as long as refunds go out at once” (bob)" in brief(table)


@pytest.mark.parametrize(
    ("text", "letter", "counted"),
    [("so, 3 c for me then", "c", True), ("so, 3: c then", "c", True), ("3 a day, eh", "a", False)],
)
def test_letters_count_at_once_however_they_are_spaced(table, text, letter, counted):
    table.start(VOTE)
    overhear(table, f"right. {text}", "bob", answers=[heard(1, text, 3, letter)])
    assert picks(table, 3) == ({"bob": letter} if counted else {})


@pytest.mark.parametrize("voted", [False, True])
def test_an_objection_that_chooses_nothing_is_kept_as_words(table, voted):
    table.start(VOTE).say("accept")
    if voted:
        table.say("2a", by="bob")
    objection = {"message": 1, "quote": "not postgres", "number": 2, "against": ["a"]}
    overhear(table, "not postgres, it is full", "bob", answers=[objection])
    table.say("close")
    assert [vote.person for vote in table.decisions[1].votes] == ["ann"]
    assert "bob said at one point: “not postgres, it is full”" in brief(table)


def test_a_deleted_objection_is_not_kept(table):
    table.start(VOTE).say("accept")
    table.model.script("prose", {"answers": [{"number": 2, "against": ["a"]}]})
    table.say("not postgres", by="bob", message="m1")
    assert table.session.asked[2].objections
    table.say("", by="bob", message="m1", deleted=True)
    table.say("close")
    assert table.decisions[1].quotes == ()


def test_whoever_voted_on_a_question_since_settled_is_still_of_the_team(table):
    table.start(f"--vote {REQUEST}").say("1b", by="cy")
    table.say("2a 3a", by="bob")
    table.say("overrule 1a")
    table.say("close")
    assert table.session.participants == ["ann", "bob", "cy"]


def test_a_reason_for_the_bot_leaves_its_other_question_open_to_a_yes(table):
    table.start(VOTE).say("3a", by="bob")
    table.say("overrule 3c")
    mention(table, "and drop 2", commands=["skip 2"])
    table.say("because it is cheap")
    table.say("yes")
    assert table.session.asked[2].outcome.excluded


def test_a_change_to_a_list_names_only_what_differs(table):
    ticking(table, "").say("accept")
    table.say("amend D-001: Group; Mute")
    assert "Rules: plus “Mute”, without “Resend”" in table.text
