"""Paths that people give in the terminal, and the files that a session leaves."""

import pytest

from bot.terminal.inbound import with_files
from core.base.limits import InputError
from tests.conversations.conftest import open_chat


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name in ("my spec (2).md", "ann's.md", "README.md", "accept"):
        (tmp_path / name).write_text("# Refunds\n\nRefunds must name the invoice.")
    return tmp_path


def read(text, home, opening=True):
    said, files = with_files(text.replace("HOME", str(home)), opening=opening)
    return said.replace(str(home), "HOME"), [file.name for file in files]


@pytest.mark.parametrize("opening", [True, False])
@pytest.mark.parametrize(
    "typed",
    [
        "HOME/my spec (2).md",
        "'HOME/my spec (2).md' ",
        '"~/my spec (2).md"',
        "“./my spec (2).md”",
        r"HOME/my\ spec\ \(2\).md ",
        "& 'HOME/my spec (2).md'",
        "\u202aHOME/my spec (2).md",
        "file://HOME/my%20spec%20(2).md",
    ],
)
def test_a_path_as_it_is_pasted_or_dragged(home, typed, opening):
    assert read(typed, home, opening) == ("", ["my spec (2).md"])


def test_several_files_and_a_caption(home):
    assert read(r"'HOME/ann'\''s.md' README.md", home) == ("", ["ann's.md", "README.md"])
    caption = "it's all in 'HOME/my spec (2).md'"
    assert read(caption, home, opening=False) == (caption, ["my spec (2).md"])


@pytest.mark.parametrize(
    "text",
    ["rewrite README.md", "更新README.md", "move ~/README.md up", "see\n~/README.md", "~x\0", "'"],
)
def test_words_about_a_file_do_not_send_it(home, text):
    assert read(text, home) == (text, [])


@pytest.mark.parametrize("text", ["accept", "README.md"])
def test_a_reply_is_not_taken_for_a_file_of_that_name(home, text):
    assert read(text, home, opening=False) == (text, [])


def test_a_mistyped_path_is_not_taken_for_the_request(home):
    with pytest.raises(InputError, match=r"no file at .*sepc\.md"):
        read("~/sepc.md", home)


def test_a_file_dragged_into_a_session_is_read(home):
    with open_chat("terminal", home) as chat:
        chat.start("add refunds")
        chat.say("'~/my spec (2).md'")
        assert [each.title for each in chat.rig.session.material.documents] == ["Refunds"]


def test_a_pasted_script_keeps_its_speakers(home):
    with open_chat("terminal", home) as chat:
        chat.start("--with @bob @cy add refunds")
        chat.say("/as bob\n1b\n2b 3b\n/as cy\n1b 2b 3b\n/as ann\nclose")
        votes = chat.artifact["data"]["decisions"][2]["votes"]
        assert [vote["person"] for vote in votes] == ["bob", "cy"]


def finish(chat, text):
    chat.start(text)
    while chat.rig.store.load(chat.terminal.ref).status != "finished":
        chat.say("accept")


@pytest.mark.parametrize("mode", ["", "--brainstorm"])
def test_forget_deletes_the_sessions_files_but_not_an_edited_one(tmp_path, mode):
    with open_chat("terminal", tmp_path) as chat:
        finish(chat, f"{mode} add refunds")
        chat.say("export csv")
        (chat.out / ".clarify-add-refunds.md").write_text("my own notes")
        chat.say("forget")
        assert [path.name for path in chat.out.iterdir()] == [".clarify-add-refunds.md"]
        assert "as it has been edited" in chat.text


def test_forget_leaves_another_sessions_files(tmp_path):
    with open_chat("terminal", tmp_path) as chat:
        finish(chat, "--quick add refunds")
        theirs = chat.files()
        finish(chat, "--quick add refunds")
        assert len(chat.files()) == 4
        chat.say("forget")
        assert chat.files() == theirs


def test_sheets_pages_and_pictures_are_taken_too(home):
    names = ["a.csv", "b.xlsx", "c.html", "d.PNG"]
    for name in names:
        (home / name).touch()
    assert read(" ".join(names), home) == ("", names)
    assert read("fix this d.PNG", home) == ("fix this d.PNG", ["d.PNG"])
