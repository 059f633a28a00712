"""Deleted messages, messages that come twice, restores, and `forget`."""

from core.base.people import Person, Place
from core.state.artifact import Precedent
from core.state.effects import CatchUp, Recover
from core.state.events import Failed, Forgotten, Recovered, Restored, Said
from core.state.options import DAY
from tests.core.table import Table

REQUEST = "add notifications for failed payments"
DISCORD = Place(platform="discord", workspace="1", channel="2")
SECRET = Precedent(
    name="0ld5e55/D-001", request="wombat", area="Queue", choice="quokka", decided_by="cy"
)


def delete(table, message):
    table.happen(
        Said(person=Person(id="", name=""), text="", at=table.now, message=message, deleted=True)
    )


def test_deleting_a_typed_vote_withdraws_it(table):
    table.start(f"--vote {REQUEST}").say("1b 2b", by="bob", message="m1")
    table.say("2c", by="bob", message="m2")
    delete(table, "m1")
    assert [[b.picks for b in table.session.asked[n].choices] for n in (1, 2)] == [[], [("c",)]]


def test_a_deletion_that_overtakes_its_message_still_holds(table):
    table.start(f"--vote {REQUEST}")
    delete(table, "m1")
    table.say("1b", by="bob", message="m1")
    assert table.session.asked[1].choices == []


def test_deleted_talk_leaves_the_prompts(table):
    table.start(REQUEST).say("my password is swordfish", by="bob", message="m1")
    delete(table, "m1")
    assert "swordfish" not in table.session.model_dump_json()


def test_a_message_that_comes_twice_is_obeyed_once(table):
    table.start(REQUEST).say("stop", message="m1", at=5)
    table.say("resume", message="m2")
    table.say("stop", message="m1", at=5)
    assert table.session.status == "active"


def test_a_discord_vote_is_counted_only_after_its_thread_is_read(table):
    table.start(f"--vote {REQUEST}", place=DISCORD).say("1a 2a 3a", by="bob")
    real = table._result
    table._result = lambda effect: Failed(effect=effect.id, cause="Discord is down.")
    table.wait(DAY + 900)
    assert not table.finished
    assert table.text.count("I count the vote once I can read the thread") == 1
    table._result = real
    table.wait(600)
    assert table.finished
    assert table.errands == [CatchUp()]


def test_no_deadline_counts_a_restored_vote(table):
    table.start(f"--vote {REQUEST}").say("1a 2a 3a", by="bob")
    table.now += 3 * DAY
    table.happen(Restored())
    assert "restored from a backup" in table.text
    table.wait(2 * DAY)
    assert table.session.progress.decisions == []
    assert {asked.state for asked in table.session.asked.values()} == {"ruling"}


def test_a_restored_session_takes_the_result_that_its_thread_holds(table):
    later = Table().start(REQUEST)
    later.say("1b 2b 3b")
    table.start(f"--vote {REQUEST}").say("1a 2a 3a", by="bob")
    real = table._result
    table._result = lambda effect: (
        Recovered(effect=effect.id, artifact=later.session.artifact)
        if isinstance(effect, Recover)
        else real(effect)
    )
    table.happen(Restored())
    assert (table.finished, table.choices) == (True, later.choices)
    table.say("amend D-001")
    table.say("overrule 4c")
    assert table.session.artifact.data.version == 2


def with_precedent(table, bearing):
    table.model.script("precedents", {"relied_on": [], "contradictions": []} | bearing)
    return table.start(REQUEST, earlier=(SECRET,))


def forget_the_other(table):
    assert "quokka" in table.session.model_dump_json()
    table.happen(Forgotten(session="0ld5e55"))
    assert "quokka" not in table.session.model_dump_json()
    assert "wombat" not in table.session.model_dump_json()


def test_forgetting_reaches_a_session_that_relies_on_the_decision(table):
    forget_the_other(with_precedent(table, {"relied_on": [SECRET.name]}))
    table.say("accept")
    assert table.finished


def test_forgetting_takes_back_the_question_whether_to_keep_the_decision(table):
    with_precedent(table, {"contradictions": [{"earlier": SECRET.name, "instead": "Redis"}]})
    forget_the_other(table)
    table.say("accept")
    assert table.finished


def test_forgetting_reaches_a_finished_record_that_superseded_the_decision(table):
    with_precedent(table, {"contradictions": [{"earlier": SECRET.name, "instead": "Redis"}]})
    table.say("1b, accept the rest")
    forget_the_other(table)
    assert "Redis" in table.choices
