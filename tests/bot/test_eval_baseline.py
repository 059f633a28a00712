"""The baseline gets the same chance as the product."""

import pytest

from bot.eval.interviewers import PlainInterviewer
from bot.eval.models import Respondent
from workers.models.base import Completion


class Listener:
    def complete(self, request):
        if questions := request.reply_schema["properties"].get("questions"):
            self.questions = questions
        return Completion('{"questions": [{"question": "For whom?"}], "spec": "An export."}')


@pytest.mark.parametrize(("small", "most"), [(True, 2), (False, None)])
def test_only_a_small_models_round_is_made_to_end(small, most):
    model = Listener()
    tested = Respondent("any", model, small=small)
    interviewer = PlainInterviewer(tested, "add an export", None, lambda questions: ["For us"])
    assert interviewer.hold(rounds=1) == "An export."
    assert [(put.text, put.answer) for put in interviewer.held.questions] == [
        ("For whom?", "For us")
    ]
    assert model.questions.get("maxItems") == most
