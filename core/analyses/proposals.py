"""A question as a model proposes it, and the checks it passes before anyone sees it."""

import re
from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any, TypeVar

from pydantic import Field

from core.analyses.base import Problem
from core.analyses.briefing import Briefing
from core.base.values import Value
from core.base.words import content_words, likeness, normalise, word_count
from core.state.questions import Option, Question

FEWEST_WORDS = 9
NEAR_REPEAT = 0.75
MOST_OPTIONS = 4
LONGEST_QUESTION = 600

HOW_TO_ASK = f"""
    Each question asks one plain thing, has one question mark, names something from the request in
    the request's own words, and can be answered on a phone in seconds. Never blame the asker.
    Its 2-{MOST_OPTIONS} options vary along that one thing, are concrete, really different, and a
    few words long; the trade-off says in one short sentence what is gained and what it costs.
    People can always answer in their own words, so offer no "other". Mark the option that you
    recommend, and say in `why` what about this request makes it the best. Nothing you recommend may
    break a constraint.
"""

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


class ProposedOption(Value):
    label: str
    tradeoff: str = ""
    recommended: bool = False


class ProposedQuestion(Value):
    area: str = Field(description="What is being decided, in one to three words.")
    question: str
    options: tuple[ProposedOption, ...]
    why: str = Field("", description="One sentence on why the recommended option is best here.")

    def as_question(self, **fields: Any) -> Question:
        options = zip(ascii_lowercase, self.options, strict=False)
        return Question(
            area=self.area.strip(),
            text=self.question.strip(),
            options=tuple(
                Option(label=option.label.strip(), tradeoff=option.tradeoff.strip())
                for option in self.options
            ),
            recommended=tuple(letter for letter, option in options if option.recommended),
            why=self.why.strip(),
            **self.model_dump(include={"topic", "cites"}),
        ).but(**fields)

    def problems(self, briefing: Briefing) -> list[Problem]:
        labels = [option.label for option in self.options]
        return wording_problems(self.question, labels, briefing, self._padding()) + [
            Problem("options", f'"{self.question}" {fault}.') for fault in self._option_faults()
        ]

    def _padding(self) -> str:
        return " ".join(option.tradeoff for option in self.options)

    def _option_faults(self, most_recommended: int = 1) -> Iterable[str]:
        if not 2 <= len(self.options) <= MOST_OPTIONS:
            yield f"needs 2 to {MOST_OPTIONS} options"
        if not 1 <= sum(option.recommended for option in self.options) <= most_recommended:
            yield "needs exactly one recommended option"


ProposalT = TypeVar("ProposalT", bound=ProposedQuestion)


def wording_problems(
    question: str, labels: list[str], briefing: Briefing, tradeoffs: str = ""
) -> list[Problem]:
    vocabulary = briefing.vocabulary
    spellings = {re.sub(r"[\s.,!。-]", "", normalise(label)) for label in labels}
    faults = {
        "several_questions": len(re.findall(r"[?？؟]", question)) > 1
        and "asks more than one thing; keep one question mark",
        "generic": bool(vocabulary)
        and vocabulary.isdisjoint(content_words(question))
        and "is generic; name something from the request",
        "too_short": word_count(" ".join((question, *labels, tradeoffs))) < FEWEST_WORDS
        and "is too short to be specific",
        "too_long": len(question) > LONGEST_QUESTION and "is too long to read on a phone",
        "blame": bool(_BLAME.search(normalise(question).replace("’", "'")))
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
