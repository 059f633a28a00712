"""What agents get back."""

from typing import Any, Self

from pydantic import BaseModel, Field

from core.artifacts.exports import export
from core.cards.parts import ROOT
from core.channels.memory import Logged
from core.context.documents import cleaned
from core.rounds.standing import answerable, waited_for
from core.state.artifact import Rule, Vote
from core.state.session import Session, Status

RESULT_CHARS = 1_000_000


class _Result(BaseModel):
    shortened: bool = Field(
        default=False,
        description="It was too long: lists and texts are cut, and the artifact and spec left out. "
        "The thread has it all.",
    )

    def fitted(self) -> Self:
        result, items = self, 128
        while len(result.model_dump_json()) > RESULT_CHARS:
            left_out = {"shortened": True, "artifact": None, "spec": None}
            data = result.model_dump(mode="json") | left_out
            result, items = self.model_validate(cleaned(data, 100 + 10 * items, items)), items // 2
        return result


class OpenChannel(BaseModel):
    channel: str
    project: str = Field(description="What the channel is about, if its people have said.")


class Channels(_Result):
    channels: list[OpenChannel]


class Matches(_Result):
    decisions: list[Logged]


class OpenQuestion(BaseModel):
    number: int
    question: str
    options: list[str]


class Decided(BaseModel):
    id: str
    area: str
    question: str
    choice: str
    reasoning: str
    decided_by: str = Field(description="Empty if no person has confirmed it.")
    rule: Rule
    votes: tuple[Vote, ...]
    dissent: tuple[Vote, ...] = Field(description="The votes for something that was not chosen.")
    superseded_by: str


class Report(_Result):
    session: str
    channel: str
    status: Status = Field(description="Decisions may still change until this is `finished`.")
    link: str
    decider: str
    waiting_for: list[str]
    open_questions: list[OpenQuestion]
    problems: list[str] = Field(description="What a person must mend before the session goes on.")
    decisions: list[Decided]
    spec: str | None = Field(description="What to build, in Markdown, once finished.")
    artifact: dict[str, Any] | None = Field(description="The whole record, once finished.")

    @classmethod
    def of(cls, session: Session, *, worked: bool, blocked: str) -> "Report":
        artifact = session.artifact if session.status == "finished" else None
        decisions = artifact.data.decisions if artifact else session.progress.decisions
        causes = (failure.cause for failure in session.failures.values() if not failure.retry_at)
        problems = [session.unreachable, blocked, *causes]
        if session.unfinished and not worked:
            problems.append("No worker is running. The session is saved, and goes on once one is.")
        return cls(
            session=session.id,
            channel=session.place.key,
            status=session.status,
            link=session.link_to(ROOT),
            decider=session.people[session.decider],
            waiting_for=sorted(session.people[person] for person in waited_for(session)),
            open_questions=[
                OpenQuestion(
                    number=asked.number,
                    question=asked.question.text,
                    options=[option.label for option in asked.question.options],
                )
                for asked in answerable(session)
            ],
            problems=list(dict.fromkeys(filter(None, problems))),
            decisions=[Decided.model_validate(each, from_attributes=True) for each in decisions],
            spec=export(artifact, "markdown") if artifact else None,
            artifact=artifact.model_dump(mode="json", exclude_none=True) if artifact else None,
        )
