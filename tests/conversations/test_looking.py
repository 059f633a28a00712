"""The model reads the project before it asks."""

import pytest

from tests.conversations.conftest import open_chat
from tests.standins.github_repo import GitHubRepo
from tests.standins.replies import section

REQUEST = "alert us about dead letters"
FILES = {
    "queue/hooks.py": "import os\n\n\ndef on_failure(job):\n    post(job.hook_url)\n",
    "queue/settings.py": 'RETRIES = 3\npassword = "hunter2hunter2"\n',
    ".env": "TOKEN=quokka-quokka\n",
}
FOUND = {"text": "Failures are posted already.", "path": "queue/hooks.py", "quote": "post(job."}


@pytest.fixture(params=["terminal", "slack"])
def chat(request, tmp_path):
    with GitHubRepo("acme/queue", FILES) as github:
        env = {"GITHUB_API_URL": github.url, "CLARIFY_GITHUB_REPOS": "acme/queue"}
        with open_chat(request.param, tmp_path, env) as opened:
            if request.param == "slack":
                opened.start("--project acme/queue")
            for path, text in FILES.items():
                (tmp_path / "project" / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / "project" / path).write_text(text)
            yield opened


def test_it_searches_opens_and_states_only_what_the_code_shows(chat):
    looks = [{"search": "on_failure"}, {"path": ".env"}, {"path": "settings.py"}]
    chat.model.script("gate", {"look_up": looks})
    chat.model.script("decisions", {"known": [FOUND, FOUND | {"text": "No.", "quote": "email("}]})
    chat.start(REQUEST)
    code = section(chat.prompt("decisions"), "code")
    assert "post(job.hook_url)" in code
    assert "RETRIES = 3" in code
    assert "hunter2" not in code
    assert "quokka" not in code
    assert "“on_failure”" in chat.text
    assert "Failures are posted already. queue/hooks.py:5" in chat.text
    chat.say("accept")
    assert [fact["line"] for fact in chat.artifact["data"]["code_facts"]] == [5]


def test_the_steps_are_bounded(chat):
    chat.model.always("gate", lambda call: {"look_up": [{"search": f"x{len(call.prompt)}"}]})
    chat.start(REQUEST)
    offered = ["look_up" in call.schema["properties"] for call in chat.model.calls_to("gate")]
    assert offered == [True, True, True, False]
    assert "1. Who gets" in chat.text


def test_a_file_that_somebody_names_is_opened_with_no_extra_call(chat):
    chat.start(REQUEST)
    chat.say("1: as in queue/hooks.py\n2a 3a")
    assert "Opened queue/hooks.py" in chat.prompt("review")
    assert len(chat.model.calls_to("review")) == 1


@pytest.mark.parametrize("flag", ["--deep", "--brainstorm"])
def test_the_longer_flows_get_what_was_looked_up(chat, flag):
    chat.model.script("gate", {"look_up": [{"path": "queue/hooks.py"}]})
    chat.start(f"{flag} {REQUEST}")
    first = next(call for call in chat.model.calls if call.analysis != "gate")
    assert "post(job.hook_url)" in section(first.prompt, "code")
