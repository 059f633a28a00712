"""A form's fields, its pages on Discord, and what each change in it means."""

import asyncio

import pytest

from bot.desk import forms, questionnaire
from bot.desk.origin import Form, Message
from bot.discord.modal import modal_of
from bot.slack import modal
from core.base.people import Place
from core.cards.parts import ControlId
from core.state.entries import Entry
from core.state.questions import Asked, Ballot, Option, Question, Round, Sheet
from core.state.session import Session
from tests.standins.discord_spec import validate
from tests.standins.slack_blocks import check_view
from workers.delivery.slack.private import Recipient

ALL = ControlId("s", "round", "text", "answer all")
LONG = "Keep every exported report in the archive that finance reads, " * 2


def question(*labels, **how):
    options = tuple(Option(label=label) for label in labels)
    return Question(**{"area": "Area", "text": "Which?", "options": options} | how)


CHOICE = question("CSV", "PDF")
TICKS = question("Date", "Sum", "Tax", shape="ticks", max_picks=3, recommended=("a", "b"))
VALUE = question("30 days", shape="value", recommended=("a",))


def session_asking(*questions):
    asked = {n: Asked(number=n, question=each) for n, each in enumerate(questions, 1)}
    sheet = Sheet(key="round", title="", numbers=tuple(asked))
    return Session.model_construct(
        place=Place(platform="slack", workspace="w", channel="c"),
        decider="ann",
        asked=asked,
        round=Round(audience="decider", numbers=list(asked), sheets=[sheet]),
    )


def on_discord(form):
    async def build():
        return modal_of(form).to_dict()

    shown = asyncio.run(build())
    validate({"type": 9, "data": shown}, "ModalInteractionCallbackRequest")
    return shown["components"]


@pytest.mark.parametrize(
    ("asked", "before", "picked", "words", "entry"),
    [
        (CHOICE, None, None, None, None),
        (CHOICE, {"picks": ("a",), "reason": "x\ny"}, None, " x\r\ny", None),
        (CHOICE, {"text": "x" * 5000}, None, None, None),
        (CHOICE, {"picks": ("a",)}, None, "cheap", {"picks": ("a",), "words": "cheap"}),
        (CHOICE, {"text": "By fax"}, ["b"], None, {"picks": ("b",)}),
        (CHOICE, {"picks": ("a",), "reason": "cheap"}, ["own"], None, {}),
        (CHOICE, None, ["unsure"], None, {"unsure": True}),
        (CHOICE, None, None, "PDF", {"words": "PDF"}),
        (TICKS, None, None, None, {"picks": ("a", "b")}),
        (TICKS, None, [], None, None),
        (TICKS, {"picks": ("c",)}, None, None, None),
        (TICKS, {"picks": ("c",)}, [], None, {}),
        (VALUE, None, None, None, None),
        (VALUE, None, None, "30 Days", {"picks": ("a",)}),
    ],
)
def test_what_a_change_means(asked, before, picked, words, entry):
    session = session_asking(asked)
    if before:
        session.asked[1].cast(Ballot(person="ann", at=1, **before))
    part = questionnaire.part_for(session.asked[1], "ann")
    fields = {part.box.id: [part.box.text if words is None else words]}
    if part.picker:
        fields[part.picker.id] = part.picker.picked if picked is None else picked
    expected = () if entry is None else (Entry(number=1, **entry),)
    assert questionnaire.read(session, "ann", fields).entries == expected


def test_suggested_ticks_do_not_replace_an_answer_given_while_the_form_was_open():
    session = session_asking(TICKS)
    picker = questionnaire.part_for(session.asked[1], "ann").picker
    session.asked[1].cast(Ballot(person="ann", at=1, picks=("c",)))
    assert questionnaire.read(session, "ann", {picker.id: picker.picked}).entries == ()


def test_a_long_round_is_reached_page_by_page_and_nothing_is_cut_alike():
    alike = question(f"{LONG}for a year", f"{LONG}for ever", text=f"{LONG}how long?")
    many = question(*"ABCDEFGHIJKL")
    some = question(*"ABCD", max_picks=2, fixed=True)
    lone = question("Yes", fixed=True)
    session = session_asking(CHOICE, TICKS, VALUE, alike, many, some, lone, TICKS, TICKS, CHOICE)
    _entries, form = forms.respond(session, "ann", ALL, Message(""))
    on_slack = modal.view(form, Recipient("ann"))
    check_view(on_slack)
    assert f"b) {LONG}for ever" in str(on_slack)
    pages = []
    while isinstance(form, Form):
        pages.append(on_discord(form))
        fields = {it["component"]["custom_id"]: [] for it in pages[-1] if "component" in it}
        _entries, reply = forms.respond(session, "ann", ALL, Message("", fields=fields))
        form = None
        for onward in reply.sections[0].controls:
            form = forms.respond(session, "ann", ControlId.of("s", reply, onward), Message(""))[1]
    labels = [it["label"] for page in pages for it in page if "Area" in it.get("label", "")]
    assert labels == [f"{number}. Area" for number in range(1, 11)]
    assert f"{LONG}for ever" in str(pages)


def test_an_old_rounds_button_opens_no_newer_round():
    old = ALL._replace(card="earlier")
    assert "closed" in forms.respond(session_asking(CHOICE), "ann", old, Message(""))[1].text


def test_a_menus_item_may_stand_for_a_control():
    menu = "clarify:s:c:menu:amend"
    assert forms.meant(menu, [str(ALL)]) == (str(ALL), ())
    assert forms.meant(menu, ["D-003:"]) == ("clarify:s:c:text:amend D-003:", ())
    assert forms.meant(menu, ["D-003"]) == (menu, ["D-003"])
