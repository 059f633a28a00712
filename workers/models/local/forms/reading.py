"""Short forms of the analyses that report what a text says.

What they report is attributed to people, so whatever the text does not bear out is dropped.
"""

from typing import Any, Literal

from pydantic import Field

from core.analyses.digest import Digest, Digested
from core.analyses.precedents import Bearing, ComparePrecedents, Contradiction
from core.analyses.prose import ReadAnswer, Reading, ReadProse
from core.base.limits import SMALL_MODEL_CHARS
from core.base.values import Value
from core.base.words import clip, content_words, likeness, normalise
from workers.models.local.forms.form import SECTION_CHARS, Example, ShortForm, about, labelled
from workers.models.local.forms.parts import Label, Paragraph, Sentence

DIGEST_CHARS = 4_000
MOST_PRECEDENTS = 3
NO_PICK = "nothing"


def _borne_out(claim: str, text: str) -> bool:
    words = set(content_words(claim))
    return bool(words) and words <= set(content_words(text))


class Heard(Value):
    picks: str


def _heard(message: str, picks: str) -> Example:
    return f"Options: Email; Text message\nMessage: {message}", {"picks": picks}


class ShortProse(ShortForm[ReadProse, Heard, Reading]):
    """Reads picks only: the trial model takes small talk for an answer in the writer's words."""

    instructions = "Say which option the message picks, if any."
    short_type = Heard
    examples = (
        _heard("let's go with a text message", "Text message"),
        _heard("thanks, back after lunch", NO_PICK),
        _heard("what does email mean here?", NO_PICK),
        _heard("email please", "Email"),
    )

    def prompt(self) -> str:
        message = clip(self.analysis.message.text, SMALL_MODEL_CHARS)
        return labelled(("Options", "; ".join(self._labels())), ("Message", message))

    def narrow(self, fields: dict[str, Any]) -> None:
        fields["picks"]["enum"] = [*self._labels(), NO_PICK]

    def full(self, short: Heard) -> Reading:
        message = self.analysis.message.text
        others = " ".join(label for label in self._labels() if label != short.picks)
        own_words = set(content_words(short.picks)) - set(content_words(others))
        if own_words.isdisjoint(content_words(message)) or "?" in normalise(message):
            return Reading()
        answers = tuple(
            ReadAnswer(number=number, letters=(letter,))
            for number, asked in self.analysis.questions.items()
            for letter in asked.letters
            if asked.option(letter).label == short.picks
        )
        return Reading(answers=answers if len(answers) == 1 else ())

    def _labels(self) -> list[str]:
        questions = self.analysis.questions.values()
        return list(dict.fromkeys(option.label for asked in questions for option in asked.options))


class Gist(Value):
    summary: Paragraph
    requirements: tuple[Sentence, ...] = Field(max_length=3)


class ShortDigest(ShortForm[Digest, Gist, Digested]):
    instructions = "Summarise the text, and copy out the requirements that it states."
    short_type = Gist
    examples = (
        (
            "Text: We met on Monday. Many customers forget their bookings, so we want reminders. "
            "They must go out a day before. Lunch was late. Customers must be able to opt out.",
            {
                "summary": "Remind customers of their bookings, because many forget them.",
                "requirements": [
                    "Reminders must go out a day before.",
                    "Customers must be able to opt out.",
                ],
            },
        ),
    )

    def prompt(self) -> str:
        return labelled(("Text", clip(self.analysis.text, DIGEST_CHARS)))

    def full(self, short: Gist) -> Digested:
        stated = (claim for claim in short.requirements if _borne_out(claim, self.analysis.text))
        return Digested(summary=short.summary, requirements=tuple(dict.fromkeys(stated)))


class Compared(Value):
    closest: int
    request_is: Literal["unrelated", "in line", "against it"]
    wants: Label


def _compared(request: str, closest: int, request_is: str, wants: str) -> Example:
    earlier = "Earlier 1: Reminder channel: Email\nEarlier 2: Photo size: At most 5 MB"
    reply = {"closest": closest, "request_is": request_is, "wants": wants}
    return f"{earlier}\nRequest: {request}", reply


class ShortPrecedents(ShortForm[ComparePrecedents, Compared, Bearing]):
    instructions = (
        "Find the earlier decision closest to the request. Say how the request stands to it, and "
        "what the request wants."
    )
    short_type = Compared
    examples = (
        _compared("Add a second email reminder.", 1, "in line", "A second email reminder"),
        _compared("Allow photos of 20 MB.", 2, "against it", "Photos of 20 MB"),
        _compared("Rename the Basket button.", 1, "unrelated", "Rename the Basket button"),
    )

    def prompt(self) -> str:
        listed = ((f"Earlier {place}", text) for place, (_, text) in self._earlier().items())
        return f"{labelled(*listed)}\n{about(self.analysis.briefing)}"

    def narrow(self, fields: dict[str, Any]) -> None:
        fields["closest"]["enum"] = list(self._earlier())

    def full(self, short: Compared) -> Bearing:
        name, earlier = self._earlier().get(short.closest, ("", ""))
        said = "\n".join(
            self.analysis.briefing.only("request", "corrections", "decided").sections.values()
        )
        if not likeness(earlier, said):
            return Bearing(relied_on=(), contradictions=())
        contradicted = short.request_is == "against it" and _borne_out(short.wants, said)
        return Bearing(
            relied_on=(name,) if short.request_is == "in line" else (),
            contradictions=(Contradiction(earlier=name, instead=short.wants),)
            if contradicted
            else (),
        )

    def _earlier(self) -> dict[int, tuple[str, str]]:
        """The name and wording of the first few, by their number in the prompt."""
        entries = self.analysis.briefing.sections.get("earlier_decisions", "").splitlines()
        found = {}
        for place, name in enumerate(self.analysis.names[:MOST_PRECEDENTS], 1):
            entry = next((entry for entry in entries if entry.startswith(name)), name)
            found[place] = name, clip(entry.removeprefix(name), SECTION_CHARS)
        return found
