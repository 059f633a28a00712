"""Reading the project before a call: what the model asks for, and the files that people name."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import Field

from core.analyses.base import Analysis, analysis_of
from core.analyses.briefing import BUDGETS
from core.base.values import Value
from core.state.artifact import CodeFact
from core.state.effects import About, Read, Think
from core.state.material import Look, Looked, Project
from core.state.session import Session

LOOKS_A_STEP = 4
_PATH = re.compile(r"(?<![\w./:@-])[\w./-]{1,200}+")
_FILE_NAME = re.compile(
    r".+/[\w.-]+\.[a-z]{1,5}|.+\.(?:py|[jt]sx?|go|rs|rb|php|java|kt|cs|swift|cpp|sql|ya?ml|toml)"
)


class Known(Value):
    text: str = Field(description="What the code settles, in one short sentence.")
    path: str
    quote: str = Field(description="A few exact characters from the one line that shows it.")


def inquire(
    session: Session, kind: type[Analysis[Any]], about: About | None = None, by: str = ""
) -> None:
    """As `session.think`, after opening the files that people have named."""
    read_first(session, _named_files(session), kind, about, by)


def read_first(
    session: Session,
    looks: Iterable[Look],
    kind: type[Analysis[Any]],
    about: About | None = None,
    by: str = "",
) -> None:
    call, project = kind.as_effect(session, about or About()).but(by=by), session.material.project
    done = {each.look for each in project.looked} if project else set()
    new = tuple(look for look in dict.fromkeys(looks) if look not in done)[:LOOKS_A_STEP]
    if new and project and project.pinned and not call.about.guest:
        session.start(Read(id=f"read-{call.id}", looks=new, then=call))
    else:
        session.start(call)


def look_and_ask_again(session: Session, call: Think, looks: Iterable[Look]) -> None:
    about = call.about.but(steps=call.about.steps + 1)
    read_first(session, looks, type(analysis_of(session, call)), about, call.by)


def take_looked(session: Session, effect: Read, looked: Iterable[Looked]) -> None:
    assert session.material.project is not None
    kept = [*session.material.project.looked, *looked]
    while sum(len(each.model_dump_json()) for each in kept) > BUDGETS["code"]:
        del kept[0]
    session.material.project = session.material.project.but(looked=tuple(kept))
    call = effect.then
    assert call is not None
    session.think(type(analysis_of(session, call)), call.about, call.by)


def verified(claims: Iterable[Known], project: Project) -> Iterator[CodeFact]:
    """The line is found by code, in what was really read. A claim with none is dropped."""
    for claim in claims:
        quote = " ".join(claim.quote.strip().partition("\n")[0].split())
        lines = (
            number
            for part in project.excerpts
            if part.path == claim.path and part.line
            for number, text in enumerate(part.text.split("\n"), part.line)
            if quote and quote in " ".join(text.split())
        )
        if line := next(lines, 0):
            yield CodeFact(text=claim.text.strip(), path=claim.path, line=line)


def _named_files(session: Session) -> Iterator[Look]:
    """The latest first."""
    material, progress = session.material, session.progress
    texts = (
        session.request,
        *(remark.text for remark in (*material.conversation, *material.discussion)),
        *progress.corrections,
        *(f"{made.choice} {' '.join(v.reason for v in made.votes)}" for made in progress.decisions),
    )
    names = (word.rstrip(".") for text in reversed(texts) for word in _PATH.findall(text))
    named = list(dict.fromkeys(filter(_FILE_NAME.fullmatch, names)))[:LOOKS_A_STEP]
    return (Look(path=name) for name in named)
