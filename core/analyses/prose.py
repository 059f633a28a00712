"""Listening: what messages in prose answer, require and ask of the bot."""

import re
from collections.abc import Iterator
from inspect import cleandoc
from typing import Self

from pydantic import Field

from core.analyses import situation
from core.analyses.base import Analysis, Problem
from core.analyses.briefing import BUDGETS, INPUT_BUDGET, Briefing
from core.analyses.followups import described
from core.analyses.looking import verified
from core.analyses.reading import Agreement, Backing, Claim, ReadAnswer, Reading
from core.analyses.request import ModelRequest
from core.analyses.situation import is_verbatim
from core.base.people import Utterance
from core.base.words import clip
from core.state.effects import About
from core.state.questions import Question
from core.state.session import Session

MOST_COMMANDS = 3
DECISION_ID = re.compile(r"(?<![\w/])D-\d{3}\b")
_FULL_NAME = re.compile(r"\b\w++/D-\d{3}\b")
_WORD = re.compile(r"[\w./-]++(?::\d)?")
_FILE = re.compile(r"\w\.[a-z]{1,5}\Z")

LISTENING = """
    <thread> is the talk so far, oldest first. Read only the messages that have a number, and give
    that number in `message`; those marked [-] are there to make sense of them. A message speaks
    for its own writer alone: "Bob wants b" is nobody's answer, and nor is a question, a joke, a
    condition or a case made for both sides. If a writer changes their mind, report the last view.
    "+1", "what she said", "whatever she picked" and the same idea in other words choose the option
    that they agree with: follow the thread, or <so_far>, and give that option's letter. If you
    cannot tell which message or question is meant, report nothing: a missed vote costs little and
    a wrong one a lot. Whoever does not mind, or leaves it to somebody who has yet to answer, is
    `unsure`. Use `own_words` only for an answer that no option gives, or one that changes an
    option; an idea put forward for a question ("what about ...") is its writer's answer. Whoever
    agrees with somebody else's idea that has no letter yet `backs` it. Every `quote`, `reason` and
    `own_words` is copied exactly from that one message. A `reason` argues for the answer that it
    comes with. An argument for what the writer has chosen already is that answer again, with its
    `reason`. Report an answer to an <answered> question only if the message is plainly about that.
    "The stars", "the ticked ones" and "as is" mean the suggested options. Where several may be
    picked, give only those that the message speaks of, in `letters` or `against`, and a new item in
    `own_words`. Never fill in the others: `rest` says what the writer makes of them.

    `confirms`, if asked for, are a writer's yes or no to what you <asked> them. One that may be
    meant for a colleague is none. If they correct what you asked, give the correction instead.

    `requirements` are firm conditions on the work that a writer lays down ("hard requirement: ...",
    "it must never ..."), a condition that comes with a vote ("b, as long as ..."), a detail that
    the decider adds to an answer, or an answer to what is unresolved. Preferences, ideas, mere
    facts, answers to the questions and what is noted or among the constraints already are not.
    Quote the reason if one follows, and who they have it from.

    `agreed`, if asked for, is for what two or more people have just settled between them about the
    work, on a matter that no question, decision or constraint covers, or that you are asked to put
    on record. Its voices may come from any message. Wait while they still haggle.

    `views`, if asked for, are about a decision that has an id already. The writer is `against` it
    only if they plainly object or want another answer: a question, a worry, a detail to add or a
    grumble that goes along with it is no view. They are `for` it if they come round to it or take
    its side, which praise for the whole record does not. They are `neither` if they do not mind, or
    say that the record has them on the wrong side.
"""
REPLYING = """
    You are Clarify, and the <message> is addressed to you, so it needs at least one of these:
    - `answers`, `confirms`, `requirements`, `agreed` or `views`, as above. They are acknowledged
      for you.
    - `commands`, if it asks you to do what one of these does. Write it exactly so, whoever asks:
      permissions are checked and the writer is asked to confirm, so never say that it is done.
        deadline Friday 5pm | deadline 2 days (more or less time to vote)
        skip 3 (drop a question) | close (end the vote now)
        enough (no further rounds) | wrap up (end the vote, and write the record)
        accept (take the recommendations, or record the summary that waits to be confirmed)
        ask 3 @name (leave a question to someone) | ask the team (whoever likes may vote)
        with @name @name (the vote waits for them: name each who is meant, as by "all of us")
        take back 3 (withdraw a vote that is open) | stay (keep it) | undo (reopen the last round)
        overrule 2b because their reason | overrule 2: new answer (the decider tells you to settle
        a question of a vote now; merely to say what they prefer is an answer)
        amend D-002: new answer because their reason | amend D-002 (change a decision that has an
        id; for a tick-list, give every item that is to hold, word for word, between semicolons)
        correct: what they really asked for (only if you have misread the request itself)
        strike P1 | keep P1 (a noted point) | decider @name | stop | resume | retry | status | help
        forget (delete it all) | export markdown | send DESTINATION
      Copy a reason from their own words. Asking whether or why is no request to act, and a
      question's number is not a decision's.
    - `reply`, if it asks or says anything else, also beside the above: one to three plain
      sentences, as a colleague would write them. Of this team and its work, say only what
      <standing>, <record>, <thread>, <earlier_decisions> and code that you have read show. Say what
      a decision or a noted point is about, with its id in brackets: people do not know the ids. An
      earlier decision goes by its full name. Give a person only the votes and reasons that stand
      beside their name there. A reason that nobody gave is the model's: say so. Back what you say
      of the code with `sources`, and look code up only for a question about it. If you do not know
      or cannot do it, say so plainly. Asked for your view, give it as a view. Teach no commands:
      people can ask you in their own words. Do not describe a state that the above changes, and
      make no offer: you would not hear the answer.
    - `new_request`, only if the session has finished and it asks for other work to be clarified.
      A question, thanks, or a change to this record is never that.
"""
NO_CODE = "You cannot see the project's code for this writer. If asked about it, say that."


class ReadProse(Analysis[Reading]):
    name = "prose"
    reply_type = Reading
    instructions = """
    People are talking in a thread about a request, where these <questions> are open. Report what
    they plainly answer. Thinking aloud, asking a colleague and weighing options answer nothing:
    then leave the lists empty. An option that the writer rejects, quotes from somebody else or
    goes on to correct is not chosen. Never guess an answer.
    """

    briefing: Briefing
    questions: dict[int, Question]
    answered: dict[int, Question] = Field(default_factory=dict)
    """Those of the round that have their answer, on which people may yet change their minds."""
    talk: tuple[Utterance, ...]
    earlier: tuple[Utterance, ...] = ()
    """What came before, by which it is understood."""
    batch: bool = False
    """Nobody waits for it. Otherwise `talk` is one message."""
    summing_up: bool = False
    has_offers: bool = False
    """The decider has been offered points to add to a finished record."""
    sections: dict[str, str] = Field(default_factory=dict)
    """The thread and the session's state. With none, it only finds answers."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        talk = about.talk
        if old := about.message:
            said = Utterance(person=session.person(old.person), text=old.text, at=old.at)
            talk = (said.but(message=old.message, numbers=about.numbers, expected=about.expected),)
        briefing = Briefing.of(session).only("request", "glossary", "constraints", "decided")
        with_code = talk[0].addressed and not about.guest and bool(session.material.project)
        earlier = situation.leading_up_to(session, talk, guests=not with_code)
        sections = {"so_far": situation.stakes(session, about.numbers)}
        sections["asked"] = situation.awaiting_a_yes(session, talk)
        if talk[0].addressed:
            left_out = {"decided", "discussion", *(() if with_code else ("project", "code"))}
            briefing = briefing.only(*(tag for tag in BUDGETS if tag not in left_out))
            recalled = (old for old in session.talk.recalled if old not in briefing.earlier)
            others = (old for old in recalled if not old.name.startswith(f"{session.id}/"))
            briefing = briefing.but(earlier=(*others, *briefing.earlier))
            sections["standing"] = situation.standing(session)
            sections["record"] = situation.record(session)
        else:
            sections["noted"] = situation.loose_ends(session)
        sections["thread"] = situation.transcript(earlier, talk)
        asked = [session.asked[number] for number in about.numbers]
        return cls(
            briefing=briefing,
            questions={it.number: it.question for it in asked if not it.outcome},
            answered={it.number: it.question for it in asked if it.outcome},
            talk=talk,
            earlier=earlier,
            batch=about.batch,
            summing_up=session.talk.is_summing_up,
            has_offers=session.status == "finished"
            and any(point.state == "to confirm" for point in session.talk.points),
            sections=sections,
        )

    @property
    def replies(self) -> bool:
        return "standing" in self.sections

    def prompt(self) -> str:
        message = "" if self.batch else clip(self.talk[0].text, INPUT_BUDGET)
        questions, answered = map(_listed, (self.questions, self.answered))
        return self.briefing.text(
            questions=questions, answered=answered, **self.sections, message=message
        )

    def request(self) -> ModelRequest:
        request, parts = super().request(), []
        if self.sections:
            parts.append(LISTENING)
        if self.replies:
            parts += [REPLYING, *([] if "project" in self.briefing.tags else [NO_CODE])]
        opening, _gap, rules = request.instructions.partition("\n\n")
        return request.but(instructions="\n\n".join((opening, *map(cleandoc, parts), rules)))

    def unwanted(self) -> set[str]:
        several = any(it.max_picks > 1 for it in (self.questions | self.answered).values())
        people = {said.person.id for said in (*self.earlier, *self.talk)} - {""}
        return {
            *(() if several and self.sections else ("rest", "withdraws")),
            *(() if len(people) > 1 and self.sections and not self.summing_up else ("agreed",)),
            "unclear",
            *(("explain",) if self.replies or self.batch else ()),
            *(("terms",) if self.batch else ()),
            *(() if self.replies else ("commands", "reply", "new_request")),
            *(() if "project" in self.briefing.tags else ("sources",)),
            *(() if self.sections else ("requirements", "message", "quote", "reason", "backs")),
            *(() if self.sections else ("label", "amends", "against", "drop", "final")),
            *(() if self.has_offers and self.sections and not self.replies else ("keeps",)),
            *(() if self.sections.get("asked") else ("confirms",)),
            *(() if self.sections and self.briefing.decided else ("views",)),
            *(("requirements",) if self.summing_up else ("sum_up",)),
        }

    def source_of(self, found: Claim) -> Utterance | None:
        """The message that it names, if the quotation is really there."""
        if len(self.talk) == 1 and found.message in (0, 1):
            said = self.talk[0]
            return said if not found.quote or is_verbatim(found.quote, said.text) else None
        named = self.talk[found.message - 1] if 0 < found.message <= len(self.talk) else None
        return named if named and is_verbatim(found.quote, named.text) else None

    def voices(self, agreement: Agreement) -> list[tuple[Utterance, Backing]]:
        """Each person once, with their message. Empty if any of them did not say that."""
        thread, found = (*self.earlier, *self.talk), {}
        for voice in agreement.voices:
            theirs = (
                it for it in reversed(thread) if it.person.name == voice.person and it.person.id
            )
            if not (said := next((it for it in theirs if is_verbatim(voice.quote, it.text)), None)):
                return []
            found[said.person.id] = said, voice
        return sorted(found.values(), key=lambda each: each[0].at)

    def problems(self, reply: Reading) -> list[Problem]:
        problems = [
            Problem("no_such_option", f"Question {answer.number} cannot be answered like that.")
            for answer in reply.answers
            if not self._fits(answer)
        ]
        claims: list[Claim] = [*reply.answers, *reply.confirms, *reply.requirements, *reply.views]
        problems += [
            Problem("misquoted", f'Message {found.message} does not say "{found.quote}".')
            for found in claims
            if not self.source_of(found)
        ]
        problems += [
            Problem("misquoted", f'A voice on "{agreement.area}" is not that person\'s very words.')
            for agreement in reply.agreed
            if not self.voices(agreement)
        ]
        return problems + [
            Problem("no_such_source", f"{source} is not in what you have read.")
            for source in self._unfounded(reply)
        ]

    def salvage(self, reply: Reading) -> Reading:
        if any(self._unfounded(reply)):
            reply = reply.but(reply="", sources=())
        return reply.but(
            answers=tuple(it for it in reply.answers if self._fits(it) and self.source_of(it)),
            requirements=tuple(filter(self.source_of, reply.requirements)),
            views=tuple(filter(self.source_of, reply.views)),
        )

    def _fits(self, answer: ReadAnswer) -> bool:
        question = (self.questions | self.answered).get(answer.number)
        words = answer.own_words or answer.backs
        if question is None:
            return False
        changes = answer.against or answer.withdraws or answer.rest == "keep"
        chooses = answer.letters or (words and question.takes_text)
        return (
            len(set(answer.letters)) <= question.max_picks
            and {*answer.letters, *answer.against} <= set(question.letters)
            and bool(chooses or answer.unsure or answer.drop or changes)
        )

    def _unfounded(self, reply: Reading) -> Iterator[str]:
        """The quotations, files and decisions that the reply rests on and that do not exist."""
        for claim in reply.sources if "project" in self.briefing.tags else ():
            if not any(verified([claim], self.briefing.project)):
                yield f'"{claim.quote}" in {claim.path}'
        text = reply.reply
        if named := (*DECISION_ID.findall(text), *_FULL_NAME.findall(text), *_files_in(text)):
            shown = self.prompt()
            yield from (name for name in named if name not in shown)


def _listed(questions: dict[int, Question]) -> str:
    return "\n".join(
        described(number, it) + f"\n  Suggested: {', '.join(it.recommended)}" * bool(it.recommended)
        for number, it in questions.items()
    )


def _files_in(text: str) -> Iterator[str]:
    """With a folder or a line number, since "e.g" and "Node.js" are no files."""
    for word in _WORD.findall(text):
        name, colon, _line = word.rstrip(".").partition(":")
        if (colon or "/" in name) and _FILE.search(name):
            yield name
