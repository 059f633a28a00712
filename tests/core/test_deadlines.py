from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from core.base.limits import InputError
from core.parsing.deadlines import deadline_flags
from core.parsing.flags import parse_invocation

BERLIN = ZoneInfo("Europe/Berlin")
WEDNESDAY = datetime(2026, 12, 23, 10, tzinfo=BERLIN).timestamp()


def asked(text, now=WEDNESDAY, zone="Europe/Berlin"):
    return parse_invocation(text, now=now, time_zone=zone)


@pytest.mark.parametrize(
    ("written", "hours"),
    [
        *[(text, 1.5) for text in ("1h30m", "1h30", "1,5h", "90 Min", "1 hour and 30 minutes")],
        *[(text, 48) for text in ("2 days", "in two days", "2 days from now", "两天", "２ｄ")],
        ("half an hour", 0.5),
        ("a week", 168),
    ],
)
def test_a_length_of_time(written, hours):
    assert deadline_flags(written) == {"deadline": hours * 3600}
    got = asked(f"--deadline {written} add export")
    assert (got.text, got.flags) == ("add export", {"deadline": hours * 3600})


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        *[(text, "12-25 17:00") for text in ("Friday 5pm", "fri at 17:00", "5 p.m. on Friday")],
        *[(text, "12-25 23:59") for text in ("friday", "by EOD Friday", "周五", "Fri, Dec 25th")],
        *[(text, "01-05 23:59") for text in ("Jan 5", "5th of January", "2027-01-05")],
        *[(text, "01-13 23:59") for text in ("13/01", "1/13", "13.01.2027")],
        ("friday @5pm", "12-25 17:00"),
        ("tomorrow", "12-24 23:59"),
        ("tomorrow noon", "12-24 12:00"),
        ("9am", "12-24 09:00"),
        ("5.30pm", "12-23 17:30"),
        ("wednesday 5pm", "12-23 17:00"),
        ("wednesday 9am", "12-30 09:00"),
        ("next friday", "01-01 23:59"),
        ("friday 9am EST", "12-25 15:00"),
        ("friday 9am UTC+2", "12-25 08:00"),
        ("2027-01-05T17:00Z", "01-05 18:00"),
    ],
)
def test_a_moment_is_in_the_askers_zone(written, moment):
    for text in (f"--deadline {written} add export", f"add export —deadline {written}"):
        got = asked(text)
        assert f"{datetime.fromtimestamp(got.flags['closes_at'], BERLIN):%m-%d %H:%M}" == moment
        assert (got.text, got.flags["deadline"]) == (
            "add export",
            got.flags["closes_at"] - WEDNESDAY,
        )


def test_clock_changes_and_unknown_zones():
    before_summer = datetime(2027, 3, 27, 12, tzinfo=BERLIN).timestamp()
    assert asked("--deadline tomorrow noon", before_summer).flags["deadline"] == 23 * 3600
    for zone in ("", "Mars/Olympus"):
        assert asked("--deadline noon", zone=zone).flags["deadline"] == 3 * 3600


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ("03/04", "two ways"),
        ("today 9am", "already passed"),
        ("Dec 22", "already passed"),
        ("Thursday Dec 25", "not on that day"),
        ("friday 5:30", "5:30am or 5:30pm"),
        *[
            (text, "A deadline is written")
            for text in (
                *("friday 5", "friday at 5", "friday 5pm IST", "5pm London time", "fri or mon"),
                *("friday around 5pm", "friday (5pm)", "friday end of business"),
                *("friday-ish", "2-3 days", "2 days ago", "1 hour and a half", "2 business days"),
                *("Feb 30", "25:00", "5 weeks", "March 1", "0h", "friday next week", "周五下午5点"),
            )
        ],
    ],
)
def test_a_deadline_that_is_not_wholly_understood_is_refused(written, complaint):
    for text in (f"--deadline {written} add export", f"add export --deadline {written}"):
        with pytest.raises(InputError, match=complaint):
            asked(text)
