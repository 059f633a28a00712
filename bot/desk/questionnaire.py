"""A round as one form, and the answers that come back in it.

Nothing is kept while a form is open. A field's id holds its question's number and what the field
showed at first, so a field that was left alone can be told from one that was changed.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.desk.origin import Box, Item, Part, Picker
from core.base.refs import digest
from core.base.words import clip, normalise
from core.locales import _
from core.rounds.standing import current, is_vote
from core.state.entries import Entry
from core.state.questions import Asked, Ballot, Question
from core.state.session import Session

OWN, UNSURE = "own", "unsure"
SHOWN_CHARS = 2_000
"""Every platform's box holds this much. A longer answer stands until something replaces it."""

Fields = Mapping[str, Sequence[str]]


def changeable(session: Session, person: str) -> list[Asked]:
    """The questions of the open round on which this person's answer would still count."""
    vote = is_vote(session)
    return [
        asked
        for asked in current(session)
        if not (asked.outcome and (vote or asked.outcome.excluded))
        and (asked.state == "open" or (asked.state == "ruling" and person == session.decider))
    ]


def part_for(asked: Asked, person: str, *, words_only: bool = False) -> Part:
    question, number = asked.question, asked.number
    # A ruling is a new answer, even where it repeats the decider's own vote.
    mine = Ballot(person=person, at=0)
    mine = asked.ballots.get(person, mine) if asked.state == "open" else mine
    title = _("{number}. {area}", number=number, area=question.area)
    if words_only or _is_typed(question):
        text = mine.text if words_only else mine.text or question.labels(mine.picks)
        suggestion = "" if words_only else question.labels(question.recommended)
        example = _("Suggested: {answer}", answer=suggestion) if suggestion else ""
        return Part(title, question.text, box=_box(number, _("Your answer"), text, example))
    label = _("Your reason, or an answer of your own")
    box = _box(number, label, mine.text or mine.reason) if question.takes_text else None
    return Part(title, question.text, _picker(asked, mine), box)


def _is_typed(question: Question) -> bool:
    """A value has one suggestion at most, until people's write-ins become options."""
    lone = question.shape == "value" and question.takes_text and len(question.options) == 1
    return lone or not question.options


def _box(number: int, label: str, text: str, example: str = "") -> Box:
    if len(text) > SHOWN_CHARS:
        text, example = "", _("Too long to show. What you write replaces it.")
    return Box(f"{number}:words:{_mark(text)}", label, text, example)


def _mark(text: str) -> str:
    """A client may trim a text or change its line ends."""
    return digest(*text.split())


def _picker(asked: Asked, mine: Ballot) -> Picker:
    question, most = asked.question, min(asked.question.max_picks, len(asked.question.options))
    items = [_item(question, letter) for letter in question.letters]
    kind, picked, hint = "picks", mine.picks, ""
    if most > 1:
        hint = _("Pick up to {count}.", count=most) if most < len(items) else ""
        if question.shape == "ticks" and question.recommended and _is_blank(asked, mine.person):
            kind, picked = "basics", question.recommended
            hint = _("The suggested ones are ticked, and count when you send.")
    else:
        # A radio button cannot be cleared, so there has to be another to move to.
        if question.takes_text:
            own = clip(mine.text, 200) or _("In my own words")
            items.append(Item(OWN, _("Something else"), own))
            picked = picked or (OWN,) * bool(mine.text)
        if not question.fixed:
            items.append(Item(UNSURE, _("Not sure")))
            picked = picked or (UNSURE,) * mine.unsure
    return Picker(f"{asked.number}:{kind}:{','.join(picked)}", tuple(items), picked, most, hint)


def _is_blank(asked: Asked, person: str) -> bool:
    return asked.state == "open" and asked.outcome is None and person not in asked.ballots


def _item(question: Question, letter: str) -> Item:
    option = question.option(letter)
    about = [option.tradeoff]
    if letter in question.recommended and question.shape != "ticks":
        about = [_("Suggested."), option.tradeoff or question.why]
    return Item(letter, f"{letter}) {option.label}", " ".join(filter(None, about)))


@dataclass
class _Sent:
    """One question's fields."""

    picked: frozenset[str] = frozenset()
    before: frozenset[str] = frozenset()
    basics: bool = False
    words: str = ""
    rewritten: bool = False


@dataclass(frozen=True)
class Reading:
    entries: tuple[Entry, ...]
    owed: tuple[int, ...]
    """The questions on which they chose to answer in their own words, and have not yet."""
    last: int
    """The last question that the form showed."""


def read(session: Session, person: str, fields: Fields) -> Reading:
    sent = {number: each for number, each in _by_number(fields).items() if number in session.asked}
    entries, owed = [], []
    for number, each in sorted(sent.items()):
        asked = session.asked[number]
        if not _says_something(asked, person, each):
            continue
        entry = _entry(asked, each)
        if entry == Entry(number=number):
            owed += [number] * (OWN in each.picked)
            if person not in asked.ballots:
                continue
        entries.append(entry)
    return Reading(tuple(entries), tuple(owed), max(sent, default=0))


def _by_number(fields: Fields) -> dict[int, _Sent]:
    sent = defaultdict[int, _Sent](_Sent)
    for name, values in fields.items():
        number, kind, before = name.split(":", 2)
        each = sent[int(number)]
        if kind == "words":
            each.words = "".join(values).strip()
            each.rewritten = _mark(each.words) != before
        else:
            each.picked, each.basics = frozenset(values), kind == "basics"
            each.before = frozenset(filter(None, before.split(",")))
    return sent


def _says_something(asked: Asked, person: str, sent: _Sent) -> bool:
    """Ticks that were left as suggested are an answer, but never replace one."""
    first = _is_blank(asked, person)
    return sent.picked != sent.before or sent.rewritten or (sent.basics and first)


def _entry(asked: Asked, sent: _Sent) -> Entry:
    question = asked.question
    picks = tuple(sorted(sent.picked & set(question.letters)))
    # Words that were written for another answer are no reason for this one.
    same_answer = bool(sent.picked & sent.before)
    words = sent.words if sent.rewritten or same_answer else ""
    named = [it for it in question.letters if normalise(question.labels((it,))) == normalise(words)]
    if named and question.shape == "value" and not sent.picked:
        picks, words = (named[0],), ""
    return Entry(number=asked.number, picks=picks, words=words, unsure=UNSURE in sent.picked)


def summary(entries: Sequence[Entry]) -> str:
    """As it might have been typed."""

    def said(entry: Entry) -> str:
        if entry.picks:
            return f"{entry.number}{''.join(entry.picks)}"
        words = _("not sure") if entry.unsure else clip(entry.words, 80) or _("no answer")
        return f"{entry.number}: {words}"

    return ", ".join(map(said, entries))
