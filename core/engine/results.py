"""What comes back from the workers."""

from typing import Any

from core.analyses.base import FALLBACKS, HANDLERS, analysis_of
from core.analyses.looking import look_and_ask_again, take_looked
from core.cards.parts import Button, link, spans
from core.engine import forgetting, listening, restoring
from core.engine.overview import pause_line
from core.flows import ending, opening, writing
from core.locales import _, line
from core.rounds import clock
from core.state import lifecycle
from core.state.artifact import Decision
from core.state.effects import CatchUp, Effect, HandOff, Purge, Read, Recover, Think
from core.state.events import Done, Failed, Gathered, Mishap, Recovered, Superseded, Thought
from core.state.material import Looked
from core.state.session import Failure, Session

MOST_WAITS = 10
"""Pauses in a row, after which people are asked to look into it."""


def take(session: Session, result: Thought | Gathered | Done | Recovered | Failed) -> None:
    effect = session.pending.pop(result.effect, None)
    if effect is None:
        return
    if isinstance(result, Thought):
        session.waits = 0
    match result:
        case Failed() if result.retry_in and _can_wait(session, effect):
            session.waits += session.retry_at is None
            failure = Failure(effect=effect, cause=result.cause)
            session.failures[effect.id] = failure.but(retry_at=session.now + result.retry_in)
        case Failed():
            _fail(session, effect, result.cause)
        case Gathered() if isinstance(effect, Read) and not effect.then:
            writing.take_paths(session, result.looked)
        case Gathered() if isinstance(effect, Read):
            take_looked(session, effect, result.looked)
        case Gathered():
            opening.take_gathered(session, result)
        case Recovered():
            restoring.adopt(session, result.artifact)
        case Done():
            _done(session, effect, result.detail)
        case Thought() if isinstance(effect, Think):
            _take_reply(session, effect, result.reply)


def _take_reply(session: Session, effect: Think, stored: dict[str, Any]) -> None:
    analysis = analysis_of(session, effect)
    if (reply := analysis.stored_reply(stored)) is None:
        session.start(effect)
    elif looks := analysis.looks_in(reply):
        look_and_ask_again(session, effect, looks)
    else:
        HANDLERS[analysis.name](session, analysis, reply)


def report_failures(session: Session) -> None:
    """One card for each cause."""
    unreported = {key: failure for key, failure in session.failures.items() if not failure.card}
    cards = {_news(failure): failure.card for failure in session.failures.values() if failure.card}
    for key, failure in unreported.items():
        if _news(failure) not in cards and failure.retry_at:
            cards[_news(failure)] = session.say(pause_line(session))
        elif _news(failure) not in cards:
            cards[_news(failure)] = session.say(
                spans(f"⚠ {failure.cause}"),
                line("Nothing is lost. Type `retry` to try again."),
                controls=(Button(label=_("Retry"), says="retry", primary=True),),
            )
        session.failures[key] = failure.but(card=cards[_news(failure)])


def report_error(session: Session, mishap: Mishap) -> None:
    cause = _("A fault of mine kept me from handling that.")
    if mishap.effect:
        take(session, Failed(effect=mishap.effect, cause=cause))
        return
    if mishap.timer:
        # The same timer would otherwise fire, and fail, for ever.
        lifecycle.change(session, "timer failed")
        session.active_at = session.now
    session.say(spans(f"⚠ {cause}"), line("Everything before it is saved. See `status`."))


def mark_superseded(session: Session, news: Superseded) -> None:
    old = session.progress.decision(news.decision)
    if old is None or old.superseded_by == news.successor or session.artifact is None:
        return

    def marked(decision: Decision) -> Decision:
        return decision.but(superseded_by=news.successor) if decision.id == old.id else decision

    session.progress.replace(marked(old))
    # Undoing the last round would now rewrite a decision that another session refers to.
    session.checkpoint = None
    data = session.artifact.data
    session.artifact = session.artifact.but(
        data=data.but(decisions=tuple(map(marked, data.decisions)))
    )
    session.say(
        line(
            "{id} ({area}) has been superseded by {successor}: {choice}",
            id=old.id,
            area=old.area,
            successor=link(news.successor, news.link),
            choice=news.choice,
        )
    )


def _news(failure: Failure) -> str:
    """Calls that are told to wait share a card, though their seconds differ."""
    return "" if failure.retry_at else failure.cause


def _can_wait(session: Session, effect: Effect) -> bool:
    is_needed = isinstance(effect, Think) and effect.analysis not in FALLBACKS
    joins_a_wait = session.retry_at is not None
    return is_needed and session.unfinished and (joins_a_wait or session.waits < MOST_WAITS)


def _fail(session: Session, effect: Effect, cause: str) -> None:
    if isinstance(effect, CatchUp):
        clock.put_off(session, cause)
    elif isinstance(effect, Read) and not effect.then:
        writing.take_paths(session, ())
    elif isinstance(effect, Read):
        take_looked(session, effect, (Looked(look=look, note=cause) for look in effect.looks))
    elif isinstance(effect, HandOff) and not ending.is_current(session, effect):
        session.say(spans(f"⚠ {cause}"))
    elif isinstance(effect, Think) and effect.about.batch:
        listening.put_back(session, effect)
    elif isinstance(effect, Think) and effect.analysis in FALLBACKS:
        FALLBACKS[effect.analysis](session)
    else:
        session.failures[effect.id] = Failure(effect=effect, cause=cause)


def _done(session: Session, effect: Effect, detail: str) -> None:
    if isinstance(effect, HandOff):
        session.handed_off[effect.id] = detail
        sent = line("Sent to {name}.", name=effect.issue or effect.repository or effect.destination)
        session.say(sent + spans(detail and " ", detail and link(detail, detail)))
    elif isinstance(effect, CatchUp):
        clock.pass_deadline(session)
    elif isinstance(effect, Recover):
        restoring.go_on(session)
    elif isinstance(effect, Purge):
        forgetting.finish(session)
