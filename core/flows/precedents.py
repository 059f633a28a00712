"""The channel's earlier decisions bind a session, unless people choose to supersede them.

A flow calls `compare`; what is contradicted then appears in `progress.queue`, to be asked.
"""

from core.analyses.base import takes
from core.analyses.precedents import Bearing, ComparePrecedents
from core.cards.parts import Line, link, spans
from core.locales import _, line
from core.rounds.record import revised
from core.state.artifact import Precedent
from core.state.progress import Candidate
from core.state.questions import Answer, Challenge, Option, Question
from core.state.session import Session


def compare(session: Session) -> None:
    if session.material.earlier:
        session.think(ComparePrecedents)


@takes(ComparePrecedents)
def _take_bearing(session: Session, analysis: ComparePrecedents, reply: Bearing) -> None:
    progress = session.progress
    earlier = {old.name: old for old in session.material.earlier}
    for found in reply.contradictions:
        # One may have been forgotten since the model was asked.
        if found.earlier in earlier.keys() - progress.challenged and found.instead.strip():
            progress.challenged.append(found.earlier)
            own = progress.decision(found.decision)
            question = _keep_or_supersede(
                earlier[found.earlier], own.choice if own else found.instead, own.id if own else ""
            )
            progress.queue.insert(0, Candidate(question=question, required=True))
    seen = {*progress.relied_on, *progress.challenged}
    if new := [name for name in dict.fromkeys(reply.relied_on) if name in earlier.keys() - seen]:
        progress.relied_on += new
        session.notice(
            line("Already decided here, so I will not ask again:"),
            *(precedent_line(earlier[name]) for name in new),
        )


def take_ruling(session: Session, answer: Answer) -> None:
    """Record the answer to a keep-or-supersede question. Other answers are left alone."""
    if (challenge := answer.question.challenge) is None:
        return
    name = challenge.earlier
    progress, keep = session.progress, answer.picks[0].value == "keep"
    earlier = next(old for old in session.material.earlier if old.name == name)
    kept, instead = (option.label for option in answer.question.options)
    made = answer.decision.but(
        choice=answer.picks[0].label,
        rejected=(instead if keep else kept,),
        supersedes="" if keep else name,
    )
    if own := progress.decision(challenge.own):
        restored = revised(own, made.but(phase=own.phase, topic=own.topic))
        progress.replace(restored if keep else own.but(supersedes=name))
    else:
        progress.record(made)
    progress.relied_on = [other for other in progress.relied_on if other != name]
    if keep:
        progress.relied_on.append(name)
    else:
        session.notice(line("That supersedes:"), precedent_line(earlier))


def precedent_line(old: Precedent) -> Line:
    by = f" — {old.decided_by}" if old.decided_by else ""
    return spans(f"• {old.area}: {old.choice}{by} (", link(old.name, old.link), ")")


def _keep_or_supersede(old: Precedent, instead: str, own_id: str) -> Question:
    return Question(
        area=old.area,
        text=_(
            "For “{request}”, {who} decided on “{choice}” ({name}). Keep that, or supersede it?",
            request=old.request,
            who=old.decided_by or _("the team"),
            choice=old.choice,
            name=old.name,
        ),
        options=(
            Option(label=old.choice, tradeoff=_("Keep the earlier decision."), value="keep"),
            Option(label=instead, tradeoff=_("Supersede it; both stay on record."), value="new"),
        ),
        recommended=("a",),
        why=_("Other work may already rest on it."),
        challenge=Challenge(earlier=old.name, own=own_id),
        fixed=True,
        recorded=False,
    )
