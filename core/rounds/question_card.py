"""How one question looks: in full while it can be answered, and afterwards as its outcome."""

from collections.abc import Iterator

from core.base.words import clip
from core.cards.parts import (
    STAR,
    Button,
    Control,
    Line,
    Menu,
    MenuItem,
    OptionRow,
    PersonMenu,
    Section,
    TextBox,
    bold,
    code,
    italic,
    section,
    spans,
)
from core.locales import _, line
from core.rounds.standing import is_vote, latest_form
from core.state.questions import Asked, Ballot, Outcome, Question, wish
from core.state.session import Session
from core.state.voting import tally

FEW_VOTERS = 5
"""Up to so many show by name."""
REMARKS_SHOWN = 3
LABEL_CHARS = 200


def open_question(session: Session, asked: Asked, *, reason: bool) -> Section:
    question = asked.question
    hidden = session.options.blind and asked.outcome is None and asked.state == "open"
    hidden = hidden or (session.options.blind and not is_vote(session))
    ballots = [] if hidden else [ballot.stated for ballot in asked.choices]
    if asked.outcome:
        ballots = [ballot for ballot in ballots if ballot.person != asked.outcome.by]
    return Section(
        question=asked.number,
        lines=tuple(filter(None, (_heading(session, asked), _standing(session, asked)))),
        options=tuple(_tallied(session, asked, ballots)),
        notes=(
            *advice(question if reason else question.but(why="")),
            *_reasons(session, asked, ballots),
        ),
        controls=tuple(_controls(session, asked)),
    )


def closed_question(session: Session, asked: Asked) -> Section:
    question = asked.question
    # `forget` finds what quotes another session's decision by this name.
    earlier = f" ({question.challenge.earlier})" if question.challenge else ""
    standing = _standing(session, asked) or spans(question.text)
    late = (
        _("{name}, after the vote: {view}", name=session.people[who], view=asked.wish_of(view))
        for who, view in asked.late.items()
    )
    return section(
        spans(f"{asked.number}. {question.area}{earlier}: ", *standing),
        notes=list(_few(list(late))),
    )


def option_rows(question: Question, *, tradeoffs: bool) -> Iterator[OptionRow]:
    for letter, option in zip(question.letters, question.options, strict=True):
        yield OptionRow(
            letter=letter,
            label=clip(option.label, LABEL_CHARS) if option.author else option.label,
            suggested=letter in question.recommended,
            tick_box=question.shape == "ticks",
            tradeoff=option.tradeoff if tradeoffs else "",
        )


def advice(question: Question) -> Iterator[Line]:
    sources = line("Based on {sources}", sources=code(", ".join(question.cites)))
    if question.authority:
        yield line("This needs a person's explicit answer; `accept` does not give it.")
    elif question.recommended and question.why and question.shape != "ticks":
        yield spans(f"{STAR} {question.why}")
    if question.cites:
        yield sources
    if question.shape != "ticks" and question.max_picks > 1:
        yield line("Pick up to {count}.", count=question.max_picks)


def _heading(session: Session, asked: Asked) -> Line:
    question = asked.question
    text = f"⚠ {question.text}" if question.shape == "contradiction" else question.text
    if session.language == "zh":
        # Chinese answers name their question in the same way: 问题1选a.
        label = _("Question {number}: {area}", number=asked.number, area=question.area)
        return spans(bold(f"{label}{text}"))
    return spans(bold(f"{asked.number}. {text}"))


def _tallied(session: Session, asked: Asked, ballots: list[Ballot]) -> Iterator[OptionRow]:
    question, outcome = asked.question, asked.outcome
    named = len(ballots) <= FEW_VOTERS and not session.options.blind

    def counted(row: OptionRow, backers: list[Ballot]) -> OptionRow:
        names = sorted(clip(session.people[it.person], 40) for it in backers) if named else ()
        return row.but(votes=len(backers), voters=tuple(names))

    for row in option_rows(question, tradeoffs=question.shape == "approach"):
        if outcome and row.tick_box:
            row = row.but(suggested=row.letter in outcome.picks)
        yield counted(row, [ballot for ballot in ballots if row.letter in ballot.picks])
    result = tally(ballots)
    for choice in [choice for choice in result.ranked() if choice.text][:FEW_VOTERS]:
        backers = [ballot for ballot in ballots if choice in tally([ballot]).votes]
        yield counted(OptionRow(label=clip(choice.text, LABEL_CHARS)), backers)


def _reasons(session: Session, asked: Asked, ballots: list[Ballot]) -> Iterator[Line]:
    return _few(
        [
            f"{session.people[ballot.person]} ({_side(asked, ballot)}): {said}".removesuffix(": ")
            for ballot in ballots
            if (said := ballot.reason or (ballot.text if ballot.picks else "")) or ballot.unticked
        ]
    )


def _side(asked: Asked, ballot: Ballot) -> str:
    wanted, unwanted = (f"{asked.number}{''.join(it)}" for it in (ballot.picks, ballot.unticked))
    return wish(wanted * bool(ballot.picks), unwanted) if ballot.unticked else wanted


def _few(remarks: list[str]) -> Iterator[Line]:
    yield from (spans(clip(remark, 300)) for remark in remarks[:REMARKS_SHOWN])
    if len(remarks) > REMARKS_SHOWN:
        yield line("and {count} more", count=len(remarks) - REMARKS_SHOWN)


def _standing(session: Session, asked: Asked) -> Line:
    if (outcome := asked.outcome) and asked.live:
        answer = _("Left out") if outcome.excluded else clip(asked.wording_of(outcome), 300)
        # Outside a vote, it goes without saying that the decider did.
        if outcome.by == session.decider == session.starter and not is_vote(session):
            return spans("✓ ", bold(answer))
        return spans("✓ ", bold(answer), " ", italic(f"({_backing(session, asked, outcome)})"))
    if asked.state == "replaced":
        return line("Continued as question {number}.", number=latest_form(session, asked).number)
    if asked.state == "withdrawn":
        return line("Withdrawn.")
    if asked.state == "ruling":
        return line("Waiting for {name} to decide.", name=session.people[session.decider])
    if asked.state != "open":
        return line("I will ask this another way.")
    if asked.held_for:
        return line("Held for {name}.", name=session.people[asked.held_for])
    return ()


def _backing(session: Session, asked: Asked, outcome: Outcome) -> str:
    result = tally(asked.choices)
    won = tally([Ballot(person="", at=0, picks=outcome.picks, text=outcome.text)]).votes
    counts = [result.of(letter) for letter in outcome.picks] or [
        sum(tally([ballot]).votes.keys() <= won.keys() for ballot in asked.choices)
    ]
    low, high = min(counts), max(counts)
    share = f"{low}–{high}" if low < high else str(low)
    votes = _("{votes} of {all} votes", votes=share, all=result.voters)
    if not outcome.by and won and len(asked.choices) == 1:
        name = session.people[asked.choices[0].person]
        return _("only {name} voted", name=name) if len(session.people) > 1 else name
    # What is merely as suggested is counted, but is nobody's vote.
    won = won if all(ballot.spoke_of is None for ballot in asked.choices) else {}
    if not outcome.by:
        return votes if won and result.voters else _("the team")
    name = session.people[outcome.by]
    return f"{name}; {votes}" if is_vote(session) and won and result.voters > 1 else name


def _controls(session: Session, asked: Asked) -> Iterator[Control]:
    number, question = asked.number, asked.question
    if question.max_picks > 1:
        ticked = question.recommended if question.shape == "ticks" else ()
        items = tuple(
            MenuItem(label=row.name, value=row.letter, picked=row.letter in ticked)
            for row in option_rows(question, tradeoffs=False)
        )
        most = question.max_picks
        yield Menu(label=_("Choose"), says=f"pick {number}", items=items, max_picks=most)
        yield Button(label=_("Done"), says=f"done {number}")
    else:
        for letter in question.letters:
            yield Button(label=f"{number}{letter}", says=f"{number}{letter}")
    if question.takes_text:
        typed = question.shape == "value" or not question.options
        label = _("Answer…") if typed else _("My own answer…")
        yield TextBox(label=label, says=f"{number}:", lesser=not typed)
    if question.shape != "approach" and any(option.tradeoff for option in question.options):
        yield Button(label=_("Trade-offs"), says=f"compare {number}", lesser=True)
    if not question.fixed:
        yield Button(label=_("Not sure"), says=f"{number} not sure", lesser=True)
    if not session.alone and (asked.form > 1 or not question.fixed):
        yield PersonMenu(label=_("Ask someone"), says=f"ask {number}", lesser=True)
