"""A question as a model proposes it, and the checks it passes before anyone sees it."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from string import ascii_lowercase
from typing import Any, TypeVar

from pydantic import Field, model_validator

from core.analyses.base import Problem
from core.analyses.briefing import Briefing
from core.base.values import Value
from core.base.words import content_words, is_quoted, likeness, normalise
from core.state.questions import Option, Question, Shape

NEAR_REPEAT = 0.75
MOST_OPTIONS = 4
MOST_TICKS = 10
LONGEST_QUESTION = 600
OPTION_COUNTS: dict[Shape, tuple[int, int]] = {
    "choice": (2, MOST_OPTIONS),
    "approach": (2, MOST_OPTIONS),
    "ticks": (2, MOST_TICKS),
    "value": (0, 1),
    "contradiction": (2, MOST_OPTIONS),
}

HOW_TO_ASK = f"""
    A question is one sentence with one question mark, about a concrete case in this very work. It
    is read on a phone, right under the request, so repeat nothing from that: aim for ten words a
    question and five an option, and go over only for a name, figure or quotation. Put words that
    all options would share in the question. Never blame the asker. Give it the shape of what is
    missing:
    - choice: 2-{MOST_OPTIONS} options that exclude each other. Never bundle features into one.
    - approach: a choice between technologies or designs, whose cost the names do not tell. Only
      this shape has `tradeoffs`: up to six words an option.
    - ticks: up to {MOST_TICKS} independent items, any of which may apply. Each is a concrete rule,
      part or case, so that ticking it or not settles something.
    - value: a number, name, date or exact text that people type. No options, unless you have
      ground for one suggestion.
    - contradiction: two statements cannot both hold. Copy a few exact words of each into the
      question, within “ ”, and offer the ways out.
    People can always answer in their own words, so offer no "other". In `suggested`, give the
    letter of the option that you recommend (for ticks, those of the expected basics), and in `why`
    its reason in under 9 words: the request, the code or a convention. Leave both empty where it
    is a fact about the asker that you would have to guess. Suggest nothing that breaks a
    constraint.
"""

_QUOTED = re.compile(r'“([^“”]++)”|"([^"]++)"|「([^「」]++)」')
_BLAME = re.compile(
    r"\byou(?: have|'ve)? (?:failed|forgot(?:ten)?|neglected|omitted)\b"
    r"|\byou (?:did ?n[o']t|have ?n[o']t|never) "
    r"(?:specif|say|said|mention|provid|tell|told|explain|give|stat|defin|clarif|includ)"
    r"|\byou should have\b|\bwhy did ?n[o']t you\b"
    r"|\byour (?:request|question|description|message) (?:is|was) (?:\w+ )?"
    r"(?:vague|unclear|ambiguous|incomplete|confusing)"
    r"|[你您](?:并?没有?|未|忘了)(?:说|提供|指定|提到|讲清)"
    r"|[你您]的(?:需求|请求|描述|问题)(?:太|过于|很)?(?:模糊|不清|不明确|含糊)"
)


class ProposedQuestion(Value):
    area: str = Field(description="What is being decided, in one to three words.")
    shape: Shape = "choice"
    question: str
    options: tuple[str, ...] = ()
    tradeoffs: tuple[str, ...] = ()
    suggested: str = Field("", description="Letters, such as a or acd.")
    why: str = ""

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        """Weaker models call a choice a value, and name their pick by its words."""
        match given:
            case {"options": [_, _, *_] as options, "suggested": str(pick)}:
                if given.get("shape") == "value":
                    given = given | {"shape": "choice"}
                # Letters come first, as an option may itself be "c".
                letters = ascii_lowercase[: len(options)]
                if pick in options[: len(letters)] and not set(pick.lower()) <= set(letters):
                    given = given | {"suggested": letters[options.index(pick)]}
        return given

    def as_question(self, **fields: Any) -> Question:
        # With too few or too many, nothing tells which belongs to which option.
        tradeoffs = self.tradeoffs if len(self.tradeoffs) == len(self.options) else repeat("")
        return Question(
            area=self.area.strip(),
            text=self.question.strip(),
            shape=self.shape,
            options=tuple(
                Option(label=label.strip(), tradeoff=tradeoff.strip())
                for label, tradeoff in zip(self.options, tradeoffs, strict=False)
            ),
            recommended=self.recommended,
            why=self.why.strip() if self.recommended else "",
            max_picks=len(self.options) if self.shape == "ticks" else 1,
        ).but(**self.model_dump(include={"topic", "cites"}) | fields)

    @property
    def recommended(self) -> tuple[str, ...]:
        """A recommendation with no reason is none. The basics of a tick-list need no defence."""
        if self.shape == "value":
            return ("a",) if self.options and self.why.strip() else ()
        return self._letters if self.why.strip() or self.shape == "ticks" else ()

    @property
    def _letters(self) -> tuple[str, ...]:
        return tuple(sorted(set(re.findall(r"\w", self.suggested.lower()))))

    def problems(self, briefing: Briefing) -> list[Problem]:
        found = wording_problems(self.question, self.options)
        if self.shape == "contradiction" and not _quotes_both_sides(self.question, briefing):
            reason = "must copy exact words of both statements, each within “ ”"
            found.append(Problem("quotation", f'"{self.question}" {reason}.'))
        return found + [
            Problem("options", f'"{self.question}" {fault}.') for fault in self._option_faults()
        ]

    def _option_faults(self) -> Iterable[str]:
        fewest, most = OPTION_COUNTS[self.shape]
        if not fewest <= len(self.options) <= most:
            yield f"needs {fewest} to {most} options, being a {self.shape}"
        offered = set(self._letters) <= set(ascii_lowercase[: len(self.options)])
        if self.shape != "value" and not (
            offered and (self.shape == "ticks" or not self._letters[1:])
        ):
            yield "must name its suggestion by the letter of one option, or none"


def _quotes_both_sides(question: str, briefing: Briefing) -> bool:
    quotes = {"".join(groups) for groups in _QUOTED.findall(question)}
    material = briefing.shown(briefing.tags)
    return sum(is_quoted(quote, material) for quote in quotes) >= 2


T = TypeVar("T")
ProposalT = TypeVar("ProposalT", bound=ProposedQuestion)


def wording_problems(question: str, labels: Sequence[str]) -> list[Problem]:
    # In code, case can be the whole difference.
    spellings = {text[:1].lower() + text[1:] for label in labels for text in [label.strip(" .!。")]}
    own_words = _QUOTED.sub("", question)
    faults = {
        "several_questions": len(re.findall(r"\?(?![\w.])|[？؟]", own_words)) > 1
        and "asks more than one thing; keep one question mark",
        "generic": not (labels or content_words(question))
        and "is generic; name something from the request",
        "too_long": len(question) > LONGEST_QUESTION and "is too long to read on a phone",
        "blame": bool(_BLAME.search(normalise(own_words).replace("’", "'")))
        and "blames the asker; ask about the work instead",
        "same_options": (len(spellings) < len(labels) or "" in spellings)
        and "has options that are empty or the same",
    }
    return [Problem(kind, f'"{question}" {fault}.') for kind, fault in faults.items() if fault]


def citation_problems(question: str, cites: Iterable[str], briefing: Briefing) -> list[Problem]:
    return [
        Problem("citation", f'"{question}" cites "{cited}", which is not in the material.')
        for cited in cites
        if not briefing.may_cite(cited)
    ]


def problems_of(proposals: Iterable[ProposedQuestion], briefing: Briefing) -> list[Problem]:
    return [problem for proposal in proposals for problem in proposal.problems(briefing)]


def passing(proposals: Iterable[ProposalT], briefing: Briefing) -> tuple[ProposalT, ...]:
    return tuple(proposal for proposal in proposals if not proposal.problems(briefing))


def repeats(question: str, others: Iterable[str]) -> bool:
    return any(likeness(question, other) >= NEAR_REPEAT for other in others)


def unrepeated(items: Iterable[T], text: Callable[[T], str], known: Sequence[str]) -> list[T]:
    """Without those that nearly repeat a known question, or one that is kept."""
    kept: list[T] = []
    for item in items:
        if not repeats(text(item), (*known, *map(text, kept))):
            kept.append(item)
    return kept


def listed(questions: Iterable[Question]) -> str:
    """Whole, so that a model can see what their options already cover."""
    return "\n".join(
        f"[{question.area}] {question.text} {' / '.join(o.label for o in question.options)}".strip()
        for question in questions
    )
