import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.answers import Parsed, Slot, parse_answers

ROUND = [
    Slot(1, ("Postgres", "SQLite", "No database")),
    Slot(2, ("Web", "iOS", "Android", "Desktop"), max_picks=3),
    Slot(3, ("7 days", "30 days")),
    Slot(5, ()),
    Slot(120, tuple(f"Team {name}" for name in "QRSTUVWXYZ"), max_picks=10),
]
ONE_OPEN = [Slot(1, ("Red", "Blue"), open=False), Slot(4, ("Yes", "No", "仅管理员"))]
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def reading(text, slots=ROUND):
    """Picks as `1a`, reasons in brackets, free text after a colon, `?` unsure, `!` a problem."""
    parsed = parse_answers(text, slots)
    parts = [
        f"{number}{''.join(letters)}"
        + (f"[{parsed.reasons[number]}]" if number in parsed.reasons else "")
        for number, letters in parsed.picks.items()
    ]
    parts += [f"{number}:{words}" for number, words in parsed.free_text.items()]
    parts += [f"{number}?" for number in sorted(parsed.unsure)]
    parts += [f"{problem.number or ''}!" for problem in parsed.problems]
    assert parsed.is_talk == (not parts)
    return " | ".join(parts)


@pytest.mark.parametrize(
    "text",
    [
        "1b 2ac",
        "1b2ca",
        "1 B, 2 A C",
        "1b/2a&amp;c",
        "(1) b (2) a, c",
        "q1 b q2 a/c",
        "1(b) 2(a)(c)",
        "#1 -> b; #2 => a + c!",
        "Question 1: option B. Question 2: A and C",
        "- 1b\r\n- 2a\r\n- 2c",
        "```\n1b\n2ac\n```",
        "*1.* b\n*2.* a, c",
        "<@U123> ok let’s do 1b and 2ac please :+1:",
        "my answers: 1b, 2ac 👍🏽",
        "b for 1, a and c for 2",
        "for 1, b. For 2 I'd pick a and c",
        "1️⃣ b 2️⃣ ac",
        "1\u00a0b\u200b 2ac",
        "1 sqlite 2 web and android",
        "1b) SQLite\n2ac",
        "~1a~ 1b 2ac",
        "1b - 2ac",
        "> 1a\n1b 2ac",
        "我选１Ｂ，２Ａ、Ｃ。谢谢",
        "第一题选B，第二题选A和C吧",
        "1、b 2、ac",
    ],
)
def test_ways_to_type_the_same_picks(text):
    assert reading(text) == "1b | 2ac"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2a-c", "2abc"),
        ("120aj", "120aj"),
        ("120 all", "120abcdefghij"),
        ("3: 30 days", "3b"),
        ("1: no database", "1c"),
        ("2a, I think", "2a"),
        # Reasons
        ("1a since it's there, 2b because Ｘ. 3a", "1a[it's there] | 2b[Ｘ.] | 3a"),
        ("1a because Ops knows it", "1a[Ops knows it]"),
        ("2b bc most users have it", "2b[most users have it]"),
        ("1a because we draw 2d", "1a[we draw 2d]"),
        ("1选a，因为运维熟悉，2选b", "1a[运维熟悉] | 2b"),
        ("2a\n2: and TV", "2a[and TV]"),
        # Free text
        ("1: a Mongo cluster", "1:a Mongo cluster"),
        ("1a 2: my words", "1a | 2:my words"),
        ("1: `my_db` 2: TV, 3b", "3b | 1:`my_db` | 2:TV"),
        ("5：用ＡＰＩ，（全角）", "5:用ＡＰＩ，（全角）"),
        ("**5:** keep *this*", "5:keep *this*"),
        ("5: first\n\n  second\n1a", "1a | 5:first\n\n  second"),
        ("5: steps\n1. log in\n2. pay", "5:steps\n1. log in\n2. pay"),
        ("5:\nbelow", "5:below"),
        ("5: by 10:30, same as 2a", "5:by 10:30, same as 2a"),
        ("5: c", "5:c"),
        ("1: C++", "1:C++"),
        ("1: CI", "1:CI"),
        ("1: Postgres, Redis and S3", "1:Postgres, Redis and S3"),
        # Not sure
        ("1 not sure 2b", "2b | 1?"),
        ("1: No idea what this is", "1?"),
        ("1? 2 idk 3a", "3a | 1? | 2?"),
        ("1不确定，2选b", "2b | 1?"),
        ("1a, not sure about 3", "1a | 3?"),
        ("5. I don’t know", "5?"),
        # Wrong parts
        ("1a 2bz", "1a | 2!"),
        ("2a 2z 3b", "3b | 2!"),
        ("1a 1c", "1!"),
        ("9a 3a", "3a | 9!"),
        ("9: words", "9!"),
        ("5a", "5!"),
        ("c", "!"),
    ],
)
def test_readings(text, expected):
    assert reading(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *["", "1", "1:", "2nd", "3pm", "2fa", "4k", "2day", "2 bad", "1.5", "1:30 works", "2026"],
        *["3d printing is next", "1a or 1b", "1a?", "1a, or maybe b", "don't pick 1a", "1a 👎"],
        *["3d, like the old one", "1: what does this mean?", "1a是什么意思", "不选1a", "not sure"],
        *["2d, 3d and VR are all slow", "1a 2b?", "1a 2b or 2c"],
        *["&gt; 1a", "8. unrelated\n9. list", "3 people are out", "hi", "k", "skip 2", "yes"],
    ],
)
def test_talk(text):
    assert reading(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "1a, no wait, 1b 2ac",
        "1b 2ac and ship it",
        "1b 2ac what do you all think",
        "> 1a\n1b 2ac\nsee you tomorrow",
        "change 1 to c",
        "3a - 5pm is the cut-off",
        "2b - a safe default",
        "2b, a safe default",
        "1a (we run it) 3b",
        "1a since it's there, 2b because Ｘ 3a",
        "1a because it goes with 2b",
        "1a, what does 2b mean?",
        "1. Mongo\n2) smart TVs\n3 - a year",
        "1: b, but only in tests",
        "1a 2zab 3b",
    ],
)
def test_a_reply_with_anything_left_over_goes_whole_to_the_model(text):
    assert parse_answers(text, ROUND) == Parsed(doubtful=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B.", "4b"),
        ("option c please", "4c"),
        ("b because it leaks", "4b[it leaks]"),
        ("Yes!", "4a"),
        ("选仅管理员", "4c"),
        ("I'm not sure", "4?"),
        ("不知道", "4?"),
        ("e", "4!"),
        ("1b", "1b"),
        ("blue", ""),
        ("?", ""),
        ("no, that is not what I meant", ""),
        ("not sure we need a meeting", ""),
        ("a thought: later", ""),
    ],
)
def test_with_one_open_question(text, expected):
    assert reading(text, ONE_OPEN) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3c", "Question 3 has no option c. Choose from a, b, like 3a."),
        ("1bc", "Question 1 takes one option, and you gave 2. Choose one, like 1b."),
        ("2abcd", "Question 2 takes at most 3 options, and you gave 4. Try 2abc."),
        ("5a", "Question 5 has no options. Answer in your own words, like 5: your answer."),
        ("7a", "There is no question 7 here. You can answer 1, 2, 3, 5, 120, like 1a."),
        ("b", "Put the question's number first, like 1a."),
    ],
)
def test_a_problem_says_what_to_type(text, message):
    assert [str(problem) for problem in parse_answers(text, ROUND).problems] == [message]


@seeded
@given(st.data())
def test_any_valid_picks_are_read_back(data):
    with_options = [slot for slot in ROUND if slot.options]
    chosen = data.draw(st.lists(st.sampled_from(with_options), min_size=1, unique=True))
    expected, parts = {}, []
    for slot in chosen:
        letters = sorted(
            data.draw(st.sets(st.sampled_from(slot.letters), min_size=1, max_size=slot.max_picks))
        )
        expected[slot.number] = tuple(letters)
        mark = data.draw(st.sampled_from(["", " ", ". ", ": ", ") ", "=", "选"]))
        joiner = data.draw(st.sampled_from(["", " ", ",", "、", " and "]))
        parts.append(f"{slot.number}{mark}{joiner.join(letters)}")
    text = data.draw(st.sampled_from([" ", ", ", "\n", "；"])).join(parts)
    parsed = parse_answers(data.draw(st.sampled_from([text, text.upper()])), ROUND)
    assert (parsed.picks, parsed.problems) == (expected, ())


PIECES = [*"1235abcz :.,-?()\n*选İ…", "120", "because ", "not sure", "Web", "words"]


@seeded
@given(
    st.text() | st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([ROUND, ONE_OPEN])
)
def test_whatever_is_typed_the_result_is_consistent(text, slots):
    parsed = parse_answers(text, slots)
    by_number = {slot.number: slot for slot in slots}
    for number, letters in parsed.picks.items():
        assert by_number[number].offers("".join(letters))
        assert 1 <= len(letters) <= by_number[number].max_picks
    taken = [*parsed.picks, *parsed.free_text, *parsed.unsure]
    assert set(taken) <= set(by_number)
    mentioned = taken + [problem.number for problem in parsed.problems]
    assert len(mentioned) == len(set(mentioned))
    assert parsed.is_talk or not parsed.doubtful
    assert set(parsed.reasons) <= set(parsed.picks)
    for words in [*parsed.free_text.values(), *parsed.reasons.values()]:
        assert all(line in text for line in words.split("\n"))


def test_the_longest_reply_is_read_whole():
    assert reading("1a " * 13_000 + "3b") == "1a | 3b"


@pytest.mark.parametrize("words", ["b2b customers", "k8s", "e2e tests", "i18n", "s3://archive"])
def test_a_term_with_a_digit_in_it_is_free_text(words):
    slots = [Slot(number, ("One", "Two", "Three")) for number in (1, 2, 3)]
    parsed = parse_answers(f"1: {words}", slots)
    assert (parsed.free_text, parsed.picks, parsed.problems) == ({1: words}, {}, ())


def test_a_reason_after_because_may_be_hesitant():
    parsed = parse_answers("1a because cheaper?", [Slot(1, ("One", "Two"))])
    assert (parsed.picks, parsed.reasons) == ({1: ("a",)}, {1: "cheaper?"})


@pytest.mark.parametrize(
    ("text", "picks"), [("yep n/a", {}), ("2 N/A", {}), ("1a because the rest is n/a", {1: ("a",)})]
)
def test_not_applicable_is_not_two_options(text, picks):
    parsed = parse_answers(text, [Slot(number, ("Email", "Chat")) for number in (1, 2)])
    assert (parsed.picks, parsed.problems) == (picks, ())
