"""The form that each control opens, and the reply to a form of questions."""

import re
from collections.abc import Sequence

from bot.desk import questionnaire
from bot.desk.origin import Form, Message, Reply
from core.artifacts.outline import Outline
from core.base.limits import TEXT_CHARS, InputError
from core.base.words import clip
from core.cards.parts import Card, ControlId, Line, PersonMenu, TextBox, code, note
from core.locales import _, line
from core.rounds.standing import answerable
from core.state.entries import Entry
from core.state.session import Session

_QUESTIONS = re.compile(r"answer (?P<how>all|from|words)(?P<numbers>(?: \d+)*)")


def meant(control_id: str, values: Sequence[str]) -> tuple[str, Sequence[str]]:
    """A menu's item may stand for a control of its own, or for the start of a sentence."""
    if len(values) == 1 and (menu := ControlId.parse(control_id)):
        if ControlId.parse(values[0]):
            return values[0], ()
        if values[0].endswith(":"):
            return str(menu._replace(kind="text", says=f"{menu.says} {values[0]}".strip())), ()
    return control_id, values


def session_of(control_id: str) -> str:
    """The session that the controls of a reply belong to."""
    return control.session if (control := ControlId.parse(control_id)) else ""


def concerns(control: ControlId, message: Message) -> bool:
    """Whether this click needs `respond`, and is not simply something said."""
    nobody = control.kind == "person" and not message.mentions
    return control.kind in ("text", "more") or nobody or bool(message.fields)


def respond(
    session: Session | None, person: str, control: ControlId, message: Message
) -> tuple[tuple[Entry, ...], Reply]:
    """The answers to save, and what to show once they are saved."""
    if session is None:
        return (), note(line("This session has expired or been forgotten."))
    if message.fields:
        return _received(session, person, control, message)
    if control.kind == "more":
        # The menu of lesser actions was cleared.
        return (), None
    if control.kind == "person":
        menu = PersonMenu(label=_("Ask someone"), says=control.says)
        return (), note(line("Who should answer it?"), controls=(menu,)).but(key=control.card)
    if wanted := _QUESTIONS.fullmatch(control.says):
        numbers = [int(number) for number in wanted["numbers"].split()]
        return (), _questions(session, person, control, wanted["how"], numbers)
    return (), _box(session, control)


def topic(flags: str) -> Form:
    return Form(
        id=str(ControlId("", "", "text", "")),
        title=_("Clarify"),
        label=_("What should I clarify?"),
        text=f"{flags.strip()} ".lstrip(),
        takes_files=True,
        example=_("For example: let customers export their reports"),
    )


def _questions(
    session: Session, person: str, control: ControlId, how: str, numbers: list[int]
) -> Form | Card:
    parts = tuple(
        questionnaire.part_for(asked, person, words_only=how == "words")
        for asked in questionnaire.changeable(session, person)
        if (asked.number in numbers if how == "words" else asked.number >= min(numbers, default=0))
    )
    if not (parts and _is_of_the_round(session, control)):
        return note(line("Those questions are closed. `status` says where things stand."))
    return Form(id=str(control), title=_("Your answers"), parts=parts)


def _is_of_the_round(session: Session, control: ControlId) -> bool:
    return bool(session.round and any(it.key == control.card for it in session.round.sheets))


def _received(
    session: Session, person: str, control: ControlId, message: Message
) -> tuple[tuple[Entry, ...], Card]:
    reading = questionnaire.read(session, person, message.fields)
    if sum(len(entry.words) for entry in reading.entries) > TEXT_CHARS:
        raise InputError(
            _("Answers hold {limit:,} characters in all. Nothing was saved.", limit=TEXT_CHARS)
        )
    lines: list[Line] = [line("Nothing was changed.")]
    if reading.entries:
        lines = [line("Received: {text}", text=code(questionnaire.summary(reading.entries)))]
    in_time = _is_of_the_round(session, control)
    left = [asked.number for asked in questionnaire.changeable(session, person) if in_time]
    owed = [number for number in left if number in reading.owed]
    later = [number for number in left if number > reading.last]
    if control.says.startswith("answer words"):
        shown = control.says.split()[2:]
        owed, later = [number for number in later if str(number) in shown], []
    controls = []
    if owed:
        label = _("Write your answer to {numbers}…", numbers=_listed(owed))
        controls.append(TextBox(label=label, says=f"answer words {_listed(owed, ' ')}"))
    if later:
        label = _("Go on to {numbers}…", numbers=_listed(later))
        controls.append(TextBox(label=label, says=f"answer from {later[0]}"))
    if controls:
        lines = [*lines[: len(reading.entries)], line("There is more to answer.")]
    return reading.entries, note(*lines, controls=tuple(controls)).but(key=control.card)


def _listed(numbers: list[int], between: str = ", ") -> str:
    return between.join(map(str, numbers))


def _to_correct(session: Session) -> str:
    """What a correction does, and the guesses that most often need one."""
    assumed = session.progress.assumptions
    if session.artifact and not session.unfinished:
        assumed = [*Outline(session.artifact).assumed, *session.artifact.data.assumptions]
    then = _("I will read the request again with your correction. What people decided stays.")
    listed = (_("I am assuming:"), *(f"• {each}" for each in assumed)) if assumed else ()
    return "\n".join((then, *listed))


def _box(session: Session, control: ControlId) -> Form:
    """One text field, under what it is for."""

    def form(title: str, label: str, about: str, example: str, *, optional: bool = False) -> Form:
        about = clip(about, 1_500)
        return Form(str(control), title, label, about=about, example=example, optional=optional)

    subject = control.says.removesuffix(":")
    if subject.isdigit() and (asked := session.asked.get(int(subject))):
        label = _("Your answer to question {number}", number=asked.number)
        return form(_("Your answer"), label, asked.question.text, _("In your own words"))
    if decision := session.progress.decision(subject.removeprefix("amend ")):
        now = _("{id} is now: {choice}", id=decision.id, choice=decision.choice)
        then = _("I will ask it again, with any decision that rests on it.")
        about = "\n".join((decision.question or decision.area, now, then))
        example = _("What has changed since")
        return form(_("Amend"), _("Why reopen it?"), about, example, optional=True)
    if subject == "correct" or (session.offer and session.offer.card == control.card):
        example = _("For example: it is only for admins, not for all users")
        about = _("Say what is wrong or missing above, and I will work from that.")
        about = _to_correct(session) if subject else about
        return form(_("Correct"), _("What should be different?"), about, example)
    if session.status == "finished":
        listed = (f"{it.id} {it.area}: {clip(it.choice, 60)}" for it in session.progress.decisions)
        how = _("To reopen a decision, write “amend” and its number.")
        about = "\n".join((how, *listed))
        return form(_("Amend"), _("Which decision?"), about, "amend D-001")
    questions = answerable(session)
    about = "\n".join(f"{asked.number}. {asked.question.text}" for asked in questions)
    example = _(
        "For example: {number}a, or {number}: your own words",
        number=questions[0].number if questions else 1,
    )
    return form(_("Clarify"), _("Your reply"), about or session.title, example)
