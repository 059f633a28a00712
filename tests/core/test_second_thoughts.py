"""The record follows what people edit and correct."""

import pytest

from core.state.events import Gathered
from tests.core.test_busy_messages import mention
from tests.core.test_talk import VOTE, heard, picks, private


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


@pytest.mark.parametrize("unread", [False, True])
@pytest.mark.parametrize("text", ["once a day for me", "I was at lunch, but 3c for me"])
def test_a_first_thought_that_is_mended_does_not_unseat_the_second(table, text, unread):
    table.start(VOTE)
    if unread:
        table.say("morning", by="eve")
    table.model.always("prose", {"answers": [heard(1, "for me", 3, "c")]})
    table.say(f"x{text}", by="bob", message="m1")
    table.say("3b", by="bob", message="m2")
    for mended in (text, f"{text}."):
        table.say(mended, by="bob", message="m1", edited=True)
        table.wait(130)
    assert (picks(table, 3), table.session.asked[3].overheard) == ({"bob": "b"}, {})


def test_a_struck_requirement_does_not_come_back_with_its_typo_mended(table):
    first, second = "nevr by SMS", "never by SMS"
    table.model.script("prose", *({"requirements": [{"quote": it}]} for it in (first, second)))
    table.start(VOTE).say(first, by="bob", message="m1")
    table.say("strike P1")
    table.say(second, by="bob", message="m1", edited=True)
    table.wait(130)
    finish(table)
    assert (constraints(table), len(table.session.talk.points)) == ([], 1)


def test_an_edit_of_one_of_two_requirements_leaves_the_other(table):
    def both(limit):
        return {"requirements": [{"quote": "never by SMS"}, {"quote": f"at most {limit} a day"}]}

    table.model.script("prose", both(200), both(500))
    table.start(VOTE).say("never by SMS. at most 200 a day", message="m1")
    table.say("never by SMS. at most 500 a day", message="m1", edited=True)
    table.wait(130)
    assert [point.replaces for point in table.session.talk.points] == [0, 0, 2]


def test_an_objection_far_up_the_thread_outlives_the_mending_of_a_typo(table):
    objection = {"answers": [{"number": 2, "against": ["a"]}]}
    table.model.script("prose", objection)
    table.start(VOTE).say("the database is ful", by="bob", message="m1")
    for index in range(35):
        table.say(f"remark {index}", by="cy")
    table.wait(300)
    table.model.script("prose", objection)
    table.say("the database is full", by="bob", message="m1", edited=True)
    table.wait(130)
    assert table.session.asked[2].objections["bob"].words == "the database is full"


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


@pytest.mark.parametrize("cited", [True, False])
def test_a_later_version_shows_an_added_requirement_once(table, cited):
    table.start("add notifications").say("accept")
    added = {"text": "It MUST NOT use SMS.", "by": ["C-1" if cited else "request"]}
    table.model.always("spec", {"requirements": [added]})
    mention(table, "never by SMS", requirements=[{"quote": "never by SMS"}])
    table.say("yes")
    assert "Now: It MUST NOT use SMS." in table.text
    assert ("Constraints\n• never by SMS" in table.text) is not cited


def with_a_late_point(table):
    table.start("add notifications").say("accept")
    mention(table, "never by SMS", "bob", requirements=[{"quote": "never by SMS"}])
    return table


@pytest.mark.parametrize(
    ("amendments", "choices"),
    [
        (["amend D-003: Daily"], ["Staff", "Postgres", "Daily"]),
        (["amend D-003: 5 minutes", "amend D-001: beta"], ["Beta", "Postgres", "5 minutes"]),
        (["amend D-003: At once"], ["Staff", "Postgres", "At once"]),
        (["amend D-003: At once", "amend D-001: Beta"], ["Beta", "Postgres", "At once"]),
    ],
)
def test_all_that_one_yes_changes_in_a_finished_record_is_changed(table, amendments, choices):
    mention(with_a_late_point(table), "do these", commands=["keep P1", *amendments])
    table.say("yes")
    assert (table.finished, table.choices, constraints(table)) == (True, choices, ["never by SMS"])
    assert table.session.artifact.data.version == 2
    buttons = (it for card in table.session.cards.values() for it in card.sections[0].controls)
    assert "keep P1" not in [button.says for button in buttons]


def test_an_amendment_is_made_beside_a_correction(table):
    commands = ["amend D-003: Daily", "correct: only for admins"]
    mention(with_a_late_point(table), "do these", commands=commands)
    table.say("yes")
    assert (table.choices[2], constraints(table)) == ("Daily", ["only for admins"])


def test_an_amendment_that_comes_while_the_record_is_being_written_is_in_it(table):
    held, result = [], with_a_late_point(table)._result
    table._result = lambda effect: held.append(result(effect)) or Gathered(effect="none")
    table.say("keep P1")
    table._result = result
    table.say("amend D-003: Daily because it is cheap")
    table.happen(held[0])
    made = table.decisions[2]
    assert (made.choice, made.reasoning, made.history[0].choice) == (
        "Daily",
        "it is cheap",
        "At once",
    )
    assert "Timing MUST be: Daily" in table.last


@pytest.mark.parametrize("answer", [{"own_words": "weekly"}, {"backs": "weekly"}])
def test_a_ruling_for_what_is_no_option_is_no_write_in(table, answer):
    table.start(VOTE).say("3a", by="cy")
    table.say("id do weekly", by="bob")
    reading = {"quote": "I overrule", "number": 3, "final": True} | answer
    mention(table, "I overrule, we go weekly", answers=[reading])
    table.say("yes")
    assert (table.session.asked[3].outcome.text, table.session.asked[3].recalled) == ("weekly", [])


@pytest.mark.parametrize(
    "versions",
    [
        ("do not send it by SMS", "send it by SMS"),
        ("send it by SMS", "do not send it by SMS"),
        ("the cap is 2000", "the cap is 200"),
        ("the cap is 200", "the cap is 2000"),
        ("the cap is 200", "the cap is 500", "the cap is 800"),
        ("the cap is 200", "the cap is 500", "the cap is 200"),
    ],
)
def test_the_last_version_of_a_requirement_is_the_one_on_record(table, versions):
    table.model.script("prose", *({"requirements": [{"quote": it}]} for it in versions))
    table.start(VOTE).say(versions[0], message="m1")
    for text in versions[1:]:
        table.say(text, message="m1", edited=True)
        table.wait(130)
    finish(table)
    assert constraints(table) == [versions[-1]]


def test_a_vote_can_be_edited_long_after_a_vote_on_something_else(table):
    table.start(VOTE).say("3b", by="bob", message="m1")
    table.say("1a", by="bob", message="m2")
    table.wait(2_000)
    table.model.always("prose", {"answers": [heard(1, "once a day", 3, "c")]})
    table.say("well, once a day", by="bob", message="m1", edited=True)
    table.wait(130)
    table.say("yes", by="bob")
    assert picks(table, 3) == {"bob": "c"}


@pytest.mark.parametrize(
    ("commands", "then", "choices"),
    [
        (["amend D-003", "amend D-001: Beta"], "stop", ["Beta", "Postgres", "At once"]),
        (["amend D-003: Daily", "wrap up"], "status", ["Staff", "Postgres", "Daily"]),
    ],
)
def test_ending_an_amendment_loses_no_change_that_was_made(table, commands, then, choices):
    mention(with_a_late_point(table), "do these", commands=["keep P1", *commands])
    table.say("yes")
    table.say(then)
    assert (table.finished, table.choices, constraints(table)) == (True, choices, ["never by SMS"])


def test_a_message_that_the_model_has_reworded_is_not_cut_into_a_ruling(table):
    reading = {"quote": "I overrule", "number": 3, "final": True, "own_words": "Each week"}
    mention(table.start(VOTE), "I overrule because of cost, we go weekly", answers=[reading])
    assert "settle this" not in table.text
