"""Where things stand in a thread that the team has already argued in."""

from typing import Literal, Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing, fit
from core.analyses.situation import is_verbatim, one_line, wording_of
from core.base.people import Person, Remark, Utterance
from core.base.values import Value
from core.base.words import normalise
from core.state.effects import About
from core.state.session import Session

MESSAGES, BUDGET = 200, 40_000
MOST_POINTS = 12


class Voice(Value):
    message: int
    person: str = Field(description="Who wrote that message.")
    quote: str = Field(description="The words in which they take this stance, copied exactly.")
    reason: str = Field(
        "", description="Their argument for this very stance, copied from a message of theirs."
    )
    stance: Literal["for", "against"] = "for"
    wants: str = Field(
        "",
        description="If disputed, or against and they named an alternative on this "
        "very point: what they want, in a few words.",
    )


class Position(Value):
    status: Literal["agreed", "decided", "rejected", "disputed", "open", "requirement"]
    number: int = Field(0, description="Of the shown point that it is or replaces: 2 for P2.")
    area: str = Field(description="A heading of one to three words.")
    statement: str = Field(description="One short sentence that stands alone.")
    voices: tuple[Voice, ...]


class Recapped(Value):
    points: tuple[Position, ...] = ()
    go_ahead: str = Field(
        "", description="If the decider's last message tells you to record the points: those words."
    )


class Recap(Analysis[Recapped]):
    name = "recap"
    reply_type = Recapped
    instructions = f"""
    A team is discussing a piece of work in this <thread>, and has called you in. Say where they
    stand at its end, in at most {MOST_POINTS} points, or none if they took no positions.
    - agreed: somebody proposed or announced it, at least one other person backed it, and more were
      for it than against. Keep its names and numbers. List objectors too, as against.
    - decided: the <decider> has ruled on it or told you to change it so, whatever the others think.
      The decider is for it, and the others are as they last spoke. Where they changed one detail of
      what was agreed, the rest stays an agreed point, and the detail is a point of its own. A
      decider also argues like anybody: a wish of theirs that somebody has contested is disputed.
    - rejected: an idea that was turned down, and that nobody still argues for. The statement is the
      idea; those who turned it down are against. What is only put off is not rejected: the
      statement of another kind of point says until when.
    - disputed: people still want different things. The statement is the question between them, and
      `wants` is each one's answer, in the very same words for those on the same side.
      Whoever only argues against another's answer is on no side.
    - open: raised, and neither answered nor taken up. The statement is the question, and its voice
      is whoever raised it.
    - requirement: a firm condition that one person laid down and nobody contested. Its one voice
      quotes it, with the reason if one follows. So does the statement, unless those words make no
      sense alone.
    Give each person once, by the message in which they took the stance that they now hold. A
    message speaks for its writer alone: silence, a question, a joke, "either is fine", "your call"
    or a report of what somebody else thinks is no stance, and whoever has not spoken since a point
    was changed has none on it. A statement holds only what every one of its backers has backed.
    To state a fact about a point, or to ask for an exception to it, is not to back it.
    Follow each "+1" back to the message that it answers, and leave it out if you cannot tell. These
    go on record under people's names, so when in doubt call a point open.
    If you have <shown> them points already, copy each that still holds exactly, with its voices as
    they now are, and word anew only what the later messages change: a compromise replaces the point
    that it alters, and its proposer is whoever thought of it. Leave out what was struck.
    """

    briefing: Briefing
    thread: tuple[Remark, ...]
    decider: Person
    shown: tuple[str, ...] = ()
    talk: tuple[Utterance, ...] = ()
    """What has been said since."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        briefing = Briefing.of(session).only("request", "glossary")
        material, talk = session.material, session.talk
        points = (
            f"P{number} ({point.state}): {wording_of(point.entry)}"
            for number, point in enumerate(talk.points, 1)
            if point.state != "replaced"
        )
        disputes = (f"Disputed: {dispute.question.text}" for dispute in talk.disputes)
        return cls(
            briefing=briefing,
            thread=(*material.conversation[-MESSAGES:], *material.discussion),
            decider=session.person(session.decider),
            shown=(*points, *disputes),
            talk=about.talk,
        )

    def prompt(self) -> str:
        numbered = enumerate(self.thread, 1)
        lines = (f"[{number}] {said.author}: {one_line(said.text)}" for number, said in numbered)
        return self.briefing.text(
            decider=self.decider.name, thread=fit(lines, BUDGET), shown="\n".join(self.shown)
        )

    def unwanted(self) -> set[str]:
        return set() if self.shown else {"number", "go_ahead"}

    def source_of(self, voice: Voice) -> Remark | None:
        """The message that it names, if that person really wrote those words in it."""
        said = self.thread[voice.message - 1] if 0 < voice.message <= len(self.thread) else None
        is_theirs = said and said.person and normalise(said.author) == normalise(voice.person)
        return said if said and is_theirs and is_verbatim(voice.quote, said.text) else None

    def voices(self, point: Position) -> list[tuple[Remark, Voice]]:
        """Each person's last word, in the order in which they first spoke."""
        ordered = sorted(point.voices, key=lambda voice: voice.message)
        found = ((said, voice) for voice in ordered if (said := self.source_of(voice)))
        # What was argued before anybody put a decision forward was argued for something else.
        since = ordered[0].message - 1 if ordered and point.status in ("agreed", "decided") else 0
        last = {said.person: (said, self._checked(said, voice, since)) for said, voice in found}
        return list(last.values())

    def _checked(self, said: Remark, voice: Voice, since: int) -> Voice:
        theirs = (
            other.text for other in self.thread[max(since, 0) :] if other.person == said.person
        )
        gave_it = any(is_verbatim(voice.reason, text) for text in theirs)
        return voice if gave_it else voice.but(reason="")

    def problems(self, reply: Recapped) -> list[Problem]:
        misquoted = [
            Problem("misquoted", f'{it.person} does not say "{it.quote}" in message {it.message}.')
            for point in reply.points
            for it in point.voices
            if not self.source_of(it)
        ]
        return misquoted or [
            Problem("unfounded", f'Its voices do not show that "{point.area}" is {point.status}.')
            for point in reply.points
            if not self._is_founded(point)
        ]

    def salvage(self, reply: Recapped) -> Recapped:
        """A point that has lost a voice may have lost its objector, so it is only open."""
        return reply.but(
            points=tuple(
                point
                if self._is_founded(point) and all(map(self.source_of, point.voices))
                else point.but(status="open")
                for point in reply.points
                if self.voices(point)
            )
        )

    def _is_founded(self, point: Position) -> bool:
        voices = [voice for _said, voice in self.voices(point)]
        backers = sum(voice.stance == "for" for voice in voices)
        sides = {normalise(voice.wants) for voice in voices}
        ruled = any(
            said.person == self.decider.id and voice.stance == "for"
            for said, voice in self.voices(point)
        )
        return {
            "decided": ruled,
            "agreed": backers >= 2 and 2 * backers > len(voices),
            "rejected": backers < len(voices) and 2 * backers <= len(voices),
            "disputed": len(sides) >= 2 and "" not in sides,
        }.get(point.status, bool(voices))
