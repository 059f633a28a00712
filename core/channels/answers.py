"""What the record says, in answer to a question or a search. Code supplies every fact."""

from collections.abc import Iterator, Sequence

from core.base.words import clip, likeness
from core.cards.parts import Card, Line, Section, bold, italic, link, note, section, spans
from core.channels.memory import LISTED, REMARK_CHARS, Logged
from core.channels.questions import Inquiry
from core.locales import _, line

FOUND = 10
TITLE_CHARS = 80
CLOSEST = 3
SHOWN = 3


def search_card(words: str, found: Sequence[Logged]) -> Card:
    if not found:
        return note(line("No decision here matches “{words}”.", words=clip(words, TITLE_CHARS)))
    return Card(title=_("Decisions"), sections=tuple(map(_in_brief, found)))


def answer_card(asked: Inquiry, found: Sequence[Logged]) -> Card:
    nothing = section(
        line("Nothing was decided on that."),
        line("To decide it now: `/clarify <request>`."),
    )
    accounts = [section(*_account(entry, asked.text)) for entry in found]
    return Card(sections=(*_echo(asked), *(accounts or [nothing])))


def closest_card(asked: Inquiry, found: Sequence[Logged], trouble: str = "") -> Card:
    """For when no model has said which of them, if any, answers the question."""
    heading = section(
        spans(trouble and f"⚠ {trouble}"),
        line("These decisions match your words best. They may not answer your question."),
    )
    return Card(sections=(*_echo(asked), heading, *map(_in_brief, found[:CLOSEST])))


def _echo(asked: Inquiry) -> list[Section]:
    """Others in the channel have not seen a slash command."""
    if asked.thread or asked.direct:
        return []
    return [section(line("{name} asked: {text}", name=asked.person.name, text=asked.text))]


def _in_brief(entry: Logged) -> Section:
    return section(_choice(entry), spans(_reason(entry, REMARK_CHARS)), *_source(entry))


def _account(entry: Logged, question: str) -> Iterator[Line]:
    yield _choice(entry)
    if reason := _reason(entry, 2 * REMARK_CHARS):
        yield line("Why: {reason}", reason=reason)
    # The option that was asked about comes first.
    for other in sorted(entry.rejected, key=lambda it: -likeness(it.label, question))[:SHOWN]:
        tradeoff = other.tradeoff and f" ({other.tradeoff})"
        yield line("Not chosen: {option}", option=other.label + tradeoff)
    if set(entry.supporters) - {entry.decided_by}:
        more = ", …" if len(entry.supporters) == LISTED else ""
        yield line("In favour: {names}", names=", ".join(entry.supporters) + more)
    for vote in entry.dissent[:SHOWN]:
        wanted = line("Dissent: {name} wanted {choice}", name=vote.person, choice=vote.choice)
        wanted = line("Dissent: {names}", names=vote.person) if vote.against else wanted
        yield wanted + spans(vote.reason and f": “{vote.reason}”")
    if entry.dissenters > SHOWN:
        yield line("and {count} more", count=entry.dissenters - SHOWN)
    yield from _source(entry)


def _reason(entry: Logged, length: int) -> str:
    reason = "" if entry.reasoning_by == "nobody" else clip(entry.reasoning, length)
    is_models = reason and entry.reasoning_by == "model"
    return _("{reason} (the model's reason)", reason=reason) if is_models else reason


def _choice(entry: Logged) -> Line:
    choice = f"{entry.meaning} (“{entry.choice}”)" if entry.meaning else entry.choice
    return spans(bold(entry.area), f": {choice}")


def _source(entry: Logged) -> Iterator[Line]:
    who = entry.decided_by or _("the model, unconfirmed")
    facts = " · ".join(filter(None, (who, entry.date, clip(entry.request, TITLE_CHARS))))
    yield spans(italic(f"{facts} ·"), " ", link(entry.name, entry.link))
    if entry.superseded_by:
        yield line("Superseded by {name}.", name=entry.superseded_by)
