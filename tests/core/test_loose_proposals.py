"""Questions as weaker models write them."""

import pytest

from core.analyses.briefing import Briefing
from core.analyses.proposals import ProposedQuestion


@pytest.mark.parametrize(
    ("shape", "options", "suggested", "meant"),
    [
        ("value", ["CSV", "JSON", "XML"], "JSON", ("choice", ("b",))),
        ("choice", ["CSV", "JSON"], "CSV", ("choice", ("a",))),
        ("choice", ["C", "Go", "Rust"], "c", ("choice", ("c",))),
        ("value", ["CSV"], "a", ("value", ("a",))),
    ],
)
def test_what_is_plainly_meant_costs_no_second_call(shape, options, suggested, meant):
    asked = {"area": "Format", "question": "Which format?", "why": "It is usual."}
    proposal = ProposedQuestion(**asked, shape=shape, options=options, suggested=suggested)
    assert (proposal.shape, proposal.recommended) == meant
    assert proposal.problems(Briefing()) == []


def test_trade_offs_that_do_not_match_the_options_are_left_out():
    proposal = ProposedQuestion(
        area="Format", question="Which format?", options=["CSV", "XML"], tradeoffs=["XML is long"]
    )
    assert [option.tradeoff for option in proposal.as_question().options] == ["", ""]
    assert proposal.problems(Briefing()) == []
