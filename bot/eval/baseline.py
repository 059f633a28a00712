"""What the product has to beat: the same model with a one-line prompt."""

from pydantic import Field

from core.analyses.base import Analysis, Bounds, tagged
from core.base.values import Value
from core.state.options import Options

ROUND_SIZE = Options().round_size


class PlainVerdict(Value):
    needs_question: bool


class PlainGate(Analysis[PlainVerdict]):
    name = "baseline_gate"
    reply_type = PlainVerdict
    instructions = "Does this request need a clarifying question before work on it can start?"

    text: str

    def prompt(self) -> str:
        return tagged(request=self.text)


class PlainQuestion(Value):
    question: str
    options: tuple[str, ...] = Field((), description="Answers to choose from, if any.")

    def __str__(self) -> str:
        """One line, alike for both arms."""
        options = f" Options: {' / '.join(self.options)}" if self.options else ""
        return " ".join(f"{self.question}{options}".split())


class PlainRound(Value):
    questions: tuple[PlainQuestion, ...]


class PlainInterview(Analysis[PlainRound]):
    name = "baseline_interview"
    reply_type = PlainRound
    instructions = (
        f"Ask up to {ROUND_SIZE} clarifying questions about what this request still leaves open, "
        "or none if nothing is missing."
    )

    text: str
    conversation: str = ""
    project: str = ""

    def prompt(self) -> str:
        return tagged(project=self.project, request=self.text, conversation=self.conversation)


class PlainDocument(Value):
    spec: str


class PlainSpec(Analysis[PlainDocument]):
    name = "baseline_spec"
    reply_type = PlainDocument
    instructions = (
        "Write a spec that someone could build from, given this request and the answers to your "
        "questions. Mark whatever you assume."
    )
    bounds = Bounds(text=30_000)

    text: str
    conversation: str = ""
    project: str = ""

    def prompt(self) -> str:
        return tagged(project=self.project, request=self.text, conversation=self.conversation)
