"""One person, or one message, cannot flood a thread, spend the budget or grow the document."""

import pytest

from core.cards.parts import Receipt
from core.state.options import HOUR
from core.state.session import PASSING_CARDS, REPLIES

REQUEST = "add notifications for failed payments"


def deliver(session):
    session.receipts |= {c.key: Receipt(revision=c.revision) for c in session.undelivered()}


@pytest.mark.parametrize("row", ["explain {n}", "skip {n}", "{n}a", "ask {n} @cy{n}"])
@pytest.mark.parametrize("by", ["ann", "bob"])
def test_a_long_message_gets_a_few_cards(table, row, by):
    table.start(REQUEST)
    before = len(table.session.cards)
    table.say("\n".join(row.format(n=n) for n in range(10, 900)), by=by)
    assert len(table.session.cards) - before <= 10


@pytest.mark.parametrize(
    "text", ["help", "status", "close", "explain 1", "hm, {n}", "9z", "resume"]
)
def test_one_person_gets_only_so_many_replies_and_calls(table, text):
    table.start(REQUEST)
    cards, calls = len(table.session.cards), len(table.model.calls)
    for n in range(3 * REPLIES):
        table.say(text.format(n=n), by="bob", addressed=True)
    assert len(table.session.cards) - cards <= REPLIES + 1
    assert len(table.model.calls) - calls <= REPLIES
    assert "That is a lot at once" in table.text
    table.say("2b", by="bob")
    assert table.session.asked[2].ballots["bob"].picks == ("b",)


def test_a_patient_flood_leaves_the_document_its_size(table):
    table.start(REQUEST)
    sizes = []
    for n in range(4 * PASSING_CARDS):
        table.wait(HOUR)
        for text in ("help", f"1{'ab'[n % 2]}"):
            table.say(text, by="bob")
        deliver(table.session)
        sizes.append(len(table.session.model_dump_json()))
    assert sizes[-1] < 1.02 * sizes[len(sizes) // 2]
    table.say("1a 2a 3a")
    assert table.finished
