"""Keeping what people say their words mean."""

from collections.abc import Iterable

from core.base.words import content_words, normalise
from core.locales import line
from core.state.channel import MOST_TERMS, Term
from core.state.effects import Learn
from core.state.session import Session


def learn(session: Session, terms: Iterable[Term]) -> None:
    """Keep the terms that a person has brought up. A document alone defines nothing."""
    ballots = (ballot for asked in session.asked.values() for ballot in asked.choices)
    replies = [
        *session.progress.corrections,
        *(remark.text for remark in session.material.discussion),
        *filter(None, (ballot.text or ballot.reason for ballot in ballots)),
    ]
    said = normalise("\n".join((session.request, *replies)))
    their_words = set(content_words("\n".join(replies)))
    known = {(normalise(term.phrase), normalise(term.means)) for term in session.material.glossary}
    new = tuple(
        term
        for term in terms
        if term.phrase.strip() and normalise(term.phrase) in said
        if their_words.intersection(content_words(term.means))
        if (normalise(term.phrase), normalise(term.means)) not in known
    )[: max(0, MOST_TERMS - len(session.material.glossary))]
    if not new:
        return
    redefined = {normalise(term.phrase) for term in new}
    kept = (term for term in session.material.glossary if normalise(term.phrase) not in redefined)
    session.material.glossary = (*kept, *new)
    session.start(Learn(id=f"learn-{session.next_key()}", terms=new))
    session.notice(
        *(
            line("Noted for next time: “{phrase}” means {means}", phrase=t.phrase, means=t.means)
            for t in new
        )
    )
