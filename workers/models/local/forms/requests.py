"""Short forms of the analyses that look at a request: the gate, the decisions and the estimate."""

from typing import Any

from pydantic import Field

from core.analyses.decisions import FindDecisions, OpenPoint, Plan
from core.analyses.estimate import Estimate, Estimation
from core.analyses.gate import Gap, Gate, GateReply
from core.base.words import clip
from workers.models.local.forms.form import SECTION_CHARS, Example, ShortForm, about, labelled
from workers.models.local.forms.parts import Sentence, ShortQuestion, Sized, example_question

_GALLERY = "Request: The photo gallery is slow, can we do something about it?"
_GALLERY_SIZE = {"task": "Make the photo gallery faster.", "files": 6, "stories": 2}
_UPLOAD_SIZE = _GALLERY_SIZE | {"task": "Make uploading photos to the gallery faster."}
_REMINDER = "Request: Customers forget their bookings, so we should remind them."
_REMINDER_SIZE = {"task": "Remind customers of their bookings.", "files": 4, "stories": 2}
_RENAME = "Request: Please rename the Basket button to Cart."
_RENAME_SIZE = {"task": "Rename the Basket button to Cart.", "files": 1, "stories": 1}


class Look(Sized):
    questions: tuple[ShortQuestion, ...] = Field(max_length=1)
    reason: Sentence
    lacking: str = Field("", max_length=120)


_SLOW_PART = example_question(
    "Which part of the photo gallery should get faster first?",
    "Slow part",
    "Loading thumbnails",
    "Uploading photos",
    "Searching albums",
    why="Every visitor waits for thumbnails.",
)
_CHANNEL = example_question(
    "How should the booking reminder reach customers?",
    "Reminder channel",
    "By email",
    "By text message",
    why="Email costs nothing to send.",
)
# Shown a clear request among these, the trial model takes every request for clear.
_LOOKS: tuple[Example, ...] = (
    (_GALLERY, _GALLERY_SIZE | {"questions": [_SLOW_PART], "reason": "The slow part is open."}),
    (
        f"{_GALLERY}\nAnswered: Uploading photos",
        _UPLOAD_SIZE | {"questions": [], "reason": "Enough is known to start."},
    ),
    (_REMINDER, _REMINDER_SIZE | {"questions": [_CHANNEL], "reason": "The channel is open."}),
)
_LOOKS_WITH_TOOLS: tuple[Example, ...] = (
    (
        f"We can only: write recipes\n{_RENAME}",
        _RENAME_SIZE
        | {"questions": [], "reason": "It is no recipe.", "lacking": "A way to change a button."},
    ),
    *(
        (f"We can only: change the web site\n{prompt}", reply | {"lacking": ""})
        for prompt, reply in _LOOKS
    ),
)


class ShortGate(ShortForm[Gate, Look, GateReply]):
    instructions = (
        "Restate the request as a task. If something is open, ask one question about it, with "
        "options, the best first. If it is clear or answered, ask nothing."
    )
    short_type = Look

    def __init__(self, analysis: Gate) -> None:
        super().__init__(analysis)
        self._tools = clip(analysis.briefing.capabilities, 2 * SECTION_CHARS)
        self.examples = _LOOKS_WITH_TOOLS if self._tools else _LOOKS

    def prompt(self) -> str:
        return f"{labelled(('We can only', self._tools))}\n{about(self.analysis.briefing)}".strip()

    def narrow(self, fields: dict[str, Any]) -> None:
        if not self._tools:
            del fields["lacking"]
        if self.analysis.lenient:
            fields["questions"]["maxItems"] = 0

    def full(self, short: Look) -> GateReply:
        gaps = tuple(
            Gap(
                **asked.proposed(),
                unresolved="detail",
                ambiguity_type="other",
                description=short.reason,
            )
            for asked in short.questions
        )
        return GateReply(
            intent=short.task,
            missing_capability=short.lacking,
            gaps=gaps,
            assumptions=(),
            # Only a question stops the request: the model cannot rate its own doubt.
            confidence=1,
            basis=short.reason,
            files=short.files,
            stories=short.stories,
        )


class Points(Sized):
    purpose: ShortQuestion
    design: ShortQuestion


class ShortDecisions(ShortForm[FindDecisions, Points, Plan]):
    instructions = (
        "Restate the request as a task. Ask one question on why it is needed and one on how it "
        "should work. Give each options, the best first."
    )
    short_type = Points
    examples = (
        (
            f"{_GALLERY}\nAnswered: Uploading photos",
            _UPLOAD_SIZE
            | {
                "purpose": example_question(
                    "What goes wrong today without a faster photo gallery?",
                    "Reason for speed",
                    "People give up on uploads",
                    "The server is overloaded",
                    why="Lost uploads hurt the most.",
                ),
                "design": example_question(
                    "Where should large photos be made smaller?",
                    "Resizing",
                    "In the browser",
                    "On the server",
                    why="Less data has to travel.",
                ),
            },
        ),
        (
            _REMINDER,
            _REMINDER_SIZE
            | {
                "purpose": example_question(
                    "What goes wrong today without booking reminders?",
                    "Reason for reminders",
                    "Booked slots stay empty",
                    "Staff must phone everyone",
                    why="Empty slots lose money.",
                ),
                "design": example_question(
                    "When should the booking reminder be sent?",
                    "Timing",
                    "A day before",
                    "An hour before",
                    why="A day leaves time to rebook.",
                ),
            },
        ),
    )

    def prompt(self) -> str:
        return about(self.analysis.briefing)

    def full(self, short: Points) -> Plan:
        questions = (
            OpenPoint(**short.purpose.proposed(), topic="purpose"),
            OpenPoint(**short.design.proposed(), topic="behaviour"),
        )
        repeated = set(short.design.options) == set(short.purpose.options)
        return Plan(
            questions=questions[:1] if repeated else questions,
        )


class ShortEstimate(ShortForm[Estimate, Sized, Estimation]):
    instructions = "Restate the request as a task. Estimate its files and user stories."
    short_type = Sized
    examples = ((_GALLERY, _GALLERY_SIZE), (_RENAME, _RENAME_SIZE), (_REMINDER, _REMINDER_SIZE))

    def prompt(self) -> str:
        return about(self.analysis.briefing)

    def full(self, short: Sized) -> Estimation:
        return Estimation(summary=short.task, files=short.files, stories=short.stories)
