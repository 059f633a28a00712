"""The baseline gets the same chance as the product."""

import pytest

from bot.eval.interviewers import PlainInterviewer
from bot.eval.models import Respondent
from workers.models.base import Completion


class Listener:
    def complete(self, request):
        self.questions = request.reply_schema["properties"]["questions"]
        return Completion('{"questions": [{"question": "For whom?"}]}')


@pytest.mark.parametrize(("small", "most"), [(True, 2), (False, None)])
def test_only_a_small_models_round_is_made_to_end(small, most):
    model = Listener()
    asked = PlainInterviewer(Respondent("any", model, small=small), "add an export").ask([])
    assert list(map(str, asked)) == ["For whom?"]
    assert model.questions.get("maxItems") == most
