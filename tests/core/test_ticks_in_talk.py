"""Whoever speaks of one item of a tick-list has said nothing of the others."""

import pytest

from core.artifacts.exports import export
from tests.core.test_overheard import brief, overhear, ticking
from tests.core.test_round import points
from tests.core.test_talk import REQUEST, VOTE, heard, picks, private


def says(table, by, text, **answer):
    overhear(table, text, by, answers=[{"number": 1, **answer}])
    if by in table.session.talk.proposals:
        table.say("yes", by=by)


def about(table, name):
    return [row for row in brief(table).partition("### D-001")[2].splitlines() if name in row]


def test_asking_for_one_item_puts_no_name_on_the_others(table):
    ticking(table, "")
    for name in ("bob", "cy"):
        says(table, name, "let me mute them", letters=["c"])
    card = table.session.cards[table.session.asked[1].card]
    assert [row.voters for row in card.sections[0].options] == [(), (), ("bob", "cy")]
    table.say("1ac")
    assert (table.decisions[0].rule, table.decisions[0].dissent) == ("decider", ())
    assert about(table, "bob") == ["- For Mute: bob, cy"]


def test_an_objection_to_one_item_is_dissent_and_no_reason_for_the_list(table):
    says(
        ticking(table, ""),
        "bob",
        "no resends, we get doubles",
        against=["b"],
        reason="we get doubles",
    )
    assert "1 Rules: not “Resend”" in private(table, "bob")
    assert "bob (not “1b”): no resends, we get doubles" in table.text
    table.say("accept")
    assert about(table, "bob") == [
        "- Dissent: bob wanted not “Resend”: “no resends, we get doubles”"
    ]


@pytest.mark.parametrize(
    ("answer", "ticked", "partial"),
    [
        ({"letters": ["c"]}, "abc", True),
        ({"against": ["a"]}, "b", True),
        ({"letters": ["c"], "rest": "keep"}, "abc", False),
        ({"rest": "keep"}, "ab", False),
        ({"letters": ["c"], "rest": "drop"}, "c", False),
    ],
)
def test_the_other_items_are_as_the_writer_leaves_them(table, answer, ticked, partial):
    says(ticking(table), "bob", "as I said", **answer)
    assert picks(table, 1) == {"bob": ticked}
    assert (table.session.asked[1].ballots["bob"].spoke_of is not None) is partial


def test_a_compromise_takes_the_place_of_the_wish_that_it_meets(table):
    says(ticking(table, ""), "bob", "let me mute them", letters=["c"])
    overhear(table, "mute at night only?", "cy")
    says(table, "bob", "ill take it", backs="mute at night only", withdraws="c")
    table.say("1abd")
    assert about(table, "bob") == ["- For mute at night only: bob"]


def test_backing_an_idea_keeps_what_the_decider_added_and_why(table):
    ticking(table, "")
    own = {"number": 1, "own_words": "stop at noon", "reason": "we close"}
    overhear(table, "stop at noon, we close", "ann", answers=[own])
    overhear(table, "and a digest", "cy")
    says(table, "ann", "good idea", backs="a digest")
    assert table.choices == ["Group; Resend; a digest; stop at noon"]


def test_a_typed_write_in_is_no_vote_for_the_suggested_ticks(table):
    ticking(table).say("1: a digest", by="bob")
    table.say("1abd", by="cy")
    table.say("1abd")
    assert [(it.choice, it.partial) for it in table.decisions[0].votes][1] == ("a digest", True)


def test_wanting_none_of_the_ticks_is_an_answer(table):
    says(ticking(table, ""), "bob", "neither of those", against=["a", "b"])
    table.say("accept")
    assert about(table, "bob") == ["- Dissent: bob wanted neither of those"]


def test_a_reason_for_one_item_is_not_hung_on_a_list_that_they_have_left(table):
    ticking(table).say("accept", by="bob")
    says(table, "bob", "group them, we get floods", letters=["a"], reason="we get floods")
    table.say("1ac", by="bob")
    table.say("overrule 1ac")
    assert about(table, "floods") == ["- bob said at one point: “group them, we get floods”"]


def test_the_deciders_word_on_one_item_settles_the_others_only_after_a_yes(table):
    rules = {
        "area": "Rules",
        "question": "Which rules should notifications follow?",
        "why": "Basics.",
    }
    rules |= {"shape": "ticks", "options": ["Group", "Resend", "Mute"], "suggested": "ab"}
    table.model.script("decisions", {"questions": [rules | {"topic": "behaviour"}, *points(1)]})
    overhear(
        table.start(REQUEST), "yes to muting", "ann", answers=[{"number": 1, "letters": ["c"]}]
    )
    assert table.session.asked[1].outcome is None
    overhear(table, "and the first", "ann", answers=[{"number": 2, "letters": ["a"]}])
    assert "as suggested, plus “Mute”" in table.last
    table.say("yes")
    assert (table.choices[0], table.decisions[0].votes[0].partial) == ("Group; Resend; Mute", False)


def test_saying_that_the_rest_is_fine_makes_it_a_vote_for_them(table):
    says(ticking(table), "bob", "let me mute them", letters=["c"])
    assert "Mute; the rest stays as suggested" in private(table, "bob")
    says(table, "bob", "on top of the ticked ones", rest="keep")
    assert table.session.asked[1].ballots["bob"].stated.picks == ("a", "b", "c")


def test_the_deciders_reason_for_one_item_is_not_the_why_of_the_list(table):
    says(ticking(table, ""), "ann", "no resends, we get doubles", against=["b"], reason="doubles")
    assert table.decisions[0].reasoning_by != "people"
    assert about(table, "doubles") == ["- ann said at one point: “no resends, we get doubles”"]


def test_a_dissenters_reason_stays_with_their_list_and_the_deciders_reaches_the_csv(table):
    says(
        ticking(table, ""),
        "bob",
        "only mute, its noisy",
        letters=["c"],
        rest="drop",
        reason="noisy",
    )
    says(table, "ann", "as is, legal needs resends", rest="keep", reason="legal needs resends")
    assert [vote.reason for vote in table.decisions[0].dissent] == ["only mute, its noisy"]
    assert "ann: as is, legal needs resends" in export(table.session.artifact, "csv")


def test_a_tie_over_one_item_brings_back_none_that_the_team_turned_down(table):
    ticking(table, "--with @bob").say("1ac", by="bob")
    table.say("1a")
    assert "tied over “Mute”" in table.text
    table.say("accept")
    assert table.choices == ["Group"]


def test_a_no_leaves_a_voter_with_only_what_they_have_not_answered(table):
    table.start(VOTE).say("1a 2a", by="bob")
    overhear(table, "daily standup", "bob", answers=[heard(1, "daily", 3, "c")])
    table.say("no", by="bob")
    assert table.last == "Then I have taken nothing from it.\nLeft for you: 3."


def test_words_on_one_item_are_no_reason_for_leaving_out_another(table):
    ticking(table).say("1a", by="bob")
    says(table, "bob", "no muting, it hides faults", against=["c"], reason="it hides faults")
    table.say("1ab", by="cy")
    table.say("1ab")
    assert "For, but did not tick Resend: bob\n" in brief(table)
    assert "bob said at one point: “no muting, it hides faults”" in brief(table)


def test_words_against_an_item_are_no_reason_for_a_later_vote_that_has_it(table):
    only = {"letters": ["a"], "rest": "drop", "reason": "resending is spam"}
    says(ticking(table), "bob", "only group, resending is spam", **only)
    for name in ("bob", "bob", "cy", "ann"):
        table.say("yes" if name in table.session.talk.proposals else "1ab", by=name)
    assert (table.choices, table.decisions[0].reasoning_by) == (["Group; Resend"], "model")


def test_undoing_a_tied_list_brings_back_the_suggested_ticks(table):
    ticking(table, "--with @bob").say("1ac", by="bob")
    for text in ("1a", "accept", "undo"):
        table.say(text)
    assert table.session.asked[1].question.recommended == ("a", "b")
