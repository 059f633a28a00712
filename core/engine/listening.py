"""When talk is read: at once if somebody waits for it, and otherwise in batches."""

from collections.abc import Iterable
from itertools import takewhile

from core.analyses.looking import inquire
from core.analyses.prose import ReadProse
from core.analyses.recap import Recap
from core.base.people import Person, Utterance
from core.base.words import clip, word_count
from core.parsing.talk import is_courtesy
from core.rounds import proposals
from core.rounds.standing import in_play
from core.state.effects import About, Begin, Think
from core.state.events import Said
from core.state.session import Session
from core.state.talk import Proposal

RECENT, RECENT_CHARS = 30, 1_000
BATCH, EACH_IN_A_BATCH = 30, 10
PAUSES = (20, 40, 80, 120)
"""Seconds between batches. They grow for as long as the talk holds nothing for the bot."""
AFTERWORD_SECONDS = 900
"""For how long after the last question has closed a finished thread is still listened to."""


def utterance(session: Session, said: Said) -> Utterance:
    proposal = session.talk.proposals.get(said.person.id, Proposal())
    return Utterance(
        person=said.person,
        text=said.text,
        at=said.at,
        message=said.message,
        numbers=tuple(asked.number for asked in in_play(session)),
        asked="" if proposal.passed_on else proposal.card,
        mentions=said.mentions,
        guest=said.guest,
        form=bool(said.card),
    )


def remember(session: Session, said: Utterance) -> None:
    recent = session.talk.recent
    recent.append(Utterance(**dict(said) | {"text": clip(said.text, RECENT_CHARS), "mentions": ()}))
    del recent[:-RECENT]


def remember_reply(session: Session, text: str, to: Utterance) -> None:
    """So that "and where is that?" can follow. It may repeat what a guest wrote."""
    bot = Person(id="", name="Clarify (you)")
    remember(session, Utterance(person=bot, text=text, at=to.at + 1e-3, guest=to.guest))


def read_now(session: Session, said: Utterance) -> bool:
    """False for somebody who is past their allowance."""
    if served := session.serve(said.person):
        session.talk.waiting.append(said)
    return served


def is_worth_reading(session: Session, said: Utterance) -> bool:
    if session.status != "finished":
        return session.status in ("active", "paused")
    if said.person.id in session.talk.proposals:
        return True
    closed_at = max((asked.closed_at for asked in session.asked.values()), default=0)
    is_thanks = is_courtesy(said.text) and word_count(said.text) < 5
    return said.at < closed_at + AFTERWORD_SECONDS and not is_thanks


def overhear(session: Session, said: Utterance) -> None:
    unread = session.talk.unread
    theirs = [each for each in unread if each.person.id == said.person.id]
    if len(theirs) >= EACH_IN_A_BATCH:
        unread.remove(theirs[0])
    unread.append(said.but(text=clip(said.text, RECENT_CHARS), mentions=()))
    del unread[: -2 * BATCH]
    if session.talk.is_summing_up and said.person.id == session.decider:
        # It may be the go-ahead that the team is waiting for.
        session.talk.due = 0


def put_back(session: Session, call: Think) -> None:
    """Nobody waits for a batch, so its failure is not announced: it gets one more try."""
    again = (said.but(put_back=True) for said in call.about.talk if not said.put_back)
    session.talk.unread[:0] = again


def poll(session: Session) -> None:
    """Drop what has lapsed, and read what is due."""
    talk = session.talk
    for person in list(talk.proposals):
        if proposals.has_lapsed(session, person):
            proposals.drop(session, person)
    if session.status != "closed":
        _read_a_batch(session)
        _read_waiting(session)
    wanted = {said.message for call in session.calls().values() for said in call.about.talk}
    wanted |= {said.message for said in talk.waiting}
    wanted |= {effect.id for effect in session.outstanding() if isinstance(effect, Begin)}
    talk.requests = {key: request for key, request in talk.requests.items() if key in wanted}


def _read_a_batch(session: Session) -> None:
    talk = session.talk
    if not talk.unread:
        return
    pause = PAUSES[min(talk.idle_batches, len(PAUSES) - 1)]
    is_awaited = bool(talk.waiting) and not talk.is_summing_up
    batch = _next_batch(session)
    if not batch or any(call.about.batch for call in session.calls().values()):
        talk.due = talk.due if talk.due > session.now else session.now + pause
    elif (
        session.now >= talk.due or is_awaited or len(talk.unread) >= BATCH or not session.unfinished
    ):
        del talk.unread[: len(batch)]
        talk.due = session.now + pause
        about = About(numbers=_asked_then(session, batch), talk=batch, batch=True, guest=True)
        session.think(Recap if talk.is_summing_up else ReadProse, about, by=batch[-1].person.id)


def _next_batch(session: Session) -> tuple[Utterance, ...]:
    """ "No, wait" must not be read before what it takes back."""
    talk = session.talk
    running = [said for about in session.being_read() for said in about.talk]

    def is_next(said: Utterance) -> bool:
        ahead = (*talk.waiting, *(it for it in running if it.person.id == said.person.id))
        return talk.is_summing_up or not any(other.at < said.at for other in ahead)

    return tuple(takewhile(is_next, talk.unread[:BATCH]))


def _read_waiting(session: Session) -> None:
    """After the talk before it, or the reply would miss a vote that everybody has just seen."""
    talk = session.talk
    if not talk.waiting:
        return
    running = session.being_read()
    unread = talk.unread * any(about.batch for about in running)
    ahead = (*(said for about in running for said in about.talk), *unread, *talk.waiting)
    for said in list(talk.waiting):
        if talk.is_summing_up or not any(_comes_first(other, said) for other in ahead):
            talk.waiting.remove(said)
            # `guest` keeps the code out, which only a member's question has any use for.
            no_code = said.guest or not said.addressed
            about = About(numbers=said.numbers, talk=(said,), guest=no_code)
            inquire(session, ReadProse, about, by=said.person.id)


def _comes_first(other: Utterance, said: Utterance) -> bool:
    """Nobody waits for a colleague's look into the code, nor one answer for another."""
    is_apart = other.addressed or (other.expected and not said.addressed)
    return other.at < said.at and (other.person.id == said.person.id or not is_apart)


def _asked_then(session: Session, batch: Iterable[Utterance]) -> tuple[int, ...]:
    then = sorted({number for said in batch for number in said.numbers})
    return tuple(number for number in then if session.asked[number].live)
