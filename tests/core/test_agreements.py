"""What people settle between them in passing becomes a decision, once the decider lets it stand."""

import pytest

from tests.core.test_overheard import brief, overhear
from tests.core.test_talk import REQUEST

LIMIT = "Support approves refunds under 100."
BOB, CY = {"person": "bob", "quote": "say 100?"}, {"person": "cy", "quote": "deal"}


def agree(table, *voices, statement=LIMIT, **more):
    overhear(table, "say 100?", "bob")
    agreed = {"area": "Limit", "statement": statement, "voices": voices or [BOB, CY], **more}
    table.model.always("prose", {"agreed": [agreed]})
    table.say("deal", by="cy")
    table.wait(130)
    table.model.always("prose", {})
    return table


@pytest.mark.parametrize(
    ("replies", "times"),
    [(["accept"], 1), (["strike P1", "accept"], 0), (["accept", "undo", "accept"], 1)],
)
def test_it_is_shown_to_all_and_the_decider_has_the_last_word(table, replies, times):
    agree(table.start(REQUEST))
    assert list(table.session.cards.values())[-1].only_for is None
    assert f"Noted as agreed by bob, cy: {LIMIT}" in table.last
    for reply in replies:
        table.say(reply)
    assert table.choices.count(LIMIT) == times
    assert brief(table).count("For: bob (“say 100?”), cy (“deal”)") == times


@pytest.mark.parametrize(
    "voices",
    [[BOB], [BOB, BOB], [BOB, CY | {"person": "ann"}], [BOB, CY | {"objects": True}]],
)
def test_it_takes_two_people_who_really_said_so(table, voices):
    assert agree(table.start(REQUEST), *voices).session.talk.points == []


def test_the_last_of_several_agreements_stands(table):
    agree(table.start(REQUEST))
    agree(table, statement="Support approves refunds under 50.", replaces=1)
    assert f"It replaces: {LIMIT}" in table.last
    overhear(table, "back to 100", "dee")
    agree(table, {"person": "dee", "quote": "back to 100"}, CY, replaces=2).say("accept")
    (made,) = [made for made in table.decisions if made.area == "Limit"]
    assert (made.choice, len(made.history)) == (LIMIT, 2)


@pytest.mark.parametrize(("reply", "kept"), [("strike P2", ["under 50"]), ("1a", [])])
def test_a_requirement_gives_way_only_to_an_agreement_that_stands(table, reply, kept):
    overhear(table.start(REQUEST), "under 50", "ann", requirements=[{"quote": "under 50"}])
    agree(table, replaces=1).say(reply)
    table.say("accept")
    assert [known.value for known in table.session.artifact.data.constraints] == kept


def test_an_amendment_does_not_bring_it_back(table):
    agree(table.start(REQUEST)).say("accept")
    table.say("amend D-001: Under 200")
    assert (table.choices[0], LIMIT in table.choices) == ("Under 200", False)


def test_after_the_end_it_waits_for_the_decider(table):
    table.start(REQUEST).say("accept")
    assert LIMIT not in agree(table).choices
    table.say("keep P1")
    assert table.choices[-1] == LIMIT


@pytest.mark.parametrize(
    ("meaning", "value"),
    [("Keep it for 30 days.", "Keep it for 30 days."), ("Keep it.", "yes, 30")],
)
def test_a_fragment_is_spelt_out_unless_that_loses_its_figure(table, meaning, value):
    table.start(REQUEST)
    overhear(table, "yes, 30", "bob", requirements=[{"quote": "yes, 30", "meaning": meaning}])
    table.say("accept")
    assert [known.value for known in table.session.artifact.data.constraints] == [value]
    assert "yes, 30" in brief(table)


def test_a_decider_who_goes_on_in_prose_lets_a_requirement_stand(table):
    table.start(f"--with @bob {REQUEST}").say("1a 2a")
    overhear(table, "never by SMS", "bob", requirements=[{"quote": "never by SMS"}])
    overhear(table, "oh and 3a then, sure", "ann", answers=[{"number": 3, "letters": ["a"]}])
    table.say("accept", by="bob")
    assert [known.value for known in table.session.artifact.data.constraints] == ["never by SMS"]


def test_a_requirement_can_be_changed_by_a_later_one(table):
    overhear(table.start(REQUEST), "60 a month", "bob", requirements=[{"quote": "60 a month"}])
    overhear(table, "make it 100", "bob", requirements=[{"quote": "make it 100", "replaces": 1}])
    assert "P1 bob" not in table.text
    table.say("accept")
    assert [known.value for known in table.session.artifact.data.constraints] == ["make it 100"]


@pytest.mark.parametrize("commands", [["strike P1"], ["close", "strike P1"]])
def test_a_yes_to_striking_it_does_not_let_it_stand(table, commands):
    agree(table.start(REQUEST)).model.script("prose", {"commands": commands})
    table.say("take that limit off", addressed=True)
    table.say("yes")
    assert (table.session.talk.points[0].state, table.session.progress.decisions) == ("struck", [])


def test_a_vote_from_before_a_requirement_was_shown_does_not_let_it_stand(table):
    table.start(f"--with @bob {REQUEST}").say("3: weekly", by="bob")
    table.say("morning", by="eve")
    written_at = table.now + 0.5
    table.model.script("prose", {"requirements": [{"quote": "never by SMS"}]})
    table.say("never by SMS", by="bob", addressed=True)
    table.say("what he said", at=written_at)
    table.model.script("prose", {"answers": [{"number": 3, "letters": ["d"]}]})
    table.wait(130)
    assert "ann" in table.session.asked[3].ballots
    assert table.session.talk.points[0].state == "shown"


def test_the_spec_is_told_what_was_struck(table):
    overhear(table.start(REQUEST), "never by SMS", "bob", requirements=[{"quote": "never by SMS"}])
    table.say("accept")
    table.say("strike P1")
    assert "<struck>\nnever by SMS" in table.prompt("spec")


@pytest.mark.parametrize(("by", "kept"), [("ann", ["never by SMS"]), ("bob", [])])
def test_the_decider_can_add_an_offered_point_in_plain_words(table, by, kept):
    table.start(REQUEST).say("accept")
    overhear(table, "never by SMS", "bob", requirements=[{"quote": "never by SMS"}])
    overhear(table, "yep add that", by, keeps=[{"quote": "add that", "point": 1}])
    table.say("yes", by=by)
    assert [known.value for known in table.session.artifact.data.constraints] == kept
