"""A source that a model names must be one that it was shown."""

import pytest

from core.analyses.briefing import Briefing
from core.flows.interview.analyses.evidence import Found, evidence
from core.state.material import Project

BRIEFING = Briefing(project=Project(tree="src/: webapp.py, jobs.tsx", commits=("Mend lib/io.py.",)))


@pytest.mark.parametrize(
    ("source", "real"),
    [
        *((name, True) for name in ("webapp.py", "jobs.tsx", "lib/io.py", "io.py", "src/")),
        *((name, False) for name in ("app.py", "jobs.ts", "webapp", "py", "e")),
    ],
)
def test_a_source_is_a_whole_name(source, real):
    facts = evidence([Found(text="It exists.", source=source)], BRIEFING)
    assert (BRIEFING.may_cite(source), bool(facts)) == (real, real)
