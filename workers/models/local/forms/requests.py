"""Short forms of the analyses that look at a request: the gate, the decisions and the estimate.

All three open with the same instructions and examples, which the engine then reads only once.
"""

import json
from abc import abstractmethod
from typing import Any, Generic, TypeVar

from pydantic import Field

from core.analyses.base import Problem, ReplyT, schema_of
from core.analyses.briefing import Briefing, fit
from core.analyses.decisions import FindDecisions, OpenPoint, Plan
from core.analyses.estimate import Estimate, Estimation
from core.analyses.gate import Gap, Gate, GateReply
from core.base.limits import SMALL_MODEL_CHARS
from core.base.values import Value
from core.base.words import clip, likeness
from workers.models.local.forms.form import SECTION_CHARS, SmallForm, SmallRequest, UnfitError
from workers.models.local.forms.parts import Sentence, ShortQuestion, words_of

INSTRUCTIONS = (
    "You lead a software team. A colleague asks for a change to your app or its servers. State "
    "the goal in plain software terms, then ask what the team should decide about it. Never ask "
    "about facts, code, costs, dates or what is already said. Give the safe, specific answer that "
    "most teams choose, then real alternatives. Reply in JSON."
)
_REMINDER = "Request: trials keep lapsing on us, nudge them"
_GOAL = "Make the app remind users that their free trial is about to end."
_ASK_MORE = "Ask what it should cover, and what should happen in an awkward case"
_CHANNEL = {
    "question": "How should the reminder reach users?",
    "usual": "By email",
    "why": "It reaches people who have not logged in.",
    "others": ["With a banner in the app", "By text message"],
    "topic": "Approach",
}
_WHO = {
    "question": "Which trial accounts should get a reminder?",
    "usual": "Those with no payment method",
    "why": "The others will not lapse.",
    "others": ["All of them"],
    "topic": "Scope",
}
_SILENCE: dict[str, Any] = {
    "question": "What should happen if a user ignores the reminder?",
    "usual": "Make the account read-only",
    "why": "They can still come back to their work.",
    "others": ["Extend the trial", "Close the account"],
    "topic": "Edge case",
}
_RENAME = {"goal": "Change a button's label.", "files": 1, "stories": 1, "questions": []}
EXAMPLES: tuple[tuple[str, dict[str, Any]], ...] = (
    ("Request: Rename the Basket button to Cart.", _RENAME),
    (_REMINDER, {"goal": _GOAL, "files": 4, "stories": 2, "questions": [_CHANNEL]}),
    (
        f"{_REMINDER}\nAlready decided: Approach: By email\n{_ASK_MORE}.",
        {"goal": _GOAL, "questions": [_WHO, _SILENCE]},
    ),
)
EXAMPLES_OWN = "trial basket"
SAME_QUESTION = 0.6

AnalysisT = TypeVar("AnalysisT", bound=Gate | FindDecisions | Estimate)


class Short(Value):
    goal: Sentence = ""
    """Never shown. Having written it, the model takes "logging" for software and not timber."""
    files: int = Field(1, ge=1, le=30)
    stories: int = Field(1, ge=1, le=9)
    questions: tuple[ShortQuestion, ...] = ()
    reason: Sentence = ""
    lacking: str = Field("", max_length=120)


class _ShortForm(SmallForm[AnalysisT, ReplyT], Generic[AnalysisT, ReplyT]):
    examples = EXAMPLES[:-1]

    @property
    def briefing(self) -> Briefing:
        return self.analysis.briefing

    @property
    def task(self) -> str:
        """People's own words. Asked to restate them, the model adds requirements."""
        words = " ".join((self.briefing.request, *self.briefing.corrections)).split()
        return clip(" ".join(words), SECTION_CHARS)

    @abstractmethod
    def fields(self) -> dict[str, dict[str, Any]]:
        """The fields of `Short` that this call wants, each with any further limits."""

    @abstractmethod
    def full(self, short: Short) -> ReplyT: ...

    def prompt(self) -> str:
        return _about(self.briefing)

    def request(self) -> SmallRequest:
        return SmallRequest(
            instructions=INSTRUCTIONS,
            examples=tuple((prompt, json.dumps(reply)) for prompt, reply in self.examples),
            prompt=self.prompt(),
            reply_schema=self._schema(),
            humbler_schema=self._schema("why"),
        )

    def _schema(self, *without: str) -> dict[str, Any]:
        schema = schema_of(Short, self.analysis.name, frozenset(without))
        fields = {name: schema["properties"][name] | more for name, more in self.fields().items()}
        return schema | {"properties": fields, "required": list(fields)}

    def parse(self, text: str, sources: tuple[str, ...] = ()) -> ReplyT:
        short, given = Short.model_validate_json(text), words_of(_about(self.briefing))
        # A question may use the goal's plain words for the request's jargon.
        if _is_about(goal := words_of(short.goal), given):
            given |= goal
        kept: list[ShortQuestion] = []
        for asked in short.questions:
            if _belongs(asked, given) and not self._repeats(asked, kept):
                kept.append(asked)
        if short.questions and not (kept or self.briefing.asked):
            raise UnfitError(Problem("off_topic", "Off topic. Ask what this request means."))
        return self.full(short.but(questions=tuple(kept)))

    def _repeats(self, asked: ShortQuestion, others: list[ShortQuestion]) -> bool:
        """A small model asks again in other words, with much the same options or heading."""
        decided = self.briefing.decided
        offers = [
            *([option.label for option in made.options] for made in decided),
            *(other.options for other in others),
        ]
        offer = words_of(*asked.options) - words_of(self.briefing.request)
        return any(likeness(asked.topic, made.area) == 1 for made in decided) or any(
            len(offer & words_of(*labels)) >= max(2, len(offer) / 3) for labels in offers
        )


_SIZE: dict[str, dict[str, Any]] = {"files": {}, "stories": {}}


class ShortGate(_ShortForm[Gate, GateReply]):
    """Its one question is shown at once, so that the first card waits for a single short call."""

    def prompt(self) -> str:
        tools = clip(self.briefing.capabilities, 2 * SECTION_CHARS)
        lacking = tools and "what we cannot do of this request, or nothing"
        scope = _labelled(("We can only", tools), ("Put in lacking", lacking))
        return f"{super().prompt()}\n{scope}".strip()

    def fields(self) -> dict[str, dict[str, Any]]:
        fields = dict(_SIZE)
        if not (self.analysis.lenient or self.briefing.asked):
            fields = {"goal": {}, **fields, "questions": {"maxItems": 1}}
        if self.analysis.mode is None:
            fields["reason"] = {}
        return fields | ({"lacking": {}} if self.briefing.capabilities else {})

    def full(self, short: Short) -> GateReply:
        gaps = (
            Gap(**asked.proposed(), unresolved="reading", description=short.reason)
            for asked in short.questions
        )
        return GateReply(
            intent=self.task,
            missing_capability=short.lacking,
            gaps=tuple(gaps),
            # Only a question stops the request: the model cannot rate its own doubt.
            confidence=1,
            basis=short.reason,
            files=short.files,
            stories=short.stories,
        )


class ShortDecisions(_ShortForm[FindDecisions, Plan]):
    examples = EXAMPLES

    def prompt(self) -> str:
        return super().prompt() + (f"\n{_ASK_MORE}." if self.briefing.decided else "")

    def fields(self) -> dict[str, dict[str, Any]]:
        # Where the gate found something open, there is more. The model would stop too soon.
        fewest = 2 if self.briefing.asked else 0
        return {"goal": {}, "questions": {"minItems": fewest, "maxItems": 2}}

    def full(self, short: Short) -> Plan:
        points = (OpenPoint(**asked.proposed(), topic="behaviour") for asked in short.questions)
        return Plan(questions=tuple(points))


class ShortEstimate(_ShortForm[Estimate, Estimation]):
    def fields(self) -> dict[str, dict[str, Any]]:
        return _SIZE

    def full(self, short: Short) -> Estimation:
        return Estimation(summary=self.task, files=short.files, stories=short.stories)


def _belongs(asked: ShortQuestion, given: set[str]) -> bool:
    words = words_of(asked.topic, asked.question, *asked.options, asked.why)
    copied = not words_of("remind") & given and any(
        likeness(getattr(asked, part), str(shown[part])) >= SAME_QUESTION
        for shown in (_CHANNEL, _WHO, _SILENCE)
        for part in ("question", "why")
    )
    borrowed = not words_of("account trial") & given and bool(
        {_SILENCE["usual"], *_SILENCE["others"]}.intersection(asked.options)
    )
    return _is_about(words, given) and not (copied or borrowed)


def _is_about(words: set[str], given: set[str]) -> bool:
    """They have a word of the material, and none that could only come from the examples."""
    return bool(words & given) and not (words - given) & words_of(EXAMPLES_OWN)


def _labelled(*entries: tuple[str, str]) -> str:
    """One line an entry, so that no text can pass for another entry."""
    return "\n".join(
        f"{label}: {' '.join(text.split())}" for label, text in entries if text.strip()
    )


def _about(briefing: Briefing) -> str:
    talk = " ".join(f"{said.author}: {said.text}" for said in briefing.conversation)
    # The choices without their questions, which the model would only ask again.
    answers = fit((f"{made.area}: {made.choice}" for made in briefing.decided[-6:]), SECTION_CHARS)
    return _labelled(
        # Not its files, whose names the model would take for the request.
        ("Project", clip(f"{briefing.project.name} {briefing.project.description}", SECTION_CHARS)),
        ("Constraints", clip(briefing.section("constraints"), SECTION_CHARS)),
        ("Conversation", talk[-SECTION_CHARS:]),
        ("Request", clip(briefing.request, SMALL_MODEL_CHARS)),
        ("Correction", " ".join(briefing.corrections)[-SECTION_CHARS:]),
        ("Already decided", answers.replace("\n", "; ")),
        ("Write in", briefing.language),
    )
