"""`step`: a session and an event in, the next session and its effects out."""

from collections.abc import Iterable

from core.analyses.followups import Explain, Reword, RunOff
from core.base.words import clip
from core.cards.parts import ROOT
from core.engine import exposure, forgetting, hearing, listening, restoring, results
from core.engine import replying as replying  # It takes the model's readings.
from core.engine.overview import root_card
from core.flows import ending, points, precedents
from core.flows.modes import FLOWS
from core.flows.stages import flow_in_charge
from core.locales import language_of, speaking
from core.rounds import clock
from core.rounds.cards import show_round
from core.rounds.counting import count_if_complete
from core.rounds.record import close_if_settled
from core.state import lifecycle
from core.state.effects import Effect, Gather, Recover
from core.state.events import (
    Done,
    Event,
    Exposed,
    Failed,
    Forgotten,
    Gathered,
    Mishap,
    Recovered,
    Restored,
    Said,
    Started,
    Superseded,
    Thought,
    Tick,
    Unreachable,
)
from core.state.session import Material, Session

TITLE_CHARS = 200


def step(session: Session | None, event: Event, now: float) -> tuple[Session | None, list[Effect]]:
    """Pure: the given session is left as it was. None stands for no session."""
    return fold(session and session.model_copy(deep=True), [event], now)


def fold(
    session: Session | None, events: Iterable[Event], now: float
) -> tuple[Session | None, list[Effect]]:
    """Many steps at once, changing `session` in place and drawing its cards only at the end."""
    running = set(session.pending) if session else set()
    for event in events:
        if session is None and isinstance(event, Started):
            session = _start(event, now)
        if isinstance(event, Failed | Thought):
            # A Retry later in this batch, or a reply that no longer fits, starts it anew.
            running.discard(event.effect)
        if session and (session.status != "closed" or isinstance(event, Unreachable)):
            session.now, before = now, set(session.cards)
            with speaking(session.language):
                _apply(session, event)
                session.join_replies(before)
            with speaking(session.language):
                advance(session)
    if session is None:
        return None, []
    with speaking(session.language):
        listening.poll(session)
        ending.refresh(session)
        results.report_failures(session)
        show_round(session)
        clock.notify(session)
        session.show(root_card(session))
    session.drop_passing_cards()
    return session, [effect for effect in session.pending.values() if effect.id not in running]


def advance(session: Session) -> None:
    """Move on for as long as nothing has to be waited for."""
    while session.status == "active" and not session.is_doing(Recover):
        flow, progress = flow_in_charge(session), session.progress
        points.enter(session)
        if not progress.begun:
            progress.begun = True
            flow.begin(session)
            continue
        count_if_complete(session)
        if (answers := close_if_settled(session)) is not None:
            session.cancel(Reword, RunOff, Explain)
            for answer in answers:
                precedents.take_ruling(session, answer)
            if answers:
                flow.answered(session, answers)
            continue
        flow.poll(session)
        if progress.begun and flow is flow_in_charge(session):
            return


def _start(event: Started, now: float) -> Session:
    named = event.gather.attachments if event.gather else ()
    issues = event.gather.issues if isinstance(event.gather, Gather) else ()
    sources = ", ".join((*(file.name for file in named), *map(str, issues)))
    title = FLOWS[event.options.mode].title(event.text) or sources
    session = Session(
        id=event.session,
        place=event.place,
        thread=event.thread,
        follows=event.follows,
        direct=event.direct,
        reply_url=event.reply_url,
        request=event.text,
        title=clip(title, TITLE_CHARS),
        taken_slugs=event.taken_slugs,
        language=event.options.language or language_of(event.text),
        options=event.options,
        agent=event.agent,
        agent_question=event.question,
        started_at=now,
        now=now,
        active_at=now,
        people={person.id: person.name for person in (event.person, *event.participants)},
        starter=event.person.id,
        decider=event.person.id,
        decider_seen_at=now,
        keeper=event.person.id,
        last_actor="" if event.agent else event.person.id,
        participants=sorted({person.id for person in event.participants}),
        material=Material(
            capabilities=event.capabilities,
            glossary=event.glossary,
            earlier=event.earlier,
            guidance=event.guidance,
            attachments=len(named),
            folder=event.gather.folder if isinstance(event.gather, Gather) else "",
        ),
    )
    if event.gather:
        session.start(event.gather)
    with speaking(session.language):
        session.show(root_card(session))
    return session


def _apply(session: Session, event: Event) -> None:
    match event:
        case Said():
            hearing.hear(session, event)
        case Thought() | Gathered() | Done() | Recovered() | Failed():
            results.take(session, event)
        case Superseded():
            results.mark_superseded(session, event)
        case Forgotten():
            forgetting.drop_copies(session, event.session)
        case Exposed():
            exposure.withdraw(session)
        case Restored():
            restoring.begin(session)
        case Unreachable():
            session.unreachable = event.cause
            if ROOT not in session.receipts:
                lifecycle.change(session, "never posted")
        case Tick():
            session.last_actor = ""
            clock.tick(session)
        case Mishap():
            results.report_error(session, event)
