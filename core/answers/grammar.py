"""Reads a reply into statements, a line at a time.

    line    = lead-in? answer (between answer)* sign-off?
    answer  = label choice reason? | choice "for" label | label mark free-text | choice reason?
    reason  = ("because" | dash | pause) words

A line that does not start as an answer is talk, and so is a lone choice that runs on into a
sentence ("2d canvas is slow"). Free text goes on over the following lines until the next answer.
When in doubt this reads talk: talk is still read by the model, while a wrong pick is a decision.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from core.answers import lexicon
from core.answers.choices import Choice, choices_at, skip
from core.answers.shapes import Slot, Statement

_LIST_ITEM = re.compile(r"\s*+([0-9]{1,3})[.)] ")
_LOOK_BACK = 24


def read_reply(text: str, slots: Mapping[int, Slot]) -> list[Statement]:
    statements: list[Statement] = []
    passage: _Passage | None = None
    is_first = True
    for typed in text.splitlines():
        if passage and passage.takes_list_item(typed):
            continue
        line = _Line(typed, slots)
        is_quote = bool(lexicon.QUOTE.match(typed))
        found = [] if is_quote else line.read(may_be_bare=is_first)
        if found:
            if passage:
                passage.close()
            statements += found
            passage = line.passage
        elif passage:
            passage.lines.append(typed)
        is_first = is_first and not found and (is_quote or line.is_only_courtesy)
    if passage:
        passage.close()
    return [said for said in statements if said.letters or said.words or said.unsure]


@dataclass
class _Passage:
    """Free text that reached the end of its line, and so may go on."""

    statement: Statement
    lines: list[str]
    next_item: int | None
    """After `N:`, a list that counts from 1 belongs to the answer."""

    def takes_list_item(self, typed: str) -> bool:
        item = _LIST_ITEM.match(typed)
        if not item or int(item[1]) != self.next_item:
            return False
        self.lines.append(typed)
        self.next_item = int(item[1]) + 1
        return True

    def close(self) -> None:
        self.statement.words = "\n".join(self.lines).strip()


class _Line:
    def __init__(self, typed: str, slots: Mapping[int, Slot]) -> None:
        self.typed = typed
        self.text = lexicon.plain(typed)
        self.slots = slots
        self.passage: _Passage | None = None
        self.found: list[Statement] = []

    @property
    def is_only_courtesy(self) -> bool:
        return bool(lexicon.SIGN_OFF.match(self.text))

    def read(self, may_be_bare: bool) -> list[Statement]:
        start = skip(lexicon.LEAD_IN, self.text, 0)
        at = self._answer(start)
        while at is not None and (gap := lexicon.BETWEEN.match(self.text, at)):
            previous, at = at, self._answer(gap.end())
            if at is None and len(self.found) == 1 and self._answer_follows(previous):
                return []  # It stood on what followed, which proved to be talk: "2d, 3d or VR".
            if at is not None and gap["correction"]:
                self.found[-1].corrects = True
        if may_be_bare and not self.found:
            self._bare(start)
        return self.found

    def _answer(self, start: int) -> int | None:
        """Take one answer, and give the position after it."""
        label = lexicon.LABEL.match(self.text, start)
        if not label:
            return self._choice_then_label(start)
        number = lexicon.number_in(label)
        takes_text = self._takes_text(label)
        is_term = takes_text and lexicon.TERM.match(
            self.text, skip(lexicon.SPACES, self.text, label.end())
        )
        for choice in self._choices(label):
            if is_term and choice.form == "letters":
                continue
            end = self._take(number, choice, takes_text)
            if end is not None:
                return end
        if takes_text:
            return self._free_text(label)
        # Among other answers, `2zab` is a slip of the finger and not a word.
        garbled = lexicon.GARBLED.match(self.text, label.end())
        if self.found and garbled and number in self.slots:
            return self._take(number, Choice(garbled[0], garbled.end(), "words"))
        return None

    def _choices(self, label: re.Match[str]) -> Iterator[Choice]:
        slot = self.slots.get(lexicon.number_in(label))
        for choice in choices_at(self.text, label.end(), slot):
            if not slot:
                if choice.letters not in lexicon.UNIT_LETTERS:  # 4k, 10x
                    yield choice
                continue
            # Letters that the question does not have may be a short word: `1: CI`.
            typed = self.text[label.end() : choice.end].strip()
            may_be_word = not slot.options or (len(typed) > 1 and typed == choice.letters)
            if slot.offers(choice.letters) or not (may_be_word and self._takes_text(label)):
                yield choice

    def _takes_text(self, label: re.Match[str]) -> bool:
        """`N:` always brings free text. Weaker marks do where they start a question's own line."""
        mark = (label["mark"] or "").strip()
        if mark == ":":
            return True
        is_placed = bool(self.found) or label.start() == skip(lexicon.BULLET, self.text, 0)
        return mark not in {"", ","} and is_placed and lexicon.number_in(label) in self.slots

    def _take(self, number: int | None, choice: Choice, takes_text: bool = False) -> int | None:
        """Take the choice if what follows lets it stand as an answer."""
        text, end = self.text, choice.end
        words = ""
        if lexicon.SIGN_OFF.match(text, end):
            end = len(text)
        elif not self._answer_follows(end):
            start = self._reason_start(number, choice, takes_text)
            if start is not None:
                end = self._words_end(start, number)
                explicit = bool(lexicon.BECAUSE.match(text, choice.end))
                words = self._reason(start, end, explicit)
            elif takes_text or not self._stands_in_company(end):
                return None
        self.found.append(Statement(number, choice.letters, words, unsure=not choice.letters))
        return end

    def _stands_in_company(self, end: int) -> bool:
        """After another answer, `2b` needs no mark before the talk: "1a 2b and ship it"."""
        last = self.text[max(0, end - _LOOK_BACK) : end]
        is_compact = lexicon.COMPACT_PICK.search(last)
        return bool(self.found and is_compact and lexicon.AFTERTHOUGHT.match(self.text, end))

    def _answer_follows(self, end: int) -> bool:
        start = skip(lexicon.BETWEEN, self.text, end)
        label = lexicon.LABEL.match(self.text, start)
        if not label:
            return self._labelled_choice(start) is not None
        if (label["mark"] or "").strip() not in {"", ","} or any(self._choices(label)):
            return True
        return bool(lexicon.GARBLED.match(self.text, label.end()))

    def _reason_start(self, number: int | None, choice: Choice, takes_text: bool) -> int | None:
        text, end = self.text, choice.end
        if because := lexicon.BECAUSE.match(text, end):
            return because.end()
        if choice.form == "unsure" and takes_text and lexicon.UNSURE_OF.match(text, end):
            return end
        mark = lexicon.DASH.match(text, end)
        if not mark and choice.form != "words":
            mark = lexicon.PAUSE.match(text, end)
        if not mark or (takes_text and lexicon.QUALIFIER.match(text, mark.end())):
            return None
        # A mere pause is too little to tell a mistaken answer from talk: "3d, like the old one".
        slot = self.slots.get(number) if number is not None else None
        is_valid = slot is not None and slot.offers(choice.letters)
        is_pause = mark.re is lexicon.PAUSE
        if (
            is_pause
            and not self.found
            and (not is_valid or lexicon.WAVERING.match(text, mark.end()))
        ):
            return None
        is_asking = not is_pause and lexicon.ASKING.match(text, mark.end(), mark.end() + 200)
        return None if is_asking else mark.end()

    def _reason(self, start: int, end: int, explicit: bool) -> str:
        plain = self.text[start:end].strip()
        if (plain.endswith("?") and not explicit) or lexicon.COMMAND.match(plain):
            return ""
        words = self.typed[start:end].strip()
        if plain.startswith("(") and plain.endswith(")"):
            return words[1:-1].strip()
        return words[:-1] if plain.endswith(")") and "(" not in plain else words

    def _free_text(self, label: re.Match[str]) -> int | None:
        number = lexicon.number_in(label)
        end = self._words_end(label.end(), number)
        if lexicon.ASKING.match(self.text[label.end() : end]):
            return None
        words = self.typed[label.end() : end].strip()
        # Markup opened before the label closes after it, or after the words: **1:** words.
        before = self.typed[max(0, label.start() - 3) : label.start()]
        if closer := before[len(before.rstrip(lexicon.MARKUP)) :][::-1]:
            unwrapped = words.removeprefix(closer)
            words = (unwrapped if unwrapped != words else words.removesuffix(closer)).strip()
        statement = Statement(number, words=words)
        self.found.append(statement)
        if end == len(self.text):
            self.passage = _Passage(statement, [words], 1 if ":" in label["mark"] else None)
        return end

    def _words_end(self, start: int, number: int | None) -> int:
        """People's words run to the end of the line, or to what is plainly the next answer."""
        for label in lexicon.LATER_LABEL.finditer(self.text, start):
            window = max(start, label.start() - _LOOK_BACK)
            before = self.text[window : label.start()]
            kept = lexicon.TRAILING_GAP.sub("", before)
            if (kept or window > start) and self._starts_answer(label, number, before):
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
        if not after_pause and (number <= (current or 0) or lexicon.REFERRING.search(before)):
            return False
        if ":" in (label["mark"] or ""):
            return True
        if not after_pause and self.text[label.start() : label.end() + 1] in {"2d", "3d"}:
            return False
        return any(
            lexicon.SIGN_OFF.match(self.text, choice.end)
            or lexicon.BECAUSE.match(self.text, choice.end)
            or lexicon.DASH.match(self.text, choice.end)
            or self._answer_follows(choice.end)
            for choice in self._choices(label)
        )

    def _labelled_choice(self, start: int) -> tuple[int, Choice] | None:
        """`b for 1`, `not sure about 2`."""
        for choice in choices_at(self.text, start, None):
            if label := lexicon.LABEL_AFTER.match(self.text, choice.end):
                return lexicon.number_in(label), choice._replace(end=label.end())
        return None

    def _choice_then_label(self, start: int) -> int | None:
        labelled = self._labelled_choice(start)
        return self._take(*labelled) if labelled else None

    def _bare(self, after_lead_in: int) -> None:
        """A choice with no number goes to the only open question."""
        still_open = [slot for slot in self.slots.values() if slot.open]
        slot = still_open[0] if len(still_open) == 1 else None
        for start in (skip(lexicon.BULLET, self.text, 0), after_lead_in):
            for choice in choices_at(self.text, start, slot):
                is_meant = _is_meant_bare(choice, self.text[start : choice.end].strip(), slot)
                if is_meant and self._take(slot.number if slot else None, choice) is not None:
                    return


def _is_meant_bare(choice: Choice, typed: str, slot: Slot | None) -> bool:
    if choice.form != "letters":
        return slot is not None and (choice.form == "words" or bool(lexicon.UNSURE.search(typed)))
    if slot and slot.offers(choice.letters):
        return typed not in {"i", "hi"}
    return choice.letters not in lexicon.CHAT_LETTERS and (not slot or bool(slot.options))
