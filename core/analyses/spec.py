"""The last call of a session: what to build, written from all that was said."""

import re
from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing, fit
from core.analyses.in_force import in_force, revisions
from core.analyses.looking import Known, verified
from core.analyses.situation import wording_of
from core.analyses.written import Sentence, SideEffect, Written
from core.base.words import content_words, is_quoted, normalise
from core.state.artifact import CodeFact, Decision, Spec, Statement
from core.state.effects import About
from core.state.session import Session

DECIDED_CHARS = 40_000
"""Room for every answer whole: half of one can say the opposite."""
TELLING_WORDS = 3
"""With fewer words of its own, an option turns up in other sentences by chance."""
_FIGURE = re.compile(r"(?<![a-z\d_.])\d+(?:\.\d+)?")
_SPELT = "zero one two three four five six seven eight nine ten eleven twelve"
_TALK = ("conversation", "discussion")


class WriteSpec(Analysis[Written]):
    name = "spec"
    reply_type = Written
    instructions = """
    The questions are over. Write the spec from which a stranger or a coding agent, who sees nothing
    else, builds the right thing. People wait while you write: say each thing once, in few words.

    requirements: one testable MUST or MUST NOT sentence each, in the order in which the thing is
    used. Each stands alone: it names who or what acts, when, and the exact names, values, units
    and messages; never "as decided", "that option" or "appropriate". Together they cover every
    part of the request, even parts that no question touched, every ticked item, every decision
    and every constraint but the stack. Where statements clash, corrections and decisions prevail.
    An answer in people's own words is the best material that you have. Keep every fact, condition,
    name and figure in it, spelt as they did, even what goes beyond the question; resolve "that" or
    "the first" from the options offered, and add nothing from options that it does not mention.
    An option that was not chosen is never a requirement, nor is its opposite. An unticked item is
    out of scope if it is a feature that a builder might add; otherwise leave it out. Unless
    somebody spoke against it, say "(not ticked)" after it.
    A decision that is `revised by` another holds only as far as that one lets it. Where a
    correction overrides a decision, cite both ids. An answer that settles nothing ("TBD") goes in
    `open`, with its id.
    failures: go through each input that can be bad or missing, each thing relied on that can fail,
    and work that stops half way. For those that matter and that no requirement has, one sentence
    each: what fails, what the caller or user then gets (which error, message or status), and what
    is kept, undone or tried again. Where the code handles such a failure today, follow it.
    edge_cases: any other awkward case and its outcome in one sentence, if no requirement has it.
    side_effects: what works today and, built as specified, would break or give another result
    without that being the aim: for existing callers, stored data, output or other features. At
    most three, each following from a requirement and from what you have seen. Usually none.
    Where a guarantee can race with other work, say how strict it is. If the decisions could all be
    met and leave the problem that the request names unsolved, ask about that in `open`.
    out_of_scope: what is not to be built, a few words each.

    In `by`, give what a sentence rests on: request (with its files and corrections), discussion,
    research, parts, an id such as D-001 or C-1, or an earlier decision's full name. For how the
    code works today, quote the line in `shown_in`. A source must say all of the sentence. What
    nobody said goes in a plain sentence of its own, with no MUST and no source, and is shown as
    an assumption. Assume only what the builder cannot start without, at most six
    things and three failures, such as a name, a default or what was left with no preference: choose
    the plainest concrete answer. Hold each assumption against every decision, and drop it if it
    narrows one or makes an exception to it. "Only", "exactly" and "no other" settle the remaining
    cases too: nothing is done for those, even if the code does something today. Never assume an
    option that was offered and that their answer did not take up.

    acceptance: two to five scenarios with concrete values, for the main path and the rules that are
    easiest to get wrong. They test only what has a source. Leave out the words Given, When, Then.
    files, if asked for: the files to change or add, tests included, and the code to reuse. Name
    only code that you have seen. For a change, say what existing callers and stored data keep.
    If there is a <previous_spec>, keep word for word each sentence that still holds. What the
    decider has <struck> stays out, wherever else you find it.
    """

    briefing: Briefing
    decided: tuple[Decision, ...] = ()
    suggested: dict[str, str] = Field(default_factory=dict)
    """By decision, what its question recommended. People's own words may refer to it."""
    revised_by: dict[str, str] = Field(default_factory=dict)
    parts: tuple[str, ...] = ()
    """An interview's components, which people have confirmed."""
    constraints: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    unresolved: tuple[str, ...] = ()
    struck: tuple[str, ...] = ()
    known: tuple[CodeFact, ...] = ()
    previous: Spec | None = None

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        progress, briefing = session.progress, Briefing.of(session)
        told = {*(known.value for known in briefing.constraints), *briefing.requirements}
        components = progress.interview.components if progress.interview else ()
        return cls(
            briefing=briefing,
            decided=in_force(progress),
            revised_by=dict(revisions(progress)),
            parts=tuple(
                it.name + " (deferred, so out of scope)" * it.deferred for it in components
            ),
            suggested={
                asked.decision: asked.question.labels(asked.question.recommended)
                for asked in session.asked.values()
            },
            constraints=tuple(
                f"{known.type}: {known.value}" if known.value in told else ""
                for known in progress.constraints
            ),
            assumptions=tuple(progress.assumptions),
            unresolved=tuple(progress.unresolved),
            struck=tuple(
                wording_of(it.entry) for it in session.talk.points if it.state == "struck"
            ),
            known=tuple(progress.code_facts),
            previous=session.artifact and session.artifact.data.spec,
        )

    def prompt(self) -> str:
        tags = (tag for tag in self.briefing.tags if tag not in ("constraints", "decided"))
        earlier = self.previous.statements if self.previous else ()
        return self.briefing.only(*tags).text(
            parts="\n".join(self.parts),
            constraints="\n".join(f"{name} {text}" for name, text in self._constraints.items()),
            decided=fit(map(self._decision, self.decided), DECIDED_CHARS),
            no_preference="\n".join(self.briefing.no_preference),
            unresolved="\n".join(f"{n}. {text}" for n, text in enumerate(self.unresolved, 1)),
            struck="\n".join(self.struck),
            known="\n".join(f"{fact.place} {fact.text}" for fact in self.known),
            assumptions="\n".join(f"{n}. {text}" for n, text in enumerate(self.assumptions, 1)),
            previous_spec="\n".join(statement.text for statement in earlier),
        )

    def unwanted(self) -> set[str]:
        has_code = bool(self.briefing.paths or self.briefing.project.tree)
        talk = (*self.briefing.conversation, *self.briefing.discussion)
        needed = {
            "files": has_code,
            "side_effects": has_code,
            "shown_in": bool(self.briefing.project.excerpts),
            "replaced": bool(self.assumptions),
            "settled": bool(self.unresolved),
            "decisions": bool(self.decided),
            "meaning": any(made.in_own_words for made in self.decided),
            "quotes": len({said.person for said in talk if said.person}) > 1,
            "why": any(made.reasoning_by == "nobody" for made in self.decided),
        }
        return {name for name, wanted in needed.items() if not wanted}

    def problems(self, reply: Written) -> list[Problem]:
        found = [
            Problem("uncovered", f"No sentence has {made.id} in `by`, with all of its figures.")
            for made in self.uncovered(reply)
        ]
        found += [
            Problem("revived", f"This assumes “{option}”, which people passed over: {each.text}")
            for each in (*reply.requirements, *reply.failures, *reply.edge_cases)
            if (option := self._revived(each))
        ]
        settled = (*reply.coverage.clear, *reply.coverage.not_applicable)
        if not (reply.failures or "failures" in settled):
            found.append(Problem("no_failures", "Say in `failures` what happens when it fails."))
        if not (reply.title.strip() and reply.requirements):
            found.append(Problem("empty", "Give a title and at least one requirement."))
        return found

    def salvage(self, reply: Written) -> Written | None:
        """What the model keeps leaving out stands in people's own words."""

        def kept(sentences: Iterable[Sentence]) -> tuple[Sentence, ...]:
            return tuple(each for each in sentences if not self._revived(each))

        missing = self.uncovered(reply)
        added = (Sentence(text=f"{made.area}: {made.choice}", by=(made.id,)) for made in missing)
        mended = reply.but(
            requirements=(*kept(reply.requirements), *added),
            failures=kept(reply.failures),
            edge_cases=kept(reply.edge_cases),
        )
        return mended if reply.requirements else None

    def checked(self, sentence: Sentence) -> Statement:
        """Only sources that exist. With none that a person or the code stands behind, or with a
        figure that nobody gave, it is an assumption."""
        sources = self._sources(sentence)
        unconfirmed = {made.id for made in self.decided if made.source != "user"}
        invented = figures(sentence.text) - self._figures_said(sources)
        assumed = bool(invented) or set(sources) <= unconfirmed
        return Statement(text=sentence.text.strip(), sources=sources, assumed=assumed)

    def accepted(self, effect: SideEffect) -> Sentence | None:
        """With the source in which people accept it. None if nobody used those words."""
        said = {
            "request": self.briefing.shown(("request", "corrections")),
            "discussion": self.briefing.shown(_TALK),
            **self._constraints,
            **{
                made.id: " ".join((made.question, made.choice, *(v.reason for v in made.votes)))
                for made in self.decided
                if made.source == "user"
            },
        }
        by = tuple(source for source, text in said.items() if is_quoted(effect.accepted, text))
        return Sentence(text=effect.text, by=by) if by else None

    def uncovered(self, reply: Written) -> list[Decision]:
        """The decisions that nothing names, or whose figures are lost."""
        overrides = {n for n, text in self._constraints.items() if text.startswith("user-override")}
        texts, excused = dict[str, str](), set(self.revised_by)
        for statement in map(self.checked, reply.sentences):
            for source in statement.sources:
                texts[source] = f"{texts.get(source, '')} {statement.text}"
            if overrides.intersection(statement.sources):
                excused.update(statement.sources)
        left_open = " ".join(reply.open)
        return [
            made
            for made in self.decided
            if not (made.id in excused or (made.in_own_words and made.id in left_open))
            if made.id not in texts or figures(made.choice) - figures(texts[made.id], spelt=True)
        ]

    def _revived(self, sentence: Sentence) -> str:
        """The option that people passed over, if the sentence brings it back with no source."""
        if self._sources(sentence):
            return ""
        words = set(content_words(sentence.text))
        for made in self.decided:
            taken = set(content_words(f"{made.question} {made.choice}"))
            for option in made.options:
                own = set(content_words(option.label)) - taken
                if len(own) >= TELLING_WORDS and own <= words:
                    return option.label
        return ""

    @property
    def _constraints(self) -> dict[str, str]:
        return {f"C-{n}": text for n, text in enumerate(self.constraints, 1) if text}

    def _sources(self, sentence: Sentence) -> tuple[str, ...]:
        lines = (Known(text="", path=each.path, quote=each.quote) for each in sentence.shown_in)
        places = (fact.place for fact in verified(lines, self.briefing.project))
        found = (*map(self._source, sentence.by), *places)
        return tuple(dict.fromkeys(filter(None, found)))

    def _source(self, cited: str) -> str:
        briefing, cited = self.briefing, cited.strip()
        if cited.lower() == "parts":
            return "discussion" if self.parts else ""
        if cited.lower() in _TALK:
            return "discussion" if briefing.shown(_TALK).strip() else ""
        if cited.lower() in ("request", "corrections", *briefing.documents):
            return "request"
        named = (
            *(made.id for made in self.decided),
            *self._constraints,
            *(old.name for old in briefing.earlier),
            *(fact.place for fact in self.known),
            *(("research",) if briefing.themes else ()),
        )
        return cited if cited in named else ""

    def _figures_said(self, sources: tuple[str, ...]) -> set[str]:
        briefing = self.briefing
        tags = ["request", "corrections", "earlier_decisions", "research", *_TALK]
        if any(":" in source for source in sources):
            tags += ("project", "code")
        said = (
            briefing.shown(tags),
            *self.constraints,
            *(fact.text for fact in self.known),
            *(f"{made.question} {made.choice}" for made in self.decided),
            *(vote.reason for made in self.decided for vote in made.votes),
            *(
                option.label
                for made in self.decided
                if made.in_own_words
                for option in made.options
            ),
        )
        return figures("\n".join(said), spelt=True)

    def _decision(self, made: Decision) -> str:
        # Who decided and by what rule are left out, so that a guess gives the same prompt.
        return " ".join(self._parts(made))

    def _parts(self, made: Decision) -> Iterator[str]:
        yield f"{made.id} [{made.area}] {made.question}"
        if made.in_own_words:
            yield f"In their own words: “{made.choice}”"
            if offered := " / ".join(option.label for option in made.options):
                yield f"(offered: {offered}; suggested: {self.suggested.get(made.id) or 'none'})"
        else:
            others = " / ".join(made.rejected)
            yield f"Chosen: {made.choice}" + (f" (not chosen: {others})" if others else "")
        if made.reasoning_by == "people":
            yield f"(because: {made.reasoning})"
        elif made.reasoning_by == "nobody":
            yield "(no reason)"
        if made.id in self.revised_by:
            yield f"(revised by {self.revised_by[made.id]})"


def figures(text: str, *, spelt: bool = False) -> set[str]:
    """The numbers in digits; if `spelt`, also the small ones in English or Chinese words."""
    text = re.sub(r"(?<=\d),(?=\d{3})|\b[dc]-\d+", "", normalise(text))
    found = {f"{float(number):.12g}" for number in _FIGURE.findall(text)} - {"0"}
    if spelt:
        words = set(re.findall(r"[a-z]+|.", text.replace("两", "二")))
        for names in (_SPELT.split(), "零一二三四五六七八九十"):
            found |= {str(number) for number, name in enumerate(names) if name in words}
    return found
