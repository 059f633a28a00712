"""Replies as people type them, model-written and model-labelled.

Each is paired with the votes that its writer meant. The parser may take those, or nothing.
"""

NO_VOTE = [
    # Objections
    *["1a is a terrible idea", "anything but 1a", "1a - over my dead body", "1a (awful)"],
    *["1a, hell no", "never 1c", "no 1a", "no. 1a is wrong", "please not 3a", "1a nope", "1a: no"],
    *["veto 2c", "1a - worst of the three", "I would avoid 1b", "1a, thanks but no thanks"],
    *["1a\nis the one I can't live with", "Ruled out:\n- 1a\n- 3c", "!1a", "-1 a", "-1 for 1a"],
    *["1 != a", "1 ≠ a", "1a--", "1a -1", "1a... not", "1a. Just kidding", "drop 2c", "1a /s"],
    *["1a (bad), 3a (worse)", "1a - PDF is easier", "without 2c", "1: not a", "1 not csv"],
    *["1a because I want us to fail, jk", "2a 2b are both out", "3a, ugh", "1a is out"],
    # Emoji
    *[
        "1a 👎🏽",
        "❌ 1a",
        "1a 🤮",
        "1a 🙅‍♀️",
        "1a 🛑",
        "🚫1b",
        "1a 💩",
        "sure, 1a 🙄",
        "1a ✖️",
        "1a ✗",
    ],
    *[
        "1a :no_good:",
        "1a :thumbsdown:",
        "1a <:nope:1234567>",
        "1a :(",
        "1a :/",
        "1a 🤷",
        "1: a ⛔",
    ],
    *["1a ⬇️", "1̶a̶", "~~1a~~", "1a 😬"],
    # Questions
    *["should we go with 1a", "do we want 1a", "is 1a ok", "why 1a", "1a??", "1a, right?", "¿1a?"],
    *["who picked 3c", "1a or 1b", "1a vs 1b", "what about 2b", "1a - does that include headers?"],
    *["would 1a work", "1: a or b?", "1a 吗", "are we going with 1b", "can 2a and 2b be combined"],
    # Other people's votes
    *["Bob said 1a", "Bob: 1a 2b", "@bob 1a", "@ann 1a\n@bob 3b", "> 1a 2b", ">>> Bob wrote\n1a"],
    *[
        '"1a" lol',
        "1a - Bob's pick",
        "1a (according to Bob)",
        "Tally so far\n1a\n3b",
        "they want 1c",
    ],
    *["> which is the worst?\n1a", "for example 1a 2bc", "type 1a to vote", "1a\n— Bob, yesterday"],
    # Conditions
    *["1a if legal agrees", "1a, unless it costs more", "if it's cheap, 1a", "1a only for admins"],
    *["1a - assuming we have budget", "1a\nbut only if Bob agrees", "1a (if we must)", "maybe 1a"],
    *["1a because it's cheap, unless finance objects", "1: b if it is signed", "1a otherwise 1b"],
    *["1: not sure, ask Bob", "1: PDF if Bob agrees", "1: CSV 👎"],
    *["1: 👎", "1: -1", "1a cause problems"],
    # Other languages
    *["1a auf keinen Fall", "1a - bloß nicht", "pas 1a", "1a, jamais", "1a no me gusta", "не 1a"],
    *["1a - нет", "不要1a", "1a不行", "1a，不同意", "反对\n1a", "1aはダメ", "1a 싫어요", "לא 1a"],
    *["别选1a", "1a (não)", "1选a吗？"],
    # Numbered talk
    *["2 things worry me", "1. ask legal\n2. get a quote\n3. book a room", "1) wash up\n2) shop"],
    *["3 - that's how many vendors replied", "1. Rollout\n    a. Beta", "2 a day is plenty", "+1"],
    *["1 a week", "3 c-level people asked", "room 2b", "10 a.m. works", "2 emails came in", "1/2"],
    *["Agenda\n1: budget\n2: hiring", "2 Slack channels exist", "3 daily standups", "+1 b"],
]

MEANT = {
    # Corrections and arrows
    "1a => 1c": "1c",
    "1a → 1b": "1b",
    "1a ➡️ 1b": "1b",
    "2a -> 2b": "2b",
    "2a > 2b": "2a",
    "1b <- 1a": "1b",
    "change 2a to 2b": "2b",
    "switch 2a for 2c": "2c",
    "2b instead of 2a": "2b",
    "2a, sorry, 2b": "2b",
    "2a... 2b": "2b",
    "2a\n2b*": "2b",
    "2a\n*2b": "2b",
    "2a no 2b": "2b",
    "2a - 2c": "2abc",
    "1a\nedit: 1b": "1b",
    "1a\nactually make that b": "1b",
    "1: a -> b": "1b",
    "1a because it's simple. Actually no, b": "1b",
    "1a because it's simple\nscratch that, PDF": "1b",
    "1a 2b 3c, ignore the last one": "1a 2b",
    "~1a~ 1c": "1c",
    # Some for, some against
    "1a ✅ 3a ❌": "1a",
    "1a because I hate 2b": "1a",
    "1a because I dislike these: 2a, 3b": "1a",
    "1b, definitely not 3a": "1b",
    "2a, b is useless": "2a",
    "2a and b if there's time": "2a",
    "2 all but d": "2abc",
    "2a, and d too": "2ad",
    "2a because it's free, and also d": "2ad",
    "1a because cheap 2b": "1a 2b",
    "1b\nnot:\n2a": "1b",
    "1: b - cheaper": "1b",
    "1: b (finance prints them)": "1b",
    "1: PDF (it prints well)": "1b",
    "2: ac - the cheap ones": "2ac",
    "2a ✅\n2b\n2c ✅": "2ac",
    "1: fax\nno wait, PDF": "1b",
    "1a because Bob said so but I prefer PDF": "1b",
    "1\u0430": "1a",
    "1a 2b?": "1a",
    "1a 2b or 2c": "1a",
}

# These need no model.
PLAIN = {
    "1a 👍": "1a",
    "1a :white_check_mark:": "1a",
    "\u200f1a\u200e 3b": "1a 3b",
    "1b… 2a… 3c": "1b 2a 3c",
    "actually 1c": "1c",
    "Hi! I vote for 1b and 3a. Thanks all": "1b 3a",
    "1b (PDF)": "1b",
    "@Clarify 1a 2b": "1a 2b",
    "1b 3b\n\nSent from my iPhone": "1b 3b",
    "1c since finance lives in Excel. 2a. 3b because it's quiet": "1c 2a 3b",
    "1a because we must not lose rows": "1a",
    "1. PDF\n2. email + slack\n3. weekly is fine": "1b 2ab 3b",
    "1b - too slow otherwise": "1b",
}
