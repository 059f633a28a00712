"""A brainstorm's questions: on the intent, on which roles to hear, and from each role."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import Field

from core.analyses.base import LooksUp, Problem
from core.analyses.proposals import (
    HOW_TO_ASK,
    ProposedQuestion,
    passing,
    problems_of,
    wording_problems,
)
from core.base.values import Value
from core.flows.brainstorm.analyses.record import Brainstorming
from core.state.artifact import Topic
from core.state.roles import INTENT, REMITS, ROLES, Role, UsualRole

MOST_QUESTIONS = 4
SPARE_ROLES = 2
_OWN_FIELD = "what this specialist usually answers for"

_GROUNDED = f"""
    Never ask what the material already answers, earlier decisions included. Where there is a
    project, build on its real stack and parts, by name. A question that would fit any other topic
    with one noun changed is a bad question.
    {HOW_TO_ASK}
    In a brainstorm, a choice has `tradeoffs` too."""


class WeighedQuestion(ProposedQuestion):
    topic: Topic

    def _option_faults(self) -> Iterable[str]:
        yield from super()._option_faults()
        weighed = len(self.tradeoffs) == len(self.options) and all(map(str.strip, self.tradeoffs))
        if self.shape in ("choice", "approach") and not weighed:
            yield "needs a business effect and a trade-off for every option"


class Frame(LooksUp):
    keywords: tuple[str, ...] = Field(description="Three to six terms that the topic turns on.")
    challenges: tuple[str, ...] = Field(
        description="Two to four things that make this very topic hard, a few words each."
    )
    motivation: str = Field(
        "", description="What breaks or stalls without this work, if the material says. Else empty."
    )
    questions: tuple[WeighedQuestion, ...]


class RoleQuestions(LooksUp):
    questions: tuple[WeighedQuestion, ...]


QuestionsT = TypeVar("QuestionsT", Frame, RoleQuestions)


class _Asking(Brainstorming[QuestionsT]):
    @property
    def fewest(self) -> int:
        return 3

    def problems(self, reply: QuestionsT) -> list[Problem]:
        found = problems_of(reply.questions, self.briefing)
        if not self.fewest <= len(reply.questions) <= MOST_QUESTIONS:
            found.insert(0, Problem("count", f"Ask {self.fewest} to {MOST_QUESTIONS} questions."))
        return found

    def salvage(self, reply: QuestionsT) -> QuestionsT | None:
        kept = passing(reply.questions, self.briefing)[:MOST_QUESTIONS]
        return reply.but(questions=kept) if kept or not self.fewest else None


class FrameTopic(_Asking[Frame]):
    name = "brainstorm_intent"
    reply_type = Frame
    instructions = f"""
    You open a team's brainstorm. The request is a rough idea, as free text or as GOAL, SCOPE and
    CONTEXT; a stated scope is binding. First extract its keywords, and the challenges that someone
    who has built such a thing would see coming. Then turn the hardest into 2 to {MOST_QUESTIONS}
    questions on what the team intends, each on a different one of these:
    - who uses it, and in what situation;
    - the business limits: money, time, regulation, what must not change;
    - the measure of success, with target figures as options;
    - the priority, when two of the challenges pull apart.
    Ask why and for whom, never how: specialists ask about the design afterwards, and build on
    these answers. For a clinic's booking app, "Who are the users?" is bad, and "Whose missed
    appointments should booking cut first?" with options such as "Elderly patients who book by
    phone" is good.
    {_GROUNDED}"""

    @property
    def fewest(self) -> int:
        """None need be asked where the intent was settled before a correction."""
        return 0 if self.briefing.state.done_with(INTENT) else 2

    def prompt(self) -> str:
        ask_less = "The intent was settled. Ask only what <corrections> reopen, if anything."
        return self.briefing.text() + ("" if self.fewest else f"\n{ask_less}")

    def problems(self, reply: Frame) -> list[Problem]:
        found = super().problems(reply)
        if not (reply.keywords and reply.challenges):
            found.append(Problem("framing", "Give both keywords and challenges."))
        return found


class Nomination(Value):
    role: UsualRole
    why: str = Field(description="The open point of this topic that it would settle: one sentence.")


class Cast(Value):
    question: str = Field(description="Asks which roles should look at the topic, and names it.")
    roles: tuple[Nomination, ...] = Field(description="The most needed first.")


class RecommendRoles(Brainstorming[Cast]):
    name = "brainstorm_roles"
    reply_type = Cast
    instructions = """
    A team is brainstorming the request, and has said what it intends in <decided>. Next it votes on
    the specialists whose questions it will answer. Nominate as many of the <roles> as <wanted>
    says, the most needed first. Judge by where this work is likeliest to go wrong, given its
    challenges and the team's answers, not by words that happen to be in the request. The leading
    ones should complement each other. Each `why` names something from this topic or an answer that
    the role would have to settle; a description of the job is of no use to the voters.
    """

    @property
    def wanted(self) -> int:
        return min(self.count + SPARE_ROLES, len(ROLES))

    def prompt(self) -> str:
        return self.briefing.text(
            challenges="\n".join(self.briefing.state.challenges),
            roles=_remits(ROLES),
            wanted=str(self.wanted),
        )

    def problems(self, reply: Cast) -> list[Problem]:
        roles: list[str] = [nomination.role for nomination in reply.roles]
        reasons = [nomination.why.strip() for nomination in reply.roles]
        found = wording_problems(reply.question, roles)
        if len(roles) != self.wanted:
            found.append(Problem("count", f"Nominate exactly {self.wanted} different roles."))
        if not all(reasons):
            found.append(Problem("reason", "Say for every role why it matters for this topic."))
        return found

    def salvage(self, reply: Cast) -> Cast | None:
        distinct = {nomination.role: nomination for nomination in reply.roles}
        kept = reply.but(roles=tuple(distinct.values())[: self.wanted])
        return None if self.problems(kept) else kept


class AskAsRole(_Asking[RoleQuestions]):
    name = "brainstorm_role"
    reply_type = RoleQuestions
    instructions = f"""
    You are the seasoned specialist in <role>, at a team's brainstorm. The team has said what it
    intends in <decided>. Work out what those answers and the <challenges> force in your field, and
    ask the 3 or {MOST_QUESTIONS} questions whose answers would be dearest to change later, the
    dearest first. Each can be answered without knowing the answers to the others.

    A question gives a business situation that follows from the intent, then the technical concern
    that it raises for you, in at most two sentences. Put in figures (people, volumes, seconds,
    money, weeks) where they help people choose: take them from the material, or open with "if" so
    that they are seen to be supposed. "Which database?" is bad. "If 200 clinics open next week's
    slots at 8:00 on Monday, two patients will pick the same one. How should booking settle that?"
    is good. Options are approaches that a good specialist could defend. Each trade-off gives the
    effect on the business first and then its price, in words that a colleague from another field
    can vote on. The <other_roles> are asking at the same time, so leave their ground to them.
    {_GROUNDED}"""

    def prompt(self) -> str:
        return self.briefing.text(
            challenges="\n".join(self.briefing.state.challenges),
            other_roles=_remits(role for role in self.briefing.state.roles if role != self.role),
            role=_remits((self.role,)),
        )


def _remits(roles: Iterable[Role]) -> str:
    return "\n".join(f"{role}: {REMITS.get(role, _OWN_FIELD)}" for role in roles)
