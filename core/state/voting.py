"""Counting ballots. No result depends on their order, or on the order of the options."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from core.base.words import normalise
from core.state.questions import Asked, Ballot, Option, Question


@dataclass(frozen=True, order=True)
class Choice:
    """An option's letter, or an answer in someone's own words."""

    text: str = ""
    letter: str = ""

    def as_option(self, question: Question) -> Option:
        return question.option(self.letter) if self.letter else Option(label=self.text)


@dataclass(frozen=True)
class Tally:
    votes: dict[Choice, int]
    voters: int

    def of(self, letter: str) -> int:
        return self.votes.get(Choice(letter=letter), 0)

    def ranked(self) -> list[Choice]:
        return sorted(self.votes, key=lambda choice: (-self.votes[choice], choice))

    def winners(self, seats: int) -> tuple[list[Choice], list[Choice]]:
        """Those who are certainly in, and those who tie for the seats that are left."""
        ranked = self.ranked()
        if len(ranked) <= seats or self.votes[ranked[seats - 1]] > self.votes[ranked[seats]]:
            return ranked[:seats], []
        cut = self.votes[ranked[seats]]
        return (
            [choice for choice in ranked if self.votes[choice] > cut],
            [choice for choice in ranked if self.votes[choice] == cut],
        )

    @property
    def has_majority(self) -> bool:
        return 2 * max(self.votes.values(), default=0) > self.voters


def leaders(asked: Asked) -> tuple[list[Choice], list[Choice]]:
    """As `Tally.winners`. Each item of a tick-list stands alone, and needs its own majority."""
    result = tally(asked.choices)
    if asked.question.shape != "ticks":
        return result.winners(asked.seats)
    ranked = [(choice, 2 * result.votes[choice] - result.voters) for choice in result.ranked()]
    safe, tied = [c for c, lead in ranked if lead > 0], [c for c, lead in ranked if lead == 0]
    return safe, tied if safe or tied else result.ranked()


def tally(ballots: Iterable[Ballot]) -> Tally:
    counted = [ballot for ballot in ballots if ballot.chooses]
    texts = sorted((ballot.text for ballot in counted if ballot.text), reverse=True)
    spelling = {normalise(text): text for text in texts}
    votes = Counter(Choice(text=spelling[normalise(text)]) for text in texts)
    letters = Counter(letter for ballot in counted for letter in ballot.picks)
    votes.update({Choice(letter=letter): count for letter, count in letters.items()})
    return Tally(dict(votes), len(counted))
