"""Reads a whole reply into statements, or reads none of it.

    reply   = (answers | courtesy | quoted answers)+ | choice reason?
    answers = lead-in? answer (between answer)* sign-off?
    answer  = label choice reason? | choice "for" label | label ":" free-text
    reason  = "because" words

Only words that are known to be harmless may stand around a pick, because there is no listing the
ways to say no. Free text goes on over the following lines until the next answer.
"""

import re
from collections.abc import Mapping
from itertools import pairwise

from core.answers import lexicon
from core.answers.choices import Choice, choices_at
from core.answers.shapes import Slot, Statement
from core.base.words import skip

_LIST_ITEM = re.compile(r"\s*+([0-9]{1,3})[.)] ")
_LOOK_BACK = 24


def read_reply(text: str, slots: Mapping[int, Slot]) -> list[Statement]:
    """Empty unless every line is accounted for."""
    lines = lexicon.OPENING.sub("", text, count=1).splitlines()
    numbered, bare = _numbered(lines, slots), _bare(lines, slots)
    if numbered and bare and numbered != bare:  # An option called "3D".
        return []
    # `2b*` mends the line before it.
    if text.count("*") % 2 and any(a.number == b.number for a, b in pairwise(numbered)):
        return []
    # A list with ticks on some of its picks is a vote for only those.
    ticks = list(lexicon.TICK.finditer(text))
    if 0 < len(ticks) < len(numbered) and (len(lines) > 1 or text[ticks[0].end() :][2:].strip()):
        return []
    return numbered or bare


def _numbered(lines: list[str], slots: Mapping[int, Slot]) -> list[Statement]:
    statements: list[Statement] = []
    passages: list[tuple[Statement, list[str]]] = []
    passage: list[str] = []
    next_item = 1
    for typed in lines:
        if passage and (item := _LIST_ITEM.match(typed)) and int(item[1]) == next_item:
            passage.append(typed)
            next_item += 1
            continue
        line = _Line(typed, slots)
        if found := line.answers():
            if passage and lexicon.INTRODUCES.search(lexicon.plain("\n".join(passage[1:]))):
                return []
            statements += found
            passage, next_item = [found[-1].words] if line.ends_in_free_text else [], 1
            passages += [(found[-1], passage)] if passage else []
        elif passage and not line.opens_as_an_answer():
            passage.append(typed)
        elif not line.says_nothing():
            return []
    for statement, words in passages:
        statement.words = "\n".join(words).strip()
    return [said for said in statements if said.letters or said.words or said.unsure]


def _bare(lines: list[str], slots: Mapping[int, Slot]) -> list[Statement]:
    """A choice with no number goes to the only open question."""
    said = (line for typed in lines if not (line := _Line(typed, slots)).says_nothing())
    only, more = next(said, None), next(said, None)
    if only is None and len(lines) == 1:  # An option may be called "OK".
        only = _Line(lines[0], slots)
    return only.bare_choice() if only and not more else []


class _Line:
    def __init__(self, typed: str, slots: Mapping[int, Slot]) -> None:
        self.typed = typed
        self.text = lexicon.plain(typed)
        self.slots = slots
        self.found: list[Statement] = []
        self.ends_in_free_text = False

    def says_nothing(self) -> bool:
        """A quoted vote is someone else's. Any other quotation may change what the picks mean."""
        if quote := lexicon.QUOTE.match(self.typed):
            return bool(_Line(self.typed[quote.end() :], self.slots).answers())
        return bool(lexicon.SIGN_OFF.match(self.text) or lexicon.LEAD_IN.fullmatch(self.text))

    def opens_as_an_answer(self) -> bool:
        start = skip(lexicon.BULLET, self.text, 0)
        label = lexicon.LABEL.match(self.text, start)
        if not label or lexicon.number_in(label) not in self.slots:
            return bool(lexicon.SECOND_THOUGHT.match(self.text, start))
        return bool(lexicon.mark_of(label) or lexicon.PICK.match(self.text, start))

    def answers(self) -> list[Statement]:
        at = self._answer(skip(lexicon.LEAD_IN, self.text, 0))
        while at is not None and not lexicon.SIGN_OFF.match(self.text, at):
            start = skip(lexicon.BETWEEN, self.text, at)
            is_listed = lexicon.JOINER.fullmatch(self.text, at, start)
            at = self._answer(start)
            # `2a, 2b` adds a pick, while `2a... 2b` may be a change of mind.
            if at is not None and not is_listed and self.found[-1].number == self.found[-2].number:
                return []
        return [] if at is None else self.found

    def bare_choice(self) -> list[Statement]:
        still_open = [slot for slot in self.slots.values() if slot.open]
        slot = still_open[0] if len(still_open) == 1 else None
        first = skip(lexicon.BULLET, self.text, 0)
        for start in (first, skip(lexicon.LEAD_IN, self.text, 0)):
            for choice in choices_at(self.text, start, slot):
                if choice.form == "words" and start != first:  # "Thanks everyone"
                    continue
                if _is_meant_bare(choice, self.text[start : choice.end].strip(), slot):
                    end = self._take(slot.number if slot else None, choice)
                    if end is not None and lexicon.SIGN_OFF.match(self.text, end):
                        return self.found[-1:]
        return []

    def _answer(self, start: int) -> int | None:
        """Take one answer, and give the position after it."""
        label = lexicon.LABEL.match(self.text, start)
        if not label:
            labelled = self._labelled_choice(start)
            return self._take(*labelled) if labelled else None
        choices = self._choices(label)
        for choice in choices:
            if (end := self._take(lexicon.number_in(label), choice)) is not None:
                return end
        # `1: PDF (it prints well)` is no option of the writer's own.
        if any(not it.letters or lexicon.REMARK.match(self.text, it.end) for it in choices):
            return None
        return self._free_text(label) if lexicon.mark_of(label) == ":" else None

    def _choices(self, label: re.Match[str]) -> list[Choice]:
        slot = self.slots.get(lexicon.number_in(label))
        takes_text = lexicon.mark_of(label) == ":"
        is_term = takes_text and lexicon.TERM.match(self.text, label.end())

        def is_choice(choice: Choice) -> bool:
            if choice.form != "letters":
                return True
            if not slot:
                return choice.letters not in lexicon.UNIT_LETTERS  # 4k, 10x
            # Letters that the question does not have may be a short word: `1: CI`.
            typed = self.text[label.end() : choice.end].strip()
            may_be_word = not slot.options or (len(typed) > 1 and typed == choice.letters)
            return not is_term and (slot.offers(choice.letters) or not (may_be_word and takes_text))

        return list(filter(is_choice, choices_at(self.text, label.end(), slot)))

    def _labelled_choice(self, start: int) -> tuple[int, Choice] | None:
        """`b for 1`, `not sure about 2`."""
        for choice in choices_at(self.text, start, None):
            if label := lexicon.LABEL_AFTER.match(self.text, choice.end):
                return lexicon.number_in(label), choice._replace(end=label.end())
        return None

    def _take(self, number: int | None, choice: Choice) -> int | None:
        """Take the choice if what follows lets it stand as an answer."""
        end, words = choice.end, ""
        if because := lexicon.BECAUSE.match(self.text, end):
            end = self._words_end(because.end(), number)
            if lexicon.TAKES_BACK.search(self.text[because.end() : end]):
                return None
            words = self.typed[because.end() : end].strip()
            words = words.removesuffix(")") if "(" not in words else words
        elif not self._may_end(end):
            return None
        self.found.append(Statement(number, choice.letters, words, unsure=not choice.letters))
        return end

    def _may_end(self, end: int) -> bool:
        start = skip(lexicon.BETWEEN, self.text, end)
        if lexicon.SIGN_OFF.match(self.text, end) or self._labelled_choice(start):
            return True
        label = lexicon.LABEL.match(self.text, start)
        return bool(label and (lexicon.mark_of(label) == ":" or self._choices(label)))

    def _free_text(self, label: re.Match[str]) -> int | None:
        number = lexicon.number_in(label)
        end = self._words_end(label.end(), number)
        plain, slot = self.text[label.end() : end].strip(), self.slots.get(number)
        hedged = lexicon.HEDGED_PICK.match(plain)
        if hedged and slot and slot.offers(hedged["letter"] or hedged["refused"]):
            return None
        if lexicon.ASKING.match(plain) or lexicon.REACTION.fullmatch(plain):
            return None
        if self._hides_a_pick(plain, goes_on=end < len(self.text)):
            return None
        words = self.typed[label.end() : end].strip()
        # Markup opened before the label closes after it, or after the words: **1:** words.
        before = self.typed[max(0, label.start() - 3) : label.start()]
        if closer := before[len(before.rstrip(lexicon.MARKUP)) :][::-1]:
            unwrapped = words.removeprefix(closer)
            words = (unwrapped if unwrapped != words else words.removesuffix(closer)).strip()
        self.found.append(Statement(number, words=words))
        self.ends_in_free_text = end == len(self.text)
        return end

    def _hides_a_pick(self, plain: str, goes_on: bool) -> bool:
        """`1: fax 2b` may hold a second answer, while `1: same as 2b` does not."""
        return any(
            goes_on or not lexicon.REFERRING.search(plain[max(0, at - _LOOK_BACK) : at])
            for pick in lexicon.PICK.finditer(plain)
            if (at := pick.start()) and int(pick["number"]) in self.slots
        )

    def _words_end(self, start: int, current: int | None) -> int:
        """People's words run to the end of the line, or to what is plainly the next answer."""
        for label in lexicon.LATER_LABEL.finditer(self.text, start):
            window = max(start, label.start() - _LOOK_BACK)
            before = self.text[window : label.start()]
            kept = lexicon.TRAILING_GAP.sub("", before)
            if (kept or window > start) and self._starts_answer(label, current, before):
                gap = len(before) - len(kept)
                # Markup is blank in the plain text, and the closing half belongs to the words.
                closing = lexicon.CLOSING_MARKUP.match(
                    self.typed, label.start() - gap, label.start()
                )
                return closing.end() if closing else label.start() - gap
        return len(self.text)

    def _starts_answer(self, label: re.Match[str], current: int | None, before: str) -> bool:
        number = lexicon.number_in(label)
        if number not in self.slots:
            return False
        after_pause = bool(lexicon.ENDS_IN_PAUSE.search(before))
        if lexicon.mark_of(label) == ":":
            return after_pause or (number > (current or 0) and not lexicon.REFERRING.search(before))
        return after_pause and any(
            lexicon.BECAUSE.match(self.text, choice.end) or self._may_end(choice.end)
            for choice in self._choices(label)
        )


def _is_meant_bare(choice: Choice, typed: str, slot: Slot | None) -> bool:
    if choice.form != "letters":
        return slot is not None and (choice.form == "words" or bool(lexicon.UNSURE.search(typed)))
    if slot and slot.offers(choice.letters):
        return typed not in {"i", "hi"}
    return choice.letters not in lexicon.CHAT_LETTERS and (not slot or bool(slot.options))
