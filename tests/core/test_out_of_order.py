"""A person's last word is the one that they said last, whichever arrives last."""

from tests.core.table import Table
from workers.models.base import ModelError

REQUEST = "add notifications for failed payments"


def test_a_first_thought_that_arrives_after_the_round_has_closed_changes_nothing():
    table = Table().start(REQUEST)
    first_thought = table.now + 0.5
    # This holds the session between its round and its end, where answers can still change.
    table.model.script("review", ModelError("server", "Down."))
    table.say("1a 2a 3b")
    table.say("3c", at=first_thought)
    table.say("retry")
    assert table.choices == ["Staff", "Postgres", "Hourly"]
    assert "Daily" not in table.last


def test_a_voters_first_thought_is_no_ruling_even_if_they_are_the_decider():
    table = Table().start(f"--with @ann @bob {REQUEST}")
    first_thought = table.now + 0.5
    table.model.script("review", ModelError("server", "Down."))
    table.say("1a 2a 3a")
    table.say("1a 2a 3a", by="bob")
    table.say("1c", at=first_thought)
    table.say("retry")
    assert table.choices[0] == "Staff"


def test_an_earlier_ruling_does_not_undo_a_later_one():
    table = Table().start(f"--with @bob {REQUEST}")
    first_thought = table.now + 0.5
    table.say("overrule 1b")
    table.say("overrule 1c", at=first_thought)
    assert table.session.asked[1].outcome.picks == ("b",)
