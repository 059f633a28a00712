"""The catalogues keep up with the source, and a translation can stand in for its message."""

import re
from string import Formatter

import pytest

from core.flows.brainstorm.statements import is_statement
from core.locales import CATALOGUES, _, line, speaking
from tests.core.wording import catalogue, messages

# Flags, environment variables and addresses, which people copy from a message.
VERBATIM = re.compile(r"--[a-z]+|\b[A-Z]+(?:_[A-Z]+)+\b|https?://[\w./:]*\w")


@pytest.fixture(scope="module")
def source():
    return messages()


@pytest.fixture(scope="module", params=CATALOGUES)
def translations(request):
    return catalogue(request.param)


def fields(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name}


def backticks(text):
    return text.count("`")


def commands(text):
    """The word that opens each piece of code."""
    return sorted(re.split(r"[ :]", code)[0] for code in text.split("`")[1::2])


def verbatim(text):
    return set(VERBATIM.findall(text))


def question_marks(text):
    return len(re.findall(r"[?？]", text))


def test_every_message_is_translated(source, translations):
    assert {
        message: file for message, file in source.items() if not translations.get(message)
    } == {}


def test_no_translation_is_stale(source, translations):
    assert sorted(translations.keys() - source.keys()) == []


@pytest.mark.parametrize("feature", [fields, backticks, commands, verbatim, question_marks])
def test_a_translation_keeps_the_features_of_its_message(translations, feature):
    assert {old: new for old, new in translations.items() if feature(old) != feature(new)} == {}


def test_a_statement_stays_a_statement(translations):
    """Guidance fails its own checks if its wording asks, or says "to be decided"."""
    statements = [new for old, new in translations.items() if is_statement(old)]
    assert [text for text in statements if not is_statement(text)] == []


def test_wording_follows_the_language_in_hand():
    with speaking("zh"):
        assert _("Round {number}", number=1) == "第 1 轮"
        hint = line("Type `retry` to try again.")
    assert [span.text for span in hint] == ["输入 ", "retry", " 重试。"]
    assert [span.text for span in hint if span.style == "code"] == ["retry"]
    assert _("Round {number}", number=1) == "Round 1"


def test_a_language_without_a_catalogue_gets_english():
    with speaking("german"):
        assert _("Retry") == "Retry"
