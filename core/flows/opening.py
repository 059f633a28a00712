"""Before the gate: read what there is to read, and agree on any research."""

from collections.abc import Iterator
from math import ceil

from core.analyses.base import takes
from core.analyses.briefing import INPUT_BUDGET, full_input, requirements_told
from core.analyses.digest import PART_CHARS, Digest, Digested
from core.base.limits import DOCUMENT_CHARS, SMALL_MODEL_CHARS
from core.base.people import Remark
from core.base.words import clip
from core.cards.parts import Card, Line, Section, bold, link, section, spans
from core.flows import recap
from core.flows.base import Flow
from core.flows.modes import main_flow
from core.locales import _, language_of, line
from core.rounds.asking import offer
from core.state import lifecycle
from core.state.artifact import Constraint
from core.state.effects import About
from core.state.events import Gathered
from core.state.material import Research
from core.state.questions import Answer
from core.state.session import Session

SHOWN_FINDINGS = 8
SHOWN_OTHERS = 5
ADDITIONS = ("add ", "add:", "also ", "also,", "补充", "另外")
"""A reply to the research that starts like this adds to it; any other corrects it."""


class Opening(Flow):
    def begin(self, session: Session) -> None:
        if not session.work():
            digest_long_input(session)

    def poll(self, session: Session) -> None:
        if session.work() or session.offer or session.round or not recap.record_once_read(session):
            return
        research = session.material.research
        if not full_input(session):
            lifecycle.change(session, "nothing to clarify")
            session.say(line("That leaves nothing to clarify. Please start again."))
        elif recap.is_due(session):
            recap.begin(session)
        elif recap.ask_disputes(session):
            return
        elif research and research.findings and main_flow(session).confirms_research:
            _present(session, research)
        else:
            self._go_on(session)

    def answered(self, session: Session, answers: list[Answer]) -> None:
        recap.end_disputes(session)

    def chosen(self, session: Session, tag: str, words: str, text: str) -> None:
        if tag == recap.TAG:
            recap.confirm(session, right=words == "confirm")
            return
        for entry in filter(None, map(str.strip, text.splitlines())):
            if entry.casefold().startswith(ADDITIONS):
                author = session.people[session.decider]
                session.material.discussion.append(Remark(author=author, text=entry))
                session.notice(line("Added to the context: {text}", text=clip(entry, 300)))
            else:
                correction = Constraint(type="user-override", value=entry, source="user")
                session.progress.constrain(correction)
                session.notice(line("This overrides the research: {text}", text=clip(entry, 300)))
        self._go_on(session)

    def _go_on(self, session: Session) -> None:
        if session.options.small_model and len(full_input(session)) > SMALL_MODEL_CHARS:
            session.notice(
                line(
                    "⚠ This small model reads only about {count:,} characters.",
                    count=SMALL_MODEL_CHARS,
                )
            )
        session.progress.enter(main_flow(session).first_stage)


def take_gathered(session: Session, found: Gathered) -> None:
    material, warnings = session.material, list(found.warnings)
    material.research = found.research or material.research
    material.conversation += found.conversation
    material.earlier += tuple(old for old in found.earlier if old not in material.earlier)
    if found.project:
        material.project = found.project
        for entry in found.project.stack:
            session.progress.constrain(Constraint(type="stack", value=entry, source="detected"))
    added = []
    for document in found.documents:
        if len(full_input(session)) + len(document.text) > DOCUMENT_CHARS:
            limit = _("a session's text is limited to {limit:,} characters", limit=DOCUMENT_CHARS)
            warnings.append(_("I left out {name}: {why}.", name=document.name, why=limit))
        else:
            material.documents.append(document)
            added.append(document)
    # Files from earlier in the conversation count towards the limit too.
    material.attachments = max(material.attachments, len(material.documents))
    if warnings:
        session.say(*(spans(f"⚠ {warning}") for warning in warnings))
    if added and not session.request and session.progress.stage == "opening":
        session.title = added[0].title
        session.language = session.options.language or language_of(added[0].text)
    if added and session.progress.stage != "opening":
        session.notice(line("I have read {names}.", names=", ".join(file.name for file in added)))
    if (added or session.progress.stage == "opening") and not digest_long_input(session):
        for document in added:
            session.think(Digest, About(document=material.documents.index(document)))


@takes(Digest)
def _take_digest(session: Session, analysis: Digest, reply: Digested) -> None:
    if analysis.replaces_input:
        session.material.summaries[analysis.part] = reply.summary
    constraints = session.progress.constraints
    # Not `constrain`, which would compare each of thousands with all the others.
    known = {each.value for each in constraints if each.type == "requirement"}
    constraints += [
        Constraint(
            type="requirement",
            value=stated,
            source="requirements-file" if analysis.from_file else "user",
        )
        for stated in dict.fromkeys(reply.requirements)
        if stated not in known
    ]
    if analysis.replaces_input and not session.awaits(Digest):
        _report_summary(session)


def _report_summary(session: Session) -> None:
    told, rest = requirements_told(session)
    lines = [
        line(
            "That is long, so I work from a summary and the {count:,} requirements that I found.",
            count=len(told) + len(rest),
        )
    ]
    if rest:
        lines.append(
            line(
                "⚠ The record will list them all, but my questions cannot take account of the last "
                "{count:,}, from “{first}” on. Clarify those in a session of their own.",
                count=len(rest),
                first=clip(rest[0], 120),
            )
        )
    session.notice(*lines)


def digest_long_input(session: Session) -> bool:
    text = full_input(session)
    if len(text) <= INPUT_BUDGET:
        return False
    for part in range(ceil(len(text) / PART_CHARS)):
        session.think(Digest, About(part=part))
    return True


def _present(session: Session, research: Research) -> None:
    closing = section(
        line("Does this match your understanding?"),
        line("If not, write one correction a line. Start a line with `add:` to add context."),
    )
    card = Card(title=_("What the research found"), sections=(*_findings(research), closing))
    choices = {"accept": _("It matches")}
    offer(session, "research", card, choices, recommended="accept", text_label=_("Correct it…"))


def _findings(research: Research) -> Iterator[Section]:
    titles = {citation.url: citation.title for citation in research.citations}

    def source(url: str) -> Line:
        return spans("  ↳ ", link(clip(titles.get(url) or url, 100), url))

    def listing(heading: str, entries: list[str]) -> Section:
        shown = (spans(f"• {clip(entry, 250)}") for entry in entries[:SHOWN_OTHERS])
        return section(spans(bold(heading)), *shown, *_more(len(entries) - SHOWN_OTHERS))

    for finding in research.findings[:SHOWN_FINDINGS]:
        urls = dict.fromkeys(url for claim in finding.claims for url in claim.sources)
        short = [url for url in urls if len(url) <= 300][:2]
        said = spans(bold(clip(finding.theme, 80)), f": {clip(finding.insight, 400)}")
        yield section(said, *map(source, short))
    if more := _more(len(research.findings) - SHOWN_FINDINGS):
        yield section(*more)
    if research.conflicts:
        conflicts = [
            f"{clip(c.topic, 40)}: {' ↔ '.join(clip(side, 100) for side in c.positions)}"
            for c in research.conflicts
        ]
        yield listing(_("Conflicts"), conflicts)
    if research.gaps:
        yield listing(_("Gaps"), list(research.gaps))


def _more(count: int) -> list[Line]:
    return [line("…and {count:,} more in the file.", count=count)] if count > 0 else []
