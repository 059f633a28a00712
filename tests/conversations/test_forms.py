"""Answering a round in one form, and boxes that say what they are for."""

from tests.peers.forms import open_form
from tests.standins.discord_spec import validate
from tests.standins.replies import point

REQUEST = "let customers export reports"
COLUMNS = point(
    "Columns", "Which columns do reports hold?", "Date", "Sum", "Tax", several=True, suggested="ab"
)
LIMIT = point("Limit", "How many rows may reports have?", shape="value")
FORMAT = point("Format", "Which format do reports use?", "CSV", "PDF", "XML")


def answer_all(chat, by="ann", says="answer all"):
    chat.click(says, by)
    return open_form(chat.peer, by)


def ballots(chat, name):
    person = chat.person(name).id
    return {
        number: (ballot.picks, ballot.text or ballot.words, ballot.reason)
        for number, asked in chat.rig.session.asked.items()
        if (ballot := asked.ballots.get(person))
    }


def test_every_shape_is_answered_at_once_and_words_stay_words(team_chat):
    chat = team_chat
    chat.model.script("decisions", {"questions": [COLUMNS, LIMIT, FORMAT]})
    chat.start(REQUEST)
    number = {it.question.area: str(n) for n, it in chat.rig.session.asked.items()}
    form = answer_all(chat)
    if "components" in form.raw:
        validate({"type": 9, "data": form.raw}, "ModalInteractionCallbackRequest")
    kinds = {field.name: field.kind for field in form.fields}
    assert (kinds[number["Columns"]], kinds[number["Format"]]) == ("checkboxes", "radio_buttons")
    assert (form.shown[number["Columns"]], form.shown[number["Format"]]) == (["a", "b"], [])
    form.send({f"{number['Limit']}:": "1c, skip 3\nstop", number["Format"]: ["b"]})
    assert sorted(chat.choices) == ["1c, skip 3\nstop", "Date; Sum", "PDF"]


def test_a_blind_form_holds_my_answers_and_changes_only_what_i_touch(team_chat):
    chat = team_chat
    chat.start(f"--blind --with @bob @cy {REQUEST}")
    chat.say("1b 2a", by="bob")
    assert answer_all(chat, "cy").shown["1"] == []
    form = answer_all(chat, "bob")
    assert [form.shown[number] for number in "123"] == [["b"], ["a"], []]
    chat.click("1c", by="bob")
    before = chat.text
    form.send({"2": ["b"]})
    assert ballots(chat, "bob") == {1: (("c",), "", ""), 2: (("b",), "", "")}
    assert chat.text == before
    assert "2b" in chat.private("bob")[-1]


def test_something_else_leads_to_a_box_and_a_late_form_lands_nowhere(team_chat):
    chat = team_chat
    chat.start(REQUEST)
    late = answer_all(chat)
    answer_all(chat).send({"1": ["a"], "2": ["own"]})
    assert list(ballots(chat, "ann")) == [1]
    answer_all(chat, says="answer words 2").send({"2:": "b"})
    assert ballots(chat, "ann")[2] == ((), "b", "")
    chat.say("3a")
    late.send({"1": ["c"]})
    assert chat.choices == ["Staff", "b", "At once"]
    assert "Question 1 is closed" in chat.told("ann")


def test_boxes_say_what_they_are_for(slack):
    slack.start(REQUEST)
    assert "keep its stored records?" in answer_all(slack, says="2:").words
    assert "A small first version will do." in answer_all(slack, says="correct:").words
    answer_all(slack, says="2:").send({"text:": "On tape"})
    assert ballots(slack, "ann") == {2: ((), "On tape", "")}
    slack.say("accept")
    slack.choose("amend", ["D-002:"])
    form = open_form(slack.peer)
    assert "D-002 is now: On tape" in form.words
    form.send({"text:": "Tape is too slow"})
    assert slack.rig.session.status == "active"


def test_correct_says_what_it_will_do_and_what_is_assumed(team_chat):
    team_chat.start("add notifications for failed payments")
    team_chat.click("correct:")
    words = open_form(team_chat.peer).words
    assert "I will read the request again" in words
    assert "A small first version will do" in words
    assert "Waiting for" not in words
