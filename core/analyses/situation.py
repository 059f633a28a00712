"""The thread, the tally and the record in words, for a model that is asked about them."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from core.analyses.briefing import fit
from core.analyses.followups import described
from core.artifacts.labels import reason
from core.artifacts.stances import stances
from core.base.people import Utterance
from core.base.words import clip, normalise
from core.cards.parts import moment
from core.state.artifact import Constraint, Decision
from core.state.questions import Asked, Ballot
from core.state.session import Session

BUDGET = 10_000
MESSAGE_CHARS = 1_000
VOTES_LISTED = 30
QUOTE_CHARS, MOST_SENTENCES = 400, 50
_POINT_STATES = {
    "shown": "it holds unless the decider strikes it",
    "to confirm": "still to confirm, by the decider",
}
_SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=[\n。！？])")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def one_line(text: str) -> str:
    """So that no message can pass for the start of somebody else's."""
    return " ".join(text.split())


def is_verbatim(quote: str, text: str) -> bool:
    """Whether the text has these very words in one piece. Signs count: "+1" is not "-1"."""
    plain, whole = (normalise(each).translate(_QUOTES) for each in (quote, text))
    return bool(plain) and plain in whole


def in_full(quote: str, text: str, *, also: str = "") -> str:
    """The sentences that it stands in: cut from its "but" or its "legal says", it would mislead."""

    def holds(sentences: list[str]) -> bool:
        return all(is_verbatim(part, "".join(sentences)) for part in (quote, also or quote))

    sentences = _SENTENCE_END.split(text[: 4 * MESSAGE_CHARS], maxsplit=MOST_SENTENCES)
    for end in (0, -1):
        while holds(sentences[:-1] if end else sentences[1:]):
            del sentences[end]
    whole = one_line("".join(sentences))
    return whole if len(whole) <= QUOTE_CHARS and holds(sentences) else quote


def leading_up_to(
    session: Session, to_read: tuple[Utterance, ...], *, guests: bool
) -> tuple[Utterance, ...]:
    numbered = {(said.person.id, said.at) for said in to_read}
    return tuple(
        said
        for said in session.talk.recent
        if said.at < to_read[-1].at and (said.person.id, said.at) not in numbered
        if guests or not said.guest
    )


def transcript(earlier: tuple[Utterance, ...], to_read: tuple[Utterance, ...]) -> str:
    """Only the messages to read have a number."""
    marked = (*(("-", said) for said in earlier), *enumerate(to_read, 1))
    return "\n".join(
        f"[{mark}] {said.person.name}: {clip(one_line(said.text), MESSAGE_CHARS)}"
        for mark, said in sorted(marked, key=lambda each: each[1].at)
    )


def stakes(session: Session, numbers: Iterable[int]) -> str:
    """Who proposed and who chose which option, for "what she said"."""
    lines = [f"The decider is {session.people[session.decider]}."]
    for asked in () if session.options.blind else (session.asked[number] for number in numbers):
        question = asked.question
        lines += [
            f"{asked.number}{letter} was proposed by {session.people[option.author]}"
            for letter, option in zip(question.letters, question.options, strict=True)
            if option.author
        ]
        # Unconfirmed words that may not be quoted are a guest's.
        overheard = {who: said for who, said in asked.overheard.items() if said.words}
        latest = sorted((asked.ballots | overheard).values(), key=lambda ballot: ballot.at)
        lines += [
            f"{session.people[ballot.person]} on {asked.number}: {_letters(ballot)}"
            for ballot in latest[-VOTES_LISTED:]
            if ballot.chooses
        ]
    return fit(lines, BUDGET)


def _letters(ballot: Ballot) -> str:
    parts = (
        "".join(ballot.stated.picks),
        ballot.unticked and f"against {''.join(ballot.unticked)}",
        ballot.text and f"in their own words: {one_line(ballot.text)}",
        ballot.spoke_of is not None and "the rest count as suggested",
    )
    return "; ".join(str(part) for part in parts if part)


def loose_ends(session: Session) -> str:
    return fit(_loose_ends(session), BUDGET)


def _loose_ends(session: Session) -> Iterator[str]:
    for number, point in session.talk.current_points.items():
        state = _POINT_STATES.get(point.state, point.state)
        yield f"P{number} ({state}): {wording_of(point.entry)}"
    for text in (*session.progress.unresolved, *session.progress.spec_open):
        yield f"Unresolved: {text}"


def awaiting_a_yes(session: Session, talk: tuple[Utterance, ...]) -> str:
    """What the bot had asked these writers by the time that they wrote."""
    cards = {
        said.person.name: card
        for said in talk
        if (card := session.cards.get(said.asked)) and not card.confidential
    }
    return "\n".join(f"To {name}: {one_line(card.text)}" for name, card in cards.items())


def standing(session: Session) -> str:
    """No ballot of a blind vote is in it, so none can be given away."""
    return fit(_standing(session), BUDGET)


def record(session: Session) -> str:
    progress = session.progress
    entries = (
        *(_decision(made, named=not session.options.blind) for made in progress.decisions),
        *_loose_ends(session),
        *(f"Assumed by the model: {text}" for text in progress.assumptions),
        *(
            f"The spec, {it.id}{' (assumed by the model)' * it.assumed}: {it.text}"
            for it in (progress.spec.statements if progress.spec else ())
        ),
    )
    return fit(entries, 2 * BUDGET)


def wording_of(entry: Decision | Constraint) -> str:
    return entry.choice if isinstance(entry, Decision) else entry.value


def as_said(entry: Decision | Constraint) -> str:
    """In quotation marks only where the words are a person's own."""
    is_theirs = isinstance(entry, Constraint) and not entry.reason
    return f"“{wording_of(entry)}”" if is_theirs else wording_of(entry)


def behind(entry: Decision | Constraint) -> str:
    if isinstance(entry, Constraint):
        return entry.author
    return ", ".join(vote.person for vote in entry.support)


def _standing(session: Session) -> Iterator[str]:
    people, zone = session.people, session.options.time_zone
    yield f"The session is {session.status}. Its decider is {people[session.decider]}."
    if session.participants:
        names = ", ".join(people[each] for each in session.participants)
        yield f"A vote waits for {names}. Anybody else here may vote too, and is counted."
    if session.talk.invited:
        yield "Those who had taken a side in the thread were invited to the disputed points."
    if session.artifact:
        yield "Your summary cuts long lists short. The posted files have all that <record> has."
    if session.options.blind:
        yield "The vote is blind: you are not told how anybody voted."
    if session.artifact and session.options.destinations:
        yield "Destinations: " + ", ".join(to.name for to in session.options.destinations)
    if session.round and session.options.vote:
        yield f"The vote closes at {moment(session.round.deadline, zone).text}."
    for asked in session.asked.values():
        if asked.live and (
            asked.decision or (session.round and asked.number in session.round.numbers)
        ):
            yield from _question(session, asked)


def _question(session: Session, asked: Asked) -> Iterator[str]:
    question = asked.question
    yield described(asked.number, question)
    if question.recommended:
        yield f"  The model recommended {''.join(question.recommended)}: {question.why}"
    if asked.outcome:
        yield f"  Settled: {asked.wording_of(asked.outcome)} {asked.decision}"
        return
    if session.options.blind:
        yield f"  {len(asked.choices)} have voted."
        return
    yield f"  Open, with {len(asked.choices)} votes."
    for ballot in asked.choices[:VOTES_LISTED]:
        reason = f" (reason: {one_line(ballot.reason)})" if ballot.reason else ""
        rest = "; the rest count as suggested" * (ballot.spoke_of is not None)
        yield f"  {session.people[ballot.person]}: {one_line(asked.wish_of(ballot))}{rest}{reason}"
    for said in list(asked.overheard.values())[:VOTES_LISTED]:
        read = question.labels(said.stated.picks) or said.words
        yield f"  Not counted until {session.people[said.person]} confirms it: {read}"


def _decision(made: Decision, *, named: bool) -> str:
    who = made.decided_by if made.source == "user" else "the model, and confirmed by nobody"
    whose = "The model's reason" if made.reasoning_by == "model" else "Recorded reasoning"
    people = "; ".join(islice(stances(made), VOTES_LISTED)) if named else ""
    return one_line(
        f"{made.id} [{made.area}] {made.choice}. Decided by {who} (rule: {made.rule}). "
        f"{whose}: {reason(made) if named else made.reasoning} {people}"
    )
