import pytest

from bot.terminal.inbound import mentions_in
from core.base.limits import InputError
from core.base.people import Person
from core.channels.commands import edit_settings, parse_binding
from core.parsing.commands import parse_command
from core.parsing.flags import has_flags, parse_invocation
from core.state.channel import Channel


@pytest.mark.parametrize(
    ("typed", "text", "flags"),
    [
        ("--quick add dark mode", "add dark mode", {"mode": "quick"}),
        ("—deep —threshold 0,3 a CRM", "a CRM", {"mode": "deep", "threshold": 0.3}),
        ("--Brainstorm --count=4 a CRM", "a CRM", {"mode": "brainstorm", "count": 4}),
        (
            "add dark mode --vote --deadline 2d",
            "add dark mode",
            {"vote": True, "deadline": 172_800},
        ),
        ("--blind pick a name", "pick a name", {"blind": True, "vote": True}),
        ("give the installer a --quick", "give the installer a --quick", {}),
        ("make --vote the default in tests", "make --vote the default in tests", {}),
        ("\u200f--vote הוסיפו", "הוסיפו", {"vote": True}),
        ("\ufeff-\u200b-vo\u00adte\u00a0می\u200cشود", "می\u200cشود", {"vote": True}),
        ("－－ｖｏｔｅ添加导出", "添加导出", {"vote": True}),
        ("-vote, −−quick: export", "export", {"vote": True, "mode": "quick"}),
        ("export\n—vote\nas PDF", "export\n\nas PDF", {"vote": True}),
        ("which name for it --vote please", "which name for it", {"vote": True}),
        ("Export? --vote It is urgent", "Export? It is urgent", {"vote": True}),
        ("export --vote --deadline 1h 30m now", "export now", {"vote": True, "deadline": 5400}),
        ("添加导出--vote 🙏", "添加导出", {"vote": True}),
        ("--deadline 1h  30m x", "x", {"deadline": 5400}),
        ("--deadline 1w a day planner", "a day planner", {"deadline": 604_800}),
        ("--deadline: 2 days 3 plans", "3 plans", {"deadline": 172_800}),
        ("--deadline 2d 3d printing", "3d printing", {"deadline": 172_800}),
        ('--deadline="2 days" export', "export", {"deadline": 172_800}),
        *[
            (text, text, {})
            for text in (
                "why is `make --quick` slow",
                "it fails:\n```\nmake --quick\n```",
                "our tool's --deadline is ignored",
                "set --deadline 2d as the default",
                "compare --quick and --deep",
                "fix grep --count",
                "make it wider with convert --width 3",
                "—and then export",
                "Options:\n--quick skips the tests\n--dry-run",
            )
        ],
        ("help people find invoices", "help people find invoices", {}),
    ],
)
def test_flags_as_people_type_them(typed, text, flags):
    asked = parse_invocation(typed)
    assert (asked.text, asked.flags, asked.command) == (text, flags, "")


def test_with_takes_the_people_that_follow_it():
    typed = "--with @bob, @cy and @dee tell @eli about refunds"
    asked = parse_invocation(typed, mentions_in(typed))
    assert [person.name for person in asked.participants] == ["bob", "cy", "dee"]
    assert asked.text == "tell @eli about refunds"


def test_namesakes_and_names_with_spaces_are_told_apart():
    people = (Person(id="1", name="Al"), Person(id="2", name="Al B"), Person(id="3", name="Al"))
    asked = parse_invocation("--with @Al @Al B @Al go", people)
    assert ([person.id for person in asked.participants], asked.text) == (["1", "2", "3"], "go")


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("--quick --deep x", "Choose one of"),
        ("--count 3 x", "goes with --brainstorm"),
        ("--brainstorm --count 10 x", "1 to 9"),
        ("--deep --threshold 1.5 x", "between 0 and 1"),
        ("--deadline soon x", "like 90m"),
        ("--with bob x", "Mention the people"),
        ("--research", "needs a value"),
        ("--research --vote x", "needs a value"),
        ("— vote x", "without a space"),
        ("--vote=off x", "takes no value"),
        ("--deadline 2d x --deadline 3d", "given twice"),
        ("--deadline 1h 30 x", "like 90m"),
        ("x --deadline soon", "like 90m"),
        ("x --vote --deadline whenever you like", "like 90m"),
        ("x --dedline 2d", "Did you mean --deadline"),
        ("x --vote --anonymous", "no flag --anonymous"),
        ("x --with bob", "Mention the people"),
        ("x --deadline 2d nightly exports", "before or after"),
    ],
)
def test_a_bad_flag_is_named(typed, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_invocation(typed)


@pytest.mark.parametrize(
    ("typed", "name", "numbers"),
    [
        ("`Accept`", "accept", ()),
        ("ａｃｃｅｐｔ。", "accept", ()),
        ("skip 2, 3 and 5 please", "skip", (2, 3, 5)),
        ("解释问题2", "explain", (2,)),
        ("amend d-003", "amend", (3,)),
        ("Let’s go!", "enough", ()),
    ],
)
def test_commands_as_people_type_them(typed, name, numbers):
    command = parse_command(typed)
    assert (command.name, command.numbers) == (name, numbers)


@pytest.mark.parametrize(
    "talk", ["stop the cron first", "I accept that", "forget it", "skip 2 " * 999 + "x"]
)
def test_talk_is_no_command(talk):
    assert parse_command(talk) is None


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("acme/shop", ("acme/shop", "", "")),
        (
            "https://github.com/acme/shop our store",
            ("https://github.com/acme/shop", "our store", ""),
        ),
        ("acme/shop capabilities: web only", ("acme/shop", "", "web only")),
        ("iOS/Android app. Capabilities: UI work", ("", "iOS/Android app.", "UI work")),
    ],
)
def test_a_binding_as_people_type_it(typed, expected):
    binding = parse_binding(typed)
    assert (binding.repository, binding.description, binding.capabilities) == expected


def test_someone_who_was_not_really_mentioned_is_not_dropped():
    with pytest.raises(InputError, match="Mention the people"):
        parse_invocation("--with @Al @Alice go", (Person(id="1", name="Al"),))


def test_flags_are_noticed_however_the_dash_is_typed():
    assert all(map(has_flags, ["--search x", " —search x", "\u200f–vote", "--dedline 2d"]))
    assert not any(map(has_flags, ["— I agree", "--- notes", "-1", "--force is bad", "1a --vote"]))


def test_settings_take_the_same_lengths_of_time():
    channel = Channel()
    edit_settings(channel, "deadline = 1 day 2 hours, round size: 3 vote=on")
    assert (channel.defaults.deadline, channel.defaults.round_size) == (93_600, 3)
    for wrong in ("vote=off deadline=friday", "vote=off colour=red"):
        with pytest.raises(InputError):
            edit_settings(channel, wrong)
    assert channel.defaults.vote
