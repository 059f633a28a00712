"""The record follows what people edit and correct."""

import pytest

from tests.core.test_busy_messages import mention
from tests.core.test_talk import VOTE, heard, private


def constraints(table):
    return [constraint.value for constraint in table.session.artifact.data.constraints]


def finish(table):
    table.say("accept")
    table.say("close")


def test_an_edited_requirement_takes_the_place_of_what_it_said(table):
    first, second = "it must cope with 200 shops", "it must cope with 500 shops"
    table.model.script("prose", *({"requirements": [{"quote": it}]} for it in (first, second)))
    table.start(VOTE).say(first, message="m1")
    table.say(second, message="m1", edited=True)
    table.wait(130)
    finish(table)
    assert constraints(table) == [second]
    assert "200" not in table.prompt("spec")


def test_an_edit_that_adds_a_requirement_keeps_the_first(table):
    first, second = "never by SMS", "never at night"
    table.model.script("prose", *({"requirements": [{"quote": it}]} for it in (first, second)))
    table.start(VOTE).say(first, message="m1")
    table.say(f"{first}, and {second}", message="m1", edited=True)
    table.wait(130)
    finish(table)
    assert constraints(table) == [first, second]


def test_a_vote_in_prose_that_is_edited_is_read_again(table):
    table.model.script("prose", *({"answers": [heard(1, "for me", 3, it)]} for it in "cb"))
    table.start(VOTE).say("once a day for me", by="bob", message="m1")
    table.say("yes", by="bob")
    table.say("once an hour for me", by="bob", message="m1", edited=True)
    table.wait(130)
    assert "Count that as 3b?" in private(table, "bob")


def test_a_first_thought_that_is_mended_does_not_unseat_the_second(table):
    table.model.always("prose", {"answers": [heard(1, "for me", 3, "c")]})
    table.start(VOTE).say("once a dya for me", by="bob", message="m1")
    table.say("3b", by="bob", message="m2")
    table.say("once a day for me", by="bob", message="m1", edited=True)
    table.wait(130)
    assert table.session.asked[3].overheard == {}


@pytest.mark.parametrize(
    ("meaning", "kept"),
    [("It must cope with 500 shops.", True), ("It must cope with 200 shops.", False)],
)
def test_a_corrected_figure_is_spelt_out_without_the_one_that_it_corrects(table, meaning, kept):
    first, words = "it must cope with 200 shops", "500, not 200"
    mention(table.start(VOTE), first, requirements=[{"quote": first}])
    mention(table, words, requirements=[{"quote": words, "meaning": meaning, "replaces": 1}])
    finish(table)
    assert constraints(table) == [meaning if kept else words]


def test_a_ruling_that_builds_on_somebodys_choice_makes_them_no_dissenter(table):
    table.start(VOTE).say("3: daily, by mail", by="bob")
    table.say("3b", by="cy")
    table.say("overrule 3: a daily digest in the app")
    finish(table)
    assert [vote.person for vote in table.decisions[2].dissent] == ["cy"]


def test_a_voter_whom_the_bot_does_not_know_is_not_left_out_in_silence(table):
    table.start("add notifications").say("morning", by="bob")
    mention(table, "bob and lee should vote", commands=["with @bob @lee"])
    assert table.session.participants == ["ann", "bob"]
    assert "I know only bob. Mention the others." in table.text
