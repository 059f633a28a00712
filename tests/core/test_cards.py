"""What the round's card and the first message show."""

from core.cards.parts import ROOT
from tests.picture.session import LONG_VOTE

REQUEST = "add notifications for failed payments"


def choice(table, shape="choice", suggested="a"):
    question = {
        "area": "Channel",
        "shape": shape,
        "question": "Where do alerts go?",
        "options": ["Email", "Chat", "Pager"],
        "tradeoffs": ["Slow", "Noisy", "Costly"],
        "suggested": suggested,
        "why": "Everyone has it.",
        "topic": "behaviour",
    }
    table.model.script("decisions", {"questions": [question]})
    return table


def sheet(table):
    return table.session.cards[table.session.asked[1].card]


def test_a_few_voters_show_by_name_and_many_as_counts(table):
    choice(table).start(f"--vote {REQUEST}")
    for name in "bcdef":
        table.say("1b", by=name)
    assert "\nb) Chat · b, c, d, e, f\n" in sheet(table).text
    table.say("1a", by="g")
    assert "\na) Email ★ · 1\nb) Chat · 5\nc) Pager\n" in sheet(table).text


def test_a_vote_in_a_crowd_does_not_edit_the_first_message(table):
    choice(table).start(f"--with {' '.join(f'@p{n}' for n in range(9))} {REQUEST}")
    before = table.session.cards[ROOT]
    table.say("1b", by="p3")
    assert table.session.cards[ROOT] == before


def test_a_technical_choice_shows_its_trade_offs(table):
    table.start(REQUEST)
    assert table.session.asked[1].question.shape == "approach"
    assert "b) Beta\nWhat choosing Beta costs." in sheet(table).text


def test_other_trade_offs_are_one_tap_away(table):
    choice(table).start(REQUEST)
    assert "Noisy" not in table.text
    calls = len(table.model.calls)
    [button] = [it for it in sheet(table).sections[0].lesser if it.label == "Trade-offs"]
    table.say(button.says, by="bob", card=sheet(table).key)
    reply = list(table.session.cards.values())[-1]
    assert ("b) Chat\nNoisy" in reply.text, reply.only_for.name) == (True, "bob")
    assert len(table.model.calls) == calls


def test_on_a_long_card_a_reason_over_one_line_is_one_tap_away(table):
    first, second, third = LONG_VOTE[:3]
    table.model.script("decisions", {"questions": [first, second | {"why": "It is fair."}, third]})
    table.start(REQUEST)
    assert ("★ It is fair." in table.text, first["why"] in table.text) == (True, False)
    [button] = [it for it in sheet(table).sections[-1].main if it.label == "Why ★?"]
    table.say(button.says, by="bob", card=sheet(table).key)
    assert (first["why"] in table.last, third["why"] in table.last) == (True, True)


def test_a_short_card_has_room_for_a_long_reason(table):
    table.model.script("decisions", {"questions": LONG_VOTE[:1]})
    assert LONG_VOTE[0]["why"] in table.start(REQUEST).text


def test_a_correction_is_noted_on_the_first_message(table):
    table.start(REQUEST).say("correct: only for admins")
    public = [it for it in table.session.cards.values() if not it.only_for]
    assert [it.key for it in public if "Corrected: only for admins" in it.text] == [ROOT]


def test_a_lone_ballot_is_not_called_a_count(table):
    choice(table).start(f"--with @bob {REQUEST}")
    table.say("1b", by="bob")
    table.say("close")
    assert sheet(table).text == "1. Channel: ✓ Chat (only bob voted)"


def test_a_tick_list_starts_with_its_basics_ticked(table):
    choice(table, "ticks", "ac").start(REQUEST)
    menu = sheet(table).sections[0].controls[0]
    assert [item.value for item in menu.items if item.picked] == ["a", "c"]


def test_a_closed_round_is_its_outcomes_with_a_write_ins_votes(table):
    choice(table).start(f"--with @bob @cy {REQUEST}")
    table.say("1: a postcard", by="bob")
    table.say("1a")
    table.say("1d", by="cy")
    assert sheet(table).text.lower() == "1. channel: ✓ a postcard (2 of 3 votes)"


def test_the_first_message_follows_the_session(table):
    choice(table).start(REQUEST)
    assert "Waiting for ann\nI am assuming: " in table.session.cards[ROOT].text
    table.say("1b")
    assert "✓ Channel: Chat\nFinished" in table.session.cards[ROOT].text
    table.say("forget")
    assert table.session.cards[ROOT].text == f"{REQUEST}\nAsked by ann\nClosed."
