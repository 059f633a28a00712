"""Having the spec written, and checking it before anyone sees it."""

from collections.abc import Iterable

from core.analyses.base import takes
from core.analyses.looking import inquire
from core.analyses.situation import QUOTE_CHARS, in_full, is_verbatim, one_line
from core.analyses.spec import WriteSpec, figures
from core.analyses.written import Filing, Sentence, Written
from core.base import refs
from core.base.words import clip
from core.locales import _
from core.rounds.glossary import learn
from core.state import coverage, lifecycle
from core.state.artifact import Decision, FilePlan, Quote, Revision, Scenario, Spec, Statement
from core.state.effects import Effect, Read, Think
from core.state.material import Look, Looked
from core.state.session import Session

MOST_FILES = 20
SEARCH_WORDS = 15
_PATHS = "spec-paths"
_NO_CALL = ("quick", "poll", "bind")
"""The first writes its own in its one call, and the others end in nothing to build."""


def begin(session: Session) -> None:
    """Start the call, unless a spec of what now stands is written or under way."""
    progress = session.progress
    if session.options.mode in _NO_CALL:
        return
    basis = refs.digest(
        *(f"{made.id} {made.choice}" for made in progress.decisions),
        *(known.value for known in progress.constraints),
        *progress.corrections,
        *progress.no_preference,
        str(len(session.material.documents)),
    )
    in_hand = basis == progress.spec_basis and (progress.spec or session.awaits(WriteSpec))
    if not in_hand:
        progress.spec, progress.spec_basis, progress.spec_open = None, basis, []
        session.cancel(WriteSpec)
        session.drop(_PATHS)
        inquire(session, WriteSpec)
    elif progress.unchecked and _PATHS not in session.pending:
        _check_paths(session)


def over(session: Session) -> bool:
    """Have it written. True once it is, or once the call has failed: the decisions do not wait."""
    begin(session)
    return failed(session) or not (session.awaits(WriteSpec) or _PATHS in session.pending)


def failed(session: Session) -> bool:
    return any(map(_is_spec, (failure.effect for failure in session.failures.values())))


def cancel_calls(session: Session) -> None:
    """All of them, but for a spec that waits for Retry."""
    waiting = {key: it for key, it in session.failures.items() if _is_spec(it.effect)}
    session.failures = {key: it for key, it in session.failures.items() if key not in waiting}
    session.cancel()
    session.drop(_PATHS)
    session.failures |= waiting


def _is_spec(effect: Effect) -> bool:
    return isinstance(effect, Think) and effect.analysis == WriteSpec.name


@takes(WriteSpec)
def _take_written(session: Session, analysis: WriteSpec, reply: Written) -> None:
    progress = session.progress
    # A brainstorm keeps its topic for a title: a later one finds the guidance by it.
    progress.title = "" if progress.brainstorm else " ".join(reply.title.split())
    progress.summary = reply.summary or progress.summary
    progress.motivation = reply.motivation or progress.motivation
    report = reply.coverage.but(partial=(*reply.coverage.partial, *(it.topic for it in reply.gaps)))
    progress.coverage = coverage.updated(progress.coverage, report, progress.decisions)
    numbered = enumerate(progress.assumptions, 1)
    progress.assumptions = [text for number, text in numbered if number not in reply.replaced]
    settled = {text for n, text in enumerate(analysis.unresolved, 1) if n in reply.settled}
    progress.unresolved = [text for text in progress.unresolved if text not in settled]
    unconfirmed = (it.text for it in reply.side_effects if it.text and not analysis.accepted(it))
    progress.spec_open = [
        *reply.open,
        *(_("A side effect that nobody has confirmed: {text}", text=text) for text in unconfirmed),
    ]
    learn(session, reply.terms)
    filings = {filing.id: filing for filing in reply.decisions}
    progress.decisions = [
        _filed(session, made, filings.get(made.id)) for made in progress.decisions
    ]
    progress.spec = _spec(analysis, reply)
    plans = {it.path.strip().removeprefix("./"): it for it in reply.files[:MOST_FILES]}
    progress.unchecked = [
        FilePlan(path=path, action=it.action, note=it.note) for path, it in plans.items() if path
    ]
    _check_paths(session)


def _spec(analysis: WriteSpec, reply: Written) -> Spec:
    def checked(sentences: Iterable[Sentence]) -> list[Statement]:
        return [analysis.checked(each) for each in sentences if each.text.strip()]

    accepted = filter(None, map(analysis.accepted, reply.side_effects))
    spec = Spec.numbered(
        requirements=checked(reply.requirements),
        edge_cases=checked((*reply.failures, *reply.edge_cases, *accepted)),
        out_of_scope=checked(reply.out_of_scope),
    )
    firm = figures(" ".join(each.text for each in spec.statements if not each.assumed))
    guessed = figures(" ".join(each.text for each in spec.statements if each.assumed)) - firm
    scenarios = (
        Scenario(**dict(each), assumed=bool(expected & guessed))
        for each in reply.acceptance
        # A figure that the scenario itself puts in is only an example.
        for expected in [figures(each.then) - figures(f"{each.given} {each.when}")]
    )
    gaps = (gap for gap in reply.gaps if gap.question.strip() and gap.question not in reply.open)
    return spec.but(acceptance=tuple(scenarios), gaps=tuple(gaps))


def _filed(session: Session, made: Decision, filing: Filing | None) -> Decision:
    if filing is None:
        return made
    if made.reasoning_by == "nobody" and filing.why.strip():
        made = made.but(reasoning=filing.why.strip(), reasoning_by="model")
    made = _with_quotes(session, made, filing.quotes)
    if (
        made.in_own_words
        and made.rule != "agreed"
        and figures(filing.meaning) == figures(made.choice)
    ):
        made = made.but(meaning=filing.meaning.strip() or made.meaning)
    words = (clip(word.strip(), 60) for word in filing.words.replace("，", ",").split(","))
    return made.but(search_words=tuple(filter(None, words))[:SEARCH_WORDS] or made.search_words)


def _with_quotes(session: Session, made: Decision, quotes: Iterable[str]) -> Decision:
    """Whoever argued about it, and has no argument in its record, gets their words there."""
    versions: tuple[Decision | Revision, ...] = (made, *made.history)
    votes = [*made.earlier_votes, *(it for old in versions for it in (*old.votes, *old.late_views))]
    quoted = [it for old in versions for it in old.quotes]
    heard = {*(it.person for it in votes if it.reason), *(it.person for it in quoted)}
    shown = "\n".join(
        (
            *(f"{old.choice} {old.reasoning}" for old in versions),
            *(it.words for it in votes),
            *(it.words for it in made.options),
            *(it.reason for other in session.progress.decisions for it in other.dissent),
        )
    )
    new = {
        it.person: it
        for quote in quotes
        if (it := _as_written(session, quote)) and it.person not in heard
        if not is_verbatim(quote, shown)
    }
    talk = (*session.material.conversation, *session.material.discussion)

    def place(quote: Quote) -> int:
        theirs = ((n, it.text) for n, it in enumerate(talk) if it.author == quote.person)
        return next((n for n, text in theirs if is_verbatim(quote.words, text)), len(talk))

    return made.but(quotes=tuple(sorted((*new.values(), *made.quotes), key=place)))


def _as_written(session: Session, quote: str) -> Quote | None:
    """None unless exactly one person wrote these words."""
    talk = (*session.material.conversation, *session.material.discussion)
    found = {it.author: it.text for it in talk if it.person and is_verbatim(quote, it.text)}
    if len(found) != 1:
        return None
    author, text = found.popitem()
    # What it answered may be gone from the record, so a short message keeps all its context.
    words = one_line(text) if len(text) <= QUOTE_CHARS // 2 else in_full(quote, text)
    return Quote(person=author, words=clip(words, QUOTE_CHARS))


def _check_paths(session: Session) -> None:
    project = session.material.project
    seen = {part.path for part in project.excerpts} if project else set()
    unseen = tuple(Look(path=it.path) for it in session.progress.unchecked if it.path not in seen)
    if unseen and project and project.pinned:
        session.start(Read(id=_PATHS, looks=unseen))
    else:
        take_paths(session, ())


def take_paths(session: Session, looked: Iterable[Looked]) -> None:
    """A file that is there is not new, and one that is not there cannot be reused."""
    progress, project = session.progress, session.material.project
    real = {part.path: part.path for part in project.excerpts} if project else {}
    absent = set()
    for look, excerpts, note in ((it.look, it.excerpts, it.note) for it in looked):
        # A folder's listing, and the note on an empty or binary file, start with the path.
        if excerpts or note.startswith(look.path):
            real[look.path] = excerpts[0].path if excerpts else look.path
        else:
            absent.add(look.path)
    files = []
    for plan in progress.unchecked:
        found = real.get(plan.path)
        if plan.action == "new":
            files.append(plan.but(action="change") if found == plan.path else plan)
        elif found:
            files.append(plan.but(path=found))
        elif plan.action == "change" and plan.path in absent:
            files.append(plan.but(action="new"))
    progress.unchecked = []
    if progress.spec is None:
        return
    progress.spec = progress.spec.but(files=tuple(files))
    if session.status == "finished":
        # It comes after a Retry, when the decisions have been delivered without it.
        lifecycle.change(session, "reopened")
        progress.enter("ending")
