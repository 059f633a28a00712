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
from core.state.questions import Asked
from core.state.session import Session

BUDGET = 10_000
MESSAGE_CHARS = 1_000
VOTES_LISTED = 30
QUOTE_CHARS = 400
_SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=[\n。！？])")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def one_line(text: str) -> str:
    """So that no message can pass for the start of somebody else's."""
    return " ".join(text.split())


def is_verbatim(quote: str, text: str) -> bool:
    """Whether the text has these very words in one piece. Signs count: "+1" is not "-1"."""
    plain, whole = (normalise(each).translate(_QUOTES) for each in (quote, text))
    return bool(plain) and plain in whole


def in_full(quote: str, text: str) -> str:
    """The sentences that it stands in: cut from its "but" or its "legal says", it would mislead."""
    sentences = _SENTENCE_END.split(text[: 4 * MESSAGE_CHARS])
    for end in (0, -1):
        while is_verbatim(quote, "".join(sentences[:-1] if end else sentences[1:])):
            del sentences[end]
    whole = one_line("".join(sentences))
    return whole if len(whole) <= QUOTE_CHARS and is_verbatim(quote, whole) else quote


def transcript(session: Session, to_read: tuple[Utterance, ...], *, guests: bool) -> str:
    """The thread up to the last message to read. Only those to read have a number."""
    numbers = {(said.person.id, said.at): index for index, said in enumerate(to_read, 1)}
    before = (
        said
        for said in session.talk.recent
        if said.at < to_read[-1].at and (said.person.id, said.at) not in numbers
        if guests or not said.guest
    )
    lines = (
        f"[{numbers.get((said.person.id, said.at), '-')}] {said.person.name}: "
        + clip(one_line(said.text), MESSAGE_CHARS)
        for said in sorted((*before, *to_read), key=lambda said: said.at)
    )
    return "\n".join(lines)


def stakes(session: Session, numbers: Iterable[int], people: set[str]) -> str:
    """Who proposed which option, for "what she said", and what these people have ticked."""
    lines = [f"The decider is {session.people[session.decider]}."]
    for asked in () if session.options.blind else (session.asked[number] for number in numbers):
        question = asked.question
        lines += [
            f"{asked.number}{letter} was proposed by {session.people[option.author]}"
            for letter, option in zip(question.letters, question.options, strict=True)
            if option.author
        ]
        lines += [
            f"{session.people[who]} has chosen {asked.number}{''.join(ballot.picks)}"
            + f", and in their own words: {one_line(ballot.text)}" * bool(ballot.text)
            for who, ballot in sorted((asked.ballots | asked.overheard).items())
            if who in people and ballot.picks and question.max_picks > 1
        ]
    return "\n".join(lines)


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
    points = (
        f"P{number} ({point.state}): {wording_of(point.entry)}"
        for number, point in enumerate(session.talk.points, 1)
        if point.state != "replaced"
    )
    entries = (
        *(_decision(made, named=not session.options.blind) for made in progress.decisions),
        *points,
        *(f"Assumed by the model: {text}" for text in progress.assumptions),
        *(f"Unresolved: {text}" for text in (*progress.unresolved, *progress.spec_open)),
        *(
            f"The spec, {it.id}{' (assumed by the model)' * it.assumed}: {it.text}"
            for it in (progress.spec.statements if progress.spec else ())
        ),
    )
    return fit(entries, 2 * BUDGET)


def wording_of(entry: Decision | Constraint) -> str:
    return entry.choice if isinstance(entry, Decision) else entry.value


def _standing(session: Session) -> Iterator[str]:
    people, zone = session.people, session.options.time_zone
    yield f"The session is {session.status}. Its decider is {people[session.decider]}."
    if session.participants:
        yield "Asked to vote: " + ", ".join(people[each] for each in session.participants)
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
        yield f"  {session.people[ballot.person]}: {one_line(asked.wording_of(ballot))}{reason}"
    for said in list(asked.overheard.values())[:VOTES_LISTED]:
        name = session.people[said.person]
        yield f"  Not counted until {name} confirms it: {question.labels(said.picks) or said.words}"


def _decision(made: Decision, *, named: bool) -> str:
    who = made.decided_by if made.source == "user" else "the model, and confirmed by nobody"
    whose = "The model's reason" if made.reasoning_by == "model" else "Recorded reasoning"
    people = "; ".join(islice(stances(made), VOTES_LISTED)) if named else ""
    return one_line(
        f"{made.id} [{made.area}] {made.choice}. Decided by {who} (rule: {made.rule}). "
        f"{whose}: {reason(made) if named else made.reasoning} {people}"
    )
