"""One message may do several things, and may come on the heels of another."""

import re

import pytest

from core.base.people import Person
from core.cards.parts import ROOT
from core.engine import fold
from core.state.artifact import Precedent
from core.state.events import Failed, Gathered, Said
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


def test_a_reason_may_name_the_option_that_it_is_for(table):
    table.start(VOTE)
    answer = ruled("3c", 3, "c") | {"own_words": "as long as refunds go at once"}
    mention(table, "3c as long as refunds go at once, final", answers=[answer])
    table.say("yes")
    outcome = table.session.asked[3].outcome
    assert (outcome.picks, outcome.reason) == (("c",), "3c as long as refunds go at once, final")


@pytest.mark.parametrize("item", ["a digest", "1 a day at most"])
def test_a_ruling_on_a_list_may_add_an_item(table, item):
    answer = ruled("mute only", 1, "c") | {"rest": "drop", "own_words": item, "reason": "noise"}
    mention(ticking(table), f"mute only, plus {item}. the rest is noise. final", answers=[answer])
    table.say("yes")
    assert (table.choices, table.decisions[0].reasoning) == ([f"Mute; {item}"], "noise")


def test_a_voter_abstains_though_what_else_they_ask_is_not_theirs_to_do(table):
    unsure = {"message": 1, "quote": "no idea", "number": 3, "unsure": True}
    mention(table.start(VOTE), "no idea, drop it", "bob", answers=[unsure], commands=["skip 3"])
    assert table.session.asked[3].ballots["bob"].unsure


def test_no_wait_is_read_after_a_mention_that_the_models_service_has_put_off(table):
    result = table.start(VOTE)._result
    table._result = lambda effect: Failed(effect=effect.id, cause="Busy.", retry_in=10)
    table.say("daily", by="bob", addressed=True)
    table._result = result
    against = {"answers": [{"number": 3, "against": ["c"]}]}
    table.model.script("prose", {"answers": [heard(1, "daily", 3, "c")]}, against)
    table.say("no, not daily", by="bob")
    table.wait(130)
    assert [call.prompt.count("no, not daily") for call in table.model.calls_to("prose")] == [0, 1]
    assert picks(table, 3) == {}


def test_the_deciding_is_handed_over_last(table):
    table.start(VOTE).say("accept", by="bob")
    mention(table, "close it, then @bob takes over", commands=["close", "decider @bob"])
    table.say("yes")
    assert (table.finished, table.session.decider) == (True, "bob")


def test_a_reason_far_from_its_condition_is_kept_with_it(table):
    text = f"3c as support is swamped. {'We went over it. ' * 30}Only if refunds go at once."
    answer = heard(1, "3c", 3, "c") | {"reason": "support is swamped", "own_words": "Only if"}
    mention(table.start(VOTE), text, "bob", answers=[answer])
    assert table.session.asked[3].ballots["bob"].reason == text


def in_a_rush(table, *messages):
    """They come while a batch is being read. Returns that batch's reply."""
    held, result = [], table._result
    table._result = lambda effect: held.append(result(effect)) or Gathered(effect="none")
    table.say("morning", by="eve")
    table._result = result
    for text, fields in messages:
        table.say(text, **{"by": "bob"} | fields)
    return held[0]


def test_no_wait_is_read_after_the_mention_that_it_takes_back(table):
    reply = in_a_rush(table.start(VOTE), ("daily", {"addressed": True}), ("no, not daily", {}))
    against = {"answers": [{"number": 3, "against": ["c"]}]}
    table.model.script("prose", {"answers": [heard(1, "daily", 3, "c")]}, against)
    table.happen(reply)
    table.wait(130)
    assert (picks(table, 3), list(table.session.asked[3].objections)) == ({}, ["bob"])


@pytest.mark.parametrize("change", [{"edited": True}, {"deleted": True}])
def test_words_taken_out_of_a_waiting_mention_reach_no_model(table, change):
    first = ("is hunter2 safe?", {"addressed": True, "message": "m1"})
    table.happen(in_a_rush(table.start(VOTE), first, ("is it safe?", change | {"message": "m1"})))
    assert len(table.model.calls_to("prose")) == 1 + ("edited" in change)
    assert "hunter2" not in table.prompt("prose")


def test_a_waiting_mention_keeps_the_decisions_that_were_recalled_for_it(table):
    def asks(topic):
        old = Precedent(name=f"{topic}/D-001", request="r", area="A", choice=f"Keep {topic}")
        return f"{topic}?", {"addressed": True, "earlier": (old,)}

    table.happen(in_a_rush(table.start(VOTE), asks("backups"), asks("fonts")))
    assert "Keep backups" in table.model.calls_to("prose")[1].prompt


def test_an_objection_outlives_the_mending_of_a_typo(table):
    table.model.always("prose", {"answers": [{"number": 2, "against": ["a"]}]})
    table.start(VOTE).say("the main database is ful", by="bob", message="m1")
    table.say("the main database is full", by="bob", message="m1", edited=True)
    table.wait(130)
    assert table.session.asked[2].objections["bob"].words == "the main database is full"


def test_an_objection_at_the_end_of_a_long_message_goes_with_it(table):
    objection = {"quote": "Not postgres.", "number": 2, "against": ["a"]}
    table.model.script("prose", {"answers": [objection]})
    table.start(VOTE).say("Well. " * 200 + "Not postgres.", by="bob", message="m1", addressed=True)
    table.say("accept")
    table.say("close")
    assert table.decisions[1].quotes
    table.say("", by="bob", message="m1", deleted=True)
    assert table.decisions[1].quotes == ()


@pytest.mark.parametrize(("reply", "choice"), [("yes", "Daily"), ("no", "At once")])
def test_the_last_ballot_waits_for_the_deciders_yes_to_a_ruling(table, reply, choice):
    table.start(f"--with @bob {REQUEST}").say("1a 2a 3a")
    mention(table, "daily, final", answers=[ruled("daily", 3, "c")])
    pings = table.pinged.count("ann")
    table.say("1a 2a 3a", by="bob")
    assert (table.last, table.pinged.count("ann")) == ("Your answer is wanted on 3.", pings + 1)
    table.say(reply)
    assert table.choices[2] == choice


def test_the_last_ballot_waits_for_a_mention_that_the_models_service_has_put_off(table):
    table.start(f"--with @bob {REQUEST}").say("1a 2a 3a", by="bob")
    table._result = lambda effect: Failed(effect=effect.id, cause="Busy.", retry_in=10)
    table.say("make mine daily", by="bob", addressed=True)
    table.say("1a 2a 3a")
    assert table.session.asked[3].outcome is None


def test_a_joined_reply_says_once_what_is_left(table):
    overhear(table.start(VOTE), "daily I guess", "bob", answers=[heard(1, "daily", 3, "c")])
    yes = {"message": 1, "quote": "right", "yes": True}
    mention(table, "right, and beta", "bob", confirms=[yes], answers=[heard(1, "beta", 1, "b")])
    assert table.last == "Counted.\nUnderstood:\n1b Rollout: Beta\nLeft for you: 2."


def test_nobody_is_asked_what_the_same_batch_has_answered(table):
    table.start(VOTE).say("morning", by="eve")
    idea = {"message": 1, "quote": "weekly", "number": 3, "own_words": "weekly"}
    backing = {"message": 2, "quote": "+1", "number": 3, "backs": "weekly", "label": "Weekly"}
    table.say("what about weekly", by="bob")
    overhear(table, "+1", "cy", answers=[idea, backing])
    assert picks(table, 3) == {"bob": "d", "cy": "d"}
    assert "Count that" not in private(table, "bob")


def test_a_wish_to_finish_names_those_whose_words_would_not_count(table):
    overhear(table.start(VOTE), "daily I guess", "bob", answers=[heard(1, "daily", 3, "c")])
    mention(table, "let's finish", commands=["wrap up"])
    assert "without what bob said and did not confirm" in table.last


def test_a_click_on_a_colleagues_question_says_whose_it_is(table):
    overhear(table.start(VOTE), "daily I guess", "bob", answers=[heard(1, "daily", 3, "c")])
    table.say("yes", by="cy", card=table.session.talk.proposals["bob"].card)
    assert private(table, "cy") == "That question is for bob."


def test_a_question_that_is_left_to_somebody_closes_no_round(table):
    unsure = {"message": 1, "quote": "no idea", "number": 3, "unsure": True}
    answers = [heard(1, "beta", 1, "b"), heard(1, "postgres", 2, "a"), unsure]
    table.start(REQUEST)
    mention(table, "beta, postgres, no idea, ask @bob", answers=answers, commands=["ask 3 @bob"])
    assert "would close" not in table.text
    assert (table.session.asked[1].outcome.picks, table.session.asked[3].held_for) == (
        ("b",),
        "bob",
    )


def test_a_requirement_that_was_replaced_leaves_the_first_message(table):
    mention(table.start(VOTE), "within 30 min", "bob", requirements=[{"quote": "within 30 min"}])
    later = {"quote": "within 15 min", "replaces": 1}
    mention(table, "within 15 min", "bob", requirements=[later])
    assert re.findall(r"strike P\d", table.session.cards[ROOT].text) == ["strike P2"]
