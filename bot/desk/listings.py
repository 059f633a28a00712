"""The replies that need no session: help, lists and searches."""

from collections.abc import Callable, Iterable

from core.base.words import clip
from core.cards.parts import (
    ROOT,
    Button,
    Card,
    Line,
    Section,
    bold,
    link,
    note,
    section,
    spans,
)
from core.engine.overview import status_label, thread_help
from core.locales import _, line
from core.rounds.standing import names_of, waited_for
from core.state.session import Session

TITLE_CHARS = 80


def help_card() -> Card:
    examples = section(
        line("`/clarify add notifications for failed payments` asks what is really open."),
        line("`/clarify --with @ann @bob move to usage-based billing` lets them vote."),
        line("`/clarify why did we choose Postgres?` looks up what was decided."),
    )
    starting = section(
        spans(bold(_("Other ways to start"))),
        notes=(
            line("A GitHub issue's link works as a request."),
            line("`--gate` only what blocks the work · `--quick` no questions"),
            line(
                "`--brainstorm [--count N]` roles chosen by vote · "
                "`--deep [--threshold X]` interview"
            ),
            line("`--vote`, `--with @people`, `--deadline 2d`, `--blind` make rounds team votes"),
            line("`--research FILE` starts from attached research"),
            line("`--project`, `--glossary`, `--settings`, `--search WORDS`, `list`, `resume`"),
        ),
    )
    in_thread = section(spans(bold(_("In the thread"))), notes=thread_help())
    return Card(title=_("Clarify"), sections=(examples, starting, in_thread))


def list_card(sessions: list[Session], blockage: Callable[[str], str]) -> Card:
    if not sessions:
        return note(line("No sessions here yet. Start one with `/clarify <request>`."))
    sections = (_summary(session, blockage(session.ref)) for session in sessions)
    return Card(title=_("Sessions"), sections=tuple(sections))


def which_card(unfinished: list[Session]) -> Card:
    sections = (
        _summary(session).but(controls=(Button(label=_("Resume"), says=f"resume {session.id}"),))
        for session in unfinished
    )
    return Card(title=_("Which session should go on?"), sections=tuple(sections))


def home_card(person: str, sessions: Iterable[Session]) -> Card:
    sections = []
    for session in sessions:
        questions = (session.asked[number] for number in waited_for(session).get(person, ()))
        lines = (spans(f"{asked.number}. {asked.question.text}") for asked in questions)
        sections.append(section(_title(session), *lines))
    nothing = (section(line("No question is waiting for you.")),)
    return Card(title=_("Waiting for you"), sections=tuple(sections) or nothing)


def _title(session: Session) -> Line:
    return spans(link(clip(session.title, TITLE_CHARS), session.link_to(ROOT)))


def _summary(session: Session, blockage: str = "") -> Section:
    waiting = waited_for(session) if session.unfinished else {}
    state = spans(status_label(session))
    if waiting:
        state += spans(" ", *line("Waiting for {names}.", names=names_of(session, waiting)))
    troubles = (session.unreachable, blockage, *(each.cause for each in session.failures.values()))
    return section(
        _title(session), state, *(spans(f"⚠ {why}") for why in dict.fromkeys(troubles) if why)
    )
