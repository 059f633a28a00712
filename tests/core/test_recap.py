"""The summary of an argument follows the talk until the decider confirms it."""

import pytest

from core.artifacts.exports import export
from core.base.people import Remark
from core.state.effects import Gather
from core.state.events import Gathered
from tests.core.test_talk import REQUEST, private

CARD, EXCEPT = "The trial asks for a card.", "The trial asks for a card, except from schools."
THREAD = (
    ("ann", "we ask for a card"),
    ("bob", "+1, it filters out tyre kickers"),
    ("dee", "no, schools have no card"),
)


def voice(message, person, quote, **more):
    return {"message": message, "person": person, "quote": quote, **more}


def agreed(statement, *voices):
    return {"status": "agreed", "area": "Card", "statement": statement, "voices": voices}


FIRST = agreed(
    CARD,
    voice(1, "ann", "we ask for a card"),
    voice(2, "bob", "+1", reason="it filters out tyre kickers"),
    voice(3, "dee", "no", reason="schools have no card", stance="against"),
)
COMPROMISE = agreed(EXCEPT, voice(4, "bob", "except schools"), voice(5, "dee", "works for me"))
COMPROMISE["number"] = 1


def summed_up(table, *points):
    remarks = tuple(Remark(author=name, person=name, text=text) for name, text in THREAD)
    table.gathered = Gathered(effect="gather", conversation=remarks)
    table.model.always("recap", {"points": points or [FIRST]})
    return table.start(REQUEST, errand=Gather())


def compromise(table):
    table.say("what if, except schools", by="bob")
    table.model.always("recap", {"points": [COMPROMISE]})
    table.say("works for me", by="dee")


def finish(table):
    table.say("confirm")
    table.say("accept")
    return export(table.session.artifact, "markdown")


def test_supporters_objectors_and_their_reasons_reach_the_record(table):
    brief = finish(summed_up(table))
    assert "Why: “it filters out tyre kickers” (bob)" in brief
    assert "For: ann (“we ask for a card”), bob (“+1, it filters out tyre kickers”)" in brief
    assert "Dissent: dee (“no, schools have no card”)" in brief


def test_a_reason_is_not_put_in_somebody_elses_mouth(table):
    stolen = voice(2, "bob", "+1", reason="schools have no card")
    finish(summed_up(table, agreed(CARD, FIRST["voices"][0], stolen)))
    assert [vote.reason for vote in table.decisions[0].votes] == ["", ""]


def test_a_compromise_replaces_its_point_quietly_and_has_its_own_supporters(table):
    compromise(summed_up(table))
    table.wait(130)
    assert (f"P1 {EXCEPT}" in table.text, CARD in table.text) == (True, False)
    assert sum(not card.only_for for card in table.session.cards.values()) == 2
    assert "updated the summary" in private(table, "dee")
    table.say("confirm", card=table.session.offer.card)
    (made,) = table.session.progress.decisions
    assert (made.choice, [vote.person for vote in made.votes]) == (EXCEPT, ["bob", "dee"])


def test_a_decider_who_may_not_have_seen_an_edit_is_shown_it_before_it_is_recorded(table):
    compromise(summed_up(table))
    table.wait(130)
    table.say("confirm")
    assert (table.session.progress.decisions, EXCEPT in table.last) == ([], True)
    assert EXCEPT in finish(table)


@pytest.mark.parametrize(
    ("ruler", "rules"), [(FIRST["voices"][0], ["decider"]), (FIRST["voices"][1], [])]
)
def test_only_the_decider_can_have_decided_a_point_alone(table, ruler, rules):
    summed_up(table, agreed(CARD, ruler, FIRST["voices"][2]) | {"status": "decided"})
    table.say("confirm")
    assert [made.rule for made in table.session.progress.decisions] == rules


def test_the_summary_can_be_confirmed_in_plain_words(table):
    table.model.script("prose", {"commands": ["accept"]})
    summed_up(table).say("looks right, record it", addressed=True)
    assert [made.choice for made in table.session.progress.decisions] == [CARD]


def test_a_summary_that_unread_talk_has_outdated_is_not_recorded(table):
    compromise(summed_up(table))
    table.say("confirm")
    assert (table.session.progress.decisions, EXCEPT in table.last) == ([], True)
    assert EXCEPT in finish(table)


def test_talk_that_changes_nothing_posts_nothing_and_needs_no_second_confirmation(table):
    summed_up(table).say("sounds good", by="eve")
    table.say("lunch anyone", by="eve")
    table.say("confirm")
    assert [made.choice for made in table.session.progress.decisions] == [CARD]
    assert (table.text.count("Where things stand"), private(table, "eve")) == (1, "")


def test_a_struck_point_does_not_come_back(table):
    summed_up(table).say("strike P1")
    table.say("lunch anyone", by="eve")
    finish(table)
    assert CARD not in table.choices


def test_whoever_asks_for_a_new_summary_hears_back(table):
    table.model.script("prose", {"sum_up": True})
    summed_up(table).say("update it please", by="bob", addressed=True)
    assert "The summary stands as it is" in table.last


def test_an_agreed_point_can_be_changed_while_the_session_runs(table):
    summed_up(table).say("confirm")
    table.say("amend D-001: No card is needed. because nobody has one")
    table.say("accept")
    made = table.decisions[0]
    assert made.reasoning == "nobody has one"
    assert (made.choice, made.votes, made.history[0].choice) == ("No card is needed.", (), CARD)


@pytest.mark.parametrize("votes", [True, False])
def test_a_side_in_a_dispute_is_kept_whether_or_not_its_holder_votes(table, votes):
    sides = [
        voice(1, "ann", "we ask for a card", wants="A card"),
        voice(3, "dee", "no, schools have no card", reason="schools have no card", wants="None"),
    ]
    summed_up(table, {"status": "disputed", "area": "Card", "statement": "Card?", "voices": sides})
    if votes:
        table.say("1b", by="dee")
    table.say("overrule 1a")
    table.say("accept")
    brief = export(table.session.artifact, "markdown")
    assert "schools have no card" in brief
    assert ("Dissent: dee" in brief) is votes


def test_whoever_repeats_their_side_of_a_dispute_is_not_asked_whether_they_meant_it(table):
    sides = [
        voice(1, "ann", "we ask for a card", wants="A card"),
        voice(3, "dee", "no, schools have no card", wants="None"),
    ]
    summed_up(table, {"status": "disputed", "area": "Card", "statement": "Card?", "voices": sides})
    table.model.script("prose", {"answers": [{"number": 1, "letters": ["b"]}]})
    table.say("still no card from me", by="dee")
    assert table.session.asked[1].ballots["dee"].picks == ("b",)


def test_a_session_from_a_thread_is_in_the_end_named_for_the_work(table):
    table.model.always("spec", {"title": "Cards at trial"})
    finish(summed_up(table))
    assert table.session.cards["root"].text.startswith("Cards at trial\n")


def hold_calls(table):
    """Replies are worked out at once, and arrive when the returned function is called."""
    result, held = table._result, []

    def holding(effect):
        held.append(result(effect))
        return Gathered(effect="none")

    table._result = holding
    return lambda: held and table.happen(held.pop(0))


def test_a_deletion_during_a_reading_does_not_wipe_the_summary(table):
    summed_up(table).say("lunch?", by="eve", message="m1")
    table.wait(130)
    deliver = hold_calls(table)

    def backed(call):
        number = call.prompt.partition("] cy: me too")[0].rpartition("[")[2]
        return {"points": [agreed(CARD, *FIRST["voices"], voice(int(number), "cy", "me too"))]}

    table.model.always("recap", backed)
    table.say("me too", by="cy")
    table.say("", by="eve", message="m1", deleted=True)
    deliver()
    deliver()
    assert "for: ann, bob, cy" in table.text


def test_chatter_after_the_confirmation_does_not_hold_it_up(table):
    deliver = hold_calls(summed_up(table))
    table.say("lunch?", by="eve")
    table.say("confirm")
    table.say("anyone?", by="eve")
    deliver()
    assert [made.choice for made in table.session.progress.decisions] == [CARD]


def test_the_summary_that_resume_shows_again_is_the_one_that_follows_the_talk(table):
    summed_up(table).say("resume")
    compromise(table)
    table.wait(130)
    assert EXCEPT in table.session.cards[table.session.offer.card].text


def test_why_an_idea_was_rejected_is_on_record(table):
    rejected = agreed(CARD, FIRST["voices"][2]) | {"status": "rejected"}
    assert ": “schools have no card” (dee)" in finish(summed_up(table, rejected))


def test_a_reading_that_finds_nothing_leaves_the_summary_standing(table):
    summed_up(table).model.always("recap", {"points": []})
    table.say("lunch?", by="eve")
    assert CARD in finish(table)


@pytest.mark.parametrize(("by", "recorded"), [("ann", [CARD]), ("bob", [])])
def test_only_the_decider_can_have_it_recorded_without_a_mention(table, by, recorded):
    summed_up(table).model.always("recap", {"points": [FIRST], "go_ahead": "record it"})
    table.say("rest looks good, record it", by=by)
    assert [made.choice for made in table.session.progress.decisions] == recorded
    assert ("Recorded." in table.text) is bool(recorded)


def test_a_go_ahead_that_comes_with_a_change_shows_the_change_first(table):
    summed_up(table).say("what if, except schools", by="bob")
    changed = agreed(EXCEPT, voice(4, "bob", "except schools"), voice(5, "ann", "fine"))
    table.model.always("recap", {"points": [changed], "go_ahead": "record it"})
    table.say("fine, record it")
    assert (table.session.progress.decisions, EXCEPT in table.last) == ([], True)


def test_an_argument_from_before_a_compromise_is_no_reason_for_it(table):
    summed_up(table).say("what if, except schools", by="bob")
    earlier = voice(4, "bob", "except schools", reason="it filters out tyre kickers")
    table.model.always("recap", {"points": [agreed(EXCEPT, earlier, COMPROMISE["voices"][1])]})
    table.say("works for me", by="dee")
    table.say("confirm")
    assert "tyre kickers" not in finish(table)


@pytest.mark.parametrize(("settled", "left"), [([], ("Who pays?",)), ([1], ())])
def test_a_point_that_was_left_open_is_unresolved_until_somebody_answers_it(table, settled, left):
    table.model.always("spec", {"settled": settled})
    finish(summed_up(table, FIRST, agreed("Who pays?", FIRST["voices"][2]) | {"status": "open"}))
    assert table.session.artifact.data.unresolved == left
