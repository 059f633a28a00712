"""The scored rounds: what is asked next, and where the interview pauses or ends."""

from core.analyses.base import takes
from core.artifacts.labels import topic_label
from core.base.words import clip
from core.cards.parts import Card, Line, Section, bold, section, spans
from core.flows.interview import design, facts, learning, scoring, targeting, wording, writing
from core.flows.interview.analyses.dossier import state_of
from core.flows.interview.analyses.evidence import FACT_CHARS
from core.flows.interview.analyses.questions import CitedQuestion, WordQuestion
from core.flows.interview.cards import show_progress
from core.locales import _, line
from core.rounds.asking import ask, offer
from core.state import coverage
from core.state.artifact import FullName
from core.state.interview import Fact, InterviewProgress, Target, Turn
from core.state.questions import Answer, Option, Question
from core.state.session import Session

PHASE = "interview"
FIRST_EXIT_ROUND = 3
CHECK_IN_ROUND = 10
EXTRA_ROUNDS = 10
LISTED = 6
MOST_RIVALS = 3


def advance(session: Session, state: InterviewProgress) -> None:
    """Nothing is being waited for: score what is unscored, or else pause, look up or ask."""
    if learning.score_changes(session, state):
        return
    done, state.target = len(state.answered), None
    if state.wants_more:
        _pursue(session, state)
    elif scoring.converged(state, session.options.threshold):
        choices = {"go on": _("Go on to the design"), "continue": _("Continue interviewing")}
        _pause(session, state, "converged", _("Clear enough. Continue, or go on?"), choices)
    elif done >= state.limit:
        choices = {
            "design": _("Design interview"),
            "write spec": _("Write the spec now"),
            "ten more": _("Ten more rounds"),
        }
        _pause(session, state, "limit", _("Round {n} is the limit", n=done), choices)
    elif done >= CHECK_IN_ROUND and not state.checked_in:
        state.checked_in = True
        choices = {"go on": _("Go on asking"), "write spec": _("Write the spec now")}
        _pause(session, state, "check-in", _("{n} rounds so far. Go on?", n=done), choices)
    else:
        _pursue(session, state)


def chosen(session: Session, state: InterviewProgress, tag: str, words: str) -> None:
    if words == "write spec":
        writing.begin(session, state)
    elif words == "design" or (tag, words) == ("converged", "go on"):
        design.begin(session, state)
    elif words == "ten more":
        state.limit = len(state.answered) + EXTRA_ROUNDS
    else:
        state.wants_more = True


def put(session: Session, state: InterviewProgress, question: Question) -> None:
    target = state.target
    assert target is not None
    title = _(
        "Round {n} · {target} · ambiguity {share}",
        n=state.round,
        target=wording.target_label(target),
        share=wording.percent(state.ambiguity),
    )
    why = line("Why now: {why}", why=wording.why_now(state, target))
    intro = section(why, spans(wording.angle(target.stance)), aside=True)
    state.wants_more = False
    show_progress(session, state)
    ask(session, [question.but(phase=PHASE)], title=title, intro=(intro,))


def answered(session: Session, state: InterviewProgress, answer: Answer) -> None:
    target = state.target
    assert target is not None
    state.unscored_turn = _turn(state, target, answer.decision.question).but(
        answer="" if answer.excluded else answer.decision.choice,
        decision=answer.decision.id,
        accepted=answer.accepted,
        skipped=answer.excluded,
    )
    state.proposal = None
    if answer.excluded and target.reason == "dispute":
        # The shared round has noted an exclusion, but putting off a conflict excludes nothing.
        progress = session.progress
        progress.constraints = [
            each for each in progress.constraints if answer.question.text not in each.value
        ]
        session.tell(
            session.actor, line("A dispute ends only when one statement replaces the other.")
        )
        learning.close_turn(state)
    elif answer.excluded and answer.question.topic:
        session.progress.coverage[answer.question.topic] = "not_applicable"
    elif target.reason == "dispute":
        _settle(session, state, answer)


def _pursue(session: Session, state: InterviewProgress) -> None:
    can_look_up = learning.can_look_up(session, state)
    target = targeting.next_target(state, session.options.threshold, can_look_up=can_look_up)
    proposal, state.target = state.proposal, target
    if target.reason == "dispute":
        put(session, state, _which_holds(state))
    elif target.stance == "fact-ground" and (scored := state.score_at(target)):
        state.unscored_turn = _turn(state, target, clip(scored.look_up, FACT_CHARS))
        learning.look_up(session, state)
    elif proposal and targeting.hits(proposal, target):
        put(session, state, proposal.question)
    else:
        session.think(WordQuestion)


@takes(WordQuestion)
def _take_wording(session: Session, analysis: WordQuestion, reply: CitedQuestion) -> None:
    put(session, state_of(session), reply.as_question())


def _turn(state: InterviewProgress, target: Target, question: str) -> Turn:
    return Turn(
        n=state.round,
        component=target.component,
        dimension=target.dimension,
        stance=target.stance,
        question=question,
    )


def _which_holds(state: InterviewProgress) -> Question:
    old = state.disputes[0]
    rivals = facts.rivals(state, old)[-MOST_RIVALS:]
    newer = (Option(label=new.text, tradeoff=_("Said later.")) for new in reversed(rivals))
    earlier = _("Said earlier.") if old.label == "from-user" else _("Looked up earlier.")
    return Question(
        area=_("Conflict"),
        text=_("A later answer conflicts with “{fact}”. Which holds?", fact=old.text),
        options=(*newer, Option(label=old.text, tradeoff=earlier)),
        recommended=("a",),
        why=_("It is the later statement. If both hold in part, say how."),
        cites=(old.source,) if old.source else (),
    )


def _settle(session: Session, state: InterviewProgress, answer: Answer) -> None:
    old, made = state.disputes[0], answer.decision
    sides = (old, *facts.rivals(state, old))
    own_words = Fact(
        text=clip(made.choice, FACT_CHARS), component=old.component, dimension=old.dimension
    )
    winner = next((side for side in sides if side.text == made.choice), own_words)
    facts.supersede(state, old, winner.but(label="from-user", decision=made.id))
    still_used = {winner.decision, *(fact.decision for fact in state.settled())}
    for side in sides:
        if side.decision not in still_used and (lost := session.progress.decision(side.decision)):
            session.progress.replace(lost.but(superseded_by=str(FullName(session.id, made.id))))


def _pause(
    session: Session, state: InterviewProgress, tag: str, title: str, choices: dict[str, str]
) -> None:
    """The first choice is the one that `accept` takes."""
    standing = line(
        "Ambiguity is {share}; we aim for {threshold} or less.",
        share=bold(wording.percent(state.ambiguity)),
        threshold=wording.percent(session.options.threshold),
    )
    ways = section(*(spans(bold(words), f": {label}") for words, label in choices.items()))
    card = Card(title=title, sections=(section(standing), _still_soft(session, state), ways))
    offer(session, tag, card, choices, recommended=next(iter(choices)))
    if session.offer and tag == "check-in":
        session.offer = session.offer.but(words=(*choices, "continue"))


def _still_soft(session: Session, state: InterviewProgress) -> Section:
    soft = [*wording.blockers(state), *wording.soft_spots(state)]
    lines: list[Line] = [spans(f"• {clip(entry, 300)}") for entry in soft[:LISTED]]
    if len(soft) > LISTED:
        lines.append(line("and {count} more", count=len(soft) - LISTED))
    if gaps := coverage.uncovered(session.progress.coverage):
        lines.append(line("Not fully covered: {topics}.", topics=", ".join(map(topic_label, gaps))))
    return section(spans(bold(_("Still vague") if lines else _("Nothing is still vague."))), *lines)
