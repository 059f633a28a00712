"""An answer in prose. A small model finds picks in anything, so each must be in the message."""

import re

from core.analyses.prose import ReadProse
from core.analyses.reading import Reading
from core.base.limits import SMALL_MODEL_CHARS
from core.base.words import clip, is_quoted
from core.parsing.talk import is_question
from core.state.questions import Question
from workers.models.local.forms.parts import words_of
from workers.models.local.forms.trimmed import Trimmed

_ORDINALS = ("first", "second", "third", "fourth")
_DOUBT = re.compile(r"sure|know|idea|dunno", re.IGNORECASE)


def may_answer(prose: ReadProse) -> bool:
    """Talk among colleagues, and questions put to the bot, are beyond a small model."""
    said = prose.talk[0]
    return bool(prose.questions) and not (
        prose.batch or (said.addressed and is_question(said.text))
    )


class CheckedProse(Trimmed[ReadProse, Reading]):
    def __init__(self, analysis: ReadProse) -> None:
        said = analysis.talk[0]
        super().__init__(
            analysis.but(
                briefing=analysis.briefing.only("request", "glossary", "constraints", "decided"),
                talk=(said.but(text=clip(said.text, SMALL_MODEL_CHARS)),),
                answered={},
                summing_up=False,
                sections={},
            )
        )

    def parse(self, text: str, sources: tuple[str, ...] = ()) -> Reading:
        reading, message = super().parse(text, sources), self.analysis.talk[0].text
        answers = []
        for answer in reading.answers:
            if question := self.analysis.questions.get(answer.number):
                checked = answer.but(
                    letters=tuple(x for x in answer.letters if x in _mentioned(question, message)),
                    own_words=answer.own_words if is_quoted(answer.own_words, message) else "",
                    rest="drop",
                    unsure=answer.unsure and bool(_DOUBT.search(message)),
                )
                if checked.letters or checked.own_words or checked.unsure:
                    answers.append(checked)
        return Reading(answers=tuple(answers), explain=reading.explain, unclear=not answers)


def _mentioned(question: Question, message: str) -> set[str]:
    """The options that it names by a word that no other has, their letter or their place."""
    each, said = [words_of(option.label) for option in question.options], words_of(message)
    places = {
        place
        for place, own in enumerate(each)
        if said & own.difference(*each[:place], *each[place + 1 :])
    }
    # Before another word, "a" is the article.
    words = set(re.findall(r"(?!a \w)\b\w+", message.lower().replace("option a ", "first ")))
    places |= {place for place, ordinal in enumerate(_ORDINALS) if ordinal in words}
    return {x for place, x in enumerate(question.letters) if place in places or x in words}
