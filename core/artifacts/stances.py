"""Where each person stood on a decision, in sentences that claim no more than they said."""

from collections.abc import Iterator

from core.artifacts import labels
from core.base.words import clip
from core.locales import _
from core.state.artifact import Decision, Revision, Vote

NAMES_CHARS = 2_000


def stances(decision: Decision) -> Iterator[str]:
    yield from _votes(decision)
    for option in (option for option in decision.options if option.proposed_by):
        proposed = _("{name} proposed {option}", name=option.proposed_by, option=option.label)
        yield _quoting(proposed, option.words * (option.words != option.label))
    told = {"", *(option.words for option in decision.options)}
    for vote in (vote for vote in decision.votes if vote.words not in told):
        yield _(
            "{name} wrote “{words}”, counted as {choice}",
            name=vote.person,
            words=vote.words,
            choice=vote.choice,
        )
    for vote in decision.earlier_votes:
        # An answer that was only added to has not been left.
        if not (decision.in_own_words and vote.choice in decision.choice):
            yield _first_wanted(vote.person, vote)
    for view in decision.late_views:
        yield _uncounted(decision, view)


def stances_before(decision: Decision, revision: Revision) -> Iterator[str]:
    was = decision.but(**dict(revision), reasoning_by="people", earlier_votes=())
    if revision.reasoning:
        yield _("Why: {reasoning}", reasoning=labels.reason(was))
    yield from stances(was)


def _objection(vote: Vote, names: str) -> str:
    if vote.choice == _("Against"):
        return _quoting(_("Dissent: {names}", names=names), vote.reason)
    wanted = _("Dissent: {names} wanted {choice}", names=names, choice=vote.choice)
    return _quoting(wanted, vote.reason)


def _votes(decision: Decision) -> Iterator[str]:
    """Alike votes share a line, so that a large vote stays short. No reason is given twice."""
    alike: dict[tuple[Vote, bool], list[str]] = {}
    dissent = set(decision.dissent)
    wavering = {view.person for view in decision.late_views if _wavers(decision, view)}
    standing = (vote for vote in decision.votes if vote.person not in wavering)
    for vote in sorted(standing, key=lambda vote: vote.choice != decision.choice):
        is_the_why = vote.reason in decision.reasoning and not decision.beyond(vote)
        shared = vote.but(person="", words="", reason="" if is_the_why else vote.reason)
        alike.setdefault((shared, vote in dissent), []).append(vote.person)
    for (vote, dissents), people in alike.items():
        names = clip(", ".join(people), NAMES_CHARS)
        more, less = "; ".join(decision.beyond(vote)), "; ".join(decision.without(vote))
        if dissents:
            yield _objection(vote.but(choice=more), names)
        elif more and less:
            yield _first_wanted(names, vote)
        elif more or less or vote.reason or people != [decision.decided_by]:
            yield _quoting(_support(vote, names, more, less), vote.reason)


def _support(vote: Vote, names: str, more: str, less: str) -> str:
    if more:
        return _("For, and also wanted {more}: {names}", more=more, names=names)
    if vote.partial:
        return _("For {items}: {names}", items=vote.choice, names=names)
    if less:
        return _("For, but did not tick {less}: {names}", less=less, names=names)
    return _("For: {names}", names=names)


def _first_wanted(names: str, vote: Vote) -> str:
    return _quoting(_("{name} first wanted {choice}", name=names, choice=vote.choice), vote.reason)


def _uncounted(decision: Decision, view: Vote) -> str:
    if not view.words:
        late = _("After the close, {name} wanted {choice}", name=view.person, choice=view.choice)
        return _quoting(late, view.reason)
    words = view.words if view.reason in view.words else f"{view.words}”, “{view.reason}"
    name, more = view.person, "; ".join(decision.beyond(view))
    if _wavers(decision, view):
        said = _quoting(_("{name} voted for it, but said later", name=name), words)
    elif more or not view.choice or len(decision.picked) > 1:
        said = _quoting(_("{name} said in the thread", name=name), words)
    else:
        return _quoting(_("{name} spoke for it, without a vote", name=name), words)
    # "Same here" says nothing without what it answered.
    if view.choice in ("", _("Against")):
        return said
    reading = _("for {items}", items=more) if more else _("in support")
    return _("{said} (the model's reading: {reading})", said=said, reading=reading)


def _wavers(decision: Decision, view: Vote) -> bool:
    supported = any(vote.person == view.person for vote in decision.support)
    return supported and bool(view.words and view.choice and decision.beyond(view))


def _quoting(sentence: str, words: str) -> str:
    return f"{sentence}: “{words}”" if words else sentence
