"""Agreeing, in talk, with an idea that has no letter yet."""

from tests.core.test_voting import REQUEST, vote

IDEA = "slack for everything and a pager for billing"


def backing(table, by, idea=IDEA):
    answer = {"message": 1, "quote": "+1", "number": 1, "backs": idea}
    table.model.script("prose", {"answers": [answer]})
    table.say("+1 to that", by=by)
    table.wait(130)


def floated(table):
    table.model.always("prose", {})
    vote(table, "--with @bob @cy @dee", bob="1a")
    table.say(f"what about {IDEA}", by="cy")
    table.wait(130)
    return table


def test_a_backed_idea_becomes_its_authors_option_and_moves_the_backers_vote(table):
    backing(floated(table), "bob")
    backing(table, "dee")
    asked = table.session.asked[1]
    assert [(option.label, option.author) for option in asked.question.options[4:]] == [
        (IDEA, "cy")
    ]
    assert {name: it.picks for name, it in asked.ballots.items()} == {"bob": ("e",), "dee": ("e",)}
    assert "I counted that as your vote" in table.text
    assert "Switch to" not in table.text


def test_an_idea_that_nobody_put_forward_counts_for_nothing(table):
    backing(floated(table), "bob", idea="a pager for everything")
    asked = table.session.asked[1]
    assert (len(asked.question.options), asked.ballots["bob"].picks) == (4, ("a",))


def test_the_model_is_told_which_options_are_starred(table):
    assert "Suggested: a" in floated(table).prompt("prose")


def test_one_ballot_is_that_persons_decision_and_not_the_teams(table):
    vote(table, "--with @bob @cy", bob="1b")
    table.say("close")
    assert table.decisions[0].decided_by == "bob"


def test_a_second_confirmation_keeps_what_the_first_had_read(table):
    table.start(f"--with @bob @cy {REQUEST}")
    for number, text in ((1, "the second for rollout"), (2, "and the second for storage")):
        answer = {"message": 1, "quote": text, "number": number, "letters": ["b"]}
        table.model.script("prose", {"answers": [answer]})
        table.say(text, by="bob")
        table.wait(130)
    assert "Count that as 1b 2b?" in table.last
    table.say("yes", by="bob")
    assert [table.session.asked[n].ballots["bob"].picks for n in (1, 2)] == [("b",), ("b",)]
