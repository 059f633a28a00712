"""However a model reads the talk, the record puts no words in a mouth and nobody on two sides."""

import re
from random import Random

import pytest

from core.rounds.standing import answerable
from tests.core.test_any_conversation import SHAPES, check
from tests.core.test_talk import REQUEST, VOTE
from tests.standins.replies import section

PEOPLE = ("ann", "bob", "cy", "dee")
TYPED = ("1a", "1ab 2a", "3b", "accept", "yes", "no", "stay", "take back 3", "close", "skip 2")


def misreading(random):
    """Any claim about any message, now and then in somebody else's words."""

    def read(call):
        rows = re.findall(r"^\[(\d+|-)\] \w+: (.+)", section(call.prompt, "thread"), re.MULTILINE)
        reading = {"answers": [], "confirms": [], "views": []}
        for message, text in (row for row in rows if row[0] != "-"):
            quote, other = random.choice([text, text, text, rows[0][1]]), random.choice(rows)[1]
            claim = {"message": int(message), "quote": quote}
            answer = random.choice(
                [
                    {"letters": [random.choice("ab")], "reason": other},
                    {"letters": ["a"], "own_words": text},
                    {"own_words": text},
                    {"against": [random.choice("ab")], "rest": random.choice(["unspoken", "keep"])},
                    {"withdraws": random.choice(["a", other])},
                    {"backs": other},
                    {"unsure": True},
                ]
            )
            view = {"decision": f"D-00{random.randint(1, 3)}"}
            view["stance"] = random.choice(["against", "for", "neither"])
            kind, details = random.choice(
                [
                    *[("answers", {"number": random.randint(1, 3), **answer})] * 3,
                    ("confirms", {"yes": random.random() < 0.7}),
                    ("views", view),
                ]
            )
            reading[kind].append(claim | details)
        return reading

    return read


@pytest.mark.parametrize("seed", range(20))
def test_whatever_is_quoted_under_a_name_was_written_by_that_person(table, seed):
    random = Random(seed)
    table.model.always("decisions", {"questions": SHAPES})
    table.model.always("prose", misreading(random))
    table.start(random.choice([VOTE, REQUEST]))
    for turn in range(40):
        name = random.choice(PEOPLE)
        for asked in answerable(table.session) if turn >= 28 else ():
            table.say(f"overrule {asked.number}{'a' if asked.question.options else ': 5'}")
        typed = random.choice([*TYPED, *[f"{name} thinks thought {turn}."] * 15])
        table.say(typed, by=name, addressed=random.random() < 0.1)
        table.wait(random.choice([0, 0, 130]))
        check(table.session)
    assert table.decisions
    for made in table.decisions:
        assert not {it.person for it in made.support} & {it.person for it in made.dissent}
        votes = (*made.votes, *made.earlier_votes, *made.late_views)
        said = [(it.person, it.words) for it in (*votes, *made.quotes)]
        said += [(it.person, it.reason) for it in votes]
        for name, words in said:
            assert set(re.findall(r"(\w+) thinks", words)) <= {name}
