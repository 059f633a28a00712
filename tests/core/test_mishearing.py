"""Messages that could be taken for something they are not."""

import pytest

from core.base.people import Person
from core.channels.memory import binds, precedents_in
from core.engine.acting import HANDLERS
from core.engine.interpreting import interpret
from core.parsing.commands import COMMANDS
from core.state.artifact import Precedent
from core.state.effects import Gather
from core.state.events import Gathered, Said
from core.state.material import Finding, Research
from core.state.options import DAY, Options
from tests.standins.replies import gap, point

REQUEST = "add notifications for failed payments"
WHICH = gap("Kind", "Which failed payments are meant here?", "Cards", "Wires")
SEND = gap(
    "Sending", "May we send these notifications to customers?", "Yes", "No", unresolved="authority"
)


def test_editing_a_bare_letter_does_not_answer_the_next_question(table):
    table.model.script("gate", {"gaps": [WHICH]}, {"gaps": [SEND]})
    table.start(REQUEST).say("b", message="m1")
    table.say("a", message="m1", edited=True)
    assert table.session.asked[2].answerable


def test_mending_a_typo_in_prose_retracts_nothing(table):
    table.model.script("prose", {"answers": [{"number": 2, "letters": ["b"]}]})
    table.start(REQUEST).say("redis for teh records", message="m1")
    table.say("redis for the records", message="m1", edited=True)
    assert table.session.asked[2].outcome.picks == ("b",)


def test_nobody_can_hold_a_question_for_themselves(table):
    table.start(REQUEST).say("ask 1 @bob", by="bob")
    table.say("1c", by="bob")
    assert table.session.asked[1].outcome is None


@pytest.mark.parametrize(
    "replies", [["ann: correct: only cards"], ["ann: skip 1"], ["bob: 1a", "ann: close"]]
)
def test_a_permission_cannot_be_got_round(table, replies):
    table.model.script("gate", {"gaps": [SEND]})
    table.start(f"--gate {REQUEST}")
    for reply in replies:
        person, _colon, text = reply.partition(": ")
        table.say(text, by=person)
    assert not table.finished
    assert [a.question.area for a in table.session.asked.values() if a.answerable] == ["Sending"]


def test_a_permission_binds_no_later_session(table):
    table.model.script("gate", {"gaps": [SEND]})
    table.start(REQUEST).say("1a")
    table.say("accept")
    assert [binds(entry) for entry in precedents_in(table.session.artifact).values()] == [
        False,
        True,
        True,
        True,
    ]


@pytest.mark.parametrize("talk", ["With @bob on leave this may slip", "Correct."])
def test_a_sentence_that_starts_like_a_command_is_talk(table, talk):
    before = table.start(REQUEST).text
    table.say(talk, by="cy")
    assert table.text == before


def test_a_correction_drops_what_only_the_model_had_decided(table):
    def storage(*labels):
        return {
            "questions": [
                point("Storage", "Where are failed payments recorded for later?", *labels)
            ]
        }

    table.model.script("decisions", storage("Postgres", "Redis"), storage("Redis", "Postgres"))
    table.start(REQUEST).say("correct: use Redis")
    assert table.choices == ["Redis"]


@pytest.mark.parametrize(
    ("reply", "choices"),
    [
        ("1a\n2: my own thing\nskip 3", ["Staff", "my own thing"]),
        ("skip 2, skip 3 and accept the rest", ["Staff"]),
        ("1a 2a 3a because we skip 2 steps", ["Staff", "Postgres", "At once"]),
    ],
)
def test_commands_beside_answers_and_words_that_look_like_them(table, reply, choices):
    table.start(REQUEST).say(reply)
    assert table.choices == choices


def test_a_question_can_be_passed_on_beside_answers(table):
    table.start(REQUEST).say("1a 2b ask 3 @bob")
    assert (table.session.asked[2].outcome.picks, table.session.asked[3].held_for) == (
        ("b",),
        "bob",
    )


def test_a_late_answer_takes_no_later_answer_with_it(table):
    table.start(REQUEST, options=Options(round_size=1)).say("skip 1")
    table.say("2b 1a")
    assert [made.choice for made in table.session.progress.decisions] == ["Redis"]


def test_a_new_deciders_earlier_answers_settle_on_accept(table):
    table.start(REQUEST).say("1a 2b 3a", by="bob")
    table.say("decider @bob")
    table.say("accept", by="bob")
    assert table.choices == ["Staff", "Redis", "At once"]


@pytest.mark.parametrize(
    ("reply", "goes_on"), [("Looks good!", True), ("It matches", True), ("no", False)]
)
def test_a_plain_yes_or_no_to_the_research_is_no_constraint(table, reply, goes_on):
    research = Research(name="r.json", findings=(Finding(theme="Retries", insight="They help."),))
    table.gathered = Gathered(effect="gather", research=research)
    table.start(REQUEST, errand=Gather()).say(reply)
    assert table.session.progress.constraints == []
    assert bool(table.session.round) is goes_on


def test_prose_in_a_blind_vote_is_echoed_to_its_writer_alone(table):
    table.model.script("prose", {"answers": [{"number": 2, "letters": ["b"]}]})
    table.start(f"--blind --with @bob @cy {REQUEST}").say("redis please", by="bob", addressed=True)
    [echo] = [card for card in table.session.cards.values() if "Storage: Redis" in card.text]
    assert echo.only_for.name == "bob"


@pytest.mark.parametrize("replies", [["amend 1", "cancel"], ["send it"]])
def test_a_finished_session_stays_finished(table, replies):
    table.start(REQUEST).say("accept")
    for reply in replies:
        table.say(reply)
    assert (table.finished, table.errands) == (True, [])


def test_an_undo_left_to_expire_keeps_the_decisions(table):
    table.start(REQUEST).say("accept")
    table.say("undo")
    table.wait(31 * DAY)
    table.say("amend 1")
    assert table.last.startswith("Amending D-001")


def test_an_amendment_that_contradicts_an_earlier_decision_is_raised(table):
    earlier = Precedent(
        name="old/D-001", request="billing", area="Storage", choice="Postgres", decided_by="bob"
    )
    clash = {"earlier": earlier.name, "instead": "Files", "decision": "D-002"}
    table.model.script("precedents", {"relied_on": [earlier.name]}, {}, {"contradictions": [clash]})
    table.start(REQUEST, earlier=(earlier,))
    for reply in ("accept", "amend 2", "4c", "5b"):
        table.say(reply)
    assert (table.decisions[1].choice, table.decisions[1].supersedes) == ("Files", earlier.name)


def test_every_command_has_a_handler():
    assert HANDLERS.keys() == COMMANDS.keys()


@pytest.mark.parametrize("text", ["1a, skip 2", "close", "1a -> 1b", "hm", "correct: admins"])
def test_interpreting_changes_nothing(table, text):
    before = table.start("add notifications for failed payments").session.model_dump_json()
    said = Said(person=Person(id="ann", name="ann"), text=text, at=table.now)
    assert list(interpret(table.session, said))
    assert table.session.model_dump_json() == before
