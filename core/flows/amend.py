"""Changing a decision of a finished session, and then those that rested on it."""

from core.analyses.base import takes
from core.analyses.dependents import Dependent, Dependents, FindDependents
from core.analyses.precedents import ComparePrecedents
from core.base.words import clip, normalise
from core.cards.parts import note, section, spans
from core.flows import precedents, result, writing
from core.flows.base import Flow
from core.flows.modes import main_flow
from core.locales import _, line
from core.parsing.commands import Command
from core.rounds.asking import ask, withdraw
from core.rounds.record import revised
from core.rounds.standing import current
from core.state import lifecycle
from core.state.artifact import Decision
from core.state.events import Said
from core.state.progress import Candidate
from core.state.questions import Answer, Option, Question
from core.state.session import Session

NEW_OPTIONS = 3


def reopen(session: Session, said: Said, command: Command) -> bool:
    """True if a decision is now open. With no number, the decisions to choose from are shown."""
    progress = session.progress
    wanted = f"D-{command.numbers[0]:03}" if command.numbers else ""
    if not wanted and progress.decisions:
        how = line("Which decision should change? Choose it, or type its number: `amend D-001`.")
        listed = map(result.decision_line, progress.decisions)
        menu = result.amend_menu(progress.decisions)
        session.reply(said.person, note(how, *listed, controls=(menu,)))
    elif not wanted:
        session.tell(said.person, line("Say what is wrong, like `correct: only for admins`."))
    elif progress.decision(wanted) is None:
        known = ", ".join(made.id for made in progress.decisions) or _("none")
        text = line("There is no {id}. The decisions are: {known}.", id=wanted, known=known)
        session.tell(said.person, text)
    else:
        lifecycle.change(session, "reopened")
        # The box behind the card's menu asks why. Typed, the same words are the new answer.
        progress.amend_reason = clip(command.rest, 1_000) if said.card else ""
        progress.amending, progress.amend_reason_from = wanted, said.person.name
        progress.enter("amend")
        return True
    return False


class Amend(Flow):
    def begin(self, session: Session) -> None:
        progress = session.progress
        decision = progress.decision(progress.amending)
        assert decision is not None
        question = _again(session, decision)
        why = line(
            "Why the change? Put it after your answer, like `{number}b because …`.",
            number=len(session.asked) + 1,
        )
        if reason := progress.amend_reason:
            name = session.people[session.decider]
            why = line("{name} reopened it: “{reason}”", name=name, reason=reason)
        ask(session, [question], title=_("Amending {id}", id=decision.id), intro=(section(why),))

    def answered(self, session: Session, answers: list[Answer]) -> None:
        progress, mine = session.progress, [a for a in answers if not a.question.challenge]
        if not mine:
            return
        if mine[0].question.tag not in ("", progress.amending):
            for answer in mine:
                _reconsider(session, answer)
        elif not _change(session, mine[0], progress.amend_reason):
            self.enough(session)
            return
        elif main_flow(session).has_spec_call and len(progress.decisions) > 1:
            session.think(FindDependents)
        precedents.compare(session)

    def poll(self, session: Session) -> None:
        progress, flow = session.progress, main_flow(session)
        if session.round or session.awaits(ComparePrecedents, FindDependents):
            return
        if progress.queue:
            _ask_what_follows(session)
        elif flow.has_spec_call and not writing.over(session):
            return
        elif amended := progress.decision(progress.amending):
            flow.amended(session, amended)

    def enough(self, session: Session) -> None:
        assert session.artifact is not None
        progress, data = session.progress, session.artifact.data
        if session.round and not any(asked.unsettled for asked in current(session)):
            # It has its answer, from the same message as this.
            return
        progress.replace(next(made for made in data.decisions if made.id == progress.amending))
        progress.spec, progress.queue, session.checkpoint = data.spec, [], None
        progress.spec_basis, progress.unchecked, progress.motivation = "", [], data.motivation
        writing.cancel_calls(session)
        withdraw(session)
        if _has_other_changes(session):
            progress.enter("ending")
        else:
            lifecycle.change(session, "left as it was")
        session.say(line("{id} stands as it was.", id=progress.amending))


@takes(FindDependents)
def _take_dependents(session: Session, analysis: FindDependents, reply: Dependents) -> None:
    for found in {found.id: found for found in reply.dependents}.values():
        if (old := session.progress.decision(found.id)) and not old.superseded_by:
            question = _again(session, old, found)
            session.progress.queue.append(Candidate(question=question, required=True))


def _again(session: Session, decision: Decision, doubt: Dependent | None = None) -> Question:
    """The decision's question. What stands is recommended, unless something now fits better."""
    asked = next((a.question for a in session.asked.values() if a.decision == decision.id), None)
    options = tuple(Option(label=o.label, tradeoff=o.tradeoff) for o in decision.options)
    chosen = (decision.choice, *decision.picked)
    if not any(option.label in chosen for option in options):
        options += (Option(label=decision.choice),)
    fixed, ticks = bool(asked and asked.fixed), bool(asked and asked.max_picks > 1)
    fitting = doubt.options[:NEW_OPTIONS] if doubt and not (fixed or decision.permission) else ()
    labels = {normalise(option.label): option.label for option in options}
    for label in filter(str.strip, fitting):
        if normalise(label) not in labels:
            labels[normalise(label)] = label
            options += (Option(label=label),)
    if fitting and not ticks:
        chosen = (labels.get(normalise(fitting[0]), ""),)
    question = Question(
        area=decision.area,
        text=decision.question or decision.area,
        shape="ticks" if ticks else "choice",
        options=options,
        why=doubt.why if doubt else _("That is the decision as it stands."),
        max_picks=asked.max_picks if asked else 1,
        topic=decision.topic,
        phase=decision.phase,
        tag=decision.id,
        authority=decision.permission,
        fixed=fixed,
        open_list=bool(asked and asked.open_list),
        recorded=False,
    )
    advised = (x for x in question.letters if question.option(x).label in chosen)
    return question.but(recommended=() if question.authority else tuple(advised))


def _change(session: Session, answer: Answer, reason: str = "") -> bool:
    progress, new = session.progress, answer.decision
    old = progress.decision(answer.question.tag or progress.amending)
    assert old is not None
    if answer.excluded or not new.choice or (new.choice, "user") == (old.choice, old.source):
        return False
    if reason and new.reasoning_by != "people":
        new = new.but(
            reasoning=reason, reasoning_by="people", reason_from=progress.amend_reason_from
        )
    progress.replace(revised(old, new))
    if progress.motivation == old.choice:
        progress.motivation = new.choice
    return True


def _has_other_changes(session: Session) -> bool:
    """Points and amendments that came with this one."""
    assert session.artifact is not None
    was, now = session.artifact.data, session.progress
    choices = [[made.choice for made in each] for each in (was.decisions, now.decisions)]
    return choices[0] != choices[1] or list(was.constraints) != now.constraints


def _reconsider(session: Session, answer: Answer) -> None:
    """Skipping a decision that has lost its point takes it out of the work."""
    if answer.excluded:
        gone = answer.decision.but(choice=_("No longer applies"))
        answer = answer.but(excluded=False, decision=gone)
    _change(session, answer)


def _ask_what_follows(session: Session) -> None:
    progress = session.progress
    waiting = [each.question for each in progress.queue if not each.question.challenge]
    if not waiting:
        waiting, progress.queue = [each.question for each in progress.queue], []
        ask(session, waiting, title=_("An earlier decision"))
        return
    now = waiting[: session.options.round_size]
    progress.queue = [each for each in progress.queue if each.question not in now]
    stood = (made for question in now if (made := progress.decision(question.tag)))
    intro = section(
        *(spans("• ", *result.decision_line(made)) for made in stood),
        line("The other decisions stand. `skip` one that no longer applies."),
    )
    ask(session, now, title=_("These rested on {id}", id=progress.amending), intro=(intro,))
