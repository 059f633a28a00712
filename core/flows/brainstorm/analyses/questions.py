"""A brainstorm's questions: on the intent, on which roles to hear, and from each role."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, LooksUp, Problem
from core.analyses.briefing import Briefing
from core.analyses.proposals import (
    HOW_TO_ASK,
    ProposedQuestion,
    passing,
    problems_of,
    wording_problems,
)
from core.base.values import Value
from core.flows.brainstorm.analyses.record import state_of
from core.state.artifact import Topic
from core.state.effects import About
from core.state.roles import INTENT, REMITS, ROLES, Role, UsualRole
from core.state.session import Session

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
        weighed = self.tradeoffs and all(map(str.strip, self.tradeoffs))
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


class FrameTopic(Analysis[Frame]):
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

    briefing: Briefing
    again: bool = False
    """The intent was settled before a correction."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        return cls(briefing=Briefing.of(session), again=state_of(session).done_with(INTENT))

    def prompt(self) -> str:
        if self.again:
            ask_less = "The intent was settled. Ask only what <corrections> reopen, if anything."
            return f"{self.briefing.text()}\n{ask_less}"
        return self.briefing.text()

    def problems(self, reply: Frame) -> list[Problem]:
        found = _count_problems(reply.questions, fewest=0 if self.again else 2)
        if not (reply.keywords and reply.challenges):
            found.append(Problem("framing", "Give both keywords and challenges."))
        return found + problems_of(reply.questions, self.briefing)

    def salvage(self, reply: Frame) -> Frame | None:
        kept = passing(reply.questions, self.briefing)[:MOST_QUESTIONS]
        return reply.but(questions=kept) if kept or self.again else None


class Nomination(Value):
    role: UsualRole
    why: str = Field(description="The open point of this topic that it would settle: one sentence.")


class Cast(Value):
    question: str = Field(description="Asks which roles should look at the topic, and names it.")
    roles: tuple[Nomination, ...] = Field(description="The most needed first.")


class RecommendRoles(Analysis[Cast]):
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

    briefing: Briefing
    count: int
    challenges: tuple[str, ...]

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        count, challenges = session.options.count, state_of(session).challenges
        return cls(briefing=Briefing.of(session), count=count, challenges=challenges)

    @property
    def wanted(self) -> int:
        return min(self.count + SPARE_ROLES, len(ROLES))

    def prompt(self) -> str:
        return self.briefing.text(
            challenges="\n".join(self.challenges), roles=_remits(ROLES), wanted=str(self.wanted)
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


class RoleQuestions(LooksUp):
    questions: tuple[WeighedQuestion, ...]


class AskAsRole(Analysis[RoleQuestions]):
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

    briefing: Briefing
    role: Role
    others: tuple[Role, ...]
    challenges: tuple[str, ...]

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        assert about.role is not None
        return cls(
            briefing=Briefing.of(session),
            role=about.role,
            others=tuple(other for other in state_of(session).roles if other != about.role),
            challenges=state_of(session).challenges,
        )

    def prompt(self) -> str:
        return self.briefing.text(
            challenges="\n".join(self.challenges),
            other_roles=_remits(self.others),
            role=_remits((self.role,)),
        )

    def problems(self, reply: RoleQuestions) -> list[Problem]:
        return _count_problems(reply.questions, fewest=3) + problems_of(
            reply.questions, self.briefing
        )

    def salvage(self, reply: RoleQuestions) -> RoleQuestions | None:
        kept = passing(reply.questions, self.briefing)[:MOST_QUESTIONS]
        return RoleQuestions(questions=kept) if kept else None


def _remits(roles: Iterable[Role]) -> str:
    return "\n".join(f"{role}: {REMITS.get(role, _OWN_FIELD)}" for role in roles)


def _count_problems(questions: tuple[WeighedQuestion, ...], *, fewest: int) -> list[Problem]:
    if fewest <= len(questions) <= MOST_QUESTIONS:
        return []
    return [Problem("count", f"Ask {fewest} to {MOST_QUESTIONS} questions.")]
