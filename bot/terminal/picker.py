"""Answering with the arrow keys. What is picked becomes the reply that one could have typed."""

from dataclasses import dataclass

from bot.desk.questionnaire import changeable
from core.base.plain import plain
from core.locales import _, speaking
from core.state.questions import Asked
from core.state.session import Session


@dataclass(frozen=True)
class Row:
    label: str
    says: str
    """A reply or, if it ends in a space, the start of one."""
    letter: str = ""
    suggested: bool = False


@dataclass(frozen=True)
class Step:
    title: str
    rows: tuple[Row, ...]
    help: str
    number: int = 0
    most: int = 1


def steps_for(session: Session, person: str) -> tuple[Step, ...]:
    if session.status not in ("active", "paused"):
        return ()
    with speaking(session.language):
        if (offer := session.offer) and person == session.decider:
            rows = tuple(Row(it, it, suggested=it == offer.recommended) for it in offer.words)
            return (Step(_("What next?"), rows, _("↑↓ move · Enter picks · or just type")),)
        return tuple(
            _step(asked)
            for asked in changeable(session, person)
            if asked.answerable and (asked.state == "ruling" or asked.waits_for(person))
        )


def _step(asked: Asked) -> Step:
    question, number = asked.question, asked.number
    rows = [
        Row(f"{it}) {question.option(it).label}", f"{number}{it}", it, it in question.recommended)
        for it in question.letters
    ]
    if question.takes_text:
        rows.append(Row(_("Type an answer…"), f"{number}: "))
    if not question.fixed:
        rows.append(Row(_("Not sure"), f"{number} not sure"))
    keys = _("↑↓ move · Enter picks · ←→ other questions · or just type")
    if question.max_picks > 1:
        keys = _("↑↓ move · Space ticks · Enter confirms · ←→ other questions · or just type")
    return Step(f"{number}. {question.text}", tuple(rows), keys, number, question.max_picks)


class Picker:
    """One question at a time. Nothing counts until Enter has been pressed on it."""

    def __init__(self, steps: tuple[Step, ...]) -> None:
        self.steps: tuple[Step, ...] = ()
        self.touched = False
        self._at = 0
        self._cursors: dict[Step, int] = {}
        self._ticks: dict[Step, set[str]] = {}
        self._said: dict[int, str] = {}
        self.follow(steps)

    def follow(self, steps: tuple[Step, ...]) -> bool:
        """Keeps what was picked for the questions that still stand. True if they have changed."""
        if steps == self.steps:
            return False
        kept = {step.number for step in steps if step.number}
        self.steps, self._at = steps, 0
        self._said = {number: said for number, said in self._said.items() if number in kept}
        for step in steps:
            suggested = [index for index, row in enumerate(step.rows) if row.suggested]
            # With nothing suggested, Enter alone must not choose: it may grant a permission.
            unset = -1 if step.most == 1 and not step.rows[0].says.endswith(" ") else 0
            self._cursors.setdefault(step, min(suggested, default=unset))
            self._ticks.setdefault(step, {step.rows[index].letter for index in suggested})
        return True

    @property
    def reply(self) -> str:
        return " ".join(said for _number, said in sorted(self._said.items()))

    @property
    def complete(self) -> bool:
        return len(self._said) == len(self.steps)

    @property
    def _step(self) -> Step:
        return self.steps[self._at]

    @property
    def _row(self) -> Row | None:
        cursor = self._cursors[self._step]
        return self._step.rows[cursor] if cursor >= 0 else None

    def move(self, by: int) -> None:
        cursor, self.touched = self._cursors[self._step], True
        self._cursors[self._step] = max(cursor + by, -1) % len(self._step.rows)

    def turn(self, by: int) -> None:
        self._at, self.touched = (self._at + by) % len(self.steps), True

    def tick(self) -> None:
        ticks, row = self._ticks[self._step], self._row
        if row and row.letter and (row.letter in ticks or len(ticks) < self._step.most):
            ticks ^= {row.letter}
            self.touched = True

    def confirm(self) -> str:
        """Takes the row or the ticks, and goes on. Returns the start of a reply to be typed."""
        step, row = self._step, self._row
        if row is None:
            return ""
        if row.says.endswith(" "):
            self._said.pop(step.number, None)
            return row.says
        ticks = "".join(sorted(self._ticks[step])) if row.letter and step.most > 1 else ""
        self._said[step.number] = f"{step.number}{ticks}" if ticks else row.says
        after = [*self.steps[self._at :], *self.steps[: self._at]]
        self._at = self.steps.index(next((it for it in after if it.number not in self._said), step))
        return ""

    def lines(self, *, active: bool) -> list[tuple[str, str]]:
        """Styled text, to stand above the prompt. While someone types, only the picks remain."""
        lines = []
        if self.reply:
            lines.append(("ansigreen", f"✓ {self.reply}"))
        if active:
            lines.append(("bold", self._step.title))
            lines += map(self._line, self._step.rows)
            lines.append(("ansibrightblack", self._step.help))
        return [(style, plain(text).replace("\n", " ") + "\n") for style, text in lines]

    def _line(self, row: Row) -> tuple[str, str]:
        box = ""
        if self._step.most > 1:
            box = "[x] " if row.letter in self._ticks[self._step] else "[ ] "
            box = box if row.letter else "    "
        here = row is self._row
        return "ansicyan bold" if here else "", f"{'>' if here else ' '} {box}{row.label}"
