import pytest

from core.base.limits import InputError
from core.context.snapshot import OPENED_CHARS, Snapshot
from core.state.material import Look

FILES = {
    "tests/test_hooks.py": "send_alert()\n" * 30,
    "shop/worker.py": "\n" * 40 + "def run():\n    send_alert(job)\n",
    "shop/hooks.py": "# a\n" * 9_000 + "password = 'hunter22'\n\n\ndef send_alert(deadLetter):\n",
    "shop/a/util.py": "x" * 900 + "\n" + ("y" * 400 + "\n") * 99,
    "shop/b/util.py": "z",
    ".env": "send_alert",
}


@pytest.fixture(scope="module")
def snapshot():
    return Snapshot.of_files(FILES)


def test_a_name_leads_to_its_definition_then_its_uses(snapshot):
    assert [(hit.path, hit.line) for hit in snapshot.search("send_alert")[:3]] == [
        ("shop/hooks.py", 9_002),
        ("shop/worker.py", 40),
        ("tests/test_hooks.py", 1),
    ]


@pytest.mark.parametrize("query", ["dead letters", "sending alerts", "password", "shop/hooks.py"])
def test_a_hit_stands_at_the_line_that_it_names(snapshot, query):
    hits = snapshot.search(query)
    assert "shop/hooks.py" in [hit.path for hit in hits]
    for hit in hits:
        assert snapshot.open(hit.path, hit.line).text.startswith(hit.text)


def test_no_look_up_shows_a_secret(snapshot):
    assert snapshot.open("hooks.py", 9_001).text.startswith("password = '[redacted]'\n")
    assert snapshot.search("hunter22") == []
    assert ".env" not in snapshot.look(Look()).note


def test_looks_are_bounded(snapshot):
    assert snapshot.open("shop/hooks.py").text.count("\n") == 199
    assert OPENED_CHARS - 500 < len(snapshot.open("a/util.py").text) <= OPENED_CHARS
    assert snapshot.look(Look(path="./shop/a/")).note == "shop/a/util.py"
    many = Snapshot.of_files({f"{n}.py": "word" for n in range(300)})
    assert many.look(Look()).note.split("\n")[59:] == ["59.py", "and 240 more"]
    assert len(many.search("word")) == 6


@pytest.mark.parametrize(
    ("path", "line", "cause"),
    [
        (".env", 1, "has no .env"),
        ("../shop/worker.py", 1, "has no"),
        ("util.py", 1, "shop/a/util.py, shop/b/util.py"),
        ("shop/worker.py", 43, "ends at line 42"),
    ],
)
def test_what_cannot_be_opened_says_why(snapshot, path, line, cause):
    with pytest.raises(InputError, match=cause):
        snapshot.open(path, line)
