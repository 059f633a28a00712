"""Deadlines as people write them: a length of time, or a moment in the writer's zone.

The patterns find where a deadline ends and keep out what a date library would guess at, such as
`Friday 5`. dateutil reads the days and times that they let through.
"""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from core.base.limits import InputError
from core.base.words import normalise
from core.cards.parts import zone_named
from core.locales import _
from core.state.options import DAY, HOUR

LONGEST = 28 * DAY
MOST_CHARS = 100
_MONTH_LONG = timedelta(31)

_UNITS = {
    "weeks?|wks?|w|周|星期": 7 * DAY,
    "days?|d|天": DAY,
    "hours?|hrs?|h|小时": HOUR,
    "minutes?|mins?|m|分钟?": 60,
    "seconds?|secs?|s|秒": 1,
}
_COUNTED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AMOUNTS: dict[str, float] = {"half an": 0.5, "half a": 0.5, "an": 1, "a": 1, "next": 1, "半": 0.5}
_AMOUNTS |= {"两": 2} | {
    word: number for row in (_COUNTED, "一二三四五六七八九十") for number, word in enumerate(row, 1)
}
_DAYS_AHEAD = {"day after tomorrow": 2, "tomorrow": 1, "tmrw": 1, "today": 0}
_DAYS_AHEAD |= {"后天": 2, "明天": 1, "今天": 0}
# A day, or a part of one, lasts until it is over.
_DAY_ENDS = "23:59"
_TIMES = dict.fromkeys(("noon", "midday", "morning", "中午"), "12:00") | {"afternoon": "18:00"}
_TIMES |= dict.fromkeys(("midnight", "tonight", "night", "evening", "今晚"), _DAY_ENDS)
_TIMES |= dict.fromkeys(("eod", "end of day", "end of the day"), _DAY_ENDS)
# People write EST all year round. CST, IST and BST each name several zones, and are refused.
_ZONES = {
    name: zone
    for zone, names in {
        "UTC": "utc gmt z",
        "America/New_York": "et est edt",
        "America/Chicago": "ct cdt",
        "America/Denver": "mt mdt",
        "America/Los_Angeles": "pt pst pdt",
        "Europe/Berlin": "cet cest",
        "Asia/Tokyo": "jst",
    }.items()
    for name in names.split()
}

_END = r"(?![a-z0-9]|[-/:.'’+][a-z0-9])"
_OPENING = re.compile(r"(?:(?:in|within|by|until|till|on|at|the) )*")
_PART = re.compile(
    r"(?:,? +(?P<joined>and )?)?"
    rf"(?:(?P<digits>\d{{1,6}}(?:\.\d+|,\d\d?)?) *|(?P<word>{'|'.join(_AMOUNTS)})"
    rf"(?: |(?![a-z])))个?(?P<unit>{'|'.join(_UNITS)})(?![a-z])"
)
_AFTER_LENGTH = re.compile(rf"(?:(?<=h)(?P<minutes>[0-5]\d))?(?: from now|[后内])?{_END}")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])\.?"
)
_NTH = r"\d\d?(?:st|nd|rd|th)?(?![\d:]| ?[ap]m\b)"
_PIECE = re.compile(
    r"[ ,]*(?:(?:at|on|by) |@ ?)?(?:"
    rf"(?P<ahead>{'|'.join(_DAYS_AHEAD)})"
    r"|(?P<weekday>(?:this |next )?(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)"
    r"(?:day)?|end of (?:the )?week|eow)|[下本这]?(?:周|星期)[一二三四五六日天])"
    rf"|(?P<date>\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?(?:/\d{{4}})?|\d\d?[.-]\d\d?[.-]\d{{4}}"
    rf"|(?:{_MONTH} ?{_NTH}|{_NTH} ?(?:of )?{_MONTH})(?:,? \d{{4}})?)(?:t(?=\d))?"
    r"|(?P<clock>\d\d?(?:[:.]\d\d)? ?[ap]\.?m\.?|\d\d?:\d\d(?::\d\d)?"
    rf"|(?:this )?(?:{'|'.join(_TIMES)}))"
    rf"|\(?(?P<zone>(?:utc|gmt| ?)[+-]\d\d?(?::?\d\d)?|{'|'.join(_ZONES)})\)?"
    r")(?:(?<=\dt)|(?![a-z0-9])|(?=z\b))"
)
# What follows would change the deadline, so it is not the start of the request.
_GOES_ON = re.compile(
    r"[ ,]*(?:(?:or|to|at|by|until|from|after|before|around|about|and|plus|[-+–]) (?:\d|a half"
    r"|half|so\b|noon|lunch|tomorrow|next|mon\b|tue\b|wed\b|thu\b|fri\b|[a-z]{3,6}day)"
    r"|ish\b|ago\b|o'?clock|(?:next|this) (?:week|month))|半"
)
_MOMENT_GOES_ON = re.compile(
    r"[ ,]*(?:[(@~]?\d|end of|[上下]午|[早晚]上|[一二三四五六七八九十两]+点|week\b|cob\b"
    r"|in the (?:morn|after|even)|\(?(?:[cimbhk]st|[ae]e[sd]?t|sgt|hkt|msk|nz[sd]t|eastern|pacific"
    r"|central|(?:america|europe|asia|africa|australia)/\w+"
    r"|(?!(?:add|show|track|real|cut|log|fix|the) )(?:new |san |hong )?[a-z]+ time)\b)"
)


def deadline_flags(text: str, *, now: float = 0, time_zone: str = "") -> dict[str, float]:
    """`Options.deadline`, and for a moment `closes_at`. Without `now`, only lengths are read."""
    words = normalise(text).rstrip(".!。")
    flags, end = leading_deadline(words, now, time_zone)
    if words[end:]:
        raise _unreadable()
    return flags


def leading_deadline(words: str, now: float, time_zone: str) -> tuple[dict[str, float], int]:
    """The deadline that folded text opens with, and where it ends."""
    words = words[:MOST_CHARS].replace("\t", " ")
    start = opening.end() if (opening := _OPENING.match(words)) else 0
    seconds, end = _length(words, start)
    flags = {"deadline": seconds}
    if end == start and now:
        try:
            moment, end = _moment(words, start, datetime.fromtimestamp(now, zone_named(time_zone)))
        except (ValueError, OverflowError) as error:
            raise error if isinstance(error, InputError) else _unreadable() from None
        if moment <= now:
            raise InputError(_("That deadline has already passed."))
        flags = {"deadline": moment - now, "closes_at": moment}
    if _GOES_ON.match(words, end) or not 1 <= flags["deadline"] <= LONGEST:
        raise _unreadable()
    return flags, end


def _length(words: str, start: int) -> tuple[float, int]:
    seconds, end, last = 0.0, start, float("inf")
    while part := _PART.match(words, end):
        unit = next(size for names, size in _UNITS.items() if re.fullmatch(names, part["unit"]))
        # `2d 3d printing`, `1w a day planner`
        if unit >= last or (seconds and part["word"] in ("a", "an") and not part["joined"]):
            break
        amount = _AMOUNTS.get(part["word"]) or float(part["digits"].replace(",", "."))
        seconds, end, last = seconds + amount * unit, part.end(), unit
    if end == start:
        return 0, start
    after = _AFTER_LENGTH.match(words, end)
    if not after or (last == HOUR and re.match(r" [0-5]\d\b", words[end:])):
        raise _unreadable()
    return seconds + 60 * int(after["minutes"] or 0), after.end()


def _moment(words: str, end: int, now: datetime) -> tuple[float, int]:
    from dateutil.parser import parse

    said: dict[str, str] = {}
    while (piece := _PIECE.match(words, end)) and (kind := str(piece.lastgroup)) not in said:
        said[kind], end = piece[kind].strip(), piece.end()
    is_cut = not re.compile(_END).match(words, end) or _MOMENT_GOES_ON.match(words, end)
    if piece or is_cut or not said.keys() - {"zone"}:
        raise _unreadable()
    if "zone" in said:
        now = now.astimezone(_named_zone(said["zone"]))
    clock = said.get("clock", _DAY_ENDS).removeprefix("this ")
    clock = re.sub(r"(?<=\d)\.(?=\d)", ":", _TIMES.get(clock, clock))
    if re.fullmatch(r"[1-7]:\d\d", clock):  # Few votes are meant to close before dawn.
        raise InputError(_("Write {time}am or {time}pm.", time=clock))
    at = parse(clock, default=datetime.combine(now, time())).time()
    day = _day(said, now.date(), is_past=at <= now.time())
    return datetime.combine(day, at, now.tzinfo).timestamp(), end


def _day(said: dict[str, str], today: date, is_past: bool) -> date:
    """`is_past` says that the time of day has gone by today."""
    if "date" in said:
        day = _date(said["date"], today)
    elif "ahead" in said:
        day = today + timedelta(_DAYS_AHEAD[said["ahead"]])
    elif "weekday" in said:
        ahead = _weekday(said["weekday"]) - today.weekday()
        is_next_week = said["weekday"].startswith(("next", "下")) or ahead < is_past
        day = today + timedelta(ahead + 7 * is_next_week)
    else:
        day = today + timedelta(is_past and not said["clock"].startswith("this"))
    if "weekday" in said and _weekday(said["weekday"]) != day.weekday():
        raise InputError(_("That date is not on that day of the week."))
    return day


def _weekday(name: str) -> int:
    if not name.isascii():
        return min("一二三四五六日天".index(name[-1]), 6)
    short = name.split()[-1][:3]
    days = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
    return days.index("fri" if short in ("wee", "eow") else short)


def _date(written: str, today: date) -> date:
    from dateutil.parser import parse

    numbers = re.match(r"(\d\d?)[-/.](\d\d?)", written)
    if numbers and 12 >= max(map(int, numbers.groups())) > min(map(int, numbers.groups())):
        raise InputError(
            _("{date} can be read two ways. Write it like 4 March or 2027-03-04.", date=written)
        )
    years = [""]
    if not re.search(r"\d{4}", written):
        # It is the nearest such day, so that yesterday's date is known to be past.
        years = [f"{'/' if numbers else ' '}{(today + way * _MONTH_LONG).year}" for way in (-1, 1)]
    start = datetime.combine(today, time())
    days = (parse(written + year, default=start).date() for year in years)
    return min(days, key=lambda day: abs(day - today))


def _named_zone(name: str) -> tzinfo:
    from dateutil.tz import tzoffset

    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", name):
        seconds = int(offset[2]) * HOUR + int(offset[3] or 0) * 60
        return tzoffset(None, -seconds if offset[1] == "-" else seconds)
    return zone_named(_ZONES[name])


def _unreadable() -> InputError:
    return InputError(
        _(
            "A deadline is written like 90m, 2 days, Friday 5pm or 4 March 17:00, "
            "and is at most 28 days away."
        )
    )


def duration(seconds: float) -> str:
    if seconds > DAY and seconds % DAY == 0:
        return _("{count} days", count=int(seconds // DAY))
    if seconds % HOUR == 0:
        return _("{count} h", count=int(seconds // HOUR))
    return _("{count} min", count=max(1, round(seconds / 60)))
