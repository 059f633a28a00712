"""Where each person stood on a decision, in sentences that claim no more than they said."""

from collections.abc import Iterator

from core.artifacts import labels
from core.base.words import clip
from core.locales import _
from core.state.artifact import Alternative, Decision, Revision, Vote
from core.state.questions import wish

NAMES_CHARS = 2_000


def stances(decision: Decision) -> Iterator[str]:
    yield from _votes(decision)
    for option in (option for option in decision.options if option.proposed_by):
        yield _written_in(option)
    own = {(option.proposed_by, option.label): option.words for option in decision.options}
    for vote in decision.earlier_votes:
        # An answer that was only added to has not been left.
        if not (decision.in_own_words and vote.choice and vote.choice in decision.choice):
            words = own.get((vote.person, vote.choice))
            choice = f"“{words}”" if words else _wish(decision, vote)
            once = _("{name} at one point wanted {choice}", name=vote.person, choice=choice)
            yield _quoting(once, vote.reason)
    held = set(decision.held)
    for vote in (vote for vote in decision.votes if vote not in held):
        yield _quoting(_overtaken(decision, vote), vote.reason)
    for quote in decision.quotes:
        later = _("{name} said later", name=quote.person)
        said = _("{name} said at one point", name=quote.person)
        yield _quoting(later if quote.retracts else said, quote.words)
    opposed = {vote.person: vote.reason for vote in held if decision.opposes(vote)}
    for view in decision.late_views:
        if view.against and view.person in opposed:
            if view.reason not in opposed[view.person]:
                yield _quoting(_("{name} said later", name=view.person), view.reason)
            continue
        choice = _wish(decision, view)
        wanted = _("After the close, {name} wanted {choice}", name=view.person, choice=choice)
        objected = _("Dissent: {names}", names=view.person)
        yield _quoting(objected if view.against else wanted, view.reason)


def stances_before(decision: Decision, revision: Revision) -> Iterator[str]:
    was = decision.but(**dict(revision), reasoning_by="people", earlier_votes=())
    if revision.reasoning:
        yield _("Why: {reasoning}", reasoning=labels.reason(was))
    yield from stances(was)


def _written_in(option: Alternative) -> str:
    """The label is a model's wording, and the words may be a fact and no wish."""
    wrote = _("{name} wrote “{words}”", name=option.proposed_by, words=option.words or option.label)
    if option.words in ("", option.label):
        return wrote
    return _("{wrote}, which was offered as {option}", wrote=wrote, option=option.label)


def _votes(decision: Decision) -> Iterator[str]:
    """Alike votes share a line, so that a large vote stays short. No reason is given twice."""
    alike: dict[Vote, list[str]] = {}
    proposals = {option.words for option in decision.options}
    for vote in sorted(decision.held, key=lambda vote: vote.choice != decision.choice):
        is_the_why = (
            vote.reason in decision.reasoning
            and vote.choice == decision.choice
            and decision.reason_from in ("", vote.person)
        )
        words = "" if vote.words in proposals else vote.words
        reason = "" if is_the_why or vote.reason in words else vote.reason
        name = f"{vote.person} (“{words}”)" if words else vote.person
        alike.setdefault(vote.but(person="", words="", reason=reason), []).append(name)
    for vote, people in alike.items():
        goes_without_saying = people == [decision.decided_by] and vote.choice == decision.choice
        if vote.reason or not goes_without_saying:
            names = clip(", ".join(people), NAMES_CHARS)
            yield _quoting(_stance(decision, vote, names), vote.reason)


def _stance(decision: Decision, vote: Vote, names: str) -> str:
    more, less = "; ".join(decision.beyond(vote)), "; ".join(decision.without(vote))
    if vote.against:
        return _("Dissent: {names}", names=names)
    if decision.opposes(vote):
        choice = wish(more, less) if vote.partial else _wish(decision, vote)
        return _("Dissent: {names} wanted {choice}", names=names, choice=choice)
    if vote.partial and not more:
        return _("For {items}: {names}", items=labels.wish_of(vote), names=names)
    if vote.partial:
        return _("{names} wanted {choice}", names=names, choice=labels.wish_of(vote))
    if more:
        return _("For, and also wanted {more}: {names}", more=more, names=names)
    if less:
        return _("For, but did not tick {less}: {names}", less=less, names=names)
    return _("For: {names}", names=names)


def _overtaken(decision: Decision, vote: Vote) -> str:
    values = {"name": vote.person, "choice": _wish(decision, vote)}
    if vote.against:
        return _("{name} had objected", name=vote.person)
    if vote.early:
        return _("{name} chose {choice} before this was put forward", **values)
    return _("{name} had chosen {choice}", **values)


def _wish(decision: Decision, vote: Vote) -> str:
    """A long list of ticks would bury the few in which it differs."""
    more, less = decision.beyond(vote), decision.without(vote)
    if vote.partial or len(decision.picked) < max(3, 2 * len(less) + 1):
        return labels.wish_of(vote)
    return wish("; ".join((_("these"), *more)), "; ".join(less))


def _quoting(sentence: str, words: str) -> str:
    return f"{sentence}: “{words}”" if words else sentence
