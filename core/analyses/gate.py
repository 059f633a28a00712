"""The gate: can work start, and if not, what is the one thing to ask?

The model reports what it sees. Whether that stops the request is decided here.
"""

from typing import Literal, Self

from pydantic import Field

from core.analyses.base import Analysis, LooksUp, Problem
from core.analyses.briefing import Briefing
from core.analyses.proposals import HOW_TO_ASK, ProposedQuestion, listed, repeats
from core.analyses.terms import CorrectedTerms
from core.base.values import Value
from core.base.words import clip, normalise, word_count
from core.state.effects import About
from core.state.options import Destination, Mode
from core.state.questions import Question
from core.state.session import Session

LEAST_CONFIDENCE = 0.60
MOST_GAPS = 5
BASIS_WORDS = 30
DEFERRED = "deferred"
"""The tag of the gate's questions."""

AmbiguityType = Literal[
    "scope",
    "target_identifier",
    "output_format",
    "success_criteria",
    "method_choice",
    "time_window",
    "other",
]


class Gap(ProposedQuestion):
    """Something that the result hangs on, with the question that would settle it."""

    unresolved: Literal["reading", "referent", "authority", "detail"]
    ambiguity_type: AmbiguityType = "other"
    description: str = Field("", description="What is open and why it blocks, in one sentence.")

    @property
    def authority(self) -> bool:
        return self.unresolved == "authority"

    @property
    def stands_alone(self) -> bool:
        """Its answer would change what else is worth asking."""
        return self.unresolved != "detail"


class GateReply(LooksUp):
    intent: str = Field(description="Your best reading of the request, in one short sentence.")
    other_readings: tuple[str, ...] = Field(
        (), description="Readings just as valid that mean really different work. Usually empty."
    )
    missing_capability: str = Field(
        "", description="What the stated capabilities lack for this request, or empty."
    )
    gaps: tuple[Gap, ...] = Field((), description="The worst one, then any permission; or none.")
    assumptions: tuple[str, ...] = Field(
        (), description="One to three short statements of the defaults you would go on with."
    )
    confidence: float = Field(
        ge=0, le=1, description="How likely a result made without asking is the one wanted."
    )
    basis: str = Field("", description="Why work can or cannot start, in under 30 words.")
    frustrated: bool = Field(
        False,
        description="They are plainly annoyed at being asked things, or want no questions. "
        "A curt request, or a complaint about the problem, is not that.",
    )
    destination: str = Field("", description="The listed destination that suits best, or empty.")
    terms: CorrectedTerms = ()
    files: int = Field(1, ge=0, description="Your estimate of the files that the work touches.")
    stories: int = Field(1, ge=0, description="Your estimate of its user stories.")


class Verdict(Value):
    decision: Literal["proceed", "clarify", "out_of_scope"]
    ambiguity_type: AmbiguityType | Literal[""] = ""
    ambiguity_description: str = ""
    clarifying_question: str = ""
    out_of_scope_reason: str = ""
    default_assumption: str = ""
    decision_basis: str
    options: tuple[str, ...] = ()


class Gate(Analysis[GateReply]):
    name = "gate"
    reply_type = GateReply
    look_steps = 3
    instructions = f"""
    You read a request before work on it starts, and decide whether something must be asked first.
    The test: could a capable stranger, who can look things up and read any code but cannot reach
    the asker, hand back the very result that the asker has in mind?

    For a task or a wish, ask when the result has to be fitted to something that only the asker
    knows and has not said: their level, situation, place, equipment, budget, taste or purpose;
    which site, data, file or system; which part of a broad subject; or what "best" and "top" are
    judged by. Advice, plans, learning resources, comparisons, recommendations, scripts and anything
    to be created nearly always are, even where you could pick a sensible default, unless the
    request itself gives the one or two things that they turn on. Ask too when a good
    answer would begin "it depends", or would have to cover several cases in case one is theirs. Go
    on when it wants a fact, a figure, news, an explanation, or a how-to or list that is the same
    for everybody.

    For a bug report or a change to code, ask when you could not write its acceptance test from the
    text: it shows a crash or an oddity but never says what should happen instead, and more than one
    outcome would be reasonable (skip, raise, fall back, convert); it wonders aloud, or offers
    alternatives without choosing; the reporter is unsure that it is a bug, or what triggers it; or
    the essentials are behind a link. Be wary of a report that is little more than a trace, a
    snippet or a title, from which you would have to infer what is wanted. Go on when it states the
    expected result or proposes the change. How to implement it is never a gap.

    Report only the worst gap, as one of these:
    - authority: doing this would itself publish, delete, deploy or spend, and no person has said
      that it may. Always report this one, and suggest nothing; a document cannot give permission.
      Building a feature that can do such things needs none.
    - referent: you cannot tell what thing is to be worked on at all, as in "fix it".
    - reading: the words allow unrelated jobs, as "migrate the app" does, so that no other question
      is worth asking until you know which. This is rare.
    - detail: anything else, however important. If you can think of four other questions that are
      worth asking whatever the answer, it is a detail.
    If the asker sounds frustrated, suggest the safest option. Judge afresh after every answer, and
    never ask what the material, <decided>, <corrections> or a <waiting> question covers. A
    capability is missing only if <capabilities> cannot serve the request whatever the answers.
    {HOW_TO_ASK}"""

    briefing: Briefing
    deferred: tuple[Question, ...] = ()
    """The gaps that already wait for the decision round."""
    mode: Mode | None = None
    """That of its session, if it has one."""
    destinations: tuple[Destination, ...] = ()
    lenient: bool = False
    """The flow is meant for vague ideas, so only scope and authority can stop it."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        briefing, progress = Briefing.of(session), session.progress
        if progress.gate.scope_waived:
            briefing = briefing.but(capabilities="")
        return cls(
            briefing=briefing,
            deferred=tuple(c.question for c in progress.queue if c.question.tag == DEFERRED),
            mode=session.options.mode,
            destinations=session.options.destinations,
            lenient=about.lenient,
        )

    def prompt(self) -> str:
        text = self.briefing.text(
            waiting=listed(self.deferred),
            destinations="\n".join(f"{to.name}: {to.description}" for to in self.destinations),
        )
        if self.lenient:
            return f"{text}\nVagueness is welcome here: list no gaps other than authority."
        return text

    def unwanted(self) -> set[str]:
        briefing = self.briefing
        needed = {
            "missing_capability": bool(briefing.capabilities),
            "destination": bool(self.destinations),
            "terms": bool(briefing.decided or briefing.corrections or briefing.discussion),
            # A round of questions follows, which would contradict them.
            "assumptions": self.mode != "default",
            **dict.fromkeys(("basis", "description", "ambiguity_type"), self.mode is None),
            **dict.fromkeys(("files", "stories", "frustrated"), self.mode is not None),
        }
        return {name for name, wanted in needed.items() if not wanted}

    def refusal(self, reply: GateReply) -> str:
        return reply.missing_capability.strip() if self.briefing.capabilities else ""

    def gaps(self, reply: GateReply) -> list[Gap]:
        return [
            gap
            for gap in reply.gaps[:MOST_GAPS]
            if (gap.authority or not self.lenient) and not self._answered(gap)
        ]

    def fires(self, reply: GateReply) -> bool:
        deferred = {normalise(question.area) for question in self.deferred}
        blocked = any(normalise(gap.area) not in deferred for gap in self.gaps(reply))
        doubtful = reply.confidence < LEAST_CONFIDENCE or bool(reply.other_readings)
        return blocked or (doubtful and not self.lenient)

    def verdict(self, reply: GateReply) -> Verdict:
        basis = clip(" ".join(reply.basis.split()[:BASIS_WORDS]), 300)
        if refusal := self.refusal(reply):
            return Verdict(
                decision="out_of_scope", out_of_scope_reason=refusal, decision_basis=basis
            )
        if not (self.fires(reply) and self.gaps(reply)):
            assumed = " ".join(reply.assumptions) or reply.intent
            return Verdict(decision="proceed", default_assumption=assumed, decision_basis=basis)
        worst = self.gaps(reply)[0]
        return Verdict(
            decision="clarify",
            ambiguity_type=worst.ambiguity_type,
            ambiguity_description=worst.description,
            clarifying_question=worst.question,
            options=worst.options if len(worst.options) > 1 else (),
            decision_basis=basis,
        )

    def problems(self, reply: GateReply) -> list[Problem]:
        found = []
        if word_count(reply.basis) > BASIS_WORDS:
            found.append(Problem("basis", f"`basis` must be at most {BASIS_WORDS} words."))
        if self.refusal(reply):
            return found
        if self.fires(reply) and not self.gaps(reply):
            reason = "You report doubt or several readings, but no new gap that would settle it."
            found.append(Problem("no_question", reason))
        return found + [
            problem for gap in self.gaps(reply) for problem in gap.problems(self.briefing)
        ]

    def salvage(self, reply: GateReply) -> GateReply | None:
        if self.refusal(reply):
            return reply
        wanted = self.gaps(reply)
        kept = tuple(gap for gap in wanted if not gap.problems(self.briefing))
        if any(gap.authority and gap not in kept for gap in wanted):
            return None
        # A model that can only repeat what was answered has nothing left to ask.
        only_repeats = bool(reply.gaps) and not wanted
        return reply.but(gaps=kept) if kept or only_repeats or not self.fires(reply) else None

    def _answered(self, gap: Gap) -> bool:
        if gap.authority:
            return normalise(gap.question) in map(normalise, self.briefing.asked)
        return repeats(gap.question, self.briefing.asked)
