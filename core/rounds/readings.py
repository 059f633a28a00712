"""From a model's reading of a message to a ballot that holds only what its writer wrote."""

from core.analyses.reading import ReadAnswer
from core.analyses.situation import in_full, is_verbatim
from core.analyses.spec import figures
from core.analyses.write_ins import LABEL_CHARS, lost_figures
from core.base.people import Utterance
from core.base.words import clip
from core.locales import _
from core.rounds.afterwards import LATE_CHARS
from core.rounds.standing import is_blind
from core.state.questions import Asked, Ballot
from core.state.session import Session


def ballot_in(session: Session, asked: Asked, said: Utterance, answer: ReadAnswer) -> Ballot:
    person, question = said.person.id, asked.question
    reason = answer.reason * is_verbatim(answer.reason, said.text)
    ballot = Ballot(
        person=person,
        at=said.at,
        message=said.message,
        from_prose=True,
        picks=tuple(sorted(set(answer.letters))),
        words=clip(in_full(answer.quote or said.text, said.text, also=reason), LATE_CHARS),
    )
    if answer.unsure and not answer.letters:
        return ballot.but(unsure=True)
    if question.max_picks > 1:
        ballot = _with_the_rest(asked, ballot, answer)
        new = answer.own_words * (question.takes_text and is_verbatim(answer.own_words, said.text))
        ballot = ballot.but(text=_own_items(asked, ballot, answer, new))
        if not (ballot.chooses or answer.backs) and answer.against and question.takes_text:
            # No ticks at all would pass for no answer.
            ballot = ballot.but(text=ballot.words, spoke_of=None)
        # It may be about one item alone, so it keeps the words that say which.
        reason = ballot.words if reason and is_verbatim(reason, ballot.words) else reason
    elif answer.own_words and not answer.backs and (answer.amends or not answer.letters):
        ballot = ballot.but(picks=(), text=_own_answer(session, asked, said, answer))
        ballot = ballot.but(as_written="" if is_verbatim(ballot.text, said.text) else ballot.words)
    elif is_verbatim(answer.own_words, said.text) and not answer.backs:
        # A condition on the option stays beside their vote.
        both = in_full(answer.own_words, said.text, also=reason)
        reason = both if not reason or is_verbatim(reason, both) else clip(said.text, LATE_CHARS)
    if reason and not is_verbatim(reason, ballot.text):
        # "They end up in crash reports" is no reason for a vault without its "not env vars".
        passage = ballot.words * is_verbatim(reason, ballot.words)
        return ballot.but(reason=in_full(reason, said.text), passage=passage)
    if (before := asked.overheard.get(person)) and ballot.picks and before.picks == ballot.picks:
        return ballot.but(reason=before.reason, passage=before.passage)
    return ballot


def idea_backed(session: Session, said: Utterance, answer: ReadAnswer) -> Ballot | None:
    """None unless somebody else has put it forward in those words."""
    for earlier in session.talk.recent:
        author = earlier.person.id
        is_another = author != said.person.id and author in session.people
        if is_another and earlier.at <= said.at and is_verbatim(answer.backs, earlier.text):
            idea = Ballot(person=author, at=earlier.at, message=earlier.message, text=answer.backs)
            return idea.but(as_written=in_full(answer.backs, earlier.text))
    return None


def label_for(asked: Asked, answer: ReadAnswer) -> str:
    """In "2 is harsh, make it 3" the 2 is an option's, and the new one may do without it."""
    label, question = answer.label.strip(), asked.question
    lost = set(lost_figures(asked.number, question, answer.backs, label))
    if figures(label) & figures(answer.backs):
        lost -= figures(question.labels(tuple(question.letters)), spelt=True)
    return label if not lost and 0 < len(label) <= LABEL_CHARS else answer.backs


def _own_answer(session: Session, asked: Asked, said: Utterance, answer: ReadAnswer) -> str:
    is_part = is_verbatim(answer.own_words, said.text) and len(said.numbers) > 1
    words = answer.own_words if is_part else said.text
    # Unconfirmed words that may not be quoted are a guest's.
    ballots = (*(it for it in asked.overheard.values() if it.words and it.chooses), *asked.choices)
    visible = (it for it in ballots if it.person == said.person.id or not is_blind(session))
    before = next((it for it in visible if session.people[it.person] == answer.amends), None)
    if before is None:
        return words
    # "Make it 2500 for engineers" leaves the rest of what was said standing.
    return _("{earlier} (changed later: {words})", earlier=asked.wording_of(before), words=words)


def _so_far(asked: Asked, person: str) -> Ballot | None:
    ballots = (asked.overheard.get(person), asked.ballots.get(person))
    return next((ballot for ballot in ballots if ballot and ballot.chooses), None)


def _with_the_rest(asked: Asked, ballot: Ballot, answer: ReadAnswer) -> Ballot:
    """Where several may be picked, a message changes only the options that it speaks of."""
    if answer.rest == "drop":
        return ballot
    question, before = asked.question, _so_far(asked, ballot.person)
    suggested = set(
        question.recommended if question.shape == "ticks" or answer.rest == "keep" else ()
    )
    given_up = {answer.withdraws} & set(question.letters)
    kept = set(before.picks) - (given_up - suggested) if before else suggested
    picks = (kept - set(answer.against)) | set(answer.letters)
    if len(picks) > question.max_picks:
        return ballot
    earlier = before.spoke_of if before else ()
    if question.shape != "ticks" or answer.rest == "keep" or earlier is None:
        return ballot.but(picks=tuple(sorted(picks)))
    spoke_of = (set(earlier) - given_up) | {*answer.letters, *answer.against}
    return ballot.but(picks=tuple(sorted(picks)), spoke_of=tuple(sorted(spoke_of)))


def _own_items(asked: Asked, ballot: Ballot, answer: ReadAnswer, new: str) -> str:
    """What they added to a list in their own words stays until they withdraw it."""
    before, gone = _so_far(asked, ballot.person), answer.withdraws * (len(answer.withdraws) > 1)
    earlier = before.text.split("; ") if before and answer.rest != "drop" else []
    kept = [item for item in earlier if not (is_verbatim(gone, item) or is_verbatim(item, gone))]
    is_new = not any(is_verbatim(new, item) for item in kept)
    return "; ".join(filter(None, (*kept, new * is_new)))
