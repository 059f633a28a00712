"""The commands. Most run in this process, which has already paid for the imports."""

import gc
import json
import logging
import os
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from core.base.plain import DONE_MARKER
from tests.bot.operating import UNSET
from tests.core.artifacts.test_plain import WORST, assert_inert
from tests.standins.model import Fault, ModelStandIn
from tests.standins.replies import gap
from tests.standins.replies_interview import components

REQUEST = "add dark mode"


@pytest.fixture
def model():
    with ModelStandIn() as running:
        yield running


@pytest.fixture
def clarify(tmp_path, model, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    base = {"PATH": os.environ["PATH"], "CLARIFY_DATA_DIR": str(tmp_path / "data")}

    def run(*arguments, typed="", **env):
        ran = CliRunner().invoke(app, arguments, input=typed, env=UNSET | base | model.env | env)
        return subprocess.CompletedProcess(arguments, ran.exit_code, ran.stdout, ran.stderr)

    def as_process(*arguments, typed="", **env):
        return subprocess.run(
            [sys.executable, "-m", "bot", *arguments],
            input=typed,
            env=base | model.env | env,
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    run.folder, run.as_process = folder, as_process
    threshold, level = gc.get_threshold(), logging.getLogger("workers").level
    yield run
    gc.set_threshold(*threshold)
    logging.getLogger("workers").setLevel(level)


def choices(folder, slug="add-dark-mode"):
    artifact = json.loads((folder / f".clarify-{slug}.json").read_text())
    return [decision["choice"] for decision in artifact["data"]["decisions"]]


def test_a_session_is_saved_resumed_and_amended(clarify, store_env):
    first = clarify.as_process("chat", typed=f"\ufeff{REQUEST}\r\n1b\r\n", **store_env)
    assert first.returncode == 3
    assert clarify("chat", "--resume", typed="2c 3c\n", **store_env).returncode == 0
    assert choices(clarify.folder) == ["Beta", "Files", "Daily"]
    assert clarify("chat", "amend D-001", typed="c\n", **store_env).returncode == 0
    assert choices(clarify.folder) == ["All", "Files", "Daily"]


def test_several_people_vote_and_another_sessions_file_is_kept(clarify):
    theirs = clarify.folder / "out" / ".clarify-add-dark-mode.json"
    theirs.parent.mkdir()
    theirs.write_text("{}")
    typed = "1b 2b 3b\n/as bob\n1b 2b 3b\n/as cy\n1b 2b 3b\n"
    ran = clarify(
        "chat",
        "--out",
        "out",
        "--with",
        "@bob",
        "@cy",
        REQUEST,
        typed=typed,
        CLARIFY_MODEL="openai:any",
    )
    assert ran.returncode == 0
    assert "/scout add-dark-mode-2" in ran.stdout
    assert theirs.read_text() == "{}"
    assert choices(theirs.parent, "add-dark-mode-2") == ["Beta", "Redis", "Hourly"]


def test_a_failure_exits_with_1_and_resume_retries(clarify, model):
    model.script("estimate", Fault.blocked())
    assert clarify("chat", "--quick", REQUEST).returncode == 1
    assert clarify("chat", "--resume").returncode == 0
    exported = clarify("export", ".clarify-add-dark-mode.json", "--format", "madr")
    assert exported.stdout.startswith("---\n")


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["chat", REQUEST], {"GEMINI_API_KEY": ""}, "GEMINI_API_KEY"),
        (["chat", "--model", "gpt", REQUEST], {}, "CLARIFY_MODEL"),
        (["chat", "--quick", "--deep", REQUEST], {}, "Choose one of"),
        (["chat", "--resume"], {}, "no saved session"),
        (["chat"], {}, "Say what to clarify"),
        (["chat", "--deadline", "Friday", "5", REQUEST], {}, "deadline"),
        (["chat", "caf\udce9"], {}, "not UTF-8"),
        (["worker"], {"CLARIFY_LOG_LEVEL": "debug"}, "needs REDIS_URL"),
        (["worker"], {"REDIS_URL": "redis://127.0.0.1:abc"}, "its port is no number"),
    ],
)
def test_bad_usage_exits_with_2(clarify, model, arguments, env, cause):
    ran = clarify(*arguments, **env)
    assert (ran.returncode, model.calls) == (2, [])
    assert cause in ran.stderr


def test_the_projects_own_env_file_is_not_read(clarify):
    (clarify.folder / ".env").write_text("REDIS_URL=nonsense\n")
    assert clarify("chat", "--quick", REQUEST).returncode == 0
    assert clarify("chat", "--quick", "--env-file", ".env", REQUEST).returncode == 2


def test_the_gate_prints_its_verdict(clarify, model):
    where = gap(
        "Screens",
        "Which screens should get the dark mode?",
        "All",
        "The editor",
        ambiguity_type="scope",
    )
    model.script("gate", {"gaps": [where], "basis": "The reach is open."})
    assert json.loads(clarify("gate", REQUEST).stdout) == {
        "decision": "clarify",
        "ambiguity_type": "scope",
        "ambiguity_description": "Screens is open.",
        "clarifying_question": "Which screens should get the dark mode?",
        "out_of_scope_reason": "",
        "default_assumption": "",
        "decision_basis": "The reach is open.",
        "options": ["All", "The editor"],
    }


def test_a_reply_for_a_finished_session_does_not_reach_an_unfinished_one(clarify):
    assert clarify("chat", REQUEST).returncode == 3
    assert clarify("chat", "--deep", "habit tracker", typed="accept\n" * 20).returncode == 0
    unsure = clarify("chat", "--resume", "correct: habits are private")
    assert unsure.returncode == 2
    assert "1. add dark mode\n2. habit tracker (finished, as habit-tracker)" in unsure.stdout
    more = clarify("chat", "more", "interviewing")
    assert more.stdout.startswith("habit tracker")
    assert "Round 7" in more.stdout


def test_the_printed_command_resumes_the_session_where_it_was(clarify):
    (clarify.folder / "my app").mkdir()
    first = clarify("chat", "--brainstorm", "--project", "my app", "--out", "out", REQUEST)
    _program, *arguments = shlex.split(first.stdout.rpartition("Go on with: ")[2])
    assert clarify(*arguments, typed="accept\n" * 10).returncode == 0
    assert choices(clarify.folder / "out")
    assert not list(clarify.folder.rglob(".active-brainstorming"))


def test_a_tilde_in_the_data_folder_is_the_home_folder(clarify, tmp_path):
    home = tmp_path / "home"
    assert clarify("doctor", CLARIFY_DATA_DIR="~/saved", HOME=str(home)).returncode == 0
    assert (home / "saved").is_dir()
    assert list(clarify.folder.iterdir()) == []


@pytest.mark.parametrize("out", ["notes.txt", "notes.txt/records", "x" * 300])
def test_an_output_folder_that_cannot_be_written_is_refused_before_any_question(clarify, out):
    (clarify.folder / "notes.txt").touch()
    ran = clarify("chat", "--out", out, REQUEST, typed="accept\n")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "Name another folder with --out" in ran.stderr


def test_no_command_lets_text_steer_the_terminal(clarify, model, monkeypatch):
    def forged(call):
        reply = components(call)
        reply["components"][0]["summary"] = WORST
        return reply

    model.always("interview_components", forged)
    model.always("gate", {"basis": WORST})
    hostile = WORST.replace("\0", "")
    runs = [
        clarify("chat", "--deep", f"habit tracker {hostile}", typed="/as \x9b\u202e\n"),
        clarify("chat", "--resume"),
        clarify("gate", REQUEST),
        clarify("export", hostile),
        clarify("export", "a", hostile),
    ]
    monkeypatch.setattr("core.artifacts.exports.artifact_schema", lambda: {}[DONE_MARKER])
    runs.append(clarify("export", "--schema"))
    for ran in runs:
        assert "deep-interview-done" in ran.stdout + ran.stderr
        assert_inert(ran.stdout + ran.stderr)


def test_forget_on_a_later_day_deletes_the_files(clarify):
    assert clarify("chat", "--deep", "habit tracker", typed="accept\n" * 20).stdout.endswith(
        f"\n{DONE_MARKER}\n"
    )
    assert clarify("chat", "--resume", "forget").returncode == 0
    assert list(clarify.folder.iterdir()) == []


def test_help_imports_nothing_heavy(clarify):
    imports = clarify.as_process("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imports
    assert not [name for name in ("pydantic", "redis", "prompt_toolkit") if name in imports]
