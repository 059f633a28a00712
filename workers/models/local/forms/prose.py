"""An answer in prose. A small model finds picks in anything, so each must be in the message."""

import re

from core.analyses.prose import Reading, ReadProse
from core.base.words import is_quoted
from core.state.questions import Question
from workers.models.local.forms.parts import named_in
from workers.models.local.forms.trimmed import Trimmed

_ORDINALS = ("first", "second", "third", "fourth")
_DOUBT = re.compile(r"sure|know|idea|dunno", re.IGNORECASE)


class CheckedProse(Trimmed[ReadProse, Reading]):
    def parse(self, text: str, sources: tuple[str, ...] = ()) -> Reading:
        reading, message = super().parse(text, sources), self.analysis.talk[0].text
        answers = []
        for answer in reading.answers:
            if question := self.analysis.questions.get(answer.number):
                checked = answer.but(
                    letters=tuple(x for x in answer.letters if x in _mentioned(question, message)),
                    own_words=answer.own_words if is_quoted(answer.own_words, message) else "",
                    unsure=answer.unsure and bool(_DOUBT.search(message)),
                )
                if checked.letters or checked.own_words or checked.unsure:
                    answers.append(checked)
        return Reading(answers=tuple(answers), explain=reading.explain)


def _mentioned(question: Question, message: str) -> set[str]:
    """The options that it names by their words, their letter or their place."""
    places = named_in(message, (option.label for option in question.options))
    # Before another word, "a" is the article.
    words = set(re.findall(r"(?!a \w)\b\w+", message.lower().replace("option a ", "first ")))
    places |= {place for place, ordinal in enumerate(_ORDINALS) if ordinal in words}
    return {x for place, x in enumerate(question.letters) if place in places or x in words}
