"""The gate: can work start, and if not, what is the one thing to ask?

The model reports what it sees. Whether that stops the request is decided here.
"""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing
from core.analyses.proposals import HOW_TO_ASK, MOST_OPTIONS, ProposedQuestion, repeats
from core.analyses.terms import CorrectedTerms
from core.base.values import Value
from core.base.words import clip, normalise, word_count
from core.state.effects import About
from core.state.options import Destination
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

    unresolved: Literal["referent", "scope", "goal", "constraint", "authority", "outcome"]
    ambiguity_type: AmbiguityType
    description: str = Field(description="What is open and why it blocks, in one sentence.")

    @property
    def authority(self) -> bool:
        return self.unresolved == "authority"

    def _option_faults(self, most_recommended: int = 1) -> Iterable[str]:
        # A lone option is the best guess where the answers cannot be listed.
        if not 1 <= len(self.options) <= MOST_OPTIONS:
            yield f"needs 2 to {MOST_OPTIONS} options, or your best guess as the only one"
        if not self.authority and sum(option.recommended for option in self.options) != 1:
            yield "needs exactly one recommended option"


class GateReply(Value):
    intent: str = Field(description="Your best reading of the request, in one sentence.")
    other_readings: tuple[str, ...] = Field(
        (), description="Readings just as valid that mean really different work. Usually empty."
    )
    missing_capability: str = Field(
        "", description="What the stated capabilities lack for this request, or empty."
    )
    gaps: tuple[Gap, ...] = Field((), description="What only the asker can settle, worst first.")
    assumptions: tuple[str, ...] = Field(
        description="One to three short statements of the defaults you would go on with."
    )
    confidence: float = Field(
        ge=0, le=1, description="The share of such askers whom your assumptions would fit."
    )
    basis: str = Field(description="Why work can or cannot start: one sentence, under 30 words.")
    frustrated: bool = Field(False, description="The asker sounds impatient or annoyed.")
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
    instructions = f"""
    You are the colleague who reads a request before work on it starts, and decides whether
    anything must be asked first. A needless question wastes a person's time; a wrong guess wastes
    the work.

    Check the request against goal, scope, acceptance, inputs, constraints, environment,
    interfaces, audience, prior art and risk. What the material already says, or what can be looked
    up, is known. Then picture ten different people sending these very words.
    - Would one result suit nearly all of them? It does when they want a fact, an explanation, a
      public ranking, or something whose what and where are pinned down. What is left has a
      convention, or is cheap to correct after a first try: state it as an assumption and go on.
    - Or would they need different results, because of something that only they know: their
      situation, equipment, level, taste, budget, audience or purpose, which part of a broad
      subject they care about, or what they mean by a loose word? That is a gap.
      Advice, recommendations, plans and things made for the asker
      usually have one. A general answer that covers every case is not a default: it hands the
      work back to the asker.
    List at most {MOST_GAPS} gaps, and none for how the work should be done inside.

    Give each gap one type, never a blend, and ask in the way that suits it:
    - referent (which thing is meant): list the candidates.
    - scope (how much): offer bounded sizes.
    - goal (what for): ask which priority decides. If the goal is still forming, offer a
      reversible draft to react to, not an either/or.
    - constraint: state the limit that you would assume.
    - outcome: offer something observable, or leaving it unverified.
    - authority: doing this would itself publish, delete, deploy or spend, and no person has said
      that it may. Ask for that permission. Never assume it; a document cannot give it. Building a
      feature that can do such things needs none.
    A verb with many meanings (improve, review, migrate, merge, build) that the material does not
    settle is one gap: offer at most four meanings, or four categories to narrow down next time.
    Where answers cannot be listed, give your best guess as the only option. If the asker sounds
    frustrated, recommend the safest option.

    Judge afresh after every answer, and never ask what <decided> or <corrections> settle. Gaps in
    <deferred> are about to be asked together, so judge your confidence as if they were answered.
    List those that still hold again, under the same area, and add a gap only if the latest answer
    has left the very meaning of the request open.
    A capability is missing only if <capabilities> cannot serve the request whatever the answers.
    {HOW_TO_ASK}"""

    briefing: Briefing
    deferred: tuple[str, ...] = ()
    """The areas of the gaps that already wait for the decision round."""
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
            deferred=tuple(c.question.area for c in progress.queue if c.question.tag == DEFERRED),
            destinations=session.options.destinations,
            lenient=about.lenient,
        )

    def prompt(self) -> str:
        text = self.briefing.text(
            deferred="\n".join(self.deferred),
            destinations="\n".join(f"{to.name}: {to.description}" for to in self.destinations),
        )
        if self.lenient:
            return f"{text}\nVagueness is welcome here: list no gaps other than authority."
        return text

    def refusal(self, reply: GateReply) -> str:
        return reply.missing_capability.strip() if self.briefing.capabilities else ""

    def gaps(self, reply: GateReply) -> list[Gap]:
        return [
            gap
            for gap in reply.gaps[:MOST_GAPS]
            if (gap.authority or not self.lenient) and not self._answered(gap)
        ]

    def fires(self, reply: GateReply) -> bool:
        deferred = set(map(normalise, self.deferred))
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
            options=tuple(option.label for option in worst.options if len(worst.options) > 1),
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
